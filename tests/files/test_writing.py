"""A write happens whole or not at all, and edits of one file take turns."""

import gzip
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest
from harness import EXAMPLES, tool

posix = pytest.mark.skipif(sys.platform == "win32", reason="POSIX limits, modes and links")
EDIT = "job[0].name=boss"


def command(prelude, *words):
    program = f"{prelude}\nfrom tfpbtool.cli.main import main\nmain()"
    return [sys.executable, "-B", "-c", program, *map(str, words)]


@posix
def test_a_write_that_fails_half_way(copy):
    file = copy("cluster.pb")
    full_disk = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (80, 80))"
    done = subprocess.run(
        command(full_disk, "set", file, EDIT, "-i"), capture_output=True, text=True
    )
    assert done.returncode == 2 and done.stderr == f"error: {file}: file too large\n"
    assert file.read_bytes() == (EXAMPLES / "cluster.pb").read_bytes()
    assert os.listdir() == [file.name]


@posix
@pytest.mark.parametrize("signal", ["SIGKILL", "SIGINT"])
def test_a_write_that_is_killed(copy, signal):
    file = copy("cluster.pb")
    dying = f"import os, signal; os.fsync = lambda _: signal.raise_signal(signal.{signal})"
    dying += "; signal.signal(signal.SIGINT, signal.default_int_handler)"
    done = subprocess.run(command(dying, "set", file, EDIT, "-i"), capture_output=True)
    assert (done.returncode, done.stderr) == ({"SIGKILL": -9, "SIGINT": 130}[signal], b"")
    assert file.read_bytes() == (EXAMPLES / "cluster.pb").read_bytes()
    assert signal == "SIGKILL" or os.listdir() == [file.name]
    tool("set", file, EDIT, "-i")  # no stale lock is in the way


@pytest.mark.parametrize(
    "prelude", ["", "import sys; sys.modules['fcntl'] = None"], ids=["flock", "no fcntl"]
)
def test_twelve_edits_at_once_all_take_effect(copy, prelude):
    file = copy("cluster.pb")
    edits = [command(prelude, "set", file, f"job[0].tasks[{n}]=h{n}:1", "-i") for n in range(12)]
    assert [process.wait() for process in list(map(subprocess.Popen, edits))] == [0] * 12
    assert tool("get", file, "job[0].tasks[*]").out.split() == [f"h{n}:1" for n in range(12)]
    assert os.listdir() == [file.name]


@posix
def test_permissions_and_symlinks_are_kept(copy):
    file = copy("cluster.pb")
    file.chmod(0o640)
    Path("link").symlink_to(file.name)
    tool("set", "link", EDIT, "-i")
    assert Path("link").is_symlink() and stat.S_IMODE(file.stat().st_mode) == 0o640
    assert tool("get", file, "job[0].name").out == "boss\n"


def test_an_edit_that_changes_nothing_leaves_the_file_alone(copy):
    before = (file := copy("cluster.pbtxt")).stat()
    tool("set", file, "job[0].name=chief", "-i")
    assert os.path.samestat(before, file.stat())


def test_in_place_keeps_gzip_whatever_the_name():
    Path("x").write_bytes(gzip.compress((EXAMPLES / "cluster.pb").read_bytes()))
    tool("set", "x", EDIT, "-i")
    assert (
        gzip.decompress(Path("x").read_bytes()) == tool("set", EXAMPLES / "cluster.pb", EDIT).data
    )


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("cluster.pb -i -o other", "cannot be used together"),
        ("- -i", "needs a local file"),
        ("cluster.pb -o nowhere/x.pb", "directory does not exist"),
        ("cluster.pb -o memory://x.pb", "read but not written"),
        ("cluster.pb -o .", "error: .:"),
        ("missing.pb -i", "no such file"),
    ],
)
def test_impossible_destinations(copy, words, said):
    copy("cluster.pb")
    assert said in tool("set", *words.split(), EDIT, code=2).err
    assert os.listdir() == ["cluster.pb"]
