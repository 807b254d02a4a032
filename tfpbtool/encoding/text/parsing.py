"""Any text format, through protobuf's own parser. It is slow, and it explains each mistake.

That is the rarer escapes, a minus that stands apart from its number, a bool or enum in octal or
hex, a float's suffix F, and a field whose name is reserved, which protoc skips.
"""

import re
from collections.abc import Iterator
from functools import cache

from google.protobuf import text_format
from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.delta import apply_patches
from tfpbtool.encoding.names import (
    find_any_type,
    find_field,
    get_pool,
    is_type_url,
    list_reserved_names,
)
from tfpbtool.encoding.text import spans
from tfpbtool.encoding.text.scalars import BadEscape, escape, has_rare_escapes, unescape
from tfpbtool.encoding.text.spans import Patch, check_depth
from tfpbtool.errors import UNKNOWN_NAME, Position, Unreadable, did_you_mean
from tfpbtool.schema.pool import Descriptor, Field, get_class

_OCTAL_OR_HEX = re.compile(r"-?0(?:[0-7]{1,30}|[xX][0-9a-fA-F]{1,30})")


def find_respellings(text: str, descriptor: Descriptor) -> Iterator[Patch]:
    """The patches that the text needs, in order."""
    for owner, field, entry in _walk_scalars_and_strangers(spans.read_entries(text), descriptor):
        if field:
            yield from _respell_scalar(text, field, entry)
        elif entry.name in list_reserved_names(owner):
            yield entry.start, entry.separator + 1 if entry.separator else entry.end, " "


def find_original_offset(offset: int, patches: list[Patch]) -> int:
    """Where a character of the respelt text stands in the original."""
    for start, end, replacement in patches:
        if offset < start + len(replacement):
            return min(offset, start)
        offset += end - start - len(replacement)
    return offset


def find_skipped_names(text: str, descriptor: Descriptor) -> list[str]:
    """The reserved names that the text uses. Their values are in no message."""
    held = [name for name in _list_all_reserved(descriptor) if name in text]
    if not any(re.search(rf"{name}(?<!\w{name})\s*[:{{<\[#]", text) for name in held):
        return []
    found = _walk_scalars_and_strangers(spans.read_entries(text), descriptor)
    return sorted({entry.name for _, field, entry in found if field is None})


@cache
def _list_all_reserved(root: Descriptor) -> set[str]:
    reached, waiting = {root}, [root]
    while waiting:
        inner = {field.message_type for field in waiting.pop().fields if field.message_type}
        waiting += inner - reached
        reached |= inner
    return {name for descriptor in reached for name in list_reserved_names(descriptor)}


def _walk_scalars_and_strangers(
    entries: list[spans.Entry], owner: Descriptor
) -> Iterator[tuple[Descriptor, Field | None, spans.Entry]]:
    """At any depth: each scalar with its field, and each entry that names no field."""
    for entry in entries:
        if is_type_url(entry.name):
            if packed := find_any_type(entry.name.strip("[]"), owner):
                yield from _walk_scalars_and_strangers(entry.children, packed)
        elif field := find_field(owner, entry.name):
            for value in entry.values:
                if field.message_type:
                    yield from _walk_scalars_and_strangers(value.children, field.message_type)
                else:
                    yield owner, field, value
        else:
            yield owner, None, entry


def _respell_scalar(text: str, field: Field, entry: spans.Entry) -> Iterator[Patch]:
    written = text[entry.value : entry.end]
    if written.startswith(("'", '"')):
        for string in spans.iter_tokens(written) if has_rare_escapes(written) else ():
            yield from _respell_string(text, entry.value + string.start(), string[0])
    elif written.startswith(("-", "0")) or written.endswith("F"):
        number = "".join(token[0] for token in spans.iter_tokens(written))
        if field.type in (field.TYPE_BOOL, field.TYPE_ENUM) and _OCTAL_OR_HEX.fullmatch(number):
            number = str(int(number, 16 if "x" in number.lower() else 8))
        if field.type in (field.TYPE_FLOAT, field.TYPE_DOUBLE):
            number = number.replace("F", "f")
        if number != written:
            yield entry.value, entry.end, number


def _respell_string(text: str, start: int, string: str) -> Iterator[Patch]:
    if not re.fullmatch(spans.STRING, string):
        return  # it is never closed, as the parser will say
    try:
        meant = unescape(string[1:-1])
    except BadEscape as error:
        position = charset.find_position(text, start + 1 + error.offset)
        raise Unreadable(str(error), "Write a backslash as \\\\.", position=position) from error
    yield start, start + len(string), f'"{escape(meant).decode()}"'


def parse_by_library(text: str, descriptor: Descriptor, depth: int = 0) -> Message:
    """The message that the text holds. `depth` is how deep it lies in another."""
    check_depth(text, "{<", "}>", depth)
    patches = list(find_respellings(text, descriptor))
    message = get_class(descriptor)()
    try:
        text_format.Parse(
            apply_patches(text, patches), message, descriptor_pool=get_pool(descriptor)
        )
    except (text_format.ParseError, ValueError, TypeError) as error:
        raise _explain(error, descriptor, _find_position(error, text, patches)) from error
    return message


def _find_position(error: Exception, text: str, patches: list[Patch]) -> Position:
    if not (isinstance(error, text_format.ParseError) and error.GetLine()):
        return charset.find_position(text, len(text))
    line, column = error.GetLine() or 1, error.GetColumn() or 1
    if not patches:
        return Position(line, column)
    earlier_lines = apply_patches(text, patches).split("\n")[: line - 1]
    offset = sum(len(earlier) + 1 for earlier in earlier_lines) + column - 1
    return charset.find_position(text, find_original_offset(offset, patches))


def _explain(error: Exception, descriptor: Descriptor, position: Position) -> Unreadable:
    """protobuf's error in our form. It gives the cause only as words."""
    cause = re.sub(r"^\d+:\d+ : ('.*': )?", "", str(error), flags=re.S).rstrip(".")
    if unknown := re.match(r'Message type "(.*)" has no field named "(.*)"', cause):
        owner = get_pool(descriptor).FindMessageTypeByName(unknown[1])
        remedy = did_you_mean(unknown[2], owner.fields_by_name)
        cause = f"{owner.name} has no field '{unknown[2]}'"
        return Unreadable(cause, remedy, position=position, code=UNKNOWN_NAME)
    code = UNKNOWN_NAME if re.match(r'Enum type ".*" has no value named', cause) else None
    return Unreadable(cause[:1].lower() + cause[1:200], position=position, code=code)
