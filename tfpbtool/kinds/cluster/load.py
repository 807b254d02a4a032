"""Opening a file or the variable in any form of cluster, and reading it into the model."""

import json
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from google.protobuf import text_format
from google.protobuf.message import Message

from tfpbtool import progress
from tfpbtool.document.document import Document
from tfpbtool.document.loading import Loader
from tfpbtool.encoding import charset
from tfpbtool.encoding.encodings import BINARY, JSON, TEXT
from tfpbtool.encoding.json.literal import Json, Object
from tfpbtool.errors import Trouble, about, listing, plural, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster.cluster import (
    CLUSTER_FIELDS,
    Cluster,
    ServerSettings,
    Task,
    as_written,
    find_unknowns,
    get_cluster,
    get_server,
)
from tfpbtool.kinds.cluster.forms.codec import DefinitionCodec, LiteralCodec
from tfpbtool.kinds.cluster.forms.detection import open_container, open_embedded_document
from tfpbtool.kinds.cluster.forms.literal import WrappedLiteral
from tfpbtool.kinds.cluster.forms.shapes import (
    fill_task,
    get_jobs,
    is_open_ended,
    is_tf_config,
    make_message,
    read_task,
)
from tfpbtool.kinds.cluster.types import CLUSTER_DEF, JOB_DICT, TF_CONFIG
from tfpbtool.schema.generated.cluster_view_pb2 import ClusterView, ConfigView, ServerView
from tfpbtool.schema.reflect import as_type

if TYPE_CHECKING:
    from tfpbtool.kinds.cluster.forms.container import Container


VARIABLE = "$TF_CONFIG"

Item = TypeVar("Item")
_VIEWS: dict[str, type[Message]] = {
    "ClusterDef": ClusterView,
    "ServerDef": ServerView,
    "ConfigProto": ConfigView,
}


def open_cluster(loader: Loader, source: Source, line: int | None = None) -> Document:
    """A file in any form of cluster. Of several definitions, the one on `line` or the last."""
    container = find_container(loader, source)
    if container is None:
        return open_whole_file(loader, source)
    with about(source.name):
        number = container.choose(line)
        document = open_embedded_document(source, container, number, CLUSTER_DEF.descriptor)
    if line is None and len(container.found) > 1:
        lines = [container.find_line(found) for found in container.found]
        warn(
            f"{source.name} has {plural(len(lines), 'definition')}, on lines {listing(lines, 5)}, "
            f"and only the last that can be read is used (line {lines[number]}); --line picks one"
        )
    return document


def find_container(loader: Loader, source: Source) -> "Container | None":
    """The file as a script, manifest or program, unless --from says that it is a message."""
    if source.name == VARIABLE or loader.encoding not in (None, TF_CONFIG, JOB_DICT):
        return None
    return open_container(source)


def open_whole_file(loader: Loader, source: Source, editing: bool = False) -> Document:
    """A file that is a cluster and nothing else. For an edit, it may be empty."""
    document = loader.load(source, tuple(CLUSTER_FIELDS), "ClusterDef" if editing else None)
    if document.encoding == JSON and not loader.encoding and not source.read_head(1):
        document = Document(source, document.descriptor, TF_CONFIG)
    elif document.encoding == JSON and loader == loader.drop_options() and _is_empty_dict(source):
        # That is every message's JSON, but here it is a dict of jobs that has lost its last.
        document = Document(source, CLUSTER_DEF.descriptor, JOB_DICT)
    return include_task(document)


def _is_empty_dict(source: Source) -> bool:
    return "".join(charset.decode(source.read()).split()) == "{}"


def choose_source(file: str | None, environment: Mapping[str, str]) -> Source:
    """The file, or without one, the TF_CONFIG variable."""
    if file is not None:
        return Source(file)
    if not environment.get("TF_CONFIG", "").strip():
        state = "empty" if "TF_CONFIG" in environment else "not set"
        raise Trouble(
            f"no FILE was given, and {VARIABLE} is {state}", "Name a file, or - for stdin."
        )
    progress.remark(f"Reading {VARIABLE}.")
    return Source(VARIABLE, os.fsencode(environment["TF_CONFIG"]))


def include_task(document: Document) -> Document:
    """The document, in which a TF_CONFIG is seen as a ServerDef, since that can hold its task."""
    if document.encoding != TF_CONFIG or not isinstance(document.codec, LiteralCodec):
        return document
    from tfpbtool.schema.generated.tensorflow_server_pb2 import ServerDef

    server = ServerDef()
    if found := get_literal(document):
        server.cluster.CopyFrom(get_cluster(document.message))
        with about(document.name):
            fill_task(server, found.value)
    return document.read_as(ServerDef.DESCRIPTOR, parsed=server)


def get_literal(document: Document) -> WrappedLiteral | None:
    """What was written, if the file is in one of a cluster's own forms and not empty."""
    if isinstance(document.codec, LiteralCodec) and document.source.read():
        return document.codec.read_literal(document.source.read())
    return None


def load_cluster(loader: Loader, source: Source, line: int | None = None) -> Cluster:
    """The cluster in a file, with the source text of what only the run will know in its place."""
    return restore_source_text(read(open_cluster(loader, source, line)))


