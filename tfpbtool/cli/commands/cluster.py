"""`cluster`: the group, and the commands that only read."""

import math
import os
from typing import TYPE_CHECKING

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import group
from tfpbtool.cli.commands import cluster_edits
from tfpbtool.cli.commands.cluster_edits import host_names, job_names, line_option, task_names
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.cluster import (
    AddressesView,
    ClusterComparisonView,
    ClusterView,
    ProbeView,
    TfConfigsView,
)
from tfpbtool.document.loading import Loader
from tfpbtool.errors import Trouble, did_you_mean
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster import launch
from tfpbtool.kinds.cluster.addresses import list_addresses
from tfpbtool.kinds.cluster.cluster import STRATEGIES, Cluster
from tfpbtool.kinds.cluster.launch import TfConfigs
from tfpbtool.kinds.cluster.load import (
    choose_source,
    load_known,
    open_cluster,
    read,
    read_for_showing,
)

if TYPE_CHECKING:
    from tfpbtool.cli.views.cluster_check import CheckView, CiView


optional_file = options.combine(click.argument("file", type=PLACE, required=False), line_option)


def _load(loader: Loader, file: str | None, line: int | None) -> Cluster:
    return load_known(loader, choose_source(file, os.environ), line)


@group("cluster", "cluster show examples/cluster.pb", "cluster check examples/tf_config.json")
def cluster() -> None:
    """Show, check, build and edit clusters and TF_CONFIG.

    Reads ClusterDef, ServerDef and ConfigProto in any encoding, TF_CONFIG JSON, a dict of jobs,
    and the definitions inside shell scripts, .env files, Dockerfiles, manifests, Python programs
    and notebooks. Nothing is executed. Without FILE, reports read $TF_CONFIG.
    """


@cluster.command(
    examples=["cluster show examples/cluster.pb", "cluster show examples/tf_config.json --json"]
)
@optional_file
@options.reports
def show(loader: Loader, file: str | None, line: int | None) -> ClusterView:
    """List the jobs, tasks and addresses."""
    return ClusterView(
        read_for_showing(open_cluster(loader, choose_source(file, os.environ), line))
    )


@cluster.command(examples=["cluster addresses examples/cluster.pb --job worker"])
@optional_file
@click.option("--job", metavar="JOB", shell_complete=job_names, help="Only this job's.")
@options.reports
def addresses(loader: Loader, file: str | None, line: int | None, job: str | None) -> AddressesView:
    """Print one address a line."""
    return AddressesView(list_addresses(_load(loader, file, line), job))


