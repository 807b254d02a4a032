"""Differences between two versions of a file, as a diff."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from tfpbtool.cli import report, terminal
from tfpbtool.cli.options import settings
from tfpbtool.document.model import Document
from tfpbtool.encoding import charset, raw, table
from tfpbtool.encoding.compare import Difference, differences, differences_in
from tfpbtool.encoding.delta import kind_of_change, list_changes
from tfpbtool.encoding.text import literal
from tfpbtool.fields import values

_PREVIEW_WIDTH = 400


def between(old: Sequence[Any], new: Sequence[Any], stream: bool) -> Iterator[Difference]:
    if not stream:
        yield from differences(old[0], new[0])
        return
    for change in list_changes(old, new):
        yield from differences_in(change, None, f"[{change.key}]")


def value_text(difference: Difference, value: Any) -> str:
    if difference.field is None and isinstance(value, bytes):
        return raw.one_line(value)
    is_text = difference.field is None and isinstance(value, str)
    return str(value) if is_text else literal(difference.field, value)


def row(difference: Difference) -> report.Row:
    path, field, old, new = difference

    def shown(value: Any) -> Any:
        if field is None and isinstance(value, bytes | str):
            return value_text(difference, value)
        return values.as_json(field, value) if settings.json else values.bare(field, value)

    change = kind_of_change(old, new)
    old, new = (None if value is None else shown(value) for value in (old, new))
    return {"path": path, "change": change, "old": old, "new": new}


def field_lines(found: Iterable[Difference]) -> Iterator[str]:
    for difference in found:
        for sign, value in (("-", difference.old), ("+", difference.new)):
            if value is not None:
                yield f"{sign} {difference.path}: {value_text(difference, value)}"


def unified(old: Sequence[str], new: Sequence[str], old_name: str, new_name: str) -> list[str]:
    from difflib import unified_diff

    return list(unified_diff(old, new, old_name, new_name, lineterm=""))


def preview(document: Document, draft: Sequence[Any], encoding: str, data: bytes) -> None:
    """Text that stays in its encoding is compared by line, and anything else by field."""
    if encoding == document.encoding and encoding not in table.BINARY:
        old, new = (charset.decode(d).splitlines() for d in (document.source.read(), data))
        lines = unified(old, new, document.name, document.name)
    else:
        found = field_lines(between(document.originals, draft, document.is_stream))
        lines = [
            line if len(line) < _PREVIEW_WIDTH else line[:_PREVIEW_WIDTH] + "…" for line in found
        ]
        lines = [f"--- {document.name}", f"+++ {document.name}", *lines] if lines else []
    report.diff_lines(lines)
    if not lines:
        terminal.note(f"No field of {document.name} changes.")
