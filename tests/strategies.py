"""Random messages, edits of them, odd ways to write them down, and damage."""

import json
import math
import struct

from google.protobuf import json_format
from hypothesis import strategies as st

from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.text.format import format_literal
from tfpbtool.schema.pool import POOL, find_type, get_class
from tfpbtool.schema.reflect import (
    get_element_name,
    get_key_field,
    get_value_field,
    is_map,
    is_repeated,
    put,
)
from tfpbtool.schema.varints import encode_varint

randoms = st.randoms(use_true_random=True)  # hypothesis picks the seed

TYPES = ["ServerDef", "FunctionDef", "ArgAttrs", "DebugEvent", "TensorProto", "XSpace", "Trace"]
STRINGS = ["", "a", "b", "a b", "#no comment", 'q"', "it's", "]}>", "{<[", "é☃", "\n\t\\", "k=v"]
STRINGS += ["\x00\x1b", "\u2028\x85", "*", "1"]
FLOATS = [0.0, -0.0, 1.5, -2.25, 2.0**-140, 3.4028234663852886e38, math.inf, -math.inf, math.nan]


def parse(name, data):
    return get_class(find_type(name)).FromString(data)


def field_bytes(number, payload):
    return encode_varint(number << 3 | wire.LENGTH) + encode_varint(len(payload)) + payload


def value(rng, field, depth=0):
    kind = get_element_name(field)
    if field.message_type:
        return message(rng, field.message_type, depth + 1)
    if field.enum_type:
        return rng.choice(list(field.enum_type.values)).number
    if kind in ("string", "bytes"):
        text = rng.choice(STRINGS) * rng.choice([1, 1, 1, 70])
        return text if kind == "string" else text.encode() + rng.choice([b"", b"\xff"])
    if kind in ("float", "double", "bool"):
        return rng.choice([False, True] if kind == "bool" else FLOATS)
    signed = [] if kind.startswith(("uint", "fixed")) else [-1]
    return rng.choice([0, 1, 2, 300, 2 ** (int(kind[-2:]) - 1) - 1, *signed])


def message(rng, descriptor=None, depth=0):
    made = get_class(descriptor or find_type(rng.choice(TYPES)))()
    fields = list(made.DESCRIPTOR.fields)
    for _ in range(rng.randint(0 if depth else 2, max(6 - 2 * depth, 1)) if fields else 0):
        field = rng.choice(fields)
        for _ in range(rng.randint(1, 3) if is_repeated(field) else 1):
            _add(rng, made, field, depth)
    return made


def _add(rng, parent, field, depth):
    new = value(rng, get_value_field(field), depth)
    if is_map(field):
        put(parent, field, value(rng, get_key_field(field)), new)
    elif is_repeated(field):
        held = getattr(parent, field.name)
        held.insert(rng.randint(0, len(held)), new)
    else:
        put(parent, field, None, new)


def places(parent, path=""):
    """Every value in a message, as (path, parent, field, key)."""
    for field, held in parent.ListFields():
        keys = sorted(held) if is_map(field) else range(len(held)) if is_repeated(field) else [None]
        for key in keys:
            subscript = "" if key is None else f"[{json.dumps(key, ensure_ascii=False)}]"
            yield f"{path}{field.name}{subscript}", parent, field, key
            if get_value_field(field).message_type:
                inner = held if key is None else held[key]
                yield from places(inner, f"{path}{field.name}{subscript}.")


def remove(parent, field, key):
    if key is None:
        parent.ClearField(field.name)
    else:
        del getattr(parent, field.name)[key]


def mutate(rng, root):
    """One edit through the generated classes."""
    _, parent, field, key = rng.choice(list(places(root)) or [("", root, None, None)])
    action = rng.randrange(4) if field else 0
    if action == 0:
        _add(rng, parent, rng.choice(list(parent.DESCRIPTOR.fields)), 1)
    elif action == 1:
        _add(rng, parent, field, 1)
    elif action == 2:
        put(parent, field, key, value(rng, get_value_field(field), 1))
    else:
        remove(parent, field, key)


