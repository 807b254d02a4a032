"""Deciding, while the program runs, that a bad value in any of its runs has done harm.

A bad result that nothing has read is harmful in a finished dump. In a growing one it may be a mask
whose use is still to come, and an infinity that an eager op stores may be a mask or a "best loss
so far". Such a *suspect* counts only once the program has come by the same line again, later on.
"""

import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tfpbtool.errors import Unreadable, warn
from tfpbtool.kinds.debug.executions import Executed
from tfpbtool.kinds.debug.finiteness import NAN
from tfpbtool.kinds.debug.nan.loss_scaling import LossScalingOutputs
from tfpbtool.kinds.debug.nan.model import BadExecution, Sink
from tfpbtool.kinds.debug.op_types import INSPECTS, writes_variable
from tfpbtool.kinds.debug.recording.folder import Notes
from tfpbtool.kinds.debug.recording.live_scan import LiveScan
from tfpbtool.kinds.debug.stacks import Frame, Stacks, is_in_loss_scaler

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
        self._is_scaler: dict[Site, bool] = {}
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
        if is_call:
            self._last_call = time.monotonic()
            if self._is_stuck(executed.record.op_type, steps):
                return True
        if not steps and not self._suspects:
            return False
        site = (executed.record.op_type, *executed.frame_ids)
        for step in steps:
            if _writes(step) and (is_call or _reads_nan(step)):
                return True
            if _find_writes(step) or step.flow.outputs:
                self._suspects.setdefault(site, []).append(step)
            if step.op_type in INSPECTS and self._is_loss_scaler(site):
                self._leftovers.note_check(step)
                for maker, slot in (step.producers or {}).values():
                    maker.consumed += (slot,)  # an overflow that is caught on purpose
        return self._has_stayed_harmful(site, executed.time)

    def _is_stuck(self, function: str, steps: list[BadExecution]) -> bool:
        """Whether a function keeps skipping its update."""
        is_skipped = any(step.flow.guards for step in steps)
        self._skips[function] = self._skips[function] + 1 if is_skipped else 0
        return self._skips[function] >= _SKIPS_IN_A_ROW

    def _is_loss_scaler(self, site: Site) -> bool:
        if site not in self._is_scaler:
            self._is_scaler[site] = is_in_loss_scaler(self._read_frames(site[1:]))
        return self._is_scaler[site]

    def _read_frames(self, ids: tuple[str, ...]) -> list[Frame]:
        """Looked up afresh, since the run keeps gaining frames."""
        return Stacks(self._scan.run).get_frames(ids)

    def _has_stayed_harmful(self, site: Site, now: float) -> bool:
        """Whether a suspect from here is old enough, and still does harm."""
        suspects = self._suspects.get(site)
        while suspects and suspects[0].time < now - _SUSPECT_SECONDS:
            step = suspects.pop(0)
            is_result = step.flow.outputs.keys() - step.consumed and not step.only_reads_infinity()
            if _find_writes(step) or (is_result and not self._leftovers.includes(step)):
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
        return any(map(_writes, self._take_new_steps()))

    def _take_new_steps(self) -> list[BadExecution]:
        steps = self._scan.steps[self._judged_steps :]
        self._judged_steps += len(steps)
        return steps


def _find_writes(step: BadExecution) -> list[Sink]:
    """A call's traces may be read in two parts, and either may lack the op that absorbs a mask."""
    return [sink for sink in step.flow.writes if not sink.is_presumed]


def _writes(step: BadExecution) -> bool:
    op_types = (sink.op.type if sink.op else step.op_type for sink in _find_writes(step))
    return any(map(writes_variable, op_types))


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
