"""Which call each trace belongs to.

A call owns the traces up to its end. But where threads make calls side by side, one can end in the
middle of another, and the traces that the other has left so far are *strays*. No record names its
thread, so they are told by their graph.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from tfpbtool.kinds.debug.executions import (
    UNFINISHED,
    Stretch,
    TraceCursor,
    TraceKey,
    Traces,
    read_executions,
    read_traces,
)
from tfpbtool.kinds.debug.graphs import Graph, Graphs, read_graphs
from tfpbtool.kinds.debug.runs import Run


class Call(NamedTuple):
    """A call of a function, which ended at `time`. One that never did has no number or name."""

    number: int | None
    function: str | None
    time: float
    graph_id: str = ""


# The call that owns each stray trace, by the trace's offset in its file.
Strays = Mapping[int, Call]


def read_stretches_by_call(run: Run) -> Iterator[tuple[Call, Stretch]]:
    """All of a run's traces in the order of their file, each stretch with the call that owns it."""
    calls = _list_calls(run)
    called = {call.graph_id for call in calls}
    strays: Strays | None = None  # finding them takes two passes, which few runs need
    for call, stretch in _read_by_time(run, calls):
        if strays is None and _looks_mixed(stretch, call, called):
            strays = find_strays(run, read_graphs(run))
        for owner, part in split_by_owner(stretch, strays or {}):
            yield owner or call, part


def read_traces_by_call(run: Run) -> Iterator[tuple[Call, TraceKey, Traces, int]]:
    """Yield each trace with its call, its tensor, its batch, and its index there."""
    for call, (traces, start, stop) in read_stretches_by_call(run):
        for index, key in enumerate(traces.keys[start:stop], start):
            yield call, key, traces, index


def split_by_owner(stretch: Stretch, strays: Strays) -> Iterator[tuple[Call | None, Stretch]]:
    """The parts of a stretch, each with its owner if it is of strays."""
    if not strays:
        yield None, stretch
        return
    traces, start, stop = stretch
    for owner, part in groupby(map(strays.get, traces.offsets[start:stop].tolist())):
        end = start + len(list(part))
        yield owner, Stretch(traces, start, end)
        start = end


def _list_calls(run: Run) -> list[Call]:
    executions = read_executions(run)
    return [Call(e.call, e.function, e.time, e.record.graph_id) for e in executions if e.function]


def _read_by_time(run: Run, calls: Sequence[Call]) -> Iterator[tuple[Call, Stretch]]:
    cursor = TraceCursor(read_traces(run))
    for call in [*calls, Call(None, None, UNFINISHED)]:
        for stretch in cursor.read_until(call.time):
            yield call, stretch


def _looks_mixed(stretch: Stretch, call: Call, called: Container[str]) -> bool:
    """Whether it has a tensor of another called function, or one of its own twice."""
    traces, start, stop = stretch
    keys = [key for key in traces.keys[start:stop] if key[0] in called]
    return any(key[0] != call.graph_id for key in keys) or len(set(keys)) < len(keys)


def find_strays(run: Run, graphs: Graphs) -> Strays:
    """The traces that belong to a later call than the next to end."""
    calls = _list_calls(run)
    owners = _Owners(calls, _count_until_last_calls(run, calls), graphs)
    strays = {}
    for call, (traces, start, stop) in _read_by_time(run, calls) if owners.calls else ():
        offsets = traces.offsets[start:stop].tolist()
        for offset, key in zip(offsets, traces.keys[start:stop], strict=True):
            if (owner := owners.find(key, call)) is not call:
                strays[offset] = owner
    return strays


def _count_until_last_calls(run: Run, calls: Sequence[Call]) -> Counter[TraceKey]:
    """How many traces each tensor of a called graph has, up to the last call of that graph."""
    ends = {call.graph_id: call.time for call in calls}
    counts = Counter[TraceKey]()
    for call, (traces, start, stop) in _read_by_time(run, calls):
        counts.update(key for key in traces.keys[start:stop] if call.time <= ends.get(key[0], -1))
    return counts


class _Owners:
    """Finds the call of each trace in turn, for functions that ran only in their own calls.

    A function that another calls as well has more traces than calls, and those go by time.
    """

    def __init__(self, calls: Sequence[Call], counts: Counter[TraceKey], graphs: Graphs) -> None:
        by_graph: dict[str, list[Call]] = defaultdict(list)
        for call in calls:
            by_graph[call.graph_id].append(call)
        self._graphs = graphs
        self._once_a_call = {key for key, n in counts.items() if n == len(by_graph[key[0]])}
        self.calls = {graph_id: by_graph[graph_id] for graph_id, _, _ in self._once_a_call}
        self._seen = Counter[TraceKey]()
        self._under_way: dict[Graph, Call] = {}

    def find(self, key: TraceKey, next_to_end: Call) -> Call:
        function = self._graphs[key[0]].function
        if function.id not in self.calls:
            return self._find_caller(function, next_to_end)
        calls = self.calls[function.id]
        index = bisect_left(calls, next_to_end.time, key=lambda call: call.time)
        if key in self._once_a_call:  # two threads may be in the same function
            index = max(index, self._seen[key])
            self._seen[key] += 1
        if index >= len(calls):
            return next_to_end
        self._under_way[function] = calls[index]
        return calls[index]

    def _find_caller(self, nested: Graph, next_to_end: Call) -> Call:
        """A nested function goes with the one that traced it, unless the other calls some too."""
        caller = self._under_way.get(nested.outermost)
        if caller is None or caller.time <= next_to_end.time or nested.is_in_dataset:
            return next_to_end
        other = self._graphs.get(next_to_end.graph_id)
        return caller if other and not other.calls_functions else next_to_end
