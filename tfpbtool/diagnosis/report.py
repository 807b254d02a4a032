"""The diagnosis of a job, and of a folder of jobs: the verdict, its reason, and the notes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum
from math import isnan

import numpy as np

from tfpbtool.diagnosis.causes import CauseSearch, LikelyCause, find_learning_rate
from tfpbtool.diagnosis.checkpoints import Save, Saves, State
from tfpbtool.diagnosis.course import Shape
from tfpbtool.diagnosis.jobs import Job, find_jobs, make_relative
from tfpbtool.diagnosis.loss import Loss, choose_loss, find_best_validation
from tfpbtool.diagnosis.values import find_unchanged_layers
from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import SERIAL, Parallelism
from tfpbtool.errors import Trouble, listing, plural
from tfpbtool.files import places
from tfpbtool.kinds.events.log_file import Points

_CUT_OFF = "the last record is cut off"
_FOREIGN_WEIGHTS = (".pt", ".pth", ".ckpt", ".safetensors", ".msgpack")
_NAMED = 3  # files or layers in one sentence
_BACK_AT_START = 0.5  # of the progress is gone, when a restart has restored nothing
_MAX_COMPARED_BYTES = 1 << 28  # of two checkpoints, to look for a layer that never changed


class Health(Enum):
    """The verdict of `diagnose`. Of several jobs, the first of these that any has counts."""

    DIVERGED = "diverged"
    DAMAGED = "damaged"
    UNKNOWN = "unknown"
    HEALTHY = "healthy"


@dataclass
class Diagnosis:
    """What happened to one job. That of a folder of several only has theirs, as `runs`."""

    run: str
    verdict: Health
    reason: str
    loss: Loss | None = None
    learning_rate: Points | None = None
    restart: Save | None = None
    saves: list[Save] = field(default_factory=list)
    causes: list[LikelyCause] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # the notes to read before a restart
    notes: list[str] = field(default_factory=list)
    not_seen: list[str] = field(default_factory=list)
    advice: str | None = None
    runs: "list[Diagnosis]" = field(default_factory=list)

    def as_dict(self) -> dict[str, object]:
        """The keys of the JSON, in the order of the piped columns."""
        loss = self.loss
        source = {"run": loss.series.run, "tag": loss.series.tag} if loss else {}
        restarts = loss.series.list_restarts() if loss else []
        return {
            "verdict": self.verdict.value,
            "reason": self.reason,
            "loss": loss
            and {**source, "left_range": loss.left_step, "not_finite": loss.first_not_finite},
            "restart_from": self.restart and self.restart.name,
            "checkpoints": [
                {"file": save.name, "step": save.step, "state": save.state and save.state.value}
                for save in self.saves
            ],
            "restarts": [{**source, "from": old, "to": new} for old, new in restarts],
            "causes": [cause._asdict() for cause in self.causes],
            "notes": [*self.warnings, *self.notes],
            "not_seen": self.not_seen,
            "advice": self.advice,
            "run": self.run,
            "runs": [each.as_dict() for each in self.runs],
        }


def diagnose(
    loader: Loader,
    folder: str,
    loss_tag: str | None = None,
    data: Sequence[str] = (),
    parallelism: Parallelism = SERIAL,
) -> Diagnosis:
    """Judge the job in a folder, or each of its jobs. `data` is read in place of a job's own."""
    with places.remember_listings(), np.errstate(all="ignore"):
        jobs = find_jobs(loader, folder, loss_tag, parallelism)
        found = [_Examination(job).conclude(loader, data, parallelism) for job in jobs]
    if len(found) == 1:
        return found[0]
    counts = {health: sum(each.verdict is health for each in found) for health in Health}
    verdict = next(health for health in Health if counts[health])
    tally = ", ".join(f"{count} {health.value}" for health, count in counts.items() if count)
    not_seen = [f"{each.run}: {sentence}" for each in found for sentence in each.not_seen]
    return Diagnosis(".", verdict, f"{len(found)} runs: {tally}.", not_seen=not_seen, runs=found)


