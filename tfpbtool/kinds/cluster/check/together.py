"""Judging definitions as the tasks of one job."""

from collections import Counter
from collections.abc import Iterator

from tfpbtool.kinds.cluster.check.report import Judged, RuleFinding, make_finding
from tfpbtool.kinds.cluster.cluster import (
    Cluster,
    Task,
    TaskDifference,
    find_task_differences,
    has_unknown,
    is_any_number,
)
from tfpbtool.kinds.cluster.forms.shapes import has_unknown_task
from tfpbtool.kinds.cluster.rules.rule import Subject

Member = tuple[Judged, Cluster]


def check_together(definitions: list[Judged], is_complete: bool) -> Iterator[RuleFinding]:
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
        if key != usual_key and (difference := _find_sure_difference(usual[1], cluster)):
            all_agree = False
            yield judged.locate_finding(_report_mismatch(judged, difference, usual[0]))
        if cluster.task and owners.setdefault(cluster.task, judged) is not judged:
            fault = (
                f"{cluster.task} is also the task of {_name_other(owners[cluster.task], judged)}"
            )
            yield judged.locate_finding(make_finding(judged.file, "duplicate-task", "task", fault))
    all_are_known = not any(has_unknown_task(cluster.tf_config or {}) for _, cluster in members)
    if owners and all_agree and all_are_known and is_complete and len(members) == len(definitions):
        yield from _find_unclaimed(usual, set(owners))


def _find_sure_difference(a: Cluster, b: Cluster) -> TaskDifference | None:
    """The first that no unknown value could explain."""
    subjects = Subject(a), Subject(b)
    unsure = {job for each in subjects for job in each.jobs if each.may_have_more(job)}
    for difference in find_task_differences(a, b):
        job = difference.job
        is_sure = (
            all(job in each.jobs or each.lacks(job) for each in subjects) and job not in unsure
        )
        addresses = (difference.old, difference.new)
        may_be_equal = all(addresses) and any(map(has_unknown, addresses))
        if is_sure and not may_be_equal:
            return difference
    return None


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
