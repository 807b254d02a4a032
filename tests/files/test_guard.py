"""A command changes no file but the one that it was told to write."""

import os
import random
import shutil
import stat
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from harness import COMMAND, EXAMPLES, SAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and links")
NOTE = "meta_graphs[0].meta_info_def.meta_graph_version=2"


def contents(folder="."):
    return {str(file): file.is_file() and file.read_bytes() for file in Path(folder).rglob("*")}


def refused(*words):
    before = contents()
    error = tool(*words, code=2).err
    assert contents() == before
    return error


@pytest.fixture
def model(copy):
    folder = copy("model")
    (folder / "variables").mkdir(exist_ok=True)
    (folder / "variables/weights").write_bytes(b"ours")
    return folder


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
def test_no_input_is_replaced_by_another_kind(copy, link):
    Path("logs").mkdir()
    profile = copy("train.xplane.pb").rename("logs/train.xplane.pb")
    traces = next(copy("dump").glob("*.graph_execution_traces"))
    Path("train.py").write_text("print(1)\n")
    commands = {
        profile: ["profile", "export", "logs"],
        traces: ["debug", "tensor", "dump", "Log"],
        "train.py": ["sourcefile", "new", "train.py"],
        copy("hosts.txt"): ["cluster", "new", "--hostfile", "hosts.txt"],
    }
    for number, (file, words) in enumerate(commands.items()):
        if link:
            link(file, f"alias{number}")
        error = refused(*words, "-o", f"alias{number}" if link else file)
        assert "input" in error or (not link and "which is no .pb file" in error)


def test_an_input_may_be_replaced_by_its_own_type(copy):
    copy("cluster.pb")
    tool("new", "ClusterDef", "job[0].name=evaluator", "-o", "more.pb")
    tool("merge", "cluster.pb", "more.pb", "-o", "more.pb")
    assert tool("get", "more.pb", "job", "--count").out == "4\n"


def test_a_copy_goes_into_no_other_work(model):
    shutil.copytree(model, "other")
    Path("other/variables/weights").write_bytes(b"theirs")
    assert "other work" in refused("set", "model", NOTE, "-o", "other")
    assert "other work" in refused("set", "model", NOTE, "-o", ".")


@pytest.mark.parametrize("target", ["out", "out.v2/", "model/copy"])
def test_a_copy_is_whole_and_can_be_made_again(model, target):
    (model / "variables").rename("elsewhere")
    (model / "variables").symlink_to("../elsewhere")
    names = {file.name for file in model.iterdir()}
    for _ in range(2):
        tool("set", "model", NOTE, "-o", target)
        assert {file.name for file in Path(target).iterdir()} == names
        assert Path(target, "variables/weights").read_bytes() == b"ours"
        assert tool("get", target, NOTE[:-2]).out == "2\n"


def test_a_repair_replaces_only_its_own_earlier_result(copy):
    traces = next(copy("dump").glob("*.graph_execution_traces"))
    whole = traces.read_bytes()
    shutil.copytree("dump", "newer")
    traces.write_bytes(whole[:-5])
    shutil.copytree("dump", "out")
    for _ in range(2):
        tool("repair", "dump", "-o", "out")
        tool("verify", "out")
    assert "other work" in refused("repair", "dump", "-o", "newer")
    assert "other work" in refused("repair", "out", "-o", "newer")


@pytest.mark.skipif(sys.platform != "linux", reason="open files are seen in /proc")
@pytest.mark.parametrize("words", ["repair dump", "debug-meta set dump --run-id cafe"])
def test_a_copy_does_not_replace_a_dump_that_is_being_written(copy, words):
    shutil.copytree(copy("dump"), "live")
    with next(Path("live").glob("*.metadata")).open("ab"):
        assert "still writing" in refused(*words.split(), "-o", "live")


def test_a_copy_is_no_more_open_than_its_original(model, copy):
    private = [model / "saved_model.pb", model / "variables/weights", copy("cluster.pb")]
    for file in private:
        file.chmod(0o600)
    (model / "variables").chmod(0o700)
    tool("set", "model", NOTE, "-o", "out")
    tool("convert", "cluster.pb", "-o", "out/cluster.pbtxt")
    for name in ("saved_model.pb", "variables", "variables/weights", "cluster.pbtxt"):
        assert stat.S_IMODE(Path("out", name).stat().st_mode) & 0o077 == 0, name


def test_a_trailing_slash_makes_no_plain_file(copy):
    assert "directory" in refused("convert", copy("cluster.pb"), "-o", "newdir/")


@pytest.mark.parametrize("name", ["/dev/fd/1", "/dev/stderr", "/proc/self/fd/1"])
def test_an_open_descriptor_is_appended_to(name):
    if not os.path.exists(name):
        pytest.skip(f"there is no {name}")
    Path("log").write_bytes(b"before\n")
    with open("log", "ab") as log:
        words = ["convert", EXAMPLES / "cluster.pbtxt", "-o", name]
        subprocess.run([*COMMAND, *words], stdout=log, stderr=log, check=True)
    assert Path("log").read_bytes() == b"before\n" + (EXAMPLES / "cluster.pbtxt").read_bytes()


