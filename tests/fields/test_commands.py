"""`get`, `set`, `append`, `unset`, `merge`, `new` and `diff`."""

import json
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool

JOBS = """job { name: "ps" tasks { key: 0 value: "p:1" } }
job { name: "worker" tasks { key: 0 value: "a:1" } tasks { key: 2 value: "b:1" } }
"""
PS, WORKER = (
    {"name": "ps", "tasks": {"0": "p:1"}},
    {"name": "worker", "tasks": {"0": "a:1", "2": "b:1"}},
)
ATTRS = SAMPLES / "graph/arg_attrs.pb"


@pytest.fixture(params=["binary", "text", "json"])
def jobs(request):
    tool("convert", "-", "--to", request.param, "-o", "jobs", stdin=JOBS.encode())
    return Path("jobs")


@pytest.fixture(params=["tfrecord", "delimited", "jsonl"])
def events(request):
    records = [{"debug_metadata": {"file_version": "debug.Event:1"}}]
    records += [{"source_file": {"file_path": path, "lines": ["x"]}} for path in ("/a.py", "/b.py")]
    lines = "".join(json.dumps({"wall_time": 1.7e9, **record}) + "\n" for record in records)
    tool("convert", "-", "--to", request.param, "-o", "events", stdin=lines.encode())
    return Path("events")


def test_get(jobs):
    for words, out in {
        "job[0].name": "ps\n",
        "job[-1].tasks[2]": "b:1\n",
        "job[*].name": "ps\nworker\n",
        "job[*].tasks[2]": "b:1\n",
        "job[name=worker].tasks": "0\ta:1\n2\tb:1\n",
        'job[name="ps"].tasks[*]': "p:1\n",
        "job[tasks[0]=p:1].name": "ps\n",
        "job --count": "2\n",
        "job[1].tasks --count": "2\n",
        "job[1].tasks[2] --exists": "",
    }.items():
        assert tool("get", jobs, *words.split()).out == out, words
    assert tool("get", jobs, "job", "--json").json == [PS, WORKER]
    assert tool("get", jobs, "job[1].tasks", "--json").json == WORKER["tasks"]
    absent = tool("get", jobs, "job[1].tasks[1]", "--exists", code=1)
    assert absent.out == absent.err == ""


@pytest.mark.parametrize(
    ("path", "code", "said"),
    [
        ("job[9].name", 1, "The last is [2]."),
        ("job[name=wroker]", 1, "Did you mean 'worker'?"),
        ("job[0].tasks[77]", 1, "there is no tasks[77]"),
        ("job[*].tasks[77]", 1, "there is no tasks[77]"),
        ("job[0].nmae", 2, "Did you mean 'name'?"),
        ("job.name", 2, "job[*]"),
        ("job[0]name", 2, "at character 7"),
        ("job[0].name.x", 2, "has no fields"),
        ("job[0].tasks[x]", 2, "int32"),
        ("[0].job", 2, "single message"),
    ],
)
def test_a_bad_path_is_explained_and_nothing_is_written(copy, path, code, said):
    file = copy("cluster.pb")
    error = tool("get", file, path, code=code).err
    assert said in error and file.name in error and error.count("\n") == 1
    if "77" not in path:  # `set` would add the key
        assert said in tool("set", file, f"{path}=x", "-i", code=2).err
    assert file.read_bytes() == (EXAMPLES / "cluster.pb").read_bytes()


def test_defaults_and_oneofs():
    server = SAMPLES / "cluster/server.pb"
    assert tool("get", server, "default_session_config.log_device_placement").out == "false\n"
    tool("get", server, "default_session_config.log_device_placement", "--exists", code=1)
    assert tool("get", ATTRS, "attr[b].value").out == "true\n"
    cleared = tool("unset", ATTRS, "attr[b].value").data
    assert tool("get", "-", "attr[b]", "--json", stdin=cleared).json == {}


@pytest.mark.parametrize(
    ("words", "result"),
    [
        (["set", "job[0].name=a=b"], [{**PS, "name": "a=b"}, WORKER]),
        (["set", "job[name=ps].tasks[1]=q:1"], [{**PS, "tasks": {"0": "p:1", "1": "q:1"}}, WORKER]),
        (["set", "job[*].name=x"], [{**PS, "name": "x"}, {**WORKER, "name": "x"}]),
        (["set", 'job[1]={"name": "x"}'], [PS, {"name": "x"}]),
        (["set", 'job[0].tasks={"3": "c:1"}'], [{**PS, "tasks": {"3": "c:1"}}, WORKER]),
        (["set", "job=[{name: 'x'}]"], [{"name": "x"}]),
        (["append", "job", "name: 'x'", "{}"], [PS, WORKER, {"name": "x"}, {}]),
        (["append", "job[0].tasks", "key: 0 value: 'z'"], [{**PS, "tasks": {"0": "z"}}, WORKER]),
        (["unset", "job[0]", "job[1].tasks[0]"], [{**WORKER, "tasks": {"2": "b:1"}}]),
        (["unset", "job[*].tasks"], [{"name": "ps"}, {"name": "worker"}]),
        (["set", "job[0].tasks=[]"], [{"name": "ps"}, WORKER]),
        (["merge", "jobs"], [PS, WORKER, PS, WORKER]),
    ],
)
def test_edits(jobs, words, result):
    tool(words[0], jobs, *words[1:], "-i")
    assert tool("get", jobs, "job", "--json", "-t", "ClusterDef").json == result


