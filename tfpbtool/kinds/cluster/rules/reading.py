"""Rules about the form of a definition, its names and its indices."""

from tfpbtool.kinds.cluster.rules.rule import (
    E,
    Hits,
    Rule,
    Subject,
    W,
    check_each_job,
    is_valid_name,
)


def _find_negative_indices(subject: Subject) -> Hits:
    indices = ((job, index) for job, tasks in subject.jobs.items() for index in tasks if index < 0)
    return [(f"{job}:{index}", f"the index {index} is negative") for job, index in indices]


def _find_null_task(subject: Subject) -> Hits:
    is_null = (subject.cluster.tf_config or {}).get("task", {}) is None
    return [("task", "the task is null")] if is_null else []


RULES = [
    Rule(
        "bad-syntax",
        (E, E, E),
        "The text is none of the forms of a cluster",
        "TensorFlow raises a parse error",
        "Correct the text at that place.",
    ),
    Rule(
        "not-plain-json",
        (E, E, E),
        "The TF_CONFIG variable, or a file named `*.json`, holds something other than plain JSON",
        "TensorFlow raises an error when it reads the variable",
        "Write JSON, with double quotes and no trailing comma. In Python, call json.dumps once.",
    ),
    Rule(
        "not-exported",
        (W, W, W),
        "A script sets TF_CONFIG and starts Python, but never exports it",
        "Unless it was exported before, the program does not get it, and trains alone",
        "Write export before it.",
    ),
    Rule(
        "never-delivered",
        (E, E, E),
        "TF_CONFIG is set where the program cannot get it, as on a recipe line of its own. "
        "Only a warning where something outside the file may pass it on, as with ssh or sudo",
        "The program trains alone without a word",
        "Set it in the command that starts the program, or in Python, in os.environ.",
    ),
    Rule(
        "set-too-late",
        (E, E, E),
        "TF_CONFIG is set only after the strategy is built, or the program has run. Only a warning "
        "in a script, under a condition, or if the program has read the variable before",
        "The strategy sees no cluster, and a worker trains alone without a word",
        "Set TF_CONFIG earlier, before the strategy is built.",
    ),
    Rule(
        "defined-too-late",
        (E, E, E),
        "A container's TF_CONFIG uses a `$(NAME)` that its env list defines further down. "
        "Only a warning beside envFrom, which may define it too",
        "Kubernetes leaves the reference as it is written",
        "Move that entry up.",
    ),
    Rule(
        "same-index",
        (E, E, E),
        "srun or mpirun gives all its tasks one TF_CONFIG, or a manifest all its replicas. "
        "Only a warning if the index is not a rank, since the program may replace it",
        "All claim the same task, and wait for the others",
        "Set TF_CONFIG in a script that each task runs, with its own rank as the index.",
    ),
    Rule(
        "wrong-type",
        (E, E, E),
        "A job, address, task or index is a value of the wrong kind",
        "TensorFlow raises TypeError or ValueError",
        'Write a job like ["host:2222"], and a task like {"type": "worker", "index": 0}.',
        _find_null_task,
    ),
    Rule(
        "missing-cluster",
        (E, E, E),
        'A TF_CONFIG other than `{}` has no "cluster" key',
        "TensorFlow sees an empty cluster, and a worker trains alone without a word",
        'Put the jobs under a "cluster" key.',
    ),
    Rule(
        "bad-job-name",
        (E, E, E),
        "A job's name is not a letter followed by letters, digits and underscores",
        "The job's servers abort with SIGABRT",
        "Use only letters, digits and underscores, starting with a letter.",
        check_each_job(lambda job, _: not is_valid_name(job), "'{}' is not a valid job name"),
    ),
    Rule(
        "negative-index",
        (E, E, E),
        "A task's index is below 0",
        "The task's server aborts with SIGABRT",
        "Number the tasks from 0.",
        _find_negative_indices,
    ),
    Rule(
        "duplicate-job",
        (E, E, E),
        "A job is defined twice",
        "From JSON the first is dropped without a word; a ClusterDef fails when a server starts",
        "Put all of the job's tasks in one definition.",
        lambda s: [
            (job, f"the job '{job}' is defined twice")
            for job in s.cluster.repeated_jobs
            if job in s.jobs
        ],
    ),
    Rule(
        "duplicate-index",
        (E, E, E),
        "A job has an index twice",
        "TensorFlow drops the first without a word",
        "Give each task its own index.",
        lambda s: [
            (str(t), f"the index {t.index} appears twice") for t in s.cluster.repeated_tasks
        ],
    ),
]
