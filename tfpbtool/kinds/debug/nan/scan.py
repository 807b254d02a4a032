"""One pass over a run, which keeps only the executions that touch a bad value."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.calls import Strays, find_strays
from tfpbtool.kinds.debug.executions import (
    SUFFIX,
    UNFINISHED,
    Executed,
    TraceKey,
    read_executions,
)
from tfpbtool.kinds.debug.finiteness import FINITE, count_values
from tfpbtool.kinds.debug.graphs import Graph, Tensor, read_graphs
from tfpbtool.kinds.debug.nan import fate
from tfpbtool.kinds.debug.nan.flow import LEFT_OUT, Links, build_opaque_flow, build_traced_flow
from tfpbtool.kinds.debug.nan.model import (
    UNKNOWN_INPUT,
    BadExecution,
    Called,
    Flow,
    Update,
)
from tfpbtool.kinds.debug.nan.timeline import CallTraces, TraceTimeline
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.kinds.debug.types import LOST_TO_DAMAGE
from tfpbtool.schema.generated.debug_event_pb2 import FULL_TENSOR

CALLS_LOADED_FUNCTION = "restored_function_body"  # it is traced, but holds no more than that call
DEFAULT_BUFFER = 1000  # events, which TensorFlow's circular buffer keeps unless told otherwise


class RunCounts:
    """What a run holds and what it lacks, as far as a scan has counted.

    `Scan` fills in the counts. The properties hold once it has passed the whole run.
    """

    def __init__(self, run: Run, strays: Strays | None) -> None:
        self.run = run
        self.graphs = read_graphs(run)
        self.timeline = TraceTimeline(run, self.graphs.find_tensor_id_limit(), strays)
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
        traced = {graph.name for graph in self.graphs.values()} - {CALLS_LOADED_FUNCTION}
        names = dict.fromkeys(
            called.function
            for op_type, called in self.calls.items()
            if called.graph_id not in self.graphs or called.function == CALLS_LOADED_FUNCTION
            if "__backward_" not in op_type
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
    """What is known of each eager tensor. Ids are dense, so two bytes each keep millions small."""

    def __init__(self) -> None:
        self._pages: dict[int, array[int]] = defaultdict(lambda: array("h", [UNKNOWN_INPUT]) * 1024)

    def set(self, tensor_id: int, state: int) -> None:
        self._pages[tensor_id >> 10][tensor_id & 1023] = state

    def of(self, ids: Sequence[int]) -> tuple[int, ...]:
        return tuple([self._pages[tensor_id >> 10][tensor_id & 1023] for tensor_id in ids])


class CallShape(NamedTuple):
    """A call's graph, the graphs that its traces are of, and how many are of its own."""

    graph_id: str
    graph_ids: frozenset[str]
    own_count: int


def _find_scalar_slots(executed: Executed, outputs: Sequence[int]) -> tuple[int, ...]:
    """The bad outputs that are known to be single numbers."""
    mode, tensors = executed.record.tensor_debug_mode, executed.record.tensor_protos
    bad = (s for s, kind in enumerate(outputs) if kind > 0 and executed.find_slot(s) is not None)
    return tuple(slot for slot in bad if count_values(mode, tensors[slot]).size == 1)


