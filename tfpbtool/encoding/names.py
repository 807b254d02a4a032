"""What the names in the text format and in JSON refer to."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from google.protobuf.descriptor_pool import DescriptorPool

from tfpbtool.schema.pool import POOL, Descriptor, Field, list_all_types

if TYPE_CHECKING:
    from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto


def get_pool(descriptor: Descriptor) -> DescriptorPool:
    """The pool in which a type's extensions, and the types that its Anys name, are looked up."""
    return descriptor.file.pool  # type: ignore[return-value]


def list_extensions(descriptor: Descriptor) -> Sequence[Field]:
    if not descriptor.extension_ranges:
        return []
    return get_pool(descriptor).FindAllExtensions(descriptor)  # type: ignore[arg-type]


def find_field(descriptor: Descriptor, name: str) -> Field | None:
    """The field with this name, the group with this type name, or the extension in brackets."""
    if name in descriptor.fields_by_name:
        return descriptor.fields_by_name[name]
    if name.startswith("["):
        extensions = list_extensions(descriptor)
        return next((field for field in extensions if f"[{field.full_name}]" == name), None)
    group = descriptor.fields_by_name.get(name.lower())
    return group if group and group.type == group.TYPE_GROUP else None


def get_slot(field: Field) -> int:
    """A bit by which to notice a field twice. A oneof has only one, and so have all extensions."""
    if field.is_extension:
        return 1
    first = field.containing_oneof.fields[0] if field.containing_oneof else field
    return int(2 << first.index)


def is_type_url(name: str) -> bool:
    """Whether an entry with this name is the content of an Any, written out."""
    return name.startswith("[") and "/" in name


def find_any_type(url: str, beside: Descriptor) -> Descriptor | None:
    """The type that an Any names, from the pool that `beside` is in."""
    if get_pool(beside) is POOL:
        list_all_types()  # it may not be loaded yet
    with suppress(KeyError, TypeError, UnicodeError):
        found: Descriptor = get_pool(beside).FindMessageTypeByName(url.rpartition("/")[2])
        return found
    return None


@cache
def list_reserved_names(descriptor: Descriptor) -> frozenset[str]:
    """The names of the fields that a type once had."""
    return frozenset(_read_declaration(descriptor).reserved_name)


def _read_declaration(descriptor: Descriptor) -> "DescriptorProto":
    """Not by `CopyToProto`, which pure-Python protobuf has only for generated types."""
    if parent := descriptor.containing_type:
        siblings = _read_declaration(parent).nested_type
    else:
        siblings = _read_file_declaration(descriptor.file.serialized_pb).message_type
    return next(sibling for sibling in siblings if sibling.name == descriptor.name)


@cache
def _read_file_declaration(serialized: bytes) -> "FileDescriptorProto":
    from google.protobuf.descriptor_pb2 import FileDescriptorProto  # slow to import

    return FileDescriptorProto.FromString(serialized)
