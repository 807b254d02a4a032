"""Linking the bad values of one execution, through whatever has no trace."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.executions import TraceKey
from tfpbtool.kinds.debug.finiteness import NAN, NO_VALUE
from tfpbtool.kinds.debug.graphs import Graph, Graphs, Op, Tensor
from tfpbtool.kinds.debug.nan.model import (
    UNKNOWN_INPUT,
    Descent,
    Flow,
    Input,
    Sink,
    Value,
)

# A tensor of a graph, in the kth run of that graph within the call.
Place = tuple[Graph, Tensor, int]

# The kind of an output that is not in the record at all.
LEFT_OUT = NO_VALUE - 1


@dataclass
class Sources:
    """The bad values that a tensor stands for, and what the search for them could not see."""

    sources: list[Value | Input] = field(default_factory=list)
    guessed: bool = False
    unknown: bool = False  # an argument that no recorded op made
    unbound: list[Graph] = field(default_factory=list)  # arguments of nested calls
    unseen: list[Op] = field(default_factory=list)


class Links:
    """The traces of one call, laid over its graphs."""

    def __init__(
        self,
        graphs: Graphs,
        root: Graph | None,
        kinds: dict[TraceKey, list[int]],
        inputs: Sequence[int],
    ) -> None:
        self.kinds, self.inputs = kinds, inputs
        self.runs: dict[Graph, int] = {}
        for (graph_id, _, _), found in kinds.items():
            self.runs[graphs[graph_id]] = max(self.runs.get(graphs[graph_id], 0), len(found))
        for graph in list(self.runs):  # a branch or body may have no float op of its own
            outer = graph.outer
            while outer and outer.owner and outer not in self.runs and not graph.is_in_dataset:
                self.runs[outer] = self.runs[graph]
                outer = outer.outer
        if root:
            self.runs.setdefault(root, 1)
        self.root = root
        self.functions = sorted(
            (g for g in self.runs if g is not root and not g.owner and not g.is_dataset_function),
            key=lambda graph: graph.position,
        )
        self.values = {
            (key, k): Value(graphs[key[0]].get_op(key[1]), key[2], k, kind)
            for key, found in kinds.items()
            for k, kind in enumerate(found)
            if kind > 0
        }

    def find_sources(self, places: Sequence[Place], loosely: bool = False) -> Sources:
        """The bad values that these tensors hold or stand for.

        `loosely` takes any run of a graph where the right one is a matter of inference.
        """
        found, pending, seen = Sources(guessed=loosely), list(reversed(places)), set()
        while pending:
            if (place := pending.pop()) in seen:
                continue
            seen.add(place)
            graph, (name, slot), k = place
            if kinds := self.kinds.get(key := (graph.id, name, slot)):
                value = self.values.get((key, min(k, len(kinds) - 1)))
                found.sources += [value] if value and value not in found.sources else []
            else:
                pending += self._look_through(place, found, loosely)
        return found

    def find_inputs(self, op: Op, k: int, loosely: bool = False) -> Sources:
        """The bad values that an op read in the kth run of its graph."""
        if op.type != "Placeholder":
            return self.find_sources([(op.graph, tensor, k) for tensor in op.float_inputs], loosely)
        own = Sources()
        found = self.find_sources(list(self._follow_binding(op, k, own, loosely)), loosely)
        found.sources += own.sources
        found.unbound += own.unbound
        found.unknown |= own.unknown
        return found

    def _look_through(self, place: Place, found: Sources, loosely: bool) -> Iterator[Place]:
        graph, (name, slot), k = place
        if (op := graph.ops.get(name)) is None:
            if name in graph.call_sites:
                found.guessed = True
                yield from self.call_results(graph, name, slot, k, loosely)
            elif not graph.placeholders and graph is self.root:  # TensorFlow 2.1 records none
                found.sources += [Input(n) for n, s in enumerate(self.inputs) if s > 0]
        elif op.type == "Placeholder":
            yield from self._follow_binding(op, k, found, loosely)
        elif op.type in op_types.LOOPS:
            yield from self._follow_loop_result(op, slot, k, loosely)
        elif op.type in op_types.BRANCHING:
            for branch in op.inner:
                yield from self._follow_result(
                    branch, slot, self._find_runs_within(branch, graph, k, loosely)
                )
        elif op.type == "IdentityN":
            yield from ((graph, tensor, k) for tensor in op.inputs[slot : slot + 1])
        elif op.type not in op_types.STOPS_BAD_VALUES:
            found.unseen += [op] if op.type != "Identity" else []
            yield from ((graph, tensor, k) for tensor in op.float_inputs)

    def _follow_result(self, graph: Graph, slot: int, runs: Sequence[int]) -> Iterator[Place]:
        return ((graph, tensor, k) for tensor in graph.results[slot : slot + 1] for k in runs)

    def _find_runs_within(self, inner: Graph, outer: Graph, k: int, loosely: bool) -> range:
        """The runs of `inner` that belong to run k of `outer`: all, unless they divide evenly."""
        share, odd = divmod(self.runs.get(inner, 0), self.runs.get(outer, 1))
        return (
            range(self.runs.get(inner, 0)) if odd or loosely else range(k * share, (k + 1) * share)
        )

    def _find_outer_runs(self, inner: Graph, outer: Graph, k: int, loosely: bool) -> range:
        share, odd = divmod(self.runs.get(inner, 1), self.runs.get(outer, 1))
        return (
            range(self.runs.get(outer, 1)) if odd or loosely else range(k // share, k // share + 1)
        )

    def _follow_loop_result(self, loop: Op, slot: int, k: int, loosely: bool) -> Iterator[Place]:
        body = next((graph for graph in loop.inner if graph.is_loop_body), None)
        runs = self._find_runs_within(body, loop.graph, k, loosely) if body else range(0)
        if body and runs and slot < len(body.results):
            uneven = len(runs) * self.runs.get(loop.graph, 1) != self.runs[body]
            yield from self._follow_result(body, slot, runs if uneven else runs[-1:])
        else:  # it never ran, or this is a capture, which passes through
            yield from ((loop.graph, tensor, k) for tensor in loop.inputs[slot : slot + 1])

    def _follow_binding(
        self, placeholder: Op, k: int, found: Sources, loosely: bool
    ) -> Iterator[Place]:
        graph, owner = placeholder.graph, placeholder.graph.owner
        position = graph.placeholders[placeholder]
        if graph.is_dataset_function:
            found.unknown = True
        elif graph is self.root:
            state = self.inputs[position] if position < len(self.inputs) else UNKNOWN_INPUT
            found.sources += [Input(position)] if state > 0 else []
            found.unknown |= state == UNKNOWN_INPUT
        elif owner is None:
            found.unbound.append(graph)
        elif owner.type in op_types.BRANCHING:
            # Branches capture in their own orders, but name a capture after its tensor.
            name = re.sub(r"_\d+$", "", placeholder.name)
            named = [
                t
                for t in owner.inputs
                if any(n.endswith(f"/{t[0]}") for n in (placeholder.name, name))
            ]
            for run in self._find_outer_runs(graph, owner.graph, k, loosely):
                yield from (
                    (owner.graph, t, run)
                    for t in (named if named and not loosely else owner.inputs)
                )
        else:
            yield from self._follow_loop_variable(owner, graph, position, k, loosely)

    def _follow_loop_variable(
        self, loop: Op, graph: Graph, position: int, k: int, loosely: bool
    ) -> Iterator[Place]:
        outer_runs = self._find_outer_runs(graph, loop.graph, k, loosely)
        own_runs = self._find_runs_within(graph, loop.graph, outer_runs[0], loosely)
        body = next((inner for inner in loop.inner if inner.is_loop_body), None)
        is_carried = body is not None and position < len(body.results)
        if body and is_carried and k > own_runs.start:
            # The condition runs once more than the body in each run of the loop.
            yield from self._follow_result(
                body, position, [k - 1 - (graph is not body) * outer_runs[0]]
            )
        if not is_carried or k == own_runs.start or len(outer_runs) > 1:
            inputs = loop.inputs[position : position + 1]
            yield from ((loop.graph, tensor, run) for tensor in inputs for run in outer_runs)

    def call_results(
        self, caller: Graph, site: str, slot: int, k: int, loosely: bool
    ) -> Iterator[Place]:
        """The tensors that an output of a nested call may be.

        Nothing records which function a site calls. Sites are numbered in the order of the calls,
        which is enough if they all call one function, or each calls a new one.
        """
        callees = [graph for graph in self.functions if graph is not caller]
        own = [graph for graph in callees if graph.outer is caller]
        match = re.fullmatch(r"[A-Za-z]+(?:_(\d{1,9}))?", site)
        number = int(match[1] or 0) if match else caller.call_sites.index(site)
        runs = {graph: self._find_runs_within(graph, caller, k, loosely) for graph in callees}
        if not loosely and len(callees) == 1 and len(runs[callees[0]]) > number:
            runs = {callees[0]: runs[callees[0]][number : number + 1]}
        elif not loosely and number < len(own) and all(len(runs[graph]) == 1 for graph in own):
            runs = {own[number]: runs[own[number]]}
        for graph, chosen in runs.items():
            yield from self._follow_result(graph, slot, chosen)

    def order(self, graph: Graph, k: int, position: int) -> tuple[int, ...]:
        """A key that sorts by iteration, then by creation, through all levels of nesting."""
        outer = graph.outer if graph.outer in self.runs else self.root
        if outer is None or graph is self.root or outer.position >= graph.position:
            return k, position
        outer_k = k * self.runs[outer] // self.runs[graph]
        return *self.order(outer, outer_k, graph.position), k, position


def build_opaque_flow(
    op_type: str, inputs: Sequence[int], outputs: Sequence[int], is_call: bool
) -> Flow:
    """The flow of an eager op or untraced call: each bad output comes from every bad input."""
    bad_inputs: list[Value | Input] = [Input(n) for n, s in enumerate(inputs) if s > 0]
    flow = Flow(untraced=is_call)
    if bad_inputs and op_types.writes_variable(op_type):
        flow.writes.append(Sink(None, bad_inputs))
    if bad_inputs and op_type in op_types.INSPECTS:
        flow.guards.append(Sink(None, bad_inputs))
    for slot, kind in enumerate(outputs):
        if kind > 0:
            value = Value(None, slot, 0, kind, (slot,), bad_inputs)
            value.reads_unknown = UNKNOWN_INPUT in op_types.select_float_inputs(op_type, inputs)
            value.reads_unknown_directly = value.reads_unknown
            flow.values.append(value)
            flow.outputs[slot] = [value]
        elif kind == LEFT_OUT and bad_inputs and op_type not in op_types.STOPS_BAD_VALUES:
            flow.outputs[slot] = bad_inputs
            flow.unvalued |= {slot}
    return flow


def build_traced_flow(links: Links, outputs: Sequence[int] | None) -> Flow:
    """The flow of a call. `outputs` has each output's kind, or is None if it never finished."""
    builder = _Builder(links)
    flow = builder.build_flow(outputs or ())
    if outputs is None:
        flow.writes = list(filter(_counts_unfinished, flow.writes + builder.find_last_stops()))
    return flow


