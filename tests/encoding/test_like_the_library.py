"""Our fast printers and parsers give what protobuf's own give, for any type from any pool."""

import json
from contextlib import suppress

import pytest
import strategies
import users_schema
from google.protobuf import descriptor_pool, json_format, text_format
from google.protobuf.message import DecodeError
from hypothesis import given
from strategies import damaged, field_bytes, randoms

from tfpbtool.encoding.delta import BY_CONTENT
from tfpbtool.encoding.json.codec import JsonCodec
from tfpbtool.encoding.json.filling import parse_fast
from tfpbtool.encoding.json.literal import from_json
from tfpbtool.encoding.json.mapping import to_readable_value, to_value
from tfpbtool.encoding.json.parsing import parse_by_library as json_by_library
from tfpbtool.encoding.json.printing import format_indented
from tfpbtool.encoding.text.assembling import assemble
from tfpbtool.encoding.text.codec import TextCodec
from tfpbtool.encoding.text.format import to_text
from tfpbtool.encoding.text.parsing import parse_by_library
from tfpbtool.errors import Unreadable
from tfpbtool.schema.reflect import copy_message, to_canonical

pytestmark = pytest.mark.fuzz


def library_text(message, **options):
    options = {"as_utf8": True, "descriptor_pool": descriptor_pool.DescriptorPool()} | options
    return text_format.MessageToString(message, **options)


@given(rng=randoms)
def test_text_is_printed_alike(rng):
    message = users_schema.message(rng)
    assert to_text(message) == library_text(message)


# A group, a known number with another wire type, an enum's unknown value, and two odd map entries.
STRANGERS = [b"\xc3\x3e\x08\x01\xc4\x3e", b"\x08\x05", b"\xc8\x01\x63"]
STRANGERS += [field_bytes(29, b"\x0a\x01k\x12\x01v\x18\x01"), field_bytes(3001, b"\x10\x63")]
NAN_WITH_PAYLOAD = b"\xad\x01\x01\x00\xc0\x7f"


@pytest.mark.parametrize("shown", [False, True])
@given(rng=randoms)
def test_unknown_fields_are_printed_alike(shown, rng):
    message = users_schema.message(rng)
    for data in (*rng.sample(STRANGERS, 3), damaged(rng, to_canonical(message))):
        with suppress(DecodeError, UnicodeDecodeError):
            merged = type(message).FromString(to_canonical(message) + data)
            library_text(merged)  # it fails on a proto2 map that is not UTF-8
            message = merged
    expected = library_text(message, print_unknown_fields=shown)
    assert to_text(message, unknown_fields=shown) == expected


@pytest.mark.parametrize("codec", [TextCodec(), JsonCodec()], ids=["text", "json"])
@given(rng=randoms)
def test_a_codec_knows_when_it_has_left_something_out(codec, rng):
    message = users_schema.message(rng, rng.choice([users_schema.PROTO2, users_schema.PROTO3]), 1)
    target = rng.choice([message, message.one_every, message.many_every.add()])
    target.MergeFromString(rng.choice([b"", b"", *STRANGERS, NAN_WITH_PAYLOAD]))
    rendered = codec.render(message)
    if not codec.may_differ(rendered):
        assert to_canonical(codec.parse(rendered, message.DESCRIPTOR)) == to_canonical(message)


@given(rng=randoms)
def test_printed_text_is_read_alike_and_by_the_fast_way(rng):
    message = users_schema.message(rng)
    pool = message.DESCRIPTOR.file.pool
    short_lists = rng.random() < 0.3
    text = library_text(message, descriptor_pool=pool, use_short_repeated_primitives=short_lists)
    expected = text_format.Parse(text, type(message)(), descriptor_pool=pool)
    ours = assemble(text.replace("\n", rng.choice(["\n", "\r\n", " # {\n"])), message.DESCRIPTOR)
    if "[" not in text.replace(": [", ""):  # blocks in [ ] may be left to the library
        assert ours is not None
    assert ours is None or to_canonical(ours) == to_canonical(expected)


