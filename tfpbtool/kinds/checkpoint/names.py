"""The files of a checkpoint, and how each is known."""

import re
from contextlib import suppress

from tfpbtool.errors import Unreadable
from tfpbtool.files import places
from tfpbtool.files.source import Source

INDEX_SUFFIX = ".index"
STATE_NAME = "checkpoint"
TABLE_MAGIC = bytes.fromhex("57fb808b247547db")

_SHARD_NAME = re.compile(r"(.*)\.data-\d{5,}-of-\d{5,}", re.S)
# A table's first entry: the empty key, and a header with the number of shards and a version.
_INDEX_START = re.compile(rb"\0\0[\x06-\x20]\x08[\x80-\xff]{0,4}[\x01-\x7f](\x10\x01)?\x1a")


def format_shard_suffix(shard: int, shard_count: int) -> str:
    """What follows the prefix in a shard's name."""
    return f".data-{shard:05}-of-{shard_count:05}"


def locate_beside(file: str, name: str) -> str:
    """The place of another file in the same folder."""
    if file == places.get_base_name(file):
        return name
    return places.join(places.get_parent(file), name)


def find_index_of_shard(file: str) -> str | None:
    """The index that would go with this file, if it is named as a shard is."""
    match = _SHARD_NAME.fullmatch(places.get_base_name(file))
    return locate_beside(file, match[1] + INDEX_SUFFIX) if match else None


def is_table(source: Source) -> bool:
    """Whether the file ends as a sorted table does, where that is cheap to find out."""
    if not source.is_local_file or (source.size or 0) < len(TABLE_MAGIC):
        return False
    start = (source.size or 0) - len(TABLE_MAGIC)
    return b"".join(source.read_chunks_from(start, len(TABLE_MAGIC))) == TABLE_MAGIC


def is_index(source: Source) -> bool:
    """Whether this is a checkpoint's index, whole or not. Other programs use the suffix too."""
    with suppress(Unreadable):  # compressed data that is broken
        if _INDEX_START.match(source.read_head(16)):
            return True
    if not source.plain_name.endswith(INDEX_SUFFIX):
        return False
    return source.plain_name == "variables.index" or is_table(source) or _has_shard(source)


def _has_shard(source: Source) -> bool:
    if not source.is_local_file:
        return False
    names = places.list_files_below(places.get_parent(source.place), recursive=False)
    return places.get_base_name(source.place) in map(find_index_of_shard, names)
