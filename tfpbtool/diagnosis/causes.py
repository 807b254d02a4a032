"""Why a run diverged, as far as its learning rate, its data and a debugger dump show."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from tfpbtool.diagnosis.jobs import Job, make_relative
from tfpbtool.diagnosis.loss import Loss, is_learning_rate
from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import Parallelism
from tfpbtool.errors import Trouble, plural
from tfpbtool.files import places
from tfpbtool.kinds.debug.types import is_dump_file
from tfpbtool.kinds.events.log_file import Points
from tfpbtool.kinds.events.scalars import Series

_RATE_JUMP = 3  # times its usual value: enough to explain even a NaN that came with no rise
_RATE_CLIMB = 1.5  # a linear warm-up is always at twice its median so far
_RECENT_VALUES = 10  # of the rate, within which a jump is taken to have led to the rise
_MAX_RECORDS = 10  # that are named as causes


class LikelyCause(NamedTuple):
    """One likely cause, with the `evidence` for it in words."""

    cause: Literal["learning_rate", "bad_record", "op"]
    file: str | None = None
    record: int | None = None
    feature: str | None = None
    step: int | None = None
    evidence: str = ""


def find_learning_rate(job: Job, loss: Loss) -> Points | None:
    """The rate that is logged against the same steps as the loss."""

    def is_on_same_axis(series: Series) -> bool:
        counts_epochs = series.counts_epochs or series.tag.startswith("epoch_")
        return counts_epochs == loss.counts_epochs

    rates = [series for series in job.series if is_learning_rate(series)]
    rates.sort(key=lambda series: (series.run != loss.series.run, len(series.tag)))
    return next((series.join_attempts() for series in rates if is_on_same_axis(series)), None)


class CauseSearch:
    """Looks for the causes of one job's divergence, and keeps what it could not see."""

    def __init__(self, loader: Loader, job: Job, loss: Loss | None) -> None:
        self._loader = loader
        self._job = job
        self._loss = loss if loss and loss.has_diverged else None
        self.notes: list[str] = []
        self.not_seen: list[str] = []

    def find_causes(self, data: Sequence[str], parallelism: Parallelism) -> list[LikelyCause]:
        """The likeliest first. An op that overflows is only the last link of a rise."""
        rate, is_sudden = self._blame_rate()
        records, ops = self._blame_records(data, parallelism), self._blame_op()
        if is_sudden:
            return [*rate, *records, *ops]
        return [*records, *rate, *ops] if self._has_risen else [*records, *ops]

    @property
    def _has_risen(self) -> bool:
        return self._loss is not None and self._loss.has_risen

    def _blame_rate(self) -> tuple[list[LikelyCause], bool]:
        """A rate that the run had not stood before, and whether it came in one jump."""
        loss = self._loss
        if loss is None or loss.left_step is None:
            return [], False
        rate = find_learning_rate(self._job, loss)
        if rate is None:
            self.not_seen.append("the learning rate, which is not logged")
            return [], False
        steps, _, values = rate.take((rate.steps <= loss.left_step) & np.isfinite(rate.values))
        if len(values) < 2:
            return [], False
        recent = max(len(values) - _RECENT_VALUES, 1)
        peak = recent + int(values[recent:].argmax())
        high, previous, usual = values[peak], values[peak - 1], np.median(values[:peak])
        if high <= values[:peak].max() or high < _RATE_CLIMB * usual:
            return [], False
        is_sudden = bool(high >= _RATE_JUMP * previous > 0)
        at = loss.name_step(int(steps[peak]))
        how = f"jumped from {previous:.3g}" if is_sudden else "had climbed"
        evidence = f"the learning rate {how} to {high:.3g} at {at}"
        return [LikelyCause("learning_rate", step=int(steps[peak]), evidence=evidence)], is_sudden

    def _blame_records(self, data: Sequence[str], parallelism: Parallelism) -> list[LikelyCause]:
        """A rare huge value explains any divergence, and a rare NaN only one with no rise."""
        from tfpbtool.kinds.examples.dataset import examine_dataset

        job = self._job
        named = list(data) or [job.locate(name) for name in job.others if _may_be_data(name)]
        report = examine_dataset(self._loader, named, parallelism, allow_partial=True)
        faults = [(each.file, each.fault) for each in [*report.damage, *report.not_seen]]
        faults += [(trouble.file, trouble.cause) for trouble in report.troubles]
        self.not_seen += (f"{make_relative(file, job.folder)}: {why}" for file, why in faults)
        if not report.files:
            self.not_seen.append("the data: no Examples were found; --data names their place")
            return []
        problems = ("huge",) if self._has_risen else ("not_finite", "huge")
        groups = [g for problem in problems for g in report.odd_groups if g.problem == problem]
        if not groups:
            self.notes.append(f"none of {plural(report.records, 'record')} explains it")
            return []
        self.not_seen.append("the order in which the data was read")
        causes = []
        for odd in [odd for group in groups for odd in group.first][:_MAX_RECORDS]:
            file = make_relative(odd.file, job.folder)
            evidence = f"{file}, record {odd.record}: {odd.feature} is {odd.detail}"
            causes.append(LikelyCause("bad_record", file, odd.record, odd.feature, None, evidence))
        return causes

    def _blame_op(self) -> list[LikelyCause]:
        dumps = [name for name in self._job.others if is_dump_file(name)]
        if not dumps:
            return []
        from tfpbtool.kinds.debug.nan.answer import find_nan
        from tfpbtool.kinds.debug.runs import find_runs

        folder = dumps[-1].rpartition("/")[0]  # the newest, since they are named by their times
        try:
            answer = find_nan(find_runs(self._job.locate(folder)))
        except Trouble as trouble:
            self.not_seen.append(f"the dump in {folder or '.'}: {trouble.cause}")
            return []
        if not answer.findings:
            self.notes.append(f"the dump in {folder or '.'} names no op: {answer.reason}")
            return []
        found = answer.findings[0]
        where = (
            f" at {places.get_base_name(found.file_path)}:{found.line}" if found.file_path else ""
        )
        evidence = (
            f"{found.op_type or 'an op that was not recorded'}{where} has the first bad value; "
            f"`tfpbtool debug nan` on {folder or '.'} says more"
        )
        return [LikelyCause("op", found.file_path, step=found.step, evidence=evidence)]


def _may_be_data(name: str) -> bool:
    """By its name, since a look at each file of a job's folder could take long."""
    base = places.get_base_name(name).lower()
    return re.search(r"tf_?rec|\.(tfr|records?)\b|-\d+-of-\d+|^part-\d+", base) is not None
