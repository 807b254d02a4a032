import json
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool

GRAPH, FUNCTION = SAMPLES / "graph", EXAMPLES / "function.pb"
BARE = GRAPH / "arg_attrs.pb"
NAME = "_user_specified_name"


def attrs(*words, **options):
    return tool("arg-attrs", *words, **options)


def test_list_equals_what_tensorflow_reads(corpus):
    for name, expected in json.loads((corpus / "graph/expected.json").read_text()).items():
        file, kind = corpus / "graph" / name, expected["type"] or ""
        if any(part in kind for part in ("Graph", "Function", "SavedModel")):
            assert attrs("list", file, "--json").json == expected["arg_attrs"], name
        else:
            assert file.name in attrs("list", file, code=2).err


@pytest.mark.parametrize(
    "name",
    [
        "model",
        "function.pb",
        *(f"graph/{n}" for n in ("graph.meta", "graph.pbtxt", "library.pb", "arg_attrs.pb")),
    ],
)
def test_every_command_on_every_container(copy, name):
    file = copy(name)
    first, *others = attrs("list", file, "--json").json
    pick = ["--function", first["function"], "--arg", first["arg"]] if first["function"] else []
    attrs("has", file, "_note", *pick, code=1)
    attrs("get", file, "_note", *pick, code=1)
    assert attrs("get", file, "_note", "--default", "none", *pick).out == "none\n"
    attrs("set", file, "_note", "--string", "hi", *pick, "-i")
    attrs("has", file, "_note", *pick)
    assert attrs("get", file, "_note", *pick).out == "hi\n"
    attrs("remove", file, "_note", *pick, "-i")
    assert attrs("list", file, "--json").json == [first, *others]
    attrs("merge", file, BARE, *pick, "-i")
    assert attrs("get", file, "b", *pick).out == "true\n"
    attrs("clear", file, *pick, "-i")
    typed = [] if pick else ["-t", "ArgAttrs"]  # nothing is left to tell the type by
    assert [row for row in attrs("list", file, "--json", *typed).json if row["attrs"]] == others


@pytest.mark.parametrize(
    ("option", "typed", "stored", "shown"),
    [
        ("--string", "", {"s": ""}, ""),
        ("--string", "é", {"s": "w6k="}, "é"),
        ("--int", "0", {"i": "0"}, "0"),
        ("--int", "-7", {"i": "-7"}, "-7"),
        ("--float", "0.1", {"f": 0.1}, "0.1"),
        ("--bool", "false", {"b": False}, "false"),
        ("--dtype", "float16", {"type": "DT_HALF"}, "float16"),
        ("--shape", "-1,28", {"shape": {"dim": [{"size": "-1"}, {"size": "28"}]}}, "[?,28]"),
        ("--shape", "", {"shape": {}}, "[]"),
        ("--shapes", "unknown", {"list": {"shape": [{"unknown_rank": True}]}}, "[[*]]"),
        ("--value", "list {}", {"list": {}}, "[]"),
        ("--value", '{"list": {"i": [1, 2]}}', {"list": {"i": ["1", "2"]}}, "[1, 2]"),
        ("--value", "placeholder: 'T'", {"placeholder": "T"}, "T"),
        ("--value", "func { name: 'f' }", {"func": {"name": "f"}}, "f()"),
        (
            "--value",
            "tensor { dtype: 3 int_val: 4 }",
            {"tensor": {"dtype": "DT_INT32", "int_val": [4]}},
            "int32[] [4]",
        ),
        ("--value", "", {}, "(no value)"),
    ],
)
def test_every_kind_of_value(option, typed, stored, shown):
    data = attrs("set", "-", "_k", option, typed).data
    assert attrs("get", "-", "_k", "--json", stdin=data).json == stored
    assert attrs("get", "-", "_k", stdin=data).out == shown + "\n"


def test_shapes_are_shown_as_people_write_them():
    assert attrs("get", FUNCTION, "_output_shapes", "--arg", "0").out == "float32[?,28,28,1]\n"


@pytest.mark.parametrize("value", ["--shape=3", "--shapes=-2", "--value=list {}"])
def test_shapes_that_stop_a_model_loading_need_force(value):
    words = ("set", FUNCTION, "_output_shapes", value, "--arg", "0")
    assert "--force" in attrs(*words, code=2).err
    assert attrs(*words, "--force").data != FUNCTION.read_bytes()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("--int 1", "--all"),
        ("--int 1 --arg imagse", "Did you mean 'images'?"),
        ("--int 1 --function normalize", "__inference_normalize_21"),
        ("--all", "exactly one of"),
        ("--all --int 1 --bool true", "exactly one of"),
        ("--all --dtype flaot32", "Did you mean 'float32'?"),
        ("--all --shape 3x4", "not a shape"),
        ("--all --float 1e39", "does not fit"),
    ],
)
def test_refusals(words, said):
    assert said in attrs("set", GRAPH / "library.pb", "_k", *words.split(), "-o", "out", code=2).err
    assert not Path("out").exists()


def test_a_query_needs_one_argument_of_a_container():
    assert "--function" in attrs("get", GRAPH / "library.pb", NAME, code=2).err
    assert "ClusterDef" in attrs("list", EXAMPLES / "cluster.pb", code=2).err


def test_warnings(copy):
    model = copy("model")
    warned = attrs("set", model, NAME, "--string", "x", "--all", "-i").err
    assert "serving input" in warned and "fingerprint.pb goes stale" in warned
    assert attrs("set", model, NAME, "--string", "x", "--all", "-i").err == ""
    assert "not load" in attrs("set", FUNCTION, "_output_shapes", "--shapes=3", "--arg=0").err
    assert f"Did you mean '{NAME}'?" in attrs("remove", BARE, NAME[:-1]).err


def test_merge_puts_each_record_of_a_stream():
    stream = GRAPH / "arg_attrs_delimited.pb"
    expected = {
        k: v for row in attrs("list", stream, "--json").json for k, v in row["attrs"].items()
    }
    merged = attrs("merge", "-", stream).data
    assert attrs("list", "-", "--json", stdin=merged).json[0]["attrs"] == expected


@pytest.mark.parametrize("entry", ["", "arg_attr { key: 0 value {} }"])
def test_remove_undoes_set_in_the_manner_of_the_files_tensorflow(entry):
    function = f"signature {{ name: 'f' input_arg {{ name: 'x' }} }} {entry}"
    text = (
        f"library {{ function {{ {function} }} }} versions {{ producer: {119 if entry else 440} }}"
    )
    data = tool("convert", "-", "--to", "binary", stdin=text.encode()).data
    edited = attrs("set", "-", "_k", "--int", "1", stdin=data).data
    assert attrs("remove", "-", "_k", stdin=edited).data == data


def test_a_model_directory_is_copied_whole():
    attrs("clear", EXAMPLES / "model", "--all", "-o", "bare")
    assert attrs("list", "bare").out == "" and Path("bare/variables/variables.index").exists()
