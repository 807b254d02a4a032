"""The private descriptor pool, which lets our schema load beside TensorFlow's own."""

from typing import Any

from google.protobuf import descriptor_pool, message_factory
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper

# A message type, and a field of one. Their classes differ between protobuf's backends.
Descriptor = Any
Field = Any

POOL: Any = descriptor_pool.DescriptorPool()


def class_of(descriptor: Descriptor) -> Any:
    return message_factory.GetMessageClass(descriptor)


def adopt(well_known: FileDescriptor) -> None:
    """Copy one of protobuf's own files into the pool, for generated modules that import it."""
    POOL.AddSerializedFile(well_known.serialized_pb)
    message_factory.GetMessageClassesForFiles([well_known.name], POOL)


def build_classes(file: FileDescriptor, module_name: str, module: dict[str, Any]) -> None:
    """Fill a generated module. protobuf's own builder would register it in the default pool."""
    for name, enum in file.enum_types_by_name.items():
        module[name] = EnumTypeWrapper(enum)
        module[f"_{name.upper()}"] = enum  # read by the generated code under pure-Python protobuf
        module.update((value.name, value.number) for value in enum.values)
    for name, message in file.message_types_by_name.items():
        module[name] = _with_nested_classes(message)


def _with_nested_classes(descriptor: Descriptor) -> Any:
    message_class = class_of(descriptor)
    for nested in descriptor.nested_types:
        setattr(message_class, nested.name, _with_nested_classes(nested))
    return message_class
