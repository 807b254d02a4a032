"""What a rule is, and what it looks at. A rule that needs an unknown value finds nothing."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tfpbtool.encoding.json.literal import Json
from tfpbtool.kinds.cluster.addresses import find_fault
from tfpbtool.kinds.cluster.cluster import Cluster, Task, has_unknown, is_any_number, is_unknown

Severity = Literal["error", "warning"]
E: Severity = "error"
W: Severity = "warning"
OK = None

# Where a rule is broken, and in what way.
Hits = Iterable[tuple[str, str]]


class Subject:
    """A cluster, with what several rules need worked out once. `jobs` have known names."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.task = cluster.task
        self.jobs = {job: tasks for job, tasks in cluster.jobs.items() if not has_unknown(job)}
        self.has_unknown_jobs = len(self.jobs) < len(cluster.jobs)

    @cached_property
    def written_task(self) -> dict[str, Json]:
        """The task object of a TF_CONFIG."""
        task = (self.cluster.tf_config or {}).get("task")
        return task if isinstance(task, dict) else {}

    @cached_property
    def addresses(self) -> list[str]:
        return [address for tasks in self.jobs.values() for address in tasks.values()]

    @cached_property
    def address_faults(self) -> list[tuple[str, Task, str]]:
        alone = count_sure_tasks(self.addresses) == 1
        server = self.cluster.server
        own_port = ("missing-port", self.task) if server and server.port else None
        return [
            (code, Task(job, index), address)
            for job, tasks in self.jobs.items()
            for index, address in tasks.items()
            if (code := find_fault(address, alone)) and (code, (job, index)) != own_port
        ]

    def lacks(self, job: str) -> bool:
        return job not in self.jobs and not self.has_unknown_jobs

    def may_have_more(self, job: str) -> bool:
        """Whether the run may add tasks. Scripts put a whole list inside one pair of quotes."""
        addresses = list(self.jobs[job].values())
        is_one_variable = len(addresses) == 1 and is_unknown(addresses[0])
        return is_one_variable or count_sure_tasks(addresses) < len(addresses)

    @property
    def has_unlisted_evaluator(self) -> bool:
        job = self.task.job if self.task else self.written_task.get("type")
        return job == "evaluator" and self.lacks("evaluator")


def count_sure_tasks(addresses: Iterable[str]) -> int:
    """How many tasks there are at least."""
    return sum(address.isascii() or not is_any_number(address) for address in addresses)


@dataclass(frozen=True)
class Rule:
    """One check: when it applies, what TensorFlow does about the mistake, and how to mend it.

    `severities` go with STRATEGIES: none in particular, multi-worker, and parameter server.
    A rule without `find` is applied while reading files.
    """

    code: str
    severities: tuple[Severity | None, Severity | None, Severity | None]
    condition: str
    effect: str
    fix: str
    find: Callable[[Subject], Hits] = lambda subject: ()


def check_each_job(
    test: Callable[[str, dict[int, str]], object], fault: str
) -> Callable[[Subject], Hits]:
    return lambda s: [(job, fault.format(job)) for job, tasks in s.jobs.items() if test(job, tasks)]


def report_when(
    test: Callable[[Subject], object], where: str, fault: str
) -> Callable[[Subject], Hits]:
    return lambda subject: [(where, fault)] if test(subject) else []


def is_valid_name(job: str) -> bool:
    return re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", job) is not None
