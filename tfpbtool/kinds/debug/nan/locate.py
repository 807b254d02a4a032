"""From a bad value to a finding: what is to blame, the user's line, and the step and batch."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tfpbtool.errors import listing
from tfpbtool.kinds.debug import finiteness, op_types
from tfpbtool.kinds.debug.executions import (
    UNFINISHED,
    Executed,
    TraceCursor,
    TraceKey,
    read_executions,
    read_traces,
    read_traces_from,
)
from tfpbtool.kinds.debug.finiteness import SOME_BAD, ValueCounts, describe_kind
from tfpbtool.kinds.debug.graphs import Graph, Op, Tensor
from tfpbtool.kinds.debug.nan.gradients import (
    find_forward_op,
    find_neighbour_of_forward_op,
    is_gradient,
    rate_unlikeliness,
)
from tfpbtool.kinds.debug.nan.harm import BadValueAt
from tfpbtool.kinds.debug.nan.model import BadExecution
from tfpbtool.kinds.debug.nan.reasons import Cause, Why, find_cause, find_suspects
from tfpbtool.kinds.debug.nan.scan import Scan
from tfpbtool.kinds.debug.stacks import (
    STEP_FUNCTIONS,
    Frame,
    Phase,
    Stacks,
    VariableRole,
    find_component_read_by,
    find_layer,
    find_phase,
    find_user_frame,
    is_in_backprop,
)
from tfpbtool.schema.generated.tensor_pb2 import TensorProto

_NOT_RECORDED = "no value recorded"


class Operand(NamedTuple):
    """A named input or output of an op, with its value in words."""

    name: str
    value: str


class Peak(NamedTuple):
    """The largest magnitude that a tensor had in a call."""

    call: int | None
    largest: float


@dataclass
class Finding:
    """One origin, in the user's terms. `inferred` says what the dump does not show."""

    run: str
    cause: Cause
    op_type: str | None = None
    op_name: str | None = None
    file_path: str | None = None
    line: int | None = None
    source: str | None = None
    call: int | None = None
    inputs: list[Operand] = field(default_factory=list)
    stack: list[Frame] = field(default_factory=list)
    kind: str = ""
    output: str = ""
    function: str | None = None
    iteration: int | None = None
    forward_op: str | None = None
    first_seen: str = ""
    chain: list[str] = field(default_factory=list)
    harm: str | None = None
    inferred: list[str] = field(default_factory=list)
    wall_time: float = 0.0
    hidden: bool = False  # the op that is named has no values of its own
    layer: str | None = None
    phase: Phase | None = None
    step: int | None = None
    component: int | None = None
    why: Why | None = None
    advice: str | None = None
    explanation: str | None = None
    hit: VariableRole | None = None  # the gravest that any bad value of the run reached
    may_be_data: bool = False  # an unrecorded input may have been bad already
    growth: list[Peak] = field(default_factory=list)  # of an overflowing op's input

    # These only shape the words and the excerpt.
    is_variable: bool = False
    in_pipeline: bool = False
    session_run: int | None = None
    file_lines: list[str] = field(default_factory=list, repr=False)

    def as_dict(self) -> dict[str, object]:
        """The keys of the JSON, in the order of the piped columns."""
        return {
            "run": self.run,
            "cause": self.cause.value,
            "op_type": self.op_type,
            "op_name": self.op_name,
            "file_path": self.file_path,
            "line": self.line,
            "source": self.source,
            "call": self.call,
            "inputs": [operand._asdict() for operand in self.inputs],
            "stack": [frame._asdict() for frame in self.stack],
            "kind": self.kind,
            "output": self.output,
            "function": self.function,
            "iteration": self.iteration,
            "forward_op": self.forward_op,
            "first_seen": self.first_seen,
            "chain": self.chain,
            "harm": self.harm,
            "inferred": self.inferred,
            "wall_time": self.wall_time,
            "hidden": self.hidden,
            "layer": self.layer,
            "phase": self.phase,
            "step": self.step,
            "component": self.component,
            "why": self.why,
            "advice": self.advice,
            "explanation": self.explanation,
            "hit": self.hit.value if self.hit else None,
            "may_be_data": self.may_be_data,
            "growth": [peak._asdict() for peak in self.growth],
        }


