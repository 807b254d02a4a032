"""The shape of a form's value, a TF_CONFIG or its dict of jobs, and whether a value has it."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from google.protobuf.message import Message

from tfpbtool.encoding.json.literal import Json
from tfpbtool.errors import Unreadable
from tfpbtool.kinds.cluster.cluster import (
    ROLES,
    Task,
    get_cluster,
    get_server,
    has_unknown,
    is_any_number,
    is_unknown,
    mark_unknown_values,
)
from tfpbtool.schema.generated.cluster_pb2 import ClusterDef
from tfpbtool.schema.pool import Descriptor, get_class

if TYPE_CHECKING:
    from tfpbtool.schema.generated.tensorflow_server_pb2 import ServerDef


class WrongType(Unreadable):
    """The part of a cluster at `where` is a value of the wrong kind."""

    def __init__(self, where: str, fault: str, remedy: str) -> None:
        super().__init__(f"{where}: {fault}", remedy, code="wrong-type")
        self.where = where
        self.fault = fault


@contextmanager
def _refuse_unicode_errors() -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise WrongType("cluster", "a string is not valid Unicode", "Retype it.") from error


def is_tf_config(value: Json) -> bool:
    keys = value if isinstance(value, dict) else ()
    return any(key in keys for key in ("cluster", "task", "sparseCluster"))


def get_jobs(value: Json) -> Json:
    """The dict of jobs, in either shape."""
    return value.get("cluster", {}) if is_tf_config(value) else value


def is_open_ended(tasks: Json) -> bool:
    """Whether only the run will know which tasks a job has."""
    if isinstance(tasks, list):
        return any(map(is_any_number, tasks))
    return any(map(has_unknown, tasks)) if isinstance(tasks, dict) else is_unknown(tasks)


def make_comparable_jobs(value: Json) -> Json:
    """The jobs, equal for equal clusters whether their tasks are lists or index maps."""
    jobs = get_jobs(value)
    if not isinstance(jobs, dict):
        return jobs
    return {name: _key_by_index(tasks) for name, tasks in jobs.items()}


def _key_by_index(tasks: Json) -> Json:
    if not isinstance(tasks, list | dict):
        return tasks
    pairs = enumerate(tasks) if isinstance(tasks, list) else tasks.items()
    return {str(index): address for index, address in pairs}


def read_index(value: Json, where: str) -> int:
    """A task's index, which may be written as a string."""
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,12}\s*", value):
        value = int(value)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) is not int or not -(2**31) <= value < 2**31:
        fault = f"the index {json.dumps(value)[:40]} is not a 32-bit integer"
        raise WrongType(where, fault, "Number the tasks 0, 1, 2 and so on.")
    return value


def make_job_dict(cluster: ClusterDef, like: Json = None) -> dict[str, Json]:
    """The jobs as a dict. Each is a list, unless it has gaps or is an index map in `like`."""
    jobs: dict[str, Json] = {}
    for job in cluster.job:
        tasks = dict(sorted(job.tasks.items()))
        before = (like or {}).get(job.name)
        if isinstance(before, dict):
            keys = {int(key): key for key in before}
            as_written = type(next(iter(before), ""))
            kept = {key: tasks[index] for index, key in keys.items() if index in tasks}
            jobs[job.name] = kept | {as_written(i): a for i, a in tasks.items() if i not in keys}
        elif list(tasks) == list(range(len(tasks))):
            jobs[job.name] = list(tasks.values())
        else:
            jobs[job.name] = {str(index): address for index, address in tasks.items()}
    return jobs


def make_message(value: Json, descriptor: Descriptor) -> Message:
    """A value of either shape as a message. Only a ServerDef can take the task."""
    message = get_class(descriptor)()
    _fill_jobs(get_cluster(message), get_jobs(value))
    server = get_server(message)
    if server is not None and is_tf_config(value):
        fill_task(server, value)
    return message


@_refuse_unicode_errors()
def _fill_jobs(cluster: ClusterDef, jobs: Json) -> None:
    """Add the jobs of a dict to the message."""
    example = 'Write it as {"worker": ["host:2222"]}.'
    if not isinstance(jobs, dict):
        raise WrongType("cluster", "not an object that maps job names to addresses", example)
    cluster.SetInParent()
    for name, tasks in jobs.items():
        if not isinstance(name, str):
            raise WrongType(str(name), "a job's name is not a string", example)
        if not isinstance(tasks, list) and is_open_ended(tasks):
            tasks = [
                mark_unknown_values(
                    tasks if isinstance(tasks, str) else json.dumps(tasks, ensure_ascii=False)
                )
            ]
        if not isinstance(tasks, list | dict):
            raise WrongType(name, "the job is not a list or an index map", example)
        stored = cluster.job.add(name=name).tasks
        for index, address in enumerate(tasks) if isinstance(tasks, list) else tasks.items():
            if not isinstance(address, str):
                raise WrongType(f"{name}:{index}", "the address is not a string", example)
            stored[read_index(index, name)] = address


