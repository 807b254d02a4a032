"""Each task's TF_CONFIG, and the ways in which a launcher knows which task it is."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from tfpbtool.cluster.model import Cluster, Task, host_key, no_such_task, split_address
from tfpbtool.errors import NotFound, Trouble, did_you_mean, plural


def by_name(cluster: Cluster, text: str) -> Task:
    if not (match := re.fullmatch(r"(.+):(-?[0-9]{1,10})", text)):
        raise Trouble(f"bad --task '{text}'", "Write JOB:INDEX, as in worker:0.")
    task = Task(match[1], int(match[2]))
    unlisted_evaluator = task == ("evaluator", 0) and task.job not in cluster.jobs
    if not unlisted_evaluator and task.index not in cluster.job(task.job):
        raise no_such_task(task, list(cluster.job(task.job)))
    return task


def by_rank(cluster: Cluster, rank: int) -> Task:
    if not 0 <= rank < cluster.size:
        cause = f"there is no rank {rank}: the cluster has {plural(cluster.size, 'task')}"
        raise NotFound(cause, "Ranks start at 0.")
    return next(islice(cluster.tasks(), rank, None))[0]


def by_host(cluster: Cluster, host: str) -> list[Task]:
    """The tasks on a host. Failing an exact match, a short name matches its full one."""
    hosts = [
        (task, address, host_key(split_address(address)[0])) for task, address in cluster.tasks()
    ]
    wanted = host_key(host)
    exact = [task for task, address, name in hosts if wanted == name or host == address]
    loose = [(task, name) for task, _, name in hosts if _is_short_for(wanted, name)]
    if exact or len({name for _, name in loose}) == 1:
        return exact or [task for task, _ in loose]
    raise NotFound(f"no task is on '{host}'", did_you_mean(host, (name for *_, name in hosts)))


def _is_short_for(a: str, b: str) -> bool:
    return not a.partition(".")[0].isdigit() and (
        a == b.partition(".")[0] or b == a.partition(".")[0]
    )


def tf_configs(cluster: Cluster, tasks: Iterable[Task]) -> Iterator[str]:
    """One line of JSON a task, with every other key of the input carried over."""
    config: dict[str, Any] = {**(cluster.tf_config or {})}
    config["cluster"] = {
        job: list(found.values()) if list(found) == list(range(len(found))) else found
        for job, found in cluster.jobs.items()
    }
    own = config.setdefault("task", None) or {}
    if cluster.rpc_layer not in ("", "grpc"):
        config["rpc_layer"] = cluster.rpc_layer
    for task in tasks:
        yield json.dumps({**config, "task": {**own, "type": task.job, "index": task.index}})
