"""What ran: eager ops and function calls, and the traces of graphs.

An Execution is written after its traces, so a call owns those up to its own time.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from tfpbtool.encoding.binary.columns import as_array, take_after_markers
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.records import tfrecord
from tfpbtool.kinds.debug import finiteness
from tfpbtool.kinds.debug.runs import NO_EVENT, Run
from tfpbtool.schema.dtypes import get_dtype_name
from tfpbtool.schema.generated.debug_event_pb2 import (
    FULL_TENSOR,
    DebugEvent,
    Execution,
    GraphExecutionTrace,
)
from tfpbtool.schema.generated.debug_view_pb2 import TraceNames, TraceValues
from tfpbtool.schema.generated.types_pb2 import DT_DOUBLE
from tfpbtool.schema.tensors import from_content

_FUNCTION = re.compile(r"__(?:inference|forward|backward)_(.*?)(?:_\d+)?", re.S)

SUFFIX = "graph_execution_traces"

# The graph's id, the op's name and the output slot.
TraceKey = tuple[str, str, int]

_NO_SLOT = -1
_MARKER = DebugEvent(graph_execution_trace={"output_slot": _NO_SLOT}).SerializeToString()

UNFINISHED = float("inf")  # the time of a call that has no Execution


@lru_cache(1024)
def get_function_name(op_type: str) -> str | None:
    """The Python function's name, if this op type is a call of one."""
    match = _FUNCTION.fullmatch(op_type)
    return match[1] if match else None


class Executed(NamedTuple):
    """One eager op or call. `call` counts from 1 among the surviving ones of its op type,
    or of its Python function through all retraces."""

    position: int
    call: int
    time: float
    record: Execution

    @property
    def function(self) -> str | None:
        """The function's name, or None for an eager op."""
        record = self.record
        return get_function_name(record.op_type) or (record.op_type if record.graph_id else None)

    @property
    def frame_ids(self) -> list[str]:
        return list(self.record.code_location.stack_frame_ids)

    def list_kinds(self) -> list[int]:
        """The kind of each recorded output."""
        mode = self.record.tensor_debug_mode
        return [finiteness.classify(mode, tensor) for tensor in self.record.tensor_protos]

    def find_slot(self, index: int) -> int | None:
        """The slot of a recorded output, or None if some were left out, which hides the slots."""
        return (
            index if len(self.record.tensor_protos) == len(self.record.output_tensor_ids) else None
        )

    def describe(self, index: int) -> str:
        return finiteness.describe(self.record.tensor_debug_mode, self.record.tensor_protos[index])


def read_executions(run: Run) -> Iterator[Executed]:
    calls = Counter[tuple[str | None, str | None]]()
    for position, event in run.read_indexed_events("execution"):
        if event.HasField("execution"):
            record = event.execution
            function = get_function_name(record.op_type)
            key = (function, None) if function else (None, record.op_type)
            calls[key] += 1
            yield Executed(position, calls[key], event.wall_time, record)


@dataclass
class Traces:
    """Records that follow one another in the file from `offset`, with a column for each fact."""

    offset: int
    payloads: list[bytes]
    times: NDArray[np.float64]
    kinds: NDArray[np.int8]
    tensor_ids: NDArray[np.float64] | None = None  # only summaries hold them

    @cached_property
    def keys(self) -> list[TraceKey]:
        """Which tensor each record is of."""
        return _read_keys_by_column(self.payloads) or [get_key(_trace(p)) for p in self.payloads]

    @cached_property
    def latest(self) -> NDArray[np.float64]:
        """The running maximum of the times. Ops run in parallel, so their own do not rise."""
        return np.maximum.accumulate(np.nan_to_num(self.times))

    def trace(self, index: int) -> GraphExecutionTrace:
        return _trace(self.payloads[index])

    @cached_property
    def offsets(self) -> NDArray[np.int64]:
        """Where in the file each record starts."""
        lengths = np.fromiter(map(len, self.payloads), np.int64) + tfrecord.OVERHEAD
        return self.offset + np.cumsum(lengths) - lengths


def get_key(trace: GraphExecutionTrace) -> TraceKey:
    return trace.tfdbg_context_id, trace.op_name, trace.output_slot


def _trace(payload: bytes) -> GraphExecutionTrace:
    try:
        return DebugEvent.FromString(payload).graph_execution_trace
    except (DecodeError, UnicodeDecodeError):  # in a field that the columns pass over
        return DebugEvent().graph_execution_trace


def read_traces(
    run: Run, batches: Iterable[tfrecord.RecordBatch | Damage] | None = None
) -> Iterator[Traces]:
    """All of a run's traces, or those in `batches`."""
    for batch in run.read_batches(SUFFIX) if batches is None else batches:
        if isinstance(batch, tfrecord.RecordBatch):
            yield read_by_column(batch) or read_one_by_one(run, batch)
    if batches is None:
        run.note_parsed(SUFFIX)


