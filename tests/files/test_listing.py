"""Local folders: links are followed, and what cannot be seen is named."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import EXAMPLES, tool

from tfpbtool.errors import Inaccessible
from tfpbtool.files import places

NOBODY = 65534


def make(*files):
    for file in map(Path, files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()


@contextmanager
def without_privilege():
    """Root may read any folder, so it acts as another user for a while."""
    user = os.geteuid()
    os.seteuid(user or NOBODY)
    try:
        yield
    finally:
        os.seteuid(user)


@pytest.fixture
def public(monkeypatch):
    """A working directory that any user can reach."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        monkeypatch.chdir(folder)
        yield


def test_a_linked_worker_is_read():
    os.mkdir("job")
    os.symlink(EXAMPLES / "dump", "job/worker1")
    assert tool("debug", "nan", "job", "--json", code=1).json["verdict"] == "found"


def test_a_folder_is_listed_once_and_by_its_own_name():
    make("job/z/deep/a", "elsewhere/b")
    os.symlink("z/deep", "job/latest")
    os.symlink("../elsewhere", "job/first")
    os.symlink("../elsewhere", "job/second")
    os.symlink("../..", "job/z/deep/loop")
    os.symlink("../job", "elsewhere/back")
    found = places.list_folder("job")
    assert (found.files, found.unseen) == (["first/b", "z/deep/a"], [])
    every = places.list_files_below("job", every_name=True)
    assert every == ["first/b", "latest/a", "second/b", "z/deep/a"]


def test_a_link_upwards_does_not_bring_in_the_neighbours():
    make("job/a", "other_job/b")
    os.symlink("..", "job/up")
    found = places.list_folder("job")
    assert (found.files, [link.file for link in found.unseen]) == (["a"], ["job/up"])


@pytest.mark.parametrize("target", ["gone", "worker1", "../file/below"])
def test_a_link_that_leads_nowhere_is_named(copy, target):
    copy("dump")
    make("file")
    os.symlink(target, "dump/worker1")
    said = tool("verify", "dump", code=None).err
    assert f"dump/worker1: the link to {target} leads nowhere" in said


def test_a_worker_behind_a_dead_link_leaves_the_answer_unknown(copy):
    clean = copy("debug/mask_only")
    tool("debug", "nan", clean)
    os.symlink("/scratch/of/another/node", clean / "worker1")
    assert "worker1" in tool("debug", "nan", clean, "--json", code=3).json["reason"]


def test_opening_a_dead_link_says_where_it_points():
    os.symlink("gone.pb", "cluster.pb")
    assert "the link to gone.pb leads nowhere" in tool("show", "cluster.pb", code=2).err


@pytest.mark.parametrize(
    ("closed", "mode", "named"),
    [
        ("job/w1", 0o000, "job/w1"),
        ("job/w1", 0o111, "job/w1"),
        ("job/w1", 0o444, "job/w1"),
        ("private", 0o000, "job/w2"),
    ],
)
def test_an_unreadable_folder_is_named(public, closed, mode, named):
    make("job/w0/a", "job/w1/dump/b", "private/dump/c")
    os.symlink("../private/dump", "job/w2")
    for folder in filter(Path.is_dir, Path().rglob("*")):
        folder.chmod(0o755)
    os.chmod(closed, mode)
    with without_privilege():
        found = places.list_folder("job")
        with pytest.raises(Inaccessible, match=f"{named}: cannot be listed: permission denied"):
            places.list_files_below("job")
    assert "w0/a" in found.files
    assert [folder.file for folder in found.unseen] == [named]


def test_no_command_vouches_for_an_unreadable_worker(public):
    shutil.copytree(EXAMPLES / "dump", "job/w0")
    shutil.copytree(EXAMPLES / "dump", "job/w1")
    tool("verify", "job")  # loads the modules, which the other user may be unable to read
    os.chmod("job/w1", 0)
    with without_privilege():
        result = tool("verify", "job", code=None)
    assert result.code != 0 and "job/w1: cannot be listed" in result.err