class Scan(RunCounts):
    """A run's `steps`, and what the pass learnt of how complete the run is."""

    def __init__(self, run: Run, strays: Strays | None = None) -> None:
        super().__init__(run, strays)
        self.steps: list[BadExecution] = []
        self._states = _States()
        self._bad: dict[
            int, tuple[BadExecution, int]
        ] = {}  # the step and slot that made each bad tensor
        self._flows: dict[object, Flow] = {}
        self._closed_steps: dict[Flow, BadExecution] = {}
        self._shapes: set[CallShape] = set()
        self._untraced: set[str] = set()
        self._traced: set[str] = set()
        self._stacks: dict[tuple[str, ...], tuple[str, ...]] = {}  # so that steps share them
        self._updates: dict[tuple[object, ...], Update] = {}  # the next, by variable and stack
        self._last_time = 0.0
        for executed in read_executions(run):
            self._add(executed)
        self._add_unfinished()
        self.has_values |= self.timeline.has_values
        self.mode = self.mode or self.timeline.mode

    def may_mix_calls(self) -> bool:
        """Whether a call with a bad value had traces of another function, or not one of each."""
        called = {each.graph_id for each in self.calls.values()}
        for graph_id, graph_ids, count in self._shapes:
            tensors = self.ran.get(self.graphs[graph_id], ())
            if (graph_ids & called) - {graph_id} or count != len(tensors):
                return True
        return False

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
        is_write = op_types.writes_variable(record.op_type)
        update = self._count_update(executed) if is_write else None
        flow = None
        if touches_bad or (traces and traces.any_bad):
            frame_ids, inputs = tuple(executed.frame_ids), self._states.of(ids)
            flow = self._get_flow(executed, inputs, outputs, traces)
            for position, (producer, slot) in producers.items():
                if is_call or fate.uses_up(record.op_type, inputs[position], outputs, flow):
                    producer.consumed += () if slot in producer.consumed else (slot,)
                if record.op_type in op_types.SELECTS:
                    producer.note_select(drops=not any(outputs))
                if op_types.discards(record.op_type) and not any(outputs):
                    producer.note_masked()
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
                update=update,
            )
            self._keep(step, record.output_tensor_ids)
        self._count(executed, is_skipped=bool(flow and flow.guards))
        for slot, tensor_id in enumerate(record.output_tensor_ids):
            if flow and slot in flow.states:
                self._states.set(tensor_id, flow.states[slot])
            elif tensor_id not in self._bad:
                self._states.set(tensor_id, FINITE)

    def _count_update(self, write: Executed) -> Update:
        key = *write.record.input_tensor_ids[:1], hash(tuple(write.frame_ids))
        update = self._updates.get(key, Update(1, -1))
        self._updates[key] = Update(update.number + 1, write.position)
        return update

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
        scalar_slots = _find_scalar_slots(executed, outputs)
        key = op_type, inputs, outputs, scalar_slots, traces and traces[1:]
        if key not in self._flows:
            flow = self._flows[key] = self._build_flow(executed, inputs, outputs, traces)
            fate.mark_meant(flow, op_type, inputs, scalar_slots)
        return self._flows[key]

    def _build_flow(
        self,
        executed: Executed,
        inputs: tuple[int, ...],
        outputs: tuple[int, ...],
        traces: CallTraces | None,
    ) -> Flow:
        op_type = executed.record.op_type
        if executed.function is None:
            flow = build_opaque_flow(op_type, inputs, outputs, is_call=False)
            fate.note_eager_hiding(flow, op_type, inputs, outputs)
        else:
            kinds = self.timeline.group_by_tensor(traces) if traces else {}
            links = Links(self.graphs, self._find_root(executed, kinds), kinds, inputs)
            self._note_shape(executed.record.graph_id, kinds)
            if traces:
                flow = build_traced_flow(links, outputs)
            else:
                flow = build_opaque_flow(op_type, inputs, outputs, is_call=True)
            fate.note_traced_hidings(flow, links)
        return flow

    def _note_shape(self, graph_id: str, kinds: dict[TraceKey, list[int]]) -> None:
        if graph_id in self.graphs:
            count = sum(len(found) for key, found in kinds.items() if key[0] == graph_id)
            self._shapes.add(CallShape(graph_id, frozenset(key[0] for key in kinds), count))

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
        elif not (flow.values or flow.outputs or flow.may_hide_nan or flow.has_sinks):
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
            fate.mark_meant(flow, name, ())
            self.steps.append(
                BadExecution(flow, None, name, None, self._last_time, traces.offset, None)
            )


def scan_run(run: Run) -> Scan:
    """Scan a run, and again if the calls of several threads turn out to be mixed."""
    scan = Scan(run)
    strays = find_strays(run, scan.graphs) if scan.may_mix_calls() else None
    return Scan(run, strays) if strays else scan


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
