"""The standard streams. Text from a file is escaped here, and never read as markup."""

import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import TYPE_CHECKING, Any, TextIO

import click

from tfpbtool.cli.options import settings
from tfpbtool.cli.progress_bar import ProgressBar
from tfpbtool.errors import Trouble
from tfpbtool.progress import Advance

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

# Plain text, or text and a rich style.
Part = str | tuple[str, str]
Line = Sequence[Part]

# C0 and C1 controls, the marks that reorder text, and bytes that are no characters.
_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
CONTROL = re.compile(f"[{_CONTROLS}]")
_CONTROL_OR_LAYOUT = re.compile(f"[{_CONTROLS}\t\n]")


def is_terminal() -> bool:
    return sys.stdout.isatty()


def is_fancy() -> bool:
    """Whether to lay output out for people rather than for programs."""
    return not settings.json and (is_terminal() or settings.color == "always")


def has_color(stream: TextIO) -> bool:
    if settings.color != "auto":
        return settings.color == "always"
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def visible(text: str, keep_layout: bool = False) -> str:
    """`text` with control characters written as escapes."""
    pattern = CONTROL if keep_layout else _CONTROL_OR_LAYOUT
    return pattern.sub(lambda match: ascii(match[0])[1:-1], text)


def console(stream: TextIO | None = None) -> "Console":
    from rich.console import Console

    stream = stream or sys.stdout
    colored = has_color(stream)
    made = Console(
        file=stream,
        force_terminal=colored or None,
        no_color=not colored,
        color_system=("auto" if stream.isatty() else "256") if colored else None,
        markup=False,
        emoji=False,
        highlight=False,
    )
    made.on_broken_pipe = _raise_broken_pipe  # type: ignore[method-assign]
    return made


def _raise_broken_pipe() -> None:
    raise BrokenPipeError  # rich would exit with 1


def styled(*parts: Part) -> "Text":
    from rich.text import Text

    pairs = ((part, "") if isinstance(part, str) else part for part in parts)
    return Text.assemble(*((visible(text), style) for text, style in pairs))


def say(*parts: Part, indent: int = 0) -> None:
    """One paragraph: wrapped and styled for people, and a single line in a pipe."""
    if not is_fancy():
        text = "".join(part if isinstance(part, str) else part[0] for part in parts)
        sys.stdout.write(" " * indent + visible(text) + "\n")
        return
    screen = console()
    for line in styled(*parts).wrap(screen, max(screen.width - indent, 20)):
        line.rstrip()
        screen.print(styled(" " * indent) + line)


def say_lines(lines: Iterable[Line]) -> None:
    """Many styled lines, which the terminal itself wraps. Quicker than `say` for each."""
    from rich.style import Style

    def render(part: Part) -> str:
        text, style = (part, "") if isinstance(part, str) else part
        return Style.parse(style).render(visible(text)) if style and colored else visible(text)

    colored = has_color(sys.stdout)
    sys.stdout.writelines("".join(map(render, line)) + "\n" for line in lines)


def show(renderable: Any) -> None:
    console().print(renderable)


def write(text: str) -> None:
    """Data, exactly as it is, except that no control character reaches a terminal."""
    if is_terminal():
        dismiss_progress()
        text = visible(text.replace("\r\n", "\n"), keep_layout=True)
    sys.stdout.write(text)


def write_lines(lines: Iterable[str]) -> None:
    lines = iter(lines)
    while batch := list(islice(lines, 2000)):
        write("\n".join(batch) + "\n")


def error(trouble: Trouble) -> None:
    stop = "" if str(trouble).endswith((".", "?")) else "."
    _tell(
        "error",
        "red",
        f"{trouble}{stop} {trouble.remedy.strip()}" if trouble.remedy else str(trouble),
    )


def warning(message: str) -> None:
    _tell("warning", "yellow", message)


def note(message: str) -> None:
    """A remark for someone who is watching. Scripts are spared it."""
    if sys.stderr.isatty():
        tell(message)


def tell(message: str) -> None:
    sys.stderr.write(visible(message) + "\n")


def _tell(label: str, color: str, message: str) -> None:
    label = click.style(f"{label}:", color, bold=True) if has_color(sys.stderr) else f"{label}:"
    sys.stderr.write(f"{label} {visible(message)}\n")


def progress_bar(description: str, total: int | None) -> AbstractContextManager[Advance]:
    if not sys.stderr.isatty():
        return nullcontext(lambda amount: None)
    return ProgressBar(visible(description), total, lambda: console(sys.stderr))


def dismiss_progress() -> None:
    if ProgressBar.current:
        ProgressBar.current.dismiss()
