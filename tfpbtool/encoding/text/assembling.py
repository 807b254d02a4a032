"""Text with a field on each line, as programs write it, turned into wire bytes at protoc's speed.

Such text repeats its lines and blocks, so each is read once and its bytes are kept. The library
reads each new line that is not plain. Where the lines do not add up, nothing is guessed: the
caller gets None, and leaves all of the text to the library.
"""

import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from google.protobuf.message import DecodeError, Message

from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.names import find_field, get_slot, is_type_url
from tfpbtool.encoding.text import spans
from tfpbtool.encoding.text.parsing import parse_by_library
from tfpbtool.encoding.text.scalars import add_length, encode_integer, encode_string, make_tag
from tfpbtool.errors import MAX_DEPTH, Trouble
from tfpbtool.schema.pool import Descriptor, Field, get_class
from tfpbtool.schema.reflect import is_repeated

_SHORT_CHARACTERS = 2048  # a longer line or block seldom comes twice
_OPENER = re.compile(r"(?P<margin>[ \t]*)(?P<name>[\w.\[\]/]+):? *\{[ \t]*(?:#.*)?(?P<cr>\r?)\n")
_CLOSER = re.compile(r"[ \t]*\}[,;]?[ \t]*(?:#.*|\r?)\n")
_SCALAR = re.compile(r'[ \t]*(\w+): (?:"(.*)"|([1-9][0-9]{0,18}))\r?\n')


class _Irregular(Exception):
    """The text is wrong, or not laid out in lines."""


class _Fields(NamedTuple):
    """Whole fields on the wire. `slots` has a bit for each that may come only once."""

    data: bytes
    slots: int


class _Opener(NamedTuple):
    """A line that opens a block, which is likely to end with `closer`."""

    closer: str
    tag: bytes = b""
    slots: int = 0
    inner: "_Assembler | None" = None  # None for a block that the library reads


def assemble(text: str, descriptor: Descriptor) -> Message | None:
    """The message that the text holds, if it is right and regular."""
    if not text.endswith("\n"):
        text += "\n"
    with suppress(_Irregular, Trouble, DecodeError, ValueError):
        data, _ = _Assembler(descriptor, depth=0).read_block(text, 0)
        return get_class(descriptor).FromString(data)
    return None


class _Assembler:
    """Reads the blocks of one type at one depth."""

    def __init__(self, descriptor: Descriptor, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise _Irregular
        self._descriptor = descriptor
        self._depth = depth
        self._lines: dict[str, _Fields | _Opener | None] = {}  # None closes the block
        self._blocks: dict[str, _Fields] = {}

    def read_block(self, text: str, start: int) -> tuple[bytes, int]:
        """The bytes of the fields from `start` on, and the offset after the closing line."""
        lines = self._lines
        parts: list[bytes] = []
        taken = 0
        while end := text.find("\n", start) + 1:
            line = text[start:end]
            meaning = lines[line] if line in lines else self._read_new_line(line)
            if meaning is None:
                return b"".join(parts), end
            if isinstance(meaning, _Opener):
                meaning, end = self._read_inner_block(meaning, text, start, end)
            data, slots = meaning
            if taken & slots:
                raise _Irregular
            taken |= slots
            parts.append(data)
            start = end
        if self._depth:
            raise _Irregular
        return b"".join(parts), start

    def _read_inner_block(
        self, opener: _Opener, text: str, start: int, body: int
    ) -> tuple[_Fields, int]:
        closer, tag, slots, inner = opener
        limit = start + _SHORT_CHARACTERS if inner else len(text)
        last = text.find(closer, body - 1, limit)
        # Indentation only hints at the end. It is trusted for text that was read as a block before.
        likely = text[start : last + len(closer)] if last >= 0 else ""
        if known := self._blocks.get(likely):
            return known, start + len(likely)
        if inner:
            data, end = inner.read_block(text, body)
            fields = _Fields(add_length(tag, data), slots)
        elif likely:
            fields, end = self._read_by_library(likely), start + len(likely)
        else:
            raise _Irregular
        if end == start + len(likely):
            self._blocks[likely] = fields
        return fields, end

    def _read_new_line(self, line: str) -> _Fields | _Opener | None:
        meaning: _Fields | _Opener | None
        if plain := self._read_plain_scalar(line):
            meaning = plain
        elif opener := _OPENER.fullmatch(line):
            meaning = self._read_opener(opener["name"], f"\n{opener['margin']}}}{opener['cr']}\n")
        elif self._depth and _CLOSER.fullmatch(line):
            meaning = None
        else:
            meaning = self._read_by_library(line)
        if len(line) <= _SHORT_CHARACTERS:
            self._lines[line] = meaning
        return meaning

    def _read_plain_scalar(self, line: str) -> _Fields | None:
        """One string or one number. These are the lines that seldom come twice."""
        scalar = _SCALAR.fullmatch(line)
        field = self._descriptor.fields_by_name.get(scalar[1]) if scalar else None
        if not (scalar and field):
            return None
        _, string, digits = scalar.groups()
        data = encode_integer(field, digits) if digits else encode_string(field, string)
        return _Fields(data, _get_single_slot(field)) if data else None

    def _read_opener(self, name: str, closer: str) -> _Opener:
        field = self._descriptor.fields_by_name.get(name)
        if not (field and field.message_type and field.type == field.TYPE_MESSAGE):
            return _Opener(closer)
        inner = _Assembler(field.message_type, self._depth + 1)
        return _Opener(closer, make_tag(field, wire.LENGTH), _get_single_slot(field), inner)

    def _read_by_library(self, text: str) -> _Fields:
        message = parse_by_library(text, self._descriptor, self._depth)
        slots = 0
        numbers = set()
        for entry in spans.read_entries(text):
            if field := find_field(self._descriptor, entry.name):
                slots |= _get_single_slot(field)
                numbers.add(field.number)
            elif is_type_url(entry.name):
                slots = ~0
            else:
                raise _Irregular
        data = message.SerializePartialToString()
        if self._descriptor.GetOptions().map_entry:  # pure-Python protobuf adds the missing half
            named = (span for span in wire.scan(data) if span.number in numbers)
            data = b"".join(data[span.start : span.end] for span in named)
        return _Fields(data, slots)


@cache
def _get_single_slot(field: Field) -> int:
    return 0 if is_repeated(field) else get_slot(field)
