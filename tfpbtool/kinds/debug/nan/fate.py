"""What becomes of a bad value that no variable or result shows as harm.

A NaN is harmless only where an op is known to mend or discard it. Any other op that turns it into
something which looks fine, as ArgMax does, *hides* it, and that is harm. An infinity is *meant* if
the user wrote it down, and it has only been passed along since. That one may go anywhere,
until a mask of -inf ends up as +inf, as in the loss for a masked class. A result is *unclear* where
a healthy program and a faulty one leave the same dump.
"""

from collections.abc import Callable, Collection, Iterator, Sequence

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.finiteness import FINITE, NAN, NEG_INF, POS_INF, SOME_BAD
from tfpbtool.kinds.debug.graphs import Op
from tfpbtool.kinds.debug.nan.flow import Links
from tfpbtool.kinds.debug.nan.gradients import is_gradient
from tfpbtool.kinds.debug.nan.model import (
    BOUND,
    FLAGS,
    HELD,
    MASK,
    MEANT,
    SCALAR,
    UNCLEAR,
    BadExecution,
    Descent,
    Flow,
    Input,
    Sink,
    Value,
)

BadSource = Value | Input

# Unlike the call for a tape, it hands back only what the function returns.
_PLAIN_CALL = "__inference_"
_MAX_SLOTS = 1000  # a damaged record may claim any number of outputs


def mark_meant(
    flow: Flow, op_type: str, inputs: Sequence[int], scalar_slots: Collection[int] = ()
) -> None:
    """Fill in the state of each bad output, and drop the writes that store only meant values."""

    def find_lacking(flag: int, may_have: Callable[[Value], bool]) -> set[BadSource]:
        descent = Descent(flow.values)
        descent.follow(Input(n) for n, state in enumerate(inputs) if state > 0 and not state & flag)
        descent.follow(value for value in flow.values if not may_have(value))
        return descent.reached

    lacking = {
        MEANT: find_lacking(MEANT, lambda value: _may_be_meant(value, op_type)),
        BOUND: find_lacking(BOUND, lambda value: _may_be_bound(value, op_type)),
        MASK: find_lacking(MASK, lambda value: bool(value.parents) or value.kind == NEG_INF),
    }

    def find_state(sources: Sequence[BadSource]) -> int:
        state = sum(flag for flag, without in lacking.items() if without.isdisjoint(sources))
        for source in sources:
            state |= _get_kind(source, inputs)
        return state

    def takes_only_meant(sink: Sink) -> bool:
        state = find_state(sink.sources)
        return bool(state & MEANT) and not _is_turned_mask(state)

    for slot, sources in flow.outputs.items():
        state = find_state(sources) | (SCALAR if slot in scalar_slots else 0)
        is_held = slot in flow.unvalued
        flow.states[slot] = (state & FLAGS) | HELD if is_held else _judge_output(state, op_type)
    flow.writes = [
        sink
        for sink in flow.writes
        if not (takes_only_meant(sink) and sink.get_type(op_type) in op_types.SETS)
    ]
    flow.hidings = [sink for sink in flow.hidings if not takes_only_meant(sink)]


def _is_turned_mask(state: int) -> bool:
    return bool(state & MASK) and state & ~FLAGS == POS_INF


def _judge_output(state: int, op_type: str) -> int:
    """The state of an output, which can be the end of a written infinity's innocence."""
    is_turned = state & MEANT and _is_turned_mask(state)
    if not state & SCALAR:  # losses by example, or the mask that sorting has negated
        return state | UNCLEAR if is_turned and op_type not in op_types.RANKS else state
    if state & BOUND:  # Python may compare it, or take it for the figure that was to be computed
        is_as_written = state & MEANT and not op_type.startswith(_PLAIN_CALL)
        return state if is_as_written else state | UNCLEAR
    if is_turned:
        return state & ~MEANT
    return state | UNCLEAR if state & MEANT else state  # one entry, picked out of a mask


