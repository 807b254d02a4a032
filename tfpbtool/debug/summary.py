"""A run at a glance."""

from collections import Counter
from typing import Any

from tfpbtool.debug.executions import read_executions
from tfpbtool.debug.graphs import read_graphs
from tfpbtool.debug.metadata import Metadata
from tfpbtool.debug.runs import Run
from tfpbtool.debug.traces import Key, read_traces
from tfpbtool.files.layout import DUMP_SUFFIXES
from tfpbtool.schema.generated.debug_event_pb2 import TensorDebugMode

_BUSIEST = 5


def summarise(run: Run) -> dict[str, Any]:
    metadata, graphs = Metadata.of(run.name, run.metadata_event), read_graphs(run)
    modes, ops, tensors = Counter[int](), Counter[str](), Counter[Key]()
    for executed in read_executions(run):
        modes[executed.record.tensor_debug_mode] += 1
        ops[executed.function or executed.record.op_type] += 1
    for traces in read_traces(run):
        modes[traces.trace(0).tensor_debug_mode] += len(traces.payloads)
        tensors.update(traces.tensors())
    for (graph_id, name, _), count in tensors.items():
        ops[graphs[graph_id].op(name).type] += count
    names = {number: name for name, number in TensorDebugMode.items()}
    counts = {suffix: run.count(suffix) for suffix in DUMP_SUFFIXES[1:]}
    return {
        "run": run.name,
        "tensorflow_version": metadata.tensorflow_version,
        "mode": next((names.get(mode, str(mode)) for mode, _ in modes.most_common() if mode), None),
        "counts": counts,
        "damage": [fault._asdict() for fault in run.faults],
        "busiest_ops": [{"op_type": op, "count": count} for op, count in ops.most_common(_BUSIEST)],
    }
