"""Types such as a user brings: in a pool of their own, with all that TensorFlow's schema lacks."""

import struct

import strategies
from google.protobuf import (
    any_pb2,
    descriptor_pb2,
    descriptor_pool,
    message_factory,
    struct_pb2,
    timestamp_pb2,
    wrappers_pb2,
)

from tfpbtool.schema.pool import get_class
from tfpbtool.schema.reflect import (
    get_key_field,
    get_value_field,
    is_map,
    is_repeated,
    put,
    to_canonical,
)

Field = descriptor_pb2.FieldDescriptorProto
KEYS = ["string", "bool", "int32", "int64", "uint32", "uint64", "sint64", "fixed32", "sfixed64"]
SCALARS = [*KEYS, "bytes", "float", "double"]
WELL_KNOWN = [any_pb2, struct_pb2, timestamp_pb2, wrappers_pb2]


def _add(fields, name, number, kind, repeated=False, **more):
    field = fields.add(name=name, number=number, **more)
    field.label = Field.LABEL_REPEATED if repeated else Field.LABEL_OPTIONAL
    if kind in SCALARS:
        field.type = getattr(Field, f"TYPE_{kind.upper()}")
    else:
        field.type_name = kind
        field.type = Field.TYPE_ENUM if kind.endswith("Color") else Field.TYPE_MESSAGE
    return field


def _file(syntax):
    file = descriptor_pb2.FileDescriptorProto(name=f"{syntax}.proto", package=syntax, syntax=syntax)
    file.dependency.extend(module.DESCRIPTOR.name for module in WELL_KNOWN)
    color = file.enum_type.add(name="Color")
    for name, number in {"RED": 0, "GREEN": 8, "BLUE": -1}.items():
        color.value.add(name=name, number=number)
    every = file.message_type.add(name="Every", reserved_name=["gone"])
    numbers = iter([*range(1, 40), *range(3000, 3100)])
    own = {"color": f".{syntax}.Color", "every": f".{syntax}.Every"}
    kinds = {kind: kind for kind in SCALARS} | own
    for name, kind in kinds.items():
        _add(every.field, f"one_{name}", next(numbers), kind)
        _add(every.field, f"many_{name}", next(numbers), kind, repeated=True)
    for index, (name, kind) in enumerate(kinds.items()):
        entry = every.nested_type.add(name=f"To{name.title()}Entry", options={"map_entry": True})
        _add(entry.field, "key", 1, KEYS[index % len(KEYS)])
        _add(entry.field, "value", 2, kind)
        _add(every.field, f"to_{name}", next(numbers), f".{syntax}.Every.{entry.name}", True)
    every.oneof_decl.add(name="choice")
    for name in ("int32", "string", "every"):
        _add(every.field, f"or_{name}", next(numbers), kinds[name], oneof_index=0)
    for name in ("Any", "Value", "Timestamp", "FloatValue", "DoubleValue", "Int64Value"):
        _add(every.field, f"known_{name.lower()}", next(numbers), f".google.protobuf.{name}")
    if syntax == "proto2":
        _add_old_features(file, every)
    return file


def _add_old_features(file, every):
    group = every.nested_type.add(name="Bunch")
    _add(group.field, "inside", 1, "string")
    _add(every.field, "bunch", 50, ".proto2.Every.Bunch", repeated=True).type = Field.TYPE_GROUP
    _add(every.field, "open", 51, ".proto2.Open")
    extendable = file.message_type.add(name="Open", extension_range=[{"start": 1, "end": 9}])
    _add(extendable.field, "last", 9, "int32", default_value="7")
    _add(file.extension, "more_text", 1, "string", extendee=".proto2.Open")
    _add(file.extension, "more_floats", 2, "float", repeated=True, extendee=".proto2.Open")
    _add(file.extension, "more_every", 3, ".proto2.Every", extendee=".proto2.Open")


FILES = descriptor_pb2.FileDescriptorSet()
for module in WELL_KNOWN:
    FILES.file.add().ParseFromString(module.DESCRIPTOR.serialized_pb)
FILES.file.extend([_file("proto2"), _file("proto3")])
POOL = descriptor_pool.DescriptorPool()
for file in FILES.file:
    POOL.AddSerializedFile(file.SerializeToString())
message_factory.GetMessageClassesForFiles([file.name for file in FILES.file], POOL)
PROTO2, PROTO3 = (POOL.FindMessageTypeByName(f"proto{n}.Every") for n in (2, 3))


def message(rng, descriptor=None, depth=0):
    """A random message, of a user's type or of one of ours."""
    if descriptor is None and rng.random() < 0.3:
        return strategies.message(rng)
    descriptor = descriptor or rng.choice([PROTO2, PROTO3])
    made = get_class(descriptor)()
    if descriptor.name == "Any":
        made.type_url = f"type.googleapis.com/{PROTO3.full_name}"
        made.value = to_canonical(
            get_class(PROTO3)(one_float=_value(rng, PROTO3.fields_by_name["one_float"], 0))
        )
    elif descriptor.name == "Value":
        made.struct_value.update({"b": [1.5, None], "a": rng.choice(strategies.STRINGS)})
    elif descriptor.name == "Timestamp":
        made.seconds = rng.getrandbits(30)
    else:
        for _ in range(rng.randint(0, [30, 8, 2, 0][depth])):
            add_to(rng, made, depth)
    return made


def add_to(rng, made, depth=0):
    """Set a field, or add to one."""
    descriptor = made.DESCRIPTOR
    extensions = POOL.FindAllExtensions(descriptor) if descriptor.extension_ranges else []
    field = rng.choice([*descriptor.fields, *sorted(extensions, key=lambda f: f.number)])
    for _ in range(rng.randint(1, 3)):
        value = _value(rng, get_value_field(field), depth)
        if is_map(field):
            put(made, field, _value(rng, get_key_field(field), depth), value)
        elif is_repeated(field):
            held = made.Extensions[field] if field.is_extension else getattr(made, field.name)
            held.append(value)
        elif not field.is_extension:
            put(made, field, None, value)
        elif field.message_type:
            made.Extensions[field].CopyFrom(value)
        else:
            made.Extensions[field] = value


def _value(rng, field, depth):
    if field.message_type:
        return message(rng, field.message_type, depth + 1)
    if rng.random() < 0.5:
        return strategies.value(rng, field)
    if field.type == field.TYPE_BYTES:
        return rng.randbytes(rng.choice([3, 40, 1500]))
    if field.type in (field.TYPE_FLOAT, field.TYPE_DOUBLE):
        code = "f" if field.type == field.TYPE_FLOAT else "d"
        (number,) = struct.unpack(code, rng.randbytes(struct.calcsize(code)))
        return number if number == number else 0.1
    if field.type == field.TYPE_UINT64:
        return rng.getrandbits(64)
    return strategies.value(rng, field)
