"""Each task's TF_CONFIG, and the ways in which a launcher knows which task it is."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import NamedTuple

from tfpbtool.encoding.json.literal import Json
from tfpbtool.errors import NotFound, Trouble, about, did_you_mean, plural, warn
from tfpbtool.kinds.cluster.cluster import (
    Cluster,
    Task,
    explain_no_such_task,
    make_host_key,
    split_address,
)


class TfConfigs(NamedTuple):
    """What `cluster tf-config` prints.

    One line of JSON for each task. With `as_exports`, each is for a shell to evaluate.
    """

    lines: Iterable[str]
    as_exports: bool


def choose_tasks(
    cluster: Cluster, name: str | None, rank: int | None, host: str | None
) -> list[Task]:
    """The task with this name or rank, or those on this host, or else all."""
    with about(cluster.name):
        if name is not None:
            return [find_by_name(cluster, name)]
        if rank is not None:
            return [find_by_rank(cluster, rank)]
        tasks = (
            [task for task, _ in cluster.iter_tasks()]
            if host is None
            else find_by_host(cluster, host)
        )
        if not tasks:
            raise NotFound("the cluster has no tasks", "See `cluster check`.")
    if host and len(tasks) > 1:
        warn(f"{host} has {len(tasks)} tasks, so there is a line for each; --rank picks one")
    return tasks


def find_slurm_task(cluster: Cluster, environment: Mapping[str, str]) -> Task:
    """The Nth task on this node, which holds however Slurm deals its ranks out to the nodes."""
    for name in ("SLURMD_NODENAME", "SLURM_LOCALID"):
        if not environment.get(name):
            raise Trouble(f"${name} is not set, so this is not a Slurm task", "Run it under srun.")
    node, local_id = environment["SLURMD_NODENAME"], environment["SLURM_LOCALID"]
    if not re.fullmatch(r"[0-9]{1,9}", local_id):
        raise Trouble(f"$SLURM_LOCALID is '{local_id}', which is not a number")
    with about(cluster.name):
        tasks = find_by_host(cluster, node)
        if int(local_id) >= len(tasks):
            cause = f"$SLURM_LOCALID is {local_id}, but {node} has {plural(len(tasks), 'task')}"
            raise NotFound(cause, "Make the cluster with `cluster new --slurm` in the same step.")
    return tasks[int(local_id)]


def find_by_name(cluster: Cluster, text: str) -> Task:
    if not (match := re.fullmatch(r"(.+):(-?[0-9]{1,10})", text)):
        raise Trouble(f"bad --task '{text}'", "Write JOB:INDEX, as in worker:0.")
    task = Task(match[1], int(match[2]))
    unlisted_evaluator = task == ("evaluator", 0) and task.job not in cluster.jobs
    if not unlisted_evaluator and task.index not in cluster.get_job(task.job):
        raise explain_no_such_task(task, list(cluster.get_job(task.job)))
    return task


def find_by_rank(cluster: Cluster, rank: int) -> Task:
    if not 0 <= rank < cluster.size:
        cause = f"there is no rank {rank}: the cluster has {plural(cluster.size, 'task')}"
        raise NotFound(cause, "Ranks start at 0.")
    return next(islice(cluster.iter_tasks(), rank, None))[0]


def find_by_host(cluster: Cluster, host: str) -> list[Task]:
    """The tasks on a host. Failing an exact match, a short name matches its full one."""
    hosts = [
        (task, address, make_host_key(split_address(address)[0]))
        for task, address in cluster.iter_tasks()
    ]
    wanted = make_host_key(host)
    exact = [task for task, address, name in hosts if wanted == name or host == address]
    loose = [(task, name) for task, _, name in hosts if _is_short_for(wanted, name)]
    if exact or len({name for _, name in loose}) == 1:
        return exact or [task for task, _ in loose]
    raise NotFound(f"no task is on '{host}'", did_you_mean(host, (name for *_, name in hosts)))


def _is_short_for(a: str, b: str) -> bool:
    return not a.partition(".")[0].isdigit() and (
        a == b.partition(".")[0] or b == a.partition(".")[0]
    )


def format_tf_configs(cluster: Cluster, tasks: Iterable[Task]) -> Iterator[str]:
    """One line of JSON a task, with every other key of the input carried over."""
    config: dict[str, Json] = {**(cluster.tf_config or {})}
    config["cluster"] = {
        job: list(found.values()) if list(found) == list(range(len(found))) else found
        for job, found in cluster.jobs.items()
    }
    own = config.setdefault("task", None) or {}
    if cluster.rpc_layer not in ("", "grpc"):
        config["rpc_layer"] = cluster.rpc_layer
    for task in tasks:
        yield json.dumps({**config, "task": {**own, "type": task.job, "index": task.index}})
