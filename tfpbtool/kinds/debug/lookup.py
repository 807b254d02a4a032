"""Finding an op by what a user calls it, and the values that it had."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from tfpbtool.errors import NotFound, Trouble, did_you_mean, listing, plural, warn
from tfpbtool.kinds.debug import finiteness
from tfpbtool.kinds.debug.calls import Call, read_traces_by_call
from tfpbtool.kinds.debug.executions import Executed, read_executions, read_traces
from tfpbtool.kinds.debug.graphs import Op, read_graphs
from tfpbtool.kinds.debug.runs import RECORD_VALUES, Run
from tfpbtool.kinds.debug.stacks import Frame, Stacks
from tfpbtool.schema.generated.debug_event_pb2 import FULL_TENSOR
from tfpbtool.schema.generated.tensor_pb2 import TensorProto
from tfpbtool.schema.tensors import to_array


class GraphOp(NamedTuple):
    """What a question needs of an op. Unlike an `Op`, it keeps no graph in memory."""

    graph_id: str
    graph_name: str
    frame_ids: Sequence[str]
    # For tf.data and a TF1 session, which run ops outside any call: the function's name, or "".
    runs_alone_in: str | None

    @classmethod
    def of(cls, op: Op) -> "GraphOp":
        graph = op.graph
        runs_alone = graph.is_in_dataset or graph.is_top_level
        return cls(graph.id, graph.name, op.frame_ids, graph.python_name if runs_alone else None)


class OpMatch(NamedTuple):
    """A graph op, or with no `op`, the executions of an eager op or a function."""

    run: Run
    name: str
    op: GraphOp | None = None

    def __str__(self) -> str:
        if self.op is None:
            return f"{self.name} (eager)"
        return f"{self.name} in {self.op.graph_name or 'the session'}"


class RecordedOutput(NamedTuple):
    """One value of an op. `call` and `function` are None in a call that never finished."""

    call: int | None
    function: str | None
    time: float  # of the call's end
    mode: int
    tensor: TensorProto  # empty if it was left out


class RecordedValue(NamedTuple):
    """All of one tensor, as FULL_TENSOR records it."""

    name: str
    call: int | None
    tensor: TensorProto

    def as_npy(self) -> bytes:
        """A .npy file. Strings are saved as fixed-width bytes, which load without pickle."""
        array = to_array(self.tensor)
        if array.dtype == object:
            if any(text.endswith(b"\0") for text in array.flat):
                warn(".npy drops the NUL bytes at the end of a string; --json keeps them")
            array = array.astype(bytes)
        out = io.BytesIO()
        np.save(out, array, allow_pickle=False)
        return out.getvalue()


class OpStack(NamedTuple):
    """Where an op was created. One in a branch that was never taken was not `seen_running`."""

    match: OpMatch
    frames: list[Frame]
    seen_running: bool


class OpStacks(NamedTuple):
    """Where each matching op was created."""

    stacks: list[OpStack]
    run_count: int
    with_libraries: bool


def find_op_stacks(
    runs: list[Run], name: str, function: str | None, call: int | None, with_libraries: bool
) -> OpStacks:
    matches = find_ops(runs, split_slot(name)[0], function)
    found = []
    for run, grouped in groupby(matches, lambda match: match.run):
        stacks, of_run = Stacks(run), list(grouped)
        idle = _find_idle(run, of_run)
        for match in of_run:
            frames = stacks.get_frames(frame_ids(match, call))
            found.append(OpStack(match, frames, match.op is None or _get_unit(match) not in idle))
    found.sort(key=lambda stack: not stack.seen_running)
    return OpStacks(found, len(runs), with_libraries)


def _get_unit(match: OpMatch) -> tuple[str, str | None]:
    """What runs as a whole: a graph, or in a session, which runs only what it needs, one op."""
    if match.op is None:
        return "", None
    return match.op.graph_id, None if match.op.graph_name else match.name


def _find_idle(run: Run, matches: Sequence[OpMatch]) -> set[tuple[str, str | None]]:
    """The units of these ops of which the run has neither a call nor a trace."""
    idle = {_get_unit(match) for match in matches if match.op}
    for executed in read_executions(run) if idle else ():
        idle.discard((executed.record.graph_id, None))
    for traces in read_traces(run) if idle else ():
        for graph_id, name, _ in set(traces.keys):
            idle -= {(graph_id, None), (graph_id, name)}
        if not idle:
            break
    return idle


def split_slot(text: str) -> tuple[str, int]:
    """The name and output slot in `Split:1`."""
    match = re.fullmatch(r"(.+):([0-9]{1,9})", text)
    return (match[1], int(match[2])) if match else (text, 0)


def find_ops(runs: list[Run], name: str, function: str | None) -> list[OpMatch]:
    """Graph ops of this name, or else eager ops, or else graph ops of this type."""
    by_name, eager, by_type, known = [], [], [], set()
    for run in runs:
        graphs = [g for g in read_graphs(run).values() if function in (None, g.name)]
        ops = [op for graph in graphs for op in graph.ops.values()]
        executed = {n for e in read_executions(run) for n in (e.record.op_type, e.function) if n}
        by_name += [OpMatch(run, name, GraphOp.of(op)) for op in ops if op.name == name]
        eager += [OpMatch(run, name)] if name in executed and function in (None, "eager") else []
        by_type += [OpMatch(run, op.name, GraphOp.of(op)) for op in ops if op.type == name]
        known |= executed | {word for op in ops for word in (op.name, op.type)}
    if eager and by_type and not by_name:
        names = listing(dict.fromkeys(match.name for match in by_type), 3)
        warn(f"this is the eager {name}; for one in a function, give its name: {names}")
    if found := by_name or eager or by_type:
        return found
    raise NotFound(f"there is no op '{name}'", did_you_mean(name, sorted(known)))


def list_op_names(run: Run) -> Iterator[str]:
    yield from (name for graph in read_graphs(run).values() for name in graph.ops)
    yield from (executed.function or executed.record.op_type for executed in read_executions(run))


def read_executions_of(match: OpMatch) -> Iterator[Executed]:
    every = read_executions(match.run)
    return (e for e in every if match.name in (e.record.op_type, e.function))


def read_recordings(matches: Sequence[OpMatch], slot: int) -> Iterator[RecordedOutput]:
    """Each value of one output of an op, in order. `matches` are that op in each retrace."""
    run, op = matches[0].run, matches[0].op
    if op is None:
        for executed in read_executions_of(matches[0]):
            record = executed.record
            known = slot < len(record.tensor_protos) and executed.find_slot(slot) is not None
            tensor = record.tensor_protos[slot] if known else TensorProto()
            mode = record.tensor_debug_mode
            yield RecordedOutput(executed.call, executed.function, executed.time, mode, tensor)
        return
    wanted = {(match.op.graph_id, match.name, slot) for match in matches if match.op}
    found = ((c, t.trace(index)) for c, key, t, index in read_traces_by_call(run) if key in wanted)
    for number, (call, trace) in enumerate(found, 1):
        if op.runs_alone_in is not None:  # then each run counts as a call
            call = Call(number, op.runs_alone_in or None, call.time)
        yield RecordedOutput(
            call.number, call.function, call.time, trace.tensor_debug_mode, trace.tensor_proto
        )


def find_recorded_op(runs: list[Run], name: str, function: str | None) -> list[list[OpMatch]]:
    """The one op that `name` means, among those with values: for each run, it in each retrace."""
    op_name, slot = split_slot(name)
    matches = find_ops(runs, op_name, function)
    by_op: dict[str, dict[str, list[OpMatch]]] = {}
    for run_name, of_run in groupby(matches, lambda match: match.run.name):
        for match in _keep_with_values(list(of_run), slot):
            by_op.setdefault(str(match), {}).setdefault(run_name, []).append(match)
    if len(by_op) > 1:
        cause = f"{plural(len(by_op), 'op')} match: {listing(by_op)}"
        raise Trouble(cause, "Give the op's name, or choose with --function or --run.")
    if not by_op:
        raise NotFound(f"no value of {matches[0]} is recorded", RECORD_VALUES)
    return list(next(iter(by_op.values())).values())


def _keep_with_values(matches: list[OpMatch], slot: int) -> list[OpMatch]:
    """Those of one run's matches that ran. An eager op is matched only if it did."""
    unseen = {(match.op.graph_id, match.name, slot) for match in matches if match.op}
    for traces in read_traces(matches[0].run) if unseen else ():
        unseen.difference_update(traces.keys)
        if not unseen:
            break
    return [m for m in matches if not m.op or (m.op.graph_id, m.name, slot) not in unseen]


