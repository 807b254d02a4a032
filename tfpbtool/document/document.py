"""The Document: a source together with its type and encoding."""

import json
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import BINARY, JSONL, TFRECORD, Codec, Encoding
from tfpbtool.encoding.records.framing import Record, number_records
from tfpbtool.errors import Refused, Unreadable, about, warn
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor, get_class
from tfpbtool.schema.reflect import copy_message


class ParsedRecord(NamedTuple):
    """A record of a stream, with the message that it holds."""

    record: Record
    message: Message


class Document:
    """A file whose type is known. It is parsed when first needed, unless detection has done so.

    `view` is another type that reads the same bytes in a way that suits the work better.
    """

    def __init__(
        self,
        source: Source,
        descriptor: Descriptor,
        encoding: Encoding,
        *,
        parsed: Message | None = None,
        view: Descriptor | None = None,
        codec: Codec | None = None,
    ) -> None:
        self.source = source
        self.descriptor = descriptor
        self.encoding = encoding
        self.parsed = parsed
        self.view = view
        self.codec = codec or encoding.make_codec()
        self.is_type_stated = False  # by the user or by the file's name, beyond its content

    @classmethod
    def opaque(cls, source: Source, encoding: Encoding) -> "Document":
        """A record stream, read as records of bytes."""
        from tfpbtool.encoding.opaque import RECORD_TYPE, OpaqueCodec

        return cls(source, RECORD_TYPE, encoding, codec=OpaqueCodec())

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def is_stream(self) -> bool:
        return self.encoding.is_stream

    def read_as(self, view: Descriptor, parsed: Message | None = None) -> "Document":
        """The same file, read as the type `view`."""
        return Document(
            self.source, self.descriptor, self.encoding, parsed=parsed, view=view, codec=self.codec
        )

    def parse(self, data: bytes) -> Message:
        """One message in this document's type and encoding."""
        descriptor = self.view or self.descriptor
        try:
            return self.codec.parse(data, descriptor) if data else get_class(descriptor)()
        except Unreadable:
            if self.view:  # the real type gives the better error
                self.codec.parse(data, self.descriptor)
            raise

    @property
    def message(self) -> Message:
        """The one message of the file, which may also be a stream of one record."""
        if self.parsed is None:
            with about(self.name):
                if self.is_stream:
                    self.parsed = self._read_only_record()
                else:
                    self.parsed = self.parse(self.source.read())
        return self.parsed

    def _read_only_record(self) -> Message:
        first_two = list(islice(self.read_messages(), 2))
        if len(first_two) != 1:
            raise Unreadable("a stream of records, where one message is needed")
        return first_two[0][1]

    def read_messages(self) -> Iterator[tuple[int, Message]]:
        """Each intact message with its position. Damage gets a warning."""
        if not self.is_stream:
            yield 0, self.message
            return
        for position, parsed in number_records(self._scan_with_warnings()):
            yield position, parsed.message

    def _scan_with_warnings(self) -> Iterator[ParsedRecord | Damage]:
        for item in self.scan():
            if isinstance(item, Damage):
                warn(f"{self.name}: {item}")
            yield item

    def scan(self) -> Iterator[ParsedRecord | Damage]:
        """A stream's records and its damage, in file order."""
        with about(self.name):
            for item in split_records(self.source, self.encoding):
                yield self._parse_record(item) if isinstance(item, Record) else item

    def _parse_record(self, record: Record) -> ParsedRecord | Damage:
        try:
            return ParsedRecord(record, self.parse(record.payload))
        except Unreadable as error:
            if self._may_hold_other_content(record):
                fault = f"a whole record, but no {self.descriptor.name}"
                return Damage(record.offset, record.length, fault, payload=record.payload)
            return Damage(record.offset, record.length, f"a record does not parse: {error.cause}")

    def _may_hold_other_content(self, record: Record) -> bool:
        """Whether a record was written as it is, in a file that need not keep to one type."""
        if self.is_type_stated:
            return False
        if self.encoding != JSONL:
            return self.encoding == TFRECORD  # its checksum is right
        try:
            json.loads(record.payload)
        except (ValueError, RecursionError):
            return False
        return True

    @cached_property
    def record_count(self) -> int:
        """How many records a stream has, without parsing them."""
        return sum(isinstance(item, Record) for item in split_records(self.source, self.encoding))

    def explain_refusal(self, damage: Damage) -> Refused:
        """The error for an edit that cannot carry a part of the file over."""
        if damage.payload is not None:
            remedy = "`get` can count the records, and `merge` and `convert` copy them."
            return Refused(f"at {damage}", remedy, self.name)
        remedy = "Run `tfpbtool repair` on it first."
        return Refused(f"the file is damaged at {damage}", remedy, self.name)

    @cached_property
    def records(self) -> list[ParsedRecord]:
        """All of a stream, for an edit, which must not pass over damage."""
        intact = []
        for item in self.scan():
            if isinstance(item, Damage):
                raise self.explain_refusal(item)
            intact.append(item)
        return intact

    @property
    def originals(self) -> list[Message]:
        """The messages as the file has them."""
        return [message for _, message in self.records] if self.is_stream else [self.message]

    def draft(self) -> list[Message]:
        """Give messages to edit. A binary one is handed over, and parsed again if it is needed."""
        if self.encoding != BINARY:
            return [copy_message(message) for message in self.originals]
        message = self.message
        self.parsed = None
        return [message]


def split_records(source: Source, encoding: Encoding) -> Iterator[Record | Damage]:
    """A stream's records, unparsed, and its damage."""
    return encoding.framing.split(source.read_with_progress(), source.size)
