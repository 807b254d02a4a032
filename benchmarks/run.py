"""Measure speed and memory beside the peers, print a table, and exit 1 if a target is missed."""

import argparse
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from inputs import HERE, Inputs
from measure import (
    Row,
    faster,
    median,
    medians,
    memory_cap,
    memory_ratio,
    once,
    tfpbtool,
    time_ratio,
)

PEERS, ROOT = HERE / "peers", HERE.parent
IMPORTS = """
import click, rich.console, rich.table
from google.protobuf import descriptor_pool, text_format
"""


def cluster(inputs: Inputs) -> Iterator[Row]:
    small = ROOT / "examples" / "cluster.pb"
    show = tfpbtool("cluster", "show", small)
    ours, imports = medians(show, [sys.executable, "-c", IMPORTS], rounds=21)
    beside, peer = medians(show, [inputs.peer_python, PEERS / "print_cluster.py", small])
    yield time_ratio("`cluster show`, against only importing its libraries", ours, imports, 1.3)
    yield faster("`cluster show`, against TensorFlow", beside, peer, 25)
    for command in ("check", "show"):
        for suffix in (".json", ".pb"):
            sizes = (inputs.cluster(tasks, suffix) for tasks in (6, 10_000, 100_000))
            few, many, most = medians(*(tfpbtool("cluster", command, file) for file in sizes))
            yield time_ratio(f"`cluster {command}`, 10,000 tasks against 6, {suffix}", many, few, 4)
            yield time_ratio(
                f"`cluster {command}`, 100,000 against 10,000, {suffix}", most, many, 12
            )


def model(inputs: Inputs) -> Iterator[Row]:
    folder, scratch = inputs.model(), inputs.folder / "scratch.pb"
    shutil.copyfile(folder / "saved_model.pb", scratch)
    path = "meta_graphs[0].graph_def.library.function[200].arg_attr[0].attr[_note].s"
    argument = ["--function", _a_function(scratch), "--arg", "0"]
    # The two edits write different values, so that each run changes the file.
    peer, listed, noted, edited = medians(
        [
            inputs.peer_python.with_name("saved_model_cli"),
            "show",
            "--dir",
            folder,
            "--tag_set",
            "serve",
        ],
        tfpbtool("arg-attrs", "list", folder, "--json"),
        tfpbtool("arg-attrs", "set", scratch, "_note", "--string", "a", *argument, "-i"),
        tfpbtool("set", scratch, f"{path}=b", "-i"),
        rounds=9,
    )
    ours_by_name = {
        "`arg-attrs list --json`": listed,
        "`arg-attrs set -i`": noted,
        "`set -i`": edited,
    }
    for what, ours in ours_by_name.items():
        yield faster(f"{what}, against `saved_model_cli show`", ours, peer, 15)
        yield memory_ratio("the same", ours, peer, 1 / 3)
    (tenfold,) = medians(tfpbtool("arg-attrs", "list", inputs.tenfold(folder), "--json"), rounds=1)
    yield time_ratio("`arg-attrs list --json`, ten times the model", tenfold, listed, 10)
    yield memory_ratio("the same", tenfold, listed, 10)


def _a_function(model: Path) -> str:
    command = tfpbtool(
        "get", model, "meta_graphs[0].graph_def.library.function[200].signature.name"
    )
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def dump(inputs: Inputs) -> Iterator[Row]:
    shapes = [
        ("long", "bad in the last step", 1, 30),
        ("mask", "a mask in every step", 0, 20),
        ("early", "bad early, and ever after", 1, 20),
    ]
    for shape, words, exit_code, target in shapes:
        folder = inputs.dump(shape)
        nan = tfpbtool("debug", "nan", folder)
        before = [once(nan, exit_code) for _ in range(4)][1:]
        peer = once([inputs.peer_python, PEERS / "first_nan.py", folder])
        ours = median([*before, *(once(nan, exit_code) for _ in range(3))])
        yield faster(f"`debug nan`, {words}, against DebugDataReader", ours, peer, target)
        yield memory_cap(f"the same; the peer takes {peer.megabytes:,.0f} MB", ours, 150)
        if shape == "long":
            (big,) = medians(
                tfpbtool("debug", "nan", inputs.tenfold(folder)), rounds=1, exit_code=1
            )
            yield time_ratio("`debug nan`, ten times that dump", big, ours, 10)
            yield memory_ratio("the same", big, ours, 1.5)


def profile(inputs: Inputs) -> Iterator[Row]:
    file, scratch = inputs.profile(), inputs.folder / "scratch"
    listed, top = medians(tfpbtool("resource", "list", file), tfpbtool("profile", "top", file))
    xprof = [inputs.peer_python, PEERS / "read_profile.py"]
    counts, totals = once([*xprof, "counts", file]), once([*xprof, "totals", file])
    yield faster("`resource list`, against xprof's event counts", listed, counts, 10)
    yield memory_ratio("the same", listed, counts, 1 / 6)
    yield faster("`profile top`, against xprof's totals by name", top, totals, 8)
    for shortest in ("10us", "1ns"):
        trim = tfpbtool("profile", "trim", file, "--min-duration", shortest, "-o", f"{scratch}.pb")
        yield memory_cap(f"`profile trim --min-duration {shortest}`", once(trim), 600)
    export = tfpbtool("profile", "export", file, "-o", f"{scratch}.json")
    yield memory_cap("`profile export`", once(export), 600)
    sizes = (tfpbtool("resource", "list", each) for each in (inputs.tenfold(file), file))
    big, listed = medians(*sizes, rounds=3)
    yield time_ratio("`resource list`, ten times the profile", big, listed, 10)
    yield memory_ratio("the same", big, listed, 10)


def protoc(inputs: Inputs) -> Iterator[Row]:
    """Where a peer wins."""
    # The wheel's `protoc` command is a Python launcher, so time the program behind it.
    program = next(Path(sys.prefix).glob("lib/*/site-packages/protoc/data/bin/protoc"))
    cases = [
        ("a small cluster", "ClusterDef", "cluster", ROOT / "examples" / "cluster.pb"),
        ("the 4 MB model", "SavedModel", "saved_model", inputs.model() / "saved_model.pb"),
    ]
    for words, name, schema, file in cases:
        script = f'exec "$0" -I"$1" --decode=tensorflow.{name} {schema}.proto < "$2"'
        decode = ["sh", "-c", script, program, ROOT / "protos", file]
        ours, peer = medians(tfpbtool("convert", file, "--to", "text"), decode)
        yield faster(f"`convert --to text` on {words}, against protoc", ours, peer, None)


GROUPS = {group.__name__: group for group in (cluster, model, dump, profile, protoc)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"some of: {', '.join(GROUPS)}")
    parser.add_argument("--peer-python", type=Path, required=True, help="has TensorFlow and xprof")
    parser.add_argument("--inputs", type=Path, default=HERE / "inputs", help="keeps the big files")
    arguments = parser.parse_args()
    inputs, missed = Inputs(arguments.inputs, arguments.peer_python.absolute()), False
    print("| What | Measured | Target |\n| --- | --- | --- |")
    for row in (row for name in arguments.groups or GROUPS for row in GROUPS[name](inputs)):
        print(
            f"| {row.what} | {row.measured} | {row.target}{'' if row.met else ', MISSED'} |",
            flush=True,
        )
        missed |= not row.met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
