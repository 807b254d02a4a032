"""Where each field of a text-format message starts and ends. Exact only for text that parses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from tfpbtool.errors import MAX_DEPTH, explain_too_deep

Patch = tuple[int, int, str]  # a start, an end, and the text that takes their place

STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"|'[^'\\\n]*(?:\\.[^'\\\n]*)*'"""
# For scanning: one that is never closed runs to the end of its line, so nothing is read twice.
OPEN_STRING = r""""[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\\\n]*(?:\\.[^'\\\n]*)*'?"""
# Compiled when first used, since every command imports this.
_TOKEN = rf"#[^\n]*|{OPEN_STRING}|[\w.+-]+|\S"
_COMMENT = rf"(#[^\r\n]*)|{OPEN_STRING}"
_UP_TO_BRACKET = rf"""(?:[^{{}}<>"'#]+|{OPEN_STRING}|#[^\n]*)*([{{}}<>]|\Z)"""

_NOT_STRUCTURE = rf"#[^\n]*|{OPEN_STRING}".encode()


@dataclass(eq=False)
class Entry:
    """Where one field lies in a text.

    `name: value` from `start` to `end`. An extension's name and a type URL keep their [ ].
    """

    name: str
    start: int
    value: int
    end: int
    blocks: "_Blocks | None" = None  # for a message
    elements: list["Entry"] | None = None  # of `name: [a, b]`
    holder: "Entry | None" = None  # the list of which this is an element
    depth: int = 0
    separator: int | None = None  # the offset of the comma or semicolon after it

    @cached_property
    def children(self) -> list["Entry"]:
        """A message's fields. They are found only when asked for, since an edit needs few."""
        if self.blocks is None:
            return []
        if self.depth > MAX_DEPTH:
            raise explain_too_deep()
        return _Reader(self.blocks, self.value + 1 if self.name else 0, self.depth).read_block()

    @property
    def values(self) -> list["Entry"]:
        """Its elements, or else itself."""
        return [self] if self.elements is None else self.elements


def iter_tokens(text: str, start: int = 0) -> Iterator[re.Match[str]]:
    return (token for token in re.compile(_TOKEN).finditer(text, start) if token[0][0] != "#")


def find_comments(text: str) -> list[str]:
    found: list[str] = []
    end = 0
    while (mark := text.find("#", end)) >= 0:  # no string or comment goes past its line
        start = text.rfind("\n", 0, mark) + 1
        end = text.find("\n", mark) + 1 or len(text)
        found += filter(None, re.compile(_COMMENT).findall(text, start, end))
    return found


def read_whole(text: str) -> Entry:
    """The outermost message, which has no name and no brackets."""
    return Entry("", 0, 0, len(text), _Blocks(text))


def read_entries(text: str) -> list[Entry]:
    return read_whole(text).children


class _Blocks:
    """A text, and the end of each block in it by the offset of its opening bracket."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.ends: dict[int, int] = {}
        opened: list[int] = []
        for match in re.compile(_UP_TO_BRACKET).finditer(text):
            if match[1] in ("{", "<"):
                opened.append(match.end() - 1)
            elif opened:
                self.ends[opened.pop()] = match.end()


class _Reader:
    """Reads the entries of one block from its tokens."""

    def __init__(self, blocks: _Blocks, start: int, depth: int) -> None:
        self._blocks = blocks
        self._depth = depth
        self.word, self.start, self.end, self.previous_end = "", start, start, start
        self._go_on_from(start)

    def _go_on_from(self, offset: int) -> None:
        self._tokens = iter_tokens(self._blocks.text, offset)
        self.end = offset
        self._advance()

    def _advance(self) -> None:
        self.previous_end = self.end
        token = next(self._tokens, None)
        self.word = token[0] if token else ""
        self.start, self.end = token.span() if token else (self.end, self.end)

    def read_block(self) -> list[Entry]:
        found = []
        while self.word not in ("", "}", ">"):
            start = self.start
            name = self._read_name()
            if self.word == ":":
                self._advance()
            entry = self._read_value(name, start)
            if self.word in (",", ";"):
                entry.separator = self.start
                self._advance()
            found.append(entry)
        return found

    def _read_name(self) -> str:
        words = [self.word]
        while words[0] == "[" and self.word not in ("]", ""):
            self._advance()
            words.append(self.word)
        self._advance()
        return "".join(words)

    def _read_value(self, name: str, start: int, listed: bool = False) -> Entry:
        entry, opener = Entry(name, start, self.start, 0), self.word
        if opener in ("{", "<"):
            entry.blocks, entry.depth = self._blocks, self._depth + 1
            entry.end = self._blocks.ends.get(self.start, len(self._blocks.text))
            self._go_on_from(entry.end)
            return entry
        self._advance()
        if opener == "[" and not listed:
            entry.elements = []
            while self.word not in ("]", ""):
                element = self._read_value(name, self.start, listed=True)
                element.holder = entry
                entry.elements.append(element)
                if self.word == ",":
                    element.separator = self.start
                    self._advance()
            self._advance()
        elif opener == "-":  # which may stand apart from its number
            self._advance()
        else:
            while opener[:1] in "\"'" and self.word[:1] in ('"', "'"):  # adjacent strings join
                self._advance()
        entry.end = self.previous_end
        return entry


def check_depth(text: str, openers: str, closers: str, start: int = 0) -> None:
    """Raise if the brackets nest too deeply. `start` is the depth that the text goes in at."""
    if start + sum(map(text.count, openers)) <= MAX_DEPTH:
        return
    # A pattern is slow over a long text, so all that cannot matter is dropped before it.
    brackets = (openers + closers).encode()
    marks = _keep_only(brackets + b"\"'#\n", re.sub(r"\\.", "", text).encode(errors="ignore"))
    structure = _keep_only(brackets, re.sub(_NOT_STRUCTURE, b"", marks.replace(b'""', b"")))
    as_steps = bytes.maketrans(brackets, b"\x01" * len(openers) + b"\xff" * len(closers))
    steps = memoryview(structure.translate(as_steps)).cast("b")
    if max(accumulate(steps, initial=start)) > MAX_DEPTH:
        raise explain_too_deep()


def _keep_only(wanted: bytes, data: bytes) -> bytes:
    return data.translate(None, bytes(set(range(256)) - set(wanted)))