class _Examination:
    """Joins one job's loss with its checkpoints."""

    def __init__(self, job: Job) -> None:
        self._job = job
        series = choose_loss(job.losses)
        self._loss = Loss(series) if series else None
        self._saves = Saves(job, self._loss)
        # What could hide a divergence or damage, and so stands in the way of `healthy`.
        self._gaps = [*job.unseen, *self._list_lost_events(), *self._saves.not_seen]

    def conclude(self, loader: Loader, data: Sequence[str], parallelism: Parallelism) -> Diagnosis:
        loss, saves = self._loss, self._saves
        verdict, reason = self._decide()
        diagnosis = Diagnosis(
            self._job.name,
            verdict,
            f"{reason[0].upper()}{reason[1:]}.",
            loss,
            find_learning_rate(self._job, loss) if loss else None,
            saves.restart,
            saves.all,
            warnings=[*self._check_state_files(), *self._check_restart()],
            notes=[
                *self._list_damage(),
                *self._describe_loss(),
                *self._describe_validation(),
                *self._list_unchanged(),
            ],
            not_seen=[*self._gaps, *self._list_unread()],
        )
        if verdict is Health.DIVERGED:
            search = CauseSearch(loader, self._job, loss)
            diagnosis.causes = search.find_causes(data, parallelism)
            diagnosis.notes += search.notes
            diagnosis.not_seen += search.not_seen
        diagnosis.advice = self._advise(diagnosis)
        return diagnosis

    def _decide(self) -> tuple[Health, str]:
        loss, latest = self._loss, self._saves.latest
        if loss and loss.has_diverged:
            return Health.DIVERGED, _describe_departure(loss)
        for save in latest:
            if save.state is State.NOT_FINITE:
                return Health.DIVERGED, f"the weights in {save.name} are not finite"
        for save in latest:
            if save.state is State.DAMAGED:
                return Health.DAMAGED, f"the checkpoint {save.name} cannot be read"
        if loss and loss.course.shape is Shape.MAY_RECOVER:
            return Health.UNKNOWN, f"{_describe_departure(loss)}, and may yet recover"
        if loss and loss.course.shape is Shape.DRIFTED:
            start, end = loss.course.earlier, loss.course.end
            return Health.UNKNOWN, f"the loss has drifted from {start:.3g} to {end:.3g}"
        if self._gaps:
            return Health.UNKNOWN, "no fault was found, but not all could be read"
        if doubtful := next((save for save in latest if save.state is None), None):
            return Health.UNKNOWN, f"the checkpoint {doubtful.name} is {doubtful.detail}"
        return self._find_evidence_of_health()

    def _find_evidence_of_health(self) -> tuple[Health, str]:
        loss, has_weights = self._loss, self._saves.restart is not None
        if loss:
            course = f"the loss is on course at {loss.name_step(loss.last_step)}"
            return Health.HEALTHY, course + (", and the weights are finite" if has_weights else "")
        if has_weights:
            return Health.HEALTHY, "the weights are finite; no loss was logged"
        return Health.UNKNOWN, "no loss and no finished checkpoint was found"

    def _list_lost_events(self) -> Iterator[str]:
        """A last record that is cut off is what any job leaves that is running, or was killed."""
        for log in self._job.logs:
            if lost := [damage for damage in log.damage if damage.fault != _CUT_OFF]:
                yield f"{make_relative(log.file, self._job.folder)}: {lost[0].fault}"

    def _list_unread(self) -> Iterator[str]:
        job, saves = self._job, self._saves.all
        if self._loss is None:
            tags = listing(dict.fromkeys(series.tag for series in job.series), _NAMED)
            if tags:
                yield f"a loss: no tag is named like one, among {tags}"
            else:
                yield "a loss: no event file (*tfevents*) or CSVLogger file has a number"
        if foreign := [name for name in job.others if name.endswith(_FOREIGN_WEIGHTS)]:
            yield f"{listing(foreign, 1)}, which are in no format of TensorFlow or Keras"
        elif not saves:
            yield "weights: there is no checkpoint, SavedModel or Keras file"
        if unread := sum(not save.is_read for save in saves):
            yield f"{plural(unread, 'checkpoint')}, which the answer does not need"
        for log in job.logs:
            if any(damage.fault == _CUT_OFF for damage in log.damage):
                yield f"the end of {make_relative(log.file, job.folder)}, which is cut off"

    def _check_state_files(self) -> Iterator[str]:
        restart = self._saves.restart
        for state_file in self._saves.list_state_files():
            named = self._saves.find_named_by(state_file)
            if named is None:
                yield f"latest_checkpoint() finds nothing through {state_file}"
            elif named.state is not State.GOOD:
                how = "ruined" if named.state else "not known to be good"
                yield f"latest_checkpoint() gives {named.name}, which is {how}"
            elif restart and named is not restart and named.family == restart.family:
                yield f"latest_checkpoint() gives {named.name}, and not {restart.name}"

    def _check_restart(self) -> Iterator[str]:
        """Tell of a restart that restored nothing: by its steps, or by where its loss began."""
        attempts = self._loss.series.attempts if self._loss else []
        if len(attempts) < 2 or len(attempts[-2].points.steps) < 2:
            return
        first, new = attempts[0], attempts[-1]
        if new.first_step <= first.first_step:
            yield f"attempt {new.number} began from scratch, at step {new.first_step}"
            return
        before = first.points.values[first.points.steps < new.first_step]
        start, reached = before[0], np.median(before[-_NAMED:])
        again = np.median(new.points.values[:_NAMED])
        if 0 < 2 * reached < start and again > reached + _BACK_AT_START * (start - reached):
            yield (
                f"attempt {new.number} may have begun from scratch: its loss starts at "
                f"{again:.3g}, where {reached:.3g} had been reached"
            )

    def _list_damage(self) -> Iterator[str]:
        for save in reversed(self._saves.all):
            if save.state is State.DAMAGED:
                yield f"{save.name.rpartition('/')[2]}: {save.detail.partition(';')[0]}"

    def _describe_loss(self) -> Iterator[str]:
        loss = self._loss
        if loss is None or loss.course.left is not None:
            return
        if loss.course.shape is Shape.CREPT_UP:
            yield f"the loss ends at {loss.course.end:.3g}, up from {loss.course.earlier:.3g}"
        if loss.first_not_finite is not None:
            count = plural(int(np.count_nonzero(~np.isfinite(loss.values))), "time")
            at = loss.name_step(loss.first_not_finite)
            yield f"the loss was not finite {count}, first at {at}, and came back"

    def _describe_validation(self) -> Iterator[str]:
        loss = self._loss
        found = loss and find_best_validation(self._job.series, loss)
        if not loss or not found:
            return
        series, index = found
        steps, _, values = series.join_attempts()
        if not np.isfinite(values[-1]) and not loss.has_diverged:
            yield f"the validation loss is not finite at {loss.name_step(int(steps[-1]))}"
        step = int(steps[index])
        saves = (s for s in self._saves.all if s.position == step and not s.is_stale)
        kept = next((f", in {s.name}" for s in saves if s.state in (State.GOOD, None)), "")
        yield f"the best validation loss is {values[index]:.3g}, at {loss.name_step(step)}{kept}"

    def _list_unchanged(self) -> Iterator[str]:
        new = self._saves.restart
        alike = (save for save in self._saves.all if new and save.family == new.family)
        old = next((save for save in alike if not save.is_stale), None)
        if not new or not old or old is new or (not old.is_read and _is_costly(new)):
            return
        with suppress(Trouble):  # a note is not worth an error
            if layers := find_unchanged_layers(old.weight_set, new.weight_set):
                yield f"the weights of {listing(layers, _NAMED)} never changed since {old.name}"

    def _advise(self, diagnosis: Diagnosis) -> str | None:
        """The next thing to run, where the report does not settle the matter."""
        loss = self._loss
        if diagnosis.verdict is Health.DIVERGED and not diagnosis.causes:
            if loss and loss.has_diverged and loss.first_not_finite is None:
                return "`tfpbtool scalars` shows what else moved. Try a lower learning rate."
            return "`tfpbtool debug record -- python YOUR_PROGRAM` finds the op that makes it."
        if diagnosis.verdict is Health.UNKNOWN and loss is None and self._job.series:
            return "Name the loss with --loss TAG."
        return None


def _is_costly(save: Save) -> bool:
    size = sum(weight.size for weight in save.weight_set.inventory.weights)
    return places.is_remote(save.weight_set.place) or 2 * size > _MAX_COMPARED_BYTES


def _describe_departure(loss: Loss) -> str:
    left = loss.course.left or 0
    at = loss.name_step(int(loss.steps[left]))
    if not loss.has_risen:
        return f"the loss is {'NaN' if isnan(loss.values[left]) else 'infinite'} from {at}"
    return f"the loss {'left its course' if loss.has_diverged else 'jumped'} at {at}"
