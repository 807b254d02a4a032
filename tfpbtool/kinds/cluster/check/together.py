"""Judging definitions as the tasks of one job."""

from collections import Counter
from collections.abc import Iterator

from tfpbtool.kinds.cluster.check.report import Finding, Judged, finding
from tfpbtool.kinds.cluster.cluster import (
    Cluster,
    Task,
    TaskDifference,
    has_unknown,
    is_any_number,
    task_differences,
)
from tfpbtool.kinds.cluster.forms.shapes import has_unknown_task
from tfpbtool.kinds.cluster.rules.rule import Subject

Member = tuple[Judged, Cluster]


def check_together(definitions: list[Judged], is_complete: bool) -> Iterator[Finding]:
    """The odd ones out are those that differ from most. `is_complete`: none went unjudged."""
    members = [(judged, judged.cluster) for judged in definitions if judged.cluster]
    if not members:
        return
    keys = [repr(sorted(cluster.jobs.items())) for _, cluster in members]
    usual_key = Counter(keys).most_common(1)[0][0]
    usual = members[keys.index(usual_key)]
    owners: dict[Task, Judged] = {}
    all_agree = True
    for (judged, cluster), key in zip(members, keys, strict=True):
        if key != usual_key and (difference := _sure_difference(usual[1], cluster)):
            all_agree = False
            yield judged.placed(_mismatch(judged, difference, usual[0]))
        if cluster.task and owners.setdefault(cluster.task, judged) is not judged:
            fault = f"{cluster.task} is also the task of {_name(owners[cluster.task], judged)}"
            yield judged.placed(finding(judged.file, "duplicate-task", "task", fault))
    all_are_known = not any(has_unknown_task(cluster.tf_config or {}) for _, cluster in members)
    if owners and all_agree and all_are_known and is_complete and len(members) == len(definitions):
        yield from _unclaimed(usual, set(owners))


def _sure_difference(a: Cluster, b: Cluster) -> TaskDifference | None:
    """The first that no unknown value could explain."""
    subjects = Subject(a), Subject(b)
    unsure = {job for each in subjects for job in each.jobs if each.may_have_more(job)}
    for difference in task_differences(a, b):
        job = difference.job
        is_sure = (
            all(job in each.jobs or each.lacks(job) for each in subjects) and job not in unsure
        )
        addresses = (difference.old, difference.new)
        may_be_equal = all(addresses) and any(map(has_unknown, addresses))
        if is_sure and not may_be_equal:
            return difference
    return None


def _mismatch(judged: Judged, difference: TaskDifference, usual: Judged) -> Finding:
    where = difference.job if difference.index is None else f"{difference.job}:{difference.index}"
    here, there = difference.new or "missing", difference.old or "missing"
    fault = f"here {here}, but {there} in {_name(usual, judged)}"
    return finding(judged.file, "cluster-mismatch", where, fault)


def _name(other: Judged, here: Judged) -> str:
    """What to call another definition."""
    if other.start.line is None or (other.start.line == 1 and other.file != here.file):
        return other.file
    return f"{other.file}:{other.start.line}"


def _unclaimed(member: Member, claimed: set[Task]) -> Iterator[Finding]:
    judged, cluster = member
    for task, address in cluster.tasks():
        if task not in claimed and not is_any_number(address):
            fault = f"no definition is for {task}"
            yield judged.placed(finding(judged.file, "unclaimed-task", str(task), fault, "warning"))
