"""Questions about fields and messages, answered alike under every protobuf version."""

from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message

from tfpbtool.schema.pool import Field, class_of

M = TypeVar("M", bound=Message)

_SCALAR_NAMES = {
    number: name.removeprefix("TYPE_").lower()
    for name in dir(FieldDescriptor)
    if name.startswith("TYPE_") and isinstance(number := getattr(FieldDescriptor, name), int)
}


def is_repeated(field: Field) -> bool:
    """True for lists and maps."""
    if hasattr(field, "is_repeated"):
        return bool(field.is_repeated)
    return bool(field.label == FieldDescriptor.LABEL_REPEATED)


def is_map(field: Field) -> bool:
    return field.message_type is not None and bool(field.message_type.GetOptions().map_entry)


def key_field(map_field: Field) -> Field:
    return map_field.message_type.fields_by_name["key"]


def value_field(field: Field) -> Field:
    """The field that gives the type of one value: itself, or a map's value."""
    return field.message_type.fields_by_name["value"] if is_map(field) else field


def type_name(field: Field) -> str:
    if is_map(field):
        return f"map<{type_name(key_field(field))}, {type_name(value_field(field))}>"
    return f"repeated {element_name(field)}" if is_repeated(field) else element_name(field)


def element_name(field: Field) -> str:
    named = field.message_type or field.enum_type
    return str(named.full_name).removeprefix("tensorflow.") if named else _SCALAR_NAMES[field.type]


def default_of(field: Field) -> Any:
    """The default of one element of a list."""
    if field.message_type:
        return class_of(field.message_type)()
    return {"string": "", "bytes": b"", "bool": False}.get(element_name(field), 0)


def copy_of(message: M) -> M:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy


def canonical(message: Message) -> bytes:
    """Bytes that are equal exactly when the messages are, NaN and -0.0 included."""
    return message.SerializeToString(deterministic=True)


def put(message: Message, field: Field, key: Any, value: Any) -> None:
    """Set a singular field (`key` is None), a list element or a map entry."""
    if isinstance(value, Message):
        target = getattr(message, field.name)
        target = target if key is None else target[key]
        target.SetInParent()
        target.CopyFrom(value)
    elif key is None:
        setattr(message, field.name, value)
    else:
        getattr(message, field.name)[key] = value


def holding(like: M, field: Field, key: Any, value: Any) -> M:
    """A new message of the same type with this one value in it, for a codec to encode."""
    message = type(like)()
    if is_repeated(field) and not is_map(field):
        getattr(message, field.name).append(value)
    else:
        put(message, field, key, value)
    return message
