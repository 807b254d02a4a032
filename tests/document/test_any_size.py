"""The size of a file never changes the result of an edit, which is that of protobuf's classes."""

import contextlib
from pathlib import Path

import pytest
import strategies
from google.protobuf.message import DecodeError
from harness import tool
from hypothesis import given, settings
from strategies import field_bytes, randoms

from tfpbtool.document import sample
from tfpbtool.encoding.binary import codec, wire
from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.encoding.text.format import format_literal
from tfpbtool.message import partial
from tfpbtool.schema.pool import find_type, get_class
from tfpbtool.schema.reflect import get_value_field, is_map, is_repeated, put, to_canonical

TYPES = [*strategies.TYPES, "GraphDef", "MetaGraphDef", "ConfigProto"]


@contextlib.contextmanager
def every_file_counts_as_big():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sample, "_PARSE_WHOLE_BYTES", 0)
        patch.setattr(partial, "_MIN_SKIPPED_BYTES", 2)
        patch.setattr(codec, "_PIECE_BYTES", 3)
        yield


def stored_oddly(rng, data, descriptor):
    """Legal bytes with split submessages, overruled map entries and unknown fields."""
    pieces, later = [], []
    for span in wire.scan(data):
        field, payload = descriptor.fields_by_number[span.number], data[span.payload : span.end]
        if field.message_type is None:
            pieces.append(data[span.start : span.end])
        elif is_map(field):
            if rng.random() < 0.4:
                entry = get_class(field.message_type).FromString(payload)
                value = field.message_type.fields_by_name["value"]
                put(entry, value, None, strategies.value(rng, value, 2))
                pieces.append(field_bytes(span.number, to_canonical(entry)))
            pieces.append(data[span.start : span.end])
        else:
            payload = stored_oddly(rng, payload, field.message_type)
            cut = len(payload)
            if not is_repeated(field) and payload and rng.random() < 0.6:
                cut = rng.choice([inner.start for inner in wire.scan(payload)])
                later.append(field_bytes(span.number, payload[cut:]))
            pieces.append(field_bytes(span.number, payload[:cut]))
        if rng.random() < 0.1:
            pieces.append(field_bytes(rng.choice([1998, 1999]), rng.randbytes(3)))
    return b"".join(pieces + later)


def edit_with_classes(rng, message):
    """Make one edit through the generated classes, and give the command that means the same."""
    path, parent, field, key = rng.choice(list(strategies.places(message)))
    new = strategies.value(rng, get_value_field(field), 1)
    new = new.rstrip(b"\xff") if isinstance(new, bytes) else new
    typed = new.decode() if isinstance(new, bytes) else new
    typed = typed if isinstance(typed, str) else format_literal(get_value_field(field), new)
    is_list = is_repeated(field) and not is_map(field)
    action = rng.choice(["set", "unset", "append"] if is_list else ["set", "unset"])
    if action == "set":
        put(parent, field, key, new)
        return action, f"{path}={typed}"
    if action == "unset":
        strategies.remove(parent, field, key)
        return action, path
    getattr(parent, field.name).append(new)
    return action, path.rpartition("[")[0], typed


@pytest.mark.fuzz
@settings(max_examples=4 * settings.default.max_examples)
@given(rng=randoms)
def test_a_whole_message_a_part_and_a_record_are_edited_as_by_protobuf(rng):
    descriptor = find_type(rng.choice(TYPES))
    parse = get_class(descriptor).FromString
    files = [strategies.message(rng, descriptor) for _ in range(rng.choice([1, 2]))]
    data = b"".join(stored_oddly(rng, to_canonical(file), descriptor) for file in files)
    message = parse(data)
    if not message.ListFields():
        return
    is_damaged = False
    if rng.random() < 0.25:
        flawed = strategies.damaged(rng, data)
        try:
            parse(flawed)
        except (DecodeError, UnicodeDecodeError):
            data, is_damaged = flawed, True
    action, path, *values = edit_with_classes(rng, message)

    def run(encoding, content, path):
        Path("file").write_bytes(content)
        orders = ["-t", descriptor.full_name, "--from", encoding]
        return tool(action, *orders, "file", "--", path, *values, code=2 if is_damaged else 0).data

    small = run("binary", data, path)
    with every_file_counts_as_big():
        big = run("binary", data, path)
    record = run("tfrecord", frame(data), f"[0].{path}")
    if is_damaged:
        assert small == big == record == b""
    else:
        assert to_canonical(parse(small)) == to_canonical(message)
        assert (big, record) == (small, frame(small))


def test_a_stated_type_opens_though_its_first_field_is_huge():
    Path("blob.proto").write_text(
        'syntax = "proto3"; package my; message Blob { bytes content = 1; string note = 2; }'
    )
    Path("blob.pb").write_bytes(field_bytes(1, b"\xfe" * (17 << 20)) + field_bytes(2, b"old"))
    for orders in ([], ["-t", "my.Blob"], ["-t", "my.Blob", "--from", "binary"]):
        assert tool("get", "blob.pb", "note", "--schema", "blob.proto", *orders).out == "old\n"
    tool("set", "blob.pb", "note=new", "-i", "--schema", "blob.proto", "-t", "my.Blob")
    assert Path("blob.pb").read_bytes()[-7:] == b"\xfe\xfe" + field_bytes(2, b"new")


def test_an_overruled_map_entry_keeps_its_bytes():
    def job(*addresses):
        entries = (field_bytes(2, b"\x08\x01" + field_bytes(2, each)) for each in addresses)
        return field_bytes(1, b"worker") + b"".join(entries)

    edited = tool("set", "-", "tasks[1]=c:3", "-t", "JobDef", stdin=job(b"a:1", b"b:2")).data
    assert edited == job(b"a:1", b"c:3")
