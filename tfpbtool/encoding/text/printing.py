"""The text format, as protobuf's own printer writes it, but at protoc's speed.

A graph says the same few things again and again. So a message is printed from its wire bytes,
and the text of each short field is kept under those bytes. The library prints what is not plain.
"""

from collections.abc import Callable
from functools import cache
from operator import itemgetter
from typing import NamedTuple

from google.protobuf import descriptor_pool, text_format
from google.protobuf.message import Message

from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.text.scalars import SPELLINGS
from tfpbtool.schema.pool import Descriptor, get_class
from tfpbtool.schema.reflect import is_map
from tfpbtool.schema.varints import read_varint

# With no types to find, an Any is printed as its bytes. Expanding it would repack them.
_NO_TYPES = descriptor_pool.DescriptorPool()

_SHORT_BYTES = 1024  # a longer field seldom comes twice
_UNKNOWN_RANK = (2**32,)  # past every tag


# Its rank, which is its tag and its key, and then its text.
_MapEntry = tuple[tuple[object, ...], bytes]
_rank = itemgetter(0)


def print_by_library(
    message: Message, unknown_fields: bool = False, indent: int = 0, one_line: bool = False
) -> str:
    """The message as protobuf's own printer writes it."""
    return text_format.MessageToString(
        message,
        as_utf8=True,
        as_one_line=one_line,
        indent=indent,
        descriptor_pool=_NO_TYPES,
        print_unknown_fields=unknown_fields,
    )


class Library:
    """Prints parts of one message, and notes whether the text holds all of them."""

    def __init__(self, unknown_fields: bool) -> None:
        self._unknown_fields = unknown_fields
        self.is_exact = True

    def print_lines(self, message_class: type[Message], data: bytes, indent: int) -> bytes:
        part = message_class.FromString(data)
        text = print_by_library(part, self._unknown_fields, indent)
        size = len(part.SerializePartialToString())
        part.DiscardUnknownFields()
        if ": nan\n" in text or len(part.SerializePartialToString()) != size:
            self.is_exact = False
        return text.encode()


class Printed(NamedTuple):
    """UTF-8 text. It is not exact if it may lack something: an unknown field, or a NaN's bits."""

    text: bytes
    is_exact: bool


def print_fast(message: Message, unknown_fields: bool = False) -> Printed:
    """The message as text. With `unknown_fields`, it does not parse back."""
    out: list[bytes] = []
    library = Library(unknown_fields)
    _Printer(message.DESCRIPTOR, 0, library).write(message.SerializePartialToString(), out)
    return Printed(b"".join(out), library.is_exact)


class _Form(NamedTuple):
    """What stands around a field's value. With no `inner` and no `spell`, the library prints it."""

    head: bytes = b""
    tail: bytes = b""
    inner: "_Printer | None" = None
    spell: Callable[[bytes], bytes | None] | None = None