def _may_be_bound(value: Value, execution_type: str) -> bool:
    """Whether a value is a bound, given that all which it was made from are."""
    op_type = value.op.type if value.op else execution_type
    if value.kind & (NAN | SOME_BAD):
        return False
    if value.parents:
        return op_type in op_types.KEEPS_A_BOUND
    shifts_a_constant = value.reads_unknown_directly and op_type in op_types.SHIFTS
    return shifts_a_constant or _may_be_meant(value, execution_type)


def _may_be_meant(value: Value, execution_type: str) -> bool:
    """Whether a value is meant, given that all which it was made from are."""
    op_type = value.op.type if value.op else execution_type
    if value.kind & (NAN | SOME_BAD):
        return False
    is_mask = value.kind == NEG_INF
    if value.parents:
        return op_types.passes_infinity(op_type) or (is_mask and op_type in op_types.SCALES)
    if op_type in op_types.CONSTANTS | op_types.READS_VARIABLE:
        return True  # had an op put it in the variable, that write would be the harm
    # An eager constant has no record, so it first shows in the op that takes it in.
    takes_it_in = op_type in op_types.MOVES or (is_mask and op_type in op_types.ADDS)
    return value.reads_unknown and takes_it_in


def _get_kind(source: BadSource, inputs: Sequence[int]) -> int:
    if isinstance(source, Value):
        return source.kind
    return inputs[source.position] & ~FLAGS


def uses_up(op_type: str, state: int, outputs: Sequence[int], flow: Flow) -> bool:
    """Whether an eager op deals with a bad input. If none does, that is a result of the program."""
    if op_type in op_types.INSPECTS:
        return False
    if flow.outputs or op_types.writes_variable(op_type) or op_types.discards(op_type):
        return True
    if state & (MEANT | BOUND) and op_type in op_types.COMPARES:  # that is what it is there for
        return True
    is_figure_judged = state & SCALAR and FINITE not in outputs  # as in `if loss < best`
    return not (state & NAN or is_figure_judged)


def find_unclear_results(steps: Sequence[BadExecution]) -> dict[BadExecution, list[int]]:
    """The slots of each step that Python may or may not have put to harmless use."""
    gaps = _find_known_gaps(steps)
    unclear = {}
    for step in steps:
        states = step.flow.states
        slots = [
            slot
            for slot in step.list_unread()
            if states[slot] & UNCLEAR or ((step, slot) in gaps and not states[slot] & SCALAR)
        ]
        if slots:
            unclear[step] = slots
    return unclear


def _find_known_gaps(steps: Sequence[BadExecution]) -> set[tuple[BadExecution, int]]:
    """The outputs whose NaN only marks missing data, which the program tests for and masks."""
    checks = (step for step in steps if step.op_type in op_types.INSPECTS)
    gaps = {
        (batch, slot)
        for check in checks
        for batch, slot in (check.producers or {}).values()
        if batch.op_type in op_types.READS_DATA and batch.is_masked
        if batch.flow.states[slot] & ~FLAGS == NAN
    }
    for step in steps:
        if step.producers and step.traces_offset is None and gaps >= {*step.producers.values()}:
            gaps.update(
                (step, slot) for slot in step.flow.outputs if slot not in step.flow.unvalued
            )
    return gaps


def note_eager_hiding(
    flow: Flow, op_type: str, inputs: Sequence[int], outputs: Sequence[int]
) -> None:
    """Note whether an eager op hides a bad input."""
    passes_on = flow.outputs or op_types.writes_variable(op_type)
    is_harmless = op_types.discards(op_type) or op_type in op_types.ONLY_ASKS
    if not (passes_on or is_harmless or op_type in op_types.COMPARES):
        bad = [Input(n) for n, state in enumerate(inputs) if state > 0]
        _note(flow, Sink(None, list(bad)), op_type, inputs, has_floats=FINITE in outputs)


