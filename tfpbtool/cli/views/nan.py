"""The report of `debug nan`, and that of `debug record`, which adds how the program ended."""

import shlex

from tfpbtool.cli.output import figures
from tfpbtool.cli.output.process import Exit
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.view import View
from tfpbtool.kinds.debug.ending import Stop
from tfpbtool.kinds.debug.nan.answer import AbsorbedOp, Answer, NanStatus
from tfpbtool.kinds.debug.nan.locate import Finding, Peak
from tfpbtool.kinds.debug.nan.reasons import Cause
from tfpbtool.kinds.debug.recording.report import Recording
from tfpbtool.kinds.debug.types import shorten_run_name

_COLORS = {
    NanStatus.FOUND: "bold red",
    NanStatus.CLEAN: "bold green",
    NanStatus.UNKNOWN: "bold yellow",
}
_CONTEXT_LINES = 2
_CHAIN_ENDS = 3
_MAX_INPUTS = 8
_NAME_WIDTH = 40


class AnswerView(View[Answer]):
    """The output of `debug nan`: the verdict, the origin and its evidence."""

    def for_json(self, out: JsonStream) -> None:
        out.print_value(self.result.as_dict())

    def for_pipe(self, pipe: Stream) -> None:
        answer = self.result
        pipe.print_rows([(answer.verdict.value, answer.reason, *filter(None, [answer.advice]))])
        pipe.print_rows(("finding", *finding.as_dict().values()) for finding in answer.findings)
        pipe.print_rows(("absorbed", *op) for op in answer.absorbed)
        if answer.record_with:
            pipe.print_rows([("record_with", " ".join(answer.record_with.split()))])

    def for_people(self, screen: Screen) -> None:
        answer = self.result
        screen.say((f"{answer.verdict.value}: ", _COLORS[answer.verdict]), (answer.reason, "bold"))
        if answer.findings:
            _show_origin(screen, answer.findings[0])
        if answer.findings[1:]:
            _show_other_origins(screen, answer)
        if answer.absorbed:
            _show_absorbed(screen, answer.absorbed)
        if answer.advice:
            _show_heading(screen, "What to try")
            screen.say(answer.advice, indent=2)

    def is_negative(self) -> bool:
        return self.result.verdict is NanStatus.FOUND

    def has_unseen(self) -> bool:
        return self.result.verdict is NanStatus.UNKNOWN


def _show_other_origins(screen: Screen, answer: Answer) -> None:
    _show_heading(screen, "Other origins")
    columns: list[Column[Finding]] = [
        Column("op", _label_op, "cyan"),
        Column("made", lambda finding: finding.kind),
        Column("call", lambda finding: finding.call, right=True),
        Column("line", lambda finding: _place(finding.file_path, finding.line), folds=True),
    ]
    if len(answer.runs) > 1:
        columns.insert(0, Column("run", lambda finding: shorten_run_name(finding.run)))
    screen.print_table(answer.findings[1:], columns)


def _show_absorbed(screen: Screen, ops: list[AbsorbedOp]) -> None:
    _show_heading(screen, "Absorbed before they could do harm")
    columns: list[Column[AbsorbedOp]] = [
        Column("op", lambda op: _keep_tail(op.label), "cyan", folds=True),
        Column("held", lambda op: (op.kind, "yellow" if op.nan else "")),
        Column("times", lambda op: f"{op.count:,}", right=True),
        Column("line", lambda op: _place(op.file_path, op.line), folds=True),
    ]
    screen.print_table(ops, columns)


def _show_heading(screen: Screen, text: str) -> None:
    screen.say()
    screen.say((text, "bold"))


def _label_op(finding: Finding) -> str:
    return (finding.op_type or finding.cause.value) + (" (gradient)" if finding.forward_op else "")


def _keep_tail(name: str) -> str:
    return name if len(name) <= _NAME_WIDTH else "…" + name[1 - _NAME_WIDTH :]


