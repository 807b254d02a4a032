"""A run at a glance."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from tfpbtool.kinds.debug.executions import TraceKey, read_executions, read_traces
from tfpbtool.kinds.debug.graphs import read_graphs
from tfpbtool.kinds.debug.metadata import Metadata
from tfpbtool.kinds.debug.runs import Fault, Run
from tfpbtool.kinds.debug.types import SUFFIXES
from tfpbtool.schema.generated.debug_event_pb2 import TensorDebugMode

_BUSIEST = 5


class RunSummary(NamedTuple):
    """One run at a glance.

    `counts` are intact records by file suffix, and None for a missing file.
    """

    run: str
    tensorflow_version: str | None
    mode: str | None
    counts: dict[str, int | None]
    damage: list[Fault]
    busiest_ops: list[tuple[str, int]]

    def as_dict(self) -> dict[str, object]:
        return {
            "run": self.run,
            "tensorflow_version": self.tensorflow_version,
            "mode": self.mode,
            "counts": self.counts,
            "damage": [fault._asdict() for fault in self.damage],
            "busiest_ops": [{"op_type": op, "count": count} for op, count in self.busiest_ops],
        }


class DumpSummary(NamedTuple):
    """Each run of a dump at a glance."""

    runs: list[RunSummary]


def summarise(runs: Sequence[Run]) -> DumpSummary:
    return DumpSummary([_summarise_run(run) for run in runs])


def _summarise_run(run: Run) -> RunSummary:
    version = Metadata.of(run.name, run.metadata_event).tensorflow_version
    graphs = read_graphs(run)
    modes = Counter[int]()
    ops = Counter[str]()
    tensors = Counter[TraceKey]()
    for executed in read_executions(run):
        modes[executed.record.tensor_debug_mode] += 1
        ops[executed.function or executed.record.op_type] += 1
    for traces in read_traces(run):
        modes[traces.trace(0).tensor_debug_mode] += len(traces.payloads)
        tensors.update(traces.keys)
    for (graph_id, name, _), count in tensors.items():
        ops[graphs[graph_id].get_op(name).type] += count
    names = {number: name for name, number in TensorDebugMode.items()}
    mode = next((names.get(mode, str(mode)) for mode, _ in modes.most_common() if mode), None)
    counts = {suffix: run.count(suffix) for suffix in SUFFIXES[1:]}
    return RunSummary(run.name, version, mode, counts, run.find_faults(), ops.most_common(_BUSIEST))
