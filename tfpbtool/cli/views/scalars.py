"""The output of `scalars`: each tag's course for people, and each value for programs."""

import csv
import io
from collections.abc import Iterator, Sequence
from math import isfinite
from typing import NamedTuple

import numpy as np

from tfpbtool.cli.output.figures import draw_sparkline
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import format_piped_line
from tfpbtool.cli.output.view import Row, View, to_json_number
from tfpbtool.encoding.binary.columns import Ints
from tfpbtool.errors import Trouble
from tfpbtool.kinds.events.log_file import Floats, Points
from tfpbtool.kinds.events.scalars import ROW_KEYS, Attempt, Scalars, Series

COURSE_WIDTH = 20
_LOG_SCALE_RATIO = 100  # beyond two decades, eight even levels would show only the top
_SHOWN_ATTEMPTS = 5  # of a tag; some programs count their steps anew in each epoch
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


class Courses(NamedTuple):
    """Small charts that share one scale. The attempts of a run also share their steps."""

    lines: list[str]
    is_log: bool


def draw_courses(runs: Sequence[Sequence[Points]], width: int = COURSE_WIDTH) -> Courses:
    """Draw the attempts of some runs, on a log scale if their values span decades."""
    peaks, margins = [], []
    for attempts in runs:
        first = min(float(points.steps[0]) for points in attempts)
        span = max(float(points.steps[-1]) for points in attempts) - first + 1
        room = min(width, sum(len(points.steps) for points in attempts), int(span))
        for points in attempts:
            cells = np.minimum((points.steps - first) * room / span, room - 1).astype(np.int64)
            peaks.append(_find_peaks(cells - cells[0], points.values))
            margins.append(" " * int(cells[0]))
    levels = np.concatenate(peaks)
    finite = levels[np.isfinite(levels)]
    positive = finite[finite > 0]
    is_log = bool(len(positive) and finite.min() >= 0)
    is_log = is_log and bool(positive.max() / _LOG_SCALE_RATIO > positive.min())
    if is_log:
        levels = np.log(np.maximum(levels, positive.min()))
    drawn = iter(draw_sparkline(levels.tolist(), len(levels)))
    lines = ["".join(next(drawn) for _ in each) for each in peaks]
    return Courses([margin + line for margin, line in zip(margins, lines, strict=True)], is_log)


def _find_peaks(cells: Ints, values: Floats) -> Floats:
    """The largest value in each cell. An empty cell repeats the one before."""
    filled, starts = np.unique(cells, return_index=True)
    peaks = np.maximum.reduceat(np.where(np.isfinite(values), values, np.inf), starts)
    return peaks[np.searchsorted(filled, np.arange(filled[-1] + 1), "right") - 1]


class _CourseRow(NamedTuple):
    """One attempt of one run, in the table of a tag."""

    series: Series
    attempt: Attempt
    course: str