def frame_ids(match: OpMatch, call: int | None) -> Sequence[str]:
    """The op's stack. A graph op has one, from its tracing, and an eager op one for each call."""
    if match.op:
        return match.op.frame_ids
    for executed in read_executions_of(match):
        if call in (None, executed.call):
            return executed.frame_ids
    raise NotFound(f"{match.name} has no call {call}")


def read_full_value(
    runs: list[Run], name: str, function: str | None, call: int | None, iteration: int
) -> RecordedValue:
    """The value of the one op that `name` means, in this call or else its first."""
    recorded, *others = find_recorded_op(runs, name, function)
    if others:
        cause = f"{plural(len(others) + 1, 'run')} have values of {recorded[0]}"
        raise Trouble(cause, "Choose one with --run.")
    last, seen = None, 0
    for recording in read_recordings(recorded, split_slot(name)[1]):
        if recording.mode != FULL_TENSOR:
            raise Trouble("the dump has no full tensor values", RECORD_VALUES)
        last, call = recording.call or last, call or recording.call
        seen += recording.call == call
        if seen == iteration and recording.tensor.dtype:
            return RecordedValue(name, recording.call, recording.tensor)
    if 0 < seen < iteration:
        raise NotFound(f"{recorded[0]} ran {plural(seen, 'time')} in call {call}, not {iteration}")
    raise NotFound(f"{recorded[0]} has no value for call {call}", f"Its last call is {last}.")


