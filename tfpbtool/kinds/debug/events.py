"""Eager and graph events as one stream, in the order of time."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from sys import intern
from typing import Literal, NamedTuple

import numpy as np

from tfpbtool.errors import warn
from tfpbtool.files.compression import Chunk
from tfpbtool.files.source import Source
from tfpbtool.kinds.debug import finiteness
from tfpbtool.kinds.debug.calls import read_stretches_by_call
from tfpbtool.kinds.debug.executions import read_executions
from tfpbtool.kinds.debug.graphs import Graphs, guess_type, read_graphs
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.schema.generated.debug_event_pb2 import NO_TENSOR, SHAPE

_MAX_OPEN_RUNS = 8  # more are read in small pieces, to spare descriptors and memory
_SIP_BYTES = 1 << 15


class Event(NamedTuple):
    """One execution of an op. `bad` is None where no value is recorded.

    `call` is None for a graph op outside any finished call, as in tf.data.
    """

    run: str
    wall_time: float
    kind: Literal["eager", "call", "graph"]
    op_type: str
    op_name: str
    bad: bool | None
    value: str
    call: int | None


class EventFilter(NamedTuple):
    """Which events to list.

    `pattern` is searched in an op's type and name.
    """

    pattern: re.Pattern[str]
    only_bad: bool
    call: int | None

    def matches(self, *names: str) -> bool:
        return any(map(self.pattern.search, names))


class EventList(NamedTuple):
    """The events that `debug events` prints, which are read as they are used."""

    events: Iterator[Event]
    run_count: int


def list_events(runs: Sequence[Run], wanted: EventFilter, limit: int | None) -> EventList:
    """The events that pass the filter. They are read as they are used."""
    if len(runs) > _MAX_OPEN_RUNS:  # all are read at once
        runs = [replace(run, chunks_of=_read_in_sips) for run in runs]
    streams = [read(run, wanted) for run in runs for read in (_list_traces, _list_executions)]
    merged = heapq.merge(*streams, key=lambda event: event.wall_time)
    return EventList(islice(merged, limit), len(runs))


def _read_in_sips(source: Source) -> Iterator[Chunk]:
    """The content in small pieces. A file that can be sought in is not kept open between them."""
    if source.size is None:
        yield from source.read_chunks_and_breaks(_SIP_BYTES)
        return
    for offset in range(0, source.size, _SIP_BYTES):
        yield next(source.read_chunks_from(offset, _SIP_BYTES), b"")


def _list_executions(run: Run, wanted: EventFilter) -> Iterator[Event]:
    for executed in read_executions(run):
        op_type, function = executed.record.op_type, executed.function
        name = function or op_type
        if wanted.call not in (None, executed.call) or not wanted.matches(op_type, name):
            continue
        kinds = executed.list_kinds()
        bad = finiteness.is_bad(max(kinds, default=finiteness.NO_VALUE))
        if wanted.only_bad and executed.record.tensor_debug_mode in (NO_TENSOR, SHAPE):
            warn(f"{run.name} was recorded in a mode without values, so none can show as bad")
        if bad or not wanted.only_bad:
            value = "; ".join(map(executed.describe, range(len(kinds))))
            kind: Literal["call", "eager"] = "call" if function else "eager"
            yield Event(run.name, executed.time, kind, op_type, name, bad, value, executed.call)


def _list_traces(run: Run, wanted: EventFilter) -> Iterator[Event]:
    op_types, in_dataset = _outline_graphs(read_graphs(run))
    for call, (traces, start, stop) in read_stretches_by_call(run):
        if wanted.call not in (None, call.number):
            continue
        least_kind = finiteness.FINITE + 1 if wanted.only_bad else finiteness.NO_VALUE
        for index in (start + np.flatnonzero(traces.kinds[start:stop] >= least_kind)).tolist():
            graph_id, name, slot = traces.keys[index]
            op_type = op_types.get(graph_id, {}).get(name) or guess_type(name)
            number = None if graph_id in in_dataset else call.number
            if wanted.call in (None, number) and wanted.matches(op_type, name):
                trace, bad = traces.trace(index), finiteness.is_bad(int(traces.kinds[index]))
                value = finiteness.describe(trace.tensor_debug_mode, trace.tensor_proto)
                name = f"{name}:{slot}" if slot else name
                time = float(traces.times[index])
                yield Event(run.name, time, "graph", op_type, name, bad, value, number)


def _outline_graphs(graphs: Graphs) -> tuple[dict[str, dict[str, str]], set[str]]:
    """The type of each graph's ops, and the graphs of tf.data. The workers of a job share names."""
    op_types = {
        graph.id: {intern(op.name): intern(op.type) for op in graph.ops.values()}
        for graph in graphs.values()
    }
    return op_types, {graph.id for graph in graphs.values() if graph.is_in_dataset}
