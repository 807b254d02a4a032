"""Telling harmful bad values from harmless ones, and choosing the origins to report.

Nothing links tf.data's values to the batch that they end up in, so they only look absorbed.
"""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from typing import NamedTuple

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.executions import get_function_name
from tfpbtool.kinds.debug.finiteness import NAN, NEG_INF
from tfpbtool.kinds.debug.graphs import Graphs
from tfpbtool.kinds.debug.nan.gradients import find_forward_op, is_gradient
from tfpbtool.kinds.debug.nan.loss_scaling import Stall
from tfpbtool.kinds.debug.nan.model import BadExecution, Descent, Flow, Input, Sink, Value
from tfpbtool.kinds.debug.op_types import (
    ABORTS,
    INSPECTS,
    READS_DATA,
    READS_VARIABLE,
    writes_variable,
)
from tfpbtool.kinds.debug.stacks import Frame, Stacks, is_in_backprop, is_in_metric, keeps_a_figure

# Where a harmful value goes next: into another value, a write, or the output in this slot.
Onward = Value | Sink | int
Ways = dict[Value | Input, Onward]

HANDED_BACK = "handed back to Python"

MAX_FINDINGS = 10


class BadValueAt(NamedTuple):
    """One bad value in one execution."""

    step: BadExecution
    value: Value

    @property
    def op_type(self) -> str:
        if self.value.op:
            return self.value.op.type
        return get_function_name(self.step.op_type) or self.step.op_type

    @property
    def op_name(self) -> str:
        return self.value.op.name if self.value.op else self.op_type

    @property
    def frame_ids(self) -> Sequence[str]:
        return self.value.op.frame_ids if self.value.op else self.step.frame_ids

    def is_gradient(self, stack: Sequence[Frame]) -> bool:
        """A graph op's name tells, and an eager op's stack."""
        return is_gradient(self.value.op) if self.value.op else is_in_backprop(stack)

    @property
    def site(self) -> tuple[object, ...]:
        """Equal for all values of one op, also in the retraces of its function."""
        op = self.value.op
        return (op.graph.name, op.name, op.frame_ids) if op else (self.step.op_type,)


class HarmPath(NamedTuple):
    """The values from an origin to its harm, and that harm in words, if there is any.

    `entry` is the origin, or for one inside tf.data, where its batch was read.
    """

    spots: list[BadValueAt]
    entry: BadValueAt
    harm: str | None
    skips_update: bool = False


class Ends(NamedTuple):
    """Where a bad value counts as harm within one step. By default, nowhere."""

    writes: tuple[Sink, ...] = ()  # to variables, and the checks that keep an update from them
    hidings: tuple[Sink, ...] = ()
    results: tuple[int, ...] = ()  # the output slots that are handed back to Python


class Reader(NamedTuple):
    """A step that does harm with its input at this position."""

    step: BadExecution
    position: int
    leads_to_write: bool


