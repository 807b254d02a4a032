"""Dynamic loss scaling: the updates that it skips, and the outputs that it leaves unread.

A skipped update does no harm, unless the program never gets over it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.executions import read_executions
from tfpbtool.kinds.debug.nan.model import BadExecution, Called
from tfpbtool.kinds.debug.nan.scan import Scan
from tfpbtool.kinds.debug.stacks import Frame, Stacks, find_phase, is_in_loss_scaler, scales_loss

# A loss scale that has once worked needs to be halved only once or twice in a row.
_SKIPS_THAT_PROVE = 5

FrameIds = tuple[str, ...]


class Stall(NamedTuple):
    """A run's last steps, of which `skipped` in a row made no update. `earlier` came before."""

    steps: list[BadExecution]
    skipped: int
    earlier: int

    @property
    def is_eager(self) -> bool:
        """Then its steps are the scaler's checks, rather than whole calls."""
        return self.steps[-1].op_type in op_types.INSPECTS

    @property
    def is_proven(self) -> bool:
        return self.skipped >= (_SKIPS_THAT_PROVE if self.earlier else 1)


def find_scaler_checks(scan: Scan, stacks: Stacks) -> list[BadExecution]:
    """The eager IsFinite ops by which a loss scaler found a bad gradient."""
    inspecting = (step for step in scan.steps if step.op_type in op_types.INSPECTS)
    return [step for step in inspecting if is_in_loss_scaler(stacks.get_frames(step.frame_ids))]


def find_stall(scan: Scan, stacks: Stacks, checks: list[BadExecution]) -> Stall | None:
    """The skipped updates that a run ended in, if they show that it was not going to recover."""
    stalls = list(_find_stalls_of_functions(scan, stacks))
    if checks:
        stalls.append(_find_eager_stall(scan, stacks, checks))
    return next((stall for stall in stalls if stall.is_proven), None)


def _find_stalls_of_functions(scan: Scan, stacks: Stacks) -> Iterator[Stall]:
    skipping: dict[str, list[BadExecution]] = defaultdict(list)
    for step in scan.steps:
        if step.flow.guards:
            skipping[step.op_type].append(step)
    if not skipping:
        return
    traces: dict[object, dict[str, Called]] = defaultdict(dict)
    for op_type, called in scan.calls.items():
        phase = find_phase(stacks.get_frames(called.frame_ids))  # all phases share one name
        traces[called.function, phase][op_type] = called
    for calls in traces.values():
        since = max(called.last_unskipped_time for called in calls.values())
        last = [step for op_type in calls for step in skipping[op_type] if step.time > since]
        last.sort(key=lambda step: step.time)
        yield Stall(last, len(last), sum(called.count for called in calls.values()) - len(last))


def _find_eager_stall(scan: Scan, stacks: Stacks, checks: list[BadExecution]) -> Stall:
    """A step shows as a round of checks, which the scaler's next write to a variable ends."""
    failed = {step.position: step for step in checks}
    rounds: list[list[BadExecution]] = []
    is_in_round = False
    for executed in read_executions(scan.run):
        op_type = executed.record.op_type
        if op_types.writes_variable(op_type):
            is_in_round = False
        elif op_type in op_types.INSPECTS and is_in_loss_scaler(
            stacks.get_frames(executed.frame_ids)
        ):
            if not is_in_round:
                rounds.append([])
            is_in_round = True
            if executed.position in failed:
                rounds[-1].append(failed[executed.position])
    earlier = max((number for number, bad in enumerate(rounds, 1) if not bad), default=0)
    return Stall([step for bad in rounds[earlier:] for step in bad], len(rounds) - earlier, earlier)


class LossScalingOutputs:
    """Knows the scaled loss, and the gradients that a tape takes along with the checked ones."""

    def __init__(self, frames: Callable[[FrameIds], Sequence[Frame]]) -> None:
        self._frames = cache(frames)
        self._checked_tapes: set[FrameIds] = set()

    def note_check(self, check: BadExecution) -> None:
        """Remember the tape whose gradient a loss scaler has found to be bad."""
        step = check
        while not (tape := self._find_tape(step)) and step.producers:
            step = step.makers[0]
        if tape:
            self._checked_tapes.add(tape)

    def includes(self, step: BadExecution) -> bool:
        if self._checked_tapes and self._find_tape(step) in self._checked_tapes:
            return True
        return self._overflows_by_scaling(step)

    def _overflows_by_scaling(self, step: BadExecution) -> bool:
        """Whether this is a scaled loss that was finite before. The scale's cast can overflow."""
        makers = step.makers
        if step.op_type != "Mul" or any(maker.producers for maker in makers):
            return False
        return all(scales_loss(self._frames(each.frame_ids)) for each in (step, *makers))

    def _find_tape(self, step: BadExecution) -> FrameIds:
        """The stack of the call of `tape.gradient` that ran this step. Empty if none did."""
        for depth, frame in enumerate(self._frames(step.frame_ids)):
            if frame.is_in("imperative_grad.py"):
                return step.frame_ids[:depth]
        return ()
