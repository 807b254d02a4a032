"""One pass over a run, which keeps only the executions that touch a bad value."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.executions import (
    SUFFIX,
    UNFINISHED,
    Executed,
    TraceCursor,
    TraceKey,
    Traces,
    get_key,
    read_executions,
    read_traces,
)
from tfpbtool.kinds.debug.finiteness import FINITE, NO_VALUE
from tfpbtool.kinds.debug.graphs import Graph, Tensor, read_graphs
from tfpbtool.kinds.debug.nan.flow import LEFT_OUT, Links, build_opaque_flow, build_traced_flow
from tfpbtool.kinds.debug.nan.model import (
    BAD_INPUT,
    FINITE_INPUT,
    UNKNOWN_INPUT,
    BadExecution,
    Called,
    Flow,
)
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.kinds.debug.types import LOST_TO_DAMAGE
from tfpbtool.schema.generated.debug_event_pb2 import FULL_TENSOR

_NOT_BAD = np.array([FINITE, NO_VALUE], np.int8).tobytes()

DEFAULT_BUFFER = 1000  # events, which TensorFlow's circular buffer keeps unless told otherwise


class CallTraces(NamedTuple):
    """The tensor id and kind of each trace of a call, sorted by tensor.

    Ops run in parallel, so only the order of one op's traces has meaning.
    """

    offset: int
    ids: bytes
    kinds: bytes

    @property
    def any_bad(self) -> bool:
        return bool(self.kinds.translate(None, _NOT_BAD))


@dataclass
class _Batch:
    """What is worked out once for a batch of traces, the offsets only if a call needs them."""

    traces: Traces
    bad_before: NDArray[np.int64]  # for each record, how many before it are bad
    ids: NDArray[np.int32]
    offsets: NDArray[np.int64] | None = None


class _TracePiece(NamedTuple):
    """The traces of a call that lie in one batch."""

    offset: int
    ids: NDArray[np.int32]
    kinds: NDArray[np.int8]


class Timeline:
    """Gives each call's traces in turn, and counts all that it has passed."""

    def __init__(self, run: Run, tensor_id_limit: int = 0) -> None:
        """Summaries with a tensor id below the limit are known by that, which beats their names."""
        self._cursor = TraceCursor(read_traces(run))
        self._batch: _Batch | None = None
        self._ids: dict[TraceKey, int] = {}
        self._by_tensor_id = np.full(tensor_id_limit, -1, np.int32)
        self._totals = Counter[int]()
        self.keys: list[TraceKey] = []  # each tensor that was traced so far, by its id
        self.traces = 0
        self.has_values = False
        self.mode = 0

    def count_totals(self) -> dict[TraceKey, int]:
        """How many traces each tensor has had."""
        return {self.keys[number]: total for number, total in self._totals.items()}

    def take(self, until: float, needed: bool) -> tuple[int, CallTraces | None]:
        """How many traces there are up to a time, and if `needed` or one is bad, which."""
        spans: list[tuple[_Batch, int, int] | _TracePiece] = []
        taken = 0
        for traces, start, stop in self._cursor.read_until(until):
            batch = self._prepare(traces)
            needed = needed or batch.bad_before[stop] > batch.bad_before[start]
            taken += stop - start
            spans.append((batch, start, stop))
            if len(spans) > 2:  # a very long call must not keep all of its records in memory
                spans[-3] = self._cut_piece(spans[-3])
        if not (needed and taken):
            return taken, None
        return taken, self._sort([self._cut_piece(span) for span in spans])

    def _prepare(self, traces: Traces) -> _Batch:
        if self._batch is None or self._batch.traces is not traces:
            bad_before = np.concatenate([[0], np.cumsum(traces.kinds > 0)])
            self._batch = _Batch(traces, bad_before, self._get_ids(traces))
            numbers, counts = np.unique(self._batch.ids, return_counts=True)
            self._totals.update(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))
            self.mode = self.mode or traces.trace(0).tensor_debug_mode
            self.traces += len(traces.payloads)
            self.has_values = self.has_values or bool((traces.kinds >= 0).any())
        return self._batch

    def _get_ids(self, traces: Traces) -> NDArray[np.int32]:
        given = traces.tensor_ids
        if given is None or not ((given > 0) & (given < len(self._by_tensor_id))).all():
            for key in dict.fromkeys(traces.keys):
                self._get_id(key)
            return np.fromiter(map(self._ids.__getitem__, traces.keys), np.int32, len(traces.keys))
        tensor_ids = given.astype(np.intp)
        for index in np.flatnonzero(self._by_tensor_id[tensor_ids] < 0).tolist():
            if self._by_tensor_id[tensor_ids[index]] < 0:
                self._by_tensor_id[tensor_ids[index]] = self._get_id(get_key(traces.trace(index)))
        return self._by_tensor_id[tensor_ids]

    def _get_id(self, key: TraceKey) -> int:
        if key not in self._ids:
            self._ids[key] = len(self.keys)
            self.keys.append(key)
        return self._ids[key]

    def _cut_piece(self, span: tuple[_Batch, int, int] | _TracePiece) -> _TracePiece:
        if isinstance(span, _TracePiece):
            return span
        batch, start, stop = span
        if batch.offsets is None:
            batch.offsets = batch.traces.find_offsets()
        return _TracePiece(
            int(batch.offsets[start]), batch.ids[start:stop], batch.traces.kinds[start:stop]
        )

    def _sort(self, pieces: list[_TracePiece]) -> CallTraces:
        ids = np.concatenate([piece.ids for piece in pieces])
        kinds = np.concatenate([piece.kinds for piece in pieces])
        order = ids.argsort(kind="stable")
        return CallTraces(pieces[0].offset, ids[order].tobytes(), kinds[order].tobytes())

    def group_by_tensor(self, traces: CallTraces) -> dict[TraceKey, list[int]]:
        """The kinds that each tensor had, one for each time that its op ran."""
        keys, found = self.keys, defaultdict(list)
        ids, kinds = np.frombuffer(traces.ids, np.int32), np.frombuffer(traces.kinds, np.int8)
        for tensor_id, kind in zip(ids.tolist(), kinds.tolist(), strict=True):
            found[keys[tensor_id]].append(kind)
        return dict(found)