class Harm:
    """Decides, for each bad value of each execution, whether it does harm, and by which way.

    A value is harmful if a way leads from it to one of the `Ends` of its own step or a later one.
    All others are harmless. So the steps are judged from the last to the first.
    """

    def __init__(
        self, steps: Sequence[BadExecution], find_ends: Callable[[BadExecution], Ends]
    ) -> None:
        self.steps = steps
        self._ways: dict[BadExecution, Ways] = {}
        self._readers: dict[BadExecution, dict[int, Reader]] = {}  # by the output slot that is read
        self._shared_ways: dict[object, Ways] = {}
        for step in reversed(steps):
            self._judge(step, find_ends(step))

    def _judge(self, step: BadExecution, ends: Ends) -> None:
        """Find a step's ways to harm, given those of all later steps."""
        flow, readers = step.flow, self._readers.get(step, {})
        harmful_slots = tuple(sorted({*ends.results, *readers}))
        written_slots = tuple(sorted(s for s, reader in readers.items() if reader.leads_to_write))
        key = flow, harmful_slots, written_slots, len(ends.writes), len(ends.hidings)
        if key not in self._shared_ways:
            to_variables = find_ways_to(flow, ends.writes, written_slots)
            to_others = find_ways_to(flow, ends.hidings, harmful_slots)
            # A way to a variable tells more than a shorter one to a result.
            self._shared_ways[key] = to_others | to_variables
        self._ways[step] = self._shared_ways[key]
        self._blame_producers(step, leads_to_write=bool(ends.writes or written_slots))

    def _blame_producers(self, step: BadExecution, leads_to_write: bool) -> None:
        """Make the step the reader of its harmful inputs, unless a later one does graver harm."""
        for position, (producer, slot) in (step.producers or {}).items():
            if self.is_harmful(step, Input(position)):
                readers = self._readers.setdefault(producer, {})
                if leads_to_write or slot not in readers or not readers[slot].leads_to_write:
                    readers[slot] = Reader(step, position, leads_to_write)

    def is_harmful(self, step: BadExecution, value: Value | Input) -> bool:
        return value in self._ways[step]

    def find_harmful(self, step: BadExecution) -> Collection[Value | Input]:
        """The step's harmful values. Steps that went alike get the very same object."""
        return self._ways[step]

    def find_origins(self) -> Iterator[BadValueAt]:
        """Each harmful value with no bad input, the earliest first. An op is given once."""
        seen_flows, seen_sites = set(), set()
        for step in self.steps:
            harmful = self._ways[step]
            if id(harmful) in seen_flows:
                continue
            seen_flows.add(id(harmful))
            for value in step.flow.values:
                spot = BadValueAt(step, value)
                if value in harmful and not value.parents and spot.site not in seen_sites:
                    seen_sites.add(spot.site)
                    yield spot

    def find_path(self, origin: BadValueAt) -> HarmPath:
        """The shortest way from an origin to a variable, or else to other harm."""
        step, spots = origin.step, [origin]
        onward = self._ways[step][origin.value]
        while not isinstance(onward, Sink):
            if isinstance(onward, Value):
                spots.append(BadValueAt(step, onward))
                onward = self._ways[step][onward]
            elif reader := self._readers.get(step, {}).get(onward):
                step, onward = reader.step, self._ways[reader.step][Input(reader.position)]
            else:
                return HarmPath(spots, origin, HANDED_BACK)
        op_type = onward.get_type(step.op_type)
        if onward in step.flow.hidings:
            return HarmPath(spots, origin, f"read by {op_type}, which does not mend it")
        return HarmPath(spots, origin, _describe_harm(op_type), op_type in INSPECTS)


def _describe_harm(op_type: str) -> str:
    if writes_variable(op_type):
        return f"written to a variable by {op_type}"
    if op_type in INSPECTS:
        return f"the update was skipped after {op_type}"
    return f"stopped by {op_type}" if op_type in ABORTS else "a result of the call"


def find_ways_to(flow: Flow, sinks: Iterable[Sink], output_slots: Iterable[int]) -> Ways:
    """Each value that reaches one of these sinks or outputs, with its shortest way there."""
    pending: deque[tuple[Value | Input, Onward]] = deque()
    pending += ((source, sink) for sink in sinks for source in sink.sources)
    pending += ((source, slot) for slot in output_slots for source in flow.outputs[slot])
    onward: Ways = {}
    while pending:
        source, target = pending.popleft()
        if source not in onward:
            onward[source] = target
            if isinstance(source, Value):
                pending += ((parent, source) for parent in source.parents)
    return onward


def find_pipeline_chain(steps: Sequence[BadExecution], batch: BadValueAt) -> list[BadValueAt]:
    """The values from the first op in tf.data that made a bad result, up to that result."""
    if batch.op_type not in op_types.READS_DATA:
        return []
    for step in steps:
        if not step.flow.yields:
            continue
        onward = find_ways_to(step.flow, step.flow.yields, ())
        for value in step.flow.values:
            if value in onward and _is_made_here(value):
                chain = [value]
                while isinstance(following := onward[chain[-1]], Value):
                    chain.append(following)
                if _may_become(chain[-1].kind, batch.value.kind):
                    return [BadValueAt(step, link) for link in chain]
    return []


def _is_made_here(value: Value) -> bool:
    if value.parents or value.op is None or op_types.must_inherit(value.op.type, value.kind):
        return False
    if value.op.graph.name.endswith("generator_next_fn"):  # it only fetches from Python
        return False
    return not (value.reads_unknown and value.op.type in op_types.MAKES_NO_NAN)


