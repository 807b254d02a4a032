"""Our own parsers, and every reading command, on input that is cut, flipped or made up."""

import gzip
from contextlib import suppress
from functools import cache

import pytest
import strategies
from harness import EXAMPLES, SAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st
from strategies import damaged, randoms

from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.binary.codec import parses, salvage
from tfpbtool.encoding.records.framing import Record
from tfpbtool.encoding.text import spans
from tfpbtool.kinds import CATALOG
from tfpbtool.schema.reflect import to_canonical
from tfpbtool.schema.varints import WireError

pytestmark = pytest.mark.fuzz


@pytest.mark.parametrize("encoding", ["tfrecord", "delimited", "jsonl"])
@given(rng=randoms)
def test_framing_does_not_depend_on_how_the_bytes_arrive(encoding, rng):
    split, frame = CATALOG.encodings[encoding].framing
    payloads = [rng.randbytes(rng.randrange(1, 90)).hex().encode() + b"\n" for _ in range(6)]
    records = list(map(frame, payloads))
    whole = b"".join(records)
    records[2] = damaged(rng, records[2])
    data, step = b"".join(records), rng.randint(8, 300)
    found = list(split((data[n : n + step] for n in range(0, len(data), step)), None))
    assert [item.payload for item in split([whole], len(whole))] == payloads
    assert [item[:2] for item in found] == [item[:2] for item in split([data], len(data))]
    saved = [item.payload for item in found if isinstance(item, Record)]
    assert saved[:2] == payloads[:2]
    if encoding == "tfrecord":  # the only one with checksums
        assert len(saved) >= 5 and set(saved) <= set(payloads)
        assert sum(item.length for item in found) == len(data)


@given(rng=randoms)
def test_wire_spans_tile_the_bytes_and_a_salvage_parses(rng):
    message = strategies.message(rng)
    data = damaged(rng, to_canonical(message))
    with suppress(WireError):
        assert b"".join(data[span.start : span.end] for span in wire.scan(data)) == data
    saved, damage = salvage(data, message.DESCRIPTOR)
    assert parses(saved, message.DESCRIPTOR) and (damage or saved == data)


@given(rng=randoms)
def test_text_spans_stay_in_order(rng):
    text = damaged(rng, strategies.odd_text(rng, strategies.message(rng)).encode())
    text = text.decode(errors="replace")
    edges = [edge for entry in spans.read_entries(text) for edge in (entry.start, entry.end)]
    assert edges == sorted(edges) and max(edges, default=0) <= len(text)


def ends_well(*words, stdin=b""):
    result = tool(*words, stdin=stdin, code=None)  # an internal error raises
    assert result.code in (0, 1) or "error:" in result.err.splitlines()[-1]
    return result


PIECES = (
    "arg_attr[0] attr[_output_shapes] list shape dim size node_def signature name value i f ret"
)
PIECES = [f".{name}" for name in PIECES.split()] + ["[0]", "[-1]", "[*]", "[name=x]", "[.=]"]
PIECES += [*"[]\"'\\=.*\udcff٣", '["\\xff"]', "[9" + "9" * 30 + "]"]
VALUES = ["1", "x", "{}", "[]", "[1]", "[{}]", "[null]", '{"a": null}', "\udcff", "[", "{ {"]


@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), st.sampled_from(VALUES), randoms)
def test_paths_and_values(path, value, rng):
    file = EXAMPLES / "function.pb"
    real = rng.choice(list(strategies.places(strategies.parse("FunctionDef", file.read_bytes()))))[
        0
    ]
    for each in (path, real, real.rpartition("[")[0], real + path):
        ends_well("get", file, each, *rng.choice([[], ["--json"]]))
        ends_well(
            *rng.choice(
                [
                    ("set", file, f"{each}={value}"),
                    ("append", file, each, value),
                    ("unset", file, each),
                    ("new", "FunctionDef", f"{each}={value}"),
                ]
            )
        )


FILES = sorted(SAMPLES.glob("graph/*"))
FILES += [
    EXAMPLES / name
    for name in ("function.pb", "cluster.pb", "tf_config.json", "model/fingerprint.pb")
]
FILES += [
    next(EXAMPLES.glob("dump/*.metadata")),
    next(SAMPLES.glob("debug/eager_div/*.stack_frames")),
]
READERS = [
    *("identify -", "verify -", "repair -", "show -", "show - --json", "show - --raw"),
    *("show - --color always", "show - --to text", "get - .", "get - . --json"),
    *(
        "convert - --to json",
        "convert - --to text",
        "convert - --to jsonl",
        "convert - --canonical",
    ),
    *("arg-attrs list -", "arg-attrs list - --color always", "arg-attrs has - k"),
    *("arg-attrs get - _output_shapes --arg 0", "arg-attrs set - _k --int 1 --all"),
    *("show - -t GraphDef", "verify - -t ArgAttrs", "repair - --from delimited"),
]


@cache
def sample(file, encoding):
    converted = encoding and tool("convert", file, "--to", encoding, code=None).data
    return converted or file.read_bytes()


@pytest.mark.parametrize("encoding", [None, "text", "json", "jsonl", "gzip"])
@given(rng=randoms)
def test_reading_commands(encoding, rng):
    file = rng.choice(FILES)
    data = (
        gzip.compress(file.read_bytes(), mtime=0) if encoding == "gzip" else sample(file, encoding)
    )
    data = damaged(rng, data)
    for words in rng.sample([*map(str.split, READERS), ["diff", "-", file]], 3):
        ends_well(*words, stdin=data)