def _place(path: str | None, line: int | None) -> str:
    return f"{path.rpartition('/')[2]}:{line}" if path else ""


def _describe_growth(peaks: list[Peak]) -> str:
    values = " → ".join(f"{peak.largest:.3g}" for peak in peaks)
    return f"{values}, the input's largest magnitude in the last {len(peaks)} calls"


def _call(finding: Finding) -> list[tuple[str, str]]:
    """The number that other commands want, where the headline's step is another."""
    if finding.in_pipeline or not (finding.step and finding.call) or finding.step == finding.call:
        return []
    return [("call", f"{finding.call}, which is how --call and `debug history` count this step")]


def _show_origin(screen: Screen, finding: Finding) -> None:
    screen.say()
    for frame in (frame for frame in finding.stack if frame.user):
        screen.say((f"{frame.file_path}:{frame.line}", "cyan"), f" in {frame.function}")
    lines = finding.file_lines
    if finding.line and lines:
        span = slice(max(finding.line - 1 - _CONTEXT_LINES, 0), finding.line + _CONTEXT_LINES)
        screen.print_code(finding.file_path or "", lines, span, marked=finding.line)
    if finding.file_path:
        screen.say()
    chain = finding.chain
    if len(chain) > 2 * _CHAIN_ENDS + 1:
        chain = [
            *chain[:_CHAIN_ENDS],
            f"{len(chain) - 2 * _CHAIN_ENDS} more",
            *chain[-_CHAIN_ENDS:],
        ]
    iteration = f", iteration {finding.iteration}" if finding.iteration else ""
    inputs = [] if finding.cause is Cause.BEFORE_RECORDING else finding.inputs[:_MAX_INPUTS]
    screen.print_facts(
        [
            (
                "op" if finding.op_type and not finding.hidden else "seen at",
                finding.first_seen + iteration,
            ),
            *_call(finding),
            *(("in", f"{operand.name}  {operand.value}") for operand in inputs),
            ("out", (finding.output, "red")),
            *([("grew", _describe_growth(finding.growth))] if finding.growth else []),
            *([("harm", " → ".join([*chain, finding.harm]))] if finding.harm else []),
            *(("inferred", (doubt, "yellow")) for doubt in finding.inferred),
        ]
    )


class RecordingView(View[Recording]):
    """The output of `debug record`: that of `debug nan`, and how the program ended."""

    def __init__(self, result: Recording) -> None:
        super().__init__(result)
        self._answer = AnswerView(result.answer)

    def _list_facts(self) -> dict[str, object]:
        _, ending, folder, size = self.result
        return {
            "dump": folder and str(folder),
            "dump_bytes": size,
            "exit_status": ending.status,
            "stopped": ending.stop and ending.stop.value,
        }

    def for_json(self, out: JsonStream) -> None:
        out.print_value({**self.result.answer.as_dict(), **self._list_facts()})

    def for_pipe(self, pipe: Stream) -> None:
        self._answer.for_pipe(pipe)
        pipe.print_rows([("recording", *self._list_facts().values())])

    def for_people(self, screen: Screen) -> None:
        answer, ending, folder, size = self.result
        screen.say()  # the program may have been stopped in the middle of a line
        self._answer.for_people(screen)
        if folder is None:
            return
        screen.say()
        if answer.findings:
            advice = " --keep-going lets it run on." if ending.stop is Stop.HARM else ""
            screen.say((f"{ending}{advice}", "dim"))
        place = shlex.quote(str(folder))
        screen.say(
            ("The dump is in ", "dim"), (place, "cyan"), (f" ({figures.format_size(size)}).", "dim")
        )

    def decide_exit_code(self) -> Exit:
        code = self._answer.decide_exit_code()
        if code is Exit.UNKNOWN and self.result.ending.stop is Stop.INTERRUPT:
            return Exit.INTERRUPTED
        return code
