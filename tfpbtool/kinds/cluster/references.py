"""What else in a file refers to its cluster's jobs and tasks, and so must follow an edit."""

import re
from collections.abc import Iterator, MutableSequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from google.protobuf.message import Message

from tfpbtool.kinds.cluster.cluster import (
    Cluster,
    Task,
    get_server,
    has_unknown,
    is_loopback,
    split_address,
)
from tfpbtool.kinds.cluster.forms.container import Container
from tfpbtool.kinds.cluster.forms.embedded import EmbeddedCodec
from tfpbtool.kinds.cluster.forms.syntax.definition import Definition
from tfpbtool.kinds.cluster.forms.syntax.traced import Patch, Traced
from tfpbtool.kinds.cluster.rules.rule import Subject
from tfpbtool.kinds.cluster.rules.tasks import find_server_task_fault
from tfpbtool.schema.reflect import as_type

if TYPE_CHECKING:
    from tfpbtool.schema.generated.config_pb2 import ConfigProto
    from tfpbtool.schema.generated.device_filters_pb2 import JobDeviceFilters

_JOB_PART = r"(?<=/job:)\w+"
_TASK_PART = r"(?<=/task:)[0-9]{1,10}\b"

# Where a script or program writes a task's index: after a word for it, or after its job.
_INDEX_WORD = r"(?i:(?:task|worker|ps)[_-]?(?:index|idx|id)|--(?:index|task|rank)|/task|\bindex)"
_BEFORE_INDEX = r"""\\?["']?\]?(?: *(?:==|!=|-eq|[=:,]) *| +)(?:default *= *)?\\?["']?"""
_LOOP = r"\bfor \w+ in (?:[0-9]+ +)*(?:\{[0-9]+\.\.)?"
_QUOTE = r"""\\?["']"""
_HOST_WORD = r"(?i)\b(?:ssh|scp|rsync|pdsh|srun|mpirun)\b|host|node"
_IN_OTHER_CONFIG = rf"TF_CONFIG.*[\[,] *{_QUOTE}$"
# How far around a match its line is looked at, since a line may be a megabyte of JSON.
_CONTEXT = 200


@dataclass
class Moves:
    """What an edit did to jobs and tasks: the new name or index of each, or None if it is gone."""

    jobs: dict[str, str | None] = field(default_factory=dict)
    tasks: dict[Task, int | None] = field(default_factory=dict)

    def follow_job(self, job: str) -> str | None:
        return self.jobs.get(job, job)

    def follow_device(self, name: str) -> str | None:
        """A name such as /job:ps/task:1 as it must be now, or None if what it names is gone."""
        job, task = re.search(_JOB_PART, name), re.search(_TASK_PART, name)
        if job is None:
            return name
        if task and (old := Task(job[0], int(task[0]))) in self.tasks:
            if self.tasks[old] is None:
                return None
            name = re.sub(_TASK_PART, str(self.tasks[old]), name)
        new_job = self.follow_job(job[0])
        return None if new_job is None else re.sub(_JOB_PART, lambda _: new_job, name)


def follow_in_message(message: Message, moves: Moves, before: Cluster, after: Cluster) -> list[str]:
    """Make the settings of a ServerDef or ConfigProto follow an edit of its cluster.

    Returns the settings that cannot follow, since what they name is gone.
    """
    if message.DESCRIPTOR.name == "ClusterDef":
        return []
    from tfpbtool.schema.generated.config_pb2 import ConfigProto

    server = get_server(message)
    config = as_type(message, ConfigProto) if server is None else server.default_session_config
    stale = list(_follow_in_config(config, moves))
    _follow_coordinated_jobs(config, moves, before, after)
    jobs = [] if server is None else server.cluster_device_filters.jobs
    for number, job in reversed(list(enumerate(jobs))):
        if moves.follow_job(job.name) is None:
            del jobs[number]
        else:
            stale += _follow_job_filters(job, moves)
    return stale


