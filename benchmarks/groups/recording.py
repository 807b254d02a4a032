"""What `debug record` costs, beside the same program run plainly."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from inputs import PROGRAMS, Inputs
from measure import Command, Cost, Row, median, once, tfpbtool, time_ratio

SHAPES = {
    "small": "2,000 steps of a small model",
    "wide": "30 steps of a wide model",
    "eager": "60 eager steps",
}
ROUNDS = 2


def recorded(program: Command, *options: str) -> tuple[Cost, int]:
    """The cost with the report, and the dump's size."""
    with tempfile.TemporaryDirectory() as folder:
        cost = once(tfpbtool("debug", "record", "-o", folder, *options, "--", *program))
        return cost, sum(file.stat().st_size for file in Path(folder).iterdir())


def measure(inputs: Inputs, shape: str, clock: Path) -> tuple[list[Cost], int]:
    """A plain run and its step, a recorded run and its step, and a run without the watch."""
    program: Command = [inputs.peer_python, PROGRAMS / "healthy_training.py", shape, clock]
    costs = [once(program), Cost(float(clock.read_text()), 0)]
    watched, size = recorded(program)
    costs += [watched, Cost(float(clock.read_text()), 0)]
    return [*costs, recorded(program, "--keep-going")[0]], size


def rows(inputs: Inputs) -> Iterator[Row]:
    for shape, words in SHAPES.items():
        with tempfile.TemporaryDirectory() as scratch:
            rounds = [measure(inputs, shape, Path(scratch, "step")) for _ in range(ROUNDS)]
        costs, sizes = zip(*rounds, strict=True)
        plain, plain_step, watched, step, unwatched = map(median, zip(*costs, strict=True))
        measured = time_ratio("", watched, plain, 0).measured + f", and {sizes[0] / 1e6:,.0f} MB"
        yield Row(f"`debug record`, {words}, against a plain run", measured, "", met=True)
        yield Row(
            "the CPU time of one step", time_ratio("", step, plain_step, 0).measured, "", met=True
        )
        yield time_ratio(
            "the whole, against `--keep-going`, which has no watch", watched, unwatched, 1.1
        )
