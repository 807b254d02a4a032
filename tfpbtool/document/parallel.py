"""Doing one task for each of many files: in this process, in a pool of them, or on Dask.

A task is a function of a loader and one entry of a folder, and gives plain data. The results come
in the order of the entries, with their warnings, so the answer is the same wherever it was made.
"""

import contextvars
import os
import threading
import warnings
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache, partial
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from tfpbtool import progress
from tfpbtool.document.loading import Loader, LoaderRecipe
from tfpbtool.document.survey import Entry, get_place, list_parts
from tfpbtool.errors import DataWarning, Inaccessible, Trouble, warn
from tfpbtool.files import places
from tfpbtool.files.urls import MISSING
from tfpbtool.version import __version__

if TYPE_CHECKING:
    from concurrent.futures import Future

    from tfpbtool.document.executors import Workers

Result = TypeVar("Result")
Task = Callable[[Loader, Entry], Result]

_MAX_DEFAULT_JOBS = 8  # login nodes are shared
# Less work than this is done before a pool would have paid for its start.
_MIN_POOLED_BYTES = 48 << 20
_MIN_POOLED_FILES = 400
_MIN_POOLED_URLS = 16
_MAX_PENDING = 1024  # tasks: enough to keep a cluster busy behind one slow file, in flat memory
_FEW_FILES = 10  # each shows its own progress

# A Dask worker has threads, while the current folder and the warnings belong to its process.
_one_task_at_a_time = threading.Lock()


class Parallelism(NamedTuple):
    """--jobs and --scheduler. With neither, a pool of processes is used where it pays."""

    jobs: int | None = None
    scheduler: str | None = None


SERIAL = Parallelism(jobs=1)


def run_tasks(
    task: Task[Result],
    loader: Loader,
    entries: Sequence[Entry],
    parallelism: Parallelism,
    description: str,
) -> Iterator[Result | Trouble]:
    """Yield the result of the task for each entry, or the trouble that it raised."""
    workers = _choose_workers(loader, entries, parallelism)
    if workers is None:
        results = (_run_here(task, loader, entry) for entry in entries)
        yield from results if len(entries) <= _FEW_FILES else _track(results, entries, description)
        return
    with closing(workers):
        dispatcher = _Dispatcher(task, loader.make_recipe(), workers, description)
        yield from _track(dispatcher.run(entries), entries, description)


def _track(results: Iterator[Result], entries: Sequence[Entry], what: str) -> Iterator[Result]:
    with progress.task(what, len(entries)) as advance:
        for result in results:
            advance(1)
            yield result


def _run_here(task: Task[Result], loader: Loader, entry: Entry) -> Result | Trouble:
    try:
        return task(loader, entry)
    except Trouble as trouble:
        return trouble


def _choose_workers(
    loader: Loader, entries: Sequence[Entry], parallelism: Parallelism
) -> "Workers | None":
    """Give the workers for these entries, or None to do the work in this process."""
    if not entries or (parallelism.scheduler is None and len(entries) == 1):
        return None
    inputs = [*map(get_place, entries), *loader.schemas]
    if any(map(places.is_read_once, inputs)):  # no other process could read it
        return None
    is_remote = any(map(places.is_remote, inputs))
    jobs = parallelism.jobs
    if jobs is None and is_remote and len(entries) >= _MIN_POOLED_URLS:
        jobs = _MAX_DEFAULT_JOBS  # the time goes to waiting, which takes no core
    if jobs is None and _is_much_work(entries):
        jobs = min(count_cores(), _MAX_DEFAULT_JOBS)
    if parallelism.scheduler is None and jobs in (None, 1):
        return None
    from tfpbtool.document.executors import DaskWorkers, LocalWorkers

    if parallelism.scheduler:
        return DaskWorkers(parallelism.scheduler)
    return LocalWorkers(min(jobs or 1, len(entries)), may_fork=not is_remote)


def _is_much_work(entries: Sequence[Entry]) -> bool:
    if len(entries) >= _MIN_POOLED_FILES:
        return True
    sizes = (places.find_listed_size(file) for entry in entries for file in list_parts(entry))
    return sum(size or 0 for size in sizes) >= _MIN_POOLED_BYTES