def _follow_in_config(config: "ConfigProto", moves: Moves) -> Iterator[str]:
    yield from _follow_filters(config.device_filters, moves)
    leaders = [
        (config.experimental, "collective_group_leader"),
        (config.experimental.coordination_config, "service_leader"),
    ]
    for holder, name in leaders:
        old = getattr(holder, name)
        new = moves.follow_device(old)
        if new is None:
            yield f"{name} '{old}'"
        elif new != old:
            setattr(holder, name, new)


def _follow_filters(filters: MutableSequence[str], moves: Moves) -> list[str]:
    """Drop the filters of what is gone, unless none would be left, which lets every device in."""
    kept = [name for name in map(moves.follow_device, filters) if name is not None]
    if not kept:
        return [f"the device filter '{name}'" for name in filters]
    if kept != list(filters):
        filters[:] = kept
    return []


def _follow_coordinated_jobs(
    config: "ConfigProto", moves: Moves, before: Cluster, after: Cluster
) -> None:
    coordination = config.experimental.coordination_config
    for number, job in reversed(list(enumerate(coordination.coordinated_job_list))):
        name = moves.follow_job(job.name)
        if name is None:
            del coordination.coordinated_job_list[number]
        elif job.name in before.jobs:
            # A count below the job's size is a choice, and stays while it can.
            is_whole = job.num_tasks == len(before.jobs[job.name])
            size = len(after.jobs[name])
            if is_whole or size < job.num_tasks < len(before.jobs[job.name]):
                job.num_tasks = size
            job.name = name
    if moves.jobs.keys() & set(coordination.recoverable_jobs):
        names = map(moves.follow_job, coordination.recoverable_jobs)
        coordination.recoverable_jobs[:] = [name for name in names if name is not None]


def _follow_job_filters(job: "JobDeviceFilters", moves: Moves) -> Iterator[str]:
    for old, new in sorted(moves.tasks.items(), key=lambda move: _order_move(*move)):
        if old.job == job.name and old.index in job.tasks:
            if new is not None:
                job.tasks[new].CopyFrom(job.tasks[old.index])
            del job.tasks[old.index]
    job.name = moves.follow_job(job.name) or job.name
    for task in job.tasks.values():
        yield from _follow_filters(task.device_filters, moves)


def _order_move(old: Task, new: int | None) -> tuple[bool, int]:
    """Removals come first, and then the lowest index, so that each move finds its place free."""
    return new is not None, old.index


class Leftover(NamedTuple):
    """An old name or index that an edit leaves in a script or program, and its line."""

    line: int
    what: str


def find_leftovers(
    codec: EmbeddedCodec, moves: Moves, before: Cluster, after: Cluster, patches: list[Patch]
) -> list[Leftover]:
    """Find where the file still has a job, index or host that the patches take from its cluster."""
    container = codec.container
    mentions = [
        (each.find_offset(index), what)
        for each in container.list_code()
        for index, what in _find_mentions(each.text, moves, before, after)
    ]
    for definition in codec.find_same_cluster().values():
        mentions += _find_stale_servers(definition, moves, before, after)
    if not mentions:
        return []
    defining = _find_defining_offsets(container)
    leftovers = {
        Leftover(container.lines.number_at(offset), what)
        for offset, what in mentions
        if offset not in defining and not any(p.start <= offset < p.end for p in patches)
    }
    return sorted(leftovers)


def _find_stale_servers(
    definition: Definition, moves: Moves, before: Cluster, after: Cluster
) -> Iterator[tuple[int, str]]:
    """The Servers that would start another task or none, also where a name holds the index."""
    for offset, given_job, index in definition.servers:
        job = given_job or next(iter(before.jobs), "")
        faults = [
            find_server_task_fault(Subject(each), given_job, index) for each in (before, after)
        ]
        if isinstance(index, int) and Task(job, index) in moves.tasks:
            yield offset, f"the task {job}:{index}"
        elif faults[1] and not faults[0]:
            yield offset, f"the job '{job}'" if job in moves.jobs else "no single task"


