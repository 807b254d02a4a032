"""Deciding, while the program runs, that a bad value in any of its runs has done harm.

A bad result that nothing has read is harmful in a finished dump. In a growing one it may be a mask
whose use is still to come, and an infinity that an eager op stores may be a mask or a "best loss
so far". Such a *suspect* counts only once the program has come by the same line again, later on.

A value that spoils only a figure lets the program go on, since a graver fault may follow.
"""

import time
from collections import Counter
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from tfpbtool.errors import Unreadable, warn
from tfpbtool.kinds.debug.executions import Executed
from tfpbtool.kinds.debug.finiteness import NAN
from tfpbtool.kinds.debug.nan.loss_scaling import LossScalingOutputs, is_scaler_check
from tfpbtool.kinds.debug.nan.model import BadExecution, Sink
from tfpbtool.kinds.debug.op_types import writes_variable
from tfpbtool.kinds.debug.recording.folder import Notes
from tfpbtool.kinds.debug.recording.live_scan import LiveScan
from tfpbtool.kinds.debug.stacks import (
    Frame,
    Stacks,
    VariableRole,
    find_variable_role,
    keeps_a_figure,
)

_SUSPECT_SECONDS = 2
_LONG_CALL_SECONDS = 2
_TURN_SECONDS = 0.5
_SKIPS_IN_A_ROW = 50  # by then, halving has brought any loss scale down to 1

# An op type, and the ids of the stack frames that ran it.
Site = tuple[str, ...]


class RunWatch:
    """Follows the run in one folder."""

    def __init__(self, folder: Path) -> None:
        self._scan = LiveScan(folder)
        self._pending: Iterator[Executed] = iter(())
        self._judged_steps = 0
        self._suspects: dict[Site, list[BadExecution]] = {}
        self._skips = Counter[str]()  # of each function's latest calls
        self._stacks = Stacks(self._scan.run)
        self._read_frames = cache(self._read_frames_afresh)
        self._set_variables: set[int] = set()
        self._is_training = False  # it has changed a variable in some way other than to sum
        self._leftovers = LossScalingOutputs(self._read_frames)
        self._last_call = time.monotonic()
        self.is_behind = False

    def sees_harm(self, flushed_bytes: int) -> bool:
        if not self.is_behind:
            self._pending = self._scan.read_on(flushed_bytes)
        deadline = time.monotonic() + _TURN_SECONDS
        for executed in self._pending:
            if self._shows_harm(executed):
                return True
            self.is_behind = time.monotonic() > deadline
            if self.is_behind:
                return False
        self.is_behind = False
        return self._long_call_shows_harm()

    def _shows_harm(self, executed: Executed) -> bool:
        is_call = executed.function is not None
        steps = self._take_new_steps()
        self._is_training = self._is_training or self._changes_variable(executed)
        if is_call:
            self._last_call = time.monotonic()
            if self._is_stuck(executed.record.op_type, steps):
                return True
        if not steps and not self._suspects:
            return False
        site = (executed.record.op_type, *executed.frame_ids)
        for step in steps:
            if self._ruins(step) and (is_call or _reads_nan(step)):
                return True
            if _find_writes(step) or step.list_results():
                self._suspects.setdefault(site, []).append(step)
            if is_scaler_check(step, self._read_frames):
                self._leftovers.note_check(step)
                for maker, slot in (step.producers or {}).values():
                    maker.consumed += (slot,)  # an overflow that is caught on purpose
        return self._has_stayed_harmful(site, executed.time)

    def _is_stuck(self, function: str, steps: list[BadExecution]) -> bool:
        """Whether a function keeps skipping its update."""
        is_skipped = any(step.flow.guards for step in steps)
        self._skips[function] = self._skips[function] + 1 if is_skipped else 0
        return self._skips[function] >= _SKIPS_IN_A_ROW

    def _changes_variable(self, executed: Executed) -> bool:
        """The first eager assignment to a variable only makes it."""
        record = executed.record
        if record.op_type == "AssignVariableOp":
            is_new = self._set_variables.isdisjoint(record.input_tensor_ids[:1])
            self._set_variables.update(record.input_tensor_ids[:1])
            return not is_new
        graph = self._scan.graphs.get(record.graph_id)
        op_types = graph.nested_op_types if graph else {record.op_type}
        return any(map(writes_variable, op_types - {"AssignAddVariableOp"}))

    def _ruins(self, step: BadExecution) -> bool:
        """Whether a step writes a bad value to a variable, after which nothing worse can come."""
        for sink in _find_writes(step):
            op_type = sink.get_type(step.op_type)
            if writes_variable(op_type):
                stack = self._read_frames(step.get_write_frame_ids(sink))
                is_metric = find_variable_role(op_type, stack) is VariableRole.METRIC
                if not (is_metric or (self._is_training and keeps_a_figure(op_type, stack))):
                    return True
        return False

    def _read_frames_afresh(self, ids: tuple[str, ...]) -> list[Frame]:
        """The run keeps gaining frames, so its stacks are read again where one is missing."""
        if not self._stacks.has_frames(ids):
            self._stacks = Stacks(self._scan.run)
        return self._stacks.get_frames(ids)

    def _has_stayed_harmful(self, site: Site, now: float) -> bool:
        """Whether a suspect from here is old enough, and still does harm."""
        suspects = self._suspects.get(site)
        while suspects and suspects[0].time < now - _SUSPECT_SECONDS:
            step = suspects.pop(0)
            is_result = step.list_results() and not self._leftovers.includes(step)
            if self._ruins(step) or (is_result and not self._is_training):
                return True
        if suspects == []:
            del self._suspects[site]
        return False

    def _long_call_shows_harm(self) -> bool:
        """A loop inside one function, or a TF1 session, records traces but no call."""
        if time.monotonic() - self._last_call < _LONG_CALL_SECONDS:
            return False
        self._scan.read_unfinished()
        self._last_call = time.monotonic()
        return any(map(self._ruins, self._take_new_steps()))

    def _take_new_steps(self) -> list[BadExecution]:
        steps = self._scan.steps[self._judged_steps :]
        self._judged_steps += len(steps)
        return steps


def _find_writes(step: BadExecution) -> list[Sink]:
    """A call's traces may be read in two parts, and either may lack the op that absorbs a mask."""
    return [sink for sink in step.flow.writes if not sink.is_presumed]


def _reads_nan(step: BadExecution) -> bool:
    producers = (step.producers or {}).values()
    return any(value.kind & NAN for maker, _ in producers for value in maker.flow.values)


class Watch:
    """Follows every run of a recording.

    It reads each byte once. `is_behind` says that there is more to read at once.
    """

    def __init__(self, folder: Path, notes: Notes) -> None:
        self._folder, self._notes = folder, notes
        self._runs: dict[str, RunWatch] = {}
        self._unreadable: set[str] = set()
        self.is_behind = False

    def sees_harm(self) -> bool:
        """Read on for a moment."""
        self.is_behind = False
        for name, flushed_bytes in self._notes.read_flushed().items():
            if name in self._unreadable:
                continue
            try:
                if self._run_sees_harm(name, flushed_bytes):
                    return True
            except (Unreadable, OSError) as error:
                warn(f"a run is not watched any more: {error}")
                self._unreadable.add(name)
        return False

    def _run_sees_harm(self, name: str, flushed_bytes: int) -> bool:
        if name not in self._runs:
            self._runs[name] = RunWatch(self._folder / name)
        is_harmed = self._runs[name].sees_harm(flushed_bytes)
        self.is_behind |= self._runs[name].is_behind
        return is_harmed
