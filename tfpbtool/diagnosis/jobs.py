"""What a folder holds for a diagnosis, and which of it belongs to which job."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from tfpbtool.diagnosis.loss import TRAINING, VALIDATION, is_loss, is_validation, split_words
from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import Parallelism
from tfpbtool.document.survey import make_sort_key, survey
from tfpbtool.errors import Trouble, Unreadable, did_you_mean
from tfpbtool.files import places, urls
from tfpbtool.files.source import Source
from tfpbtool.kinds.events.log_file import LogFile, is_event_file
from tfpbtool.kinds.events.scalars import Scalars, Series, name_runs, read_runs
from tfpbtool.kinds.weights.weight_set import WeightSet

_SAME_VALUE = 1e-5  # a table has the digits of a double, and an event file those of a float


@dataclass
class Job:
    """The files of one training run. Names are relative to the `folder` that was given."""

    name: str
    folder: str
    series: list[Series] = field(default_factory=list)
    losses: list[Series] = field(default_factory=list)  # those of `series` that may be its loss
    logs: list[LogFile] = field(default_factory=list)
    weights: dict[str, WeightSet] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)  # the files that are neither log nor weights
    unseen: list[str] = field(default_factory=list)

    def locate(self, name: str) -> str:
        return places.join(self.folder, name)


def make_relative(place: str, folder: str) -> str:
    """The name of a place below a folder, or else the place as it may be printed."""
    shown = places.show_location(place)
    prefix = places.show_location(places.join(folder, "x")).removesuffix("x")
    if not shown.startswith(prefix):
        return shown
    name = shown.removeprefix(prefix)
    return urls.unescape(name) if urls.is_web(folder) else name


def find_jobs(
    loader: Loader, folder: str, loss_tag: str | None, parallelism: Parallelism
) -> list[Job]:
    """Read the logs below a folder, and share its files among the runs that they tell of."""
    if not places.is_directory(folder):
        Source(folder).read_head(1)  # so that a missing folder is reported as such
        remedy = "Name the folder that holds the job's logs and checkpoints."
        raise Unreadable("this is no directory", remedy, places.show_location(folder))
    found = survey(loader.catalog, folder)
    weights = {make_relative(e.place, folder): e for e in found.entries if isinstance(e, WeightSet)}
    names = [make_relative(entry, folder) for entry in found.entries if isinstance(entry, str)]
    runs = name_runs(folder, names)
    scalars = read_runs(loader, runs, parallelism)
    tables = {run for file, run in runs.items() if not is_event_file(file)}
    losses = _find_losses(scalars.series, loss_tag)
    _drop_repeated_tables(scalars, losses, tables)
    homes = _find_homes(scalars, losses, tables)
    sorter = _Sorter(folder, homes or _find_weight_folders(weights))
    for series in scalars.series:
        sorter.find_job(series.run).series.append(series)
    for series in losses:
        sorter.find_job(series.run).losses.append(series)
    for run, logs in scalars.files.items():
        sorter.find_job(run).logs += logs
    for name, weight_set in weights.items():
        sorter.find_job(name).weights[name] = weight_set
    for trouble in [*found.unseen, *scalars.troubles]:
        sorter.note_unseen(trouble)
    return sorter.finish([name for name in names if places.join(folder, name) not in runs])


def _find_losses(all_series: list[Series], tag: str | None) -> list[Series]:
    if tag is None:
        return list(filter(is_loss, all_series))
    if named := [series for series in all_series if series.tag == tag]:
        return named
    hint = did_you_mean(tag, (series.tag for series in all_series))
    raise Trouble(f"no log has the tag '{tag}'", hint)


def _drop_repeated_tables(scalars: Scalars, losses: list[Series], tables: set[str]) -> None:
    """Leave out each table that tells of a run which has event files too."""
    in_events = [series for series in losses if series.run not in tables]

    def is_repeated(table: Series) -> bool:
        folder, first = _get_folder(table.run), table.attempts[-1].points.values[0]
        return any(
            _is_below(series.run, folder)
            or np.isclose(series.attempts[-1].points.values[0], first, _SAME_VALUE, 0)
            for series in in_events
        )

    repeated = {series.run for series in losses if series.run in tables and is_repeated(series)}
    losses[:] = [series for series in losses if series.run not in repeated]
    scalars.series = [series for series in scalars.series if series.run not in repeated]


def _find_homes(scalars: Scalars, losses: list[Series], tables: set[str]) -> set[str]:
    """The place of each job's log: a folder with a training loss, or one that is named like it."""
    training = [series for series in losses if not is_validation(series)] or losses
    homes = {s.run if s.run in tables else _find_home(s) for s in training}
    patterns = {re.sub(r"\d+", "0", home) for home in homes}
    others = map(_drop_role, scalars.files.keys() - tables)
    return homes | {run for run in others if re.sub(r"\d+", "0", run) in patterns}


