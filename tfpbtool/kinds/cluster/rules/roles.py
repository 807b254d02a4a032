"""Rules about the jobs that the distribution strategies expect."""

from functools import partial

from tfpbtool.kinds.cluster.cluster import ROLES
from tfpbtool.kinds.cluster.forms.shapes import has_unknown_task
from tfpbtool.kinds.cluster.rules.rule import (
    OK,
    E,
    Rule,
    Subject,
    W,
    check_each_job,
    count_sure_tasks,
    is_valid_name,
    report_when,
)

_STRATEGIES_RAISE = "Both strategies raise ValueError"


def _is_suspect(job: str) -> bool:
    return job == "master" or (job.lower() in ROLES and job not in ROLES)


def _has_gaps(tasks: dict[int, str]) -> bool:
    return max(tasks, default=-1) >= sum(index >= 0 for index in tasks)


def _has_several(role: str, job: str, tasks: dict[int, str]) -> bool:
    return job == role and count_sure_tasks(tasks.values()) > 1


def _has_no_task(subject: Subject) -> bool:
    """An empty cluster needs none, since it runs one replica."""
    config = subject.cluster.tf_config
    return bool(config and subject.jobs and not subject.task and not has_unknown_task(config))


RULES = [
    Rule(
        "evaluator-with-ps",
        (W, W, W),
        "There is an evaluator job as well as a ps job",
        "ParameterServerStrategy hangs until the evaluator starts a server",
        "Leave the evaluator out of the cluster, or run a server in it.",
        report_when(
            lambda s: {"evaluator", "ps"} <= s.jobs.keys(),
            "evaluator",
            "an evaluator is listed beside a ps job",
        ),
    ),
    Rule(
        "suspect-job-name",
        (W, E, E),
        "A job is called master, or has a standard name in other letter case",
        _STRATEGIES_RAISE,
        "Rename it to chief, worker, ps or evaluator, in lower case.",
        check_each_job(lambda job, _: _is_suspect(job), "'{}' is not quite a standard job name"),
    ),
    Rule(
        "multiple-chiefs",
        (W, E, E),
        "There are several chiefs",
        _STRATEGIES_RAISE,
        "Keep one chief, and make the others workers.",
        check_each_job(partial(_has_several, "chief"), "there are several chiefs"),
    ),
    Rule(
        "multiple-evaluators",
        (W, E, E),
        "There are several evaluators",
        _STRATEGIES_RAISE,
        "Keep one evaluator.",
        check_each_job(partial(_has_several, "evaluator"), "there are several evaluators"),
    ),
    Rule(
        "sparse-indices",
        (W, E, E),
        "A job's indices have gaps",
        "The strategies raise ValueError, hang, or retry for ever",
        "Number the tasks from 0 without gaps, as `remove-task --renumber` does.",
        check_each_job(lambda _, tasks: _has_gaps(tasks), "the indices of '{}' have gaps"),
    ),
    Rule(
        "empty-job",
        (W, E, E),
        "A job has no tasks",
        "With an empty chief or ps job the strategies crash or raise",
        "Add a task, or remove the job.",
        check_each_job(lambda _, tasks: not tasks, "'{}' has no tasks"),
    ),
    Rule(
        "unknown-job",
        (OK, E, E),
        "A job has a name that the strategies do not know",
        _STRATEGIES_RAISE,
        "Use chief, worker, ps or evaluator.",
        check_each_job(
            lambda job, _: is_valid_name(job) and job not in ROLES and not _is_suspect(job),
            "the strategy does not know a job '{}'",
        ),
    ),
    Rule(
        "unexpected-ps",
        (OK, E, OK),
        "There is a ps job",
        "Workers hang, and a ps task raises ValueError",
        "Remove the ps job, or use ParameterServerStrategy.",
        report_when(lambda s: "ps" in s.jobs, "ps", "this strategy has no use for a ps job"),
    ),
    Rule(
        "unlisted-evaluator",
        (OK, E, OK),
        "The task is an evaluator, and there is no evaluator job",
        "MultiWorkerMirroredStrategy raises KeyError",
        "Add an evaluator job with this task's address.",
        report_when(
            lambda s: s.has_unlisted_evaluator, "task", "the evaluator is not in the cluster"
        ),
    ),
    Rule(
        "missing-task",
        (OK, E, OK),
        "A TF_CONFIG has no task",
        "MultiWorkerMirroredStrategy raises ValueError",
        "Write each task's TF_CONFIG with `tfpbtool cluster tf-config`.",
        report_when(_has_no_task, "task", "there is no task"),
    ),
    Rule(
        "missing-ps",
        (OK, OK, E),
        "There is no ps job",
        "ParameterServerStrategy raises ValueError",
        "Add a ps job.",
        report_when(lambda s: s.lacks("ps"), "cluster", "there is no ps job"),
    ),
    Rule(
        "missing-worker",
        (OK, OK, E),
        "There is no worker job",
        "ParameterServerStrategy raises ValueError",
        "Add a worker job.",
        report_when(lambda s: s.lacks("worker"), "cluster", "there is no worker job"),
    ),
]
