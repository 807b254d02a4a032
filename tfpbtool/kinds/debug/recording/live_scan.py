"""The scan of `nan`, fed with a run's records while they are still being written."""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from tfpbtool.encoding.records import tfrecord
from tfpbtool.encoding.records.tfrecord import RecordBatch
from tfpbtool.errors import Unreadable
from tfpbtool.files.checksum import read_length
from tfpbtool.files.source import CHUNK_BYTES
from tfpbtool.kinds.debug import executions
from tfpbtool.kinds.debug.executions import Executed, TraceCursor, read_executions
from tfpbtool.kinds.debug.graphs import read_graphs
from tfpbtool.kinds.debug.nan.scan import Scan
from tfpbtool.kinds.debug.nan.timeline import TraceTimeline
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.kinds.debug.types import SUFFIXES

_GRAPH_SHARE = 0.05  # of the time, at most, goes into linking graphs anew
_TENSOR_ID_LIMIT = 1 << 20  # later tensors are known by their names, which is slower


class GrowingFile(Iterator[tfrecord.RecordBatch]):
    """A record file that another process still writes.

    Its whole records, each once. When it has run dry, it can be asked again later.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._rest = b""  # the start of a record whose end is still to come
        self._offset = 0  # where that starts
        self.limit: int | None = None  # how far it may be read for now

    def __next__(self) -> tfrecord.RecordBatch:
        while (unread := self._count_unread()) > 0:
            missing = self._read_first_record_size() - len(self._rest)
            with self._path.open("rb", buffering=0) as file:
                file.seek(self._offset + len(self._rest))
                self._rest += file.read(min(unread, max(missing, CHUNK_BYTES)))
            if len(self._rest) >= self._read_first_record_size():
                return self._take()
        raise StopIteration

    def _count_unread(self) -> int:
        size = self._path.stat().st_size
        end = size if self.limit is None else min(size, self.limit)
        return end - self._offset - len(self._rest)

    def _read_first_record_size(self) -> int:
        return (read_length(self._rest[: tfrecord.HEADER]) or 0) + tfrecord.OVERHEAD

    def _take(self) -> tfrecord.RecordBatch:
        first = next(tfrecord.split_batches([self._rest], None))
        if not isinstance(first, tfrecord.RecordBatch):
            raise Unreadable(first.fault, file=str(self._path))
        batch = tfrecord.RecordBatch(self._offset, first.payloads)
        size = sum(map(len, batch.payloads)) + tfrecord.OVERHEAD * len(batch.payloads)
        self._rest = self._rest[size:]
        self._offset += size
        return batch


class _GrowingRun(Run):
    """A reader gets the executions that are new, and all graphs and stacks, which are kept."""

    def __init__(self, folder: Path) -> None:
        prefix = str(next(folder.glob("*.execution")).with_suffix(""))
        super().__init__(prefix, prefix)
        self.growing = {suffix: GrowingFile(Path(f"{prefix}.{suffix}")) for suffix in SUFFIXES}
        self.growing["execution"].limit = 0
        self._kept: dict[str, list[RecordBatch]] = defaultdict(list)

    def read_batches(self, suffix: str) -> Iterator[RecordBatch]:
        if suffix == "execution":
            return self.growing[suffix]
        return iter([] if suffix == executions.SUFFIX else self.get_kept(suffix))

    def get_kept(self, suffix: str) -> list[RecordBatch]:
        self._kept[suffix] += self.growing[suffix]
        return self._kept[suffix]


class LiveScan(Scan):
    """The scan of `debug nan`, fed with a run's records while they are being written.

    It starts empty. Its `steps` are right, but not their positions and call numbers.
    """

    def __init__(self, folder: Path) -> None:
        run = self._run = _GrowingRun(folder)
        super().__init__(run)
        self.timeline = TraceTimeline(run, _TENSOR_ID_LIMIT)
        # Unlike a generator, `map` goes on after its source has run dry.
        self.timeline._cursor = TraceCursor(map(self._as_traces, run.growing[executions.SUFFIX]))
        self._linked_batches = 0
        self._next_linking = 0.0

    def read_on(self, flushed_bytes: int) -> Iterator[Executed]:
        """Scan the new executions, and give each once it is scanned."""
        if self._link_new_graphs():
            self._run.growing["execution"].limit = flushed_bytes
            for executed in read_executions(self.run):
                self._add(executed)
                yield executed

    def read_unfinished(self) -> None:
        """Scan the traces that no call has claimed, as if one had just ended."""
        if self._link_new_graphs():
            self._add_unfinished()

    def _as_traces(self, batch: RecordBatch) -> executions.Traces:
        return next(executions.read_traces(self.run, [batch]))

    def _link_new_graphs(self) -> bool:
        """False if that has to wait, as when a big model is still being traced."""
        batch_count = len(self._run.get_kept("graphs"))
        if batch_count == self._linked_batches:
            return True
        started = time.monotonic()
        if started < self._next_linking:
            return False
        self.graphs = read_graphs(self.run)
        self._linked_batches = batch_count
        self._next_linking = started + (time.monotonic() - started) / _GRAPH_SHARE
        return True