def _find_home(loss: Series) -> str:
    """`add_scalars` writes each curve below its tag, as loss/mse/train or loss_mse_train."""
    run = f"/{loss.run}"
    flat = f"/{loss.tag.replace('/', '_')}_"
    for start in (f"/{loss.tag}/", flat):
        above, found, role = run.rpartition(start)
        if found and "/" not in role and split_words(role) & (TRAINING | VALIDATION):
            return above[1:] or "."
    return _drop_role(loss.run)


def _drop_role(run: str) -> str:
    """The folder above `train` or `validation`, which are parts of one job's log."""
    name = run.rpartition("/")[2].lower().removesuffix("_inner")  # where Keras logs its batches
    return _get_folder(run) if name in TRAINING | VALIDATION else run


def _find_weight_folders(weights: Iterable[str]) -> set[str]:
    """Without a log, each folder that a job would save into stands for a job."""
    folders = {_get_folder(name) for name in weights}
    return {f for f in folders if not re.search(r"(^|/)variables$|\d$|_temp\w*$", f)}


def _get_folder(name: str) -> str:
    return name.rpartition("/")[0] or "."


def _is_below(name: str, folder: str) -> bool:
    return folder in (".", name) or name.startswith(f"{folder}/")


def _list_folders_above(name: str) -> list[str]:
    """From the name itself up to the folder that was given."""
    parts = [] if name == "." else name.split("/")
    return ["/".join(parts[:depth]) or "." for depth in range(len(parts), -1, -1)]


class _Sorter:
    """Gives each file to the job whose folder it is in: the widest that has no other job's log."""

    def __init__(self, folder: str, homes: set[str]) -> None:
        self._folder = folder
        homes_below: dict[str, int] = defaultdict(int)
        for home in homes:
            for above in _list_folders_above(home):
                homes_below[above] += 1
        self._jobs: dict[str, Job] = {}
        for home in homes or {"."}:
            own = [above for above in _list_folders_above(home) if homes_below[above] <= 1]
            root = own[-1] if own else home
            self._jobs[root] = Job(root, folder)
        by_name = defaultdict(list)
        for root, job in self._jobs.items():
            by_name[root.rpartition("/")[2].removesuffix(".csv")].append(job)
        # As in logs/run-3 beside checkpoints/run-3.
        self._namesakes = {name: jobs[0] for name, jobs in by_name.items() if len(jobs) == 1}
        self._strays: dict[str, Job] = {}

    def _find_owner(self, name: str) -> Job | None:
        above = (self._jobs.get(folder) for folder in _list_folders_above(name))
        namesakes = (self._namesakes.get(part) for part in name.split("/"))
        return next(filter(None, above), None) or next(filter(None, namesakes), None)

    def find_job(self, name: str) -> Job:
        """What belongs to none of several jobs is judged by itself, folder by folder."""
        top = name.partition("/")[0] if "/" in name else "."
        return self._find_owner(name) or self._strays.setdefault(top, Job(top, self._folder))

    def note_unseen(self, trouble: Trouble) -> None:
        name = make_relative(trouble.file, self._folder)
        self.find_job(name).unseen.append(f"{name}: {trouble.cause}")

    def finish(self, others: list[str]) -> list[Job]:
        """Give the jobs. Other files that belong to none, such as the data, go to all."""
        strays = (job for job in self._strays.values() if job.weights or job.unseen)
        jobs = sorted([*self._jobs.values(), *strays], key=lambda job: make_sort_key(job.name))
        for name in others:
            owner = self._find_owner(name)
            for job in [owner] if owner else jobs:
                job.others.append(name)
        return jobs
