"""`cluster`: the commands that make or change one."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.completion import LOADER, complete_from_file
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster import building
from tfpbtool.kinds.cluster.cluster import Cluster, Task, split_address
from tfpbtool.kinds.cluster.load import load_cluster

if TYPE_CHECKING:
    from tfpbtool.document.editing.editor import Editor
    from tfpbtool.kinds.cluster.edits import ClusterEditor


def _load_for_completion(file: str) -> Cluster:
    return load_cluster(LOADER, Source(file))


job_names = complete_from_file(lambda file, *_: _load_for_completion(file).jobs)
_indices = complete_from_file(lambda file, given, _: _load_for_completion(file).jobs[given["job"]])
host_names = complete_from_file(
    lambda file, *_: (split_address(a)[0] for _, a in _load_for_completion(file).iter_tasks())
)
task_names = complete_from_file(
    lambda file, *_: (task for task, _ in _load_for_completion(file).iter_tasks())
)

_job = click.argument("job", shell_complete=job_names)
_index = click.argument("index", type=int, shell_complete=_indices)
line_option = click.option(
    "--line",
    type=click.IntRange(1),
    metavar="N",
    help="Of several definitions in the file, the one on this line.",
)
_edits = options.combine(line_option, options.force, options.edits)


def _edit_cluster(
    editor: Editor, file: str | None, force: bool, line: int | None = None
) -> AbstractContextManager[ClusterEditor]:
    # Imported here, so that the commands that only read start sooner.
    from tfpbtool.kinds.cluster.edits import edit_cluster

    return edit_cluster(editor, file, force, line)


@command(
    "new",
    "cluster new chief=a.example:2222 worker=b.example:2222,c.example:2222",
    "cluster new --nodelist 'n[1-4]' --job chief:1 --job worker -o cluster.json",
    "cluster new --hostfile examples/hosts.txt --port 8470",
)
@click.argument("jobs", metavar="[JOB=ADDR[,ADDR...]]...", nargs=-1)
@click.option(
    "--hostfile",
    "hostfiles",
    type=PLACE,
    multiple=True,
    help="The hosts, as Open MPI, MPICH, PBS, Grid Engine or SageMaker lists them.",
)
@click.option("--nodelist", "nodes", metavar="LIST", help="A Slurm node list, such as 'n[1-4]'.")
@click.option("--slurm", is_flag=True, help="The nodes and task counts of this Slurm job step.")
@click.option(
    "--job",
    "specs",
    metavar="JOB[:COUNT]",
    multiple=True,
    help="Deal the hosts out to jobs, in order. One without COUNT takes the rest.",
)
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help=f"The first port on each host; {building.DEFAULT_PORT} if not given.",
)
@click.option("--tasks-per-host", "counts", metavar="N", help="A number, or Slurm's 2(x3),1.")
@options.force
@options.creates
def new(
    editor: Editor,
    jobs: tuple[str, ...],
    hostfiles: tuple[str, ...],
    nodes: str | None,
    slurm: bool,
    specs: tuple[str, ...],
    port: int | None,
    counts: str | None,
    force: bool,
) -> OutcomeView:
    """Make a cluster from addresses, a host file or Slurm."""
    sources = sum(given is not None for given in (hostfiles or None, nodes, slurm or None))
    if sources > 1 or (not sources and (specs or counts or not jobs)):
        raise click.UsageError("give JOB=ADDR, or one of --hostfile, --nodelist and --slurm.")
    made = building.parse_explicit_jobs(jobs, port)
    if sources:
        hosts = building.read_hosts(hostfiles, nodes, counts, os.environ)
        addresses = building.assign_addresses(hosts, port)
        made += building.deal(addresses, specs)
    with _edit_cluster(editor, None, force) as cluster:
        cluster.add_jobs(made)
    return OutcomeView(editor.outcome)


@command("add-job", "cluster add-job examples/cluster.pbtxt evaluator eval0.example:2222")
@options.file
@click.argument("job")
@click.argument("addresses", metavar="[ADDR]...", nargs=-1)
@_edits
def add_job(
    editor: Editor, file: str, job: str, addresses: tuple[str, ...], force: bool, line: int | None
) -> OutcomeView:
    """Add a job."""
    with _edit_cluster(editor, file, force, line) as cluster:
        cluster.add_job(job, addresses)
    return OutcomeView(editor.outcome)


@command("remove-job", "cluster remove-job examples/cluster.pb ps --dry-run")
@options.file
@_job
@_edits
def remove_job(editor: Editor, file: str, job: str, force: bool, line: int | None) -> OutcomeView:
    """Remove a job and its tasks."""
    with _edit_cluster(editor, file, force, line) as cluster:
        cluster.remove_job(job)
    return OutcomeView(editor.outcome)


@command("rename-job", "cluster rename-job examples/tf_config.json worker trainer")
@options.file
@click.argument("old", shell_complete=job_names)
@click.argument("new_name", metavar="NEW")
@_edits
def rename_job(
    editor: Editor, file: str, old: str, new_name: str, force: bool, line: int | None
) -> OutcomeView:
    """Rename a job. The file's own task follows, as do device filters and leaders."""
    with _edit_cluster(editor, file, force, line) as cluster:
        cluster.rename_job(old, new_name)
    return OutcomeView(editor.outcome)


