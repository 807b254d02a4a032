"""A job's checkpoints: their order, their places on the loss, and which are fit to restart from."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import zip_longest

import numpy as np

from tfpbtool.diagnosis.jobs import Job, make_relative
from tfpbtool.diagnosis.loss import Loss
from tfpbtool.diagnosis.values import describe_huge_kernel, describe_ruined, read_step
from tfpbtool.document.survey import has_vanished, list_parts, make_sort_key
from tfpbtool.errors import Refused, Trouble
from tfpbtool.files import atomic, places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint import names
from tfpbtool.kinds.checkpoint.checkpoint import Checkpoint, find_named_by_state
from tfpbtool.kinds.checkpoint.state_codec import read_state
from tfpbtool.kinds.events.log_file import Points
from tfpbtool.kinds.weights.weight_set import WeightSet

# Checkpoints that the answer does not need are read only while that takes no time.
_SPARE_BYTES, _SPARE_COUNT = 1 << 20, 12
_WATCHED_SECONDS = 1.0  # a file that has just been written may be about to grow
_MAX_EARLIER = 20  # attempts; some programs count their steps anew in each epoch
_SAVING_SECONDS = 600  # after the last logged value, within which a save is taken to follow it
_CLOCK_SECONDS = 1.0  # files that are copied together get times this close, in any order
_NEAR_THE_END = 2  # the newest checkpoint is within this factor of the last logged step
_TEMPORARY = re.compile(r"_temp(_[0-9a-f]+)?/|\.(tmp|temp|part)(\.|$)|\.tempstate")
_NUMBER = r"\d+(?:\.\d+)?"
KERAS_SUFFIX = re.compile(r"(\.weights)?\.(h5|hdf5|keras|json)$")


class State(Enum):
    """Whether a checkpoint is fit to restart from."""

    GOOD = "good"
    EXPLODED = "exploded"
    NOT_FINITE = "not_finite"
    DAMAGED = "damaged"
    UNFINISHED = "unfinished"


@dataclass(eq=False)
class Save:
    """One checkpoint, in any format. Its `state` is None if it was not read, or cannot be told."""

    name: str  # as its loader takes it
    weight_set: WeightSet
    number: int | None = None  # in its name
    own_step: int | None = None  # its optimizer's
    position: int | None = None  # among the steps of the loss
    is_stale: bool = False  # it is from a stretch that a restart has abandoned
    is_read: bool = False
    state: State | None = None
    detail: str = ""

    @property
    def family(self) -> str:
        """What the names of one callback's or one manager's checkpoints share."""
        return re.sub(rf"{_NUMBER}|\b(nan|inf)\b", "#", self.name)

    @property
    def is_export(self) -> bool:
        return places.get_base_name(self.weight_set.place) == "variables.index"

    @property
    def step(self) -> int | None:
        """As the log counts, where that is known."""
        return self.own_step if self.position is None else self.position


class Saves:
    """All the checkpoints of a job, from the oldest on, read as far as the answer needs."""

    def __init__(self, job: Job, loss: Loss | None) -> None:
        self._job = job
        self._loss = loss
        self.not_seen: list[str] = []  # what could change the verdict
        self._families: dict[str, list[Save]] = defaultdict(list)
        for name in sorted(job.weights, key=make_sort_key):
            save = Save(_name_as_loaded(name, job.weights[name]), job.weights[name])
            self._families[save.family].append(save)
        ranks: dict[Save, tuple[bool, bool, int, int]] = {}
        for family in self._families.values():
            self._place_family(family)
            ranks.update(_rank_family(family))
        self.all = sorted(ranks, key=ranks.__getitem__)
        self.restart = next(filter(self._is_good, reversed(self.all)), None)
        self.latest = list(filter(None, map(self._read_latest, self._families.values())))
        self._read_spare()
        self.all = [save for save in self.all if not self._has_vanished(save)]

    def _place_family(self, family: list[Save]) -> None:
        for save, number in zip(family, _find_numbers([s.name for s in family]), strict=True):
            save.number = number
        family.sort(key=lambda save: save.number or 0)
        loss = self._loss
        is_by_name = loss and loss.counts_epochs and family[0].number is not None
        if not is_by_name:  # which saves opening each file
            for save in family:
                with suppress(Trouble):  # reading it whole will say what is wrong
                    save.own_step = read_step(save.weight_set)
        if loss is None:
            return
        for save, position in zip(family, _find_positions(family, self._job, loss), strict=True):
            save.position = position
            save.is_stale = position is not None and loss.find_attempt_at(position) is not loss
        for save in _find_left_over(family, self._job, loss):
            save.is_stale = True

    def _is_good(self, save: Save) -> bool:
        if self._is_known_unfit(save):
            save.detail = "too late, and not read"
            return False
        self._read(save)
        return save.state is State.GOOD

    def _is_known_unfit(self, save: Save) -> bool:
        """Whether it was saved after its loss had left its course."""
        if self._loss is None or save.position is None:
            return False
        loss = self._loss.find_attempt_at(save.position, save.is_stale)
        unfit_from = loss.first_unfit_step
        return loss.has_diverged and unfit_from is not None and save.position >= unfit_from

    def _read_latest(self, family: list[Save]) -> Save | None:
        """The newest of a family that the latest attempt finished. The verdict rests on these."""
        for save in reversed(family):
            if not save.is_stale:
                self._read(save)
            if not (save.is_stale or save.state is State.UNFINISHED or self._has_vanished(save)):
                return save
        return None

    def _read_spare(self) -> None:
        """First what a restart would load by default, and then the nearest to the answer."""
        for save in self.iter_named_as_latest():
            self._read(save)
        here = self.all.index(self.restart) if self.restart else 0
        distances = {save: abs(index - here) for index, save in enumerate(self.all)}
        unread = sorted((s for s in self.all if not s.is_read), key=distances.__getitem__)
        budget = _SPARE_BYTES
        for save in unread[:_SPARE_COUNT]:
            sizes = map(places.find_listed_size, list_parts(save.weight_set))
            budget -= sum(_measure(save) if size is None else size for size in sizes)
            if budget >= 0:
                self._read(save)

    def iter_named_as_latest(self) -> Iterator[Save]:
        """The checkpoints that `tf.train.latest_checkpoint` gives, for each state file."""
        for name in self.list_state_files():
            if latest := self.find_named_by(name):
                yield latest

    def list_state_files(self) -> list[str]:
        ours = (s for s in self.all if isinstance(s.weight_set, Checkpoint) and not s.is_export)
        wanted = set(map(_locate_state_file, ours))
        return sorted(wanted.intersection(self._job.others))

    def find_named_by(self, state_file: str) -> Save | None:
        named = find_named_by_state(Source(self._job.locate(state_file)))
        name = named and _name_as_loaded(make_relative(named.place, self._job.folder), named)
        return next((save for save in self.all if save.name == name), None)

    def _has_vanished(self, save: Save) -> bool:
        """A running job deletes its old checkpoints."""
        return save.state is State.DAMAGED and has_vanished(save.weight_set)

    def _read(self, save: Save) -> None:
        if save.is_read:
            return
        save.is_read, save.detail = True, ""
        if _TEMPORARY.search(save.name) or self._lacks_index_yet(save):
            save.state, save.detail = State.UNFINISHED, "its save has not ended"
            return
        try:
            self._judge_content(save)
        except Trouble as trouble:
            if has_vanished(save.weight_set):
                save.state = State.DAMAGED
            else:
                save.detail = trouble.cause
                self.not_seen.append(f"{save.name}: {trouble.cause}")

    def _lacks_index_yet(self, save: Save) -> bool:
        """TensorFlow writes the shards, then the index, and then names it in the state file."""
        if save.weight_set.place in list_parts(save.weight_set):
            return False
        base, state = save.name.rpartition("/")[2], _locate_state_file(save)
        if state not in self._job.others:
            return save is self._families[save.family][-1]
        return f'{base}"'.encode() not in Source(self._job.locate(state)).read()

    def _judge_content(self, save: Save) -> None:
        files = [part for part in list_parts(save.weight_set) if not places.is_url(part)]
        versions = {file: atomic.Version.of(file) for file in files}
        result = save.weight_set.verify(finite=True)
        if result.damage and _is_being_written(versions):
            save.state, save.detail = State.UNFINISHED, "it is being written"
        elif result.damage:
            save.state, save.detail = State.DAMAGED, result.damage[0].fault
        elif result.not_seen:
            raise Trouble(result.not_seen[0])
        elif ruined := describe_ruined(save.weight_set, result.not_finite or ()):
            save.state, save.detail = State.NOT_FINITE, ruined
        else:
            save.state, save.detail = self._judge_finite(save)
        if not result.damage:
            save.own_step = read_step(save.weight_set)
        if save.state in (State.NOT_FINITE, State.EXPLODED) and not self._is_known_unfit(save):
            save.is_stale |= self._may_be_abandoned(save)

    def _judge_finite(self, save: Save) -> tuple[State | None, str]:
        """The loss decides where it can. Where it cannot, the size of the weights may."""
        if self._is_known_unfit(save):
            return State.EXPLODED, ""
        loss, position = self._loss, save.position
        if loss is None:
            return _judge_by_size(save)
        left = loss.course.left
        last_usual = int(loss.steps[left - 1]) if left else -1
        is_covered = left is None or (position is not None and position <= last_usual)
        is_suspect = left is not None or self._may_be_abandoned(save)
        if is_suspect and (huge := describe_huge_kernel(save.weight_set)):
            return State.EXPLODED, huge
        if loss.has_risen and not is_covered and not save.is_stale:
            return None, "finite, but perhaps saved after the loss rose"
        drifted_from = loss.course.drifted_from
        is_before_drift = drifted_from is None or (
            position is not None and position <= loss.steps[drifted_from]
        )
        if not is_before_drift and not save.is_stale:
            return None, "finite, but perhaps saved after the loss drifted"
        return _judge_by_size(save) if _is_beyond_log(save, loss) else (State.GOOD, "")

    def _may_be_abandoned(self, save: Save) -> bool:
        """Whether an earlier attempt had diverged by this step, and could have left the file."""
        position = save.position
        return position is not None and any(position in steps for steps in self._abandoned)

    @cached_property
    def _abandoned(self) -> list[range]:
        """The steps in which each earlier attempt was off its course."""
        series = self._loss.series if self._loss else None
        if series is None:
            return []
        earlier = (
            Loss(series.cut_after(n)) for n in range(len(series.attempts) - 1)[-_MAX_EARLIER:]
        )
        diverged = (loss for loss in earlier if loss.has_diverged)
        return [range(loss.first_unfit_step or 0, loss.last_step + 1) for loss in diverged]


def _judge_by_size(save: Save) -> tuple[State | None, str]:
    """The state of a finite checkpoint that no loss speaks for."""
    huge = describe_huge_kernel(save.weight_set)
    return (None, f"finite, but {huge}") if huge else (State.GOOD, "")


def _is_beyond_log(save: Save, loss: Loss) -> bool:
    if save.position is None:
        return loss.counts_epochs and (save.number or 0) > loss.last_step + 1
    return save.position > loss.last_step


def _find_left_over(family: list[Save], job: Job, loss: Loss) -> Iterator[Save]:
    """The saves beyond the end of the log that are older than its latest attempt.

    The others that lie beyond it are just ahead of a writer that has not flushed yet.
    """
    beyond = [save for save in family if _is_beyond_log(save, loss)]
    if not beyond:
        return
    noted = _read_noted_times(family, job)
    times = {save: noted.get(save) or _find_file_time(save) for save in family}
    # A rerun that overwrites its CSV file leaves no times there, but it saves as well.
    signs_of_life = [times[save] for save in family if save not in beyond]
    signs_of_life += [attempt.points.wall_times[0] for attempt in loss.series.attempts[1:]]
    for save in beyond:
        if any(times[save] + _CLOCK_SECONDS < sign for sign in signs_of_life):
            yield save


def _find_file_time(save: Save) -> float:
    """When a local file was written. Elsewhere it is NaN, which is neither earlier nor later."""
    with suppress(OSError):
        return os.path.getmtime(save.weight_set.place)
    return np.nan


def _name_as_loaded(name: str, weight_set: WeightSet) -> str:
    if isinstance(weight_set, Checkpoint):
        prefix = name.removesuffix(names.INDEX_SUFFIX)
        return re.sub(r"/?(?<![^/])variables/variables$", "", prefix) or "."
    is_folder = any(part.endswith("config.json") for part in weight_set.parts)
    return (name.rpartition("/")[0] or ".") if is_folder else name


def _find_numbers(family: list[str]) -> list[int | None]:
    """The whole number in each name that counts the saves: the first that varies."""
    stems = [KERAS_SUFFIX.sub("", name) for name in family]
    if len(family) == 1:  # resnet50.keras has none
        stems = [re.sub(r"(?i)(?<=[a-z])(?<!epoch)(?<!step)\d+", "", stems[0].rpartition("/")[2])]
    for column in zip_longest(*(re.findall(_NUMBER, stem) for stem in stems), fillvalue=""):
        if all(map(str.isdecimal, column)) and (len(family) == 1 or len(set(column)) > 1):
            return list(map(int, column))
    return [None] * len(family)


def _find_positions(family: list[Save], job: Job, loss: Loss) -> list[int | None]:
    """The step of the loss after which each was saved, as far as that can be told.

    A count is taken for the log's own if it comes near the log's end. Otherwise the log may count
    epochs or samples, and the names may count saves.
    """
    numbers, steps = [save.number for save in family], [save.own_step for save in family]
    first = min(attempt.first_step for attempt in loss.series.attempts)
    last = max(attempt.last_step for attempt in loss.series.attempts)
    limit = _NEAR_THE_END * (last + int(np.diff(loss.steps).max(initial=1)))
    highest_number, highest_step = (max(filter(None, each), default=0) for each in (numbers, steps))
    if all(step in (None, number) for step, number in zip(steps, numbers, strict=True)):
        steps = numbers  # which a damaged one has too
    is_near = last / _NEAR_THE_END < highest_step <= limit
    if is_near and not loss.counts_epochs:
        return steps
    if any(by_time := _find_positions_by_time(family, job, loss)):
        return by_time
    if loss.counts_epochs:
        if None not in numbers and highest_number <= limit:
            offset = 0 if 0 in numbers or first == 1 else 1  # Keras numbers its files from 1
            return [None if number is None else number - offset for number in numbers]
        return list(map(_map_batches_to_epochs(job, loss).get, steps))
    if last / _NEAR_THE_END < highest_number <= limit:
        return numbers
    return steps if 0 < highest_step <= limit else [None] * len(family)


def _read_noted_times(family: list[Save], job: Job) -> dict[Save, float]:
    """A CheckpointManager notes in its state file when it saved each."""
    times: dict[str, float] = {}
    with suppress(Trouble):
        if (file := _locate_state_file(family[0])) in job.others:
            state = read_state(Source(job.locate(file)))
            prefixes = map(places.get_base_name, state.all_model_checkpoint_paths)
            times = dict(zip(prefixes, state.all_model_checkpoint_timestamps, strict=False))
    bases = {save: save.name.rpartition("/")[2] for save in family}
    return {save: times[base] for save, base in bases.items() if base in times}


def _find_positions_by_time(family: list[Save], job: Job, loss: Loss) -> list[int | None]:
    times = _read_noted_times(family, job)
    logged = Points.join([attempt.points for attempt in loss.series.attempts])

    def find_step(save: Save) -> int | None:
        waited = times.get(save, np.nan) - logged.wall_times
        before = np.flatnonzero((waited >= 0) & (waited < _SAVING_SECONDS))
        return int(logged.steps[before[-1]]) if len(before) else None

    return list(map(find_step, family))


def _locate_state_file(save: Save) -> str:
    return f"{save.name.rpartition('/')[0]}/{names.STATE_NAME}".lstrip("/")


def _map_batches_to_epochs(job: Job, loss: Loss) -> dict[int | None, int]:
    """Keras logs each validation twice: by epoch, and by the optimizer's step."""
    by_tag = {(series.run, series.tag): series for series in job.series}
    for (run, tag), series in by_tag.items():
        if tag == "evaluation_loss_vs_iterations" and (run, "epoch_loss") in by_tag:
            batches = series.join_attempts().steps.tolist()
            epochs = by_tag[run, "epoch_loss"].join_attempts().steps.tolist()
            if len(batches) == len(epochs):
                return dict(zip(batches, epochs, strict=True))
    return {}


def _rank_family(family: list[Save]) -> Iterator[tuple[Save, tuple[bool, bool, int, int]]]:
    """Within a family the names give the order, and between families the steps."""
    reached = -1
    for index, save in enumerate(family):
        reached = max(reached, -1 if save.step is None else save.step)
        yield save, (not save.is_stale, not save.is_export, reached, index)


def _measure(save: Save) -> int:
    """The size of a checkpoint on a server that lists no sizes."""
    with suppress(Trouble):
        return sum(weight.size for weight in save.weight_set.inventory.weights)
    return 0


def _is_being_written(versions: dict[str, atomic.Version]) -> bool:
    age = min((abs(each.age_in_seconds) for each in versions.values()), default=_WATCHED_SECONDS)
    try:
        atomic.require_no_open_writer(list(versions))
        time.sleep(max(_WATCHED_SECONDS - age, 0))
        for file, version in versions.items():
            atomic.require_unchanged(file, version)
    except Refused:
        return True
    return False
