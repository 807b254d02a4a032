"""Handing each call its traces, in one pass over both files.

An Execution is written after its traces, so a call owns those up to its own time.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tfpbtool.debug.health import FINITE, NO_VALUE
from tfpbtool.debug.runs import Run
from tfpbtool.debug.traces import Key, Traces, read_traces

_NOT_BAD = np.array([FINITE, NO_VALUE], np.int8).tobytes()


class CallTraces(NamedTuple):
    """Sorted by tensor. Ops run in parallel, so only the order of one op's traces has meaning."""

    offset: int
    ids: bytes
    kinds: bytes

    @property
    def any_bad(self) -> bool:
        return bool(self.kinds.translate(None, _NOT_BAD))


@dataclass
class _Batch:
    traces: Traces
    latest: NDArray[np.float64]  # the running maximum of the times
    bad_before: NDArray[np.int64]
    offsets: NDArray[np.int64] | None = None
    ids: NDArray[np.int32] | None = None


class _Piece(NamedTuple):
    offset: int
    ids: NDArray[np.int32]
    kinds: NDArray[np.int8]


class Timeline:
    def __init__(self, run: Run) -> None:
        self._batches = read_traces(run)
        self._batch: _Batch | None = None
        self._start = 0
        self._ids: dict[Key, int] = defaultdict(count().__next__)
        self.traces = 0
        self.has_values = False

    @property
    def keys(self) -> list[Key]:
        """Each tensor that was named so far, by its id."""
        return list(self._ids)

    def take(self, until: float, needed: bool) -> tuple[int, CallTraces | None]:
        """How many traces there are up to a time, and if `needed` or one is bad, which."""
        spans: list[tuple[_Batch, int, int] | _Piece] = []
        taken = 0
        while batch := self._current():
            start, size = self._start, len(batch.latest)
            stop = self._start = max(start, int(batch.latest.searchsorted(until, "right")))
            needed = needed or batch.bad_before[stop] > batch.bad_before[start]
            taken += stop - start
            if stop > start:
                spans.append((batch, start, stop))
            if len(spans) > 2:  # a very long call must not keep all of its records in memory
                spans[-3] = self._piece(spans[-3])
            if stop < size:
                break
        return taken, self._sorted(
            [self._piece(span) for span in spans]
        ) if needed and taken else None

    def _current(self) -> _Batch | None:
        if self._batch is None or self._start == len(self._batch.latest):
            if (traces := next(self._batches, None)) is None:
                return None
            latest = np.maximum.accumulate(np.nan_to_num(traces.times))
            bad_before = np.concatenate([[0], np.cumsum(traces.kinds > 0)])
            self._batch, self._start = _Batch(traces, latest, bad_before), 0
            self.traces += len(latest)
            self.has_values = self.has_values or bool((traces.kinds >= 0).any())
        return self._batch

    def _piece(self, span: tuple[_Batch, int, int] | _Piece) -> _Piece:
        if isinstance(span, _Piece):
            return span
        batch, start, stop = span
        if batch.ids is None or batch.offsets is None:
            keys = batch.traces.tensors()
            batch.ids = np.fromiter(map(self._ids.__getitem__, keys), np.int32, len(keys))
            batch.offsets = batch.traces.offsets()
        return _Piece(
            int(batch.offsets[start]), batch.ids[start:stop], batch.traces.kinds[start:stop]
        )

    def _sorted(self, pieces: list[_Piece]) -> CallTraces:
        ids = np.concatenate([piece.ids for piece in pieces])
        kinds = np.concatenate([piece.kinds for piece in pieces])
        order = ids.argsort(kind="stable")
        return CallTraces(pieces[0].offset, ids[order].tobytes(), kinds[order].tobytes())

    def by_tensor(self, traces: CallTraces) -> dict[Key, list[int]]:
        """The kinds that each tensor had, one for each time that its op ran."""
        keys, found = self.keys, defaultdict(list)
        ids, kinds = np.frombuffer(traces.ids, np.int32), np.frombuffer(traces.kinds, np.int8)
        for tensor_id, kind in zip(ids.tolist(), kinds.tolist(), strict=True):
            found[keys[tensor_id]].append(kind)
        return dict(found)
