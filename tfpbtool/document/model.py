"""The Document: a source together with its type and encoding."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from google.protobuf.message import Message

from tfpbtool import progress
from tfpbtool.encoding import narrowing, table
from tfpbtool.encoding.codec import Codec
from tfpbtool.encoding.records import Record
from tfpbtool.encoding.salvage import Damage
from tfpbtool.errors import Refused, Unreadable, about, warn
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor, class_of
from tfpbtool.schema.reflect import copy_of


@dataclass
class Document:
    source: Source
    descriptor: Descriptor
    encoding: str
    parsed: Message | None = None
    # Another type that reads the same bytes in a way that suits an edit better.
    view: Descriptor | None = None
    snapshot: bytes | None = None  # see `draft`

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def is_stream(self) -> bool:
        return self.encoding in table.STREAMS

    @property
    def codec(self) -> Codec:
        return table.codec(self.encoding)

    def through(self, view: Descriptor) -> "Document":
        return Document(self.source, self.descriptor, self.encoding, view=view)

    def parse(self, data: bytes) -> Any:
        descriptor = self.view or self.descriptor
        try:
            return self.codec.parse(data, descriptor) if data else class_of(descriptor)()
        except Unreadable:
            if self.view:  # the real type gives the better error
                self.codec.parse(data, self.descriptor)
            raise

    @property
    def message(self) -> Any:
        """The one message of the file, which may also be a stream of one record."""
        if self.parsed is None:
            with about(self.name):
                self.parsed = (
                    self._only_record() if self.is_stream else self.parse(self.source.read())
                )
        return self.parsed

    def _only_record(self) -> Any:
        records = self.messages()
        first = next(records, None)
        if first is None or next(records, None):
            raise Unreadable("a stream of records, where one message is needed")
        return first[1]

    def messages(self) -> Iterator[tuple[int, Any]]:
        """Each intact message with its position, in which damaged records count too."""
        if not self.is_stream:
            yield 0, self.message
            return
        position = 0
        for item in self.scan():
            if isinstance(item, Damage):
                warn(f"{self.name}: {item}")
                position += item.records
            else:
                yield position, item[1]
                position += 1

    def scan(self) -> Iterator[tuple[Record, Any] | Damage]:
        """A stream's records with their messages, and its damage, in file order."""
        with about(self.name):
            for item in split(self.source, self.encoding):
                try:
                    yield (item, self.parse(item.payload)) if isinstance(item, Record) else item
                except Unreadable as error:
                    yield Damage(
                        item.offset, item.length, f"a record does not parse: {error.cause}"
                    )

    @cached_property
    def records(self) -> list[tuple[Record, Any]]:
        """All of a stream, for an edit, which must not pass over damage."""
        intact = []
        for item in self.scan():
            if isinstance(item, Damage):
                remedy = "Run `tfpbtool repair` on it first."
                raise Refused(f"the file is damaged at {item}", remedy, self.name)
            intact.append(item)
        return intact

    @property
    def originals(self) -> list[Any]:
        return [message for _, message in self.records] if self.is_stream else [self.message]

    def draft(self) -> list[Any]:
        """Messages to edit. A big one is handed over rather than copied, leaving its snapshot."""
        if self.encoding != "binary" or len(self.source.read()) <= narrowing.SMALL_BYTES:
            return [copy_of(message) for message in self.originals]
        message, self.parsed = self.message, None
        self.snapshot = message.SerializeToString()
        return [message]


def split(source: Source, encoding: str) -> Iterator[Record | Damage]:
    return table.framing(encoding).split(tracked_chunks(source), source.size)


def tracked_chunks(source: Source) -> Iterator[bytes]:
    """The source's chunks, with progress."""
    with progress.task(f"Reading {source.plain_name[-40:]}", source.size) as advance:
        for chunk in source.chunks():
            yield chunk
            advance(len(chunk))
