"""Bad values, how they are linked inside one execution, and the executions that a scan keeps."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from tfpbtool.kinds.debug.finiteness import NO_VALUE
from tfpbtool.kinds.debug.graphs import Op

# What is known of an eager tensor is its *state*: its kind, and if that is bad, these flags too.
MEANT = 16  # an infinity that the user wrote down
HELD = 32  # it has no value of its own, but a bad one went into it
SCALAR = 64  # a single number
BOUND = 128  # a written infinity, at most shifted or scaled since, as `best - 1e-4` is
MASK = 256  # it began as -inf
UNCLEAR = 512  # if it is handed back, only Python knows whether it does harm
FLAGS = MEANT | SCALAR | BOUND | MASK | UNCLEAR  # all but HELD, which stands in for a kind
UNKNOWN_INPUT = NO_VALUE  # no recorded op made it


class Input(NamedTuple):
    """The execution's own input at this position, which is bad."""

    position: int


@dataclass(eq=False)
class Value:
    """A tensor that holds inf or NaN. It has no `op` if it is an output of the execution itself."""

    op: Op | None
    slot: int
    iteration: int
    kind: int
    order: tuple[int, ...] = ()
    parents: list["Value | Input"] = field(default_factory=list)
    guessed: bool = False  # the dump does not record the link to its parents
    reads_unknown: bool = False  # it reads an argument that nothing recorded
    reads_unknown_directly: bool = False  # with no op between that lacks traces
    unseen: list[Op] = field(default_factory=list)  # ops before it that have no values


class Sink(NamedTuple):
    """Where harm is done, mostly a write to a variable. With no `op`, by the execution itself."""

    op: Op | None
    sources: list[Value | Input]
    is_presumed: bool = False  # each way here leads through an op whose trace is missing

    def get_type(self, execution_type: str) -> str:
        return self.op.type if self.op else execution_type


@dataclass(eq=False)
class Flow:
    """The bad values of one execution, and where they go. Calls that go alike share one."""

    values: list[Value] = field(default_factory=list)
    writes: list[Sink] = field(default_factory=list)
    guards: list[Sink] = field(default_factory=list)  # checks that had an update skipped
    hidings: list[Sink] = field(default_factory=list)  # ops that hid a NaN, and did not mend it
    may_hide_nan: bool = False  # one did so to a value that is either NaN or infinite
    yields: list[Sink] = field(default_factory=list)  # results of tf.data's functions
    outputs: dict[int, list[Value | Input]] = field(default_factory=dict)
    states: dict[int, int] = field(default_factory=dict)  # of those outputs
    # Outputs that a filter left without a value. They pass on what is bad, but prove nothing.
    unvalued: frozenset[int] = frozenset()
    untraced: bool = False  # a call that has no traces

    @property
    def has_sinks(self) -> bool:
        return bool(self.writes or self.guards or self.hidings)


class Update(NamedTuple):
    """How often one line has written one variable, and the position of the write before this."""

    number: int
    since: int


@dataclass(eq=False, slots=True)
class BadExecution:
    """An execution with bad values. `position` is None for a call that never finished."""

    flow: Flow
    position: int | None
    op_type: str
    call: int | None
    time: float
    traces_offset: int | None
    # The steps and slots that made its bad inputs, by position.
    producers: dict[int, tuple["BadExecution", int]] | None
    frame_ids: tuple[str, ...] = ()
    consumed: tuple[int, ...] = ()  # the output slots that a later execution dealt with
    repeats: int = 1  # later calls that went the same way and passed nothing on
    is_dropped_by_select: bool | None = None  # by every tf.where that met it; None if none did
    is_masked: bool = False  # an eager op dropped the bad part of it, or of what it went into
    update: Update | None = None  # for an eager write

    @property
    def makers(self) -> list["BadExecution"]:
        """The steps whose bad results it reads."""
        return [maker for maker, _ in (self.producers or {}).values()]

    def list_results(self) -> list[int]:
        """The bad outputs that no later execution dealt with, unless they may be harmless."""
        states = self.flow.states
        return [slot for slot in self.list_unread() if not states[slot] & (MEANT | HELD | UNCLEAR)]

    def list_unread(self) -> list[int]:
        return [slot for slot in self.flow.states if slot not in self.consumed]

    def get_write_frame_ids(self, sink: Sink) -> tuple[str, ...]:
        return tuple(sink.op.frame_ids) if sink.op else self.frame_ids

    def note_select(self, drops: bool) -> None:
        """An eager tf.where dropped its result or let it through, and with it the sources."""
        pending = [self]
        while pending:
            step = pending.pop()
            if step.is_dropped_by_select not in (False, drops):
                step.is_dropped_by_select = drops
                pending += step.makers

    def note_masked(self) -> None:
        pending = [self]
        while pending:
            if not (step := pending.pop()).is_masked:
                step.is_masked = True
                pending += step.makers


@dataclass(slots=True)
class Called:
    """All calls of one trace of a function. `frame_ids` are those of the first."""

    function: str
    graph_id: str
    frame_ids: list[str]
    count: int = 0
    last_time: float = 0.0
    last_unskipped_time: float = 0.0  # of the last call that skipped no update


class Descent:
    """Follows bad values forwards, from what an op read to what it made.

    `reached` holds all that was given to `follow`, and the `values` that descend from it.
    """

    def __init__(self, values: Iterable[Value]) -> None:
        self.reached: set[Value | Input] = set()
        self._children: dict[Value | Input, list[Value]] = {}
        for value in values:
            for parent in value.parents:
                self._children.setdefault(parent, []).append(value)

    def follow(self, starts: Iterable[Value | Input]) -> None:
        pending = list(starts)
        while pending:
            if (source := pending.pop()) not in self.reached:
                self.reached.add(source)
                pending += self._children.get(source, ())
