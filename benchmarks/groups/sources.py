"""`sourcefile` and `debug-meta` on ten times the files, lines or runs."""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from inputs import PROGRAMS, ROOT, Inputs
from measure import Cost, Row, memory_cap, once, tfpbtool, time_ratio

# What grows: the runs, files and lines of the usual dump, and of the big one.
SHAPES = {
    "files": ((1, 300, 100), (1, 3000, 100)),
    "lines": ((1, 3, 2000), (1, 3, 20000)),
    "runs": ((30, 10, 100), (300, 10, 100)),
}
MAX_SECONDS = 5
COPIES = 300


def made_dump(inputs: Inputs, shape: tuple[int, ...], root: str, word: str) -> Path:
    sizes = list(map(str, shape))
    program = [sys.executable, PROGRAMS / "many_sources.py"]
    return inputs.made(
        "-".join(["sources", *sizes, root, word]),
        lambda out: subprocess.run([*program, out, *sizes, f"/{root}", word], check=True),
    )


def many_copies(inputs: Inputs) -> Path:
    """A real run in the folders of many workers: the corpus's `grad_sqrt`, or one as big."""
    corpus = os.environ.get("TFPBTOOL_SAMPLES")
    run = (
        Path(corpus, "debug/dumps/grad_sqrt") if corpus else ROOT / "tests/samples/debug/mask_only"
    )

    def make(out: Path) -> None:
        for worker in range(COPIES):
            (out / f"worker-{worker}").mkdir(parents=True)
            for file in run.iterdir():
                shutil.copyfile(file, out / f"worker-{worker}" / file.name)

    return inputs.made(f"{run.name}-{COPIES}-copies", make)


def costs(inputs: Inputs, shape: tuple[int, ...]) -> dict[str, Cost]:
    dump, changed = (made_dump(inputs, shape, "srv", word) for word in ("old", "new"))
    moved = made_dump(inputs, shape, "home", "old")
    with tempfile.TemporaryDirectory() as scratch:
        tree, copy = Path(scratch, "tree"), Path(scratch, "copy")
        shutil.copytree(dump, copy)
        edit = ["--all", "-i"]
        commands = {
            "sourcefile list": (0, dump),
            "sourcefile show": (0, dump, "module_1.py"),
            "sourcefile grep": (0, dump, "old"),
            "sourcefile dump": (0, dump, tree),
            "sourcefile diff --root": (0, dump, "--root", tree / "trainer"),
            "sourcefile dump --force": (0, changed, tree, "--force"),
            "sourcefile diff of a moved program": (0, dump, moved),
            "sourcefile diff with every file changed": (1, dump, changed),
            "sourcefile set": (0, copy, "module_1.py", "--line", "1", "pass", *edit),
            "debug-meta show": (0, dump),
            "debug-meta check": (0, dump, "--tensorflow", ">=2.15"),
            "debug-meta set": (0, copy, "--run-id", "cafe", *edit),
        }
        return {
            name: once(tfpbtool(*name.split()[:2], *arguments), exit_code)
            for name, (exit_code, *arguments) in commands.items()
        }


def rows(inputs: Inputs) -> Iterator[Row]:
    for name, *arguments in (["list"], ["grep", "import"]):
        cost = once(tfpbtool("sourcefile", name, many_copies(inputs), *arguments))
        yield memory_cap(f"`sourcefile {name}`, {COPIES} copies of a run", cost, 200)
    for grown, shapes in SHAPES.items():
        usual, big = (costs(inputs, shape) for shape in shapes)
        for name, cost in big.items():
            yield time_ratio(f"`{name}`, ten times the {grown}", cost, usual[name], 10)
            if grown == "files" and "diff" in name:
                measured, target = f"{cost.seconds:.3g} s", f"under {MAX_SECONDS} s"
                yield Row("the same, on 3,000 files", measured, target, cost.seconds < MAX_SECONDS)
