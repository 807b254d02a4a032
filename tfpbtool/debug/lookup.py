"""Finding an op by what a user calls it, and the values that it had."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

from tfpbtool.debug.executions import Executed, read_executions
from tfpbtool.debug.graphs import Op, read_graphs
from tfpbtool.debug.runs import Run
from tfpbtool.debug.traces import read_traces
from tfpbtool.errors import NotFound, Trouble, did_you_mean, listing, plural
from tfpbtool.schema.generated.debug_event_pb2 import FULL_TENSOR

_RECORD_VALUES = 'Record with tensor_debug_mode="FULL_TENSOR".'


class Match(NamedTuple):
    """A graph op, or with no `op`, the executions of an eager op or a function."""

    run: Run
    name: str
    op: Op | None = None

    def __str__(self) -> str:
        return f"{self.name} in {self.op.graph.name}" if self.op else f"{self.name} (eager)"


class Recording(NamedTuple):
    call: int | None
    mode: int
    tensor: Any


def split_slot(text: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.+):([0-9]{1,9})", text)
    return (match[1], int(match[2])) if match else (text, 0)


def find_ops(runs: list[Run], name: str, function: str | None) -> list[Match]:
    """Graph ops of this name, or else eager ops, or else graph ops of this type."""
    by_name, eager, by_type, known = [], [], [], set()
    for run in runs:
        graphs = [g for g in read_graphs(run).values() if function in (None, g.name)]
        ops = [op for graph in graphs for op in graph.ops.values()]
        executed = {n for e in read_executions(run) for n in (e.record.op_type, e.function) if n}
        by_name += [Match(run, name, op) for op in ops if op.name == name]
        eager += [Match(run, name)] if name in executed and function in (None, "eager") else []
        by_type += [Match(run, op.name, op) for op in ops if op.type == name]
        known |= executed | {word for op in ops for word in (op.name, op.type)}
    if found := by_name or eager or by_type:
        return found
    raise NotFound(f"there is no op '{name}'", did_you_mean(name, sorted(known)))


def op_names(run: Run) -> Iterator[str]:
    yield from (name for graph in read_graphs(run).values() for name in graph.ops)
    yield from (executed.function or executed.record.op_type for executed in read_executions(run))


def executions_of(match: Match) -> Iterator[Executed]:
    every = read_executions(match.run)
    return (e for e in every if match.name in (e.record.op_type, e.function))


def recordings(match: Match, slot: int) -> Iterator[Recording]:
    """Each value of one output, in order. A call that never finished has no number."""
    if match.op is None:
        for executed in executions_of(match):
            record = executed.record
            known = slot < len(record.tensor_protos) and executed.slot_of(slot) is not None
            tensor = record.tensor_protos[slot] if known else None
            yield Recording(executed.call, record.tensor_debug_mode, tensor)
        return
    calls = [(e.time, e.call) for e in read_executions(match.run) if e.function]
    wanted = match.op.graph.id, match.op.name, slot
    for traces in read_traces(match.run):
        for index in (n for n, key in enumerate(traces.tensors()) if key == wanted):
            trace, owner = traces.trace(index), bisect_left(calls, (traces.times[index],))
            call = calls[owner][1] if owner < len(calls) else None
            yield Recording(call, trace.tensor_debug_mode, trace.tensor_proto)


def frame_ids(match: Match, call: int | None) -> list[str]:
    """A graph op has one stack, from when it was traced. An eager op has one for each call."""
    if match.op:
        return match.op.frame_ids
    for executed in executions_of(match):
        if call in (None, executed.call):
            return executed.frame_ids
    raise NotFound(f"{match.name} has no call {call}")


def full_value(matches: list[Match], slot: int, call: int | None, iteration: int) -> Recording:
    recorded = [match for match in matches if next(recordings(match, slot), None)]
    if len(recorded) > 1:
        cause = f"{plural(len(recorded), 'op')} match: {listing(recorded)}"
        raise Trouble(cause, "Give the op's name, or choose with --function or --run.")
    if not recorded:
        raise NotFound(f"no value of {matches[0]} is recorded", _RECORD_VALUES)
    last, seen = None, 0
    for recording in recordings(recorded[0], slot):
        if recording.mode != FULL_TENSOR:
            raise Trouble("the dump has no full tensor values", _RECORD_VALUES)
        last, call = recording.call or last, call or recording.call
        seen += recording.call == call
        if seen == iteration and recording.tensor is not None:
            return recording
    if 0 < seen < iteration:
        raise NotFound(f"{recorded[0]} ran {plural(seen, 'time')} in call {call}, not {iteration}")
    raise NotFound(f"{recorded[0]} has no value for call {call}", f"Its last call is {last}.")
