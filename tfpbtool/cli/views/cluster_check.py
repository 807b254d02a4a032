"""What `cluster check` found, also as GitHub's workflow commands and as SARIF."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import PurePath
from typing import Literal, NamedTuple
from urllib.parse import quote

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.text import escape_controls, fill, format_json, measure_width
from tfpbtool.cli.output.view import Row, View
from tfpbtool.errors import Trouble, listing, plural
from tfpbtool.kinds.cluster.check.report import CheckReport, ReportForCi, RuleFinding, Unjudged
from tfpbtool.kinds.cluster.rules import BY_CODE
from tfpbtool.kinds.cluster.rules.rule import Rule
from tfpbtool.version import __version__

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})
_GITHUB_LEVELS = {"error": "error", "warning": "warning", "note": "notice"}

_SHOWN_PER_CODE = 5
_CONTEXT = 100  # characters on each side of a finding
_AT_RUN_TIME = (
    "To judge what the job really gets, run `tfpbtool cluster check` with no PATH where it starts, "
    "or `kubectl exec POD -- printenv TF_CONFIG | tfpbtool cluster check -`."
)


class Annotation(NamedTuple):
    """A remark on a source line, for a CI service."""

    level: Literal["error", "warning", "note"]
    code: str
    message: str
    file: str
    line: int | None = None
    column: int | None = None


def format_github_command(note: Annotation) -> str:
    """One line, from which no text of a file can break out."""
    values = {"file": note.file, "line": note.line, "col": note.column, "title": note.code}
    properties = ",".join(
        f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in values.items() if value
    )
    message = note.message.translate(_IN_MESSAGE)
    return escape_controls(f"::{_GITHUB_LEVELS[note.level]} {properties}::{message}")


def make_sarif_log(
    notes: Sequence[Annotation], rules: Mapping[str, Rule], troubles: Iterable[Trouble]
) -> object:
    """Make a SARIF log of the annotations.

    `rules` are by code. A note is about the run, and no result.
    """
    results = [note for note in notes if note.level != "note"]
    codes = dict.fromkeys(result.code for result in results)
    described = [_describe_rule(rules[code]) for code in codes]
    failures = [{"level": "error", "message": _make_message(str(each))} for each in troubles]
    remarks = [_make_result(note) for note in notes if note.level == "note"]
    invocation = {
        "executionSuccessful": not failures,
        "toolExecutionNotifications": [*failures, *remarks],
    }
    run = {
        "tool": {"driver": {"name": "tfpbtool", "version": __version__, "rules": described}},
        "invocations": [invocation],
        "columnKind": "unicodeCodePoints",
        "results": [{"ruleId": result.code, **_make_result(result)} for result in results],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return {"$schema": schema, "version": "2.1.0", "runs": [run]}


def _describe_rule(rule: Rule) -> dict[str, object]:
    return {
        "id": rule.code,
        "shortDescription": _make_message(rule.condition.partition(". ")[0]),
        "fullDescription": _make_message(f"{rule.condition}. {rule.effect}."),
        "help": _make_message(rule.fix),
    }


def _make_message(text: str) -> dict[str, str]:
    """A single brace would start a placeholder (SARIF 2.1.0, section 3.11.5)."""
    return {"text": text.replace("{", "{{").replace("}", "}}")}


def _make_result(note: Annotation) -> dict[str, object]:
    location: dict[str, object] = {"artifactLocation": {"uri": _make_uri(note.file)}}
    if note.line:
        location["region"] = {"startLine": note.line, "startColumn": note.column or 1}
    return {
        "level": note.level,
        "message": _make_message(note.message),
        "locations": [{"physicalLocation": location}],
    }


def _make_uri(file: str) -> str:
    if "://" in file:
        return file
    path = PurePath(file)
    return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="replace")


class CheckView(View[CheckReport]):
    """The output of `cluster check`: each finding at its source line."""

    def iter_rows(self) -> Iterator[Row]:
        return (finding._asdict() for finding in self.result.findings)

    def for_json(self, out: JsonStream) -> None:
        report = self.result
        if report.troubles and not (report.definitions or report.findings):
            return
        definitions = [
            {"file": judged.file, "line": judged.start.line, "unknown": judged.unknowns}
            for judged in report.definitions
        ]
        unjudged = [each._asdict() for each in report.unjudged]
        out.print_value(
            {"findings": list(self.iter_rows()), "definitions": definitions, "not_judged": unjudged}
        )

    def for_people(self, screen: Screen) -> None:
        report = self.result
        if not report.definitions and not report.findings:
            return
        for _, alike in groupby(report.findings, lambda finding: (finding.file, finding.code)):
            self._show_alike(screen, list(alike))
        errors = sum(finding.severity == "error" for finding in report.findings)
        warnings = len(report.findings) - errors
        if report.findings:
            screen.say(
                f"{plural(errors, 'error')} and {plural(warnings, 'warning')} in {self._scope}"
            )
        elif report.has_unseen or report.unjudged:
            screen.say(f"Nothing wrong in {self._scope}")
        else:
            screen.say(("ok", "bold green"), f"  nothing wrong in {self._scope}")
        if report.unjudged:
            screen.say((f"{plural(len(report.unjudged), 'place')} could not be judged.", "yellow"))
        if unknowns := dict.fromkeys(name for each in report.definitions for name in each.unknowns):
            screen.say((_name_unknowns(unknowns), "dim"))

    @property
    def _scope(self) -> str:
        definitions = self.result.definitions
        files = {judged.file for judged in definitions} | {f.file for f in self.result.findings}
        where = min(files) if len(files) == 1 else plural(len(files), "file")
        if not definitions or (len(definitions) == len(files) and not self.result.unjudged):
            return where
        return f"{plural(len(definitions), 'definition')} of {where}"

    def _show_alike(self, screen: Screen, alike: list[RuleFinding]) -> None:
        color = "bold red" if alike[0].severity == "error" else "bold yellow"
        for finding in alike[:_SHOWN_PER_CODE]:
            place = _place(finding.file, finding.line, finding.column)
            part = "" if finding.code == "bad-syntax" and finding.line else f", {finding.where}"
            screen.say((finding.severity, color), (f" {finding.code}", "bold"), f"  {place}{part}")
            screen.say(finding.message[:1].upper() + finding.message[1:], indent=2)
            if finding.line and finding.file in self.result.lines:
                text = self.result.lines[finding.file].get_line(finding.line)
                _show_source(screen, text, finding.line, finding.column or 1, color)
        if more := len(alike[_SHOWN_PER_CODE:]):
            screen.say((f"… and {more:,} more like it; a pipe or --json has all", "dim"), indent=2)
        screen.say(("fix: ", "green"), alike[0].fix, indent=2)
        screen.say()

    def list_troubles(self) -> Sequence[Trouble]:
        return self.result.troubles

    def print_afterword(self, messages: Messages) -> None:
        alike: dict[tuple[str, str], list[Unjudged]] = {}
        for each in self.result.unjudged:
            alike.setdefault((each.file, each.reason), []).append(each)
        for first, *others in alike.values():
            other_lines = {other.line for other in others if other.line} - {first.line}
            lines = listing(sorted(other_lines), 5)
            more = f" (also line {lines})" if lines else ""
            messages.remark(f"not judged: {_place(first.file, first.line)}: {first.reason}{more}")
        if self.result.has_unseen:
            messages.remark(_AT_RUN_TIME)

    def is_negative(self) -> bool:
        return self.result.has_failed

    def has_unseen(self) -> bool:
        return self.result.has_unseen


def _name_unknowns(unknowns: Iterable[str]) -> str:
    return f"Only the run will know {listing(unknowns, 5)}."


def _place(file: str, *numbers: int | None) -> str:
    return ":".join([file, *(str(number) for number in numbers if number)])


def _show_source(screen: Screen, text: str, line: int, column: int, color: str) -> None:
    """A line of the file, wrapped, with a mark under the column."""
    before, after = _cut_excerpt(text.replace("\t", " "), column - 1)
    shown = before + after
    gutter = " " * len(f"  {line} ") + "| "
    margin = f"  {line} | "
    room = max(screen.width - len(gutter), 1)
    is_marked = False
    for part in fill(shown, room, room, room):
        screen.print_lines([[(margin, "dim"), shown[part]]])
        margin = gutter
        if not is_marked and part.stop >= min(len(before) + 1, len(shown)):
            indent = " " * measure_width(shown[part.start : len(before)])
            screen.print_lines([[(gutter, "dim"), indent, ("^", color)]])
            is_marked = True


def _cut_excerpt(text: str, index: int) -> tuple[str, str]:
    """What comes before and from a place in a line, which may be a megabyte of JSON."""
    start, end = max(index - _CONTEXT, 0), index + _CONTEXT
    before = "…" + text[start:index] if text[:start].strip() else text[start:index].lstrip()
    after = text[index:end] + "…" if text[end:].strip() else text[index:end].rstrip()
    return escape_controls(before), escape_controls(after)


class CiView(View[ReportForCi]):
    """The output of `cluster check --format`: the findings for a CI service."""

    def for_pipe(self, pipe: Stream) -> None:
        report = self.result.report
        notes = [
            Annotation(f.severity, f.code, f"{f.message} {f.fix}", f.file, f.line, f.column)
            for f in report.findings
        ]
        notes += [
            Annotation("note", "not judged", u.reason, u.file, u.line) for u in report.unjudged
        ]
        if report.must_judge_all:
            notes += [
                Annotation("note", "not judged", _name_unknowns(d.unknowns), d.file, d.start.line)
                for d in report.definitions
                if d.unknowns
            ]
        if self.result.format == "github":
            pipe.write_lines(map(format_github_command, notes))
            return
        pipe.write(format_json(make_sarif_log(notes, BY_CODE, report.troubles), 2) + "\n")

    def for_json(self, out: JsonStream) -> None:
        self.for_pipe(out)

    def list_troubles(self) -> Sequence[Trouble]:
        return self.result.report.troubles

    def print_afterword(self, messages: Messages) -> None:
        CheckView(self.result.report).print_afterword(messages)

    def is_negative(self) -> bool:
        return CheckView(self.result.report).is_negative()

    def has_unseen(self) -> bool:
        return CheckView(self.result.report).has_unseen()
