"""From type names to message types. A schema file is imported only when it is needed."""

import pkgutil
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module

from tfpbtool.errors import Trouble, did_you_mean, listing
from tfpbtool.schema import generated
from tfpbtool.schema.pool import POOL, Descriptor

# The messages that are found as whole files, and the module of each.
FILE_TYPES = {
    "ClusterDef": "cluster",
    "JobDef": "cluster",
    "ServerDef": "tensorflow_server",
    "ConfigProto": "config",
    "DebugEvent": "debug_event",
    "DebugMetadata": "debug_event",
    "SourceFile": "debug_event",
    "SavedModel": "saved_model",
    "MetaGraphDef": "meta_graph",
    "GraphDef": "graph",
    "FunctionDefLibrary": "function",
    "FunctionDef": "function",
    "FunctionDef.ArgAttrs": "function",
    "NodeDef": "node_def",
    "TensorProto": "tensor",
    "FingerprintDef": "fingerprint",
    "profiler.XSpace": "xplane",
    "profiler.Trace": "trace_events",
    "profiler.Device": "trace_events",
    "profiler.Resource": "trace_events",
}
PACKAGE_ALIASES = {
    "tsl.profiler.": "tensorflow.profiler.",
    "org.platanios.tensorflow.proto.": "",
}


def file_type(name: str) -> Descriptor:
    import_module(f"{generated.__name__}.{FILE_TYPES[name]}_pb2")
    descriptor: Descriptor = POOL.FindMessageTypeByName(f"tensorflow.{name}")
    return descriptor


def short_name(descriptor: Descriptor) -> str:
    """The name without `tensorflow.`, as FILE_TYPES has it."""
    return str(descriptor.full_name).removeprefix("tensorflow.")


@cache
def all_types() -> list[Descriptor]:
    modules = [
        import_module(f"{generated.__name__}.{module.name}")
        for module in pkgutil.iter_modules(generated.__path__)
        if not module.name.endswith("_view_pb2")
    ]
    top_level = (d for module in modules for d in module.DESCRIPTOR.message_types_by_name.values())
    return sorted(_with_nested(top_level), key=lambda descriptor: descriptor.full_name)


def _with_nested(descriptors: Iterable[Descriptor]) -> Iterator[Descriptor]:
    for descriptor in descriptors:
        if not descriptor.GetOptions().map_entry:
            yield descriptor
            yield from _with_nested(descriptor.nested_types)


def find_type(name: str) -> Descriptor:
    """The type with this short or full name, in any letter case."""
    wanted = name.lower().lstrip(".").replace("$", ".")
    for alias, package in PACKAGE_ALIASES.items():
        if wanted.startswith(alias):
            wanted = package + wanted.removeprefix(alias)
    for common in FILE_TYPES:
        if f".tensorflow.{common}".lower().endswith(f".{wanted}"):
            return file_type(common)
    matches = [d for d in all_types() if f".{d.full_name}".lower().endswith(f".{wanted}")]
    top_level = [d for d in matches if d.containing_type is None]
    if len(top_level or matches) == 1:
        return (top_level or matches)[0]
    if matches:
        options = listing(d.full_name for d in matches)
        raise Trouble(f"the type name '{name}' is ambiguous", f"Choose from: {options}.")
    nearest = did_you_mean(name.rpartition(".")[2], (d.name for d in all_types()))
    raise Trouble(f"there is no message type '{name}'", f"{nearest} `tfpbtool types` lists all.")
