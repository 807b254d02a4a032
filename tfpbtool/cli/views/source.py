"""Source code on a terminal."""

from collections.abc import Sequence
from typing import Any

from tfpbtool.cli import terminal
from tfpbtool.errors import plural

_MOST_HIGHLIGHTED_LINES = 5000


def titled(source_file: Any, span: slice = slice(None)) -> None:
    host = f" on {source_file.host_name}" if source_file.host_name else ""
    terminal.say(
        (source_file.file_path, "bold"),
        (f"{host}, {plural(len(source_file.lines), 'line')}", "dim"),
    )
    listing(source_file.file_path, source_file.lines, span)


def listing(path: str, lines: Sequence[str], span: slice, marked: int | None = None) -> None:
    """Numbered and highlighted. `marked` is a line number."""
    from rich.syntax import Syntax

    start, stop, _ = span.indices(len(lines))
    if stop == len(lines) and stop > start and not lines[-1]:
        stop -= 1  # what follows the final line end
    shown = [terminal.visible(line.removesuffix("\r").expandtabs(4)) for line in lines[:stop]]
    if stop <= start:
        return
    if stop - start > _MOST_HIGHLIGHTED_LINES:
        terminal.write_lines(f"{n + 1:6} {shown[n]}" for n in range(start, stop))
        return
    code = "\n".join(shown).removeprefix("\ufeff")
    syntax = Syntax(
        code,
        "python" if path.lower().endswith((".py", ">")) else Syntax.guess_lexer(path),
        theme="ansi_dark",
        line_numbers=True,
        line_range=(start + 1, stop),
        highlight_lines={marked} if marked else None,
        word_wrap=True,
    )
    terminal.show(syntax)
