"""A finding in the user's terms: when it happened, the values, why, and what to try."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from tfpbtool.errors import listing, plural
from tfpbtool.kinds.debug import finiteness, op_types
from tfpbtool.kinds.debug.lookup import GraphOp, OpMatch, read_recordings
from tfpbtool.kinds.debug.nan import gradients
from tfpbtool.kinds.debug.nan.harm import HANDED_BACK, BadValueAt, HarmPath
from tfpbtool.kinds.debug.nan.locate import (
    Batches,
    ExecutionDetails,
    Finding,
    Locator,
    Operand,
    Peak,
    run_number,
)
from tfpbtool.kinds.debug.nan.loss_scaling import Stall
from tfpbtool.kinds.debug.nan.model import Value
from tfpbtool.kinds.debug.nan.reasons import (
    Cause,
    Clues,
    choose_advice,
    find_reasons,
    may_be_inherited,
)
from tfpbtool.kinds.debug.nan.scan import CALLS_LOADED_FUNCTION, Coverage, Scan
from tfpbtool.kinds.debug.runs import RECORD_COMMAND
from tfpbtool.kinds.debug.stacks import (
    STEP_FUNCTIONS,
    Stacks,
    VariableRole,
    describe_part,
    find_user_frame,
    find_variable_role,
)
from tfpbtool.schema.generated.debug_event_pb2 import FULL_TENSOR

TRACED_EARLY = "was traced before recording began, or loaded from a SavedModel"
RECORDING_CALL = (
    "tf.debugging.experimental.enable_dump_debug_info(\n"
    '    "dump", tensor_debug_mode="FULL_HEALTH", circular_buffer_size=-1)'
)

_PHASES = {"train": "training", "test": "evaluation", "predict": "prediction"}
_COMPONENTS = ("The inputs (x)", "The labels (y)", "The sample weights")
_HITS = {
    VariableRole.WEIGHTS: "The weights were hit.",
    VariableRole.METRIC: "Only a metric was hit; the weights stayed finite.",
}

_CHECK_DATA = (
    "Check the data before it goes in. If it is in TFRecords, use `tfpbtool verify --finite`."
)
_CHECK_WEIGHTS = (
    "Check the value that was loaded or set. If it is from a checkpoint or SavedModel, use "
    "`tfpbtool verify --finite`."
)
_CALLS_OF_GROWTH = 8


def record_again(stacks: Stacks) -> str:
    if stacks.has_recorder:
        return "Let the program end by itself or by Ctrl-C, so that the dump is written whole."
    return f"`{RECORD_COMMAND}` records every step with its values, and flushes when stopped."


def record_earlier(stacks: Stacks) -> str:
    if stacks.has_recorder:
        return "Build the model from its Python code, and load only the weights."
    return f"Start recording before anything is traced, as `{RECORD_COMMAND}` does."


def see_the_error(stacks: Stacks) -> str:
    if stacks.has_recorder:
        return "See the program's own error."
    return (
        "See the program's own error. Recording itself makes a function with jit_compile=True "
        f"raise; `{RECORD_COMMAND}` turns XLA off."
    )


def describe_finding(finding: Finding, stall: Stall | None) -> str:
    sentences = [_describe_origin(finding), finding.explanation]
    if stall:
        sentences.insert(0, _describe_stall(stall))
    if finding.hit is VariableRole.WEIGHTS and finding.harm == HANDED_BACK:
        sentences.append("This value went back to Python, and a bad value also hit the weights.")
    elif finding.hit:
        sentences.append(_HITS.get(finding.hit))
    return " ".join(filter(None, sentences))


def _describe_stall(stall: Stall) -> str:
    if stall.earlier:
        skipped = f"the last {stall.skipped:,} were all skipped, so the weights stopped moving"
        return f"No step was applied after step {stall.earlier:,}: {skipped}."
    steps = f"all {stall.skipped:,} were" if stall.skipped > 1 else "the only one was"
    return f"No step was applied: {steps} skipped for a bad value, so the weights never moved."


def _describe_origin(finding: Finding) -> str:
    part = f"layer {finding.layer}" if finding.layer else describe_part(finding.stack)
    inside = f" in {part}" if part else ""
    place = f" at {finding.file_path}:{finding.line}" if finding.file_path else ""
    when = _describe_when(finding)
    if finding.cause is Cause.BEFORE_RECORDING:
        if finding.is_variable:
            owner = f" of layer {finding.layer}" if finding.layer else ""
            return f"A variable{owner} already held {finding.kind}, read {when}."
        return f"The origin is not in the dump: there was already {finding.kind} {when}."
    if finding.cause is Cause.INPUT:
        return f"{_describe_data(finding)}{place} already held {finding.kind}, {when}."
    made = f"{_describe_subject(finding)} {finding.kind}{inside}{place}"
    if finding.may_be_data:
        data = f"the data given to {finding.op_type} already held {finding.kind}"
        return f"Either {data}, or {made}, {when}."
    return f"{made}, {when}{'' if finding.harm else ' (absorbed)'}."


def _describe_subject(finding: Finding) -> str:
    if finding.op_type in ("Const", "_EagerConst"):
        return "A constant is"
    if finding.forward_op:
        return f"{finding.op_type}, in the gradient of {finding.forward_op}, made"
    if finding.op_type and finding.op_type.startswith("__"):
        return "An op without values made"
    return f"{finding.op_type} made"


def _describe_data(finding: Finding) -> str:
    if finding.component is None:
        return "The data given"
    if finding.phase and finding.component < len(_COMPONENTS):
        return f"{_COMPONENTS[finding.component]} given"
    return f"Component {finding.component} of the data read"


def _describe_when(finding: Finding) -> str:
    phase = _PHASES.get(finding.phase or "")
    step = f"in step {finding.step} of {phase}" if finding.step else f"during {phase}"
    if finding.in_pipeline:
        where = f"in call {finding.call} of {finding.function} in the tf.data pipeline"
        return f"{where}, and was read {step}" if phase else where
    if phase:
        return step
    if finding.step:
        return f"in step {finding.step} of the eager loop"
    if finding.session_run:
        return f"in run {finding.session_run} of that op in a TF1 session"
    function = finding.function and describe_function(finding.function)
    if not finding.call:
        return f"in an unfinished call of {function or 'a function'}"
    if function:
        return f"in call {finding.call} of {function}"
    if finding.first_seen in op_types.READS_DATA:
        return f"in batch {finding.call}"
    return f"in eager call {finding.call}"


def describe_function(name: str) -> str:
    """A function by a name that the user knows."""
    if name in STEP_FUNCTIONS:
        return "the Keras step"
    if name == CALLS_LOADED_FUNCTION:
        return "a loaded function"
    return re.sub(r"^__backward_(.*?)(_\d+)*$", r"the gradient of \1", name) or "a function"


def describe_clean(coverage: Coverage, absorbed: int) -> str:
    """That nothing is wrong, what that rests on, and what it leaves out."""
    sentences = ["No NaN or infinity was recorded."]
    if absorbed:
        count = plural(absorbed, "bad value")
        sentences = [f"Nothing harmful: {count} came up, and each was absorbed."]
    sentences.append(f"Checked {listing(_list_checked(coverage), 6)}.")
    if coverage.skipped:
        steps = plural(coverage.skipped, "step")
        sentences.append(f"The program skipped {steps} with bad values, as loss scaling does.")
    if coverage.hides_complex:
        sentences.append("Complex values were not seen: only FULL_TENSOR records them.")
    if coverage.filtered:
        sentences.append(f"A filter left {listing(sorted(coverage.filtered), 30)} without values.")
    return " ".join(sentences)


def _list_checked(coverage: Coverage) -> Iterator[str]:
    steps = sum(coverage.calls[function] for function in STEP_FUNCTIONS)
    if steps:
        yield f"{plural(steps, 'call')} of the Keras step"
    if coverage.session_values:
        yield f"{plural(coverage.session_values, 'value')} of a TF1 session"
    for function, count in coverage.calls.most_common():
        if function not in STEP_FUNCTIONS:
            yield f"{plural(count, 'call')} of {describe_function(function)}"
    if coverage.eager_ops or not (coverage.calls or coverage.session_values):
        yield plural(coverage.eager_ops, "eager op")


class Explainer:
    """Makes the findings for some paths of one run, and locates some other spots."""

    def __init__(
        self, scan: Scan, stacks: Stacks, paths: Sequence[HarmPath], others: Sequence[BadValueAt]
    ) -> None:
        self._scan = scan
        self._stacks = stacks
        self._evidence = ExecutionDetails(scan, [*(path.spots[0] for path in paths), *others])
        self._batches = Batches(scan, stacks, [*(path.entry for path in paths), *others])
        self.locator = Locator(scan, stacks, self._evidence)

    def make_finding(self, path: HarmPath) -> Finding:
        origin = path.spots[0]
        finding = self.locator.begin_finding(origin)
        finding.phase = self._batches.find_phase(path.entry)
        finding.step = self._batches.find_step(path.entry)
        if path.harm:
            self._add_chain(finding, path)
        if origin.value.op and origin.value.op.graph.is_in_dataset:
            finding.in_pipeline = True
            finding.function = origin.value.op.graph.python_name
            finding.call = run_number(self._scan, origin)
        clues = self._gather_clues(finding, path)
        if finding.cause is Cause.OP and not finding.hidden:
            self._add_reasons(finding, clues)
        elif finding.cause is Cause.INPUT:
            finding.component = self._batches.find_component(path.spots)
            finding.advice = _CHECK_DATA
        elif finding.is_variable:
            finding.explanation = self._describe_last_write(origin)
            finding.advice = _CHECK_WEIGHTS
        elif finding.function in self._scan.unrecorded_functions:
            finding.explanation = f"The function that gave it {TRACED_EARLY}."
            finding.advice = record_earlier(self._stacks)
        elif finding.cause is Cause.BEFORE_RECORDING or self._scan.filtered_types:
            finding.advice = record_again(self._stacks)
        return finding

    def _add_chain(self, finding: Finding, path: HarmPath) -> None:
        finding.harm = path.harm
        shown = (spot for spot in path.spots if spot.op_type != "Placeholder")
        finding.chain = [f"{s.op_type} ({finiteness.describe_kind(s.value.kind)})" for s in shown]
        if any(spot.value.guessed for spot in path.spots[1:]):
            doubt = "the path through nested calls or lists, whose links are not recorded"
            finding.inferred.append(doubt)
        if path.entry is not path.spots[0]:
            finding.inferred.append("the link from tf.data to the batch, which is not recorded")

    def _gather_clues(self, finding: Finding, path: HarmPath) -> Clues:
        """Also puts the values that went in and out into the finding."""
        value = path.spots[0].value
        inputs, output = self._evidence.read_operands(path.spots[0])
        finding.inputs = [Operand(seen.name, seen.text) for seen in inputs]
        finding.output = output.text
        is_hidden = any(op.type in self._scan.filtered_types for op in value.unseen)
        forward = None
        if value.op and gradients.is_gradient(value.op):
            forward = gradients.find_forward_op(value.op, self._scan.graphs)
        return Clues(
            path.spots,
            [seen.census for seen in inputs],
            output.census,
            reads_finite=not (self._may_read_bad_data(value) or is_hidden),
            is_in_gradient=self.locator.is_gradient(path.spots[0]),
            is_training=finding.phase == "train" or self._has_bad_gradient,
            passes_gradient=any(map(self.locator.is_gradient, path.spots)),
            skips_update=path.skips_update,
            forward=forward,
            forward_type=finding.forward_op,
            stack=finding.stack,
        )

    def _may_read_bad_data(self, value: Value) -> bool:
        """Where every float is traced, what comes from an op without traces is no float."""
        scan = self._scan
        lacks_floats = scan.filtered_types or scan.hides_complex or scan.has_lost_traces
        return value.reads_unknown_directly or bool(value.reads_unknown and lacks_floats)

    @cached_property
    def _has_bad_gradient(self) -> bool:
        steps = {(step.flow, step.frame_ids): step for step in self._scan.steps}.values()
        spots = (BadValueAt(step, value) for step in steps for value in step.flow.values)
        return any(map(self.locator.is_gradient, spots))

    def _add_reasons(self, finding: Finding, clues: Clues) -> None:
        reasons = find_reasons(clues)
        if reasons:
            finding.why = reasons[0].why
            explanation = " ".join(reason.explanation for reason in reasons)
            finding.explanation = explanation.format(op=finding.op_type, forward=finding.forward_op)
            finding.advice = choose_advice(reasons, clues)
        is_unknown = self._may_read_bad_data(clues.chain[0].value)
        if is_unknown and not finding.why and may_be_inherited(clues):
            finding.may_be_data = True
            finding.inferred.append("an input is not recorded, so it may have been bad already")
            if_finite = find_reasons(replace(clues, reads_finite=True))
            finding.advice = _CHECK_DATA
            if advice := choose_advice(if_finite, clues):
                finding.advice += f" If it is finite: {advice}"

    def _describe_last_write(self, read: BadValueAt) -> str | None:
        write = self._evidence.find_last_write(read)
        frame = find_user_frame(self._stacks.get_frames(write.frame_ids)) if write else None
        return f"It was last set at {frame.file_path}:{frame.line}." if frame else None

    def measure_growth(self, origin: BadValueAt) -> list[Peak]:
        """How an op's first input grew over the calls up to this one, if values are recorded."""
        op = origin.value.op
        maker = op.graph.ops.get(op.inputs[0][0]) if op and op.inputs else None
        if self._scan.mode != FULL_TENSOR or op is None or maker is None:
            return []
        peaks: deque[Peak] = deque(maxlen=_CALLS_OF_GROWTH)
        match = OpMatch(self._scan.run, maker.name, GraphOp.of(maker))
        for recording in read_recordings([match], op.inputs[0][1]):
            if recording.time > origin.step.time and origin.step.position is not None:
                break
            ends = finiteness.find_finite_range(recording.mode, recording.tensor)
            largest = max(map(abs, ends or [0.0]))
            if peaks and peaks[-1].call == recording.call:
                largest = max(largest, peaks.pop().largest)
            peaks.append(Peak(recording.call, largest))
        return list(peaks) if len(peaks) > 1 else []

    def find_gravest_hit(self) -> VariableRole | None:
        """What the run's bad values were written to. A metric alone only if all writes show."""
        writes = {
            (sink.get_type(step.op_type), step.get_write_frame_ids(sink))
            for step in {(s.flow, s.frame_ids): s for s in self._scan.steps}.values()
            for sink in step.flow.writes
        }
        targets = {
            find_variable_role(op_type, self._stacks.get_frames(frame_ids))
            for op_type, frame_ids in writes
            if op_types.writes_variable(op_type)
        }
        scan = self._scan
        has_lost = scan.has_lost_traces or scan.was_repaired
        if has_lost or scan.unrecorded_functions or scan.filtered_types:
            targets.discard(VariableRole.METRIC)
        return next((target for target in VariableRole if target in targets), None)
