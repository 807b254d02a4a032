"""`cluster`: the commands that make or change one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.completing import from_file
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.cluster import building, nodelist
from tfpbtool.cluster.model import Cluster, Task, split_address
from tfpbtool.cluster.reading import open_cluster, read
from tfpbtool.encoding import charset
from tfpbtool.errors import about
from tfpbtool.files.source import Source
from tfpbtool.schema.names import file_type

if TYPE_CHECKING:
    from tfpbtool.cluster.edits import ClusterEditor


def _cluster_in(file: str) -> Cluster:
    return read(open_cluster(Source(file)))


job_names = from_file(lambda file, *_: _cluster_in(file).jobs)
_indices = from_file(lambda file, given, _: _cluster_in(file).jobs[given["job"]])
host_names = from_file(lambda file, *_: (split_address(a)[0] for _, a in _cluster_in(file).tasks()))

_job = click.argument("job", shell_complete=job_names)
_index = click.argument("index", type=int, shell_complete=_indices)
_edits = options.together(options.force, options.edits)


@contextmanager
def _editor(file: str | None, force: bool) -> Iterator["ClusterEditor"]:
    """For the cluster in `file`, or a new one."""
    # Imported here, so that the commands that only read start sooner.
    from tfpbtool.cli.editing import creating, editing
    from tfpbtool.cluster.edits import checked

    if file is None:
        session = creating(file_type("ClusterDef"))
    else:
        session = editing(file, lambda s: open_cluster(s, settings.overrides, editing=True))
    with session as edit, checked(edit.message, force) as editor:
        edit.json_means = "tf-config"
        yield editor


@command(
    "new",
    "cluster new chief=a.example:2222 worker=b.example:2222,c.example:2222",
    "cluster new --nodelist 'n[1-4]' --job chief:1 --job worker -o cluster.json",
    "cluster new --hostfile examples/hosts.txt --port 8470",
)
@click.argument("jobs", metavar="[JOB=ADDR[,ADDR...]]...", nargs=-1)
@click.option("--hostfile", type=PLACE, help="One host a line, with slots=N for several tasks.")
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
    jobs: tuple[str, ...],
    hostfile: str | None,
    nodes: str | None,
    slurm: bool,
    specs: tuple[str, ...],
    port: int | None,
    counts: str | None,
    force: bool,
) -> None:
    """Make a cluster from addresses, a host file or Slurm."""
    sources = sum(given is not None for given in (hostfile, nodes, slurm or None))
    if sources > 1 or (not sources and (specs or counts or not jobs)):
        raise click.UsageError("give JOB=ADDR, or one of --hostfile, --nodelist and --slurm.")
    made = building.explicit_jobs(jobs, port)
    if sources:
        addresses = building.addresses_on(_hosts_from(hostfile, nodes, counts), port)
        made += building.deal(addresses, specs)
    with _editor(None, force) as editor:
        for name, addresses in made:
            editor.add_job(name, addresses)


def _hosts_from(
    hostfile: str | None, nodes: str | None, counts: str | None
) -> list[tuple[str, int]]:
    """Each host with its number of tasks. With no file and no list, Slurm has both."""
    if hostfile is not None:
        with about(hostfile):
            hosts = nodelist.read_hostfile(charset.decode(Source(hostfile).read()))
    else:
        nodes, own_counts = nodelist.from_slurm(os.environ) if nodes is None else (nodes, None)
        hosts, counts = [(name, 1) for name in nodelist.expand(nodes)], counts or own_counts
    if counts is None:
        return hosts
    return list(
        zip((name for name, _ in hosts), nodelist.task_counts(counts, len(hosts)), strict=True)
    )


@command("add-job", "cluster add-job examples/cluster.pbtxt evaluator eval0.example:2222")
@options.file
@click.argument("job")
@click.argument("addresses", metavar="[ADDR]...", nargs=-1)
@_edits
def add_job(file: str, job: str, addresses: tuple[str, ...], force: bool) -> None:
    """Add a job."""
    with _editor(file, force) as editor:
        editor.add_job(job, addresses)


@command("remove-job", "cluster remove-job examples/cluster.pb ps --dry-run")
@options.file
@_job
@_edits
def remove_job(file: str, job: str, force: bool) -> None:
    """Remove a job and its tasks."""
    with _editor(file, force) as editor:
        editor.remove_job(job)


@command("rename-job", "cluster rename-job examples/tf_config.json worker trainer")
@options.file
@click.argument("old", shell_complete=job_names)
@click.argument("new_name", metavar="NEW")
@_edits
def rename_job(file: str, old: str, new_name: str, force: bool) -> None:
    """Rename a job. The file's own task follows."""
    with _editor(file, force) as editor:
        editor.rename_job(old, new_name)


@command("add-task", "cluster add-task examples/cluster.pb worker worker3.example:2222 -o more.pb")
@options.file
@_job
@click.argument("addresses", metavar="ADDR...", nargs=-1, required=True)
@_edits
def add_task(file: str, job: str, addresses: tuple[str, ...], force: bool) -> None:
    """Add tasks after a job's last, creating the job if need be."""
    with _editor(file, force) as editor:
        editor.add_tasks(job, addresses)


@command(
    "set-task", "cluster set-task examples/cluster.pbtxt worker 1 spare.example:2222 --dry-run"
)
@options.file
@_job
@_index
@click.argument("address", metavar="ADDR")
@_edits
def set_task(file: str, job: str, index: int, address: str, force: bool) -> None:
    """Set one task's address."""
    with _editor(file, force) as editor:
        editor.set_task(Task(job, index), address)


@command("remove-task", "cluster remove-task examples/tf_config.json worker 0 --renumber")
@options.file
@_job
@_index
@click.option("--renumber", is_flag=True, help="Number the job's other tasks from 0 again.")
@_edits
def remove_task(file: str, job: str, index: int, renumber: bool, force: bool) -> None:
    """Remove one task."""
    with _editor(file, force) as editor:
        editor.remove_task(Task(job, index), renumber)


@command(
    "replace-host", "cluster replace-host examples/cluster.pbtxt worker1.example spare.example"
)
@options.file
@click.argument("old", shell_complete=host_names)
@click.argument("new_host", metavar="NEW")
@_edits
def replace_host(file: str, old: str, new_host: str, force: bool) -> None:
    """Move every task on one host to another, keeping ports."""
    with _editor(file, force) as editor:
        editor.replace_host(old, new_host)


COMMANDS = [new, add_job, remove_job, rename_job, add_task, set_task, remove_task, replace_host]