class Seen(NamedTuple):
    """What is recorded of one tensor."""

    name: str
    text: str = _NOT_RECORDED
    census: ValueCounts = ValueCounts()


def _describe_tensor(name: str, mode: int, tensor: TensorProto) -> Seen:
    return Seen(name, finiteness.describe(mode, tensor), finiteness.count_values(mode, tensor))


class ExecutionDetails:
    """The executions at some spots, with those that made and read their inputs."""

    def __init__(self, scan: Scan, spots: Sequence[BadValueAt]) -> None:
        self._scan = scan
        wanted = {spot.step.position for spot in spots} - {None}
        self._executed: dict[int | None, Executed] = {}
        self._makers: dict[int, Executed] = {}
        self._readers: dict[int, list[Executed]] = {}
        for executed in read_executions(scan.run) if wanted else ():
            if executed.position in wanted:
                self._executed[executed.position] = executed
                if len(self._executed) == len(wanted):
                    break
        ids = {i for executed in self._executed.values() for i in executed.record.input_tensor_ids}
        ids = set(filter(scan.was_produced, ids)) | self._list_eager_inputs()
        if ids:
            self._find_neighbours(ids)

    def _list_eager_inputs(self) -> set[int]:
        eager = (executed for executed in self._executed.values() if executed.function is None)
        return {tensor_id for executed in eager for tensor_id in executed.record.input_tensor_ids}

    def _find_neighbours(self, ids: set[int]) -> None:
        last = max(executed.position for executed in self._executed.values())
        wants_readers = bool(self._list_eager_inputs())
        for executed in read_executions(self._scan.run):
            if executed.position >= last or (len(self._makers) == len(ids) and not wants_readers):
                break
            for tensor_id in ids.intersection(executed.record.output_tensor_ids):
                self._makers[tensor_id] = executed
            if executed.function is None:
                for tensor_id in ids.intersection(executed.record.input_tensor_ids):
                    self._readers[tensor_id] = [*self._readers.get(tensor_id, [])[:20], executed]

    def get_execution(self, spot: BadValueAt) -> Executed | None:
        return self._executed.get(spot.step.position)

    def find_eager_forward(self, gradient: Executed) -> Executed | None:
        """The op that made an input of an `XGrad`, or else one that read the same tensor."""
        op_type, ids = gradient.record.op_type, gradient.record.input_tensor_ids
        makers = (self._makers.get(tensor_id) for tensor_id in ids)
        readers = [
            reader
            for tensor_id in ids
            for reader in self._readers.get(tensor_id, ())
            if reader.position < gradient.position
            and reader.record.op_type not in op_types.STOPS_BAD_VALUES
        ]
        by_type = next((m for m in makers if m and f"{m.record.op_type}Grad" == op_type), None)
        return by_type or min(
            readers, key=lambda r: rate_unlikeliness(op_type, r.record.op_type), default=None
        )

    def find_last_write(self, read: BadValueAt) -> Executed | None:
        """The last eager op that set the variable which this op reads."""
        op, executed = read.value.op, self.get_execution(read)
        if executed is None:
            return None
        position: int | None = 0
        if op:
            handle = op.graph.ops.get(op.inputs[0][0]) if op.inputs else None
            is_root = op.graph.id == executed.record.graph_id
            position = op.graph.placeholders.get(handle) if handle and is_root else None
        if position is None:
            return None
        variable, last = executed.record.input_tensor_ids[position : position + 1], None
        for earlier in read_executions(self._scan.run):
            if earlier.position >= executed.position:
                break
            is_write = op_types.writes_variable(earlier.record.op_type)
            if is_write and earlier.record.input_tensor_ids[:1] == variable:
                last = earlier
        return last

    def read_operands(self, spot: BadValueAt) -> tuple[list[Seen], Seen]:
        """What went into the op, and what came out."""
        op, executed, slot = spot.value.op, self.get_execution(spot), spot.value.slot
        if op is None:
            ids = executed.record.input_tensor_ids if executed else ()
            inputs = [
                self._read_eager_value(f"input {n}", tensor_id) for n, tensor_id in enumerate(ids)
            ]
            if executed is None or slot >= len(executed.record.tensor_protos):
                return inputs, Seen("")
            record = executed.record
            return inputs, _describe_tensor(
                "", record.tensor_debug_mode, record.tensor_protos[slot]
            )
        tensors = [_find_source(op, tensor) for tensor in op.inputs]
        values = self._read_traced(spot, op, [*tensors, (op.name, slot)])
        inputs = [
            values.get(tensor) or self._describe_untraced(op, tensor, executed)
            for tensor in tensors
        ]
        return inputs, values.get((op.name, slot), Seen(""))

    def _read_eager_value(self, name: str, tensor_id: int) -> Seen:
        if (maker := self._makers.get(tensor_id)) is None:
            return Seen(name, "a constant, variable or data, with no value recorded")
        slot = maker.find_slot(list(maker.record.output_tensor_ids).index(tensor_id))
        if slot is None:
            return Seen(name)
        return _describe_tensor(
            name, maker.record.tensor_debug_mode, maker.record.tensor_protos[slot]
        )

    def _describe_untraced(self, op: Op, tensor: Tensor, executed: Executed | None) -> Seen:
        name = f"{tensor[0]}:{tensor[1]}"
        maker, placeholders = op.graph.ops.get(tensor[0]), op.graph.placeholders
        if maker is None or maker not in placeholders:
            return Seen(name)
        if executed and executed.record.graph_id == op.graph.id:
            arguments = dict(zip(placeholders, executed.record.input_tensor_ids, strict=False))
            if arguments.get(maker) in self._makers:
                return self._read_eager_value(name, arguments[maker])
        return Seen(name, "an argument, whose value is not recorded")

    def _read_traced(self, spot: BadValueAt, op: Op, tensors: list[Tensor]) -> dict[Tensor, Seen]:
        wanted = {(op.graph.id, *tensor) for tensor in tensors}
        until = UNFINISHED if spot.step.position is None else spot.step.time
        cursor = TraceCursor(read_traces_from(self._scan.run, spot.step.traces_offset or 0))
        seen = Counter[TraceKey]()
        values = {}
        for key, traces, index in cursor.read_traces_until(until):
            if key not in wanted:
                continue
            if seen[key] == spot.value.iteration:
                trace = traces.trace(index)
                name = f"{key[1]}:{key[2]}"
                values[key[1:]] = _describe_tensor(
                    name, trace.tensor_debug_mode, trace.tensor_proto
                )
                if len(values) == len(wanted):
                    break
            seen[key] += 1
        return values


