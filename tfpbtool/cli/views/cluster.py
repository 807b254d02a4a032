"""A cluster, its addresses and TF_CONFIGs, a probe and a comparison."""

import shlex
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Part
from tfpbtool.cli.output.view import Row, View
from tfpbtool.errors import plural
from tfpbtool.kinds.cluster.addresses import Addresses
from tfpbtool.kinds.cluster.cluster import Cluster, Task
from tfpbtool.kinds.cluster.launch import TfConfigs

if TYPE_CHECKING:
    from tfpbtool.kinds.cluster.comparison import ClusterComparison, TaskDifference  # noqa: F401
    from tfpbtool.kinds.cluster.probe import ProbeReport, Reach  # noqa: F401 (named in a string)


TaskRow = tuple[str, str, str]  # job, index and address, the last two empty for a job without any


class ClusterView(View[Cluster]):
    """The output of `cluster show`: the jobs, tasks and addresses."""

    def for_json(self, out: JsonStream) -> None:
        task = self.result.task
        own = {"type": task.job, "index": task.index} if task else None
        unknown = {"unknown": self.result.unknowns} if self.result.unknowns else {}
        out.print_long_value({"jobs": self.result.jobs, "task": own, **unknown})

    def for_pipe(self, pipe: Stream) -> None:
        pipe.print_rows(self._iter_tasks())

    def for_people(self, screen: Screen) -> None:
        cluster = self.result
        counts = f"{plural(len(cluster.jobs), 'job')}, {plural(cluster.size, 'task')}"
        own = f"; this is {cluster.task}" if cluster.task else ""
        screen.say((cluster.name, "bold"), f": {counts}{own}")
        columns: list[Column[TaskRow]] = [
            Column("job", lambda row: row[0], "cyan", folds=True),
            Column("task", lambda row: row[1], right=True),
            Column("address", lambda row: row[2], folds=True),
        ]
        if cluster.task or not all(cluster.jobs.values()):
            columns.append(Column("", self._mark, "green"))
        screen.print_table(self._iter_tasks(), columns)

    def _iter_tasks(self) -> Iterator[TaskRow]:
        for job, tasks in self.result.jobs.items():
            yield from ((job, str(index), address) for index, address in tasks.items())
            if not tasks:
                yield job, "", ""

    def _mark(self, row: TaskRow) -> str:
        job, index, _ = row
        if not index:
            return "no tasks"
        return "◀ this task" if (job, int(index)) == self.result.task else ""


class AddressesView(View[Addresses]):
    """The output of `cluster addresses`: one address a line."""

    def for_pipe(self, pipe: Stream) -> None:
        pipe.print_rows([address] for address in self.result.addresses)

    def for_json(self, out: JsonStream) -> None:
        out.print_value(self.result.addresses)


class TfConfigsView(View[TfConfigs]):
    """The output of `cluster tf-config`: one TF_CONFIG a line."""

    def for_pipe(self, pipe: Stream) -> None:
        for line in self.result.lines:
            text = f"export TF_CONFIG={shlex.quote(line)}" if self.result.as_exports else line
            pipe.write(text + "\n")

    def for_json(self, out: JsonStream) -> None:
        self.for_pipe(out)


class ProbeView(View["ProbeReport"]):
    """The output of `cluster probe`: what came of each connection."""

    def iter_rows(self) -> Iterator[Row]:
        for task, address, reach in self.result.tasks:
            yield {**task._asdict(), "address": address, **reach._asdict()}

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[tuple[Task, str, Reach]]] = [
            Column("task", lambda row: str(row[0]), "cyan"),
            Column("address", lambda row: row[1], folds=True),
            Column("status", lambda row: _format_status(row[2])),
            Column("", lambda row: row[2].detail or f"{row[2].milliseconds} ms", "dim", folds=True),
        ]
        screen.print_table(self.result.tasks, columns)

    def print_afterword(self, messages: Messages) -> None:
        count = len(self.result.tasks)
        messages.note(f"{self.result.answered:,} of {plural(count, 'task')} answered.")

    def is_negative(self) -> bool:
        return self.result.answered < len(self.result.tasks)


def _format_status(reach: "Reach") -> Part:
    return reach.status, "green" if reach.status == "ok" else "red"


class ClusterComparisonView(View["ClusterComparison"]):
    """The output of `cluster diff`: the tasks that differ."""

    def iter_rows(self) -> Iterator[Row]:
        return (difference._asdict() for difference in self.result.differences)

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[TaskDifference]] = [
            Column("change", lambda difference: difference.change),
            Column("job", lambda difference: difference.job, "cyan"),
            Column("task", lambda difference: difference.index, right=True),
            Column("old", lambda difference: difference.old, "red", folds=True),
            Column("new", lambda difference: difference.new, "green", folds=True),
        ]
        screen.print_table(self.result.differences, columns, empty="The clusters are the same.")

    def is_negative(self) -> bool:
        return any(each.change != "unknown" for each in self.result.differences)

    def has_unseen(self) -> bool:
        return any(each.change == "unknown" for each in self.result.differences)

    def print_afterword(self, messages: Messages) -> None:
        if self.has_unseen():
            messages.remark("Only the run will know whether the tasks marked unknown differ.")
