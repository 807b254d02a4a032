"""Changing a cluster inside its message. The file's own task keeps pointing at its address."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from tfpbtool.cluster.check import findings
from tfpbtool.cluster.model import (
    Task,
    host_and_port,
    host_key,
    no_such_job,
    no_such_task,
    split_address,
    with_port,
)
from tfpbtool.cluster.reading import from_message
from tfpbtool.encoding.cluster_json import cluster_of
from tfpbtool.errors import NotFound, Refused, did_you_mean, warn
from tfpbtool.fields.values import valid_string

_FORCE = "Use --force to do it anyway."


@contextmanager
def checked(message: Any, force: bool) -> Iterator["ClusterEditor"]:
    """An editor whose work is refused if it brings in an error of `check`."""
    before = findings(from_message(message))
    yield ClusterEditor(message, force)
    after = findings(from_message(message))
    # By count, since an old finding moves when its task is renumbered or its job renamed.
    grown = Counter(f.code for f in after) - Counter(f.code for f in before)
    known = set(before)
    for new in {f.code: f for f in after if f.code in grown and f not in known}.values():
        what = f"{new.code} at {new.where}: {new.message}"
        if new.severity == "error" and not force:
            raise Refused(f"the edit would bring in {what}", f"{new.fix} {_FORCE}")
        warn(f"the edit brings in {what} {new.fix}")


class ClusterEditor:
    def __init__(self, message: Any, force: bool) -> None:
        self._message, self._force = message, force
        self._jobs = cluster_of(message).job
        self._own = from_message(message).task

    def add_job(self, name: str, addresses: Sequence[str]) -> None:
        if self._named(name):
            raise Refused(
                f"the job '{name}' exists already", "Use `cluster add-task` to add to it."
            )
        tasks = dict(enumerate(map(valid_string, addresses)))
        self._jobs.add(name=valid_string(name), tasks=tasks)

    def remove_job(self, name: str) -> None:
        self._job(name)
        if self._own and self._own.job == name:
            self._give_up_own_task()
        for index in reversed(range(len(self._jobs))):
            if self._jobs[index].name == name:
                del self._jobs[index]

    def rename_job(self, old: str, new: str) -> None:
        self._job(old)
        if new != old and self._named(new):
            raise Refused(f"the job '{new}' exists already", "Remove or rename that one first.")
        for job in self._named(old):
            job.name = valid_string(new)
        if self._own and self._own.job == old:
            self._message.job_name = new

    def add_tasks(self, name: str, addresses: Sequence[str]) -> None:
        if not self._named(name):
            if (hint := did_you_mean(name, self._names())).startswith("Did"):
                warn(f"there was no job '{name}', so it is created. {hint}")
            self.add_job(name, addresses)
            return
        tasks = self._job(name).tasks
        for index, address in enumerate(addresses, max([*tasks, -1]) + 1):
            self.set_task(Task(name, index), address)

    def set_task(self, task: Task, address: str) -> None:
        if not -(2**31) <= task.index < 2**31:
            raise Refused(f"the index {task.index} does not fit in 32 bits")
        self._job(task.job).tasks[task.index] = valid_string(address)

    def remove_task(self, task: Task, renumber: bool) -> None:
        tasks = self._job(task.job).tasks
        if task.index not in tasks:
            raise no_such_task(task, sorted(tasks))
        if task == self._own:
            self._give_up_own_task()
        del tasks[task.index]
        if renumber:
            kept = {index: tasks[index] for index in sorted(tasks)}
            tasks.clear()
            tasks.update(enumerate(kept.values()))
            if self._own and self._own.job == task.job and self._own.index in kept:
                self._message.task_index = list(kept).index(self._own.index)

    def replace_host(self, old: str, new: str) -> None:
        """`old` is a host, or a whole address. A port in `new` replaces the task's own."""
        (old_host, old_port), (new_host, new_port) = host_and_port(old), host_and_port(new)
        hosts, replaced = [], False
        for job in self._jobs:
            for index in list(job.tasks):
                host, port = split_address(job.tasks[index])
                hosts.append(host)
                if host_key(host) == host_key(old_host) and old_port in ("", port):
                    job.tasks[index] = valid_string(with_port(new_host, new_port or port))
                    replaced = True
        if not replaced:
            raise NotFound(f"no task is on '{old}'", did_you_mean(old, hosts))

    def _give_up_own_task(self) -> None:
        if not self._force:
            raise Refused(
                f"{self._own} is this file's own task, which would be left without its address",
                f"Write another task's file with `cluster tf-config --task`. {_FORCE}",
            )
        warn(f"the file's own task is still {self._own}, but its address is gone")

    def _names(self) -> list[str]:
        return [job.name for job in self._jobs]

    def _named(self, name: str) -> list[Any]:
        return [job for job in self._jobs if job.name == name]

    def _job(self, name: str) -> Any:
        """The last of that name, which is the one that is read."""
        if not self._named(name):
            raise no_such_job(name, self._names())
        return self._named(name)[-1]
