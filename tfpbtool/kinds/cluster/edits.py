"""Changing a cluster inside its file, and checking the result. The own task follows the change."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.editing.editor import EditOptions, Editor
from tfpbtool.document.loading import Loader
from tfpbtool.errors import NotFound, Refused, about, did_you_mean, find_nearest, listing, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster.check.report import apply_rules
from tfpbtool.kinds.cluster.cluster import (
    Cluster,
    Task,
    add_port,
    as_written,
    explain_no_such_job,
    explain_no_such_task,
    get_cluster,
    get_server,
    make_host_key,
    split_address,
    split_host_and_port,
)
from tfpbtool.kinds.cluster.forms.detection import open_embedded_document
from tfpbtool.kinds.cluster.forms.embedded import EmbeddedCodec
from tfpbtool.kinds.cluster.forms.shapes import get_jobs
from tfpbtool.kinds.cluster.forms.syntax.definition import NotJudged
from tfpbtool.kinds.cluster.load import (
    find_container,
    from_message,
    from_value,
    get_literal,
    open_whole_file,
)
from tfpbtool.kinds.cluster.references import Leftover, Moves, find_leftovers, follow_in_message
from tfpbtool.kinds.cluster.types import CLUSTER_DEF, TF_CONFIG
from tfpbtool.message.values import require_valid_string
from tfpbtool.schema.generated.cluster_pb2 import JobDef

FORCE = "Use --force to do it anyway."


class ClusterEditor:
    """The changes that can be made to the cluster in a message."""

    def __init__(
        self,
        message: Message,
        force: bool,
        claimed: Sequence[Task] = (),
        listed: Collection[str] = (),
    ) -> None:
        """Start an edit, which notes in `moves` what becomes of jobs and tasks.

        `claimed` are the tasks of a script's definitions, which its message cannot hold. `listed`
        are the jobs that the file writes as lists.
        """
        self.moves = Moves()
        self._listed = listed
        self._server = get_server(message)
        self._force = force
        self._jobs = get_cluster(message).job
        self._own = from_message(message).task
        self._claimed = [self._own] if self._own else claimed

    def add_job(self, name: str, addresses: Sequence[str]) -> None:
        self.add_jobs([(name, addresses)])

    def add_jobs(self, jobs: Iterable[tuple[str, Sequence[str]]]) -> None:
        taken = set(self._names())
        for name, addresses in jobs:
            if name in taken:
                remedy = "Use `cluster add-task` to add to it."
                raise Refused(f"the job '{name}' exists already", remedy)
            taken.add(name)
            tasks = dict(enumerate(map(require_valid_string, addresses)))
            self._jobs.add(name=require_valid_string(name), tasks=tasks)

    def remove_job(self, name: str) -> None:
        self._find_job(name)
        for task in self._claimed:
            if task.job == name:
                self._give_up(task)
        for index in reversed(range(len(self._jobs))):
            if self._jobs[index].name == name:
                del self._jobs[index]
        self.moves.jobs[name] = None

    def rename_job(self, old: str, new: str) -> None:
        self._find_job(old)
        if new != old and self._find_jobs(new):
            raise Refused(f"the job '{new}' exists already", "Remove or rename that one first.")
        for job in self._find_jobs(old):
            job.name = require_valid_string(new)
        if new != old:
            self.moves.jobs[old] = new
        if self._server and self._own and self._own.job == old:
            self._server.job_name = new

    def add_tasks(self, name: str, addresses: Sequence[str]) -> None:
        if not self._find_jobs(name):
            if similar := find_nearest(name, self._names()):
                warn(f"there was no job '{name}', so it is created. Did you mean '{similar}'?")
            self.add_job(name, addresses)
            return
        tasks = self._find_job(name).tasks
        for index, address in enumerate(addresses, max([*tasks, -1]) + 1):
            tasks[_require_within_32_bits(index)] = require_valid_string(address)

    def set_task(self, task: Task, address: str) -> None:
        self._find_job(task.job).tasks[_require_within_32_bits(task.index)] = require_valid_string(
            address
        )

    def find_task(self, job: str, index_or_address: str) -> Task:
        """The task of a job that has this index, or else this address."""
        if re.fullmatch(r"[-+]?[0-9]{1,20}", index_or_address.strip()):
            return Task(job, int(index_or_address))
        addresses = {index: as_written(each) for index, each in self._find_job(job).tasks.items()}
        wanted = index_or_address.lower()
        indices = sorted(index for index, each in addresses.items() if each.lower() == wanted)
        if not indices:
            remedy = did_you_mean(index_or_address, addresses.values())
            raise NotFound(f"job '{job}' has no task at '{index_or_address}'", remedy)
        if len(indices) > 1:
            cause = f"the tasks {listing(indices)} of '{job}' are all at '{index_or_address}'"
            raise Refused(cause, "Name one by its index.")
        return Task(job, indices[0])

    def remove_task(self, task: Task, renumber: bool) -> None:
        tasks = self._find_job(task.job).tasks
        if task.index not in tasks:
            raise explain_no_such_task(task, sorted(tasks))
        if task in self._claimed:
            self._give_up(task)
        leaves_gap = task.job in self._listed and task.index < max(tasks) and not renumber
        if leaves_gap and not self._force:
            raise Refused(
                f"removing {task} would leave a gap in the list, on which the strategies fail",
                "Use --renumber to close the gap, or --force to keep it.",
            )
        del tasks[task.index]
        self.moves.tasks[task] = None
        if renumber:
            kept = {index: tasks[index] for index in sorted(tasks)}
            tasks.clear()
            tasks.update(enumerate(kept.values()))
            moved = {Task(task.job, old): new for new, old in enumerate(kept) if new != old}
            self.moves.tasks.update(moved)
            own = self._own
            if self._server and own and own.job == task.job and own.index in kept:
                self._server.task_index = list(kept).index(own.index)

    def replace_host(self, old: str, new: str) -> None:
        """Move every task on one host to another.

        `old` is a host, or a whole address. A port in `new` replaces the task's own.
        """
        (old_host, old_port), (new_host, new_port) = (
            split_host_and_port(old),
            split_host_and_port(new),
        )
        hosts, replaced = [], False
        for job in self._jobs:
            for index in list(job.tasks):
                host, port = split_address(job.tasks[index])
                hosts.append(as_written(host))
                if make_host_key(host) == make_host_key(old_host) and old_port in ("", port):
                    job.tasks[index] = require_valid_string(add_port(new_host, new_port or port))
                    replaced = True
        if not replaced:
            raise NotFound(f"no task is on '{old}'", did_you_mean(old, hosts))

    def _give_up(self, task: Task) -> None:
        if not self._force:
            raise Refused(
                f"{task} is this file's own task, which would be left without its address",
                f"Write another task's file with `cluster tf-config --task`. {FORCE}",
            )
        warn(f"the file's own task is still {task}, but its address is gone")

    def _names(self) -> list[str]:
        return [job.name for job in self._jobs]

    def _find_jobs(self, name: str) -> list[JobDef]:
        return [job for job in self._jobs if job.name == name]

    def _find_job(self, name: str) -> JobDef:
        """The last of that name, which is the one that is read."""
        if not self._find_jobs(name):
            raise explain_no_such_job(name, self._names())
        return self._find_jobs(name)[-1]


def _require_within_32_bits(index: int) -> int:
    if not -(2**31) <= index < 2**31:
        raise Refused(f"the index {index} does not fit in 32 bits")
    return index


@contextmanager
def edit_cluster(
    editor: Editor, file: str | None, force: bool, line: int | None = None
) -> Iterator[ClusterEditor]:
    """An edit of the cluster in `file`, or of a new one."""
    # TensorFlow reads any other JSON in that variable as an empty cluster.
    options = EditOptions(json_encoding=TF_CONFIG)
    if file is None:
        editing = editor.create_message(CLUSTER_DEF.descriptor, options=options)
    else:
        editing = editor.edit_file(file, partial(_open, editor.loader, line), options)
    with editing as edit:
        document, message = edit.document, edit.message
        before = from_message(message)
        claimed, listed = _list_claimed_tasks(document), _list_listed_jobs(document)
        cluster = ClusterEditor(message, force, claimed, listed)
        yield cluster
        after = from_message(message)
        codec = document.codec if isinstance(document.codec, EmbeddedCodec) else None
        _refuse_new_errors(before, after, codec.definition.strategy if codec else None, force)
        if stale := follow_in_message(message, cluster.moves, before, after):
            _refuse_stale(f"{listing(stale, 5)} would name what the edit removes", force)
        if codec:
            find = partial(find_leftovers, codec, cluster.moves, before, after)
            codec.review = lambda patches: _refuse_leftovers(find(patches), force)


def _open(loader: Loader, line: int | None, source: Source) -> Document:
    container = find_container(loader, source)
    if container is None:
        return open_whole_file(loader, source, editing=True)
    with about(source.name):
        codec = EmbeddedCodec(container, container.choose(line))
        same = codec.find_same_cluster()
        others = [found for number, found in enumerate(container.found) if number not in same]
        if line is None and not all(isinstance(found, NotJudged) for found in others):
            lines = listing(map(container.find_line, container.found))
            remedy = "Choose one with --line; all that hold the same cluster are changed."
            raise Refused(f"the definitions on lines {lines} are not all of one cluster", remedy)
        for found in others:
            if isinstance(found, NotJudged):
                place = f"{source.name}: line {container.find_line(found)}"
                warn(f"{place} is left as it is: {found.reason}")
        return open_embedded_document(source, container, codec.number, CLUSTER_DEF.descriptor)


def _list_claimed_tasks(document: Document) -> list[Task]:
    """The tasks of the definitions that an edit of a script, manifest or program changes."""
    if not isinstance(document.codec, EmbeddedCodec):
        return []
    values = (
        definition.literal.value for definition in document.codec.find_same_cluster().values()
    )
    tasks = (from_value(value, document.name).task for value in values)
    return list(dict.fromkeys(task for task in tasks if task))


def _list_listed_jobs(document: Document) -> list[str]:
    """The jobs that the file writes as lists, in which a task's index is its place."""
    if isinstance(document.codec, EmbeddedCodec):
        jobs = get_jobs(document.codec.value)
    else:
        literal = get_literal(document)
        jobs = get_jobs(literal.value) if literal else {}
    return [job for job, tasks in jobs.items() if isinstance(tasks, list)]


def _refuse_leftovers(leftovers: list[Leftover], force: bool) -> None:
    if leftovers:
        places = listing((f"{what} on line {line}" for line, what in leftovers), 5)
        _refuse_stale(f"the file would still name {places}", force)


def _refuse_stale(cause: str, force: bool) -> None:
    if not force:
        raise Refused(cause, "Use --force, and then change that in an editor.")
    warn(cause)


def _refuse_new_errors(old: Cluster, new: Cluster, strategy: str | None, force: bool) -> None:
    """Refuse an edit that brings in an error of `check`, and warn of one that brings in less."""
    before, after = apply_rules(old, strategy), apply_rules(new, strategy)
    # By count, since an old finding moves when its task is renumbered or its job renamed.
    grown = Counter(f.code for f in after) - Counter(f.code for f in before)
    known = set(before)
    for found in {f.code: f for f in after if f.code in grown and f not in known}.values():
        what = f"{found.code} at {found.where}: {found.message}"
        if found.severity == "error" and not force:
            raise Refused(f"the edit would bring in {what}", f"{found.fix} {FORCE}")
        warn(f"the edit brings in {what} {found.fix}")