def _may_become(made: int, read: int) -> bool:
    """A later function can turn an infinity into NaN or flip it, but a NaN stays one."""
    return made != NAN or bool(read & NAN)


def choose_reported_paths(harm: Harm, stall: Stall | None, stacks: Stacks) -> list[HarmPath]:
    """The way from each origin to its harm, the likeliest origin first."""
    origins = _rank(list(harm.find_origins()), harm, stall)
    paths = list(map(harm.find_path, origins[:1]))
    if origins and (graver := _find_graver_path(harm, origins, stall, stacks)):
        paths = [graver]
        origins = [graver.entry, *(spot for spot in origins if spot.site != graver.entry.site)]
    later = (spot for spot in origins[1:] if not _is_echo(spot))
    paths += map(harm.find_path, islice(later, MAX_FINDINGS - 1))
    made_by = find_pipeline_chain(harm.steps, origins[0]) if origins else []
    if made_by:
        paths[0] = paths[0]._replace(spots=made_by + paths[0].spots)
    return paths


def _find_graver_path(
    harm: Harm, origins: list[BadValueAt], stall: Stall | None, stacks: Stacks
) -> HarmPath | None:
    """The way of the fault that ruins the weights, if the first origin only spoils a figure."""

    @cache
    def is_grave(op_type: str, frame_ids: tuple[str, ...]) -> bool:
        return not keeps_a_figure(op_type, stacks.get_frames(frame_ids))

    def find_grave_ends(step: BadExecution) -> Ends:
        writes = [
            sink
            for sink in step.flow.writes
            if is_grave(sink.get_type(step.op_type), step.get_write_frame_ids(sink))
        ]
        return Ends((*writes, *(step.flow.guards if step in stalled else ())))

    stalled = set(stall.steps if stall else ())
    grave = Harm(harm.steps, find_grave_ends)
    if grave.is_harmful(*origins[0]):
        return None
    ranked = _rank(list(grave.find_origins()), grave, stall)
    if not ranked or _is_echo(fault := ranked[0]):
        return None
    if _overflows(origins[0]) and _overflows(fault):  # one divergence, which reached the loss first
        return None
    if forward := _find_forward_origin(fault, origins, harm.steps, stacks):
        return harm.find_path(forward)
    return grave.find_path(fault)


def _overflows(origin: BadValueAt) -> bool:
    return origin.op_type in op_types.CAN_OVERFLOW


def _find_forward_origin(
    fault: BadValueAt, origins: list[BadValueAt], steps: Sequence[BadExecution], stacks: Stacks
) -> BadValueAt | None:
    """For a fault in a gradient, the origin in that step's forward pass, which tells more.

    The log of zero spoils only the loss, and it is its gradient that goes on to the weights.
    """
    if fault.value.op:
        in_step = [spot for spot in origins if spot.step is fault.step]
        in_step = in_step if is_gradient(fault.value.op) else []
    elif is_in_backprop(stacks.get_frames(fault.step.frame_ids)):
        end = fault.step.position or 0
        updates = (s.update for s in steps if s.update and (s.position or 0) > end)
        start = next((update.since for update in updates), -1)
        in_step = [spot for spot in origins if start < (spot.step.position or 0) < end]
    else:
        return None
    for spot in in_step:
        stack = stacks.get_frames(spot.frame_ids)
        if not (is_in_metric(stack) or spot.is_gradient(stack) or _is_echo(spot)):
            return spot
    return None


def _rank(origins: list[BadValueAt], harm: Harm, stall: Stall | None) -> list[BadValueAt]:
    """The earliest first, with two exceptions for values that are bad on purpose."""
    if not origins:
        return []
    first_step = origins[0].step
    # A mask that was harmless before is only swept along by a fault that meets it.
    earlier = harm.steps[: harm.steps.index(first_step)]
    masks = {
        BadValueAt(s, v).site for s in {s.flow: s for s in earlier}.values() for v in s.flow.values
    }
    masks |= {spot.site for spot in origins if spot.op_type == "Const"}
    at_once = [spot for spot in origins if spot.step is first_step]
    faults = [spot for spot in at_once if spot.site not in masks and not _is_echo(spot)]
    if faults:
        swept = (spot for spot in at_once if spot not in faults and spot.value.kind != NEG_INF)
        at_once = [*faults, *swept]
    origins = at_once + [spot for spot in origins if spot.step is not first_step]
    if stall and (first_step in stall.steps or stall.is_eager):
        # An overflow from a high loss scale goes away as that is halved. The fault stays.
        lasting = _find_origin_sites(stall.steps[-1])
        origins.sort(key=lambda spot: spot.site not in lasting)
    return origins