def _find_defining_offsets(container: Container) -> set[int]:
    """Where the words of the definitions are. Those follow by themselves, or are another's."""
    texts: list[Traced] = [each.text for each in container.found if isinstance(each, Definition)]
    words = ((text, word) for text in texts for word in re.finditer(r"\w+", text.text))
    return {text.find_offset(word.start()) for text, word in words}


def _find_mentions(
    code: str, moves: Moves, before: Cluster, after: Cluster
) -> Iterator[tuple[int, str]]:
    for job in moves.jobs:
        yield from ((index, f"the job '{job}'") for index in _find_job(code, job))
    for job in {task.job for task in moves.tasks}:
        for index, task in _find_tasks(code, job, before):
            if task in moves.tasks:
                yield index, f"the task {task}"
    lost_hosts = _list_hosts(before) - _list_hosts(after)
    addresses = _list_addresses(before) - _list_addresses(after)
    lost = lost_hosts | {each for each in addresses if split_address(each)[0] not in lost_hosts}
    for name in lost:
        yield from ((index, f"'{name}'") for index in _find_host(code, name))


def _find_host(code: str, name: str) -> Iterator[int]:
    """Where a host or address is named. A bare word is a host only where its line says so."""
    for match in re.finditer(rf"(?i)(?<![\w.$-]){re.escape(name)}(?![\w-]|\.\w)", code):
        before, after = _split_line(code, match.start())
        has_port = re.match(r":[0-9]", after[len(name) :])
        is_host = re.search("[.:]", name) or has_port or re.search(_HOST_WORD, before)
        if is_host and not re.search(_IN_OTHER_CONFIG, before):
            yield match.start()


def _split_line(code: str, index: int) -> tuple[str, str]:
    """What comes before and from a place in its line."""
    before, after = code[max(index - _CONTEXT, 0) : index], code[index : index + _CONTEXT]
    return before.rpartition("\n")[2], after.partition("\n")[0]


def _find_job(code: str, job: str) -> Iterator[int]:
    """Where a job is named: in quotes, in a device's name, or as the value of a word for a job."""
    name = re.escape(job)
    label = rf"(?i:job|role|type)(?i:[_-]?name)?\}}?(?:{_QUOTE})?(?: *[=:]+-? *| +)"
    pattern = rf"{_QUOTE}({name}){_QUOTE}|{label}({name})(?![\w-])"
    for match in re.finditer(rf"(\bname(?:{_QUOTE})? *[:=] *)?(?:{pattern})", code):
        if not match[1]:  # which is the name of something else, such as a container
            yield match.start(match.lastindex or 0)


def _find_tasks(code: str, job: str, cluster: Cluster) -> Iterator[tuple[int, Task]]:
    """Each index that may be of the job: its line names that job, or no other."""
    lead = rf"(?:{_INDEX_WORD}|\b{re.escape(job)})(?:{_BEFORE_INDEX})|{_LOOP}"
    for match in re.finditer(rf"(?:{lead})([0-9]{{1,10}})(?![\w.])", code):
        line = "".join(_split_line(code, match.start()))
        named = set(re.findall(r"\w+", line)) & cluster.jobs.keys()
        if job in named or not named:
            yield match.start(1), Task(job, int(match[1]))


def _list_addresses(cluster: Cluster) -> set[str]:
    return {address for _, address in cluster.iter_tasks() if address and not has_unknown(address)}


def _list_hosts(cluster: Cluster) -> set[str]:
    """The known hosts, but for this machine's own names, which have many other uses."""
    hosts = (split_address(address)[0] for _, address in cluster.iter_tasks())
    return {host for host in hosts if host and not has_unknown(host) and not is_loopback(host)}
