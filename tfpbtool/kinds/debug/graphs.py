"""The graphs that a run built, their ops, and how they are nested."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from sys import intern

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.op_types import BRANCHING, LOOPS
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.schema.generated.debug_event_pb2 import GraphOpCreation

# An op's name and an output slot.
Tensor = tuple[str, int]

_CONTROL_GRAPH = re.compile(r"_(true|false|body|cond|branch\d+)_\d+(_grad_\d+)*$")

_TENSOR = re.compile(r"([^^].*?)(?::(\d{1,9}))?", re.S)  # `^name` only orders ops


@dataclass(eq=False)
class Op:
    """An op of a graph. `position` is that of its record, an order that is topological."""

    graph: "Graph"
    name: str
    type: str
    position: int
    inputs: Sequence[Tensor] = ()
    output_count: int = 0
    frame_ids: Sequence[str] = ()
    is_lost: bool = False  # it stands in for an op whose record is lost
    inner: list["Graph"] = field(default_factory=list)  # a loop's or conditional's graphs

    @property
    def float_inputs(self) -> Sequence[Tensor]:
        return [] if self.reads_batch else op_types.select_float_inputs(self.type, self.inputs)

    @property
    def readers(self) -> list["Op"]:
        return self.graph.readers_by_name.get(self.name, [])

    @property
    def is_result(self) -> bool:
        return self.type == "Identity" and not self.readers

    @property
    def reads_batch(self) -> bool:
        """Whether it takes data from an iterator. Gradients of conditionals use optionals too."""
        if self.type != "OptionalGetValue":
            return self.type in op_types.READS_DATA
        return self.graph.outermost.fetches_optional and "_grad_" not in self.graph.name

    @cached_property
    def decides(self) -> list["Op"]:
        """The conditionals whose choice rests on this op's boolean result."""
        found, pending, seen = [], [self], {self}
        while pending:
            op = pending.pop()
            for reader in op.readers:
                if reader.type in BRANCHING and reader.inputs[0][0] == op.name:
                    found.append(reader)
                elif reader.type in op_types.COMBINES_BOOLEANS and reader not in seen:
                    seen.add(reader)
                    pending.append(reader)
        return found


@dataclass(eq=False)
class Graph:
    """One traced function, branch or loop body, with its ops by name."""

    id: str
    position: int
    name: str = ""
    time: float = 0.0  # when its tracing began
    fetches_optional: bool = False  # it, or a graph inside it, gets a batch as an optional
    outer: "Graph | None" = None
    owner: Op | None = None  # the loop or conditional that runs it
    ops: dict[str, Op] = field(default_factory=dict, repr=False)
    nested: list["Graph"] = field(default_factory=list, repr=False)  # those whose `outer` it is

    @property
    def is_control_flow(self) -> bool:
        """Whether this is a branch, or a loop's condition or body."""
        return _CONTROL_GRAPH.search(self.name) is not None

    @property
    def is_loop_body(self) -> bool:
        match = _CONTROL_GRAPH.search(self.name)
        return match is not None and match[1] == "body"

    @property
    def loop_depth(self) -> int:
        in_loop = self.owner is not None and self.owner.type in LOOPS
        return in_loop + (self.outer.loop_depth if self.outer else 0)

    @property
    def is_in_loop(self) -> bool:
        return self.loop_depth > 0

    @property
    def is_top_level(self) -> bool:
        """Whether this is the graph around all functions, which only a TF1 session runs."""
        return not self.name and bool(self.ops)

    @property
    def outermost(self) -> "Graph":
        """The function in which this graph was first traced, or else the graph itself."""
        return self.outer.outermost if self.outer and self.outer.name else self

    @property
    def function(self) -> "Graph":
        """The function of which this is a branch or loop, or else the graph itself."""
        return self.outer.function if self.outer and self.owner else self

    @cached_property
    def calls_functions(self) -> bool:
        """Whether it uses the result of a nested call, here or in a branch or loop."""
        return bool(self.call_sites) or any(graph.calls_functions for graph in self.nested)

    @property
    def is_dataset_function(self) -> bool:
        return self.name.startswith(("Dataset_", "tf_data_"))

    @property
    def is_in_dataset(self) -> bool:
        return self.is_dataset_function or (self.outer is not None and self.outer.is_in_dataset)

    @property
    def python_name(self) -> str:
        """The name of its function, without what tf.data puts before that."""
        if self.owner and self.outer:
            return self.outer.python_name
        return re.sub(r"^Dataset_(flat_map|[a-z]+)_", "", self.name)

    @property
    def frame_ids(self) -> Sequence[str]:
        """The stack from which it was traced."""
        return next((op.frame_ids for op in self.ops.values()), [])

    @cached_property
    def op_types(self) -> set[str]:
        return {op.type for op in self.ops.values()}

    @cached_property
    def nested_op_types(self) -> set[str]:
        """The types of its ops, and of those in every graph that was traced inside it."""
        return self.op_types.union(*(graph.nested_op_types for graph in self.nested))

    @cached_property
    def write_count(self) -> int:
        """How many ops write variables, here and in its loops and branches."""
        inner = sum(graph.write_count for op in self.ops.values() for graph in op.inner)
        return inner + sum(op_types.writes_variable(op.type) for op in self.ops.values())

    @cached_property
    def before_data(self) -> set[str]:
        """The ops that run even in the call that finds its iterator exhausted, and so ends."""
        after = {op.name for op in self.ops.values() if op.type == "IteratorGetNext"}
        if not after:
            return set()
        for op in self.ops.values():
            if any(name in after for name, _ in op.inputs):
                after.add(op.name)
        return self.ops.keys() - after

    @cached_property
    def placeholders(self) -> dict[Op, int]:
        """Arguments, then captures, each with its position."""
        found = (op for op in self.ops.values() if op.type == "Placeholder")
        return {op: position for position, op in enumerate(found)}

    @cached_property
    def readers_by_name(self) -> dict[str, list[Op]]:
        readers: dict[str, list[Op]] = {}
        for (name, _), ops in self.readers.items():
            readers.setdefault(name, []).extend(ops)
        return readers

    @cached_property
    def readers(self) -> dict[Tensor, list[Op]]:
        readers: dict[Tensor, list[Op]] = {}
        for op in self.ops.values():
            for tensor in op.inputs:
                readers.setdefault(tensor, []).append(op)
        return readers

    @cached_property
    def results(self) -> list[Tensor]:
        return [(op.name, 0) for op in self.ops.values() if op.is_result]

    @cached_property
    def call_sites(self) -> list[str]:
        """Calls of other functions. They have no records, and show only as dangling inputs."""
        dangling = (name for name, _ in self.readers if name not in self.ops)
        return list(dict.fromkeys(name for name in dangling if "PartitionedCall" in name))

    def get_op(self, name: str) -> Op:
        """The op, or if its record is lost, a stand-in with a type guessed from the name."""
        if name in self.ops:
            return self.ops[name]
        return Op(self, name, guess_type(name), self.position, is_lost=True)


