"""The private descriptor pool, which lets our schema load beside TensorFlow's.

An edit builds messages step by step, which protobuf would refuse to encode while one is missing.
So the types in use have those fields as optional, and a twin of their pool keeps the rule.
"""

from typing import TYPE_CHECKING, TypeAlias

from google.protobuf import descriptor, descriptor_pool, message_factory
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper
from google.protobuf.message import Message

POOL = descriptor_pool.DescriptorPool()

_strict_twins: dict[object, DescriptorPool] = {}

# A message type, and a field of one. Each of protobuf's backends has classes of its own.
if TYPE_CHECKING:
    from google._upb import _message as upb

    Descriptor: TypeAlias = descriptor.Descriptor | upb.Descriptor
    Field: TypeAlias = descriptor.FieldDescriptor | upb.FieldDescriptor
else:
    Descriptor = descriptor.Descriptor
    Field = descriptor.FieldDescriptor


def class_of(message_type: Descriptor) -> type[Message]:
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
        module[name] = _with_nested_classes(message)


def _with_nested_classes(message_type: Descriptor) -> type[Message]:
    message_class = class_of(message_type)
    for nested in message_type.nested_types:
        setattr(message_class, nested.name, _with_nested_classes(nested))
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
    twin = class_of(strict.FindMessageTypeByName(message.DESCRIPTOR.full_name))()
    twin.MergeFromString(message.SerializeToString())
    paths: list[str] = twin.FindInitializationErrors()  # type: ignore[attr-defined]
    return paths
