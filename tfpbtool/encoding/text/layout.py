"""Replacing, deleting and inserting entries, in a text's own layout and around its comments."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tfpbtool.encoding.charset import LineFinder, find_newline
from tfpbtool.encoding.text.spans import Entry, Patch, find_comments

_SEPARATOR = re.compile(r"[ \t]*[,;]?[ \t]*")
_REST_OF_LINE = re.compile(r"[ \t]*[,;]?[ \t]*(#[^\r\n]*)?(?=\r?\n|\Z)")
_LINE_END = re.compile(r"\r?\n|\Z")


class Beside(NamedTuple):
    """The entry next to which a new one goes. An empty block has none."""

    neighbour: Entry | None
    is_after: bool


@dataclass
class _ListEdit:
    """The elements that go from one `[a, b]`, and the new ones by the old one that they follow."""

    removed: set[Entry] = field(default_factory=set)
    added: dict[Entry | None, list[str]] = field(default_factory=lambda: defaultdict(list))


class Layout:
    """Makes patches for one text. Those for `[a, b]` lists come last, from `resize_lists`."""

    def __init__(self, text: str) -> None:
        self.text, self.newline = text, find_newline(text)
        self._lines = LineFinder(text)
        first_indent = re.search(r"[{<][ \t]*\r?\n([ \t]+)\w", text)
        self.unit = first_indent[1] if first_indent else "  "
        self._list_edits: dict[Entry, _ListEdit] = defaultdict(_ListEdit)

    def replace(self, entry: Entry, value: str) -> Iterator[Patch]:
        if kept := self._collect_comments(entry.value, entry.end):
            yield entry.start, entry.start, kept
        yield entry.value, entry.end, value

    def _collect_comments(self, start: int, end: int) -> str:
        found = find_comments(self.text[start:end])
        return "".join(c + self.newline + self._lines.indent_at(start) for c in found)

    def delete(self, entries: Iterable[Entry]) -> Iterator[Patch]:
        for entry in entries:
            if entry.holder:
                self._list_edits[entry.holder].removed.add(entry)
            start, end, kept = self._cut_out(entry)
            yield start, end, kept
            if entry.separator and entry.separator >= end:  # on a later line
                yield entry.separator, entry.separator + 1, ""

    def _cut_out(self, entry: Entry) -> Patch:
        kept = self._collect_comments(entry.start, entry.end)
        end = _end_of(_SEPARATOR, self.text, entry.end)
        line_end = _LINE_END.match(self.text, end)
        if line_end and self._lines.is_first(entry.start):
            indent = self._lines.indent_at(entry.start)
            lines = (indent + kept).removesuffix(indent)
            return entry.start - len(indent), line_end.end(), lines
        return entry.start, end, kept

    def insert(self, block: Entry, beside: Beside, rendered: str) -> Patch:
        """Put the lines that protobuf printed into a block."""
        neighbour, after = beside
        if neighbour is None:
            return self._insert_first(block, rendered)
        indent = self._lines.indent_at(neighbour.start)
        rest = _REST_OF_LINE.match(self.text, neighbour.end)
        if not (rest and self._lines.is_first(neighbour.start)):
            at = _end_of(_SEPARATOR, self.text, neighbour.end) if after else neighbour.start
            space = "" if self.text[at - 1 : at] in " \n" else " "
            return at, at, f"{space}{_join_lines(rendered)} "
        compact = not self._lines.has_break(neighbour.start, neighbour.end) and neighbour.children
        alike = rendered.startswith(f"{neighbour.name} ")
        lines = self._indent(_join_lines(rendered) if compact and alike else rendered, indent)
        if not after:
            return neighbour.start - len(indent), neighbour.start - len(indent), lines
        at = _end_of(_LINE_END, self.text, rest.end())
        if at == rest.end():  # the file has no final line end
            lines = self.newline + lines.removesuffix(self.newline)
        return at, at, lines

    def add_to_list(self, neighbour: Entry, is_after: bool, value: str) -> None:
        """Note a new element. `neighbour` is the one before it, the first, or an empty list."""
        edit = self._list_edits[neighbour.holder or neighbour]
        edit.added[neighbour if is_after else None].append(value)

    def resize_lists(self) -> Iterator[Patch]:
        """Insert the new elements of each list, and leave a comma after each but the last."""
        for holder, edit in self._list_edits.items():
            leading = edit.added[None]
            kept: list[tuple[Entry, list[str]]] = []  # each with the new ones after it
            for element in holder.values:
                if element not in edit.removed:
                    kept.append((element, []))
                followers = kept[-1][1] if kept else leading
                followers += edit.added.get(element, [])
            if leading:
                yield self._insert_leading(holder, leading, is_last=not kept)
            for element, followers in kept:
                yield from self._insert_following(element, followers, element is kept[-1][0])

    def _insert_leading(self, holder: Entry, values: list[str], is_last: bool) -> Patch:
        first = next(iter(holder.values), None)
        start = holder.value + 1
        rest = _REST_OF_LINE.match(self.text, start)
        if first and rest:
            return rest.end(), rest.end(), self._format_element_lines(first, values, is_last)
        return start, start, ", ".join(values) + ("" if is_last else ", ")

    def _insert_following(
        self, element: Entry, values: list[str], is_last: bool
    ) -> Iterator[Patch]:
        comma = element.separator
        if not values:
            if is_last and comma:
                yield self._drop_comma(comma)
            return
        if comma is None:
            yield element.end, element.end, ","
        end = comma + 1 if comma else element.end
        rest = _REST_OF_LINE.match(self.text, end)
        if rest and self._lines.is_first(element.start):
            yield rest.end(), rest.end(), self._format_element_lines(element, values, is_last)
        else:
            yield end, end, " " + ", ".join(values) + ("" if is_last else ",")

    def _drop_comma(self, comma: int) -> Patch:
        """A comment after the comma stays in its column."""
        rest = _REST_OF_LINE.match(self.text, comma)
        if rest and rest[1]:
            return comma, comma + 1, " "
        return comma, _end_of(_SEPARATOR, self.text, comma), ""

    def _format_element_lines(self, like: Entry, values: list[str], is_last: bool) -> str:
        """Put each value on a new line, as far in as the element `like`."""
        line_start = self.newline + self._lines.indent_at(like.start)
        return ",".join(line_start + value for value in values) + ("" if is_last else ",")

    def _insert_first(self, block: Entry, rendered: str) -> Patch:
        if not block.name:
            start = self.newline if self.text and not self.text.endswith("\n") else ""
            return block.end, block.end, start + self._indent(rendered, "")
        close = block.end - 1
        if not self._lines.is_first(close):
            return close, close, f" {_join_lines(rendered)} "
        indent = self._lines.indent_at(close)
        return (
            close - len(indent),
            close - len(indent),
            self._indent(rendered, indent + self.unit),
        )

    def _indent(self, rendered: str, indent: str) -> str:
        """protobuf's own lines, in this file's indentation and line ends."""
        lines = rendered.removesuffix("\n").split("\n")
        depths = [(len(line) - len(line.lstrip(" "))) // 2 for line in lines]
        return "".join(
            indent + self.unit * depth + line.lstrip(" ") + self.newline
            for depth, line in zip(depths, lines, strict=True)
        )


def _join_lines(rendered: str) -> str:
    return " ".join(line.lstrip(" ") for line in rendered.removesuffix("\n").split("\n"))


def _end_of(pattern: re.Pattern[str], text: str, offset: int) -> int:
    match = pattern.match(text, offset)
    return match.end() if match else offset
