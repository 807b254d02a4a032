"""Rules about a definition's own task and server, and about the definitions of one job together."""

import re
from collections.abc import Iterator

from tfpbtool.kinds.cluster.cluster import has_unknown
from tfpbtool.kinds.cluster.rules.rule import (
    E,
    Hits,
    Rule,
    Subject,
    W,
)

_DEVICE_PART = (
    r"/job:(?:\*|[A-Za-z]\w*)|/(?:replica|task|cpu|CPU|gpu|GPU):(?:\*|\d+)"
    r"|/device:(?:\*|[A-Za-z]\w*)(?::(?:\*|\d+))?"
)


def _find_task_not_listed(subject: Subject) -> Hits:
    task, written = subject.task, subject.written_task
    if subject.has_unlisted_evaluator or any(map(has_unknown, written)):
        return []
    missing = {"type", "index"} - written.keys()
    if len(missing) == 1:
        return [("task", f'the task has no "{missing.pop()}"')]
    if task is None:
        job = written.get("type")
        is_absent = isinstance(job, str) and job and not has_unknown(job) and subject.lacks(job)
        return [("task", f"the task's job '{job}' is not in the cluster")] if is_absent else []
    if task.job in subject.jobs:
        is_absent = task.index not in subject.jobs[task.job] and not subject.may_have_more(task.job)
    else:
        is_absent = subject.lacks(task.job)
    return [("task", f"the task {task} is not in the cluster")] if is_absent else []


def find_server_task_fault(
    subject: Subject, job: str | None, index: int | str | None
) -> str | None:
    """What is wrong with the arguments of a Server. Each may be left out if there is no choice."""
    if job is None and len(subject.jobs) > 1:
        return "the Server has no job_name, and there are several jobs"
    if job is None:
        job = next(iter(subject.cluster.jobs), "")
    if job not in subject.jobs:
        is_absent = not has_unknown(job) and subject.lacks(job)
        return f"the Server's job '{job}' is not in the cluster" if is_absent else None
    if subject.may_have_more(job):
        return None
    if index is None and len(subject.jobs[job]) > 1:
        return f"the Server has no task_index, and '{job}' has several tasks"
    if isinstance(index, int) and index not in subject.jobs[job]:
        return f"the Server's task {job}:{index} is not in the cluster"
    return None


def _find_server_faults(subject: Subject) -> Iterator[tuple[str, str]]:
    server = subject.cluster.server
    if server is None:
        return
    if not subject.cluster.rpc_layer:
        yield "protocol", "the server has no protocol"
    if not subject.task:
        yield "job_name", "the server has no job_name"
    for name in server.device_filters:
        if not re.fullmatch(f"/|(?:{_DEVICE_PART})*", name, re.A):
            yield "device_filters", f"the device filter '{name}' does not parse"


def _check_rpc_layer(subject: Subject) -> Hits:
    layer = subject.cluster.rpc_layer
    if layer in ("", "grpc") or has_unknown(layer):
        return []
    return [("rpc_layer", f"the protocol is '{layer}', not grpc")]


RULES = [
    Rule(
        "task-not-in-cluster",
        (E, E, E),
        "The file's own task, or a Server's, is not listed ("
        "an evaluator without an evaluator job may be)",
        "TensorFlow raises ValueError or InternalError",
        "Name a listed task; indices start at 0.",
        _find_task_not_listed,
    ),
    Rule(
        "bad-server",
        (E, E, E),
        "A ServerDef has no protocol, no job_name, or a device filter that does not parse",
        "The server does not start",
        'Set protocol to "grpc" and job_name to a job, and write a filter like /job:ps.',
        _find_server_faults,
    ),
    Rule(
        "rpc-layer",
        (W, W, W),
        "rpc_layer or protocol is something other than grpc",
        "A stock build of TensorFlow raises NotFoundError",
        "Use grpc, unless your build has that protocol.",
        _check_rpc_layer,
    ),
]

TOGETHER_RULES = [
    Rule(
        "cluster-mismatch",
        (E, E, E),
        "With --together, two definitions describe different clusters",
        "Tasks that disagree about their peers probably hang or fail to connect",
        "Write every task's file from one cluster with `tfpbtool cluster tf-config`.",
    ),
    Rule(
        "duplicate-task",
        (E, E, E),
        "With --together, two definitions claim the same task",
        "One probably cannot bind its port, while the others wait for a missing task",
        "Give each definition its own task.",
    ),
    Rule(
        "unclaimed-task",
        (W, W, W),
        "With --together, no definition claims a task of the cluster",
        "The other tasks probably wait for it",
        "Start that task too, or remove it from the cluster.",
    ),
]
