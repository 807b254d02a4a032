"""TF_CONFIG and the bare job dict as encodings of ClusterDef, or with the task, of ServerDef."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.codec import Codec, Written
from tfpbtool.encoding.compare import Difference
from tfpbtool.encoding.literal import BadSyntax, from_json, from_python
from tfpbtool.encoding.text_spans import comments
from tfpbtool.encoding.wrappers import Wrapper, unwrap
from tfpbtool.errors import Refused, Unreadable, plural
from tfpbtool.schema.pool import Descriptor, class_of

# Where each message keeps its ClusterDef.
CLUSTER_FIELDS = {"ClusterDef": None, "ServerDef": "cluster", "ConfigProto": "cluster_def"}
_MAX_WRAPPERS = 4


class WrongType(Unreadable):
    def __init__(self, where: str, fault: str, remedy: str) -> None:
        super().__init__(f"{where}: {fault}", remedy)
        self.where, self.fault = where, fault


@dataclass(frozen=True)
class Form:
    """A JSON or Python value, and all that was around it."""

    value: Any
    text: str
    wrappers: list[Wrapper]
    python: bool

    @property
    def is_plain_json(self) -> bool:
        return not (self.wrappers or self.python)

    @property
    def is_tf_config(self) -> bool:
        keys = self.value if isinstance(self.value, dict) else ()
        return any(key in keys for key in ("cluster", "task", "sparseCluster"))

    @property
    def jobs(self) -> Any:
        return self.value.get("cluster", {}) if self.is_tf_config else self.value


@lru_cache(maxsize=1)  # detection, parsing and the checks all ask about the same bytes
def read_form(data: bytes) -> Form:
    whole = text = charset.decode(data)
    wrappers: list[Wrapper] = []
    try:
        while len(wrappers) < _MAX_WRAPPERS and (wrapper := unwrap(text)):
            wrappers.append(wrapper)
            text = wrapper.inner
        try:
            return Form(from_json(text), text, wrappers, python=False)
        except BadSyntax as json_error:
            try:
                return Form(from_python(text), text, wrappers, python=True)
            except BadSyntax as python_error:
                raise python_error if re.match(r"\s*\{\s*'", text) else json_error from None
    except BadSyntax as error:
        start = max(whole.find(text), sum(len(wrapper.before) for wrapper in wrappers))
        raise BadSyntax(whole, start + error.offset, error.fault) from error


def cluster_of(message: Any) -> Any:
    """The ClusterDef in a message."""
    if message.DESCRIPTOR.name not in CLUSTER_FIELDS:
        raise Refused(f"a {message.DESCRIPTOR.name} is not a cluster, so it has no such encoding")
    name = CLUSTER_FIELDS[message.DESCRIPTOR.name]
    return getattr(message, name) if name else message


def index_of(value: Any, where: str) -> int:
    if isinstance(value, str) and re.fullmatch(r"\s*[-+]?[0-9]{1,12}\s*", value):
        value = int(value)
    if type(value) is not int or not -(2**31) <= value < 2**31:
        fault = f"the index {json.dumps(value)[:40]} is not a 32-bit integer"
        raise WrongType(where, fault, "Number the tasks 0, 1, 2 and so on.")
    return value


def job_dict(cluster: Any, like: Any = None) -> dict[str, Any]:
    """Jobs as lists. They are index maps if they have gaps, or are index maps in `like`."""
    jobs: dict[str, Any] = {}
    for job in cluster.job:
        tasks, before = dict(sorted(job.tasks.items())), (like or {}).get(job.name)
        if isinstance(before, dict):
            keys = {int(key): key for key in before}
            as_written = type(next(iter(before), ""))
            kept = {key: tasks[index] for index, key in keys.items() if index in tasks}
            jobs[job.name] = kept | {as_written(i): a for i, a in tasks.items() if i not in keys}
        elif list(tasks) == list(range(len(tasks))):
            jobs[job.name] = list(tasks.values())
        else:
            jobs[job.name] = {str(index): address for index, address in tasks.items()}
    return jobs


def other_key_differences(a: bytes, b: bytes) -> list[Difference]:
    """How two TF_CONFIGs differ outside their clusters. Values are given as JSON."""

    def others(data: bytes) -> dict[str, str]:
        config = {**read_form(data).value, "cluster": None}
        if isinstance(task := config.get("task"), dict):
            config |= {"task": None} | {f"task.{key}": value for key, value in task.items()}
        return {
            str(k): json.dumps(v, ensure_ascii=False) for k, v in config.items() if v is not None
        }

    old, new = others(a), others(b)
    pairs = ((key, old.get(key), new.get(key)) for key in {**old, **new})
    return [Difference(key, None, before, after) for key, before, after in pairs if before != after]


class ClusterJson(Codec):
    def __init__(self, tf_config: bool) -> None:
        self.tf_config = tf_config

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        message: Message = class_of(descriptor)()
        form = read_form(data)
        if not isinstance(form.value, dict):
            raise BadSyntax(form.text, 0, "a cluster is an object, and this is another value")
        try:
            _fill_jobs(cluster_of(message), form.jobs)
            if form.is_tf_config and descriptor.name == "ServerDef":
                _fill_task(message, form.value)
        except UnicodeError as error:
            raise WrongType("cluster", "a string is not valid Unicode", "Retype it.") from error
        return message

    def render(self, message: Message) -> bytes:
        value = job_dict(cluster_of(message))
        if self.tf_config:
            value = _with_task({"cluster": value}, type(message)(), message)
        return (json.dumps(value, ensure_ascii=False) + "\n").encode()

    def splice(self, data: bytes, old: Message, new: Message) -> bytes:
        from tfpbtool.encoding.literal_splice import splice_literal

        if old == new:
            return data
        form = read_form(data)
        # A renamed job is written as it was under its old name.
        names = zip(cluster_of(old).job, cluster_of(new).job, strict=False)
        like = {b.name: form.jobs[a.name] for a, b in names} | form.jobs
        value = job_dict(cluster_of(new), like)
        if form.is_tf_config:
            value = _with_task({**form.value, "cluster": value}, old, new)
        text = splice_literal(form.text, form.value, value, form.python)
        for wrapper in reversed(form.wrappers):
            text = wrapper.around(text)
        return charset.encode_like(data, text)

    def extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        form = read_form(data)
        held = {"cluster", "task", "rpc_layer"} if descriptor.name == "ServerDef" else {"cluster"}
        keys = [key for key in form.value if key not in held] if form.is_tf_config else []
        if "task" in held and form.is_tf_config:
            keys += [
                f"task.{k}" for k in form.value.get("task") or () if k not in ("type", "index")
            ]
        return [f"the key '{key}'" for key in keys] + self.plain(data).losses

    def plain(self, data: bytes) -> Written:
        form = read_form(data)
        if form.is_plain_json:
            return Written(form.text.encode(), [])  # TensorFlow takes no BOM and no UTF-16
        around = "".join(wrapper.before + wrapper.after for wrapper in form.wrappers)
        lines = sum(bool(line.strip()) for line in around.split("\n")) - 1
        losses = [plural(lines, "other line")] if lines > 0 else []
        if notes := comments(form.text):
            losses.append(plural(len(notes), "comment"))
        return Written((json.dumps(form.value, ensure_ascii=False) + "\n").encode(), losses)


def _fill_jobs(cluster: Any, jobs: Any) -> None:
    example = 'Write it as {"worker": ["host:2222"]}.'
    if not isinstance(jobs, dict):
        raise WrongType("cluster", "not an object that maps job names to addresses", example)
    cluster.SetInParent()
    for name, tasks in jobs.items():
        if not isinstance(name, str):
            raise WrongType(str(name), "a job's name is not a string", example)
        if not isinstance(tasks, list | dict):
            raise WrongType(name, "the job is not a list or an index map", example)
        stored = cluster.job.add(name=name).tasks
        for index, address in enumerate(tasks) if isinstance(tasks, list) else tasks.items():
            if not isinstance(address, str):
                raise WrongType(f"{name}:{index}", "the address is not a string", example)
            stored[index_of(index, name)] = address


def _fill_task(server: Any, config: dict[str, Any]) -> None:
    example = 'Write it as {"type": "worker", "index": 0}.'
    task = config.get("task") or {}
    if not isinstance(task, dict) or not isinstance(task.get("type", ""), str):
        raise WrongType("task", "not an object with a type and an index", example)
    server.job_name = task.get("type", "")
    server.task_index = index_of(task.get("index", 0), "task")
    server.protocol = str(config.get("rpc_layer") or "")


def _with_task(config: dict[str, Any], old: Any, new: Any) -> dict[str, Any]:
    if new.DESCRIPTOR.name != "ServerDef":
        return config
    if (old.job_name, old.task_index) != (new.job_name, new.task_index):
        task = config.get("task") or {}
        index = str(new.task_index) if isinstance(task.get("index"), str) else new.task_index
        config["task"] = {**task, "type": new.job_name, "index": index}
    if old.protocol != new.protocol:
        config["rpc_layer"] = new.protocol
    return config
