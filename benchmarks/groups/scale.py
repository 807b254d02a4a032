"""Many files: on one core, on two, on Dask, and far away."""

import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from inputs import PROGRAMS, ROOT, Inputs
from measure import Command, Row, faster, medians, memory_cap, once, tfpbtool, time_ratio

RELEASE = "73b928e"
SMALL_FILE = ROOT / "examples" / "job" / "data" / "train.tfrecord"


def made_shards(inputs: Inputs) -> Path:
    """1 GB of Examples in 16 shards."""
    whole = inputs.made("examples", lambda to: inputs.run_peer(PROGRAMS / "many_examples.py", to))
    command = [sys.executable, PROGRAMS / "deal_shards.py", whole]
    return inputs.made("shards", lambda to: subprocess.run([*command, to, "16"], check=True))


def made_small_shards(inputs: Inputs, count: int) -> Path:
    def make(folder: Path) -> None:
        folder.mkdir()
        for number in range(count):
            shutil.copyfile(SMALL_FILE, folder / f"train-{number:06}-of-{count:06}")

    return inputs.made(f"small-shards-{count}", make)


def _released(inputs: Inputs, *arguments: str | Path) -> Command:
    def make(folder: Path) -> None:
        folder.mkdir()
        archive = subprocess.check_output(["git", "archive", RELEASE, "tfpbtool"], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)

    return ["env", f"PYTHONPATH={inputs.made(RELEASE, make)}", *tfpbtool(*arguments)]


def _start(stack: ExitStack, ready: str, *arguments: str | Path) -> str:
    """Start a server, and give what `ready` finds in its output."""
    process = subprocess.Popen(
        [sys.executable, *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    stack.callback(process.kill)
    return next(filter(None, (re.search(ready, line) for line in process.stdout or ())))[1]


def _start_dask(stack: ExitStack) -> str:
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    address = _start(
        stack, r"Scheduler at: +(\S+)", "-m", "dask", "scheduler", "--port=0", *loopback
    )
    for _ in range(2):
        worker = ["-m", "dask", "worker", address, "--nthreads=1", "--no-nanny", *loopback]
        _start(stack, "(Registered) to", *worker)
    return address


def rows(inputs: Inputs) -> Iterator[Row]:
    words = ["verify", "--finite", made_shards(inputs)]
    with ExitStack() as stack:
        old, one, two, dask = medians(
            _released(inputs, *words),
            tfpbtool(*words, "--jobs", "1"),
            tfpbtool(*words, "--jobs", "2"),
            tfpbtool(*words, "--scheduler", _start_dask(stack)),
            rounds=3,
        )
    yield faster(f"`verify --finite --jobs 1` on 1 GB, against release {RELEASE}", one, old, 1.3)
    yield faster("the same on two cores, against one", two, one, 1.6)
    yield memory_cap("the largest of its processes", two, 200)
    yield faster("the same on two Dask workers, against one core", dask, one, 1.3)
    with ExitStack() as stack:
        port = _start(stack, r"(\d+)", PROGRAMS / "slow_server.py", made_small_shards(inputs, 200))
        for command in ("verify", "show"):
            (cost,) = medians(tfpbtool(command, f"http://127.0.0.1:{port}/"), rounds=1)
            what = f"`{command}` on 200 small files, 50 ms away"
            yield Row(what, f"{cost.seconds:.3g} s", "under 5 s", cost.seconds < 5)
    usual, many = (once(tfpbtool("verify", made_small_shards(inputs, n))) for n in (10**4, 10**5))
    yield time_ratio("`verify` on 100,000 small shards, against 10,000", many, usual, 12)
    yield memory_cap("the same", many, 500)
    now, old = medians(
        tfpbtool("verify", SMALL_FILE), _released(inputs, "verify", SMALL_FILE), rounds=15
    )
    yield time_ratio(f"`verify` on one small file, against release {RELEASE}", now, old, 1)
