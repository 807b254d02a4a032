"""A file's messages, many at a time, for work that would be slow one by one."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from google.protobuf.message import DecodeError, Message

from tfpbtool.document.document import Document
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.records import tfrecord
from tfpbtool.errors import Unreadable, about, plural, warn
from tfpbtool.schema.pool import Descriptor, get_class
from tfpbtool.schema.varints import encode_varint

_MAX_MESSAGES = 256  # in a batch: enough to spread the cost of a step, and little memory


@dataclass
class MessageBatch:
    """Records that follow one another from `position` on. `messages` may be parsed as it is read.

    `merged` is all of them as their kind's merged view, if they were read through one.
    """

    position: int
    messages: Iterable[Message]
    payloads: Sequence[bytes] = ()
    merged: Message | None = None


class TfRecordScan:
    """Reads TFRecords of a known type in one pass, and fills in `records` and `damage`."""

    def __init__(self, document: Document, merged_view: Descriptor | None) -> None:
        self._document = document
        self._parse = get_class(document.descriptor).FromString
        self._merged_view = merged_view
        self._position = 0
        self._misfits = array("q")
        self.records = 0
        self.damage: list[Damage] = []

    def read_batches(self) -> Iterator[MessageBatch]:
        source = self._document.source
        with about(source.name):
            for item in tfrecord.split_batches(source.read_with_progress(), source.size):
                if isinstance(item, Damage):
                    self._note(item)
                else:
                    yield from self._parse_run(item.offset, item.payloads)
        if misfits := self._misfits:
            warn(
                f"{source.name}: record {misfits[0]} is whole, but no "
                f"{self._document.descriptor.name} ({plural(len(misfits), 'such record')} in all)"
            )

    def _parse_run(self, offset: int, run: list[bytes]) -> Iterator[MessageBatch]:
        for start in range(0, len(run), _MAX_MESSAGES):
            payloads = run[start : start + _MAX_MESSAGES]
            try:
                batch = self._parse_batch(payloads)
            except (DecodeError, UnicodeDecodeError):
                yield from self._parse_one_by_one(offset, payloads)
            else:
                yield self._count(batch)
            offset += sum(map(len, payloads)) + len(payloads) * tfrecord.OVERHEAD

    def _parse_batch(self, payloads: list[bytes]) -> MessageBatch:
        """Raises if any record does not parse."""
        messages = map(self._parse, payloads)
        if self._merged_view is None:
            return MessageBatch(self._position, list(messages), payloads)
        headers = map(_make_header_of_field_1, map(len, payloads))
        data = b"".join(chain.from_iterable(zip(headers, payloads, strict=True)))
        merged = get_class(self._merged_view).FromString(data)
        return MessageBatch(self._position, messages, payloads, merged)

    def _parse_one_by_one(self, offset: int, payloads: list[bytes]) -> Iterator[MessageBatch]:
        for payload in payloads:
            length = len(payload) + tfrecord.OVERHEAD
            try:
                message = self._document.parse(payload)
            except Unreadable as error:
                self._note_misfit(Damage(offset, length, f"a record does not parse: {error.cause}"))
            else:
                yield self._count(MessageBatch(self._position, [message], [payload]))
            offset += length

    def _count(self, batch: MessageBatch) -> MessageBatch:
        self._position += len(batch.payloads)
        self.records += len(batch.payloads)
        return batch

    def _note_misfit(self, damage: Damage) -> None:
        """Note a record that does not parse as the file's type.

        Its checksum is right, so it is damage only in a file that must keep to one type.
        """
        if self._document.is_type_stated:
            self._note(damage)
        else:
            self._misfits.append(self._position)
            self._position += 1
            self.records += 1

    def _note(self, damage: Damage) -> None:
        self.damage.append(damage)
        self._position += damage.records


@lru_cache(maxsize=1 << 14)
def _make_header_of_field_1(length: int) -> bytes:
    return b"\n" + encode_varint(length)


def iter_single_batches(document: Document) -> Iterator[MessageBatch]:
    """The messages of a file in any encoding, each as a batch."""
    return (MessageBatch(position, [message]) for position, message in document.read_messages())
