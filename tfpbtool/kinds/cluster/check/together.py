"""Judging definitions as the tasks of one job."""

from collections import Counter
from collections.abc import Iterator

from tfpbtool.kinds.cluster.check.report import Judged, RuleFinding, make_finding
from tfpbtool.kinds.cluster.cluster import Cluster, Task, is_any_number
from tfpbtool.kinds.cluster.comparison import TaskDifference, find_sure_differences
from tfpbtool.kinds.cluster.forms.shapes import has_unknown_task
from tfpbtool.kinds.cluster.forms.syntax.definition import Stage

Member = tuple[Judged, Cluster]


def check_together(definitions: list[Judged], is_complete: bool) -> Iterator[RuleFinding]:
    """The odd ones out are those that differ from most. `is_complete`: none went unjudged."""
    tasks = [judged for judged in definitions if judged.stage is not Stage.BEFORE]
    # An ended pod may be of an earlier attempt, so it is compared only where none is left running.
    compared = [judged for judged in tasks if judged.stage is Stage.DURING] or tasks
    members = [(each, each.cluster) for each in compared if each.cluster and each.cluster.jobs]
    if not members:
        return
    keys = [repr(sorted(cluster.jobs.items())) for _, cluster in members]
    usual_key = Counter(keys).most_common(1)[0][0]
    usual = members[keys.index(usual_key)]
    owners: dict[Task, Judged] = {}
    all_agree = True
    for (judged, cluster), key in zip(members, keys, strict=True):
        if key != usual_key and (
            difference := next(find_sure_differences(usual[1], cluster), None)
        ):
            all_agree = False
            yield judged.locate_finding(_report_mismatch(judged, difference, usual[0]))
        is_running = judged.stage is Stage.DURING
        if is_running and cluster.task and owners.setdefault(cluster.task, judged) is not judged:
            fault = (
                f"{cluster.task} is also the task of {_name_other(owners[cluster.task], judged)}"
            )
            yield judged.locate_finding(make_finding(judged.file, "duplicate-task", "task", fault))
    clusters = [judged.cluster for judged in tasks if judged.cluster]
    claimed = {cluster.task for cluster in clusters if cluster.task}
    all_are_known = not any(has_unknown_task(cluster.tf_config or {}) for cluster in clusters)
    if claimed and all_agree and all_are_known and is_complete and len(clusters) == len(tasks):
        yield from _find_unclaimed(usual, claimed)


def _report_mismatch(judged: Judged, difference: TaskDifference, usual: Judged) -> RuleFinding:
    where = difference.job if difference.index is None else f"{difference.job}:{difference.index}"
    here, there = difference.new or "missing", difference.old or "missing"
    fault = f"here {here}, but {there} in {_name_other(usual, judged)}"
    return make_finding(judged.file, "cluster-mismatch", where, fault)


def _name_other(other: Judged, here: Judged) -> str:
    """What to call another definition."""
    if other.start.line is None or (other.start.line == 1 and other.file != here.file):
        return other.file
    return f"{other.file}:{other.start.line}"


def _find_unclaimed(member: Member, claimed: set[Task]) -> Iterator[RuleFinding]:
    judged, cluster = member
    for task, address in cluster.iter_tasks():
        if task not in claimed and not is_any_number(address):
            fault = f"no definition is for {task}"
            yield judged.locate_finding(
                make_finding(judged.file, "unclaimed-task", str(task), fault, "warning")
            )
