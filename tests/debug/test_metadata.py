import json
from pathlib import Path

import pytest
from dumps import file_of
from harness import EXAMPLES, SAMPLES, tool

DUMP = EXAMPLES / "dump"


def shown(path):
    return tool("debug-meta", "show", path, "--json").json


def test_every_sample(corpus):
    for name, expected in json.loads((corpus / "debug/expected.json").read_text()).items():
        keys = ("tensorflow_version", "file_version", "tfdbg_run_id")
        found = [[run[key] for key in keys] for run in shown(corpus / "debug/dumps" / name)]
        assert found == [[run[key] for key in keys] for run in expected["runs"]], name


def test_any_file_of_a_run_stands_for_it():
    assert shown(file_of(DUMP, "graphs")) == shown(DUMP)


@pytest.mark.parametrize(
    ("specifier", "code"), [(">=2.15,<3", 0), ("2.22", 0), ("<2.15", 1), ("new", 2)]
)
def test_check(specifier, code):
    result = tool("debug-meta", "check", DUMP, "--tensorflow", specifier, code=code)
    assert ("does not satisfy" in result.out) == (code == 1)


def test_check_names_what_it_did_not_see(copy):
    dump = copy("dump")
    (dump / "worker-1").symlink_to("unmounted")
    file = file_of(dump, "metadata")
    file.write_bytes(file.read_bytes() + b"half")
    seen, torn, link = tool("debug-meta", "check", dump, "--json", code=3).json
    assert (seen["ok"], torn["ok"], link["ok"]) == (True, False, False)
    assert file.name in torn["not_seen"]
    assert "worker-1" in link["not_seen"]


def test_new_set_and_check_on_a_bare_message():
    tool("debug-meta", "new", "--tensorflow-version", "2.16.0-rc0", "-o", "m.pb")
    tool("debug-meta", "check", "m.pb", "--tensorflow", ">=2.15")
    tool("debug-meta", "set", "m.pb", "--file-version", "brain.Event:2", "-i")
    assert "debug.Event:<n>" in tool("debug-meta", "check", "m.pb", code=1).out
    assert shown("m.pb")[0]["run"] is None


def test_set_and_undo_on_a_dump(copy):
    dump = copy("dump")
    original, run_id = file_of(dump, "metadata").read_bytes(), shown(dump)[0]["tfdbg_run_id"]
    assert "-i, --dry-run or -o" in tool("debug-meta", "set", dump, "--run-id", "x", code=2).err
    tool("debug-meta", "set", dump, "--run-id", "x", "-o", "out")
    assert (shown("out")[0]["tfdbg_run_id"], len(list(Path("out").iterdir()))) == ("x", 6)
    tool("debug-meta", "set", "out", "--run-id", run_id, "-i")
    assert file_of(Path("out"), "metadata").read_bytes() == original


def test_several_runs_need_a_choice(copy):
    dump = copy("debug/two_workers")
    assert "matches 2 runs" in tool("debug-meta", "set", dump, "--run-id", "x", "-i", code=2).err
    tool("debug-meta", "set", dump, "--run-id", "x", "--run", "trainer-1", "-i")
    assert [run["tfdbg_run_id"] == "x" for run in shown(dump)] == [False, True]
    tool("debug-meta", "set", dump, "--run-id", "y", "--all", "-i")
    assert [run["tfdbg_run_id"] for run in shown(dump)] == ["y", "y"]


def test_another_kind_of_file_is_named():
    result = tool("debug-meta", "show", SAMPLES / "graph/source_file.pb", code=2)
    assert "this is a SourceFile" in result.err


def test_a_bare_message_may_have_a_dump_s_suffix():
    tool("debug-meta", "new", "--tensorflow-version", "2.16.0", "-o", "run.metadata")
    assert shown("run.metadata")[0]["tensorflow_version"] == "2.16.0"


def test_a_wrong_type_for_a_dump_is_an_error():
    assert "DebugEvent" in tool("debug", "summary", DUMP, "-t", "GraphDef", code=2).err
