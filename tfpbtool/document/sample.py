"""The start of a file, and what can be told from it without a type."""

import re
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from tfpbtool.encoding import charset
from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import BINARY, DELIMITED, JSON, JSONL, TEXT, TFRECORD, Encoding
from tfpbtool.encoding.records.framing import Record
from tfpbtool.encoding.text import spans
from tfpbtool.errors import Unreadable
from tfpbtool.files.compression import Chunk
from tfpbtool.files.source import Source
from tfpbtool.schema.varints import WireError, read_varint

HEAD_BYTES = 1 << 16  # enough for several records, and cheap to read over a network
_SAMPLE_RECORDS = 8  # so that one odd record does not decide
_PARSE_WHOLE_BYTES = 16 << 20  # a guess at a larger file would cost seconds for each type


class FirstRecords(NamedTuple):
    """The payloads at the start of a stream."""

    payloads: list[bytes]
    is_torn: bool  # there was damage among them


class Sample:
    """The start of a file, from which its type is detected.

    `head` is the first bytes, and `text` the same as text, or None if they are binary.
    """

    def __init__(self, source: Source) -> None:
        self.source = source
        try:
            self.head = source.read_head(HEAD_BYTES)
        except Unreadable:  # broken gzip data, of which a record stream can use the start
            pieces = islice(source.read_chunks_and_breaks(HEAD_BYTES), _SAMPLE_RECORDS)
            self.head = b"".join(each for each in pieces if isinstance(each, bytes))[:HEAD_BYTES]
            if not self.head:
                raise
        self.text = charset.decode_start(self.head)
        self._records: dict[Encoding, FirstRecords] = {}

    @property
    def is_big_binary(self) -> bool:
        return len(self.head) == HEAD_BYTES and self.text is None

    @cached_property
    def is_too_big_to_try(self) -> bool:
        """Whether the file is judged by its start, so that a stray one takes little memory."""
        size = self.source.size
        if size is None:
            size = len(self.source.read_head(_PARSE_WHOLE_BYTES + 1))
        return size > _PARSE_WHOLE_BYTES

    def list_likely_encodings(self) -> list[Encoding]:
        """The general encodings that are worth trying, the likeliest first."""
        if self.text is None:
            return [TFRECORD] if self._is_tfrecord() else [BINARY, DELIMITED]
        start = self.text.lstrip()
        is_named_jsonl = self.source.plain_name.endswith(".jsonl") and start.startswith("{")
        if is_named_jsonl or re.match(r"\{.*\}[ \t\r]*\n\s*\{", start):
            return [JSONL]
        # Comments are passed over, so that the error is one about JSON.
        if re.match(r"((#|//|```).*\n\s*)*\{", start):
            return [JSON]
        if b"\0" in self.head[:2]:  # an empty first record or field looks like UTF-16
            return [TEXT, BINARY, DELIMITED]
        return [TEXT, BINARY]  # a short binary message can be all printable

    def _is_tfrecord(self) -> bool:
        if b"\0\0\0\0" not in self.head:
            return False
        from tfpbtool.encoding.records import tfrecord
        from tfpbtool.files.checksum import read_length

        if read_length(self.head[: tfrecord.HEADER]) is not None:
            return True
        # A stream whose first header is damaged is nearly all intact records.
        items = tfrecord.split([self.head], None)
        intact_bytes = sum(item.length for item in items if isinstance(item, Record))
        return intact_bytes * 2 > len(self.head)

    def read_first_records(self, encoding: Encoding) -> FirstRecords:
        if encoding not in self._records:
            with closing(self.source.read_chunks_and_breaks(HEAD_BYTES)) as chunks:
                if encoding == DELIMITED and self.is_too_big_to_try:
                    items = self._read_first_delimited(chunks)
                else:
                    found = encoding.framing.split(chunks, self.source.size)
                    items = list(islice(found, _SAMPLE_RECORDS))
            payloads = [item.payload for item in items if isinstance(item, Record)]
            self._records[encoding] = FirstRecords(payloads, len(payloads) < len(items))
        return self._records[encoding]

    def _read_first_delimited(self, chunks: Iterator[Chunk]) -> list[Record | Damage]:
        """Any bytes read as a length, so only a first record that is a message may be long."""
        count = (_PARSE_WHOLE_BYTES + _measure_first_message_bytes(self.head)) // HEAD_BYTES
        found = DELIMITED.framing.split(islice(chunks, count), self.source.size)
        items = list(islice(found, _SAMPLE_RECORDS))
        is_cut_here = next(chunks, None) is not None and len(items) < _SAMPLE_RECORDS
        return items[:-1] if is_cut_here else items

    @cached_property
    def text_entries(self) -> list[spans.Entry]:
        """The first fields, if this is the text format."""
        return spans.read_entries((self.text or "")[:8192])

    @cached_property
    def text_field_names(self) -> set[str]:
        """The names at the top level, if this is the text format."""
        found = self.text_entries
        return {entry.name for entry in found[:-1] or found}  # the last one may be cut

    @cached_property
    def json_keys(self) -> set[str]:
        """The keys at the top level, if this is JSON."""
        keys = set()
        depth = 0
        previous = ""
        for token in spans.iter_tokens(self.text or ""):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if token[0] == ":" and depth == 1:
                keys.add(previous.strip('"'))
            previous = token[0]
        return keys


def _measure_first_message_bytes(head: bytes) -> int:
    """The length that a file starts with, if the start of a message follows it."""
    try:
        length, start = read_varint(head, 0)
    except WireError:
        return 0
    fault = wire.find_first_fault(head[start : start + length])
    return length if fault is None or fault.is_cut else 0