def note_traced_hidings(flow: Flow, links: Links) -> None:
    """Note the ops of a finished call that hide a bad value.

    A comparison does not, if it builds the mask by which that value is then discarded.
    """
    if flow.guards:  # the program has seen the bad value, and acted on it
        return
    kinds = [*(value.kind for value in flow.values), *(max(state, 0) for state in links.inputs)]
    may_have_nan = any(kind & (NAN | SOME_BAD) for kind in kinds)
    ends = list(_find_ends(links, only_logging=not may_have_nan))
    discarding = (sources for op, sources, _ in ends if op_types.discards(op.type))
    discarded = _find_ancestry([source for sources in discarding for source in sources])
    for op, sources, has_floats in ends:
        if op.type in op_types.COMPARES:
            sources = [source for source in sources if source not in discarded]
        if not (op_types.discards(op.type) or _is_only_picked_from(op)):
            _note(flow, Sink(op, sources), op.type, links.inputs, has_floats)


def _is_only_picked_from(op: Op) -> bool:
    """Whether tf.where alone takes its result, as it does labels that were cast before the mask."""
    picks = (r.type in op_types.SELECTS and r.inputs[0][0] != op.name for r in op.readers)
    return bool(op.readers) and all(picks)


def _note(flow: Flow, read: Sink, op_type: str, inputs: Sequence[int], has_floats: bool) -> None:
    """A finite float can come of an infinity, so only other results leave SOME_BAD in doubt."""
    kinds = {source: _get_kind(source, inputs) for source in read.sources}
    is_logged = op_type in op_types.LOGS
    if hidden := [source for source, kind in kinds.items() if kind & NAN or is_logged]:
        flow.hidings.append(read._replace(sources=hidden))
    flow.may_hide_nan |= not has_floats and any(kind & SOME_BAD for kind in kinds.values())


def _find_ends(links: Links, only_logging: bool) -> Iterator[tuple[Op, list[BadSource], bool]]:
    """Each op that read bad values and gave none, with those, and whether it gave floats."""
    graphs = ((graph, runs) for graph, runs in links.runs.items() if not graph.is_in_dataset)
    for op, runs in ((op, runs) for graph, runs in graphs for op in graph.ops.values()):
        if (only_logging and op.type not in op_types.LOGS) or _is_passed_over(op):
            continue
        keys = ((op.graph.id, op.name, slot) for slot in range(min(op.output_count, _MAX_SLOTS)))
        results = [links.kinds[key] for key in keys if key in links.kinds]
        if not (results or _lacks_floats(op, links) or op_types.discards(op.type)):
            continue  # a filter hides its values, so what reads them is asked instead
        sources: dict[BadSource, None] = {}
        for k in range(runs):
            gives_bad = any(kinds[min(k, len(kinds) - 1)] > 0 for kinds in results)
            if not gives_bad or op.type in op_types.RANKS:
                sources |= dict.fromkeys(_find_certain_inputs(links, op, k, bool(results)))
        if sources:
            yield op, list(sources), bool(results)


def _is_passed_over(op: Op) -> bool:
    """A gradient op is not asked, since its forward op has read the same values."""
    is_inert = op.type == "Placeholder" or op.type in op_types.ONLY_ASKS
    return is_inert or op_types.writes_variable(op.type) or is_gradient(op)


def _lacks_floats(op: Op, links: Links) -> bool:
    """Whether an op without traces would have none under any filter."""
    if op.type == "Cast":
        return bool(links.kinds)
    has_no_result = not op.output_count and not op.inner
    return has_no_result or op.type in op_types.STOPS_BAD_VALUES


def _find_certain_inputs(links: Links, op: Op, k: int, has_floats: bool) -> list[BadSource]:
    """The bad values that an op read, unless one without traces may have dealt with them."""
    sources = []
    for tensor in op.float_inputs:
        way = links.find_sources([(op.graph, tensor, k)])
        may_be_dropped = way.guessed or any(op_types.discards(other.type) for other in way.unseen)
        is_unsure = may_be_dropped if has_floats else bool(way.unseen)
        sources += [] if is_unsure else way.sources
    return sources


def _find_ancestry(sources: list[BadSource]) -> set[BadSource]:
    """These values, and all that they were made from."""
    found, pending = set[BadSource](), list(sources)
    while pending:
        if (source := pending.pop()) not in found:
            found.add(source)
            pending += source.parents if isinstance(source, Value) else []
    return found
