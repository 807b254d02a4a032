"""Text as people save it: UTF-8 or UTF-16, with or without a BOM."""

import codecs
import re
from typing import NamedTuple

from tfpbtool.errors import Unreadable

_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_UTF16_WITHOUT_BOM = {rb"(?:[\t-~]\0){4}": "utf-16-le", rb"(?:\0[\t-~]){4}": "utf-16-be"}


class Charset(NamedTuple):
    bom: bytes
    name: str


def charset_of(data: bytes) -> Charset:
    for bom, name in _BOMS.items():
        if data.startswith(bom):
            return Charset(bom, name)
    for pattern, name in _UTF16_WITHOUT_BOM.items():
        if re.match(pattern, data):
            return Charset(b"", name)
    return Charset(b"", "utf-8")


def decode(data: bytes) -> str:
    return _with_line_feeds(decode_exactly(data))


def _with_line_feeds(text: str) -> str:
    """Lines that end in CR alone get LF, or a `#` comment would swallow the rest of the file."""
    return text if "\n" in text else text.replace("\r", "\n")


def encode_like(original: bytes, text: str) -> bytes:
    """The reverse of `decode`, for a changed text."""
    (bom, name), was = charset_of(original), decode_exactly(original)
    return bom + (text.replace("\n", "\r") if "\r" in was and "\n" not in was else text).encode(
        name
    )


def decode_exactly(data: bytes) -> str:
    bom, name = charset_of(data)
    try:
        return data[len(bom) :].decode(name)
    except UnicodeDecodeError as error:
        before = data[len(bom) : len(bom) + error.start].decode(name)
        raise Unreadable(
            f"{position(before, len(before))}: not valid {name.upper()}", "Save it as UTF-8."
        ) from error


def text_start(head: bytes) -> str | None:
    """The first bytes of a file as text, or None if it is binary."""
    bom, name = charset_of(head)
    text = _with_line_feeds(head[len(bom) :].decode(name, "replace"))
    return None if re.search(r"[\0-\x08\x0e-\x19\x1c-\x1f]", text) else text


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def position(text: str, offset: int) -> str:
    line = text.count("\n", 0, offset) + 1
    return f"line {line}, column {offset - text.rfind(chr(10), 0, offset)}"


def indent_at(text: str, offset: int) -> str:
    """The indentation of the line that holds `offset`."""
    before = text[text.rfind("\n", 0, offset) + 1 : offset]
    return before[: len(before) - len(before.lstrip(" \t"))]
