"""How much a parsed message looks like what its type is used for.

About a third of wrong-type parses succeed, so only the content can tell types apart.
"""

import re
from collections.abc import Callable
from enum import IntEnum
from itertools import islice
from typing import Any

from tfpbtool.schema.names import short_name


class Evidence(IntEnum):
    NONE = 0
    PLAUSIBLE = 1
    TELLING = 2


def evidence_of(message: Any) -> Evidence:
    judge = _JUDGES.get(short_name(message.DESCRIPTOR))
    return judge(message) if judge else Evidence.PLAUSIBLE


def _grade(plausible: object, telling: object) -> Evidence:
    return Evidence.NONE if not plausible else Evidence.TELLING if telling else Evidence.PLAUSIBLE


def _words(*texts: str) -> bool:
    return all(text.isprintable() for text in texts)


def _job(job: Any) -> Evidence:
    addresses = [job.tasks[index] for index in islice(job.tasks, 20)]
    real = any(re.search(r":\d+\s*$|^/bns/", address) for address in addresses)
    return _grade(_words(job.name), real or (addresses and job.name in _USUAL_JOBS))


def _cluster(cluster: Any) -> Evidence:
    jobs = cluster.job[:20]
    usual = any(job.name in _USUAL_JOBS for job in jobs)
    return max((_grade(grade, usual or grade > 1) for grade in map(_job, jobs)), default=_NONE)


def _server(server: Any) -> Evidence:
    named = _grade(server.job_name and _words(server.job_name), server.protocol.startswith("grpc"))
    return _cluster(server.cluster) if server.cluster.job else named


def _config(config: Any) -> Evidence:
    devices = {"CPU", "GPU", "TPU"} & set(config.device_count)
    return _grade(_words(*config.device_count), devices or _cluster(config.cluster_def) > 1)


def _metadata(metadata: Any) -> Evidence:
    version = re.match(r"\d+\.\d+\.\d+\S*$", metadata.tensorflow_version)
    return _grade(
        _words(metadata.tensorflow_version, metadata.file_version, metadata.tfdbg_run_id),
        metadata.file_version.startswith("debug.Event:") or version,
    )


def _source_file(source: Any) -> Evidence:
    path = re.search(r"\.(py|ipynb|sh|txt|cc|h)$|^<.*>$", source.file_path, re.I)
    rooted = re.match(r"(/|\w:\\|\./)(?!host:|device:|job:)", source.file_path)
    code = len(source.lines) > 1 and any(" " in line for line in source.lines[:50])
    host = _words(source.host_name) and not source.host_name.startswith("debug.Event:")
    return _grade(_words(source.file_path) and host, path or rooted or code)


def _debug_event(event: Any) -> Evidence:
    return _grade(event.WhichOneof("what"), 1e8 < event.wall_time < 1e11)


def _node(node: Any) -> Evidence:
    is_op = re.fullmatch(r"_*[A-Z]\w*|__\w+", node.op)
    return _grade(_words(node.name, node.op, *node.input), is_op and node.name and node.attr)


def _graph(graph: Any) -> Evidence:
    nodes = graph.node[:20]
    named = nodes and all(node.name and re.fullmatch(r"[\w>]+", node.op) for node in nodes)
    telling = named or _library(graph.library) > 1
    return _grade(all(map(_node, nodes)), telling)


def _function(function: Any) -> Evidence:
    signature = function.signature
    has_body = function.node_def or function.ret or function.arg_attr
    typed = any(arg.name and 0 < arg.type < 40 for arg in signature.input_arg)
    return _grade(_words(signature.name), signature.name and (has_body or typed))


def _library(library: Any) -> Evidence:
    return max(map(_function, library.function[:20]), default=_NONE)


def _meta_graph(meta: Any) -> Evidence:
    info = meta.meta_info_def
    stamped = re.match(r"\d+\.\d+", info.tensorflow_version) or "serve" in info.tags
    return _grade(_words(info.meta_graph_version), stamped or _graph(meta.graph_def) > 1)


def _saved_model(model: Any) -> Evidence:
    return max(map(_meta_graph, model.meta_graphs), default=_NONE)


def _arg_attrs(attrs: Any) -> Evidence:
    valued = any(value.WhichOneof("value") for value in attrs.attr.values())
    private = any(key.startswith("_") for key in attrs.attr)
    return _grade(attrs.attr and _words(*attrs.attr), private or (valued and all(attrs.attr)))


def _tensor(tensor: Any) -> Evidence:
    shaped = tensor.HasField("tensor_shape") and len(tensor.ListFields()) > 2
    return _grade(0 < tensor.dtype < 40, shaped)


def _fingerprint(fingerprint: Any) -> Evidence:
    hashes = [value for field, value in fingerprint.ListFields() if field.number <= 5]
    return _grade(hashes, sum(value > 2**32 for value in hashes) > 1)


def _space(space: Any) -> Evidence:
    known = any(p.name.startswith(("/", "Task Env")) or p.event_metadata for p in space.planes)
    return _grade(space.planes and _words(*(plane.name for plane in space.planes)), known)


def _trace(trace: Any) -> Evidence:
    devices = trace.devices.values()
    telling = any(device.resources or _is_device(device.name) for device in devices)
    return _grade(devices or trace.trace_events, telling)


def _is_device(name: str) -> bool:
    return name.startswith(("/host:", "/device:", "/job:"))


def _device(device: Any) -> Evidence:
    names = [resource.name for resource in device.resources.values()]
    return _grade(_words(device.name, *names), any(names) or _is_device(device.name))


def _resource(resource: Any) -> Evidence:
    numbered = resource.resource_id or resource.sort_index
    return _grade(
        _words(resource.name), resource.name and numbered and not _is_device(resource.name)
    )


_NONE = Evidence.NONE
_USUAL_JOBS = ("chief", "worker", "ps", "evaluator", "master")
_JUDGES: dict[str, Callable[[Any], Evidence]] = {
    "ClusterDef": _cluster,
    "JobDef": _job,
    "ServerDef": _server,
    "ConfigProto": _config,
    "DebugEvent": _debug_event,
    "DebugMetadata": _metadata,
    "SourceFile": _source_file,
    "SavedModel": _saved_model,
    "MetaGraphDef": _meta_graph,
    "GraphDef": _graph,
    "FunctionDefLibrary": _library,
    "FunctionDef": _function,
    "FunctionDef.ArgAttrs": _arg_attrs,
    "NodeDef": _node,
    "TensorProto": _tensor,
    "FingerprintDef": _fingerprint,
    "profiler.XSpace": _space,
    "profiler.Trace": _trace,
    "profiler.Device": _device,
    "profiler.Resource": _resource,
}
