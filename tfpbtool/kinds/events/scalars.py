"""The scalars of runs: a run's many files as one, with its restarts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from math import isnan
from typing import NamedTuple

import numpy as np

from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import SERIAL, Parallelism, run_tasks
from tfpbtool.document.survey import is_regular, is_sidecar, make_sort_key
from tfpbtool.errors import NotFound, Trouble, Unreadable, did_you_mean
from tfpbtool.files import places
from tfpbtool.kinds.events.log_file import LogFile, Points, is_event_file, is_table, read_log_file

ROW_KEYS = ("run", "tag", "step", "wall_time", "value", "attempt")
_ROWS_AT_ONCE = 1 << 14  # as Python's numbers, which take far more memory than the columns


class Attempt(NamedTuple):
    """What one start of a job logged under one tag."""

    number: int  # from 1
    points: Points
    replaced_from: int | None = None  # the lowest step at which a later attempt began

    @property
    def first_step(self) -> int:
        return int(self.points.steps[0])

    @property
    def last_step(self) -> int:
        return int(self.points.steps[-1])

    def drop_replaced(self) -> Points:
        if self.replaced_from is None:
            return self.points
        return self.points.take(self.points.steps < self.replaced_from)


class Series(NamedTuple):
    """All the values of one tag in one run."""

    run: str
    tag: str
    attempts: list[Attempt]
    counts_epochs: bool = False

    def join_attempts(self) -> Points:
        """The course that led to the last value, without what a restart replaced."""
        return Points.join([attempt.drop_replaced() for attempt in self.attempts])

    def cut_after(self, index: int) -> "Series":
        """The series as it stood before any attempt after this one had begun."""
        kept = {attempt.number: [attempt.points] for attempt in self.attempts[: index + 1]}
        return self._replace(attempts=_make_attempts(kept))

    def list_restarts(self) -> list[tuple[int, int]]:
        """The last step before each time that the steps went back, and the first after it."""
        pairs = ((old.last_step, new.first_step) for old, new in pairwise(self.attempts))
        return [(before, after) for before, after in pairs if after <= before]


@dataclass
class Scalars:
    """The series of some runs, with the files that they came from and those that failed."""

    series: list[Series] = field(default_factory=list)
    files: dict[str, list[LogFile]] = field(default_factory=dict)  # by run, without their points
    troubles: list[Trouble] = field(default_factory=list)

    def iter_blocks(self, all_attempts: bool) -> Iterator[tuple[Series, int, Points]]:
        """The values in short stretches, each with its series and the number of its attempt."""
        for series in self.series:
            for attempt in series.attempts:
                points = attempt.points if all_attempts else attempt.drop_replaced()
                for start in range(0, len(points.steps), _ROWS_AT_ONCE):
                    yield series, attempt.number, points.take(slice(start, start + _ROWS_AT_ONCE))

    def iter_rows(self, all_attempts: bool) -> Iterator[dict[str, object]]:
        for series, attempt, points in self.iter_blocks(all_attempts):
            for step, time, value in zip(*(column.tolist() for column in points), strict=True):
                cells = series.run, series.tag, step, None if isnan(time) else time, value, attempt
                yield dict(zip(ROW_KEYS, cells, strict=True))


def load_scalars(
    loader: Loader,
    named: Sequence[str],
    tag: re.Pattern[str] | None = None,
    parallelism: Parallelism = SERIAL,
) -> Scalars:
    """Read the logs that some files, folders and globs stand for. Raises if there is no scalar."""
    inputs = [found for name in named for found in places.expand(name)]
    runs: dict[str, str] = {}
    for place, is_folder in inputs:
        if is_folder:
            found = _find_logs_below(place)
            if len(inputs) > 1:
                found = {file: _put_below(place, run) for file, run in found.items()}
            runs.update(found)
        elif len(inputs) == 1:
            runs[place] = "."
        elif not is_sidecar(place):
            run = places.get_parent(place) if is_event_file(place) else place
            runs[place] = places.show_location(run)
    scalars = read_runs(loader, runs, parallelism)
    if scalars.troubles and not scalars.series:
        raise scalars.troubles[0]
    tags = [series.tag for series in scalars.series]
    if not tags:
        raise NotFound("the logs hold no scalars", "`tfpbtool show` says what they hold.")
    if tag:
        scalars.series = [series for series in scalars.series if tag.search(series.tag)]
        if not scalars.series:
            raise NotFound(f"no tag matches '{tag.pattern}'", did_you_mean(tag.pattern, tags))
    return scalars


def _put_below(folder: str, run: str) -> str:
    shown = places.show_location(folder).rstrip("/")
    return shown if run == "." else f"{shown}/{run}"


def _find_logs_below(folder: str) -> dict[str, str]:
    """The run of each log. A table counts only where no event file lies beside or below it."""
    names = [name for name in places.list_files_below(folder) if not is_sidecar(name)]
    with_events = {
        "/".join(name.split("/")[:depth])
        for name in filter(is_event_file, names)
        for depth in range(name.count("/") + 1)
    }
    wanted = (n for n in names if is_event_file(n) or n.rpartition("/")[0] not in with_events)
    runs = name_runs(folder, wanted)
    if not runs:
        remedy = "It looked for files named *tfevents*, and for a CSVLogger's file."
        raise Unreadable("the directory holds no log", remedy, places.show_location(folder))
    return runs


def name_runs(folder: str, names: Iterable[str]) -> dict[str, str]:
    """The run of each log among a folder's files: an event file's folder, or a table's name."""
    runs = {}
    for name in names:
        file = places.join(folder, name)
        if is_event_file(name):
            runs[file] = name.rpartition("/")[0] or "."
        elif _is_readable_table(file):
            runs[file] = name
    return {file: run for file, run in runs.items() if is_regular(file)}


