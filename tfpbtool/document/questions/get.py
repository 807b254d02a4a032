"""`get`: the values at a path."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.loading import Loader
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.encoding.json.literal import Json
from tfpbtool.errors import NotFound, Trouble, about
from tfpbtool.files.source import Source
from tfpbtool.message import query
from tfpbtool.message.path import At, Path, Where, compile_path


class Selection:
    """What a path names in a file, or in those that a directory stands for."""

    def __init__(self, loader: Loader, place: str, path_text: str) -> None:
        files = loader.catalog.find_files(place)
        self._documents = [loader.load_any(Source(file)) for file in files]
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