class _Printer:
    """Prints one type at one indentation. A *piece* is one field on the wire, with its tag."""

    def __init__(self, descriptor: Descriptor, indent: int, library: Library) -> None:
        self._descriptor = descriptor
        self._class = get_class(descriptor)
        self._indent = indent
        self._library = library
        self._has_extensions = bool(descriptor.extension_ranges)
        self._map_tags = _map_tags(descriptor)
        self._forms: dict[int, _Form] = {}
        self._texts: dict[bytes, bytes] = {}
        self._entries: dict[bytes, _MapEntry] = {}

    def write(self, data: bytes, out: list[bytes]) -> None:
        """Add the lines of a message. protobuf wrote `data`, so it is sound and in field order."""
        if self._has_extensions:  # which are not in that order
            out.append(self._print_by_library(data))
            return
        known = self._texts.get
        entries: dict[int, _MapEntry] = {}  # by their index in `out`
        start, size = 0, len(data)
        while start < size:
            tag, length = data[start], data[start + 1]
            if tag & 0x87 == 2 and length < 0x80:  # nearly all: short, with a length of one byte
                payload = start + 2
                end = payload + length
            else:
                tag, payload, end = _find_bounds(data, start)
                if end - start > _SHORT_BYTES and tag not in self._map_tags:
                    self._write_long(tag, data[start:payload], data[payload:end], out)
                    start = end
                    continue
            piece = data[start:end]
            if text := known(piece):
                out.append(text)
            elif tag in self._map_tags:
                entry = self._entries.get(piece) or self._make_entry(tag, piece, payload - start)
                entries[len(out)] = entry
                out.append(b"")
            else:
                text = self._texts[piece] = self._print_text(tag, piece, data[payload:end])
                out.append(text)
            start = end
        if entries:
            for index, (_, text) in zip(entries, sorted(entries.values(), key=_rank), strict=True):
                out[index] = text

    def _print_text(self, tag: int, piece: bytes, payload: bytes) -> bytes:
        head, tail, inner, spell = self._forms.get(tag) or self._make_form(tag)
        if inner:
            parts = [head]
            inner.write(payload, parts)
            parts.append(tail)
            return b"".join(parts)
        if spell and (value := spell(payload)):
            return head + value + tail
        return self._print_by_library(piece)

    def _write_long(self, tag: int, prefix: bytes, payload: bytes, out: list[bytes]) -> None:
        """A long piece is not kept, nor joined, since each level above would copy it again."""
        head, tail, inner, _ = self._forms.get(tag) or self._make_form(tag)
        if inner:
            out.append(head)
            inner.write(payload, out)
            out.append(tail)
        else:
            out.append(self._print_text(tag, prefix + payload, payload))

    def _make_entry(self, tag: int, piece: bytes, payload: int) -> _MapEntry:
        entry: _MapEntry
        if keys := [*getattr(self._class.FromString(piece), self._map_tags[tag])]:
            entry = (tag, keys[0]), self._print_text(tag, piece, piece[payload:])
        else:  # protobuf could not take in all of it, so it keeps it among the unknown fields
            entry = _UNKNOWN_RANK, self._print_by_library(piece)
        if len(piece) <= _SHORT_BYTES:
            self._entries[piece] = entry
        return entry

    def _make_form(self, tag: int) -> _Form:
        form = _Form()
        if field := self._descriptor.fields_by_number.get(tag >> 3):
            margin, name = b" " * self._indent, field.name.encode()
            if field.message_type and field.type == field.TYPE_MESSAGE and tag & 7 == wire.LENGTH:
                inner = _Printer(field.message_type, self._indent + 2, self._library)
                form = _Form(margin + name + b" {\n", margin + b"}\n", inner)
            else:
                spell = SPELLINGS.get((field.type, tag & 7))
                form = _Form(margin + name + b": ", b"\n", spell=spell)
        self._forms[tag] = form
        return form

    def _print_by_library(self, data: bytes) -> bytes:
        return self._library.print_lines(self._class, data, self._indent)


@cache
def _map_tags(descriptor: Descriptor) -> dict[int, str]:
    maps = filter(is_map, descriptor.fields)
    return {field.number << 3 | wire.LENGTH: field.name for field in maps}


def _find_bounds(data: bytes, start: int) -> tuple[int, int, int]:
    """The tag of the piece at `start`, and where its payload starts and ends."""
    tag, payload = data[start], start + 1
    if tag > 0x7F:
        tag, payload = read_varint(data, start)
    wire_type, end = tag & 7, payload
    if wire_type == wire.LENGTH:
        if data[payload] > 0x7F > data[payload + 1]:
            return tag, payload + 2, payload + 2 + data[payload] - 0x80 + (data[payload + 1] << 7)
        length, payload = read_varint(data, payload)
        return tag, payload, payload + length
    if wire_type == wire.VARINT:
        while data[end] > 0x7F:
            end += 1
        return tag, payload, end + 1
    if wire_type == wire.GROUP:
        return tag, payload, start + next(wire.scan(data[start:])).end
    return tag, payload, payload + (4 if wire_type == wire.FIXED32 else 8)
