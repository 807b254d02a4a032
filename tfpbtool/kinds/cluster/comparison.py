"""How two clusters differ, and where only the run will know whether they do."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tfpbtool.encoding.change_words import KindOfChange, name_change
from tfpbtool.kinds.cluster.cluster import Cluster, as_written, has_unknown, split_known_parts
from tfpbtool.kinds.cluster.forms.shapes import has_unknown_task
from tfpbtool.kinds.cluster.rules.rule import Subject

_EMPTY_JOB = "(no tasks)"
_OWN_TASK = "(own task)"


class TaskDifference(NamedTuple):
    """One task that differs between two clusters, or of which that is `unknown`.

    `index` is None for a job without tasks, and for the file's own task.
    """

    change: KindOfChange | Literal["unknown"]
    job: str
    index: int | None  # type: ignore[assignment]
    old: str | None
    new: str | None


class ClusterComparison(NamedTuple):
    """What `cluster diff` found."""

    differences: list[TaskDifference]


def compare_clusters(a: Cluster, b: Cluster) -> ClusterComparison:
    """Compare the tasks, and the files' own tasks if both have one, as many forms cannot."""
    differences = [*_compare_tasks(a, b), *_compare_own_tasks(a, b)]
    return ClusterComparison(list(map(_restore_source_text, differences)))


def find_sure_differences(a: Cluster, b: Cluster) -> Iterator[TaskDifference]:
    """The tasks that differ whatever the run puts in place of the unknown values."""
    return (each for each in _compare_tasks(a, b) if each.change != "unknown")


def _compare_tasks(a: Cluster, b: Cluster) -> Iterator[TaskDifference]:
    subjects = Subject(a), Subject(b)
    for job in {**a.jobs, **b.jobs}:
        old, new = a.jobs.get(job), b.jobs.get(job)
        is_sure = not has_unknown(job) and all(_knows_size(each, job) for each in subjects)
        if not old and not new and old != new:
            before, after = (None if tasks is None else _EMPTY_JOB for tasks in (old, new))
            change = name_change(before, after)
            yield TaskDifference(change if is_sure else "unknown", job, None, before, after)
        old, new = old or {}, new or {}
        for index in sorted(old.keys() | new.keys()):
            before, after = old.get(index), new.get(index)
            if before == after and not has_unknown(before) and not has_unknown(job):
                continue
            differs = is_sure and not _may_be_equal(before, after)
            change = name_change(before, after)
            yield TaskDifference(change if differs else "unknown", job, index, before, after)


def _knows_size(subject: Subject, job: str) -> bool:
    return not subject.may_have_more(job) if job in subject.jobs else subject.lacks(job)


def _may_be_equal(old: str | None, new: str | None) -> bool:
    """Whether unknown parts could make two addresses one, by what each starts and ends with."""
    if old is None or new is None or not (has_unknown(old) or has_unknown(new)):
        return False
    a, b = split_known_parts(old), split_known_parts(new)
    starts_agree = a[0].startswith(b[0]) or b[0].startswith(a[0])
    return starts_agree and (a[-1].endswith(b[-1]) or b[-1].endswith(a[-1]))


def _compare_own_tasks(a: Cluster, b: Cluster) -> Iterator[TaskDifference]:
    old, new = _name_own_task(a), _name_own_task(b)
    if old and new and not (a.task and b.task):
        yield TaskDifference("unknown", _OWN_TASK, None, old, new)
    elif old and new and old != new:
        yield TaskDifference("changed", _OWN_TASK, None, old, new)


def _name_own_task(cluster: Cluster) -> str | None:
    config = cluster.tf_config or {}
    task = config.get("task")
    if not has_unknown_task(config):
        return str(cluster.task) if cluster.task else None
    return f"{task.get('type')}:{task.get('index')}" if isinstance(task, dict) else str(task or "?")


def _restore_source_text(each: TaskDifference) -> TaskDifference:
    old, new = (text and as_written(text) for text in (each.old, each.new))
    return each._replace(job=as_written(each.job), old=old, new=new)
