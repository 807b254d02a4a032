"""Variables, and what a shell makes of the quotes in one word or of a here-document."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from tfpbtool.encoding.json.literal import BadSyntax
from tfpbtool.kinds.cluster.cluster import mark_unknown_text
from tfpbtool.kinds.cluster.forms.syntax.traced import Quoting, Traced, TracedPiece

_NAMED = re.compile(r"\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)\})", re.A)
_OTHER = re.compile(r"\$\{[^}]*\}|\$\(\(.*?\)\)|\$\([^)]*\)|\$\[[^\]]*\]|\$[0-9@*#?$!-]|`[^`]*`")

ReadValue = Callable[[], Traced]

SHELL_BREAKS = " \t\n;&|<>()"


BARE = Quoting(lambda text: re.sub(r"[^\w.:/@%+=\n-]", r"\\\g<0>", text).replace("\n", "'\n'"))
SINGLE = Quoting(lambda text: text.replace("'", r"'\''"), "'", "'")

_ANSI_C_STRING = re.compile(r"\$'((?:[^'\\]|\\.)*)'", re.S)
_ANSI_C_PART = re.compile(
    r"""\\(?:[abfnrtv\\'"]|[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})|\\?[^\\]*"""
)
_HERE_START = re.compile(r"""<<(-?)[ \t]*(['"\\]?)([\w.-]+)['"]?.*\n""")
_ORDINARY = re.compile(r"""[^\s\\'"$`;&|<>(){},]+|.""", re.S)
_ORDINARY_IN_QUOTES = re.compile(r'[^\\"$`]+|.', re.S)


class Variables:
    """A name that is bound once stands for its value from there on. Any other is unknown."""

    def __init__(self, source: Traced) -> None:
        self.source = source
        self._bindings: dict[str, tuple[int, ReadValue] | None] = {}

    def bind(self, name: str, end: int, read: ReadValue) -> None:
        """Note a binding that ends at `end`. Its value is read only if it is needed."""
        self._bindings[name] = None if name in self._bindings else (end, cache(read))

    def forget(self, name: str) -> None:
        """Note that a name gets a value that cannot be read."""
        self._bindings[name] = None

    def expand(self, start: int, quoting: Quoting) -> TracedPiece | None:
        """What the `$` or backtick at `start` expands to, if it starts an expansion."""
        text = self.source.text
        if named := _NAMED.match(text, start):
            binding = self._bindings.get(named[1] or named[2])
            if binding and binding[0] <= start:
                return substitute(binding[1](), start, named.end(), quoting)
        if match := named or _OTHER.match(text, start):
            return self.mark_unknown(start, match.end(), quoting)
        return None

    def mark_unknown(self, start: int, end: int, quoting: Quoting) -> TracedPiece:
        mark = mark_unknown_text(self.source.text[start:end])
        return TracedPiece(mark, start, end, quoting, is_computed=True)


def substitute(value: Traced, start: int, end: int, quoting: Quoting) -> TracedPiece:
    """An edit may reach into a value that is a part of the JSON. A host may have other uses."""
    binding = value if '"' in value.text else None
    return TracedPiece(value.text, start, end, quoting, is_computed=True, binding=binding)


def _make_quoting(special: str) -> Quoting:
    return Quoting(lambda text: re.sub(special, r"\\\g<0>", text))


DOUBLE = _make_quoting(r'[\\"$`]')._replace(opener='"', closer='"')
ANSI_C = _make_quoting(r"[\\']")._replace(opener="$'", closer="'")
_HERE = _make_quoting(r"[\\$`]")


class Word(NamedTuple):
    """The value of a shell word, and the offset at which the word ends."""

    value: Traced
    end: int


def read_word(variables: Variables, start: int, breaks: str = SHELL_BREAKS) -> Word:
    """The word at `start` of the variables' source. It ends at the first unquoted break."""
    source = variables.source
    text = source.text
    pieces = [source.make_piece(start, start, BARE)]
    at = start
    while at < len(text) and text[at] not in breaks:
        more, at = _read_next_part(variables, at)
        pieces += more
    return Word(Traced(source, pieces), at)


def _read_next_part(variables: Variables, at: int) -> tuple[list[TracedPiece], int]:
    """The pieces of one quoted string, escape, expansion or plain run, and where it ends."""
    source = variables.source
    text = source.text
    if text[at] == "'":
        end = _require_closed(text, at, text.find("'", at + 1))
        return [source.make_piece(at + 1, end, SINGLE)], end + 1
    if text.startswith(('"', '$"'), at):
        inside = text.index('"', at) + 1
        pieces = list(_expand_inside(variables, inside, len(text), DOUBLE))
        end = pieces[-1].end if pieces else inside
        return pieces, _require_closed(text, at, end if end < len(text) else -1) + 1
    if string := _ANSI_C_STRING.match(text, at):
        parts = _ANSI_C_PART.finditer(text, *string.span(1))
        return [
            TracedPiece(_unescape(part[0]), *part.span(), ANSI_C) for part in parts
        ], string.end()
    if text[at] == "\\":
        # The quoting is not BARE itself, so that an escaped brace is told from a live one.
        return [
            TracedPiece(text[at + 1 : at + 2].strip("\n"), at, at + 2, Quoting(BARE.escape))
        ], at + 2
    piece = variables.expand(at, BARE) or _run(source, _ORDINARY, at, len(text), BARE)
    return [piece], piece.end


def _require_closed(text: str, opening: int, closing: int) -> int:
    if closing < 0:
        raise BadSyntax(text, opening, "the quote is never closed")
    return closing


def _unescape(part: str) -> str:
    if re.fullmatch(r"""\\([abfnrtv\\'"]|[0-7]{1,3}|x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4})""", part):
        return part.encode().decode("unicode_escape")
    return part


def _run(
    source: Traced, pattern: re.Pattern[str], at: int, end: int, quoting: Quoting
) -> TracedPiece:
    match = pattern.match(source.text, at, end)
    return source.make_piece(at, match.end() if match else end, quoting)


def _expand_inside(
    variables: Variables, at: int, end: int, quoting: Quoting
) -> Iterator[TracedPiece]:
    """The inside of double quotes or of a here-document, up to the closing quote or `end`."""
    source = variables.source
    text = source.text
    escapable = {"\\", "$", "`", "\n", quoting.closer} - {""}
    while at < end and text[at] != quoting.closer:
        if text[at] == "\\" and text[at + 1 : at + 2] in escapable:
            piece = TracedPiece(text[at + 1].strip("\n"), at, at + 2, quoting)
        else:
            expansion = variables.expand(at, quoting) if text[at] in "$`" else None
            piece = expansion or _run(source, _ORDINARY_IN_QUOTES, at, end, quoting)
        yield piece
        at = piece.end


def read_here_document(variables: Variables, operator: int) -> Traced | None:
    """The text of the here-document whose `<<` is at `operator`, less its last line ends."""
    source = variables.source
    opening = _HERE_START.match(source.text, operator)
    if not opening:
        return None
    strips_tabs, is_quoted, delimiter = opening.groups()
    indent = r"\t*" if strips_tabs else ""
    last_line = re.compile(rf"^{indent}{re.escape(delimiter)}(\)|$)", re.M)
    closing = last_line.search(source.text, opening.end())
    if not closing:
        return None
    start = opening.end()
    end = start + len(source.text[start : closing.start()].rstrip("\n"))
    body = source.cut_part(start, end)
    if not is_quoted:
        empty = source.make_piece(start, start, _HERE)
        body = Traced(source, [empty, *_expand_inside(variables, start, end, _HERE)])
    return body.decode(r"(?m)^\t+", lambda _: "") if strips_tabs else body


def expand_braces(word: Traced) -> Traced:
    """The last of the words that `{a,b}` makes of an argument, which is the one that counts."""
    kept: list[TracedPiece] = []
    open_braces: list[tuple[int, int | None]] = []  # places in `kept`, with the last comma's
    for piece in word.pieces:
        sign = piece.text if piece.quoting is BARE and not piece.is_computed else ""
        if sign == "{":
            open_braces.append((len(kept), None))
        elif sign == "," and open_braces:
            open_braces[-1] = (open_braces[-1][0], len(kept))
        elif sign == "}" and open_braces:
            brace, comma = open_braces.pop()
            if comma is not None:
                del kept[brace : comma + 1]
                continue
        kept.append(piece)
    return Traced(word.parent, kept)


def keep_first_field(word: Traced) -> Traced:
    """An argument up to where an unquoted expansion splits it."""
    for number, piece in enumerate(word.pieces):
        space = re.search(r"\s", piece.text) if piece.is_computed else None
        if space and piece.quoting is BARE:
            cut = piece._replace(text=piece.text[: space.start()], binding=None)
            return Traced(word.parent, [*word.pieces[:number], cut])
    return word