def _find_origin_sites(last: BadExecution) -> set[object]:
    """Where the bad values of a step began, be that in the steps that fed it."""
    steps, pending = {last}, [last]
    while pending:
        makers = set(pending.pop().makers) - steps
        steps |= makers
        pending += makers
    return {BadValueAt(step, v).site for step in steps for v in step.flow.values if not v.parents}


def _is_echo(spot: BadValueAt) -> bool:
    """Whether an origin only follows from an earlier one, as the read of a ruined variable does."""
    step, value = spot
    if spot.op_type.startswith(("Collective", "Nccl")):  # it brings in another replica's value
        return True
    reads = (spot.op_type, *(op.type for op in value.unseen))
    is_opaque = value.op is None and (value.reads_unknown or step.traces_offset is not None)
    return step.flow.untraced or is_opaque or not op_types.READS_VARIABLE.isdisjoint(reads)


@dataclass(eq=False)
class Absorbed:
    """The harmless bad values of one op: the first, how many, and all their kinds."""

    first: BadValueAt
    count: int = 0
    kind: int = 0


def find_absorbed_values(
    harm: Harm, origins: Sequence[BadValueAt], graphs: Graphs
) -> list[Absorbed]:
    """The harmless bad values, by op, without the consequences of the reported `origins`."""
    reported = {spot.site for spot in origins if spot.value.op}
    ops = (spot.value.op for spot in origins if spot.value.op)
    forward_ops = {find_forward_op(op, graphs) for op in ops if is_gradient(op)} - {None}
    blames_data = any(spot.op_type in READS_DATA for spot in origins)
    # Once there is a fault, a bad variable is put down to it.
    ruined = any(spot.op_type in READS_VARIABLE for spot in origins)

    def is_consequence(spot: BadValueAt) -> bool:
        op = spot.value.op
        if spot.site in reported or (ruined and spot.op_type in READS_VARIABLE):
            return True
        if op in forward_ops:
            return True
        if spot.op_type in READS_DATA or (op and op.graph.is_in_dataset):
            return blames_data
        return bool(op and harm.find_harmful(spot.step) and is_gradient(op))

    tainted_outputs: set[tuple[BadExecution, int]] = set()
    patterns: dict[object, tuple[BadExecution, list[Value], list[int]]] = {}
    calls: Counter[object] = Counter()
    for step in harm.steps:
        harmful = harm.find_harmful(step)
        ruined = ruined or bool(harmful)
        inputs = tuple(n for n, made in (step.producers or {}).items() if made in tainted_outputs)
        key = id(harmful), inputs, ruined
        if key not in patterns:
            following = (
                value for value in step.flow.values if is_consequence(BadValueAt(step, value))
            )
            patterns[key] = (
                step,
                *_find_untainted(step.flow, {*harmful, *map(Input, inputs), *following}),
            )
        calls[key] += step.repeats
        tainted_outputs.update((step, slot) for slot in patterns[key][2] if slot in step.consumed)
    groups: dict[object, Absorbed] = {}
    for pattern, (step, values, _) in patterns.items():
        for spot in (BadValueAt(step, value) for value in values):
            if spot.op_type != "Placeholder":
                group = groups.setdefault(spot.site, Absorbed(spot))
                group.count += calls[pattern]
                group.kind |= spot.value.kind
    return list(groups.values())


def _find_untainted(flow: Flow, tainted: set[Value | Input]) -> tuple[list[Value], list[int]]:
    """The values that do not descend from `tainted` ones, and the output slots that do."""
    descent = Descent(flow.values)
    descent.follow(tainted)
    tainted = descent.reached
    slots = [slot for slot, sources in flow.outputs.items() if not tainted.isdisjoint(sources)]
    return [value for value in flow.values if value not in tainted], slots
