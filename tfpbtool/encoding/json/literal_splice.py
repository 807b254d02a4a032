"""Editing JSON or a Python literal in place: order, spacing, quotes and comments stay."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from tfpbtool.encoding.charset import LineFinder, find_newline
from tfpbtool.encoding.delta import align
from tfpbtool.encoding.json.literal import Json, from_python
from tfpbtool.encoding.text.spans import find_comments, iter_tokens

_REMARK = re.compile(r"\A((?:[ \t]*,)?)([ \t]*#[^\r\n]*)")


@dataclass
class _Node:
    """A value from `value` to `end`. In an object it has a key, from `start` to `key_end`."""

    start: int
    key_end: int
    value: int
    end: int = 0
    items: list["_Node"] = field(default_factory=list)


def splice_literal(text: str, old: Json, new: Json, python: bool = False) -> str:
    """Change `text`, which holds `old`, to hold `new`."""
    root = _parse_tree(text)
    return (
        text[: root.value]
        + _LiteralSplicer(text, python).splice_value(root, old, new)
        + text[root.end :]
    )


def _add_remark(gap: str, remark: str, line_break: str) -> str:
    """The gap after an item, with the item's comment after the comma."""
    if not remark:
        return gap
    rest = gap.lstrip(" \t").removeprefix(",").lstrip(" \t")
    comma = "," if gap.lstrip(" \t").startswith(",") else ""
    return comma + remark + (rest if rest[:1] in ("\r", "\n") else line_break + rest)


def _parse_tree(text: str) -> _Node:
    stack, in_item = [_Node(0, 0, 0)], False
    for token in iter_tokens(text):
        word, (start, end), siblings = token[0], token.span(), stack[-1].items
        if word in "}])":
            stack.pop().end, in_item = end, True
        elif word == ",":
            in_item = False
        elif word == ":":
            siblings[-1].key_end, siblings[-1].value = siblings[-1].end, -1
        else:
            if not in_item:
                siblings.append(_Node(start, start, start))
            node, in_item = siblings[-1], True
            node.value, node.end = start if node.value < 0 else node.value, end
            if word in "{[(":
                stack.append(node)
                in_item = False
    return stack[0].items[0]


