"""The private descriptor pool, which lets our schema load beside TensorFlow's, and its types by
name. A schema file is imported only when it is needed.

An edit builds messages step by step, which protobuf would refuse to encode while one is missing.
So the types in use have those fields as optional, and a twin of their pool keeps the rule.
"""

import pkgutil
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from google.protobuf import descriptor, descriptor_pool, message_factory
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
from google.protobuf.message import Message

from tfpbtool.errors import Trouble, did_you_mean, listing

_GENERATED = "tfpbtool.schema.generated"  # whose modules are loaded by name, and use this pool
POOL = descriptor_pool.DescriptorPool()

_strict_twins: dict[object, DescriptorPool] = {}

PACKAGE_ALIASES = {
    "tsl.profiler.": "tensorflow.profiler.",
    "org.platanios.tensorflow.proto.": "",
}

# A message type, and a field of one. Each of protobuf's backends has classes of its own.
if TYPE_CHECKING:
    from google._upb import _message as upb

    Descriptor: TypeAlias = descriptor.Descriptor | upb.Descriptor
    Field: TypeAlias = descriptor.FieldDescriptor | upb.FieldDescriptor
else:
    Descriptor = descriptor.Descriptor
    Field = descriptor.FieldDescriptor


def get_class(message_type: Descriptor) -> type[Message]:
    """The generated class of a message type."""
    return message_factory.GetMessageClass(message_type)  # type: ignore[arg-type]


def adopt(well_known: FileDescriptor) -> None:
    """Copy one of protobuf's own files into the pool, for generated modules that import it."""
    POOL.AddSerializedFile(well_known.serialized_pb)
    message_factory.GetMessageClassesForFiles([well_known.name], POOL)


def build_classes(file: FileDescriptor, module_name: str, module: dict[str, object]) -> None:
    """Fill a generated module. protobuf's own builder would register it in the default pool."""
    for name, enum in file.enum_types_by_name.items():
        module[name] = EnumTypeWrapper(enum)
        module[f"_{name.upper()}"] = enum  # read by the generated code under pure-Python protobuf
        module.update((value.name, value.number) for value in enum.values)
    for name, message in file.message_types_by_name.items():
        module[name] = _add_nested_classes(message)


def _add_nested_classes(message_type: Descriptor) -> type[Message]:
    message_class = get_class(message_type)
    for nested in message_type.nested_types:
        setattr(message_class, nested.name, _add_nested_classes(nested))
    return message_class


def register_strict_twin(relaxed: DescriptorPool, strict: DescriptorPool) -> None:
    """Note that `strict` has the types of `relaxed` as they were declared."""
    _strict_twins[relaxed] = strict


def has_required_fields(descriptor: Descriptor) -> bool:
    """Whether the type's schema declares a required field anywhere."""
    return descriptor.file.pool in _strict_twins


def find_missing_required(message: Message) -> list[str]:
    """Give the path of each required field that the message lacks, at any depth."""
    strict = _strict_twins.get(message.DESCRIPTOR.file.pool)
    if strict is None:
        return []
    twin = get_class(strict.FindMessageTypeByName(message.DESCRIPTOR.full_name))()
    twin.MergeFromString(message.SerializeToString())
    paths: list[str] = twin.FindInitializationErrors()  # type: ignore[attr-defined]
    return paths


def load_type(name: str, proto_file: str) -> Descriptor:
    """The type with this short name, from protos/<proto_file>.proto."""
    import_module(f"{_GENERATED}.{proto_file}_pb2")
    descriptor: Descriptor = POOL.FindMessageTypeByName(f"tensorflow.{name}")
    return descriptor


def get_short_name(descriptor: Descriptor) -> str:
    """The name without `tensorflow.`, for one of our own types. Any other keeps its whole name."""
    is_ours = descriptor.file.pool is POOL
    return descriptor.full_name.removeprefix("tensorflow.") if is_ours else descriptor.full_name


@cache
def list_all_types() -> list[Descriptor]:
    """Every message type that we ship, by full name. This imports all of the schema."""
    modules = [
        import_module(f"{_GENERATED}.{module.name}")
        for module in pkgutil.iter_modules(import_module(_GENERATED).__path__)
        if not module.name.endswith("_view_pb2")
    ]
    top_level = (d for module in modules for d in module.DESCRIPTOR.message_types_by_name.values())
    return sorted(add_nested(top_level), key=lambda descriptor: descriptor.full_name)


def add_nested(descriptors: Iterable[Descriptor]) -> Iterator[Descriptor]:
    """These types, and those that are declared inside them."""
    for declared in descriptors:
        if not declared.GetOptions().map_entry:
            yield declared
            yield from add_nested(declared.nested_types)


def is_called(full_name: str, typed: str) -> bool:
    """Whether `typed` is this full name or an ending of it, in any letter case."""
    wanted = typed.lower().lstrip(".").replace("$", ".")
    for alias, package in PACKAGE_ALIASES.items():
        if wanted.startswith(alias):
            wanted = package + wanted.removeprefix(alias)
    return f".{full_name}".lower().endswith(f".{wanted}")


def find_type(name: str, among: Sequence[Descriptor] = ()) -> Descriptor:
    """The type with this short or full name. A top-level type goes before a nested one."""
    among = among or list_all_types()
    matches = [found for found in among if is_called(found.full_name, name)]
    exact = [found for found in matches if found.full_name == name]
    top_level = [found for found in matches if found.containing_type is None]
    preferred = exact[:1] or top_level or matches
    if len(preferred) == 1:
        return preferred[0]
    if matches:
        options = listing(found.full_name for found in matches)
        raise Trouble(f"the type name '{name}' is ambiguous", f"Choose from: {options}.")
    hint = did_you_mean(name.rpartition(".")[2], (found.name for found in among))
    raise Trouble(f"there is no message type '{name}'", f"{hint} `tfpbtool types` lists all.")


class TypeList(NamedTuple):
    """The message types that `types` lists."""

    types: Sequence[Descriptor]


class FieldList(NamedTuple):
    """The fields of one type, as `types NAME` lists them."""

    fields: Sequence[Field]
