"""Work in a pool, or on a real Dask cluster, gives the rows that one process does."""

import contextlib
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import COMMAND, EXAMPLES, ROOT, tool

from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import Parallelism, run_tasks
from tfpbtool.errors import Trouble
from tfpbtool.kinds import CATALOG

RECORDS = (EXAMPLES / "job/data/train.tfrecord").read_bytes()
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="they look at processes in /proc")


@pytest.fixture
def job(copy):
    """A folder with every sort of row, a warning, a file to pass over, and a link to nothing."""
    folder = copy("job")
    shutil.copytree(EXAMPLES / "model", folder / "export")
    for number in (0, 1, 2, 4):
        (folder / f"data/all-{number}-of-5").write_bytes(RECORDS[: -number or None])
    (folder / "data/empty.tfrecord").touch()
    (folder / "README").write_text("Notes.\n")
    (folder / "gone.tfrecord").symlink_to("nowhere")
    return "job"


def write_slow_shards(count):
    Path("slow").mkdir()
    Path("slow/part-0").write_bytes(RECORDS * 3000)
    for number in range(1, count):
        os.link("slow/part-0", f"slow/part-{number}")


def start(*arguments):
    command = [*COMMAND, "verify", *arguments]
    return subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def list_living(session):
    found = []
    for file in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            state, _, _, its_session = file.read_text().rpartition(")")[2].split()[:4]
            found += [int(file.parent.name)] * (int(its_session) == session and state != "Z")
    return found


def test_a_pool_gives_the_same_answer(job):
    alone = tool("verify", job, "--finite", "--jobs", 1, code=2)
    assert tool("verify", job, "--finite", "--jobs", 3, code=2) == alone
    assert len(alone.rows) > 12 and "holds no records" in alone.err


def test_a_pool_gets_the_users_types():
    Path("m.proto").write_text('syntax = "proto3"; message M { float rate = 1; }')
    for name, rate in (("a.pb", "1"), ("b.pb", "nan")):
        tool("new", "M", f"rate={rate}", "--schema", "m.proto", "-o", name)
    words = ["verify", "*.pb", "--finite", "--schema", "m.proto", "-t", "M"]
    assert [row[1] for row in tool(*words, "-j", 2, code=1).rows] == ["true", "false"]


def test_a_killed_process_loses_nothing():
    write_slow_shards(16)
    process = start("slow", "--jobs", "2")
    first = process.stdout.readline()  # which comes long before the end
    os.kill(max(set(list_living(process.pid)) - {process.pid}), signal.SIGKILL)
    rows = [first, *process.stdout]
    assert (process.wait(), process.stderr.read()) == (0, "")
    assert rows == [f"slow/part-{number}\ttrue\t120000\t[]\t[]\n" for number in range(16)]


def test_a_file_that_always_kills_its_process_is_trouble_and_takes_no_other_along(monkeypatch):
    Path("deadly.py").write_text(
        "import os\n\ndef task(loader, entry):\n    return os._exit(9) if entry == 'b' else entry\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    for name in "abcd":
        Path(name).touch()
    task = __import__("deadly").task
    a, b, *rest = run_tasks(task, Loader(CATALOG), list("abcd"), Parallelism(2), "Testing")
    assert [a, *rest] == list("acd")
    assert isinstance(b, Trouble) and "died twice" in b.cause


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_no_process_behind(number):
    write_slow_shards(200)
    process = start("slow", "--jobs", "2")
    assert process.stdout.readline()
    (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
    assert process.communicate(timeout=30)[1] == ""
    assert process.returncode == (130 if number == signal.SIGINT else -number)
    deadline = time.monotonic() + 10
    while list_living(process.pid):
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextlib.contextmanager
def dask(*arguments, **options):
    command = [sys.executable, "-m", "dask", *arguments, "--host", "127.0.0.1", "--no-dashboard"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, pattern):
    return next(filter(None, (re.search(pattern, line) for line in process.stderr)))


@contextlib.contextmanager
def dask_worker(address, **options):
    with dask("worker", address, "--nthreads", "1", "--no-nanny", **options) as process:
        wait_for(process, "Registered to")
        yield process


@pytest.fixture
def scheduler():
    pytest.importorskip("distributed")
    with dask("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0") as process:
        yield wait_for(process, r"Scheduler at: +(\S+)")[1]


def test_dask_gives_the_same_answer_and_survives_a_killed_worker(job, scheduler):
    write_slow_shards(16)
    with dask_worker(scheduler, cwd=ROOT), dask_worker(scheduler, cwd=ROOT) as victim:
        alone = tool("verify", job, "--finite", "--jobs", 1, code=2)
        assert tool("verify", job, "--finite", "--scheduler", scheduler, code=2) == alone
        process = start("slow", "--scheduler", scheduler)
        first = process.stdout.readline()
        victim.kill()
        rows = [first, *process.stdout]
    assert (process.wait(), process.stderr.read()) == (0, "")
    assert rows == [f"slow/part-{number}\ttrue\t120000\t[]\t[]\n" for number in range(16)]


def test_a_worker_of_another_version_is_named(job, scheduler):
    Path("old/tfpbtool").mkdir(parents=True)
    Path("old/tfpbtool/__init__.py").write_text('__version__ = "0.0.1"\n')
    with dask_worker(scheduler, env={**os.environ, "PYTHONPATH": "old"}):
        assert "has tfpbtool 0.0.1" in tool("verify", job, "--scheduler", scheduler, code=2).err


def test_a_worker_without_the_files_is_named(job, scheduler):
    Path("blind").mkdir()
    Path("blind/sitecustomize.py").write_text("import os\nos.chdir = lambda folder: None\n")
    path = os.pathsep.join([os.path.abspath("blind"), str(ROOT)])
    with dask_worker(scheduler, cwd="blind", env={**os.environ, "PYTHONPATH": path}):
        assert "cannot see" in tool("verify", job, "--scheduler", scheduler, code=2).err


def test_a_scheduler_that_does_not_answer_and_a_missing_extra(job, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("tfpbtool.document.executors._CONNECT_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        words = ["verify", job, "--scheduler", f"tcp://127.0.0.1:{silent.getsockname()[1]}"]
        assert "no Dask scheduler answers" in tool(*words, code=2).err
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "`dask` extra" in tool(*words, code=2).err
