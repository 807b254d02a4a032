"""Clusters and findings about them."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from tfpbtool.cli import report, terminal
from tfpbtool.cli.options import settings
from tfpbtool.cli.report import Column
from tfpbtool.cluster.check import Finding
from tfpbtool.cluster.model import Cluster
from tfpbtool.errors import plural, warn

_SHOWN_PER_CODE = 5


def show(cluster: Cluster, name: str) -> None:
    if cluster.tf_config is not None and "cluster" not in cluster.tf_config:
        warn(f'{name}: there is no "cluster" key, so TensorFlow reads an empty cluster')
    if cluster.repeated_jobs or cluster.repeated_tasks:
        repeated = [*cluster.repeated_jobs, *cluster.repeated_tasks][0]
        warn(f"{name}: {repeated} is defined twice, and the last is shown; see `cluster check`")
    if settings.json:
        task = cluster.task and {"type": cluster.task.job, "index": cluster.task.index}
        report.as_json({"jobs": cluster.jobs, "task": task}, 2 if terminal.is_terminal() else None)
    elif not terminal.is_fancy():
        report.piped(_tasks(cluster))
    else:
        _table(cluster, name)


def _tasks(cluster: Cluster) -> Iterator[tuple[str, str, str]]:
    for job, tasks in cluster.jobs.items():
        yield from ((job, str(index), address) for index, address in tasks.items())
        if not tasks:
            yield job, "", ""


def _table(cluster: Cluster, name: str) -> None:
    counts = f"{plural(len(cluster.jobs), 'job')}, {plural(cluster.size, 'task')}"
    terminal.say((name, "bold"), f": {counts}", f"; this is {cluster.task}" if cluster.task else "")
    own = cluster.task and (cluster.task.job, str(cluster.task.index))

    def mark(row: Any) -> str:
        return "◀ this task" if row[:2] == own else "" if row[1] else "no tasks"

    columns = [
        Column("job", lambda row: row[0], "cyan", folds=True),
        Column("task", lambda row: row[1], right=True),
        Column("address", lambda row: row[2], folds=True),
    ]
    if own or not all(cluster.jobs.values()):
        columns.append(Column("", mark, "green"))
    report.table(_tasks(cluster), columns)


def findings(found: Sequence[Finding], files: Sequence[str]) -> None:
    if settings.json:
        report.as_json({"findings": [finding._asdict() for finding in found]})
        return
    if not terminal.is_fancy():
        report.piped(found)
        return
    for (file, code), group in groupby(found, lambda finding: (finding.file, finding.code)):
        alike = list(group)
        color = "bold red" if alike[0].severity == "error" else "bold yellow"
        for finding in alike[:_SHOWN_PER_CODE]:
            terminal.say(
                (finding.severity, color), (f" {code}", "bold"), f"  {file}, {finding.where}"
            )
            terminal.say(finding.message[:1].upper() + finding.message[1:], indent=2)
        if more := alike[_SHOWN_PER_CODE:]:
            terminal.say(
                (f"… and {len(more):,} more like it; a pipe or --json has all", "dim"), indent=2
            )
        terminal.say(("fix: ", "green"), alike[0].fix, indent=2)
        terminal.say()
    errors = sum(finding.severity == "error" for finding in found)
    where = files[0] if len(files) == 1 else plural(len(files), "file")
    if found:
        terminal.say(
            f"{plural(errors, 'error')} and {plural(len(found) - errors, 'warning')} in {where}"
        )
    else:
        terminal.say(("ok", "bold green"), f"  nothing wrong in {where}")
