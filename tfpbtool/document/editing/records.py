"""Editing a stream a record at a time: what becomes of each, and the bytes of the result."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.editing.checked import choose_codec, render, splice
from tfpbtool.document.editing.results import Preview
from tfpbtool.encoding import charset
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.delta import BY_CONTENT, Change, Pairing, are_same, list_changes
from tfpbtool.encoding.encodings import JSONL, Encoding, Written
from tfpbtool.encoding.records import jsonl
from tfpbtool.encoding.records.framing import Record
from tfpbtool.errors import Refused, about, refuse_if_missing
from tfpbtool.files.source import CHUNK_BYTES
from tfpbtool.message.differences import Difference, follow_change
from tfpbtool.message.edits import EditResult, FileLayout, Operation, find_picked_lists
from tfpbtool.schema.reflect import as_type

MakeOperation = Callable[[FileLayout], Operation]
# The bytes from a start to an end, and what takes their place.
_Patch = tuple[int, int, bytes]

_MAX_LOSSES = 1000  # which are kept to be named; every record of a long stream may have one


class RecordChange(NamedTuple):
    """What becomes of one record."""

    record: Record | None  # where `old` lies in the file; None for a record that is added
    old: Message | None
    new: Message | None  # None if the record is removed, and `old` itself if it stays
    wire: bytes | None = None  # the stored binary form of `new`, where it has one
    pairing: Pairing = BY_CONTENT

    @property
    def is_change(self) -> bool:
        return self.new is not self.old


class RecordEdit(NamedTuple):
    """An edit of a stream. Each question goes through `changes` anew, so that none is held."""

    document: Document
    changes: Callable[[], Iterator[RecordChange]]
    rewrite: bool = False  # write every record from scratch, without a splice

    def iter_results(self) -> Iterator[Message]:
        """Yield the records that the stream will have."""
        return (change.new for change in self.changes() if change.new is not None)

    def has_one_result(self) -> bool:
        return len(list(islice(self.iter_results(), 2))) == 1

    def is_unchanged(self, encoding: Encoding) -> bool:
        is_rewritten = self.rewrite or encoding != self.document.encoding
        return not is_rewritten and not any(change.is_change for change in self.changes())

    def shifts_positions(self) -> bool:
        """Whether a record is removed, or added anywhere but after the last."""
        has_added = False
        for change in self.changes():
            if change.new is None or (has_added and change.record):
                return True
            has_added |= change.record is None
        return False

    def preview(self, encoding: Encoding) -> Preview:
        """Compare JSON lines by line, and other streams by field."""
        document = self.document
        if encoding == document.encoding == JSONL:
            chunks = RecordWriter(document, encoding, self.rewrite).write(self.changes())
            old, new = charset.decode(document.source.read()), charset.decode(b"".join(chunks))
            return Preview.by_line(document.name, old, new)
        return Preview.by_field(document.name, self._iter_differences())

    def _iter_differences(self) -> Iterator[Difference]:
        position = 0
        for change in self.changes():
            if change.is_change:
                values = Change(position, change.old, change.new)
                yield from follow_change(values, None, f"[{position}]", change.pairing)
            position += change.record is not None


def apply_to_records(
    document: Document, make_operation: MakeOperation, others: Sequence[Document]
) -> Iterator[RecordChange]:
    """Apply an operation to each record as it is read, and then add the messages of `others`."""
    with about(document.name), refuse_if_missing():
        operation = make_operation(
            FileLayout(document.descriptor, True, lambda: document.record_count)
        )
        yield from _apply(document, operation)
        yield from (RecordChange(None, None, message) for message in operation.finish())
    for other in others:
        if other.is_stream:
            yield from (RecordChange(None, None, kept.new, kept.wire) for kept in _keep_all(other))
        else:
            yield RecordChange(None, None, other.message)


def _apply(document: Document, operation: Operation) -> Iterator[RecordChange]:
    lists = find_picked_lists(operation.list_paths())
    for position, kept in enumerate(_keep_all(document)):
        record, new = kept.record, kept.new
        assert record and new is not None
        pairing = Pairing(lists)
        is_of_type = document.descriptor == new.DESCRIPTOR
        result = operation.apply(position, new, pairing) if is_of_type else EditResult.UNTOUCHED
        if result == EditResult.UNTOUCHED:
            yield kept
            continue
        old = document.parse(record.payload)
        if result == EditResult.REMOVED:
            yield RecordChange(record, old, None)
        else:
            yield kept if are_same(old, new) else RecordChange(record, old, new, pairing=pairing)


def _keep_all(document: Document) -> Iterator[RecordChange]:
    """Yield each record as it is. One of another content than the file's type is opaque."""
    is_binary = document.encoding.is_binary
    for item in document.scan():
        if not isinstance(item, Damage):
            record, message = item
        elif item.payload is not None and is_binary:
            record = Record(item.offset, item.length, item.payload)
            message = Document.opaque(document.source, document.encoding).parse(item.payload)
        else:
            raise document.explain_refusal(item)
        yield RecordChange(record, message, message, record.payload if is_binary else None)


