"""The `required` fields of a user's proto2 types.

An edit builds messages step by step, which protobuf would refuse to encode while one is missing.
So the types in use have those fields as optional, and a twin of their pool keeps the rule.
"""

from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import Message

from tfpbtool.schema.pool import Descriptor, class_of

_strict_twins: dict[object, DescriptorPool] = {}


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
