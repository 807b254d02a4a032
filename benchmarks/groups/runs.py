"""`scalars` beside TensorBoard's reader, and `diagnose` beside the import of TensorFlow."""

from collections.abc import Iterator
from pathlib import Path

from inputs import PEERS, PROGRAMS, ROOT, Inputs
from measure import Row, faster, median, medians, memory_cap, once, tfpbtool, time_ratio


def rows(inputs: Inputs) -> Iterator[Row]:
    def make_run(steps: int, saves: int) -> Path:
        program = PROGRAMS / "long_run.py"
        return inputs.made(
            f"run-{steps}-{saves}", lambda to: inputs.run_peer(program, to, str(steps), str(saves))
        )

    short, long, saved_often = make_run(10_000, 20), make_run(100_000, 20), make_run(10_000, 200)
    peer, ours, tenth = medians(
        [inputs.peer_python, PEERS / "read_scalars.py", long / "logs"],
        tfpbtool("scalars", long, "--csv"),
        tfpbtool("scalars", short, "--csv"),
        rounds=1,
    )
    yield faster("`scalars --csv` on 500,000 values, against EventAccumulator", ours, peer, 8)
    yield memory_cap("the same", ours, 200)
    yield time_ratio("the same, against a tenth of the steps", ours, tenth, 12)

    importing = [inputs.peer_python, "-c", "import tensorflow"]
    diagnosing = tfpbtool("diagnose", ROOT / "examples" / "job")
    pairs = [(once(diagnosing, exit_code=1), once(importing)) for _ in range(3)]
    ours, peer = map(median, zip(*pairs, strict=True))
    yield faster("`diagnose examples/job`, against importing TensorFlow", ours, peer, 8)

    commands = (tfpbtool("diagnose", folder) for folder in (short, long, saved_often))
    base, by_steps, by_saves = medians(*commands, rounds=3, exit_code=1)
    yield time_ratio("`diagnose` on ten times the steps", by_steps, base, 12)
    yield time_ratio("`diagnose` on ten times the checkpoints", by_saves, base, 12)
