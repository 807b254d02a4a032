"""Text for a terminal: escaped so that it stays text, fitted into lines, and styled."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from rich.console import Console
    from rich.style import Style


# C0 and C1 controls, the marks that reorder text, and bytes that are no characters.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
# These are compiled when first used, so that start-up does not pay for them.
_CONTROL = f"[{_CONTROLS}]"
_CONTROL_OR_LAYOUT = f"[{_CONTROLS}\t\n]"
_PIPE_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})

Span = tuple[str, str]  # text whose control characters are already escaped, and its style
Spans = Sequence[Span]

# These patterns are compiled when first used, so that start-up does not pay for them.
# A word with the space before it. `-o FILE` counts as one, and so do a number and its unit.
_WORD = r"( *)((?:-[a-z] (?=[A-Z]))?[^ ]+(?:(?<=\d) (?:[pnµm]?s|[kMGT]i?B)\b[^ ]*)?)"
_NUMBER = r"\d+(?:[.,]\d+)?(?:,\d{3})*(?:\.\d+)?(?:[eE][-+]?\d+)?"
# The pieces of a word that is longer than a whole line, from the best kind to the worst.
_PIECES = (
    r"[^/]*/+|.+",
    rf"(?:{_NUMBER}|[^:;,=(<\[])*[:;,=(<\[]*",
    rf"\\*(?:{_NUMBER}|[^._\\-])*[._-]*",
    rf"[-+]?{_NUMBER}|[^\W\d]+|.",
    r".",
)

# Plain text, or text and a rich style.
Part = str | tuple[str, str]
Line = Sequence[Part]


def escape_controls(text: str, keep_layout: bool = False) -> str:
    """Write the control characters in `text` as escapes."""
    if text.isprintable():
        return text
    pattern = _CONTROL if keep_layout else _CONTROL_OR_LAYOUT
    return re.sub(pattern, lambda match: ascii(match[0])[1:-1], text)


def format_cell(value: object) -> str:
    """A value as one cell: nothing for None, and JSON for what has parts."""
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


def format_piped_line(values: Iterable[object]) -> str:
    """One row, with tabs between its cells."""
    cells = [value if type(value) is str else format_cell(value) for value in values]
    line = "\t".join(cells)
    if line.count("\t") < len(cells) and "\\" not in line and "\n" not in line and "\r" not in line:
        return line
    return "\t".join(cell.translate(_PIPE_ESCAPES) for cell in cells)


def format_json(value: object, indent: int | None = None) -> str:
    """JSON in which no control character is left as it is."""
    text = _get_encoder(indent).encode(value)
    return re.sub(_CONTROL, lambda match: f"\\u{ord(match[0]):04x}", text)


@cache
def _get_encoder(indent: int | None) -> json.JSONEncoder:
    return json.JSONEncoder(indent=indent, ensure_ascii=False)


def measure_width(text: str) -> int:
    """Give a text's width in a terminal's cells, of which a character may take none or two."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def join_spans(spans: Spans) -> str:
    return "".join([text for text, _ in spans])


def measure_longest_word(text: str, width: int) -> int:
    """The room that `text` needs, on a screen of this width."""
    return max((measure_width(word) for _, word in _split_words(text, width)), default=0)


def fill(text: str, width: int, first_room: int, room: int) -> Iterator[slice]:
    """Where each line lies in `text`. A word that exceeds the room gets a line of its own.

    Only a word that is longer than `width` is broken.
    """
    start = end = used = 0
    free = first_room
    for gap, word in _split_words(text, width):
        size = measure_width(word)
        if used + gap + size > free:
            if used:
                yield slice(start, end)
                free = room
            start = end = end + gap
            used = gap = 0
        end += gap + len(word)
        used += gap + size
    yield slice(start, end)


def wrap(spans: Spans, width: int, indent: int = 0, hang: int = 0) -> Iterator[Spans]:
    """Lines of at most `width`: the first after `indent` spaces, and the others after `hang`.

    An indent gives way to a word that would not fit after it.
    """
    text = join_spans(spans)
    hang = min(hang, width // 2)
    for line in fill(text, width, width - indent, width - hang):
        margin = min(indent, width - measure_width(text[line]))
        yield [(" " * margin, ""), *_cut(spans, line)]
        indent = hang


def _split_words(text: str, width: int) -> Iterator[tuple[int, str]]:
    """What is never broken, each after so many spaces."""
    for spaces, phrase in re.findall(_WORD, text.rstrip(" ")):
        gap = len(spaces)
        for word in [phrase] if measure_width(phrase) <= width else phrase.split(" "):
            for piece in _split_pieces(word, width):
                yield gap, piece
                gap = 0
            gap = 1


def _split_pieces(word: str, width: int, level: int = 0) -> Iterator[str]:
    if level == len(_PIECES) or measure_width(word) <= width:
        yield word
        return
    for piece in filter(None, re.findall(_PIECES[level], word)):
        yield from _split_pieces(piece, width, level + 1)


def _cut(spans: Spans, part: slice) -> Iterator[Span]:
    offset = 0
    for text, style in spans:
        if inside := text[max(part.start - offset, 0) : max(part.stop - offset, 0)]:
            yield inside, style
        offset += len(text)


def has_color(stream: TextIO, when: str) -> bool:
    """Whether the stream gets colour. `when` is the value of --color."""
    if when != "auto":
        return when == "always"
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def make_console(stream: TextIO, is_colored: bool) -> "Console":
    from rich.console import Console

    made = Console(
        file=stream,
        force_terminal=is_colored or None,
        no_color=not is_colored,
        color_system=("auto" if stream.isatty() else "256") if is_colored else None,
        markup=False,
        emoji=False,
        highlight=False,
    )
    made.on_broken_pipe = _raise_broken_pipe  # type: ignore[method-assign]
    return made


def _raise_broken_pipe() -> None:
    raise BrokenPipeError  # rich would exit with 1


def split_text_and_style(part: Part) -> tuple[str, str]:
    return (part, "") if isinstance(part, str) else part


def escape_part(part: Part) -> Span:
    text, style = split_text_and_style(part)
    return escape_controls(text), style


def paint(spans: Spans) -> str:
    """The text with a terminal's codes for its styles."""
    return "".join([_get_style(style).render(text) if style else text for text, style in spans])


@cache
def _get_style(name: str) -> "Style":
    from rich.style import Style

    return Style.parse(name)
