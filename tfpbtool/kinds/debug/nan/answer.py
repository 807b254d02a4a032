"""The answer for a run and for a dump, and the gaps that keep one from being clean."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import islice
from typing import NamedTuple

from tfpbtool.errors import listing, warn
from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.ending import read_doubt
from tfpbtool.kinds.debug.finiteness import NAN, SUMMARIES, describe_kind
from tfpbtool.kinds.debug.graphs import Graph
from tfpbtool.kinds.debug.nan import explain
from tfpbtool.kinds.debug.nan.explain import RECORDING_CALL, Explainer, describe_function
from tfpbtool.kinds.debug.nan.fate import find_unclear_results
from tfpbtool.kinds.debug.nan.harm import (
    MAX_FINDINGS,
    Absorbed,
    Ends,
    Harm,
    HarmPath,
    choose_reported_paths,
    find_absorbed_values,
)
from tfpbtool.kinds.debug.nan.locate import Finding, Locator
from tfpbtool.kinds.debug.nan.loss_scaling import (
    LossScalingOutputs,
    Stall,
    find_scaler_checks,
    find_stall,
)
from tfpbtool.kinds.debug.nan.model import BadExecution
from tfpbtool.kinds.debug.nan.reasons import Cause
from tfpbtool.kinds.debug.nan.scan import Coverage, Scan, scan_run
from tfpbtool.kinds.debug.op_types import READS_DATA
from tfpbtool.kinds.debug.runs import RECORD_VALUES, Run
from tfpbtool.kinds.debug.stacks import Stacks, find_user_frame
from tfpbtool.kinds.debug.types import LOST_TO_DAMAGE
from tfpbtool.schema.generated.debug_event_pb2 import FULL_TENSOR

_DEFINES_FUNCTIONS = ("polymorphic_function.py", "def_function.py")


class Gap(NamedTuple):
    """Something that a dump could be hiding, and how to record so that it cannot.

    With `needs_settings`, recording with values and without a buffer would close it.
    """

    reason: str
    advice: str
    needs_settings: bool = False


def find_gap(scan: Scan, stacks: Stacks) -> Gap | None:
    """The gravest reason not to trust that a run without a harmful value is clean."""
    return next(_find_gaps(scan, stacks), None)


def _find_gaps(scan: Scan, stacks: Stacks) -> Iterator[Gap]:
    again = explain.record_again(stacks)
    nothing = "No surviving value is harmful, but"
    if not scan.executions and not scan.timeline.traces:
        causes = "The process was killed with them in its buffer, or failed before any op ran."
        yield Gap(f"The dump has no events. {causes}", again, needs_settings=True)
    if not scan.has_values and scan.mode not in (*SUMMARIES, FULL_TENSOR):
        yield Gap("The dump has no tensor values: its mode records none.", again, True)
    if scan.traces_wrapped or scan.executions_wrapped:
        yield Gap(f"{nothing} older events have left the buffer.", again, needs_settings=True)
    if scan.run.find_faults():
        yield Gap(f"{nothing} the dump is damaged.", again, needs_settings=True)
    if scan.was_repaired or LOST_TO_DAMAGE in stacks.paths:
        yield Gap(f"{nothing} records were lost before the dump was repaired or copied.", again)
    if scan.unrecorded_functions:
        names = listing(map(describe_function, scan.unrecorded_functions), 3)
        reason = f"Nothing inside {names} is recorded: it {explain.TRACED_EARLY}."
        yield Gap(reason, explain.record_earlier(stacks))
    if scan.hides_complex and not scan.op_types & op_types.READS_COMPLEX:
        reason = "The program computes complex values, which this mode does not record."
        yield Gap(reason, RECORD_VALUES)
    if any(step.flow.may_hide_nan for step in scan.steps):
        reason = "An op hid a bad value, and this mode does not tell a NaN from a mask."
        yield Gap(reason, again, needs_settings=True)
    yield from _find_gaps_in_calls(scan, stacks)
    if not scan.has_values:
        reason = "The dump has no tensor values: no op gave floats, or a filter left all out."
        yield Gap(reason, "Leave out any op_regex and tensor_dtypes.")


def _find_gaps_in_calls(scan: Scan, stacks: Stacks) -> Iterator[Gap]:
    if any(graph.is_top_level for graph in scan.ran):
        if any(value.kind & NAN for step in scan.steps for value in step.flow.values):
            reason = "A NaN came up in a session, and the dump does not show what was fetched."
            yield Gap(reason, "Run again with --strict to see where it was made.")
        return
    stopped = explain.see_the_error(stacks)
    for graph_id, name, _ in scan.unfinished:
        graph = scan.graphs[graph_id]
        if name not in graph.before_data and not _is_in_dataset(graph, stacks):
            function = describe_function(graph.outermost.name)
            reason = f"A call of {function} never finished: the program raised or was stopped."
            yield Gap(reason, stopped)
    for graph in _find_never_run(scan, stacks):
        function = describe_function(graph.name)
        reason = f"The program never ran {function}: it failed in or after tracing it."
        yield Gap(reason, stopped)
    for graph in _find_with_holes(scan):
        if not _is_in_dataset(graph, stacks):
            function = describe_function(graph.outermost.name)
            reason = (
                f"Some values of {function} are missing: a call of it "
                "raised, or the dump has lost records, as a repaired one has."
            )
            yield Gap(reason, stopped)


def _is_in_dataset(graph: Graph, stacks: Stacks) -> bool:
    """Whether tf.data runs it. That is outside any call, and may be cut short at any time."""
    stack = stacks.get_frames(graph.frame_ids)
    return graph.is_in_dataset or any(frame.is_in("structured_function.py") for frame in stack)


def _find_never_run(scan: Scan, stacks: Stacks) -> Iterator[Graph]:
    """Functions that were traced in order to be called, and then were not.

    Only the last trace counts, since a function that makes variables is traced twice.
    """
    last_traces = {g.name: g for g in scan.graphs.values() if g.name and g.outermost is g}
    last_calls: dict[str, float] = defaultdict(float)
    for called in scan.calls.values():
        last_calls[called.function] = max(last_calls[called.function], called.last_time)
    ran = {graph.outermost for graph in scan.ran}
    for graph in last_traces.values():
        if graph in ran or last_calls[graph.name] >= graph.time or _is_in_dataset(graph, stacks):
            continue
        stack = stacks.get_frames(graph.frame_ids)
        tracers = {frame.function for frame in stack if frame.is_in(*_DEFINES_FUNCTIONS)}
        is_saved = any(frame.is_in("save.py") or "export" in frame.function for frame in stack)
        if tracers and not is_saved and ("_call" in tracers or not scan.calls):
            yield graph


def _find_with_holes(scan: Scan) -> Iterator[Graph]:
    """Graphs whose ops do not all have one value for each time that the graph ran."""
    counts: dict[Graph, set[int]] = defaultdict(set)
    for (graph_id, name, _), count in scan.timeline.count_totals().items():
        graph = scan.graphs[graph_id]
        if name not in graph.before_data:
            counts[graph].add(count)
    yield from (graph for graph, found in counts.items() if len(found) > 1)
    for called in scan.calls.values():
        if called.graph_id in scan.graphs:
            graph = scan.graphs[called.graph_id]
            has_lost_all = not scan.timeline.traces and graph.op_types & op_types.MAKES_FLOATS
            if has_lost_all or min(counts.get(graph, [called.count])) < called.count:
                yield graph


class NanStatus(Enum):
    """The verdict of `debug nan`.

    In a dump of several runs, the first of these that applies to any run counts.
    """

    FOUND = "found"
    UNKNOWN = "unknown"
    CLEAN = "clean"


class AbsorbedOp(NamedTuple):
    """An op whose bad values did no harm, as the user is told of it."""

    run: str
    op_type: str
    op_name: str
    file_path: str | None
    line: int | None
    count: int  # type: ignore[assignment]
    kind: str
    nan: bool
    origin: bool

    @property
    def label(self) -> str:
        """The op that fetches a batch has a name that no user gave it."""
        return "the data" if self.origin and self.op_type in READS_DATA else self.op_name


@dataclass
class Answer:
    """What `debug nan` says. `findings[0]` is the likeliest origin."""

    verdict: NanStatus
    reason: str
    findings: list[Finding] = field(default_factory=list)
    absorbed: list[AbsorbedOp] = field(default_factory=list)
    record_with: str | None = None  # the call that would record a dump that can answer
    runs: dict[str, NanStatus] = field(default_factory=dict)
    coverage: Coverage = field(default_factory=Coverage)
    advice: str | None = None

    def as_dict(self) -> dict[str, object]:
        return {
            "verdict": self.verdict.value,
            "reason": self.reason,
            "findings": [finding.as_dict() for finding in self.findings],
            "absorbed": [op._asdict() for op in self.absorbed],
            "record_with": self.record_with,
            "runs": {name: verdict.value for name, verdict in self.runs.items()},
            "checked": [{"function": f, "calls": n} for f, n in self.coverage.calls.items()],
            "eager_ops": self.coverage.eager_ops,
            "advice": self.advice,
        }


def find_nan(runs: Sequence[Run], strict: bool = False) -> Answer:
    """The answer for a dump. With `strict`, absorbed values count as findings."""
    coverage = Coverage()
    answers = [_answer_run(scan_run(run), strict, coverage) for run in runs]
    answers.sort(
        key=lambda a: (list(NanStatus).index(a.verdict), [f.wall_time for f in a.findings[:1]])
    )
    first = answers[0]
    absorbed = [op for answer in answers for op in answer.absorbed]
    verdict, reason, advice = first.verdict, first.reason, first.advice
    if verdict is NanStatus.CLEAN and runs[0].unseen:
        verdict = NanStatus.UNKNOWN
        links = listing(runs[0].unseen, 3)
        reason = f"The runs that were read are clean, but more may lie behind {links}."
    elif verdict is NanStatus.CLEAN:
        reason = explain.describe_clean(coverage, sum(op.count for op in absorbed))
    elif len(runs) > 1:
        reason += f" Run {next(iter(first.runs))} {_describe_among_runs(answers)}."
    doubts = {run.name: doubt for run in runs if (doubt := read_doubt(run))}
    if doubts and verdict is not NanStatus.FOUND:
        doubt = next(iter(doubts.values()))
        lead = " Until then: " if verdict is NanStatus.CLEAN else " "
        verdict, reason = NanStatus.UNKNOWN, doubt.reason + lead + reason
        advice = doubt.advice or advice
    verdicts = {name: verdict for answer in answers for name, verdict in answer.runs.items()}
    verdicts |= {name: NanStatus.UNKNOWN for name in doubts if verdicts[name] is NanStatus.CLEAN}
    return Answer(
        verdict,
        reason,
        [finding for answer in answers for finding in answer.findings],
        absorbed,
        first.record_with,
        verdicts,
        coverage,
        advice,
    )


def _describe_among_runs(answers: Sequence[Answer]) -> str:
    """How the first run stands among all."""
    alike = sum(answer.verdict is answers[0].verdict for answer in answers)
    if answers[0].verdict is NanStatus.UNKNOWN:
        return (
            f"is one of {alike} that cannot answer"
            if alike > 1
            else "is the one that cannot answer"
        )
    if alike > 1:
        return f"went bad first, of {alike} that did"
    return f"is the only one of {len(answers)} to go bad"


def _answer_run(scan: Scan, strict: bool, coverage: Coverage) -> Answer:
    """One run's answer, which holds nothing big. A clean one's reason is left to the caller."""
    scan.run.find_faults()  # so that all damage is warned of, whatever the verdict
    coverage.add(scan)
    stacks = Stacks(scan.run)
    checks = find_scaler_checks(scan, stacks)
    stall = find_stall(scan, stacks, checks)
    unclear = find_unclear_results(scan.steps)
    harm = _find_harm(scan, stacks, checks, stall, unclear)
    paths = choose_reported_paths(harm, stall, stacks)
    doubt = None
    if unclear and not paths:
        possible = Harm(scan.steps, lambda step: Ends(results=tuple(unclear.get(step, ()))))
        doubt = _describe_unclear_result(possible, stacks)
        harm = harm if strict else possible  # so that these are not listed as absorbed
    reported = [spot for path in paths for spot in (path.spots[0], path.entry)]
    absorbed = find_absorbed_values(harm, reported, scan.graphs)
    if strict:
        starts = (group.first for group in absorbed if not group.first.value.parents)
        paths += (HarmPath([spot], spot, None) for spot in islice(starts, MAX_FINDINGS))
    explainer = Explainer(scan, stacks, paths, [group.first for group in absorbed])
    answer = Answer(NanStatus.CLEAN, "")
    answer.absorbed = [_describe_absorbed_op(explainer.locator, group) for group in absorbed]
    _warn_of_nan(absorbed, answer.absorbed)
    if paths:
        first, *others = map(explainer.make_finding, paths)
        first.hit = explainer.find_gravest_hit()
        first.file_lines = list(stacks.get_lines(first.file_path))
        if first.why == "overflow":
            first.growth = explainer.measure_growth(paths[0].spots[0])
        others = [f for f in others if f.cause is not Cause.BEFORE_RECORDING or not f.harm]
        answer.findings = [first, *others]
        answer.verdict, answer.reason = NanStatus.FOUND, explain.describe_finding(first, stall)
        answer.advice = first.advice
        is_lost = first.cause is Cause.BEFORE_RECORDING and scan.has_lost_events
        if is_lost or (first.hidden and scan.filtered_types):
            answer.record_with = RECORDING_CALL
    elif gap := doubt or find_gap(scan, stacks):
        answer.verdict, answer.reason, answer.advice = NanStatus.UNKNOWN, gap.reason, gap.advice
        answer.record_with = RECORDING_CALL if gap.needs_settings else None
    answer.runs = {scan.run.name: answer.verdict}
    return answer


def _find_harm(
    scan: Scan,
    stacks: Stacks,
    checks: Sequence[BadExecution],
    stall: Stall | None,
    unclear: Mapping[BadExecution, list[int]],
) -> Harm:
    """What `checks` drop is no result, but in a stall, skipping the update is itself harm."""
    checked = {made for check in checks for made in (check.producers or {}).values()}
    stalled = set(stall.steps if stall else ())
    leftovers = LossScalingOutputs(stacks.get_frames)
    for check in checks:
        leftovers.note_check(check)

    def find_ends(step: BadExecution) -> Ends:
        flow = step.flow
        results = [slot for slot in step.list_results() if (step, slot) not in checked]
        results = [slot for slot in results if slot not in unclear.get(step, ())]
        if results and leftovers.includes(step):
            results = []
        guards = flow.guards if step in stalled else []
        return Ends((*flow.writes, *guards), tuple(flow.hidings), tuple(results))

    return Harm(scan.steps, find_ends)


def _describe_unclear_result(harm: Harm, stacks: Stacks) -> Gap | None:
    """The gap that the first such result leaves, with the place where it was made."""
    origin = next(harm.find_origins(), None)
    if origin is None:
        return None
    result = harm.find_path(origin).spots[-1]
    frame = find_user_frame(stacks.get_frames(result.frame_ids))
    place = f" at {frame.file_path}:{frame.line}" if frame else ""
    is_nan = result.value.kind & NAN
    source = "data that the program tests and masks" if is_nan else "an infinity that it was given"
    reason = (
        f"{result.op_type} handed {describe_kind(result.value.kind)} back to Python{place}. "
        f"That comes from {source}, and the dump does not show what Python did with it."
    )
    return Gap(reason, "See whether the code that takes this value expects that.")


def _warn_of_nan(groups: Sequence[Absorbed], ops: Sequence[AbsorbedOp]) -> None:
    """One in a step that was skipped for it is expected, as in loss scaling."""
    pairs = zip(groups, ops, strict=True)
    labels = {op.label: None for group, op in pairs if op.nan and not group.first.step.flow.guards}
    if labels:
        warn(f"a NaN in {listing(labels, 3)} is absorbed, but a NaN is seldom made on purpose")


def _describe_absorbed_op(locator: Locator, group: Absorbed) -> AbsorbedOp:
    spot = group.first
    place = locator.begin_finding(spot)
    return AbsorbedOp(
        place.run,
        spot.op_type,
        spot.op_name,
        place.file_path,
        place.line,
        group.count,
        describe_kind(group.kind),
        nan=bool(group.kind & NAN),
        origin=not spot.value.parents,
    )
