"""What a folder holds at any depth, and which of its files are the shards of one data set."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfpbtool.document.detection.result import Detection
from tfpbtool.document.kind import Catalog
from tfpbtool.document.results import FileSet
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.errors import Inaccessible
from tfpbtool.files import places
from tfpbtool.files.urls import MISSING

_VERSION_CONTROL = {".git", ".hg", ".svn"}

_SHARD_NAME = re.compile(r"(.*)-(\d{1,9})-of-(\d{1,9})(\D.*)?", re.S)
_NUMBERED_NAME = re.compile(r"(.*[-_.])0\d{2,8}((?:\.[a-z]+)*)", re.S)  # part-00001.tfrecord
# What Hadoop, macOS, DVC, Windows and checksum tools keep beside a file, under a name like its own.
_SIDECAR = re.compile(
    r"\._.*|.*\.(crc|dvc|md5|sha\d+(sum)?)|.*[:\uf03a]zone\.identifier", re.S | re.I
)

Entry = FileSet | str


class Survey(NamedTuple):
    """All that lies below a folder.

    `entries` are the file sets, and the `files` that are in none, by name.

    `unseen` has the errors of folders that cannot be listed, and of links that lead nowhere.
    """

    files: list[str]
    entries: list[Entry]
    unseen: list[Inaccessible]
    sidecars: list[str]  # which are not among `files`


def survey(catalog: Catalog, folder: str) -> Survey:
    """List the files below a folder, without those of version control."""
    listed = places.list_folder(folder)
    names = (name for name in listed.files if _VERSION_CONTROL.isdisjoint(name.split("/")))
    # A running job removes its temporary folders, which then hide nothing.
    unseen = [trouble for trouble in listed.unlisted if _is_still_there(trouble.file)]
    found = group_files(catalog, [places.join(folder, name) for name in names])
    return found._replace(unseen=unseen + listed.unfollowed)


def _is_still_there(folder: str) -> bool:
    try:
        return places.is_url(folder) or places.exists(folder)
    except Inaccessible:
        return True


def group_files(catalog: Catalog, listed: Sequence[str]) -> Survey:
    """Find the file sets among some files, and put all in the order of a listing."""
    files = [file for file in listed if not is_sidecar(file)]
    sidecars = [file for file in listed if is_sidecar(file)]
    file_sets = [found for kind in catalog.kinds for found in kind.find_file_sets(files)]
    taken = {part for file_set in file_sets for part in file_set.parts}
    entries: dict[str, Entry] = {file: file for file in files if file not in taken}
    entries.update((file_set.place, file_set) for file_set in file_sets)
    in_order = [entries[name] for name in sorted(entries, key=make_sort_key)]
    return Survey(files, in_order, [], sidecars)


def is_sidecar(file: str) -> bool:
    """Whether a file is another tool's note about the file beside it."""
    return _SIDECAR.fullmatch(places.get_base_name(file)) is not None


def get_place(entry: Entry) -> str:
    return entry.place if isinstance(entry, FileSet) else entry


def list_parts(entry: Entry) -> Sequence[str]:
    """List the files that make up an entry."""
    return (entry.parts or [entry.place]) if isinstance(entry, FileSet) else [entry]


def has_vanished(entry: Entry) -> bool:
    """Whether a file of an entry has been deleted since the folder was listed."""
    try:
        return not all(map(places.is_still_listed, list_parts(entry)))
    except Inaccessible as trouble:
        return trouble.code == MISSING  # which its whole folder is


def make_sort_key(file: str) -> tuple[str, str, str]:
    """Folder by folder, with numbers by their value, so that step-9 comes before step-10."""
    folder = places.get_parent(file)
    return _pad_numbers(folder), folder, _pad_numbers(file)


def _pad_numbers(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)


def is_regular(file: str) -> bool:
    """Whether a listed file can be read: it is no link to nothing, nor a pipe that would wait."""
    return places.is_url(file) or os.path.isfile(file)


def is_known(detection: Detection) -> bool:
    """Whether a file is ours to read. TFRecords are, whatever they hold, by their checksums."""
    is_typed = detection.document is not None and not detection.is_foreign
    return is_typed or detection.encoding == TFRECORD


class ShardSet(NamedTuple):
    """Files that are numbered as the parts of one data set, such as train-00002-of-00004.

    `files` are those that are there, by number, of the `total` that their names state.
    """

    pattern: str
    total: int
    files: dict[int, str]

    def describe_missing(self) -> str:
        return (
            f"only {len(self.files):,} of {self.total:,} shards are there; the first "
            f"that is missing is number {self.first_missing}. --partial allows that"
        )

    def list_missing_names(self) -> Iterator[str]:
        """Yield the base name of each shard that is not there, as far as padding can be told."""
        model = places.get_base_name(next(iter(self.files.values())))
        match = _SHARD_NAME.fullmatch(model)
        assert match
        for number in self._iter_missing():
            yield model[: match.start(2)] + str(number).zfill(len(match[2])) + model[match.end(2) :]

    def _iter_missing(self) -> Iterator[int]:
        first = 1 if self.total in self.files and 0 not in self.files else 0  # some count from 1
        return (number for number in range(first, first + self.total) if number not in self.files)

    @property
    def first_missing(self) -> int | None:
        """The lowest number that has no file."""
        return next(self._iter_missing(), None)


def find_shard_sets(files: Iterable[str]) -> list[ShardSet]:
    """Group the files whose names state how many shards their set has."""
    found: dict[tuple[str, int], dict[int, str]] = defaultdict(dict)
    for file in files:
        if match := _SHARD_NAME.fullmatch(places.get_base_name(file)):
            found[str(find_shard_pattern(file)), int(match[3])][int(match[2])] = file
    return [ShardSet(pattern, total, shards) for (pattern, total), shards in found.items()]


def find_shard_pattern(file: str) -> str | None:
    """Give the glob for all shards of this file's set, if its name numbers it as one."""
    name = places.get_base_name(file)
    if match := _SHARD_NAME.fullmatch(name):
        pattern = f"{match[1]}-*-of-{match[3]}{match[4] or ''}"
    elif match := _NUMBERED_NAME.fullmatch(name):
        pattern = f"{match[1]}*{match[2]}"
    else:
        return None
    return places.show_location(places.join(places.get_parent(file), pattern))