def _complete_codes(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    from tfpbtool.kinds.cluster.rules import BY_CODE

    return [code for code in BY_CODE if code.startswith(typed)]


@cluster.command(
    examples=[
        "cluster check examples/broken_config.json",
        "cluster check examples/deploy --strategy multi-worker --strict",
        "cluster check examples/deploy/launch.sh --together",
        "cluster check examples/broken_launch.sh --format github",
    ]
)
@click.argument("paths", metavar="[PATH]...", type=PLACE, nargs=-1)
@click.option("--strategy", type=click.Choice(STRATEGIES[1:]), help="Apply its rules as well.")
@click.option("--strict", is_flag=True, help="Fail on warnings too.")
@click.option("--together", is_flag=True, help="Take all definitions as the tasks of one job.")
@click.option(
    "--ignore",
    "ignored",
    metavar="CODE",
    multiple=True,
    shell_complete=_complete_codes,
    help="Leave out this rule's findings.",
)
@click.option("--if-present", is_flag=True, help="Pass over files that define no cluster.")
@click.option("--judge-all", is_flag=True, help="Exit 3 if any place or value was not judged.")
@click.option(
    "--changed",
    is_flag=True,
    help="The files are those of a commit, so --together searches the directories named, or '.'.",
)
@click.option(
    "--format",
    "ci_format",
    type=click.Choice(["github", "sarif"]),
    help="As annotations for GitHub Actions, or as SARIF.",
)
@options.reports
def check(
    loader: Loader,
    paths: tuple[str, ...],
    strategy: str | None,
    strict: bool,
    together: bool,
    ignored: tuple[str, ...],
    if_present: bool,
    judge_all: bool,
    changed: bool,
    ci_format: str | None,
) -> "CheckView | CiView":
    """Find what would make the job hang or crash.

    A directory is searched, leaving out what git ignores and does not track. Exits 1 on an error,
    and 3 if a PATH has no definition that can be judged. Without PATH, checks $TF_CONFIG.
    """
    # Imported here, so that the group's other commands start sooner.
    from tfpbtool.cli.views.cluster_check import CheckView, CiView
    from tfpbtool.kinds.cluster.check import Request, check_all
    from tfpbtool.kinds.cluster.check.report import ReportForCi
    from tfpbtool.kinds.cluster.rules import BY_CODE

    for code in ignored:
        if code not in BY_CODE:
            raise Trouble(f"there is no rule '{code}'", did_you_mean(code, BY_CODE))
    request = Request(strategy, strict, together, ignored, if_present, judge_all, changed)
    report = check_all(loader, paths, request, os.environ)
    return CiView(ReportForCi(report, ci_format)) if ci_format else CheckView(report)


@cluster.command(
    "tf-config",
    examples=[
        "cluster tf-config examples/cluster.pb --task worker:1",
        "cluster tf-config examples/cluster.pb --rank 0 --export",
    ],
)
@optional_file
@click.option("--task", metavar="JOB:INDEX", shell_complete=task_names, help="For this task.")
@click.option("--rank", type=int, metavar="N", help="For the Nth task in file order, from 0.")
@click.option(
    "--host", metavar="HOST", shell_complete=host_names, help="For each task on this host."
)
@click.option("--slurm", is_flag=True, help="For this Slurm task, by its node and its place there.")
@click.option("--all", "every", is_flag=True, help="For every task.")
@click.option("--export", is_flag=True, help="As a line for a shell to eval.")
@options.reports
def tf_config(
    loader: Loader,
    file: str | None,
    line: int | None,
    task: str | None,
    rank: int | None,
    host: str | None,
    slurm: bool,
    every: bool,
    export: bool,
) -> TfConfigsView:
    """Print a task's TF_CONFIG, one line of JSON a task."""
    if sum(choice is not None for choice in (task, rank, host, slurm or None, every or None)) != 1:
        raise click.UsageError("give exactly one of --task, --rank, --host, --slurm and --all.")
    found = _load(loader, file, line)
    if slurm:
        tasks = [launch.find_slurm_task(found, os.environ)]
    else:
        tasks = launch.choose_tasks(found, task, rank, host)
    return TfConfigsView(TfConfigs(launch.format_tf_configs(found, tasks), export))


@cluster.command(examples=["cluster probe examples/loopback.json --timeout 1"])
@optional_file
@click.option(
    "--job", "jobs", metavar="JOB", multiple=True, shell_complete=job_names, help="Only this job's."
)
@click.option("--skip-self", is_flag=True, help="Leave out the definition's own task.")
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
def probe(
    loader: Loader,
    file: str | None,
    line: int | None,
    jobs: tuple[str, ...],
    skip_self: bool,
    timeout: float,
    wait: float,
) -> ProbeView:
    """Connect to every task. Exits 1 unless all answer."""
    # Imported here, since asyncio is slow to import.
    from tfpbtool.kinds.cluster.probe import choose_tasks_to_probe, probe_cluster

    if math.isnan(timeout + wait):  # which passes every range, and would wait for ever
        raise click.UsageError("--timeout and --wait take a number of seconds.")
    found = _load(loader, file, line)
    return ProbeView(
        probe_cluster(
            found, choose_tasks_to_probe(found, jobs, skip_self), timeout, wait, os.environ
        )
    )


@cluster.command(examples=["cluster diff examples/cluster.pb examples/tf_config.json"])
@click.argument("a", type=PLACE)
@click.argument("b", type=PLACE)
@click.option(
    "--line",
    "lines",
    type=click.IntRange(1),
    metavar="N",
    multiple=True,
    help="Of several definitions, the one on this line. Give it twice for A and for B.",
)
@options.reports
def diff(loader: Loader, a: str, b: str, lines: tuple[int, ...]) -> ClusterComparisonView:
    """Compare two clusters by job and task. Exits 1 if they differ.

    Exits 3 if that depends on a value that only the run will know.
    """
    # Imported here, so that the group's other commands start sooner.
    from tfpbtool.kinds.cluster.comparison import compare_clusters

    if len(lines) > 2:
        raise click.UsageError("give --line at most twice.")
    line_of_a, line_of_b = (lines[0], lines[-1]) if lines else (None, None)
    old = read(open_cluster(loader, Source(a), line_of_a))
    new = read(open_cluster(loader, Source(b), line_of_b))
    return ClusterComparisonView(compare_clusters(old, new))


for _command in cluster_edits.COMMANDS:
    cluster.add_command(_command)