def has_unknown_task(config: dict[str, Json]) -> bool:
    """Whether only the run will know which task a TF_CONFIG is for."""
    task = config.get("task")
    if isinstance(task, dict):
        return any(map(has_unknown, (task.get("type"), task.get("index"), *task)))
    return is_unknown(task) or any(map(has_unknown, config))


def read_task(config: dict[str, Json]) -> Task:
    """The task of a TF_CONFIG. Its job is empty if there is none, or if it is unknown."""
    task = {} if has_unknown_task(config) else config.get("task") or {}
    if not isinstance(task, dict) or not isinstance(task.get("type", ""), str):
        example = 'Write it as {"type": "worker", "index": 0}.'
        raise WrongType("task", "not an object with a type and an index", example)
    return Task(task.get("type", ""), read_index(task.get("index", 0), "task"))


@_refuse_unicode_errors()
def fill_task(server: "ServerDef", config: dict[str, Json]) -> None:
    """Set the server's task and protocol from a TF_CONFIG."""
    server.job_name, server.task_index = read_task(config)
    server.protocol = str(config.get("rpc_layer") or "")


def replace_task(new: Message, old: Message, config: dict[str, Json]) -> dict[str, Json]:
    """The TF_CONFIG with those of the task and protocol that differ between two messages."""
    before, after = get_server(old), get_server(new)
    if before is None or after is None:
        return config
    if (before.job_name, before.task_index) != (after.job_name, after.task_index):
        task = config.get("task") or {}
        index = str(after.task_index) if isinstance(task.get("index"), str) else after.task_index
        config["task"] = {**task, "type": after.job_name, "index": index}
    if before.protocol != after.protocol:
        config["rpc_layer"] = after.protocol
    return config


def list_extra_keys(value: Json, descriptor: Descriptor) -> list[str]:
    """The keys of a TF_CONFIG that a message of this type cannot hold."""
    keys = []
    if is_tf_config(value) and descriptor.name == "ServerDef":
        keys += [key for key in value if key not in ("cluster", "task", "rpc_layer")]
        keys += [f"task.{key}" for key in value.get("task") or () if key not in ("type", "index")]
    elif is_tf_config(value):
        keys += [key for key in value if key != "cluster"]
    return [f"the key '{key}'" for key in keys]


def read_other_values(value: Json) -> dict[str, str]:
    """What a TF_CONFIG holds besides its jobs, as JSON by key."""
    config = {**value, "cluster": None} if is_tf_config(value) else {}
    task = config.get("task")
    if isinstance(task, dict):
        config["task"] = None
        config |= {f"task.{key}": item for key, item in task.items()}
    present = {str(key): item for key, item in config.items() if item is not None}
    return {key: json.dumps(item, ensure_ascii=False) for key, item in present.items()}


def is_surely_tf_config(value: Json) -> bool:
    """Other tools have a `cluster` key too, so its jobs or a task must speak for it."""
    if not isinstance(value, dict) or not isinstance(value.get("cluster"), dict):
        return False
    task = value.get("task")
    if isinstance(task, dict) and task.keys() >= {"type", "index"}:
        return True
    jobs = value["cluster"]
    return is_surely_job_dict(jobs) or any(_list_addresses(jobs.get(role)) for role in ROLES)


def is_surely_job_dict(value: Json) -> bool:
    """Whether a job with a usual name has an address with a port."""
    jobs = value if isinstance(value, dict) else {}
    addresses = (
        address for role in (*ROLES, "master") for address in _list_addresses(jobs.get(role))
    )
    is_all_jobs = all(isinstance(tasks, list | dict) for tasks in jobs.values())
    return is_all_jobs and any(re.search(r":\d+\s*$", address) for address in addresses)


def _list_addresses(tasks: Json) -> list[str]:
    if isinstance(tasks, dict):
        tasks = [address for index, address in tasks.items() if str(index).isdigit()]
    return [task for task in tasks if isinstance(task, str)] if isinstance(tasks, list) else []


def is_judgeable(value: Json) -> bool:
    """Whether a value with unknown parts has a known job, or a known mistake in its place."""
    if not isinstance(value, dict):
        return False
    if is_tf_config(value) and "cluster" not in value:
        return not any(map(has_unknown, value))
    jobs = get_jobs(value)
    if not isinstance(jobs, dict):
        return not has_unknown(jobs)
    return any(not has_unknown(name) and _is_known(tasks) for name, tasks in jobs.items())


def _is_known(tasks: Json) -> bool:
    if isinstance(tasks, list):
        return not tasks or not all(map(is_any_number, tasks))
    return not any(map(has_unknown, tasks)) if isinstance(tasks, dict) else not is_unknown(tasks)