def run_number(scan: Scan, spot: BadValueAt) -> int:
    """How many times a graph op had run by this spot, in all calls."""
    op, end = spot.value.op, spot.step.traces_offset or 0
    count = spot.value.iteration + 1
    if op is None:
        return count
    key = op.graph.id, op.name, spot.value.slot
    for traces in read_traces(scan.run):
        if traces.offset >= end:
            break
        count += traces.keys[: traces.offsets.searchsorted(end)].count(key)
    return count


def _find_source(reader: Op, tensor: Tensor) -> Tensor:
    """The tensor that this one is a copy of, through any Identity ops."""
    position = reader.position
    while (op := reader.graph.ops.get(tensor[0])) and op.type == "Identity" and op.inputs:
        if op.position >= position:  # only a damaged graph has a circle
            break
        tensor, position = op.inputs[0], op.position
    return tensor


class Locator:
    """Begins the findings for some spots of one run: their cause, op, line and layer."""

    def __init__(self, scan: Scan, stacks: Stacks, evidence: ExecutionDetails) -> None:
        self._scan = scan
        self._stacks = stacks
        self._evidence = evidence

    def begin_finding(self, spot: BadValueAt) -> Finding:
        step, value = spot
        executed = self._evidence.get_execution(spot)
        suspects = find_suspects(spot, executed, self._scan)
        finding = Finding(
            self._scan.run.name,
            Cause.OP if suspects else find_cause(spot, self._scan),
            call=step.call,
            kind=describe_kind(value.kind),
            function=executed.function if executed else step.op_type or None,
            first_seen=spot.op_name,
            wall_time=step.time,
            hidden=bool(suspects),
        )
        if value.op and value.op.graph.is_in_loop:
            finding.iteration = value.iteration + 1
        if value.op and value.op.graph.is_top_level:
            finding.session_run = value.iteration + 1
        if suspects:
            doubt = "the op has no values, but is the first that could do it"
            others = listing((op.name for op in suspects[1:]), 5)
            finding.inferred.append(f"{doubt} (others: {others})" if others else doubt)
        op = next(iter(suspects), value.op)
        if finding.cause is Cause.OP:
            finding.op_type, finding.op_name = (op.type, op.name) if op else (step.op_type,) * 2
            owner = self._find_forward(op, executed, finding) or op or executed
            self._place(finding, owner)
            finding.layer = self._find_layer(owner)
        elif finding.cause is Cause.INPUT:
            self._place(finding, executed or op)
        elif spot.op_type in op_types.READS_VARIABLE and not self._scan.has_lost_traces:
            finding.is_variable = True
            finding.layer = self._find_layer(op)
        finding.inferred += self._list_doubts(spot, finding.cause)
        return finding

    def _place(self, finding: Finding, owner: Op | Executed | None) -> None:
        finding.stack = self._stacks.get_frames(owner.frame_ids if owner else ())
        if frame := find_user_frame(finding.stack):
            finding.file_path, finding.line, _, finding.source, _ = frame
            if frame.source is None:
                finding.inferred.append(
                    "there is no excerpt: TensorFlow records no text for a notebook cell or other "
                    "code without a file, and `debug redact` removes it"
                )

    def _find_layer(self, owner: Op | Executed | None) -> str | None:
        """Eager ops have no names, and so no layer."""
        if isinstance(owner, Op) and is_gradient(owner):
            owner = find_neighbour_of_forward_op(owner)
        if not isinstance(owner, Op):
            return None
        return find_layer(owner.name, self._stacks.get_frames(owner.frame_ids))

    def _find_forward(
        self, op: Op | None, executed: Executed | None, finding: Finding
    ) -> Op | Executed | None:
        forward: Op | Executed | None = None
        if op and is_gradient(op):
            forward = find_forward_op(op, self._scan.graphs)
        elif executed and not op and is_in_backprop(self._stacks.get_frames(executed.frame_ids)):
            forward = self._evidence.find_eager_forward(executed)
        if forward:
            finding.forward_op = forward.type if isinstance(forward, Op) else forward.record.op_type
            finding.inferred.append(f"the line is that of the forward {finding.forward_op} op")
        return forward

    def is_gradient(self, spot: BadValueAt) -> bool:
        return spot.is_gradient(self._stacks.get_frames(spot.frame_ids))

    def _list_doubts(self, spot: BadValueAt, cause: Cause) -> Iterator[str]:
        value, op_type = spot.value, spot.op_type
        if cause is Cause.INPUT and op_type not in (*op_types.READS_DATA, "Placeholder"):
            yield f"the data is not recorded, but {op_type} cannot make this of finite numbers"
        is_mild = value.kind == SOME_BAD and op_type in op_types.MAKES_NO_NAN
        if cause is Cause.OP and value.reads_unknown and is_mild:
            yield "this mode does not tell NaN from overflow, so the data may be at fault"
        filtered = self._scan.filtered_types if cause is Cause.OP else set()
        hidden = filtered & {op.type for op in value.unseen} if value.op else filtered
        if hidden:
            yield f"a filter hides the values of {listing(sorted(hidden))}, where it may have begun"
        graph = value.op.graph if value.op and value.iteration else None
        if graph and not (graph.is_in_loop or graph.is_top_level or graph.is_in_dataset):
            yield (
                f"this is run {value.iteration + 1} of {graph.name} in the call, "
                "but the callers shown are those from when it was traced"
            )
        if value.op and value.op.is_lost:
            yield "the op's record is lost, so its type is guessed from its name"
        if self._scan.executions_wrapped:
            yield "older events have left the buffer, so the call number is a lower bound"