class _LiteralSplicer:
    """Writes the new text of a literal, and keeps the old text of all that is unchanged."""

    def __init__(self, text: str, python: bool) -> None:
        self.text, self.python, self.newline = text, python, find_newline(text)
        self.lines = LineFinder(text)
        indented = re.search(r"[{\[]\r?\n([ \t]*)", text)
        self.unit = indented[1] if indented else None
        self.space = "" if re.search(r"""["']:[^ ]""", text[:200]) and not indented else " "
        self.single_quotes = python and text.count("'") > text.count('"')

    def splice_value(self, node: _Node, old: Json, new: Json) -> str:
        if old is new or repr(old) == repr(new):  # == would take 1 for true, and 0.0 for -0.0
            return self.text[node.value : node.end]
        if node.items and new and isinstance(old, dict) and isinstance(new, dict):
            return self._join(node, list(self._splice_members(node, old, new)))
        if node.items and new and isinstance(old, list) and isinstance(new, list):
            return self._join(node, list(self._splice_elements(node, old, new)))
        text, indent = self._dump(new, node, spread=True), self.lines.indent_at(node.start)
        line_break = self.newline + indent + (self.unit or "")
        return self._restore_comments(node, text, line_break) if text[0] in "[{" else text

    def _splice_elements(
        self, node: _Node, old: list[Json], new: list[Json]
    ) -> Iterator[tuple[int | None, str]]:
        for i, j in align(old, new, repr):
            if j is not None and i is not None:
                yield i, self.splice_value(node.items[i], old[i], new[j])
            elif j is not None:
                yield None, self._format_sibling(new[j], node)

    def _splice_members(
        self, node: _Node, old: dict[Json, Json], new: dict[Json, Json]
    ) -> Iterator[tuple[int | None, str]]:
        read = from_python if self.python else json.loads
        written = [read(self.text[item.start : item.key_end]) for item in node.items]
        last = {key: index for index, key in enumerate(written)}
        old_keys, new_keys = list(old), list(new)
        renamed: dict[Json, Json] = {}
        added_after: dict[int, list[Json]] = {}
        previous = -1
        for i, j in align(old_keys, new_keys):
            fresh = j is not None and new_keys[j] not in old
            if fresh and j is not None and i is not None and old_keys[i] not in new:
                renamed[old_keys[i]] = new_keys[j]
                previous = last[old_keys[i]]
            elif fresh and j is not None:
                added_after.setdefault(previous, []).append(new_keys[j])
            elif j is not None:
                previous = last[new_keys[j]]
        colon = self.text[node.items[0].key_end : node.items[0].value]
        for index in range(-1, len(written)):
            if index >= 0 and (key := renamed.get(written[index], written[index])) in new:
                item = node.items[index]
                name = self.text[item.start : item.key_end]
                name = name if key == written[index] else self._format_scalar(key)
                counts = last[written[index]] == index
                before = old[written[index]]
                value = self.splice_value(item, before, new[key] if counts else before)
                yield index, name + self.text[item.key_end : item.value] + value
            for key in added_after.get(index, ()):
                yield None, self._format_scalar(key) + colon + self._format_sibling(new[key], node)

    def _join(self, node: _Node, items: list[tuple[int | None, str]]) -> str:
        """The container with these items, each old one after the gap that it had.

        A comment at the end of an item's line stays with it. Those of removed items go first.
        """
        ends = [node.value + 1, *(item.end for item in node.items)]
        starts = [*(item.start for item in node.items), node.end]
        lead, *after = (self.text[end:start] for end, start in zip(ends, starts, strict=True))
        remarks = [match[2] if (match := _REMARK.match(gap)) else "" for gap in after]
        *gaps, tail = [lead, *(_REMARK.sub(r"\1", gap, count=1) for gap in after)]
        line_break = self.newline + self.lines.indent_at(node.items[-1].start)
        usual = "," + (line_break if "\n" in gaps[-1] else self.space)
        if tail.endswith(")") and len(items) == 1 and "," not in tail:
            tail = "," + tail  # a tuple of one
        following = [*(gaps[index] if index else usual for index, _ in items[1:]), tail]
        body = "".join(
            text + _add_remark(gap, "" if index is None else remarks[index], line_break)
            for (index, text), gap in zip(items, following, strict=True)
        )
        return self._restore_comments(node, self.text[node.value] + lead + body, line_break)

    def _restore_comments(self, node: _Node, text: str, line_break: str) -> str:
        """The new text of a container, with the old one's comments that it lacks at its top."""
        before = find_comments(self.text[node.value : node.end]) if self.python else []
        lost = (Counter(before) - Counter(find_comments(text))).elements() if before else ()
        lines = "".join(line_break + comment for comment in lost)
        rest = text[1:] if not lines or text[1:].startswith(self.newline) else line_break + text[1:]
        return text[0] + lines + rest

    def _format_sibling(self, value: Json, parent: _Node) -> str:
        """A new item, spread over lines if the last one is, or has a line to itself."""
        last = parent.items[-1]
        own_line = self.lines.has_break(parent.value, last.start)
        spread = self.lines.has_break(last.value, last.end) if last.items else own_line
        return self._dump(value, last, spread)

    def _dump(self, value: Json, at: _Node, spread: bool) -> str:
        inline = at.items and not self.lines.has_break(at.value, at.end)
        indent = self.lines.indent_at(at.start)
        return self._render(value, indent if spread and not inline else None)

    def _render(self, value: Json, indent: str | None) -> str:
        if not isinstance(value, dict | list):
            return self._format_scalar(value)
        inner = None if indent is None or self.unit is None else indent + self.unit
        if isinstance(value, dict):
            brackets = "{}"
            items = [
                f"{self._format_scalar(key)}:{self.space}{self._render(item, inner)}"
                for key, item in value.items()
            ]
        else:
            brackets, items = "[]", [self._render(item, inner) for item in value]
        if inner is None or not items:
            return brackets[0] + f",{self.space}".join(items) + brackets[1]
        body = f",{self.newline}{inner}".join(items)
        return f"{brackets[0]}{self.newline}{inner}{body}{self.newline}{indent}{brackets[1]}"

    def _format_scalar(self, value: Json) -> str:
        if self.python and (self.single_quotes or not isinstance(value, str)):
            return repr(value)
        return json.dumps(value, ensure_ascii=False)