def read(document: Document) -> Cluster:
    """The cluster in a document, with what its message forgets of the file."""
    if isinstance(document.codec, DefinitionCodec):
        with about(document.name):
            return from_value(document.codec.value, document.name)
    cluster = from_message(document.message)
    cluster.name = document.name
    with about(document.name):
        if found := get_literal(document):
            _add_literal_facts(cluster, found.value)
            return cluster
        if document.encoding in (BINARY, TEXT):
            cluster.repeated_tasks = _find_repeated_tasks(document, cluster)
    server = get_server(document.message)
    if server is not None:
        cluster.server = ServerSettings(
            server.port, list(server.default_session_config.device_filters)
        )
    return cluster


def from_value(value: Json, name: str) -> Cluster:
    """The cluster of a definition inside a file."""
    cluster = from_message(make_message(value, CLUSTER_DEF.descriptor))
    if is_tf_config(value):
        task = read_task(value)
        cluster.task = task if task.job else None
        cluster.rpc_layer = str(value.get("rpc_layer") or "")
    cluster.name = name
    cluster.unknowns = find_unknowns(json.dumps(value, ensure_ascii=False))
    _add_literal_facts(cluster, value)
    return cluster


def restore_source_text(cluster: Cluster) -> Cluster:
    """The cluster for a report, in which an unknown value is shown as the file has it."""
    if not cluster.unknowns:
        return cluster
    warn(f"{cluster.name}: only the run will know {listing(cluster.unknowns, 5)}")
    jobs = {
        as_written(job): {index: as_written(address) for index, address in tasks.items()}
        for job, tasks in cluster.jobs.items()
    }
    return replace(cluster, jobs=jobs)


def load_known(loader: Loader, source: Source, line: int | None) -> Cluster:
    """The cluster in a file, for a use that needs all of it but its own task."""
    cluster = read(open_cluster(loader, source, line))
    if cluster.unknowns:
        config = cluster.tf_config or {"cluster": cluster.jobs}
        task = config.get("task")
        rest = {**task, "type": "", "index": 0} if isinstance(task, dict) else {}
        cluster.tf_config = {**config, "task": rest}
        if needed := find_unknowns(json.dumps(cluster.tf_config, ensure_ascii=False)):
            remedy = "Run this where the job starts, without FILE, to read $TF_CONFIG."
            raise Trouble(f"only the run will know {listing(needed, 5)}", remedy, cluster.name)
    return cluster


def read_for_showing(document: Document) -> Cluster:
    """Read the cluster, and warn where it is not what the file seems to say."""
    cluster = restore_source_text(read(document))
    name = cluster.name
    if cluster.tf_config is not None and "cluster" not in cluster.tf_config:
        warn(f'{name}: there is no "cluster" key, so TensorFlow reads an empty cluster')
    if repeated := [*cluster.repeated_jobs, *cluster.repeated_tasks]:
        warn(f"{name}: {repeated[0]} is defined twice, and the last is shown; see `cluster check`")
    return cluster


def from_message(message: Message) -> Cluster:
    jobs = get_cluster(message).job
    cluster = Cluster({job.name: _sort_tasks(job.tasks) for job in jobs})
    cluster.repeated_jobs = _find_repeated([job.name for job in jobs])
    server = get_server(message)
    if server is not None:
        cluster.task = Task(server.job_name, server.task_index) if server.job_name else None
        cluster.rpc_layer = server.protocol
    return cluster


def _sort_tasks(tasks: Mapping[int, str]) -> dict[int, str]:
    return {index: tasks[index] for index in sorted(tasks)}


def _find_repeated(items: list[Item]) -> list[Item]:
    return [item for item, count in Counter(items).items() if count > 1]


def _add_literal_facts(cluster: Cluster, value: Json) -> None:
    jobs = get_jobs(value)
    cluster.tf_config = value if is_tf_config(value) else None
    cluster.repeated_jobs = jobs.repeated if isinstance(jobs, Object) else []
    for job, tasks in jobs.items():
        if isinstance(tasks, Object) and not is_open_ended(tasks):
            indices = [int(key) for key in (*tasks, *tasks.repeated)]
            cluster.repeated_tasks += [Task(job, index) for index in _find_repeated(indices)]


def _find_repeated_tasks(document: Document, cluster: Cluster) -> list[Task]:
    """The tasks that are written twice. A map forgets them, so the maps are read as lists."""
    name = document.descriptor.name
    data = document.source.read()
    view = _VIEWS[name]()
    if document.encoding == TEXT:
        text_format.Parse(charset.decode(data), view, allow_unknown_field=True)
    else:
        view.ParseFromString(data)
    field = CLUSTER_FIELDS[name]
    jobs = as_type(getattr(view, field) if field else view, ClusterView).job
    return [
        Task(job.name, index)
        for job in jobs
        if len(job.tasks) != len(cluster.jobs[job.name]) or job.name in cluster.repeated_jobs
        for index in _find_repeated([entry.key for entry in job.tasks])
    ]
