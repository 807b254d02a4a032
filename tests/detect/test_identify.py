import gzip
import json
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool

GRAPH = SAMPLES / "graph"
KNOWN = {
    GRAPH / "arg_attrs.pb": ("FunctionDef.ArgAttrs", "binary"),
    GRAPH / "arg_attrs_delimited.pb": ("FunctionDef.ArgAttrs", "delimited"),
    GRAPH / "cluster_def.pb": ("ClusterDef", "binary"),
    GRAPH / "debug_metadata.pb": ("DebugMetadata", "binary"),
    GRAPH / "graph.meta": ("MetaGraphDef", "binary"),
    GRAPH / "graph.pbtxt": ("GraphDef", "text"),
    GRAPH / "graph_unknown_fields.pb": ("GraphDef", "binary"),
    GRAPH / "library.pb": ("FunctionDefLibrary", "binary"),
    GRAPH / "resource.pb": ("profiler.Resource", "binary"),
    GRAPH / "source_file.pb": ("SourceFile", "binary"),
    SAMPLES / "cluster/server.pb": ("ServerDef", "binary"),
    EXAMPLES / "function.pb": ("FunctionDef", "binary"),
    EXAMPLES / "model/saved_model.pb": ("SavedModel", "binary"),
    EXAMPLES / "model/fingerprint.pb": ("FingerprintDef", "binary"),
    EXAMPLES / "tf_config.json": ("ClusterDef", "tf-config"),
    EXAMPLES / "train.xplane.pb": ("profiler.XSpace", "binary"),
    next(EXAMPLES.glob("dump/*.metadata")): ("DebugEvent", "tfrecord"),
}


def identity(place, stdin=b""):
    result = tool("identify", place, "--json", stdin=stdin, code=None)
    (row,) = result.json
    assert result.code == (0 if row["type"] else 1)
    return row["type"] and row["type"].removeprefix("tensorflow."), row["encoding"]


@pytest.mark.parametrize("file", KNOWN, ids=lambda file: file.name[-24:])
def test_by_name_by_content_and_through_gzip(file):
    Path("x").write_bytes(file.read_bytes())
    packed = gzip.compress(file.read_bytes())
    assert identity(file) == identity("x") == identity("-", packed) == KNOWN[file]


@pytest.mark.parametrize("encoding", ["text", "json", "jsonl", "delimited", "tfrecord"])
@pytest.mark.parametrize("name", ["arg_attrs", "cluster_def", "library", "resource", "source_file"])
def test_what_we_write_is_recognised(name, encoding):
    file = GRAPH / f"{name}.pb"
    data = tool("convert", file, "--to", encoding).data * (2 if encoding == "jsonl" else 1)
    assert identity("-", data) == (KNOWN[file][0], encoding)


def test_the_graph_corpus(corpus):
    for name, expected in json.loads((corpus / "graph/expected.json").read_text()).items():
        file = corpus / "graph" / name
        kind = expected["type"] and expected["type"].removeprefix("tensorflow.")
        assert identity("-", file.read_bytes()) == (kind, expected["encoding"]), name
        if file.stat().st_size < 500_000:
            assert identity(file) == (kind, expected["encoding"]), name
        if expected["looks_like"]:
            assert expected["looks_like"].partition(" (")[0] in tool("show", file, code=2).err


def test_the_other_corpora(corpus):
    dumps = [file for file in corpus.glob("debug/dumps/**/tfdbg_events.*") if file.stat().st_size]
    expected = dict.fromkeys(dumps, ("DebugEvent", "tfrecord"))
    expected |= dict.fromkeys(corpus.glob("profile/*/*.pb"), ("profiler.XSpace", "binary"))
    expected |= dict.fromkeys(corpus.glob("profile/*/*.trace"), ("profiler.Trace", "binary"))
    expected |= dict.fromkeys(corpus.glob("profile/*/*mangled*"), (None, "binary"))
    expected |= dict.fromkeys(corpus.glob("cluster/sp*.pb"), ("ClusterDef", "binary"))
    for file, wanted in expected.items():
        assert identity(file) == identity("-", file.read_bytes()) == wanted, file


def test_every_cluster_form_is_a_cluster():
    for file in (SAMPLES / "cluster/cases").iterdir():
        if file.name != "truncated.json":
            assert identity("-", file.read_bytes())[0] in ("ClusterDef", "ServerDef"), file.name


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "Git LFS pointer"),
        (b"\x1c\0\0\0TFL3\x14\0", "TFLite"),
        (b"\x08\x07\x12\x04demo:\x06\n\x04\n\x02in", "ONNX"),
        (b"# labels\nitem {\n  id: 1\n}\n", "label map"),
        (b'{"traceEvents": [{"ph": "X"}]}', "Chrome trace"),
        (b"<!DOCTYPE html><html>", "web page"),
        (b"Dear reader,\n", "not a known message"),
        (b'{"colour": 1}', "no known type"),
        (b"a: " + b"[}" * 3000, "not a known message"),
        (b'{"a": "' + b'\\"' * 30_000, "cut off"),
        (b"attr { value { i: x } }", "line 1, column 19"),
        (b'{"attr": {"k": {"i": "x"}}}', "a bad value in attr"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_ours_or_not_whole_is_named(data, name):
    assert name in tool("identify", "-", "--json", stdin=data, code=1).json[0]["note"]
    assert name in tool("show", "-", stdin=data, code=2).err


def test_an_ambiguous_file_lists_its_candidates():
    data = b"\n\x03abc"
    (row,) = tool("identify", "-", "--json", stdin=data, code=1).json
    assert row["type"] is None
    assert {"tensorflow.SourceFile", "tensorflow.JobDef"} <= set(row["candidates"])
    assert "--type" in tool("show", "-", stdin=data, code=2).err
    assert tool("get", "-", "name", "-t", "jobdef", stdin=data).out == "abc\n"


@pytest.mark.parametrize(
    ("file", "wrong"),
    [
        (EXAMPLES / "model", "ClusterDef"),
        (EXAMPLES / "cluster.pb", "Resource"),
        (GRAPH / "cluster_def.pb", "GraphDef"),
        (GRAPH / "cluster_def.pb", "SourceFile"),
        (GRAPH / "debug_metadata.pb", "SourceFile"),
        (GRAPH / "graph.pbtxt", "SavedModel"),
        (GRAPH / "graph.pb", "FingerprintDef"),
        (next(EXAMPLES.glob("dump/*.graphs")), "ClusterDef"),
    ],
)
def test_a_wrong_type_is_an_error_that_offers_the_right_one(file, wrong):
    result = tool("show", file, "--type", wrong, code=2)
    assert result.data == b"" and f"Try --type tensorflow.{identity(file)[0]}." in result.err


def test_zero_bytes():
    Path("empty.pb").touch()
    assert "the file is empty" in tool("show", "empty.pb", code=2).err
    assert tool("show", "empty.pb", "-t", "ClusterDef", "--json").json == {}
    tool("set", "empty.pb", "-t", "JobDef", "name=ps", "-i")
    assert Path("empty.pb").read_bytes() == b"\n\x02ps"


def test_directories_and_missing_files():
    assert identity(EXAMPLES / "model") == ("SavedModel", "binary")
    assert len(tool("identify", EXAMPLES / "dump").rows) == 6
    assert "holds no SavedModel" in tool("identify", ".", code=2).err
    result = tool("identify", EXAMPLES / "clustr.pb", EXAMPLES / "cluster.pb", code=2)
    assert "Did you mean 'cluster.pb'?" in result.err and len(result.rows) == 1
