"""Quoted strings by protoc's rules, and the scalars that need no library to read or print.

Each function gives None for a value that needs more care. A default is among those, because a
map's entry has it on the wire, and may not have it in text.
"""

import codecs
import re
from collections.abc import Callable
from functools import cache

from google.protobuf.descriptor import FieldDescriptor

from tfpbtool.encoding.binary import wire
from tfpbtool.schema.pool import Field
from tfpbtool.schema.varints import encode_varint, read_varint

_NAMED = dict(zip(b"abfnrtv\\?'\"", b"\a\b\f\n\r\t\v\\?'\"", strict=True))
_ESCAPE = re.compile(
    rb"""\\(?:
        (?P<octal>[0-7]{1,3})
        | [xX](?P<hex>[0-9a-fA-F]{1,2})
        | u(?P<pair>[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2})
        | (?P<code>u[0-9a-fA-F]{4} | U(?:000[0-9a-fA-F]|0010)[0-9a-fA-F]{4})
        | U(?P<past_unicode>001[0-9a-fA-F]{5})
        | (?P<named>.)
    )""",
    re.VERBOSE | re.DOTALL,
)
# A backslash that starts none of the escapes which printers write, and which all readers agree on.
_RARE_ESCAPE = re.compile(r"""\\(?![0-3nrt"'])""")

_UNESCAPED = re.compile(rb"[ !#-&(-\[\]-~]+")
_INTEGERS = (
    FieldDescriptor.TYPE_INT32,
    FieldDescriptor.TYPE_INT64,
    FieldDescriptor.TYPE_UINT32,
    FieldDescriptor.TYPE_UINT64,
)


class BadEscape(ValueError):
    """An escape that protoc refuses, at `offset` in its string."""

    def __init__(self, escape: str, offset: int) -> None:
        super().__init__(f"a string has the unknown or incomplete escape {escape}")
        self.offset = offset


def has_rare_escapes(text: str) -> bool:
    return "\\" in text and _RARE_ESCAPE.search(text.replace("\\\\", "")) is not None


def unescape(content: str) -> bytes:
    """The bytes that are meant by what stands between two quotes."""
    data = content.encode()
    if has_rare_escapes(content):
        return _ESCAPE.sub(_read_escape, data)
    return codecs.decode(data, "unicode_escape").encode("latin-1")


def _read_escape(escape: re.Match[bytes]) -> bytes:
    if escape["octal"]:
        return bytes([int(escape["octal"], 8) % 256])
    if escape["hex"]:
        return bytes([int(escape["hex"], 16)])
    if escape["pair"]:
        return bytes.fromhex(escape["pair"].decode().replace("\\u", "")).decode("utf-16be").encode()
    if escape["code"]:
        return chr(int(escape["code"][1:], 16)).encode(errors="surrogatepass")
    if escape["past_unicode"]:
        return b"\\U" + escape["past_unicode"].lower()
    if escape["named"][0] in _NAMED:
        return bytes([_NAMED[escape["named"][0]]])
    before, rest = escape.string[: escape.start()], escape.string[escape.start() :]
    raise BadEscape(rest.decode()[:2], len(before.decode()))


def escape(data: bytes) -> bytes:
    """Bytes as printable ASCII. It takes no step in Python per byte, since weights are long."""
    padded = bytearray(4 * len(data))
    for column, table in enumerate(_escape_columns()):
        padded[column::4] = data.translate(table)
    return bytes(padded.translate(None, b"\0"))


@cache
def _escape_columns() -> list[bytes]:
    """The first to fourth character of each byte's spelling, or zero where it is shorter."""
    spellings = [bytes([byte]) if 32 <= byte < 127 else b"\\%03o" % byte for byte in range(256)]
    for letter in b"nrt\\'\"":
        spellings[_NAMED[letter]] = b"\\%c" % letter
    padded = b"".join(spelling.ljust(4, b"\0") for spelling in spellings)
    return [padded[column::4] for column in range(4)]


def _spell_string(payload: bytes) -> bytes | None:
    return b'"%b"' % payload if _UNESCAPED.fullmatch(payload) else None


def _spell_bytes(payload: bytes) -> bytes | None:
    return _spell_string(payload) or (b'"%b"' % escape(payload) if payload else None)


def _spell_integer(payload: bytes) -> bytes | None:
    number, _ = read_varint(payload, 0)
    return b"%d" % number if 0 < number < 2**63 else None


# From a payload to its text, by the field's type and the wire type.
SPELLINGS: dict[tuple[int, int], Callable[[bytes], bytes | None]] = {
    (FieldDescriptor.TYPE_STRING, wire.LENGTH): _spell_string,
    (FieldDescriptor.TYPE_BYTES, wire.LENGTH): _spell_bytes,
    **{(integer, wire.VARINT): _spell_integer for integer in _INTEGERS},
}


def encode_integer(field: Field, digits: str) -> bytes | None:
    """The field with this positive decimal number."""
    number = int(digits)
    is_wide = field.type in (field.TYPE_INT64, field.TYPE_UINT64)
    if field.type not in _INTEGERS or number >= (2**63 if is_wide else 2**31):
        return None
    return make_tag(field, wire.VARINT) + encode_varint(number)


def encode_string(field: Field, content: str) -> bytes | None:
    """The field with what stands between the first and the last quote of a line."""
    if field.cpp_type != field.CPPTYPE_STRING:
        return None
    if "\\" not in content and '"' not in content:
        return add_length(make_tag(field, wire.LENGTH), content.encode())
    rest = content.replace("\\\\", "").replace('\\"', "")
    if field.type != field.TYPE_BYTES or '"' in rest or rest.endswith("\\"):
        return None
    return add_length(make_tag(field, wire.LENGTH), unescape(content))


def add_length(tag: bytes, payload: bytes) -> bytes:
    if len(payload) < 0x80:
        return b"%b%c%b" % (tag, len(payload), payload)
    return tag + encode_varint(len(payload)) + payload


@cache
def make_tag(field: Field, wire_type: int) -> bytes:
    return encode_varint(field.number << 3 | wire_type)
