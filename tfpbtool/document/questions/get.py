"""`get`: the values at a path, or those of a weight."""

import io
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.loading import Loader
from tfpbtool.document.results import StoredArray
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.encoding.json.literal import Json
from tfpbtool.errors import NotFound, Trouble, about, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.message import query
from tfpbtool.message.path import At, Path, Where, compile_path


def select(loader: Loader, place: str, path_text: str) -> "Selection | StoredArray":
    """What a path names. Where a message goes with a file set, the message's fields come first."""
    source = Source(place)
    file_set = None if loader.forced_type else loader.catalog.find_file_set(source)
    if file_set and (file_set.pointer is None or places.is_directory(place)):
        return file_set.select(path_text)
    try:
        return Selection(loader, source, path_text)
    except Trouble as trouble:
        file_set = file_set or loader.catalog.find_attached_set(source)
        if file_set is None:
            raise
        if "/" in path_text.partition("[")[0]:  # which no field's name has
            return file_set.select(path_text)
        with suppress(Trouble):
            return file_set.select(path_text)
        raise trouble


def find_existence(loader: Loader, place: str, path_text: str) -> "Existence":
    try:
        selected = select(loader, place, path_text)
    except NotFound:
        return Existence(False)
    return Existence(isinstance(selected, StoredArray) or selected.exists())


def encode_npy(stored: StoredArray) -> bytes:
    """A .npy file. Strings are saved as fixed-width bytes, which load without pickle."""
    import numpy as np

    array, out = stored.read(), io.BytesIO()
    if array.dtype == object and any(text.endswith(b"\0") for text in array.flat):
        warn(".npy drops the NUL bytes at the end of a string; --json keeps them")
    np.save(out, array.astype(bytes) if array.dtype == object else array, allow_pickle=False)
    return out.getvalue()


class Selection:
    """What a path names in a file, or in those that a directory stands for."""

    def __init__(self, loader: Loader, source: Source, path_text: str) -> None:
        place = source.place
        files = loader.catalog.find_files(place)
        sources = [source] if files == [place] else map(Source, files)
        self._documents = list(map(loader.load_any, sources))
        first, *others = self._documents
        self._name = place if others else first.name
        self._is_stream = first.is_stream or bool(others)
        with about(self._name):
            self._path: Path = compile_path(path_text, first.descriptor, self._is_stream)
            if others and isinstance(self._path.records, At):
                raise Trouble("an index counts the records of one file", "Name a file in it.")

    def __iter__(self) -> Iterator[query.Found]:
        records = (record for document in self._documents for record in document.read_messages())
        with about(self._name):
            for found in query.find_values(records, self._path, self._is_stream):
                yield _get_content(found) if self._documents[0].codec.is_opaque else found

    def as_json(self) -> Json:
        return query.as_json(list(self), self._path, self._is_stream)

    def count(self) -> int:
        path = self._path
        names_every_record = not path.hops and not isinstance(path.records, At | Where)
        if names_every_record and all(each.encoding == TFRECORD for each in self._documents):
            return sum(map(_count_records, self._documents))
        return sum(found.exists for found in self)

    def read_only_bytes(self) -> bytes:
        """Give the content of the one bytes or string value that the path names."""
        found = [each for each in islice(self, 2) if each.exists]
        with about(self._name):
            if not found:
                raise NotFound("there is no value at this path")
            if len(found) > 1:
                cause = "the path names several values, whose bytes would run together"
                raise Trouble(cause, "Choose one with an index, such as [0].")
            value = found[0].value
            if not isinstance(value, bytes | str):
                cause = "the path names no bytes or string"
                raise Trouble(cause, "Go on to a field that holds them, or leave out --raw and -o.")
        return value.encode() if isinstance(value, str) else value

    def exists(self) -> bool:
        try:
            return any(found.exists for found in self)
        except NotFound:
            return False


def _get_content(found: query.Found) -> query.Found:
    """The bytes of a record whose type is not known."""
    if not isinstance(found.value, Message):
        return found
    (field,) = found.value.DESCRIPTOR.fields
    return query.Found(field, getattr(found.value, field.name))


def _count_records(document: Document) -> int:
    """The records whose checksums are right, whatever they hold."""
    return sum(1 for _ in Document.opaque(document.source, document.encoding).read_messages())


class Values(NamedTuple):
    """The values that `get` prints.

    With `is_verbatim`, tabs, newlines and backslashes are to be printed as they are.
    """

    selection: Selection
    is_verbatim: bool


class Count(NamedTuple):
    """How many values a path names."""

    number: int


class Existence(NamedTuple):
    """Whether a path names a value that is set."""

    exists: bool