def _shuffled(rng, groups):
    """The groups' items interleaved, with each group's own order kept."""
    turns = [n for n, group in enumerate(groups) for _ in group]
    if rng.random() < 0.5:
        rng.shuffle(turns)
    return [groups[n].pop(0) for n in turns]


def odd_binary(rng, data, descriptor):
    """The same message with fields out of order, lists unpacked and lengths padded."""
    groups = {}
    for span in wire.scan(data):
        field, piece = descriptor.fields_by_number[span.number], data[span.start : span.end]
        payload = data[span.payload : span.end]
        if field.message_type:
            payload = odd_binary(rng, payload, field.message_type)
            length = encode_varint(len(payload), rng.choice([1, 1, 3]))
            piece = data[span.start : span.tag_end] + length + payload
        elif is_repeated(field) and get_element_name(field) == "float" and rng.random() < 0.5:
            tag = encode_varint(span.number << 3 | wire.FIXED32)
            piece = b"".join(tag + one for (one,) in struct.iter_unpack("4s", payload))
        groups.setdefault(span.number, []).append(piece)
    return b"".join(_shuffled(rng, list(groups.values())))


def odd_text(rng, parent):
    """Text format with numbered comments, and every liberty that the syntax allows."""

    def gap():
        return rng.choice([" ", " ", "\n", "\n  ", "\n\t", f" # c{rng.getrandbits(40)} {{'\n"])

    def block(inner):
        opener, closer = rng.choice(["{}", "{}", "<>"])
        return opener + rng.choice(["", gap()]) + inner + closer

    def one(field, item):
        if field.message_type:
            return block(odd_text(rng, item))
        text = format_literal(field, item)
        return text + gap() + "''" if text[0] == '"' and rng.random() < 0.2 else text

    def entry(field, key, item):
        pair = [
            f"key: {format_literal(get_key_field(field), key)}",
            f"value: {one(get_value_field(field), item)}",
        ]
        return block("".join(part + gap() for part in rng.sample(pair, 2)))

    groups = []
    for field, held in parent.ListFields():
        if is_map(field):
            items = [entry(field, key, held[key]) for key in rng.sample(sorted(held), len(held))]
        else:
            items = [one(field, item) for item in (held if is_repeated(field) else [held])]
        if is_repeated(field) and rng.random() < 0.3:
            items = ["[" + f",{gap()}".join(items) + "]"]
        colon = rng.choice([":", ": ", ":" + gap()])
        colon = " " if items[0][0] in "{<" and rng.random() < 0.5 else colon
        groups.append([field.name + colon + item for item in items])
    return "".join(item + rng.choice(["", "", ","]) + gap() for item in _shuffled(rng, groups))


def odd_json(rng, parent):
    plain = json_format.MessageToDict(
        parent, preserving_proto_field_name=rng.random() < 0.5, descriptor_pool=POOL
    )
    return json.dumps(
        plain,
        indent=rng.choice([None, 0, 2, "\t"]),
        separators=rng.choice([None, (",", ":"), (" , ", " : ")]),
        sort_keys=True,
        ensure_ascii=rng.random() < 0.5,
    )


def damaged(rng, data):
    """A copy that is cut, flipped, or has lost or gained a few bytes."""
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 5])):
        at = rng.randrange(min(len(data), rng.choice([40, 2**31])) or 1)
        match rng.randrange(5):
            case 0:
                del data[at:]
            case 1:
                del data[at : at + rng.randint(1, 20)]
            case 2:
                data[at:at] = rng.choice([rng.randbytes(3), b"{", b"[", b'"', b"\\", b"\xff" * 11])
            case _ if data:
                data[at] ^= 1 << rng.randrange(8)
    return bytes(data)