@command("add-task", "cluster add-task examples/cluster.pb worker worker3.example:2222 -o more.pb")
@options.file
@_job
@click.argument("addresses", metavar="ADDR...", nargs=-1, required=True)
@_edits
def add_task(
    editor: Editor, file: str, job: str, addresses: tuple[str, ...], force: bool, line: int | None
) -> OutcomeView:
    """Add tasks after a job's last, creating the job if need be."""
    with _edit_cluster(editor, file, force, line) as cluster:
        cluster.add_tasks(job, addresses)
    return OutcomeView(editor.outcome)


@command(
    "set-task", "cluster set-task examples/cluster.pbtxt worker 1 spare.example:2222 --dry-run"
)
@options.file
@_job
@_index
@click.argument("address", metavar="ADDR")
@_edits
def set_task(
    editor: Editor, file: str, job: str, index: int, address: str, force: bool, line: int | None
) -> OutcomeView:
    """Set one task's address."""
    with _edit_cluster(editor, file, force, line) as cluster:
        cluster.set_task(Task(job, index), address)
    return OutcomeView(editor.outcome)


@command("remove-task", "cluster remove-task examples/tf_config.json worker 0 --renumber")
@options.file
@_job
@click.argument("task", metavar="(INDEX | ADDR)", shell_complete=_indices)
@click.option("--renumber", is_flag=True, help="Number the job's other tasks from 0 again.")
@_edits
def remove_task(
    editor: Editor, file: str, job: str, task: str, renumber: bool, force: bool, line: int | None
) -> OutcomeView:
    """Remove one task, by its index or its address.

    One that would leave a gap in a list of addresses needs --renumber, or --force to keep the gap.
    """
    with _edit_cluster(editor, file, force, line) as cluster:
        cluster.remove_task(cluster.find_task(job, task), renumber)
    return OutcomeView(editor.outcome)


@command(
    "replace-host", "cluster replace-host examples/cluster.pbtxt worker1.example spare.example"
)
@options.file
@click.argument("old", shell_complete=host_names)
@click.argument("new_host", metavar="NEW")
@_edits
def replace_host(
    editor: Editor, file: str, old: str, new_host: str, force: bool, line: int | None
) -> OutcomeView:
    """Move every task on one host to another, keeping ports."""
    with _edit_cluster(editor, file, force, line) as cluster:
        cluster.replace_host(old, new_host)
    return OutcomeView(editor.outcome)


COMMANDS = [new, add_job, remove_job, rename_job, add_task, set_task, remove_task, replace_host]
