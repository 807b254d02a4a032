"""Dynamic loss scaling: the updates that it skips, and the outputs that it leaves unread.

A skipped update does no harm, unless the program never gets over it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.executions import read_executions
from tfpbtool.kinds.debug.nan.gradients import is_gradient
from tfpbtool.kinds.debug.nan.model import BadExecution, Called, Input, Value
from tfpbtool.kinds.debug.nan.scan import Scan
from tfpbtool.kinds.debug.stacks import (
    Frame,
    Stacks,
    find_phase,
    is_in_backprop,
    is_in_loss_scaler,
    scales_loss,
)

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


class Round(NamedTuple):
    """The eager checks of one step that found a bad value, and whether a write came next."""

    failed: list[BadExecution]
    ends_in_write: bool


def is_scaler_check(step: BadExecution, frames: Callable[[FrameIds], Sequence[Frame]]) -> bool:
    """Whether an eager op is Keras's test of a gradient, or does the same by hand.

    A gradient that other ops read as well was mended or used, rather than dropped for the test.
    """
    if step.op_type not in op_types.INSPECTS:
        return False
    if is_in_loss_scaler(frames(step.frame_ids)):
        return True
    tested = (step.producers or {}).values()
    return any(
        slot not in maker.consumed and _comes_from_gradient(maker, slot, frames)
        for maker, slot in tested
    )


def _comes_from_gradient(
    step: BadExecution, slot: int, frames: Callable[[FrameIds], Sequence[Frame]]
) -> bool:
    while not is_in_backprop(frames(step.frame_ids)):
        source = next(iter(step.flow.outputs[slot]), None)
        while isinstance(source, Value):
            if source.op and is_gradient(source.op):
                return True
            source = _get_earlier_parent(source)
        if source is None or not step.producers or source.position not in step.producers:
            return False
        step, slot = step.producers[source.position]
    return True


def _get_earlier_parent(value: Value) -> Value | Input | None:
    """Links that are guessed can form a circle, which going back in order cannot."""
    earlier = (p for p in value.parents if isinstance(p, Input) or p.order < value.order)
    return next(earlier, None)


def find_scaler_checks(scan: Scan, stacks: Stacks) -> list[BadExecution]:
    """The eager ops that found a bad gradient, and so had an update skipped.

    The program's own tests count only if it does update when they pass.
    """
    frames = cache(stacks.get_frames)
    checks = [step for step in scan.steps if is_scaler_check(step, frames)]
    in_keras = [step for step in checks if is_in_loss_scaler(frames(step.frame_ids))]
    if len(in_keras) == len(checks):
        return checks
    passed = (each for each in _read_rounds(scan, stacks, checks) if not each.failed)
    return checks if any(each.ends_in_write for each in passed) else in_keras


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


def _read_rounds(scan: Scan, stacks: Stacks, checks: list[BadExecution]) -> Iterator[Round]:
    """A step shows as a round of checks, which a write to a variable or the next gradient ends."""
    frames = cache(stacks.get_frames)
    by_position = {step.position: step for step in checks}
    sites = {step.frame_ids for step in checks}
    failed: list[BadExecution] | None = None  # None between rounds
    for executed in read_executions(scan.run):
        op_type = executed.record.op_type
        if op_type in op_types.INSPECTS:
            site = tuple(executed.frame_ids)
            if site in sites or is_in_loss_scaler(frames(site)):
                failed = failed or []
                failed += filter(None, [by_position.get(executed.position)])
        elif failed is not None:
            graph = scan.graphs.get(executed.record.graph_id)
            writes = any(
                map(op_types.writes_variable, graph.nested_op_types if graph else [op_type])
            )
            if writes or executed.function or is_in_backprop(frames(tuple(executed.frame_ids))):
                yield Round(failed, writes)
                failed = None
    if failed is not None:
        yield Round(failed, ends_in_write=False)


def _find_eager_stall(scan: Scan, stacks: Stacks, checks: list[BadExecution]) -> Stall:
    rounds = [each.failed for each in _read_rounds(scan, stacks, checks)]
    earlier = max((number for number, bad in enumerate(rounds, 1) if not bad), default=0)
    return Stall([step for bad in rounds[earlier:] for step in bad], len(rounds) - earlier, earlier)


class LossScalingOutputs:
    """Knows the scaled loss, and the gradients that a tape takes along with the checked ones."""

    def __init__(self, frames: Callable[[FrameIds], Sequence[Frame]]) -> None:
        self._frames = cache(frames)
        self._checked_tapes: set[FrameIds] = set()
        self._checked_sites: set[FrameIds] = set()  # of ops that unscale a tape's gradients

    def note_check(self, check: BadExecution) -> None:
        """Remember the tape whose gradient a loss scaler has found to be bad."""
        step, sites = check, []
        while not (tape := self._find_tape(step)) and step.producers:
            sites.append(step.frame_ids)
            step = step.makers[0]
        if tape:
            self._checked_tapes.add(tape)
            self._checked_sites.update(sites)

    def includes(self, step: BadExecution) -> bool:
        if step.frame_ids in self._checked_sites:  # Python's `all` stops at the first bad one
            return True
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
