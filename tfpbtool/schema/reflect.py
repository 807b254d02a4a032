"""Questions about fields and messages, answered alike under every protobuf version."""

from typing import Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from tfpbtool.schema.pool import Descriptor, Field, get_class

M = TypeVar("M", bound=Message)
Scalar = str | bytes | int | float | bool
# One value of a field: a scalar, a message, or an element of a list or map.
Value = Scalar | Message
# A list's index or a map's key. A singular field has None.
Key = str | int | bool | None

_SCALAR_NAMES = {
    number: name.removeprefix("TYPE_").lower()
    for name in dir(FieldDescriptor)
    if name.startswith("TYPE_") and isinstance(number := getattr(FieldDescriptor, name), int)
}


def is_repeated(field: Field) -> bool:
    """True for lists and maps."""
    if hasattr(field, "is_repeated"):
        return field.is_repeated
    return bool(field.label == FieldDescriptor.LABEL_REPEATED)  # type: ignore[union-attr]


def is_map(field: Field) -> bool:
    return field.message_type is not None and bool(field.message_type.GetOptions().map_entry)


def get_entry_type(field: Field) -> Descriptor:
    """The type of a map's entries, or of any field that holds messages."""
    if field.message_type is None:
        raise TypeError(f"{field.full_name} holds no messages")
    return field.message_type


def get_owner_type(field: Field) -> Descriptor:
    """The message type that has this field."""
    if field.containing_type is None:
        raise TypeError(f"{field.full_name} is in no message")
    return field.containing_type


def get_key_field(map_field: Field) -> Field:
    return get_entry_type(map_field).fields_by_name["key"]


def get_value_field(field: Field) -> Field:
    """The field that gives the type of one value: itself, or a map's value."""
    return get_entry_type(field).fields_by_name["value"] if is_map(field) else field


def get_type_name(field: Field) -> str:
    if is_map(field):
        return (
            f"map<{get_type_name(get_key_field(field))}, {get_type_name(get_value_field(field))}>"
        )
    return f"repeated {get_element_name(field)}" if is_repeated(field) else get_element_name(field)


def get_element_name(field: Field) -> str:
    named = field.message_type or field.enum_type
    return str(named.full_name).removeprefix("tensorflow.") if named else _SCALAR_NAMES[field.type]


def get_default(field: Field) -> Value:
    """The default of one element of a list."""
    if field.message_type:
        return get_class(field.message_type)()
    defaults: dict[str, Value] = {"string": "", "bytes": b"", "bool": False}
    return defaults.get(get_element_name(field), 0)


def copy_message(message: M) -> M:
    copy = type(message)()
    copy.CopyFrom(message)
    return copy


def to_canonical(message: Message) -> bytes:
    """Bytes that are equal exactly when the messages are, NaN and -0.0 included."""
    return message.SerializeToString(deterministic=True)


def put(message: Message, field: Field, key: Key, value: Value) -> None:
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


def wrap_value(like: M, field: Field, key: Key, value: Value) -> M:
    """A new message of the same type with this one value in it, for a codec to encode."""
    message = type(like)()
    if is_repeated(field) and not is_map(field):
        getattr(message, field.name).append(value)
    else:
        put(message, field, key, value)
    return message


def get_unknown_bytes(message: Message) -> bytes:
    """The unknown fields of this message itself, as they are on the wire."""
    if not len(UnknownFieldSet(message)):
        return b""
    rest = copy_message(message)
    for field, _ in message.ListFields():
        rest.ClearField(field.name)
    return rest.SerializeToString()


def get_key(entry: Message) -> Key:
    """The key of a map's entry."""
    key: Key = getattr(entry, entry.DESCRIPTOR.fields[0].name)
    return key


def get_value(entry: Message) -> Value:
    """The value of a map's entry."""
    value: Value = getattr(entry, entry.DESCRIPTOR.fields[1].name)
    return value


def as_type(message: object, message_class: type[M]) -> M:
    """The message, which must be of this class."""
    if not isinstance(message, message_class):
        raise TypeError(f"a {type(message).__name__}, where a {message_class.__name__} is needed")
    return message


def get_name(value: object) -> str:
    """What a message is called, by its field `name` or that of its first field. It may be empty."""
    if not isinstance(value, Message) or not value.DESCRIPTOR.fields:
        return ""
    name = getattr(value, "name", None)
    if name is None:
        name = getattr(getattr(value, value.DESCRIPTOR.fields[0].name), "name", None)
    return name if isinstance(name, str) else ""


def get_content(message: Message, field: Field) -> Any:
    """The scalar, message, list or map that the field holds."""
    if field.is_extension:
        return message.Extensions[field]  # type: ignore[index]
    return getattr(message, field.name)


def wrap_any_value(like: Message, field: Field, key: Key, value: Value) -> Message:
    """A new message of the same type with this one value in it."""
    if not field.is_extension:
        return wrap_value(like, field, key, value)
    message = type(like)()
    if is_repeated(field):
        get_content(message, field).append(value)
    elif isinstance(value, Message):
        get_content(message, field).SetInParent()
        get_content(message, field).CopyFrom(value)
    else:
        message.Extensions[field] = value  # type: ignore[index]
    return message