def guess_type(op_name: str) -> str:
    """An op is mostly named after its type."""
    return re.sub(r"_\d+$", "", op_name.rpartition("/")[2])


class Graphs(dict[str, Graph]):
    """A run's graphs by id. An id that dangles gives an empty graph."""

    def __missing__(self, graph_id: str) -> Graph:
        return self.setdefault(graph_id, Graph(graph_id, self.records))

    def __init__(self) -> None:
        self.records = 0
        self.tensor_ids: list[int] = []

    def find_tensor_id_limit(self) -> int:
        """A bound on the ids by which summaries name their tensors, or 0 if those are ambiguous.

        Each thread that enables recording numbers its tensors afresh.
        """
        ids = self.tensor_ids
        is_dense = min(ids, default=0) >= 0 and max(ids, default=0) <= 2 * len(ids)
        return max(ids, default=-1) + 1 if is_dense and len(set(ids)) == len(ids) else 0


def _make_op(graph: Graph, position: int, creation: GraphOpCreation) -> Op:
    """Make the Op of a creation record.

    It keeps plain values, since a parsed record takes kilobytes.
    """
    matches = (_TENSOR.fullmatch(name) for name in creation.input_names)
    inputs = [(match[1], int(match[2] or 0)) for match in matches if match]
    frame_ids = tuple(map(intern, creation.code_location.stack_frame_ids[:]))
    op_type = intern(creation.op_type)
    return Op(graph, creation.op_name, op_type, position, inputs, creation.num_outputs, frame_ids)


def read_graphs(run: Run) -> Graphs:
    graphs, unowned = Graphs(), list[Graph]()
    for graphs.records, event in run.read_indexed_events("graphs"):
        if event.HasField("debugged_graph"):
            record = event.debugged_graph
            graph = graphs[record.graph_id]
            graph.name = record.graph_name
            outer = graphs.get(record.outer_context_id)
            graph.outer = outer if outer and outer.position < graph.position else None
            if graph.outer:
                graph.outer.nested.append(graph)
            unowned += [graph] if graph.is_control_flow else []
        elif event.HasField("graph_op_creation"):
            creation = event.graph_op_creation
            graph = graphs[creation.graph_id]
            graph.name = graph.name or creation.graph_name
            op = _make_op(graph, graphs.records, creation)
            graphs.tensor_ids += creation.output_tensor_ids
            graph.ops[op.name] = op
            graph.time = graph.time or event.wall_time
            graph.outermost.fetches_optional |= op.type == "IteratorGetNextAsOptional"
            if op.type in LOOPS | BRANCHING:  # its graphs were traced just before it
                op.inner = [inner for inner in unowned if inner.outer is graph]
                unowned = [inner for inner in unowned if inner.outer is not graph]
                for inner in op.inner:
                    inner.owner = op
    return graphs
