"""A job's folder as a whole."""

import json
import os
from pathlib import Path

import pytest
from checkpoints import write_floats
from harness import EXAMPLES, tool

JOB = EXAMPLES / "job"


def test_show_lists_what_is_there(copy):
    folder = copy("job")
    (folder / "notes.txt").write_text("Try a lower rate.\n")
    listed = tool("show", "job")
    assert [row[1].removeprefix("tensorflow.") for row in listed.rows] == [
        *("CheckpointState", "checkpoint", "checkpoint", "Example", "Example", "Event")
    ]
    assert "notes.txt" in listed.err
    assert tool("show", "job", "--summary", "--json").json["passed_over"] == ["job/notes.txt"]
    assert len(tool("identify", "job", code=1).rows) == 9


def test_summary_lists_a_folder_that_holds_a_dump():
    rows = tool("show", EXAMPLES / "dump", "--summary").rows
    assert [row[1] for row in rows] == ["tensorflow.DebugEvent"] * 6


@pytest.mark.parametrize("name", ["cluster.pb", "attrs.pbtxt", "function.pb", "train.xplane.pb"])
def test_any_summary_is_one_object(name):
    assert isinstance(tool("show", EXAMPLES / name, "--summary", "--json").json, dict)


def test_verify_names_what_it_passes_over_and_fails_on_it_when_it_is_named(copy):
    folder = copy("job")
    others = {"weights.bin": bytes(range(255, 0, -1)), "flags.json": b'{"rate": '}
    for name, data in others.items():
        (folder / name).write_bytes(data)
        tool("verify", folder / name, code=2)
    result = tool("verify", folder)
    assert len(result.rows) == 6
    assert all(name in result.err for name in others)


def test_a_pointer_in_place_of_records_is_damage(copy):
    (copy("job") / "data/train.tfrecord").write_text("version https://git-lfs.example/spec")
    assert "LFS pointer" in tool("verify", "job", code=1).out


@pytest.mark.skipif(os.name == "nt", reason="it has no named pipes among files")
def test_a_pipe_is_not_waited_for_and_a_dead_link_is_trouble(copy):
    os.mkfifo(copy("job") / "progress")
    assert "progress" in tool("verify", "job").err
    assert "progress" in tool("show", "job").err
    os.symlink("gone", "job/latest")
    assert "latest" in tool("verify", "job", code=2).err


@pytest.mark.parametrize("command", ["show", "verify"])
def test_a_folder_with_nothing_known_is_trouble(command):
    Path("notes.txt").write_text("Try a lower rate.\n")
    assert "no file of a known kind" in tool(command, ".", code=2).err


def test_finite_says_where_it_did_not_look():
    assert "debug nan" in tool("verify", EXAMPLES / "dump", "--finite", code=3).out
    assert tool("verify", JOB, "--finite", code=1).err == ""


def test_the_corpus_gives_its_expected_values(corpus, monkeypatch):
    monkeypatch.chdir(corpus / "job")
    expected = json.loads(Path("expected.json").read_text())

    def summary(file):
        return tool("show", file, "--summary", "--json").json

    for file, wanted in expected["records"].items():
        counts = {row["name"]: row["records"] for row in summary(file)["features"]}
        assert {"records": summary(file)["records"], "features": counts} == wanted
    for file, wanted in expected["scalars"].items():
        if "mean" in wanted:  # the tag in the file: TensorFlow numbered it, as an op had that name
            wanted["mean_1"] = wanted.pop("mean")
        rows = summary(file)["scalars"]
        assert {row["tag"]: [row["count"], row["first_bad_step"]] for row in rows} == wanted
    for file, wanted in expected["variables"].items():
        rows = summary(file)["variables"]
        assert {row["name"]: [row["dtype"], row["shape"]] for row in rows} == wanted
    rows = tool("identify", *expected["types"], "--json").json
    assert {row["file"]: row["type"] for row in rows} == expected["types"]
    assert tool("verify", "job").err == ""
    rows = tool("verify", "job", "--finite", "--json", code=1).json
    found = {row["file"]: [[bad["name"], bad["at"]] for bad in row["not_finite"]] for row in rows}
    assert {file: found[file] for file in found if found[file]} == expected["not_finite"]
    for folder in expected["broken"]:
        tool("verify", folder, code=1)


@pytest.mark.parametrize("name", ["train-{:05}-of-00003", "part-{}-of-3.gz"])
def test_shards_are_judged_as_a_set(name):
    first, second, third = (Path(name.format(number)) for number in range(3))
    records = (JOB / "data/test.tfrecord.gz").read_bytes()
    first.write_bytes(records)
    third.write_bytes(b"")
    missing = "2 of 3 shards are there; the first that is missing is number 1"
    assert missing in tool("verify", ".", code=1).out
    tool("verify", ".", "--partial")
    second.write_bytes(b"\xff" * 4 + records[4:])
    result = tool("verify", ".", code=1)
    assert [row[1] for row in result.rows] == ["true", "false", "true"]
    assert result.err == ""


def test_shards_may_count_from_one_and_need_not_be_records():
    for number in (1, 2):
        Path(f"a-{number}-of-2").write_bytes((JOB / "data/train.tfrecord").read_bytes())
    Path("b-1-of-2").write_text("Try a lower rate.\n")
    assert "shards" not in tool("verify", ".").err


@pytest.mark.parametrize("content", [b"", b"\0" * 80, b'model_checkpoint_path: "ck'])
def test_a_state_file_that_a_restart_cannot_read_is_damaged(copy, content):
    state = copy("job") / "checkpoints/checkpoint"
    state.write_text('model_checkpoint_path: "ckpt-1"')
    tool("verify", "job")
    state.write_bytes(content)
    assert tool("verify", "job", code=1).rows[0][:2] == ["job/checkpoints/checkpoint", "false"]


def test_checkpoints_are_listed_in_the_order_of_their_numbers():
    for number in (10, 9):
        write_floats(f"ckpt-{number}", [1])
    assert [Path(row[0]).stem for row in tool("verify", ".").rows] == ["ckpt-9", "ckpt-10"]


def test_a_prefix_is_not_called_a_missing_file():
    prefix = JOB / "checkpoints/ckpt-1"
    assert tool("identify", prefix).rows[0][1] == "checkpoint"
    assert "there is no weight '.'" in tool("get", prefix, ".", code=1).err
    assert "no such file" in tool("get", JOB / "checkpoints/ckpt-3", ".", code=2).err
