"""From any form of cluster to the model."""

from collections import Counter
from typing import Any

from google.protobuf import text_format

from tfpbtool.cluster.model import Cluster, Task
from tfpbtool.document.loading import DETECT, Overrides, load
from tfpbtool.document.model import Document
from tfpbtool.encoding import charset, table
from tfpbtool.encoding.cluster_json import CLUSTER_FIELDS, cluster_of, read_form
from tfpbtool.errors import about
from tfpbtool.files.source import Source
from tfpbtool.schema.generated.cluster_view_pb2 import ClusterView, ConfigView, ServerView
from tfpbtool.schema.names import file_type

_VIEWS = {"ClusterDef": ClusterView, "ServerDef": ServerView, "ConfigProto": ConfigView}


def open_cluster(source: Source, overrides: Overrides = DETECT, editing: bool = False) -> Document:
    document = load(source, overrides, tuple(CLUSTER_FIELDS), "ClusterDef" if editing else None)
    if not source.head(1) and document.encoding == "json" and not overrides.encoding:
        document.encoding = "tf-config"
    elif (
        document.encoding == "json" and overrides == DETECT and read_form(source.read()).value == {}
    ):
        # `{}` is every message's JSON, but here it is a dict of jobs that has lost its last.
        document = Document(source, file_type("ClusterDef"), "cluster-spec")
    return with_task(document)


def with_task(document: Document) -> Document:
    """A TF_CONFIG is seen as a ServerDef, which has room for its task."""
    return (
        document.through(file_type("ServerDef")) if document.encoding == "tf-config" else document
    )


def read(document: Document) -> Cluster:
    cluster = from_message(document.message)
    data = b"" if document.is_stream else document.source.read()
    with about(document.name):
        if data and document.encoding in table.CLUSTER_FORMS:
            _add_json_facts(cluster, data)
        elif data and document.encoding in ("binary", "text"):
            cluster.repeated_tasks = _repeated_tasks(document, data, cluster)
    return cluster


def from_message(message: Any) -> Cluster:
    jobs = cluster_of(message).job
    cluster = Cluster({job.name: _in_order(job.tasks) for job in jobs})
    cluster.repeated_jobs = _repeated([job.name for job in jobs])
    if message.DESCRIPTOR.name == "ServerDef":
        cluster.task = Task(message.job_name, message.task_index) if message.job_name else None
        cluster.rpc_layer = message.protocol
    return cluster


def _in_order(tasks: Any) -> dict[int, str]:
    return {index: tasks[index] for index in sorted(tasks)}


def _repeated(items: list[Any]) -> list[Any]:
    return [item for item, count in Counter(items).items() if count > 1]


def _add_json_facts(cluster: Cluster, data: bytes) -> None:
    form = read_form(data)
    cluster.tf_config = form.value if form.is_tf_config else None
    cluster.repeated_jobs = getattr(form.jobs, "repeated", [])
    for job, tasks in form.jobs.items():
        if isinstance(tasks, dict):
            keys = [*tasks, *getattr(tasks, "repeated", [])]
            cluster.repeated_tasks += [Task(job, i) for i in _repeated(list(map(int, keys)))]


def _repeated_tasks(document: Document, data: bytes, cluster: Cluster) -> list[Task]:
    """A map forgets a repeated key, so read the file again with the maps as lists."""
    name = document.descriptor.name
    view: Any = _VIEWS[name]()
    if document.encoding == "text":
        text_format.Parse(charset.decode(data), view, allow_unknown_field=True)
    else:
        view.ParseFromString(data)
    jobs = (getattr(view, field) if (field := CLUSTER_FIELDS[name]) else view).job
    return [
        Task(job.name, index)
        for job in jobs
        if len(job.tasks) != len(cluster.jobs[job.name]) or job.name in cluster.repeated_jobs
        for index in _repeated([entry.key for entry in job.tasks])
    ]