def _counts_unfinished(sink: Sink) -> bool:
    """An op that was still to run might have absorbed an infinity, as a softmax does a mask.

    A NaN is seldom absorbed, and is often the very reason that the call raised.
    """
    if not sink.is_presumed or (sink.op and sink.op.type in op_types.ABORTS):
        return True
    return any(isinstance(source, Value) and source.kind & NAN for source in sink.sources)


class _Builder:
    """Builds the Flow of one call from its traces."""

    def __init__(self, links: Links) -> None:
        self.links = links
        self._arguments: dict[tuple[Graph, bool], Sources] = {}
        self.ops = {value: value.op for value in links.values.values() if value.op}
        for sequence, (value, op) in enumerate(self.ops.items()):
            position = op.position + sequence if op.is_lost else op.position
            value.order = links.order(op.graph, value.iteration, position)
        self.values = sorted(self.ops, key=lambda value: value.order)

    def build_flow(self, outputs: Sequence[int]) -> Flow:
        for index, value in enumerate(self.values):
            self._link(value, self.ops[value], self.values[index - 1] if index else None)
        self._cut_circles()
        flow = Flow(self.values, self._find_sinks(lambda op: op_types.writes_variable(op.type)))
        flow.guards = self._find_sinks(self._has_skipped_update)
        flow.yields = self._find_sinks(lambda op: op.graph.is_dataset_function and op.is_result)
        for slot, kind in enumerate(outputs):
            if LEFT_OUT in outputs:  # then the recorded values may belong to any of the slots
                self._add_possible_output(flow, slot, outputs)
            elif kind > 0:
                self._add_output(flow, slot, outputs)
        if max(outputs, default=0) > 0 and not flow.outputs:
            self._add_output(flow, outputs.index(max(outputs)), outputs)
        return flow

    def find_last_stops(self) -> list[Sink]:
        """Where a call that never finished did harm: at a check that aborted it, or in a result.

        A session runs only what is fetched, so there a value that nothing reads is a result.
        """
        root = self.links.root
        stops = self._find_sinks(
            lambda op: op.type in op_types.ABORTS or (op.graph is root and op.is_result)
        )
        fetched = ((value, op) for value, op in self.ops.items() if op.graph.is_top_level)
        return stops + [Sink(op, [value]) for value, op in fetched if not op.readers]

    def _has_skipped_update(self, check: Op) -> bool:
        """Whether this op checks a value for a conditional whose main update then did not run."""
        if check.type not in op_types.INSPECTS:
            return False
        branches = (branch for choice in check.decides for branch in choice.inner)
        update = max(branches, key=lambda branch: branch.write_count, default=None)
        return bool(update and update.write_count and update not in self.links.runs)

    def _link(self, value: Value, op: Op, previous: Value | None) -> None:
        found = self._find_inputs(op, value.iteration)
        if not found.sources and op_types.must_inherit(op.type, value.kind) and not found.unknown:
            loose = self._find_inputs(op, value.iteration, loosely=True)
            found = loose if loose.sources or loose.unknown else found
        is_stored = op_types.handles_containers(op.type) and not op.reads_batch
        if not found.sources and is_stored:
            found.sources, found.guessed = self._stored[:1], True
        if op.is_lost and previous:  # its record is lost, and with it, its inputs
            found.sources, found.guessed = [previous], True
        value.parents = [source for source in found.sources if source is not value]
        value.guessed = found.guessed
        value.reads_unknown = found.unknown
        value.reads_unknown_directly = found.unknown and self._reads_unknown_directly(op, value)
        value.unseen = found.unseen

    def _reads_unknown_directly(self, op: Op, value: Value) -> bool:
        places = ((op.graph, tensor, value.iteration) for tensor in op.float_inputs)
        ways = [self.links.find_sources([place]) for place in places]
        ways = [way for way in ways if way.unknown or way.unbound]
        return not ways or any(
            all(op_types.handles_containers(between.type) for between in way.unseen) for way in ways
        )

    def _find_inputs(self, op: Op, k: int, loosely: bool = False) -> Sources:
        found = self.links.find_inputs(op, k, loosely)
        return self._add_arguments(found, loosely) if not found.sources else found

    def _add_arguments(self, found: Sources, loosely: bool) -> Sources:
        for graph in found.unbound[:1]:
            passed = self._find_passed_to(graph, loosely)
            found.sources += passed.sources
            found.unknown |= passed.unknown
            found.guessed = True
        return found

    def _find_passed_to(self, callee: Graph, loosely: bool) -> Sources:
        """The bad values that may be a nested call's arguments, which are not recorded.

        A tensor that seems to have no reader is likely one. Loosely, any from before the call is.
        """
        if (callee, loosely) not in self._arguments:
            places = [
                place
                for graph, runs in self.links.runs.items()
                if graph is not callee and not graph.is_in_dataset and graph.outer is not callee
                for k in range(runs)
                for place in self._find_spare_tensors(graph, k, loosely)
            ]
            self._arguments[callee, loosely] = self.links.find_sources(places)
        return self._arguments[callee, loosely]

    def _find_spare_tensors(self, graph: Graph, k: int, loosely: bool) -> list[Place]:
        first_readers = (
            ops[0] for (name, _), ops in graph.readers.items() if name in graph.call_sites
        )
        last_call = max((op.position for op in first_readers), default=float("inf"))
        is_function = graph in self.links.functions
        return [
            (graph, tensor, k)
            for op in graph.ops.values()
            for tensor in ((op.name, slot) for slot in range(min(op.output_count, 1000)))
            if op.position < last_call or tensor in graph.results
            if loosely or (tensor not in graph.readers and not graph.owner)
            if tensor not in graph.results
            or (is_function and (graph, tensor, k) not in self._returned)
        ]

    @cached_property
    def _returned(self) -> set[Place]:
        """Results of nested calls that a recorded op reads."""
        return {
            place
            for graph, runs in self.links.runs.items()
            for name, slot in graph.readers
            if name in graph.call_sites
            for k in range(runs)
            for place in self.links.call_results(graph, name, slot, k, loosely=False)
        }

    @cached_property
    def _stored(self) -> list[Value | Input]:
        return [
            s
            for sink in self._find_sinks(lambda op: op_types.stores(op.type))
            for s in sink.sources
        ]

    def _find_sinks(self, is_wanted: Callable[[Op], bool]) -> list[Sink]:
        """The wanted ops that a bad value reaches."""
        sinks = []
        for graph, runs in self.links.runs.items():
            for op in filter(is_wanted, graph.ops.values()):
                sources = dict.fromkeys(
                    s for k in range(runs) for s in self._find_inputs(op, k).sources
                )
                if sources:
                    sinks.append(Sink(op, list(sources), self._is_presumed(op, runs)))
        return sinks

    def _is_presumed(self, op: Op, runs: int) -> bool:
        places = ((op.graph, tensor, k) for k in range(runs) for tensor in op.float_inputs)
        ways = (self.links.find_sources([place]) for place in places)
        return all(
            any(op_types.is_traced_float(between.type, reads_float=True) for between in way.unseen)
            for way in ways
            if way.sources or way.unbound
        )

    def _follow_result(self, slot: int, count: int, loosely: bool = False) -> Sources:
        root = self.links.root
        if root is None or slot >= len(results := root.results[-count:]):
            return Sources()
        return self.links.find_sources([(root, results[slot], self.links.runs[root] - 1)], loosely)

    def _add_possible_output(self, flow: Flow, slot: int, outputs: Sequence[int]) -> None:
        if sources := self._follow_result(slot, len(outputs)).sources:
            flow.outputs[slot] = sources
            flow.unvalued |= {slot} if max(outputs) <= 0 else set()

    def _add_output(self, flow: Flow, slot: int, outputs: Sequence[int]) -> None:
        found = self._follow_result(slot, len(outputs))
        if not found.sources and not found.unknown:
            found = self._follow_result(slot, len(outputs), loosely=True)
        if not found.sources:  # records are lost or filtered, or an argument is handed back
            value = Value(None, slot, 0, outputs[slot], (2**62, slot), guessed=True)
            value.parents = [] if found.unknown or found.unseen else [*self.values[-1:]]
            value.reads_unknown, value.unseen = found.unknown, found.unseen
            value.reads_unknown_directly = found.unknown
            flow.values, found.sources = [*flow.values, value], [value]
        flow.outputs[slot] = found.sources

    def _cut_circles(self) -> None:
        """Cut each circle that guesses have closed, at the op likeliest to have made the value."""
        grounded = Descent(self.values)
        grounded.follow(
            v for v in self.values if not v.parents or any(isinstance(p, Input) for p in v.parents)
        )
        for value in sorted(
            self.values, key=lambda v: (not v.guessed, self.ops[v].type in op_types.MAKES_NO_NAN)
        ):
            if value not in grounded.reached:
                value.parents = []
                grounded.follow([value])
