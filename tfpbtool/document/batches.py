"""A file's messages, many at a time, for work that would be slow one by one."""

import math
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from google.protobuf.message import DecodeError, Message

from tfpbtool.document.document import Document
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.records import tfrecord
from tfpbtool.encoding.records.tfrecord import RecordRun
from tfpbtool.errors import Unreadable, about, plural, warn
from tfpbtool.schema.pool import Descriptor, get_class

_MAX_MESSAGES = 2048  # in a batch: enough to spread the cost of a step, and little memory


@dataclass
class MessageBatch:
    """Records that follow one another from `position` on. `messages` may be parsed as it is read.

    `merged` is all of them as their kind's merged view, if they were read through one.
    """

    position: int
    messages: Iterable[Message]
    run: RecordRun | None = None  # if they are TFRecords
    merged: Message | None = None

    @cached_property
    def payloads(self) -> list[bytes]:
        """The records' bytes, if they are TFRecords."""
        return self.run.cut_payloads() if self.run else []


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
            for item in tfrecord.split_runs(source.read_with_progress(), source.size):
                if isinstance(item, Damage):
                    self._note(item)
                else:
                    yield from self._parse_run(item)
        if misfits := self._misfits:
            warn(
                f"{source.name}: record {misfits[0]} is whole, but no "
                f"{self._document.descriptor.name} ({plural(len(misfits), 'such record')} in all)"
            )

    def _parse_run(self, whole: RecordRun) -> Iterator[MessageBatch]:
        parts = math.ceil(len(whole) / _MAX_MESSAGES)
        size = math.ceil(len(whole) / parts)  # alike, since a short one is slower for each record
        for start in range(0, len(whole), size):
            run = whole.take(start, size)
            try:
                batch = self._parse_batch(run)
            except (DecodeError, UnicodeDecodeError):
                yield from self._parse_one_by_one(run)
            else:
                yield self._count(batch, len(run))

    def _parse_batch(self, run: RecordRun) -> MessageBatch:
        """Parse some records. Raises if any does not parse."""
        if self._merged_view is None:
            return MessageBatch(self._position, list(self._parse_each(run)), run)
        merged = get_class(self._merged_view).FromString(run.join_as_field_1())
        return MessageBatch(self._position, self._parse_each(run), run, merged)

    def _parse_each(self, run: RecordRun) -> Iterator[Message]:
        yield from map(self._parse, run.cut_payloads())

    def _parse_one_by_one(self, run: RecordRun) -> Iterator[MessageBatch]:
        for number, payload in enumerate(run.cut_payloads()):
            one = run.take(number, 1)
            try:
                message = self._document.parse(payload)
            except Unreadable as error:
                length = len(payload) + tfrecord.OVERHEAD
                fault = f"a record does not parse: {error.cause}"
                self._note_misfit(Damage(one.offset, length, fault))
            else:
                yield self._count(MessageBatch(self._position, [message], one), 1)

    def _count(self, batch: MessageBatch, records: int) -> MessageBatch:
        self._position += records
        self.records += records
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


def iter_single_batches(document: Document) -> Iterator[MessageBatch]:
    """The messages of a file in any encoding, each as a batch."""
    return (MessageBatch(position, [message]) for position, message in document.read_messages())