def read_traces_from(run: Run, offset: int) -> Iterator[Traces]:
    """The traces from a byte offset on, for a second look at one call."""
    return read_traces(
        run, tfrecord.split_batches(run.files[SUFFIX].read_chunks_from(offset, 1 << 16), None)
    )


def read_one_by_one(run: Run, batch: tfrecord.RecordBatch) -> Traces:
    """The plain reader, to which `read_by_column` must be equal."""
    times, kinds = [], []
    for record in batch.iter_records():
        try:
            event = DebugEvent.FromString(record.payload)
        except (DecodeError, UnicodeDecodeError):
            run.note_damage(SUFFIX, Damage(record.offset, record.length, NO_EVENT))
            event = DebugEvent()
        trace = event.graph_execution_trace
        times.append(event.wall_time)
        kinds.append(finiteness.classify(trace.tensor_debug_mode, trace.tensor_proto))
    return Traces(*batch, np.array(times, np.float64), np.array(kinds, np.int8))


def read_by_column(batch: tfrecord.RecordBatch) -> Traces | None:
    """The batch read as columns, or None unless each has one entry for every record."""
    try:
        columns = TraceValues.FromString(b"".join(batch.payloads))
    except DecodeError:
        return None
    trace, count = columns.graph_execution_trace, len(batch.payloads)
    modes = as_array(trace.tensor_debug_mode)
    if len(columns.wall_time) != count or len(modes) != count or (modes != modes[0]).any():
        return None
    mode, times = int(modes[0]), as_array(columns.wall_time, np.float64)
    if mode not in (*finiteness.SUMMARIES, FULL_TENSOR):
        return Traces(*batch, times, np.full(count, finiteness.NO_VALUE, np.int8))
    contents, dtypes = trace.tensor_proto.tensor_content[:], as_array(trace.tensor_proto.dtype)
    if len(contents) != count or len(dtypes) != count:
        return None
    if mode == FULL_TENSOR:
        kinds = _classify_values(contents, dtypes)
        return None if kinds is None else Traces(*batch, times, kinds)
    length = finiteness.SUMMARIES[mode][0]
    if (dtypes != DT_DOUBLE).any() or set(map(len, contents)) != {8 * length}:
        return None
    summaries = np.frombuffer(b"".join(contents), "<f8").reshape(-1, length)
    return Traces(*batch, times, finiteness.classify_summaries(mode, summaries), summaries[:, 0])


def _classify_values(contents: list[bytes], dtypes: NDArray[np.int64]) -> NDArray[np.int8] | None:
    kinds = np.zeros(len(contents), np.int8)
    for dtype in set(dtypes.tolist()):
        if (name := get_dtype_name(dtype)) in finiteness.INEXACT:
            rows = np.flatnonzero(dtypes == dtype)
            chosen = [contents[row] for row in rows.tolist()]
            sizes, odd = np.divmod(
                np.fromiter(map(len, chosen), np.int64), finiteness.INEXACT[name]
            )
            if odd.any() or not sizes.all():
                return None
            elements = finiteness.classify_elements(from_content(b"".join(chosen), name))
            kinds[rows] = np.bitwise_or.reduceat(elements, np.cumsum(sizes) - sizes)
    return kinds


def _read_keys_by_column(payloads: list[bytes]) -> list[TraceKey] | None:
    try:
        names = TraceNames.FromString(_MARKER.join([b"", *payloads, b""])).graph_execution_trace
    except (DecodeError, UnicodeDecodeError):
        return None
    slots = take_after_markers(as_array(names.output_slot), _NO_SLOT, len(payloads))
    if slots is None or not len(names.tfdbg_context_id) == len(names.op_name) == len(payloads):
        return None
    return list(zip(names.tfdbg_context_id[:], names.op_name[:], slots.tolist(), strict=True))


class Stretch(NamedTuple):
    """The records of a batch from `start` up to `stop`."""

    traces: Traces
    start: int
    stop: int


class TraceCursor:
    """Hands out a run's traces call by call, in one pass."""

    def __init__(self, batches: Iterator[Traces]) -> None:
        self._batches = batches
        self._batch: Traces | None = None
        self._start = 0

    def read_until(self, time: float) -> Iterator[Stretch]:
        """The traces of the call that ended at `time`. Calls must be asked for in order."""
        while batch := self._get_current():
            start = self._start
            stop = self._start = max(start, int(batch.latest.searchsorted(time, "right")))
            if stop > start:
                yield Stretch(batch, start, stop)
            if stop < len(batch.payloads):
                return

    def read_traces_until(self, time: float) -> Iterator[tuple[TraceKey, Traces, int]]:
        """Yield the traces of the call that ended at `time`: each one's tensor, batch and index
        there.
        """
        for traces, start, stop in self.read_until(time):
            for index in range(start, stop):
                yield traces.keys[index], traces, index

    def _get_current(self) -> Traces | None:
        if self._batch is None or self._start == len(self._batch.payloads):
            self._batch = next(self._batches, None)
            self._start = 0
        return self._batch
