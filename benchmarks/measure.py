"""Timing whole processes, and judging the ratios."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = list[str | Path]

# An installed package has its bytecode, so let Python keep what it compiles.
_ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}


class Cost(NamedTuple):
    seconds: float
    megabytes: float


class Row(NamedTuple):
    what: str
    measured: str
    target: str
    met: bool


def tfpbtool(*arguments: str | Path) -> Command:
    return [Path(sys.executable).with_name("tfpbtool"), *arguments]


def once(command: Command, exit_code: int = 0) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=_ENVIRONMENT
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != exit_code:
        raise SystemExit(f"exit {process.returncode} from {' '.join(map(str, command))}")
    return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024))


def medians(*commands: Command, rounds: int = 5, exit_code: int = 0) -> list[Cost]:
    """The commands take turns, so that a busy moment hits all alike. A first round warms up."""
    runs = [[once(command, exit_code) for command in commands] for _ in range(rounds + 1)][1:]
    return [median(costs) for costs in zip(*runs, strict=True)]


def median(costs: Sequence[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def faster(what: str, ours: Cost, peer: Cost, at_least: float | None) -> Row:
    ratio = peer.seconds / ours.seconds
    measured = f"{ratio:.3g} times as fast ({ours.seconds:.3g} s, {peer.seconds:.3g} s)"
    return Row(what, measured, f"at least {at_least}" if at_least else "", ratio >= (at_least or 0))


def time_ratio(what: str, ours: Cost, base: Cost, at_most: float) -> Row:
    ratio = ours.seconds / base.seconds
    measured = f"{ratio:.2f} times the time ({ours.seconds:.3g} s, {base.seconds:.3g} s)"
    return Row(what, measured, f"at most {at_most}", ratio <= at_most)


def memory_ratio(what: str, ours: Cost, base: Cost, at_most: float) -> Row:
    ratio = ours.megabytes / base.megabytes
    measured = f"{ratio:.2f} times the memory ({ours.megabytes:,.0f} MB, {base.megabytes:,.0f} MB)"
    return Row(what, measured, f"at most {at_most:.3g}", ratio <= at_most)


def memory_cap(what: str, ours: Cost, megabytes: int) -> Row:
    measured = f"{ours.megabytes:,.0f} MB, in {ours.seconds:.3g} s"
    return Row(what, measured, f"under {megabytes} MB", ours.megabytes < megabytes)
