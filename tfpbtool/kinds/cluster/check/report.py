"""Applying the rules to one cluster, and the report of all that `cluster check` finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from tfpbtool.errors import Position, Trouble
from tfpbtool.kinds.cluster.cluster import Cluster, as_written
from tfpbtool.kinds.cluster.forms.lines import Lines
from tfpbtool.kinds.cluster.forms.syntax.definition import Stage
from tfpbtool.kinds.cluster.rules import BY_CODE, RULES, STRATEGIES
from tfpbtool.kinds.cluster.rules.rule import Severity, Subject


class RuleFinding(NamedTuple):
    """One broken rule. `where` is a task, a job or a position. Binary has no `line`."""

    file: str
    severity: Severity
    code: str
    where: str
    message: str
    fix: str
    line: int | None = None
    column: int | None = None

    def move_to(self, position: Position) -> "RuleFinding":
        return self._replace(line=position.line, column=position.column)


def make_finding(
    file: str, code: str, where: str, fault: str, severity: Severity = "error"
) -> RuleFinding:
    rule = BY_CODE[code]
    message = f"{as_written(fault)}. {rule.effect}."
    return RuleFinding(file, severity, code, as_written(where), message, rule.fix)


def apply_rules(cluster: Cluster, strategy: str | None = None) -> list[RuleFinding]:
    """What the rules find in a cluster: errors first, and otherwise in the order of the rules."""
    subject, column = Subject(cluster), STRATEGIES.index(strategy)
    found = [
        make_finding(cluster.name, rule.code, where, fault, severity)
        for rule in RULES
        if (severity := rule.severities[column])
        for where, fault in rule.find(subject)
    ]
    return sorted(found, key=lambda each: each.severity)


@dataclass
class Judged:
    """A definition that was judged. It has no `cluster` if it was too broken to give one."""

    file: str
    start: Position
    cluster: Cluster | None = None
    unknowns: list[str] = field(default_factory=list)
    # Gives the positions of its parts, which are worked out only for a finding.
    locate: Callable[[], Callable[[str], Position | None]] = lambda: lambda where: None
    stage: Stage = Stage.DURING

    @cached_property
    def _position_of(self) -> Callable[[str], Position | None]:
        return self.locate()

    def locate_finding(self, finding: RuleFinding) -> RuleFinding:
        """The finding at the part that it is about, or failing that, at its job or the start."""
        job = finding.where.rpartition(":")[0]
        return finding.move_to(
            self._position_of(finding.where) or self._position_of(job) or self.start
        )


class Unjudged(NamedTuple):
    """A file, or a place in one, about which there is no answer."""

    file: str
    line: int | None
    reason: str


@dataclass
class FileVerdict:
    """What was judged and found in one file, and what was not judged."""

    name: str
    lines: Lines | None = None
    definitions: list[Judged] = field(default_factory=list)
    findings: list[RuleFinding] = field(default_factory=list)
    unjudged: list[Unjudged] = field(default_factory=list)

    def add(self, judged: Judged, findings: list[RuleFinding]) -> None:
        self.definitions.append(judged)
        self.findings += (
            found if found.line else judged.locate_finding(found) for found in findings
        )


@dataclass
class CheckReport:
    """All that one `cluster check` found.

    `unanswered` are the paths in which nothing could be judged.
    """

    is_strict: bool
    must_judge_all: bool = False
    definitions: list[Judged] = field(default_factory=list)
    findings: list[RuleFinding] = field(default_factory=list)
    unjudged: list[Unjudged] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    lines: dict[str, Lines] = field(default_factory=dict)  # by file

    def add(self, verdict: FileVerdict) -> None:
        self.definitions += verdict.definitions
        self.findings += dict.fromkeys(verdict.findings)  # definitions may share a name's value
        self.unjudged += verdict.unjudged
        if verdict.lines and verdict.findings:
            self.lines[verdict.name] = verdict.lines

    @property
    def has_failed(self) -> bool:
        return any(self.is_strict or finding.severity == "error" for finding in self.findings)

    @property
    def has_unseen(self) -> bool:
        """Whether a PATH has no answer, or with `must_judge_all`, any place or value has none."""
        is_partial = self.unjudged or any(judged.unknowns for judged in self.definitions)
        return bool(self.unanswered or (self.must_judge_all and is_partial))


class ReportForCi(NamedTuple):
    """A report in the `format` of a CI service: github or sarif."""

    report: CheckReport
    format: str
