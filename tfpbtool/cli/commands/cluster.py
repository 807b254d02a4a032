"""`cluster`: the group, and the commands that only read."""

import math
import os
from collections import Counter
from typing import Any

import click

from tfpbtool.cli import options, report, terminal
from tfpbtool.cli.base import group
from tfpbtool.cli.commands import cluster_edits
from tfpbtool.cli.commands.cluster_edits import host_names, job_names
from tfpbtool.cli.completing import from_file
from tfpbtool.cli.main import NO, TROUBLE
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.cli.report import Column
from tfpbtool.cli.views import cluster as view
from tfpbtool.cluster import launch
from tfpbtool.cluster.check import VARIABLE, check_file, check_together
from tfpbtool.cluster.compare import all_differences
from tfpbtool.cluster.model import Cluster
from tfpbtool.cluster.reading import open_cluster, read
from tfpbtool.cluster.rules import STRATEGIES
from tfpbtool.encoding.wrappers import single_quoted
from tfpbtool.errors import NotFound, Trouble, about, plural, warn
from tfpbtool.files.source import Source

optional_file = click.argument("file", type=PLACE, required=False)
task_names = from_file(lambda file, *_: (task for task, _ in _read(file)[0].tasks()))


@group("cluster", "cluster show examples/cluster.pb", "cluster check examples/tf_config.json")
def cluster() -> None:
    """Show, check, build and edit clusters and TF_CONFIG.

    Reads ClusterDef, ServerDef and ConfigProto in any encoding, TF_CONFIG JSON, a dict of jobs,
    a Python literal, and a shell or .env line. Without FILE, reports read $TF_CONFIG.
    """


def _source(file: str | None) -> Source:
    if file is not None:
        return Source(file)
    if not os.environ.get("TF_CONFIG", "").strip():
        raise Trouble(
            "no FILE was given, and $TF_CONFIG is not set", "Name a file, or - for stdin."
        )
    terminal.tell(f"Reading {VARIABLE}.")
    return Source(VARIABLE, os.fsencode(os.environ["TF_CONFIG"]))


def _read(file: str | None) -> tuple[Cluster, str]:
    source = _source(file)
    return read(open_cluster(source, settings.overrides)), source.name


@cluster.command(
    examples=["cluster show examples/cluster.pb", "cluster show examples/tf_config.json --json"]
)
@optional_file
@options.reports
def show(file: str | None) -> None:
    """List the jobs, tasks and addresses."""
    view.show(*_read(file))


@cluster.command(examples=["cluster addresses examples/cluster.pb --job worker"])
@optional_file
@click.option("--job", metavar="JOB", shell_complete=job_names, help="Only this job's.")
@options.reports
def addresses(file: str | None, job: str | None) -> None:
    """Print one address a line."""
    found, name = _read(file)
    with about(name):
        jobs = found.jobs.values() if job is None else [found.job(job)]
    listed = [address for tasks in jobs for address in tasks.values()]
    if settings.json:
        report.as_json(listed)
    else:
        report.piped(zip(listed))


@cluster.command(
    examples=[
        "cluster check examples/broken_config.json",
        "cluster check examples/tf_config.json --strategy multi-worker --strict",
    ]
)
@click.argument("files", metavar="[FILE]...", type=PLACE, nargs=-1)
@click.option("--strategy", type=click.Choice(STRATEGIES[1:]), help="Apply its rules as well.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--together", is_flag=True, help="Take the files as the tasks of one job.")
@options.reports
def check(files: tuple[str, ...], strategy: str | None, strict: bool, together: bool) -> int:
    """Find what would make the job hang or crash. Exits 1 on an error."""
    results, failed = [], False
    for source in map(_source, files or [None]):
        try:
            results.append((source.name, *check_file(source, settings.overrides, strategy)))
        except Trouble as trouble:
            terminal.error(trouble)
            failed = True
    found = [finding for _, _, own in results for finding in own]
    if together:
        found += check_together([(name, parsed) for name, parsed, _ in results if parsed])
    if results:
        view.findings(found, [name for name, _, _ in results])
    has_failed_check = any(strict or finding.severity == "error" for finding in found)
    return TROUBLE if failed else NO if has_failed_check else 0