@pytest.mark.parametrize(
    ("assignment", "said"),
    [
        ("attr[x].i=9223372036854775808", "does not fit"),
        ("attr[x].i=1.5", "whole number"),
        ("attr[x].f=1e40", "does not fit"),
        ("attr[x]=f: 1e40", "too large"),
        ('attr[x]={"f": 1e40}', "too large"),
        ("attr[x].list.f=[1e40]", "too large"),
        ("attr[x].tensor.double_val=[1e400]", "too large"),
        ("attr[x].b=maybe", "true or false"),
        ("attr[x].type=DT_FLAOT", "Did you mean 'DT_FLOAT'?"),
        ("attr[x]=shap {}", "Did you mean 'shape'?"),
        ("attr[x].list.i=3", "append"),
        ("attr[x].value=3", "oneof"),
        ("attr[x].placeholder=\udcff", "UTF-8"),
        ("attr", "PATH=VALUE"),
    ],
)
def test_a_value_that_does_not_fit_is_refused(assignment, said):
    result = tool("set", ATTRS, assignment, code=2)
    assert said in result.err and result.data == b""


def test_quoted_keys_and_escaped_output():
    data = tool("set", ATTRS, 'attr["a]=b"].s=x\ty\n').data
    assert tool("get", "-", 'attr["a]=b"].s', stdin=data).out == "x\\ty\\n\n"
    assert tool("get", "-", 'attr["a]=b"].s', "--verbatim", stdin=data).out == "x\ty\n\n"


def test_unsetting_what_is_not_there_warns_and_changes_nothing():
    result = tool("unset", ATTRS, "attr[_output_shape]")
    assert result.data == ATTRS.read_bytes() and "Did you mean '_output_shapes'?" in result.err


def test_new():
    assert tool("new", "Resource", "name=main").out == 'name: "main"\n'
    assert tool("new", "ClusterDef", "--to", "binary").data == b""
    tool("new", "ClusterDef", "job[0].name=ps", "job[0].tasks[0]=p:1", "-o", "new.json")
    assert json.loads(Path("new.json").read_text()) == {"job": [PS]}


def test_merge_takes_a_delimited_stream_and_refuses_another_type():
    Path("empty.pb").touch()
    stream = SAMPLES / "graph/arg_attrs_delimited.pb"
    merged = tool("merge", "empty.pb", stream, "-t", "ArgAttrs").data
    path = "attr[_user_specified_name].s"
    assert tool("get", "-", path, stdin=merged).rows == tool("get", stream, path).rows[-1:]
    assert "ClusterDef" in tool("merge", ATTRS, EXAMPLES / "cluster.pb", code=2).err


def test_streams(events):
    def paths():
        return tool("get", events, "source_file.file_path").out.split()

    assert paths() == ["/a.py", "/b.py"]
    assert tool("get", events, "[-1].source_file.file_path").out == "/b.py\n"
    assert tool("get", events, ".", "--count").out == "3\n"
    assert "3 items" in tool("get", events, "[3]", code=1).err
    tool("get", events, "execution.op_type", code=1)
    tool("set", events, "[1].source_file.file_path=/c.py", "source_file.host_name=h", "-i")
    assert tool("get", events, "[*].what", "--count").out == "3\n"
    assert tool("get", events, "source_file.host_name").out == "h\nh\n"
    tool("append", events, ".", "source_file { file_path: '/d.py' }", "-i")
    tool("unset", events, "[source_file.file_path=/b.py]", "-i")
    tool("merge", events, events, "-i")
    assert paths() == ["/c.py", "/d.py"] * 2
    lines = tool("show", events, "--json").out.splitlines()
    assert json.loads(lines[5]) == {"source_file": {"file_path": "/d.py"}}
    assert "holds one message" in tool("convert", events, "--to", "text", code=2).err


def test_a_dump_directory_is_read_as_all_of_its_files():
    dump, path = EXAMPLES / "dump", "source_file.file_path"
    assert tool("get", dump, path).out == tool("get", next(dump.glob("*.source_files")), path).out
    assert "one file" in tool("get", dump, "[0]", code=2).err
    assert "Name one" in tool("set", dump, "step=1", "--dry-run", code=2).err


def test_diff(jobs):
    assert tool("diff", jobs, "-", stdin=JOBS.encode()).out == ""
    other = tool("set", jobs, "job[1].tasks[2]=c:1", "job[1].tasks[5]=d:1", "--to", "binary").data
    assert tool("diff", jobs, "-", stdin=other, code=1).rows == [
        ["job[1].tasks[2]", "changed", "b:1", "c:1"],
        ["job[1].tasks[5]", "added", "", "d:1"],
    ]
    tool("diff", jobs, ATTRS, code=2)
    assert "standard input" in tool("diff", "-", "-", stdin=other, code=2).err


def test_diff_of_streams_and_of_unknown_fields(events):
    other = tool("unset", events, "[1]").data
    (row,) = tool("diff", events, "-", "--json", stdin=other, code=1).json
    assert (row["path"], row["change"]) == ("[1]", "removed")
    graphs = SAMPLES / "graph/graph.pb", SAMPLES / "graph/graph_unknown_fields.pb"
    assert all(row[0].endswith("<unknown>") for row in tool("diff", *graphs, code=1).rows)
    tool("diff", graphs[0], SAMPLES / "graph/graph.pbtxt")