@pytest.fixture
def two_runs():
    for run in ("a", "b"):
        shutil.copytree(EXAMPLES / "dump", f"runs/{run}", copy_function=shutil.copyfile)
    return ["debug-meta", "set", "runs", "--run-id", "new", "--all"]


@pytest.mark.parametrize("call", ["fsync", "replace"])
@pytest.mark.parametrize("destination", [["-i"], ["-o", "out"]])
def test_several_files_change_all_or_none(two_runs, monkeypatch, call, destination):
    real, calls = getattr(os, call), []

    def failing_the_second_time(*arguments):
        calls.append(arguments)
        if len(calls) == 2:
            raise OSError(28, "No space left on device")
        real(*arguments)

    monkeypatch.setattr(os, call, failing_the_second_time)
    assert "no space" in refused(*two_runs, *destination)


def test_hard_linked_files_are_both_edited(two_runs):
    first, second = sorted(Path("runs").glob("*/*.metadata"))
    second.unlink()
    os.link(first, second)
    subprocess.run([*COMMAND, *two_runs, "-i"], check=True, timeout=60)
    assert [row["tfdbg_run_id"] for row in tool("debug-meta", "show", "runs", "--json").json] == [
        "new",
        "new",
    ]


def test_more_files_are_edited_than_may_be_open():
    for run in range(120):
        os.makedirs(f"runs/{run}")
        shutil.copy(next(EXAMPLES.glob("dump/*.metadata")), f"runs/{run}")
    edit = [*COMMAND, "debug-meta", "set", "runs", "--run-id", "new", "--all", "-i"]
    subprocess.run(["sh", "-c", 'ulimit -n 100 && exec "$@"', "sh", *edit], check=True)
    assert tool("debug-meta", "show", "runs").out.count("\tnew\t") == 120


@pytest.fixture
def torn(copy):
    file = next(copy("dump").glob("*.graph_execution_traces"))
    file.write_bytes(file.read_bytes()[:-5])
    return file


@pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="open files cannot be seen")
def test_a_file_that_is_open_for_writing_is_not_replaced(torn):
    with torn.open("ab"):
        assert f"process {os.getpid()} is still writing" in refused("repair", "dump", "-i")
        tool("repair", "dump", "-o", "copy")
    with next(Path("dump").glob("*.metadata")).open("ab"):
        assert "still writing" in refused("debug-meta", "set", "dump", "--run-id", "x", "-i")
    with torn.open("rb"):
        assert "another host" in tool("repair", "dump", "-i").err


def test_a_file_that_grows_is_not_replaced(torn):
    inode, done = torn.stat().st_ino, threading.Event()

    def append_now_and_then():
        while not done.wait(0.05):
            with torn.open("ab") as file:
                file.write(b"\0")

    writer = threading.Thread(target=append_now_and_then)
    writer.start()
    try:
        assert "still writing" in tool("repair", torn, "-i", code=2).err
    finally:
        done.set()
        writer.join()
    assert torn.stat().st_ino == inode


def test_an_old_file_is_repaired_without_a_word_of_writers(torn):
    os.utime(torn, (0, time.time() - 1e6))
    assert "another host" not in tool("repair", torn, "-i").err


WRITERS = [
    "convert {}",
    "convert {} --canonical",
    "convert {} --to text",
    "repair {}",
    "merge {} {}",
    "unset {} [0]",
    "set {} job[0].name=boss",
    f"set {{}} {NOTE}",
    "cluster add-task {} worker new.example:1",
    "cluster new --hostfile {}",
    "sourcefile new {}",
    "sourcefile set {} 0 --host-name h",
    "debug-meta set {} --run-id new",
    "debug tensor {} Log",
    "debug redact {}",
    "profile export {}",
    "profile trim {} --min-duration 1ms",
    "profile merge {} {}",
    "resource set {} --name new --all",
    "arg-attrs clear {} --all",
]
OWN_KIND = ("convert", "repair", "merge", "set", "unset", "add-task", "trim", "clear")


@pytest.mark.fuzz
@given(st.integers(0, 2**32))
def test_nothing_changes_but_the_stated_target(tmp_path, seed):
    rng = random.Random(seed)
    folder = tmp_path / "job"
    shutil.rmtree(folder, ignore_errors=True)
    for origin in (EXAMPLES, SAMPLES / "odd"):
        shutil.copytree(
            origin, folder, dirs_exist_ok=True
        )  # with old times, so repair need not wait
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755)
    everything, top = sorted(folder.rglob("*")), sorted(folder.iterdir())
    for template in rng.sample(WRITERS, 6):
        inputs = [rng.choice(top), rng.choice(top)]
        target = rng.choice([*inputs, rng.choice(everything), folder, folder / "new", None])
        words = [word.format(inputs[0]) for word in template.replace("{} {}", "{} ?").split()]
        words = [inputs[1] if word == "?" else word for word in words]
        before = contents(folder)
        result = tool(*words, *(["-o", target] if target else ["-i"]), code=None)
        after = contents(folder)
        changed = [Path(name) for name in before if after.get(name) != before[name]]
        if result.code:
            assert after == before, words
        stated = target or inputs[0]
        assert all(file.is_relative_to(stated) for file in changed), words
        if not {*words[:2]} & {*OWN_KIND}:
            assert inputs[0] not in changed, words
        if words[0] == "repair" and not target:
            assert not changed, "a whole file was called damaged"
