"""What protoc reads, we read as the same message, and can edit."""

import math
import shutil
import subprocess
from pathlib import Path

import pytest
import users_schema
from harness import tool

from tfpbtool.encoding.text.format import from_text
from tfpbtool.errors import Unreadable
from tfpbtool.schema.pool import get_class
from tfpbtool.schema.reflect import to_canonical

EVERY = get_class(users_schema.PROTO3)
READ = {
    r'one_bytes: "what\?"': {"one_bytes": b"what?"},
    r'one_bytes: "\a\b\f\v\\?\'"': {"one_bytes": b"\a\b\f\v\\?'"},
    r'one_string: "\u00e9\u2603 é"': {"one_string": "é☃ é"},
    r'one_bytes: "\u00e9\351"': {"one_bytes": b"\xc3\xa9\xe9"},
    r"one_string: '\ud83d\ude00\U0001F600'": {"one_string": "😀😀"},
    r'one_bytes: "\ud83d"': {"one_bytes": b"\xed\xa0\xbd"},
    r'one_string: "\\u00e9\\☃\\\u00e9"': {"one_string": "\\u00e9\\☃\\é"},
    r'one_bytes: "\x5g\x414\0\18\1011\777"': {"one_bytes": b"\x05gA4\0\x018A1\xff"},
    r'one_bytes: "\\x5\\\x5"': {"one_bytes": b"\\x5\\\x05"},
    'one_string: "\\303" # é\n \'\\xa9\'"\\?"': {"one_string": "é?"},
    r'to_string { key: "\u00e9" value: "\?" }': {"to_string": {"é": "?"}},
    r'one_bytes: "\X41\U001F0000"': {"one_bytes": b"A\\U001f0000"},
    "one_int64: - 5": {"one_int64": -5},
    "one_int64: - # why\n 0x10": {"one_int64": -16},
    "many_int32: [- 1, -\t017,0X1f]": {"many_int32": [-1, -15, 31]},
    "many_double: [- inf, -Infinity, - .5, 1., 1e2F, 2f]": {
        "many_double": [-math.inf, -math.inf, -0.5, 1, 100, 2]
    },
    "many_float: [3.4028235e38, 1e39, 1e-50]": {"many_float": [3.4028234663852886e38, math.inf, 0]},
    "one_double: 99999999999999999999999": {"one_double": 1e23},
    "many_bool: [t, False, 0x1, 00, 01]": {"many_bool": [True, False, True, False, True]},
    "many_color: [010, 0x8, - 1, 5]": {"many_color": [8, 8, -1, 5]},
    "gone: 5 one_int32: 1 gone { a: [1, 2] }": {"one_int32": 1},
    "one_int32: 0 one_int32: 1": {"one_int32": 1},
    "many_every [<>, {one_int32: 1;}]\n; many_every: []": {"many_every": [{}, {"one_int32": 1}]},
    r'known_any { [type.googleapis.com/proto3.Every] { one_bytes: "\?" } }': {
        "known_any": {"type_url": "type.googleapis.com/proto3.Every", "value": b"\x9a\x01\x01?"}
    },
}
REFUSED = [rf'one_bytes: "{escape}"' for escape in (r"\d", r"\8", r"\xg", r"\u12", r"\N{DASH}")]
REFUSED += [
    "one_uint32: - 1",
    "one_int32: - - 1",
    "one_int32: -",
    "one_bool: 02",
    'one_bytes: "\\"',
]


@pytest.mark.parametrize("text", READ)
def test_it_is_read(text):
    assert to_canonical(from_text(text, EVERY.DESCRIPTOR)) == to_canonical(EVERY(**READ[text]))


@pytest.mark.parametrize("text", REFUSED)
def test_it_is_refused(text):
    with pytest.raises(Unreadable):
        from_text(text, EVERY.DESCRIPTOR)


@pytest.mark.skipif(not shutil.which("protoc"), reason="protoc is not installed")
def test_protoc_agrees():
    Path("all.desc").write_bytes(users_schema.FILES.SerializeToString())

    def encoded(text):
        command = ["protoc", "--descriptor_set_in=all.desc", "--encode=proto3.Every"]
        return subprocess.run(command, input=text.encode(), capture_output=True, check=False)

    result = encoded("".join(f"many_every {{ {text} }}\n" for text in READ))
    assert result.returncode == 0, result.stderr
    theirs = EVERY.FromString(result.stdout).many_every
    assert list(map(to_canonical, theirs)) == [
        to_canonical(EVERY(**each)) for each in READ.values()
    ]
    assert [text for text in REFUSED if encoded(text).returncode == 0] == []


GRAPH = """\
node {
  name: "caf\\u00e9\\?"  # the name
  op: "Const"
  attr { key: "\\u00e9" value { i: - 5 } }
  attr { key: "k" value { i: - 6 } }
  device: "d"
  , input: "x"
}
"""


@pytest.mark.parametrize(
    ("words", "old", "new"),
    [
        (["set", "node[0].attr[é].i=7"], "- 5", "7"),
        (["set", "node[name=café?].op=Add"], "Const", "Add"),
        (["unset", "node[0].attr[k]"], '  attr { key: "k" value { i: - 6 } }\n', ""),
        (["unset", "node[0].device"], '  device: "d"\n  ,', "  "),
    ],
)
def test_an_edit_keeps_the_other_spellings(words, old, new):
    edited = tool(words[0], "-", words[1], "-t", "GraphDef", stdin=GRAPH.encode())
    assert edited.out == GRAPH.replace(old, new)


def test_a_mistake_is_placed_in_the_text_as_it_was_written():
    text = b'node { name: "\\u00e9" attr { value { i: -\n 5 } } op: "\\?" nme: "a" }'
    error = tool("show", "-", "-t", "GraphDef", stdin=text, code=2).err
    assert "line 2, column 17" in error and "no field 'nme'" in error
    error = tool("show", "-", "-t", "GraphDef", stdin=b'node { name: "C:\\data" }', code=2).err
    assert "line 1, column 17" in error and "\\d" in error


def test_a_reserved_field_is_kept_by_an_edit_and_not_dropped_by_a_conversion():
    text = b"skip_common_subexpression_elimination: true\n"
    text += b"place_pruned_graph: true\ninfer_shapes: true\n"
    words = ("-t", "GraphOptions")
    edited = tool("set", "-", "timeline_step=3", *words, stdin=text).data
    assert edited == text + b"timeline_step: 3\n"
    error = tool("convert", "-", "--to", "json", *words, stdin=text, code=2).err
    assert "the reserved field skip_common_subexpression_elimination" in error


def test_the_largest_float_and_a_double_near_it_pass_through_json():
    text = b"float_val: 3.4028235e+38\ndouble_val: 3.4028235e+38\ndouble_val: -3.4028235e+38\n"
    as_json = tool("convert", "-", "-t", "TensorProto", "--to", "json", stdin=text).data
    assert tool("convert", "-", "-t", "TensorProto", "--to", "text", stdin=as_json).data == text
