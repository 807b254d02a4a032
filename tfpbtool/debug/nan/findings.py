"""From an origin to a finding: its cause, and the user's line."""

from dataclasses import dataclass, field
from typing import Any

from tfpbtool.debug import op_types
from tfpbtool.debug.health import SOME_BAD, kind_text
from tfpbtool.debug.nan import gradients
from tfpbtool.debug.nan.evidence import Evidence, Operand
from tfpbtool.debug.nan.harm import Spot
from tfpbtool.debug.nan.scan import Scan
from tfpbtool.debug.stacks import Frame, Stacks, user_frame
from tfpbtool.errors import listing


@dataclass
class Finding:
    """`cause` is op, input or before_recording. `inferred` says what the dump does not show."""

    run: str
    cause: str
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

    def as_dict(self) -> dict[str, Any]:
        nested = {
            name: [item._asdict() for item in getattr(self, name)] for name in ("inputs", "stack")
        }
        return vars(self) | nested


def cause_of(spot: Spot, scan: Scan) -> str:
    step, value = spot
    is_oldest_call = scan.traces_wrapped and step.position == scan.first_traced
    if spot.op_type in op_types.READS_VARIABLE or (is_oldest_call and value.unseen):
        return "before_recording"
    if step.flow.traces_lost:
        return "before_recording"
    if spot.op_type in op_types.READS_DATA:
        return "input"
    passes_on = value.op is None and step.traces_offset is not None and not value.unseen
    if value.reads_unknown and (passes_on or op_types.must_inherit(spot.op_type, value.kind)):
        return "before_recording" if scan.executions_wrapped and value.op is None else "input"
    return "op"


class Explainer:
    def __init__(self, scan: Scan, spots: list[Spot]) -> None:
        self._scan, self._evidence, self.stacks = scan, Evidence(scan, spots), Stacks(scan.run)

    def finding(self, spot: Spot, with_values: bool = True) -> Finding:
        step, value = spot
        executed = self._evidence.execution(spot)
        finding = Finding(self._scan.run.name, cause_of(spot, self._scan), call=step.call)
        finding.kind, finding.wall_time, finding.first_seen = (
            kind_text(value.kind),
            step.time,
            spot.op_name,
        )
        finding.function = executed.function if executed else step.op_type
        if value.op and (value.iteration or (value.op.graph.is_loop_body)):
            finding.iteration = value.iteration + 1
        if with_values:
            finding.inputs, finding.output = self._evidence.operands(spot)
        call_frames = list(executed.record.code_location.stack_frame_ids) if executed else []
        if finding.cause == "op":
            finding.op_type, finding.op_name = spot.op_type, spot.op_name
            self._locate(finding, self._frames_of_op(spot, finding, call_frames))
        elif finding.cause == "input":
            self._locate(finding, call_frames)
        finding.inferred += self._doubts(spot, finding.cause)
        return finding

    def _locate(self, finding: Finding, frame_ids: list[str]) -> None:
        finding.stack = self.stacks.frames(frame_ids)
        if frame := user_frame(finding.stack):
            finding.file_path, finding.line, finding.source = (
                frame.file_path,
                frame.line,
                frame.source,
            )

    def _frames_of_op(self, spot: Spot, finding: Finding, call_frames: list[str]) -> list[str]:
        op, executed = spot.value.op, self._evidence.execution(spot)
        frames = op.frame_ids if op else call_frames
        if op and gradients.is_gradient(op):
            if forward := gradients.forward_op(op, self._scan.graphs):
                finding.forward_op, frames = forward.type, forward.frame_ids
        elif executed and not op and self._is_in_backprop(call_frames):
            if earlier := self._evidence.eager_forward(executed):
                finding.forward_op = earlier.record.op_type
                frames = list(earlier.record.code_location.stack_frame_ids)
        if finding.forward_op:
            finding.inferred.append(f"the line is that of the forward {finding.forward_op} op")
        return frames

    def _is_in_backprop(self, frame_ids: list[str]) -> bool:
        paths = (frame.file_path or "" for frame in self.stacks.frames(frame_ids))
        return any(path.endswith("imperative_grad.py") for path in paths)

    def _doubts(self, spot: Spot, cause: str) -> list[str]:
        value = spot.value
        filtered = [op.type for op in value.unseen if op.type in self._scan.filtered_types]
        doubts = {
            f"arguments are not recorded, but {spot.op_type} cannot make this from finite numbers": (
                cause == "input"
                and value.op
                and spot.op_type not in (*op_types.READS_DATA, "Placeholder")
            )
            or (cause == "input" and spot.step.traces_offset is None),
            "the op reads a value that is not recorded, which is taken to be finite": (
                cause == "op" and (value.reads_unknown or value.guessed)
            ),
            "this mode does not tell NaN from overflow, so the input data may be at fault": (
                cause == "op"
                and value.reads_unknown
                and value.kind == SOME_BAD
                and spot.op_type in op_types.MAKES_NO_NAN
            ),
            f"a filter hides the values of {listing(dict.fromkeys(filtered))}, where it may have begun": filtered,
            "the op's record is lost, so its type is guessed from its name": value.op
            and not value.op.record,
            "older events have left the buffer, so the call number is a lower bound": self._scan.executions_wrapped,
        }
        return [doubt for doubt, applies in doubts.items() if applies]