@cluster.command(
    "tf-config",
    examples=[
        "cluster tf-config examples/cluster.pb --task worker:1",
        "cluster tf-config examples/cluster.pb --rank 0 --export",
    ],
)
@options.file
@click.option("--task", metavar="JOB:INDEX", shell_complete=task_names, help="For this task.")
@click.option("--rank", type=int, metavar="N", help="For the Nth task in file order, from 0.")
@click.option(
    "--host", metavar="HOST", shell_complete=host_names, help="For each task on this host."
)
@click.option("--all", "every", is_flag=True, help="For every task.")
@click.option("--export", is_flag=True, help="As a line for a shell to eval.")
@options.reports
def tf_config(
    file: str, task: str | None, rank: int | None, host: str | None, every: bool, export: bool
) -> None:
    """Print a task's TF_CONFIG, one line of JSON a task."""
    if sum(choice is not None for choice in (task, rank, host, every or None)) != 1:
        raise click.UsageError("give exactly one of --task, --rank, --host and --all.")
    found, name = _read(file)
    with about(name):
        if task is not None:
            tasks = [launch.by_name(found, task)]
        elif rank is not None:
            tasks = [launch.by_rank(found, rank)]
        else:
            tasks = [t for t, _ in found.tasks()] if host is None else launch.by_host(found, host)
    if not tasks:
        raise NotFound("the cluster has no tasks", "See `cluster check`.", name)
    if host and len(tasks) > 1:
        warn(f"{host} has {len(tasks)} tasks, so there is a line for each; --rank picks one")
    for line in launch.tf_configs(found, tasks):
        terminal.write(f"export TF_CONFIG={single_quoted(line)}\n" if export else line + "\n")


@cluster.command(examples=["cluster probe examples/loopback.json --timeout 1"])
@optional_file
@click.option(
    "--timeout",
    type=click.FloatRange(0, min_open=True),
    default=3.0,
    metavar="S",
    help="Seconds to allow each connection; 3 if not given.",
)
@click.option(
    "--wait",
    type=click.FloatRange(0),
    default=0.0,
    metavar="S",
    help="Retry for this many seconds.",
)
@options.reports
def probe(file: str | None, timeout: float, wait: float) -> int:
    """Connect to every task. Exits 1 unless all answer."""
    from tfpbtool.cluster.probe import probe as connect
    from tfpbtool.cluster.proxies import proxy_warnings

    if math.isnan(timeout + wait):  # which passes every range, and would wait for ever
        raise click.UsageError("--timeout and --wait take a number of seconds.")
    found, name = _read(file)
    if not (tasks := list(found.tasks())):
        raise Trouble("the cluster has no tasks to probe", file=name)
    for message in proxy_warnings(found, os.environ):
        warn(message)
    reached = connect([address for _, address in tasks], timeout, wait)
    rows = [
        {**t._asdict(), "address": address, **reached[address]._asdict()} for t, address in tasks
    ]
    report.rows(rows, _PROBE_COLUMNS)
    counts = Counter(row["status"] for row in rows)
    terminal.note(f"{counts['ok']:,} of {plural(len(rows), 'task')} answered.")
    return 0 if counts["ok"] == len(rows) else NO


def _status(row: Any) -> tuple[str, str]:
    return row["status"], "green" if row["status"] == "ok" else "red"


_PROBE_COLUMNS = [
    Column("task", lambda row: f"{row['job']}:{row['index']}", "cyan"),
    Column("address", "address", folds=True),
    Column("status", _status),
    Column("", lambda row: row["detail"] or f"{row['milliseconds']} ms", "dim", folds=True),
]


@cluster.command(examples=["cluster diff examples/cluster.pb examples/tf_config.json"])
@click.argument("a", type=PLACE)
@click.argument("b", type=PLACE)
@options.reports
def diff(a: str, b: str) -> int:
    """Compare two clusters by job and task. Exits 1 if they differ."""
    found = [difference._asdict() for difference in all_differences(_read(a)[0], _read(b)[0])]
    columns = [
        Column("change", "change"),
        Column("job", "job", "cyan"),
        Column("task", "index", right=True),
        Column("old", "old", "red", folds=True),
        Column("new", "new", "green", folds=True),
    ]
    report.rows(found, columns, empty="The clusters are the same.")
    return NO if found else 0


for _command in cluster_edits.COMMANDS:
    cluster.add_command(_command)
