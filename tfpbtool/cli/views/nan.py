"""The answer of `debug nan`."""

from tfpbtool.cli import report, terminal
from tfpbtool.cli.options import settings
from tfpbtool.cli.report import Column
from tfpbtool.cli.views import source
from tfpbtool.debug.nan.findings import Finding
from tfpbtool.debug.nan.verdict import Answer
from tfpbtool.files import layout

_COLORS = {"found": "bold red", "clean": "bold green", "unknown": "bold yellow"}
_CONTEXT_LINES = 2
_CHAIN_ENDS = 3
_MOST_INPUTS = 8
_NAME_WIDTH = 40


def show(answer: Answer) -> None:
    if settings.json:
        report.as_json(answer.as_dict())
    elif terminal.is_fancy():
        _for_people(answer)
    else:
        report.piped([(answer.verdict, answer.reason)])
        report.piped(("finding", *finding.as_dict().values()) for finding in answer.findings)
        report.piped(("absorbed", *op) for op in answer.absorbed)
        report.piped(
            [("record_with", " ".join(call.split()))] if (call := answer.record_with) else []
        )


def _for_people(answer: Answer) -> None:
    terminal.say((f"{answer.verdict}: ", _COLORS[answer.verdict]), (answer.reason, "bold"))
    if answer.findings:
        _origin(answer.findings[0], answer)
    if others := answer.findings[1:]:
        _heading("Other origins")
        columns = [
            *(
                [Column("run", lambda f: layout.short_run_name(f.run))]
                if answer.runs.keys() - {answer.findings[0].run}
                else []
            ),
            Column("op", _op_label, "cyan"),
            Column("made", lambda finding: finding.kind),
            Column("call", lambda finding: str(finding.call or ""), right=True),
            Column("line", lambda finding: _place(finding.file_path, finding.line), folds=True),
        ]
        report.table(others, columns)
    if answer.absorbed:
        _heading("Absorbed before they could do harm")
        columns = [
            Column("op", lambda op: _tail(op.op_name), "cyan", folds=True),
            Column("held", lambda op: (op.kind, "yellow" if op.nan else "")),
            Column("times", lambda op: f"{op.count:,}", right=True),
            Column("line", lambda op: _place(op.file_path, op.line), folds=True),
        ]
        report.table(answer.absorbed, columns)
    if answer.record_with:
        _heading("For a dump that can answer, call this at the start of the program")
        terminal.say_lines(["  " + line] for line in answer.record_with.split("\n"))


def _op_label(finding: Finding) -> str:
    return (finding.op_type or finding.cause) + (" (gradient)" if finding.forward_op else "")


def _tail(name: str) -> str:
    return name if len(name) <= _NAME_WIDTH else "…" + name[1 - _NAME_WIDTH :]


def _heading(text: str) -> None:
    terminal.say()
    terminal.say((text, "bold"))


def _place(path: str | None, line: int | None) -> str:
    return f"{path.rpartition('/')[2]}:{line}" if path else ""


def _origin(finding: Finding, answer: Answer) -> None:
    terminal.say()
    for frame in (frame for frame in finding.stack if frame.user):
        terminal.say((f"{frame.file_path}:{frame.line}", "cyan"), f" in {frame.function}")
    lines = answer.stacks[finding.run].lines_of(finding.file_path)
    if finding.line and lines:
        span = slice(max(finding.line - 1 - _CONTEXT_LINES, 0), finding.line + _CONTEXT_LINES)
        source.listing(finding.file_path or "", lines, span, marked=finding.line)
    if finding.file_path:
        terminal.say()
    chain = finding.chain
    if len(chain) > 2 * _CHAIN_ENDS + 1:
        chain = [
            *chain[:_CHAIN_ENDS],
            f"{len(chain) - 2 * _CHAIN_ENDS} more",
            *chain[-_CHAIN_ENDS:],
        ]
    iteration = f", iteration {finding.iteration}" if finding.iteration else ""
    inputs = [] if finding.cause == "before_recording" else finding.inputs[:_MOST_INPUTS]
    report.facts(
        [
            (
                "op" if finding.op_type and not finding.hidden else "seen at",
                finding.first_seen + iteration,
            ),
            *(("in", f"{operand.name}  {operand.value}") for operand in inputs),
            ("out", (finding.output, "red")),
            *([("harm", " → ".join([*chain, finding.harm]))] if finding.harm else []),
            *(("inferred", (doubt, "yellow")) for doubt in finding.inferred),
        ]
    )