def compare_with_draft(document: Document, draft: Sequence[Message]) -> Iterator[RecordChange]:
    """Yield the changes that lead from a stream's records to the messages in `draft`."""
    records = document.records
    done = 0
    for change in list_changes(document.originals, draft):
        yield from (RecordChange(record, old, old) for record, old in records[done : change.index])
        done = change.index
        new = None if change.new is None else as_type(change.new, Message)
        if change.old is None:
            yield RecordChange(None, None, new)
        else:
            yield RecordChange(*records[done], new)
            done += 1
    yield from (RecordChange(record, old, old) for record, old in records[done:])


class RecordWriter:
    """Writes a stream in `encoding`. In its own, only what changed is new, unless `rewrite`."""

    def __init__(self, document: Document, encoding: Encoding, rewrite: bool = False) -> None:
        self._document = document
        self._encoding = encoding
        self._rewrite = rewrite
        self._codec = choose_codec(document, encoding)
        self._frame = encoding.framing.frame
        self.losses: list[str] = []  # what the chunks so far could not hold

    def write(self, changes: Iterable[RecordChange]) -> Iterator[bytes]:
        """Yield the new file in chunks."""
        source = self._document.source
        if self._rewrite or self._encoding != self._document.encoding:
            return (self._write_anew(change) for change in changes if change.new is not None)
        if self._encoding != JSONL:
            return _apply_patches(source.read_chunks(), self._make_patches(changes))
        lines = _apply_patches(jsonl.to_utf8(source.read_chunks()), self._make_patches(changes))
        return jsonl.encode_like(source.read_head(CHUNK_BYTES), lines)

    def _make_patches(self, changes: Iterable[RecordChange]) -> Iterator[_Patch]:
        end = 0
        lacks_line_end = False
        for change in changes:
            record, old, new = change.record, change.old, change.new
            if record is None:
                added = b"\n" * lacks_line_end + self._write_anew(change)
                lacks_line_end = False
                yield end, end, added
                continue
            end = record.offset + record.length
            is_line = self._encoding == JSONL and new is not None
            lacks_line_end = is_line and not record.payload.endswith(b"\n")
            if new is None:
                yield record.offset, end, b""
            elif old is not None and change.is_change:
                written = splice(self._document, record.payload, old, new, change.pairing)
                yield record.offset, end, self._frame_and_note_losses(written)

    def _write_anew(self, change: RecordChange) -> bytes:
        assert change.new is not None
        is_of_type = self._document.descriptor == change.new.DESCRIPTOR
        keeps_bytes = self._encoding.is_binary and not (self._rewrite and is_of_type)
        if change.wire is not None and keeps_bytes:
            return self._frame(change.wire)
        if not is_of_type:
            cause = f"{self._encoding} cannot hold a record of an unknown type"
            raise Refused(cause, "Keep to tfrecord or delimited.", self._document.name)
        return self._frame_and_note_losses(render(self._codec, change.new))

    def _frame_and_note_losses(self, written: Written) -> bytes:
        if len(self.losses) < _MAX_LOSSES:
            self.losses += written.losses
        return self._frame(written.data)


def _apply_patches(chunks: Iterator[bytes], patches: Iterable[_Patch]) -> Iterator[bytes]:
    """Yield the chunks with each patch in its place. The patches come in rising order."""
    chunk, offset = b"", 0  # which is that of the chunk

    def copy_range(start: int, end: int) -> Iterator[bytes]:
        nonlocal chunk, offset
        while start < end:
            if start < offset + len(chunk):
                piece = chunk[start - offset : end - offset]
                start += len(piece)
                yield piece
                continue
            offset, chunk = offset + len(chunk), next(chunks, b"")
            if not chunk:
                return

    done = 0
    for start, end, replacement in patches:
        yield from copy_range(done, start)
        yield replacement
        done = end
    yield from copy_range(done, sys.maxsize)
