"""Applying the rules to files."""

from collections.abc import Iterator
from typing import NamedTuple

from tfpbtool.cluster.compare import task_differences
from tfpbtool.cluster.model import Cluster, Task
from tfpbtool.cluster.reading import open_cluster, read
from tfpbtool.cluster.rules import BY_CODE, RULES, STRATEGIES, Subject
from tfpbtool.document.loading import Overrides
from tfpbtool.encoding.cluster_json import WrongType, read_form
from tfpbtool.errors import Unreadable
from tfpbtool.files.source import Source

VARIABLE = "$TF_CONFIG"


class Finding(NamedTuple):
    file: str
    severity: str
    code: str
    where: str
    message: str
    fix: str


def _finding(file: str, code: str, where: str, fault: str, severity: str = "error") -> Finding:
    rule = BY_CODE[code]
    return Finding(file, severity, code, where, f"{fault}. {rule.effect}.", rule.fix)


def findings(cluster: Cluster, strategy: str | None = None, file: str = "") -> list[Finding]:
    """Errors first, and otherwise in the order of the rules."""
    subject, column = Subject(cluster), STRATEGIES.index(strategy)
    found = [
        _finding(file, rule.code, where, fault, severity)
        for rule in RULES
        if (severity := rule.severities[column])
        for where, fault in rule.find(subject)
    ]
    return sorted(found, key=lambda finding: finding.severity)


def check_file(
    source: Source, overrides: Overrides, strategy: str | None
) -> tuple[Cluster | None, list[Finding]]:
    name = source.name
    try:
        cluster = read(open_cluster(source, overrides))
    except WrongType as error:
        return None, [_finding(name, "wrong-type", error.where, error.fault)]
    except Unreadable as error:
        place, _, fault = error.cause.partition(": ")
        where, fault = (place, fault) if place.startswith("line ") else ("file", error.cause)
        finding = _finding(name, "bad-syntax", where, fault)
        return None, [finding._replace(fix=error.remedy or finding.fix)]
    found = []
    if name == VARIABLE and not _is_plain_json(source.read()):
        found.append(_finding(name, "not-plain-json", "variable", "the value is not plain JSON"))
    has_no_cluster = "cluster" not in (cluster.tf_config or ())
    if has_no_cluster and (cluster.tf_config is not None or (name == VARIABLE and not found)):
        return None, [*found, _finding(name, "missing-cluster", "cluster", 'no "cluster" key')]
    return cluster, found + findings(cluster, strategy, name)


def _is_plain_json(data: bytes) -> bool:
    try:
        return data.lstrip().startswith(b"{") and read_form(data).is_plain_json
    except Unreadable:
        return False


def check_together(clusters: list[tuple[str, Cluster]]) -> Iterator[Finding]:
    """Findings about the files of one job. The odd ones out are those that differ from most."""
    shapes = [sorted((job, *tasks.items()) for job, tasks in c.jobs.items()) for _, c in clusters]
    keys = list(map(repr, shapes))
    usual = keys.index(max(dict.fromkeys(keys), key=keys.count)) if keys else 0
    owners: dict[Task, str] = {}
    for (file, cluster), key in zip(clusters, keys, strict=True):
        if key != keys[usual]:
            other, reference = clusters[usual]
            first = next(task_differences(reference, cluster))
            where = first.job if first.index is None else f"{first.job}:{first.index}"
            fault = f"here {first.new or 'missing'}, but {first.old or 'missing'} in {other}"
            yield _finding(file, "cluster-mismatch", where, fault)
        if cluster.task in owners and cluster.task:
            fault = f"{cluster.task} is also the task of {owners[cluster.task]}"
            yield _finding(file, "duplicate-task", "task", fault)
        elif cluster.task:
            owners[cluster.task] = file
