"""A splice means what the same edit of the generated classes means, and loses nothing."""

import re
from pathlib import Path

import pytest
import strategies
from harness import tool
from hypothesis import given
from strategies import randoms

from tfpbtool.document.document import Document
from tfpbtool.document.editing.encode import Edit, Encoder
from tfpbtool.document.editing.results import Destination
from tfpbtool.encoding.text.format import format_literal
from tfpbtool.files.source import Source
from tfpbtool.kinds import CATALOG
from tfpbtool.schema.reflect import (
    copy_message,
    get_value_field,
    is_map,
    is_repeated,
    put,
    to_canonical,
)

pytestmark = pytest.mark.fuzz


def stored(rng, message, encoding):
    if encoding == "binary":
        return strategies.odd_binary(rng, to_canonical(message), message.DESCRIPTOR)
    text = (strategies.odd_text if encoding == "text" else strategies.odd_json)(rng, message)
    return text.replace("\n", rng.choice(["\n", "\r\n"])).encode(rng.choice(["utf-8", "utf-16"]))


def encode(document, draft):
    """The bytes of an edit, which is refused if it would lose anything."""
    return b"".join(Encoder(CATALOG, Destination()).encode_edit(Edit(document, draft)).chunks)


def comments(data):
    text = data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8")
    return sorted(re.findall(r"# c\d+ \{'(?=\r?\n)", text))


@pytest.mark.parametrize("encoding", ["binary", "text", "json"])
@given(rng=randoms)
def test_a_splice_means_the_same_and_keeps_the_layout(encoding, rng):
    message = strategies.message(rng)
    data = stored(rng, message, encoding)
    document = Document(Source("file", data), message.DESCRIPTOR, CATALOG.encodings[encoding])
    assert to_canonical(document.message) == to_canonical(message)
    (message,) = document.draft()
    for _ in range(rng.randint(1, 4)):
        strategies.mutate(rng, message)
    result = encode(document, [message])
    assert to_canonical(document.parse(result)) == to_canonical(message)
    assert encoding != "text" or comments(result) == comments(data)


@pytest.mark.parametrize("encoding", ["tfrecord", "delimited", "jsonl"])
@given(rng=randoms)
def test_an_edit_of_a_stream_keeps_the_other_records(encoding, rng):
    descriptor = strategies.message(rng).DESCRIPTOR
    messages = [strategies.message(rng, descriptor) for _ in range(4)]
    frame, codec = (
        CATALOG.encodings[encoding].framing.frame,
        CATALOG.encodings[encoding].make_codec(),
    )
    records = [frame(codec.render(message)) for message in messages]
    document = Document(Source("file", b"".join(records)), descriptor, CATALOG.encodings[encoding])
    strategies.mutate(rng, messages[1])
    messages[2:3] = [strategies.message(rng, descriptor) for _ in range(rng.randrange(3))]
    data = encode(document, messages)
    assert data.startswith(records[0]) and data.endswith(records[3])
    back = Document(Source("file", data), descriptor, CATALOG.encodings[encoding]).originals
    assert list(map(to_canonical, back)) == list(map(to_canonical, messages))


@pytest.mark.parametrize("encoding", ["binary", "text"])
@given(rng=randoms)
def test_a_path_names_what_the_generated_classes_reach(encoding, rng):
    message = strategies.message(rng)
    if not (places := list(strategies.places(message))):
        return
    Path("file").write_bytes(stored(rng, message, encoding))
    path, parent, field, key = rng.choice(places)
    new = strategies.value(rng, get_value_field(field), 1)
    new = new.rstrip(b"\xff") if isinstance(new, bytes) else new
    typed = new.decode() if isinstance(new, bytes) else new
    typed = typed if isinstance(typed, str) else format_literal(get_value_field(field), new)
    action = rng.choice(
        ["set", "unset", "append"][: 2 + (is_repeated(field) and not is_map(field))]
    )
    if action == "set":
        words = [f"{path}={typed}"]
        put(parent, field, key, new)
    elif action == "unset":
        words = [path]
        strategies.remove(parent, field, key)
    else:
        words = [path.rpartition("[")[0], typed]
        getattr(parent, field.name).append(new)
    kind = message.DESCRIPTOR
    data = tool(action, "-t", kind.full_name, "--from", encoding, "file", "--", *words).data
    assert to_canonical(CATALOG.encodings[encoding].make_codec().parse(data, kind)) == to_canonical(
        message
    )


@pytest.mark.parametrize("encoding", ["text", "json", *["tfrecord", "delimited", "jsonl"]])
@given(rng=randoms)
def test_a_conversion_comes_back_equal_or_is_refused(encoding, rng):
    message = strategies.message(rng)
    plain = copy_message(message)
    if rng.random() < 0.2:
        message.MergeFromString(strategies.field_bytes(1999, b"new"))
    kind = message.DESCRIPTOR.full_name
    there = ("convert", "-", "-t", kind, "--from", "binary", "--to", encoding)
    result = tool(*there, stdin=to_canonical(message), code=None)
    if result.code:
        assert result.code == 2 and to_canonical(message) != to_canonical(plain), result.err
        assert result.data == b""
    elif result.data:
        back = ("convert", "-", "-t", kind, "--from", encoding, "--to", "binary")
        assert tool(*back, stdin=result.data).data == to_canonical(message)