def with_lines_changed(rng, text):
    lines = text.splitlines(keepends=True) or [""]
    for _ in range(rng.randint(1, 2)):
        at = rng.randrange(len(lines))
        line = lines[at]
        others = [line * 2, "", line.lstrip(), line.rstrip(), line.rstrip() + ",\n"]
        others += [line + rng.choice(lines), line + '"x"\n', line + "or_int32: 0\n"]
        lines[at] = rng.choice([*others, damaged(rng, line.encode()).decode(errors="replace")])
    return "".join(lines)


@given(rng=randoms)
def test_the_fast_way_takes_no_text_that_the_library_refuses_or_reads_otherwise(rng):
    message = users_schema.message(rng)
    for _ in range(5):
        text = with_lines_changed(rng, to_text(message))
        if (ours := assemble(text, message.DESCRIPTOR)) is not None:
            assert to_canonical(ours) == to_canonical(parse_by_library(text, message.DESCRIPTOR))


@pytest.mark.parametrize("camel_case", [False, True])
@given(rng=randoms)
def test_json_is_printed_alike(camel_case, rng):
    message = users_schema.message(rng)
    expected = json_format.MessageToDict(
        message,
        preserving_proto_field_name=not camel_case,
        descriptor_pool=message.DESCRIPTOR.file.pool,
    )
    value = to_value(message, camel_case)
    if "more" not in str(expected):  # protobuf 4 misnames extensions
        assert json.dumps(value, sort_keys=True) == json.dumps(expected, sort_keys=True)
    assert format_indented(value) == json.dumps(value, indent=2, ensure_ascii=False)


ODD_VALUES = [None, 1, -1, 2.0, 2.5, 2**70, "1", "1e2", " 1", "x", "", "YQ", "-_8=", "NaN", "RED"]
ODD_VALUES += [[], [None], [1], {}, {"1": None}, {"01": 1}, 1e39, "\ud800", "٣"]


@given(rng=randoms)
def test_json_is_read_alike(rng):
    message = users_schema.message(rng)
    descriptor = message.DESCRIPTOR
    value = from_json(json.dumps(to_readable_value(message, camel_case=rng.random() < 0.5)))
    assert to_canonical(JsonCodec().parse(json.dumps(value).encode(), descriptor)) == to_canonical(
        message
    )
    if "more_floats" in str(value):  # older protobuf cannot read an extension that is a list
        return
    for _ in range(5):
        field = rng.choice(descriptor.fields)
        odd = value | {rng.choice([field.name, field.json_name]): rng.choice(ODD_VALUES)}
        if (ours := parse_fast(odd, descriptor)) is not None:
            assert to_canonical(ours) == to_canonical(json_by_library(odd, descriptor))


@pytest.mark.parametrize("codec", [TextCodec(), JsonCodec()], ids=["text", "json"])
@given(rng=randoms)
def test_edits_of_a_users_type_are_spliced(codec, rng):
    old = users_schema.message(rng, users_schema.PROTO2)
    old.open.SetInParent()
    data = codec.render(old)
    new = copy_message(old)
    strategies.remove(new, rng.choice(new.ListFields())[0], None)
    for target in (new, new, new.open, new.open):
        users_schema.add_to(rng, target, depth=1)
    assert to_canonical(
        codec.parse(codec.splice(data, old, new, BY_CONTENT), old.DESCRIPTOR)
    ) == to_canonical(new)


def test_a_mistake_in_a_users_type_is_explained():
    for codec, data in [(TextCodec(), b"one_strng: 1"), (JsonCodec(), b'{"one_strng": 1}')]:
        with pytest.raises(Unreadable, match="Every has no field 'one_strng'"):
            codec.parse(data, users_schema.PROTO2)
