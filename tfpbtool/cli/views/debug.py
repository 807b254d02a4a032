"""Summaries of runs, and stacks."""

from collections.abc import Sequence

from tfpbtool.cli import report, terminal
from tfpbtool.debug.runs import Fault, Run
from tfpbtool.debug.stacks import Frame
from tfpbtool.debug.summary import summarise
from tfpbtool.errors import plural


def summary(runs: Sequence[Run]) -> None:
    rows = [summarise(run) for run in runs]
    if not terminal.is_fancy():
        report.rows(rows, [])
        return
    for number, row in enumerate(rows):
        terminal.say_lines([[]] * bool(number) + [[(row["run"], "bold")]])
        counts = {
            name.replace("_", " "): ("missing", "red") if count is None else f"{count:,}"
            for name, count in row["counts"].items()
        }
        busiest = ", ".join(f"{op['op_type']} {op['count']:,}" for op in row["busiest_ops"])
        faults = [Fault(**{**d, "file": "." + d["file"].rpartition(".")[2]}) for d in row["damage"]]
        report.facts(
            [
                ("TensorFlow", row["tensorflow_version"] or "unknown"),
                ("mode", row["mode"] or "unknown, since there are no events"),
                *counts.items(),
                ("busiest ops", busiest or "none"),
                *(
                    [("damage", (str(fault), "red")) for fault in faults[:10]]
                    or [("damage", ("none", ""))]
                ),
            ]
        )


def stack(frames: Sequence[Frame], with_libraries: bool) -> None:
    """As Python prints a traceback, with library frames folded away unless they are wanted."""
    folded = 0
    for frame in [*frames, None]:
        if frame and not (frame.user or with_libraries):
            folded += 1
            continue
        if folded:
            terminal.say((f"… {plural(folded, 'library frame')}", "dim"), indent=2)
            folded = 0
        if frame:
            place = f"{frame.file_path or 'an unrecorded file'}:{frame.line}"
            terminal.say(
                (place, "cyan" if frame.user else "dim"), f" in {frame.function}", indent=2
            )
            if frame.source:
                terminal.say(frame.source, indent=6)