class Moment(NamedTuple):
    """An op in one call. In a loop it runs several `times`, and `value` is then the first bad one,
    or else the last. `min` and `max` are over the finite elements of all."""

    run: str
    call: int | None
    value: str
    min: float | None
    max: float | None
    bad: bool | None
    function: str | None
    times: int


class History(NamedTuple):
    """The moments are read as they are used."""

    op: str
    moments: Iterator[Moment]
    run_count: int


def read_op_history(runs: list[Run], name: str, function: str | None) -> History:
    in_runs = find_recorded_op(runs, name, function)
    slot = split_slot(name)[1]
    every = (moment for matches in in_runs for moment in read_moments(matches, slot))
    return History(str(in_runs[0][0]), every, len(in_runs))


def read_moments(matches: Sequence[OpMatch], slot: int) -> Iterator[Moment]:
    """The history of an op in one run. `matches` are that op in each retrace."""
    by_call = groupby(read_recordings(matches, slot), lambda each: (each.call, each.function))
    return (_make_moment(matches[0].run.name, of_call) for _, of_call in by_call)


def _make_moment(run: str, of_call: Iterable[RecordedOutput]) -> Moment:
    kind, times = finiteness.NO_VALUE, 0
    ends: list[float] = []
    for recording in of_call:
        times += 1
        if kind <= finiteness.FINITE:
            shown = recording
            kind = finiteness.classify(recording.mode, recording.tensor)
        if own_ends := finiteness.find_finite_range(recording.mode, recording.tensor):
            ends = [min(*ends, *own_ends), max(*ends, *own_ends)]
    least, greatest = ends or (None, None)
    value = finiteness.describe(shown.mode, shown.tensor)
    bad = finiteness.is_bad(kind)
    return Moment(run, shown.call, value, least, greatest, bad, shown.function, times)