def count_cores() -> int:
    """Count the cores that this process may use, by its affinity and its cgroup's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    quotas = [cores or 1]
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):  # v2, then v1
        try:
            quota, period = (int(word) for file in files for word in _read_cgroup(file).split())
        except (OSError, ValueError):  # there is no such cgroup, or its quota is "max"
            continue
        if quota > 0:
            quotas.append(max(quota // period, 1))
    return min(quotas)


def _read_cgroup(name: str) -> str:
    with open(f"/sys/fs/cgroup/{name}") as file:
        return file.read()


class _Job(NamedTuple):
    """All that a worker needs to know besides the task."""

    entry: Entry
    recipe: LoaderRecipe
    listed_sizes: Mapping[str, int]
    folder: str  # from which relative paths lead
    version: str


class _Reply(NamedTuple):
    """What a worker sends back."""

    result: object
    warnings: list[str]


class _Dispatcher(Generic[Result]):
    """Keeps workers supplied, and runs a task again if its worker died."""

    def __init__(
        self, task: Task[Result], recipe: LoaderRecipe, workers: "Workers", description: str
    ) -> None:
        self._work = partial(_run_in_worker, task)
        self._recipe = recipe
        self._workers = workers
        self._description = description
        self._pending: deque[tuple[Entry, Future[_Reply]]] = deque()

    def run(self, entries: Sequence[Entry]) -> Iterator[Result | Trouble]:
        """Start the workers at once, before a progress bar has a thread that a fork would lose."""
        self._pending.extend((entry, self._submit(entry)) for entry in entries[:_MAX_PENDING])
        return self._collect(entries)

    def _collect(self, entries: Sequence[Entry]) -> Iterator[Result | Trouble]:
        for done, entry in enumerate(entries):
            _, future = self._pending.popleft()
            if not future.done():  # the bar, which rows on a terminal have dismissed, comes back
                with progress.task(self._description, len(entries)) as advance:
                    advance(done)
                    future.exception()
            has_died = self._workers.has_died(future)
            reply = self._run_alone(entry) if has_died else future.result()
            for later in entries[done + _MAX_PENDING : done + _MAX_PENDING + 1]:
                self._pending.append((later, self._submit(later)))
            for warning in reply.warnings:
                warn(warning)
            self._require_same_files(entry, reply.result)
            yield reply.result  # type: ignore[misc]

    def _submit(self, entry: Entry) -> "Future[_Reply]":
        sizes = places.select_listed_sizes(list_parts(entry))
        job = _Job(entry, self._recipe, sizes, os.getcwd(), __version__)
        return self._workers.submit(partial(self._work, job))

    def _run_alone(self, entry: Entry) -> _Reply:
        """Run a task with no other beside it, since a death takes innocent tasks with it."""
        is_lost = [not each.done() or self._workers.has_died(each) for _, each in self._pending]
        for _, future in self._pending:
            future.cancel()
        self._workers.restart()
        future = self._submit(entry)
        if self._workers.has_died(future):
            self._workers.restart()
            cause = "the process that read it died twice"
            remedy = "It may have run out of memory. Try this file alone."
            reply = _Reply(Trouble(cause, remedy, places.show_location(get_place(entry))), [])
        else:
            reply = future.result()
        self._pending = deque(
            (other, self._submit(other) if lost else old)
            for (other, old), lost in zip(self._pending, is_lost, strict=True)
        )
        return reply

    def _require_same_files(self, entry: Entry, result: object) -> None:
        is_missing_there = isinstance(result, Trouble) and result.code == MISSING
        if is_missing_there and self._workers.are_elsewhere and places.exists(get_place(entry)):
            remedy = "Every worker needs the files under the same path, or give a URL."
            file = places.show_location(get_place(entry))
            raise Inaccessible("a worker cannot see this file", remedy, file)


def _run_in_worker(task: Task[object], job: _Job) -> _Reply:
    if job.version != __version__:  # a worker can join a cluster after the versions were checked
        raise Trouble(f"a worker has tfpbtool {__version__}, and this is {job.version}")
    with _one_task_at_a_time, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("ignore")
        warnings.simplefilter("always", DataWarning)
        # In an empty context, so that a forked worker draws no progress of its own.
        result = contextvars.Context().run(_run_in_folder, task, job)
    if isinstance(result, Trouble):  # a subclass may not survive pickling
        result = Trouble(result.cause, result.remedy, result.file, code=result.code)
    return _Reply(result, [str(warning.message) for warning in caught])


def _run_in_folder(task: Task[object], job: _Job) -> object:
    own_folder = os.getcwd()
    try:
        if os.path.isdir(job.folder):
            os.chdir(job.folder)
        with places.remember_listings(job.listed_sizes):
            parts = list_parts(job.entry)
            if not places.is_url(parts[0]) and not any(map(os.path.lexists, parts)):
                return Inaccessible("no such file or directory", file=parts[0], code=MISSING)
            return _run_here(task, _make_loader(job.recipe, job.folder), job.entry)
    finally:
        os.chdir(own_folder)


@cache
def _make_loader(recipe: LoaderRecipe, folder: str) -> Loader:
    """Make a loader once for each worker, since a schema takes a while to compile."""
    return Loader.from_recipe(recipe)