class RunCounts:
    """What a run holds and what it lacks, as far as a scan has counted.

    `Scan` fills in the counts. The properties hold once it has passed the whole run.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self.graphs = read_graphs(run)
        self.timeline = Timeline(run, self.graphs.find_tensor_id_limit())
        self.executions = 0
        self.calls: dict[str, Called] = {}  # by op type, which differs for each trace
        self.eager_ops = Counter[str]()
        self.unfinished: list[TraceKey] = []  # the tensors that were traced after the last call
        self.mode = 0
        self.has_values = False
        self.first_traced: int | None = None  # the position of the oldest call that has traces
        self._filtered_eager: set[str] = set()
        self._traces_dropped = False

    @property
    def traces_wrapped(self) -> bool:
        """Whether older traces have left the circular buffer.

        Nothing records the buffer's size, but a file of just the default size gives it away.
        """
        return self._traces_dropped or self.timeline.traces == DEFAULT_BUFFER

    @property
    def executions_wrapped(self) -> bool:
        """Whether older executions have left the circular buffer."""
        same_size = self._traces_dropped and self.executions == self.timeline.traces
        return same_size or self.executions == DEFAULT_BUFFER

    @property
    def was_repaired(self) -> bool:
        """Whether a record stands in for executions or traces that were lost."""
        return self.run.has_noted_loss or LOST_TO_DAMAGE in self.eager_ops

    @property
    def has_lost_traces(self) -> bool:
        return self.traces_wrapped or bool(self.run.find_faults(SUFFIX))

    @property
    def has_lost_events(self) -> bool:
        return self.has_lost_traces or self.executions_wrapped

    @cached_property
    def ran(self) -> dict[Graph, set[Tensor]]:
        """Each graph that has traces, with the tensors that have them."""
        traced: dict[Graph, set[Tensor]] = defaultdict(set)
        for graph_id, name, slot in self.timeline.keys:
            traced[self.graphs[graph_id]].add((name, slot))
        return dict(traced)

    @cached_property
    def op_types(self) -> set[str]:
        """The types of the eager ops, and of those in graphs that ran."""
        return set(self.eager_ops).union(*(graph.op_types for graph in self._ran_or_called))

    @property
    def _ran_or_called(self) -> set[Graph]:
        called = (self.graphs.get(each.graph_id) for each in self.calls.values())
        return {*self.ran, *filter(None, called)}

    @property
    def hides_complex(self) -> bool:
        return self.mode != FULL_TENSOR and bool(self.op_types & op_types.MAKES_COMPLEX)

    @cached_property
    def unrecorded_functions(self) -> list[str]:
        """Functions that were called, but not traced while recording was on.

        TensorFlow builds a tape's backward function without recording it, whenever that is.
        """
        if self.run.find_faults("graphs"):
            return []
        traced = {graph.name for graph in self.graphs.values()}
        names = dict.fromkeys(
            called.function
            for op_type, called in self.calls.items()
            if called.graph_id not in self.graphs and "__backward_" not in op_type
        )
        return [name for name in names if name not in traced]

    @cached_property
    def filtered_types(self) -> set[str]:
        """Op types with float results but no values, which only a filter explains."""
        found = set(self._filtered_eager)
        for graph in self._ran_or_called:
            if graph.is_top_level:  # a session runs only the ops that it needs
                continue
            floats = set(self.ran.get(graph, ()))
            traced = {name for name, _ in floats}
            for op in graph.ops.values():
                reads_float = not floats.isdisjoint(op.float_inputs)
                is_untraced = op.output_count and op.name not in traced
                if is_untraced and op_types.is_traced_float(op.type, reads_float):
                    floats.add((op.name, 0))
                    found.add(op.type)
        return found


class _States:
    """What is known of each eager tensor. Ids are dense, so a byte each keeps millions small."""

    def __init__(self) -> None:
        self._pages: dict[int, bytearray] = defaultdict(lambda: bytearray([UNKNOWN_INPUT]) * 1024)

    def set(self, tensor_id: int, state: int) -> None:
        self._pages[tensor_id >> 10][tensor_id & 1023] = state

    def of(self, ids: Sequence[int]) -> tuple[int, ...]:
        return tuple([self._pages[tensor_id >> 10][tensor_id & 1023] for tensor_id in ids])


class Scan(RunCounts):
    """A run's `steps`, and what the pass learnt of how complete the run is."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self.steps: list[BadExecution] = []
        self._states = _States()
        self._bad: dict[
            int, tuple[BadExecution, int]
        ] = {}  # the step and slot that made each bad tensor
        self._flows: dict[object, Flow] = {}
        self._closed_steps: dict[Flow, BadExecution] = {}
        self._untraced: set[str] = set()
        self._traced: set[str] = set()
        self._stacks: dict[tuple[str, ...], tuple[str, ...]] = {}  # so that steps share them
        self._last_time = 0.0
        for executed in read_executions(run):
            self._add(executed)
        self._add_unfinished()
        self.has_values |= self.timeline.has_values
        self.mode = self.mode or self.timeline.mode

    def was_produced(self, tensor_id: int) -> bool:
        """Whether a recorded execution made this eager tensor."""
        return self._states.of([tensor_id]) != (UNKNOWN_INPUT,)

    def _add(self, executed: Executed) -> None:
        record, is_call = executed.record, executed.function is not None
        self.executions += 1
        self._last_time = executed.time
        self.mode = self.mode or record.tensor_debug_mode
        ids, outputs = record.input_tensor_ids[:], self._get_output_kinds(executed)
        producers = {n: self._bad[i] for n, i in enumerate(ids) if i in self._bad}
        touches_bad = bool(producers) or max(outputs, default=0) > 0
        traces = self._take_traces(executed, touches_bad) if is_call else None
        if record.op_type not in op_types.INSPECTS:
            for producer, slot in producers.values():
                if slot not in producer.consumed:
                    producer.consumed += (slot,)
                if record.op_type in ("Select", "SelectV2"):
                    producer.note_select(drops=not any(outputs))
        flow = None
        if touches_bad or (traces and traces.any_bad):
            frame_ids = tuple(executed.frame_ids)
            flow = self._get_flow(executed, self._states.of(ids), outputs, traces)
            offset = traces.offset if traces else None
            step = BadExecution(
                flow,
                executed.position,
                record.op_type,
                executed.call,
                executed.time,
                offset,
                producers or None,
                self._stacks.setdefault(frame_ids, frame_ids),
            )
            self._keep(step, record.output_tensor_ids)
        self._count(executed, is_skipped=bool(flow and flow.guards))
        for tensor_id in record.output_tensor_ids:
            self._states.set(tensor_id, BAD_INPUT if tensor_id in self._bad else FINITE_INPUT)

    def _count(self, executed: Executed, is_skipped: bool) -> None:
        op_type, function = executed.record.op_type, executed.function
        if function is None:
            self.eager_ops[op_type] += 1
            return
        if op_type not in self.calls:
            self.calls[op_type] = Called(function, executed.record.graph_id, executed.frame_ids)
        called = self.calls[op_type]
        called.count += 1
        called.last_time = executed.time
        if not is_skipped:
            called.last_unskipped_time = executed.time

    def _get_output_kinds(self, executed: Executed) -> tuple[int, ...]:
        kinds, count = executed.list_kinds(), len(executed.record.output_tensor_ids)
        self.has_values = self.has_values or max(kinds, default=-1) >= 0
        if len(kinds) == count:
            return tuple(kinds)
        if executed.record.op_type in op_types.MAKES_FLOATS:
            self._filtered_eager.add(executed.record.op_type)
        # Which slots have values is not known. A bad one is taken to be the first that it can be.
        return (*kinds, *[LEFT_OUT] * count)[:count]

    def _take_traces(self, executed: Executed, needed: bool) -> CallTraces | None:
        function = executed.record.op_type
        count, traces = self.timeline.take(executed.time, needed)
        if count and self.first_traced is None:
            self.first_traced = executed.position
        if count and function not in self._traced:
            self._traces_dropped |= function in self._untraced and not self._has_branches(executed)
            self._traced.add(function)
        elif not count and self.first_traced is None:
            self._untraced.add(function)
        return traces

    def _has_branches(self, executed: Executed) -> bool:
        """Whether the function's ops lie in branches, so that a call may have no traces."""
        graph = self.graphs.get(executed.record.graph_id)
        traced = {key[0] for key in self.timeline.keys}
        return bool(graph and graph.id not in traced and any(op.inner for op in graph.ops.values()))

    def _get_flow(
        self,
        executed: Executed,
        inputs: tuple[int, ...],
        outputs: tuple[int, ...],
        traces: CallTraces | None,
    ) -> Flow:
        op_type = executed.record.op_type
        key = op_type, inputs, outputs, traces and traces[1:]
        if key not in self._flows:
            if traces:
                kinds = self.timeline.group_by_tensor(traces)
                links = Links(self.graphs, self._find_root(executed, kinds), kinds, inputs)
                self._flows[key] = build_traced_flow(links, outputs)
            else:
                self._flows[key] = build_opaque_flow(
                    op_type, inputs, outputs, executed.function is not None
                )
        return self._flows[key]

    def _find_root(
        self, executed: Executed | None, kinds: dict[TraceKey, list[int]]
    ) -> Graph | None:
        """The outermost graph of a call."""
        if executed and executed.record.graph_id in self.graphs:
            return self.graphs[executed.record.graph_id]
        ran = [self.graphs[graph_id] for graph_id in dict.fromkeys(key[0] for key in kinds)]
        named = [graph for graph in ran if executed and graph.name == executed.function]
        outermost = [g for g in ran if g.outer not in ran and not g.is_in_dataset]
        return next(iter(named or outermost), None)

    def _keep(self, step: BadExecution, output_ids: Sequence[int]) -> None:
        """Keep a step, unless it only repeats an earlier one or has nothing to pass on."""
        flow = step.flow
        if not step.producers and not flow.outputs and not flow.guards:
            first = self._closed_steps.setdefault(flow, step)
            if first is not step:
                first.repeats += 1
                return
        elif not (flow.values or flow.writes or flow.outputs or flow.guards):
            return
        self.steps.append(step)
        self._bad.update((output_ids[slot], (step, slot)) for slot in flow.outputs)

    def _add_unfinished(self) -> None:
        _, traces = self.timeline.take(UNFINISHED, needed=True)
        kinds = self.timeline.group_by_tensor(traces) if traces else {}
        self.unfinished = list(kinds)
        if traces and traces.any_bad:
            root = self._find_root(None, kinds)
            flow = build_traced_flow(Links(self.graphs, root, kinds, ()), outputs=None)
            name = root.name if root else ""
            self.steps.append(
                BadExecution(flow, None, name, None, self._last_time, traces.offset, None)
            )


@dataclass
class Coverage:
    """What the scans of a dump's runs saw. `calls` counts those whose ops were recorded."""

    calls: Counter[str] = field(default_factory=Counter)
    eager_ops: int = 0
    session_values: int = 0
    skipped: int = 0  # calls that skipped their update because of a bad value
    filtered: set[str] = field(default_factory=set)
    hides_complex: bool = False

    def add(self, scan: Scan) -> None:
        for called in scan.calls.values():
            if called.function not in scan.unrecorded_functions:
                self.calls[called.function] += called.count
        self.eager_ops += scan.eager_ops.total()
        if any(graph.is_top_level for graph in scan.ran):
            self.session_values += scan.timeline.traces
        self.skipped += sum(step.op_type in scan.calls for step in scan.steps if step.flow.guards)
        self.filtered |= scan.filtered_types
        self.hides_complex |= scan.hides_complex
