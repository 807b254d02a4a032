"""Standard error: errors, warnings, remarks and progress."""

import sys
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, ClassVar

import click

from tfpbtool.cli.output.process import count_columns
from tfpbtool.cli.output.text import escape_controls, fill, has_color, make_console
from tfpbtool.errors import Trouble
from tfpbtool.files.urls import hide_secrets
from tfpbtool.progress import Advance

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress


_DELAY_SECONDS = 0.4  # quick work shows no bar, which would only flicker
_ROOM_FOR_FIGURES = 16  # which a long file name must leave for the bar and the percentage


class ProgressBar:
    """A bar on standard error, which appears only once the work has taken a while.

    Only one shows at a time, and none once data is being printed beneath it.
    """

    current: ClassVar["ProgressBar | None"] = None

    def __init__(self, description: str, total: int | None, console: Callable[[], "Console"]):
        self._description, self._total, self._console = description, total, console
        self._done = 0
        self._bar: Progress | None = None
        self._timer = threading.Timer(_DELAY_SECONDS, self._show)
        self._timer.daemon = True

    def __enter__(self) -> Advance:
        if ProgressBar.current is None:
            ProgressBar.current = self
            self._timer.start()
        return self._advance

    def __exit__(self, *_: object) -> None:
        if ProgressBar.current is self:
            self.dismiss()

    def dismiss(self) -> None:
        ProgressBar.current = None
        self._timer.cancel()
        self._timer.join()
        if self._bar:
            self._bar.stop()
            self._bar = None

    def _show(self) -> None:
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn
        from rich.table import Column

        console = self._console()
        room = Column(no_wrap=True, max_width=console.width - _ROOM_FOR_FIGURES)
        description = TextColumn("{task.description}", markup=False, table_column=room)
        columns = description, BarColumn(), TaskProgressColumn()
        bar = Progress(*columns, console=console, transient=True, redirect_stdout=False)
        bar.add_task(self._description, total=self._total, completed=self._done)
        bar.start()
        self._bar = bar

    def _advance(self, amount: int) -> None:
        self._done += amount
        if bar := self._bar:
            bar.update(bar.task_ids[0], completed=self._done)


class Messages:
    """Writes errors, warnings, remarks and progress to standard error.

    The values of --color and --pretty are known only once the options are parsed.
    """

    def __init__(self, color: Callable[[], str], is_pretty: Callable[[], bool] = bool) -> None:
        self._color = color
        self._is_pretty = is_pretty

    def error(self, trouble: Trouble) -> None:
        message = str(trouble)
        if trouble.remedy:
            stop = "" if message.endswith((".", "?")) else "."
            message += f"{stop} {trouble.remedy.strip()}"
        self._write_labelled("error:", "red", message)

    def warning(self, message: str) -> None:
        self._write_labelled("warning:", "yellow", message)

    def remark(self, message: str) -> None:
        self.write(_fit_to_screen(message))

    def note(self, message: str) -> None:
        """A remark for someone who is watching. Scripts are spared it."""
        if sys.stderr.isatty() or self._is_pretty():
            self.remark(message)

    def write(self, text: str) -> None:
        """A message that cannot be written neither stops the work nor changes its answer."""
        try:
            sys.stderr.write(text + "\n")
            sys.stderr.flush()
        except BrokenPipeError:
            raise
        except OSError:
            return

    def task(self, description: str, total: int | None) -> AbstractContextManager[Advance]:
        if not sys.stderr.isatty():
            return nullcontext(lambda amount: None)
        is_colored = has_color(sys.stderr, self._color())
        return ProgressBar(
            escape_controls(description), total, lambda: make_console(sys.stderr, is_colored)
        )

    def dismiss_progress(self) -> None:
        if ProgressBar.current:
            ProgressBar.current.dismiss()

    def _write_labelled(self, label: str, color: str, message: str) -> None:
        text = _fit_to_screen(f"{label} {message}")
        if has_color(sys.stderr, self._color()):
            text = click.style(label, color, bold=True) + text.removeprefix(label)
        self.write(text)


def _fit_to_screen(message: str) -> str:
    """One line for a log, and wrapped for a terminal. A long path stays whole, to be copied."""
    text = escape_controls(hide_secrets(message))
    if not sys.stderr.isatty():
        return text
    width = count_columns(sys.stderr)
    return "\n".join(text[line] for line in fill(text, sys.maxsize, width, width))