def _is_readable_table(file: str) -> bool:
    try:
        return is_regular(file) and is_table(file)
    except Trouble:  # nothing says that it is a log
        return False


def read_runs(loader: Loader, runs: dict[str, str], parallelism: Parallelism) -> Scalars:
    """Read some logs, each as a part of the run that `runs` gives for it."""
    scalars = Scalars()
    files = sorted(runs, key=make_sort_key)
    by_run: dict[str, list[LogFile]] = defaultdict(list)
    results = run_tasks(read_log_file, loader, files, parallelism, "Reading logs")
    for result, file in zip(results, files, strict=True):
        if isinstance(result, Trouble):
            scalars.troubles.append(result)
        else:
            by_run[runs[file]].append(result)
    for run in list(by_run):
        logs = by_run.pop(run)
        scalars.series += _join_files(run, logs)
        scalars.files[run] = [log._replace(points={}) for log in logs]
    return scalars


def _join_files(run: str, logs: list[LogFile]) -> Iterator[Series]:
    """A file that takes any tag back begins an attempt for all, since the job was started anew.

    Steps that go back within a file begin one for their own tag alone.
    """
    logs = sorted((log for log in logs if log.points), key=_find_first_time)
    pieces: dict[str, dict[int, list[Points]]] = defaultdict(lambda: defaultdict(list))
    own_restarts: dict[str, int] = defaultdict(int)
    latest: dict[str, Points] = {}
    attempt = 1
    for log in logs:
        if any(_goes_back(latest.get(tag), points) for tag, points in log.points.items()):
            attempt += 1
            latest = {}  # a tag that the new attempt logs in a later file does not count again
        latest.update(log.points)
        for tag, points in log.points.items():
            turns = (np.flatnonzero(points.steps[1:] < points.steps[:-1]) + 1).tolist()
            for number, (start, end) in enumerate(pairwise([0, *turns, None]), own_restarts[tag]):
                pieces[tag][attempt + number].append(points.take(slice(start, end)))
            own_restarts[tag] += len(turns)
    for tag in sorted(pieces):
        yield Series(run, tag, _make_attempts(pieces[tag]), logs[0].counts_epochs)


def _find_first_time(log: LogFile) -> float:
    """Names have the time too, but only to the second."""
    return min(float(points.wall_times[0]) for points in log.points.values())


def _goes_back(old: Points | None, new: Points) -> bool:
    """Whether a file repeats another's steps after it, and not beside it as a second worker."""
    if old is None or new.wall_times[0] < old.wall_times[-1]:
        return False
    return bool(new.steps[0] <= old.steps[-1])


def _make_attempts(pieces: dict[int, list[Points]]) -> list[Attempt]:
    attempts: list[Attempt] = []
    replaced_from = None
    for number, parts in reversed(pieces.items()):
        points = parts[0]
        if len(parts) > 1:
            points = Points.join(parts)
            points = points.take(np.argsort(points.steps, kind="stable"))
        attempts.append(Attempt(number, points, replaced_from))
        first = attempts[-1].first_step
        replaced_from = first if replaced_from is None else min(first, replaced_from)
    return attempts[::-1]
