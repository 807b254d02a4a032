"""Handing a scan the traces of each call in turn, in a form that is quick to compare."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfpbtool.kinds.debug.calls import Strays, split_by_owner
from tfpbtool.kinds.debug.executions import TraceCursor, TraceKey, Traces, get_key, read_traces
from tfpbtool.kinds.debug.finiteness import FINITE, NO_VALUE
from tfpbtool.kinds.debug.runs import Run

_NOT_BAD = np.array([FINITE, NO_VALUE], np.int8).tobytes()


class CallTraces(NamedTuple):
    """The tensor id and kind of each trace of a call, sorted by tensor.

    Ops run in parallel, so only the order of one op's traces has meaning.
    """

    offset: int
    ids: bytes
    kinds: bytes

    @property
    def any_bad(self) -> bool:
        return bool(self.kinds.translate(None, _NOT_BAD))


@dataclass
class _Batch:
    """What is worked out once for a batch of traces."""

    traces: Traces
    bad_before: NDArray[np.int64]  # for each record, how many before it are bad
    ids: NDArray[np.int32]


class _TracePiece(NamedTuple):
    """The traces of a call that lie in one batch."""

    offset: int
    ids: NDArray[np.int32]
    kinds: NDArray[np.int8]


class TraceTimeline:
    """Gives each call's traces in turn, and counts all that it has passed."""

    def __init__(self, run: Run, tensor_id_limit: int = 0, strays: Strays | None = None) -> None:
        """Summaries with a tensor id below the limit are known by that, which beats their names."""
        self._cursor = TraceCursor(read_traces(run))
        self._strays = strays
        self._waiting: dict[float, list[_TracePiece]] = defaultdict(list)  # by their call's end
        self._batch: _Batch | None = None
        self._ids: dict[TraceKey, int] = {}
        self._by_tensor_id = np.full(tensor_id_limit, -1, np.int32)
        self._totals = Counter[int]()
        self.keys: list[TraceKey] = []  # each tensor that was traced so far, by its id
        self.traces = 0
        self.has_values = False
        self.mode = 0

    def count_totals(self) -> dict[TraceKey, int]:
        """How many traces each tensor has had."""
        return {self.keys[number]: total for number, total in self._totals.items()}

    def take(self, until: float, needed: bool) -> tuple[int, CallTraces | None]:
        """How many traces there are up to a time, and if `needed` or one is bad, which."""
        if self._strays:
            return self._take_own(until, self._strays)
        spans: list[tuple[_Batch, int, int] | _TracePiece] = []
        taken = 0
        for traces, start, stop in self._cursor.read_until(until):
            batch = self._prepare(traces)
            needed = needed or batch.bad_before[stop] > batch.bad_before[start]
            taken += stop - start
            spans.append((batch, start, stop))
            if len(spans) > 2:  # a very long call must not keep all of its records in memory
                spans[-3] = self._cut_piece(spans[-3])
        if not (needed and taken):
            return taken, None
        return taken, self._sort([self._cut_piece(span) for span in spans])

    def _take_own(self, until: float, strays: Strays) -> tuple[int, CallTraces | None]:
        """Take a call's traces, and put those of other threads' calls aside."""
        for stretch in self._cursor.read_until(until):
            for owner, (traces, start, stop) in split_by_owner(stretch, strays):
                piece = self._cut_piece((self._prepare(traces), start, stop))
                self._waiting[owner.time if owner else until].append(piece)
        pieces = self._waiting.pop(until, [])
        return sum(len(piece.ids) for piece in pieces), self._sort(pieces) if pieces else None

    def _prepare(self, traces: Traces) -> _Batch:
        if self._batch is None or self._batch.traces is not traces:
            bad_before = np.concatenate([[0], np.cumsum(traces.kinds > 0)])
            self._batch = _Batch(traces, bad_before, self._get_ids(traces))
            numbers, counts = np.unique(self._batch.ids, return_counts=True)
            self._totals.update(dict(zip(numbers.tolist(), counts.tolist(), strict=True)))
            self.mode = self.mode or traces.trace(0).tensor_debug_mode
            self.traces += len(traces.payloads)
            self.has_values = self.has_values or bool((traces.kinds >= 0).any())
        return self._batch

    def _get_ids(self, traces: Traces) -> NDArray[np.int32]:
        given = traces.tensor_ids
        if given is None or not ((given > 0) & (given < len(self._by_tensor_id))).all():
            for key in dict.fromkeys(traces.keys):
                self._get_id(key)
            return np.fromiter(map(self._ids.__getitem__, traces.keys), np.int32, len(traces.keys))
        tensor_ids = given.astype(np.intp)
        for index in np.flatnonzero(self._by_tensor_id[tensor_ids] < 0).tolist():
            if self._by_tensor_id[tensor_ids[index]] < 0:
                self._by_tensor_id[tensor_ids[index]] = self._get_id(get_key(traces.trace(index)))
        return self._by_tensor_id[tensor_ids]

    def _get_id(self, key: TraceKey) -> int:
        if key not in self._ids:
            self._ids[key] = len(self.keys)
            self.keys.append(key)
        return self._ids[key]

    def _cut_piece(self, span: tuple[_Batch, int, int] | _TracePiece) -> _TracePiece:
        if isinstance(span, _TracePiece):
            return span
        batch, start, stop = span
        return _TracePiece(
            int(batch.traces.offsets[start]), batch.ids[start:stop], batch.traces.kinds[start:stop]
        )

    def _sort(self, pieces: list[_TracePiece]) -> CallTraces:
        ids = np.concatenate([piece.ids for piece in pieces])
        kinds = np.concatenate([piece.kinds for piece in pieces])
        order = ids.argsort(kind="stable")
        return CallTraces(pieces[0].offset, ids[order].tobytes(), kinds[order].tobytes())

    def group_by_tensor(self, traces: CallTraces) -> dict[TraceKey, list[int]]:
        """The kinds that each tensor had, one for each time that its op ran."""
        keys, found = self.keys, defaultdict(list)
        ids, kinds = np.frombuffer(traces.ids, np.int32), np.frombuffer(traces.kinds, np.int8)
        for tensor_id, kind in zip(ids.tolist(), kinds.tolist(), strict=True):
            found[keys[tensor_id]].append(kind)
        return dict(found)