class Batches:
    """Counts batches up to some spots of one run. That takes a pass, so only Keras pays for it."""

    def __init__(self, scan: Scan, stacks: Stacks, spots: Sequence[BadValueAt]) -> None:
        self._scan = scan
        self._stacks = stacks
        self._positions = {spot.step.position for spot in spots}
        self._is_eager = not any(c.function in STEP_FUNCTIONS for c in scan.calls.values())

    def find_phase(self, spot: BadValueAt) -> Phase | None:
        """A call that never finished has no stack, but its ops have that of their tracing."""
        op = spot.value.op
        return find_phase(
            self._stacks.get_frames(spot.step.frame_ids or (op.frame_ids if op else ()))
        )

    def find_step(self, spot: BadValueAt) -> int | None:
        """The number of the batch in its phase, through all epochs."""
        phase, op = self.find_phase(spot), spot.value.op
        if phase is None:
            return self._find_step_of_eager_loop(spot.step)
        if op and op.graph.outermost in self._looping_over_batches:
            is_once_a_batch = op.graph.loop_depth == 1
            return run_number(self._scan, spot) if is_once_a_batch else None
        count = self._counts[spot.step.position][phase]
        is_ahead = spot.step.op_type in op_types.READS_DATA and not self._is_eager
        return count + (is_ahead or spot.step.position is None) or None

    def _find_step_of_eager_loop(self, origin: BadExecution) -> int | None:
        """The number of the update that the bad value spoils, if that is the very next one."""
        position = origin.position
        if position is None or origin.op_type in self._scan.calls or self._scan.has_lost_events:
            return None
        writes = (step for step in self._scan.steps if (step.position or 0) > position)
        write = next((step for step in writes if step.update), None)
        if write is None or write.update is None or write.update.since > position:
            return None
        is_in_loop = write.update.number > 1 or write.op_type not in op_types.SETS
        return write.update.number if is_in_loop else None

    @cached_property
    def _looping_over_batches(self) -> set[Graph]:
        """The functions that `steps_per_execution` makes."""
        reading = (
            g for g in self._scan.graphs.values() if any(op.reads_batch for op in g.ops.values())
        )
        return {graph.outermost for graph in reading if graph.is_in_loop}

    @cached_property
    def _counts(self) -> dict[int | None, Counter[Phase | None]]:
        """The batches of each phase up to each position. None stands for the run's end."""
        running = Counter[Phase | None]()
        counts: dict[int | None, Counter[Phase | None]] = {None: running}
        for executed in read_executions(self._scan.run):
            reads_batch = self._is_eager and executed.record.op_type in op_types.READS_DATA
            if reads_batch or executed.function in STEP_FUNCTIONS:
                running[find_phase(self._stacks.get_frames(executed.frame_ids))] += 1
            if executed.position in self._positions:
                counts[executed.position] = running.copy()
        return counts

    def find_component(self, chain: Sequence[BadValueAt]) -> int | None:
        """The position in its batch of the bad data that starts this chain.

        Nested inputs are flattened, so a slot alone does not tell x from y. What reads it does.
        """
        origin = chain[0]
        if self.find_phase(origin):
            for step, value in chain:
                stack = self._stacks.get_frames(value.op.frame_ids if value.op else step.frame_ids)
                component = find_component_read_by(stack)
                if component is not None:
                    return component
        return origin.value.slot if origin.op_type in op_types.READS_DATA else None