class ScalarsView(View[Scalars]):
    """The output of `scalars`."""

    def __init__(self, result: Scalars, all_attempts: bool) -> None:
        super().__init__(result)
        self._all_attempts = all_attempts

    def list_troubles(self) -> Sequence[Trouble]:
        return self.result.troubles

    def iter_rows(self) -> Iterator[Row]:
        for row in self.result.iter_rows(self._all_attempts):
            yield {k: to_json_number(v) if isinstance(v, float) else v for k, v in row.items()}

    def for_pipe(self, pipe: Stream) -> None:
        self._write_values(pipe, "\t")

    def format_names(self, series: Series) -> str:
        return format_piped_line([series.run, series.tag])

    def _write_values(self, stream: Stream, gap: str) -> None:
        """Numbers need no escapes, and are formatted a column at a time, for speed."""
        for series, attempt, points in self.result.iter_blocks(self._all_attempts):
            before, after = self.format_names(series) + gap, f"{gap}{attempt}\n"
            times = _format_floats(points.wall_times, "")
            cells = zip(map(str, points.steps.tolist()), times, _format_floats(points.values))  # noqa: B905
            stream.write(before + (after + before).join(map(gap.join, cells)) + after)

    def for_people(self, screen: Screen) -> None:
        by_tag: dict[str, list[Series]] = {}
        for series in sorted(self.result.series, key=lambda series: series.tag):
            by_tag.setdefault(series.tag, []).append(series)
        rows = [row for alike in by_tag.values() for row in self._make_rows(alike)]
        columns: list[Column[_CourseRow]] = [
            Column("tag", lambda row: row.series.tag, "cyan", folds=True),
            Column("run", lambda row: row.series.run, folds=True),
            Column("attempt", lambda row: row.attempt.number, right=True),
            Column("steps", lambda row: _format_steps(row.attempt)),
            Column("last", lambda row: _format_last(row.attempt), right=True),
            Column("course", lambda row: (row.course, "dim" if _is_replaced(row.attempt) else "")),
        ]
        if all(row.attempt.number == 1 for row in rows):
            del columns[2]
        if all(row.series.run == "." for row in rows):
            del columns[1]
        screen.print_table(rows, columns)
        if restarts := list(dict.fromkeys(self._describe_restarts())):
            screen.say()
            for sentence in restarts:
                screen.say((sentence, "dim"))

    def _make_rows(self, alike: list[Series]) -> Iterator[_CourseRow]:
        shown = [(s, attempt) for s in alike for attempt in self._choose_attempts(s)]
        lines, is_log = draw_courses([[a.points for a in self._choose_attempts(s)] for s in alike])
        for (series, attempt), line in zip(shown, lines, strict=True):
            yield _CourseRow(series, attempt, f"{line:{COURSE_WIDTH}} log" if is_log else line)

    def _choose_attempts(self, series: Series) -> list[Attempt]:
        return series.attempts if self._all_attempts else series.attempts[-_SHOWN_ATTEMPTS:]

    def _describe_restarts(self) -> Iterator[str]:
        for series in self.result.series:
            shown = self._choose_attempts(series)
            run = "" if series.run == "." else f"{series.run}: "
            if hidden := len(series.attempts) - len(shown):
                yield f"{run}--all-attempts shows the first {hidden:,} too."
            for attempt in filter(_is_replaced, shown):
                step = attempt.replaced_from
                yield f"{run}attempt {attempt.number} is replaced from step {step}."


class ScalarsCsvView(ScalarsView):
    """The output of `scalars --csv`, which is the same for every audience."""

    def print_to(self, stream: Stream) -> None:
        stream.write(",".join(ROW_KEYS) + "\n")
        self._write_values(stream, ",")

    def format_names(self, series: Series) -> str:
        line = io.StringIO()
        csv.writer(line).writerow(map(_keep_as_text, (series.run, series.tag)))
        return line.getvalue().removesuffix("\r\n")


def _keep_as_text(name: str) -> str:
    """A spreadsheet takes a cell that begins with `'` as text, and never as a formula."""
    return f"'{name}" if name.lstrip(" ").startswith(_FORMULA_STARTS) else name


def _format_floats(column: Floats, for_nan: str = "NaN") -> list[str]:
    texts = list(map(repr, column.tolist()))
    for index in np.flatnonzero(~np.isfinite(column)).tolist():
        texts[index] = str(to_json_number(column[index])).replace("NaN", for_nan)
    return texts


def _is_replaced(attempt: Attempt) -> bool:
    return attempt.replaced_from is not None and attempt.replaced_from <= attempt.last_step


def _format_steps(attempt: Attempt) -> str:
    first, last = attempt.first_step, attempt.last_step
    return str(first) if first == last else f"{first}-{last}"


def _format_last(attempt: Attempt) -> tuple[str, str]:
    value = float(attempt.points.values[-1])
    return (f"{value:.4g}", "") if isfinite(value) else (str(to_json_number(value)), "red")
