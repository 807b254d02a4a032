"""Summaries, events, stacks and values of a debugger dump."""

import json
import math
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from tfpbtool.cli.output import figures
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Part
from tfpbtool.cli.output.view import Row, View
from tfpbtool.errors import plural
from tfpbtool.kinds.debug import finiteness
from tfpbtool.kinds.debug.events import Event, EventList
from tfpbtool.kinds.debug.lookup import History, Moment, OpStack, OpStacks, RecordedValue
from tfpbtool.kinds.debug.redact import Redacted
from tfpbtool.kinds.debug.stacks import Frame
from tfpbtool.kinds.debug.summary import DumpSummary, RunSummary
from tfpbtool.kinds.debug.types import shorten_run_name
from tfpbtool.schema.dtypes import get_dtype_name
from tfpbtool.schema.generated.debug_event_pb2 import FULL_TENSOR
from tfpbtool.schema.tensors import to_array

_SHOWN_FAULTS = 10
_WIDEST_LINEAR_RATIO = 1000


class DumpSummaryView(View[DumpSummary]):
    """The output of `debug summary`: each run at a glance."""

    def iter_rows(self) -> Iterator[Row]:
        return (summary.as_dict() for summary in self.result.runs)

    def for_people(self, screen: Screen) -> None:
        for summary in screen.separate(self.result.runs):
            screen.print_lines([[(summary.run, "bold")]])
            screen.print_facts(_list_facts(summary))


def _list_facts(summary: RunSummary) -> Iterator[tuple[str, Part]]:
    yield "TensorFlow", summary.tensorflow_version or "unknown"
    yield "mode", summary.mode or "unknown, since there are no events"
    for suffix, count in summary.counts.items():
        yield suffix.replace("_", " "), ("missing", "red") if count is None else f"{count:,}"
    yield "busiest ops", ", ".join(f"{op} {count:,}" for op, count in summary.busiest_ops) or "none"
    for fault in summary.damage[:_SHOWN_FAULTS]:
        suffix = "." + fault.file.rpartition(".")[2]
        yield "damage", (str(fault._replace(file=suffix)), "red")
    if not summary.damage:
        yield "damage", "none"


class EventsView(View[EventList]):
    """The output of `debug events`: ops in the order of time."""

    def iter_rows(self) -> Iterator[Row]:
        return (event._asdict() for event in self.result.events)

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[Event]] = [
            Column(
                "time",
                lambda event: figures.format_moment(event.wall_time, "%H:%M:%S.%f")[:-3],
                "dim",
            ),
            Column("kind", lambda event: event.kind),
            Column("call", lambda event: event.call, right=True),
            Column("op", lambda event: event.op_name, "cyan", folds=True),
            Column("value", lambda event: (event.value, "red" if event.bad else ""), folds=True),
        ]
        if self.result.run_count > 1:
            columns.insert(0, Column("run", lambda event: shorten_run_name(event.run)))
        screen.print_table(self.result.events, columns, empty="No events match.")


class HistoryView(View[History]):
    """The output of `debug history`: one op's value in each call."""

    def iter_rows(self) -> Iterator[Row]:
        return (moment._asdict() for moment in self.result.moments)

    def for_people(self, screen: Screen) -> None:
        by_run = groupby(self.result.moments, lambda moment: moment.run)
        for run, of_run in screen.separate(by_run):
            which = f", run {run}" if self.result.run_count > 1 else ""
            screen.say((self.result.op, "bold"), (which, "dim"))
            _show_history(screen, list(of_run))


def _show_history(screen: Screen, moments: list[Moment]) -> None:
    columns: list[Column[Moment]] = [Column("call", lambda m: m.call or "unfinished", right=True)]
    if len({moment.function for moment in moments if moment.call}) > 1:
        columns.append(Column("of", lambda moment: moment.function, folds=True))
    if any(moment.times > 1 for moment in moments):
        columns.append(Column("times", lambda moment: f"{moment.times:,}", right=True))
    if any(moment.max is not None for moment in moments):
        _show_magnitudes(screen, moments)
        columns.append(Column("min", lambda moment: _number(moment.min), right=True))
        columns.append(Column("max", lambda moment: _number(moment.max), right=True))
    columns.append(Column("value", lambda m: (m.value, "red" if m.bad else ""), folds=True))
    screen.print_table(moments, columns)


def _show_magnitudes(screen: Screen, moments: list[Moment]) -> None:
    """A sparkline. Divergence spans many powers of ten, and then needs a log scale."""
    peaks = [math.inf if m.bad else max(abs(m.min or 0), abs(m.max or 0)) for m in moments]
    positive = [peak for peak in peaks if 0 < peak < math.inf]
    least, label = min(positive, default=1), "largest magnitude"
    if max(positive, default=1) > least * _WIDEST_LINEAR_RATIO:
        peaks = [math.log10(max(peak, least)) for peak in peaks]
        label += ", log scale"
    line = figures.draw_sparkline(peaks, max(screen.width - len(label) - 2, 10))
    screen.say((line, "cyan"), (f"  {label}", "dim"))


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:.4g}"


class StacksView(View[OpStacks]):
    """The output of `debug stack`: where an op was created."""

    def iter_rows(self) -> Iterator[Row]:
        for match, frames, seen_running in self.result.stacks:
            graph = match.op.graph_name if match.op else None
            op = {"run": match.run.name, "op_name": match.name, "graph": graph}
            yield from ({**op, **frame._asdict(), "seen_running": seen_running} for frame in frames)

    def for_people(self, screen: Screen) -> None:
        # The retraces of a function mostly have one stack.
        distinct: dict[object, OpStack] = {}
        for stack in self.result.stacks:
            distinct.setdefault((stack.match.run.name, str(stack.match), *stack.frames), stack)
        for match, frames, seen_running in distinct.values():
            run = f", run {match.run.name}" if self.result.run_count > 1 else ""
            idle = "" if seen_running else ", never seen to run"
            screen.say((str(match), "bold"), (run, "dim"), (idle, "yellow"))
            has_user_frame = any(frame.user for frame in frames)
            _show_stack(screen, frames, self.result.with_libraries or not has_user_frame)


def _show_stack(screen: Screen, frames: Sequence[Frame], with_libraries: bool) -> None:
    """As Python prints a traceback, with library frames folded away unless they are wanted."""
    for is_shown, group in groupby(frames, lambda frame: frame.user or with_libraries):
        if not is_shown:
            screen.say((f"… {plural(len(list(group)), 'library frame')}", "dim"), indent=2)
            continue
        for frame in group:
            place = f"{frame.file_path or 'an unrecorded file'}:{frame.line}"
            screen.say((place, "cyan" if frame.user else "dim"), f" in {frame.function}", indent=2)
            if frame.source:
                screen.say(frame.source, indent=6)


class RecordedValueView(View[RecordedValue]):
    """The output of `debug tensor`: a whole value."""

    def for_people(self, screen: Screen) -> None:
        name, call, tensor = self.result
        when = f" in call {call}" if call else ""
        screen.say((name, "bold"), f"{when}: {finiteness.describe(FULL_TENSOR, tensor)}")
        screen.write(np.array2string(to_array(tensor), max_line_width=screen.width) + "\n")

    def for_pipe(self, pipe: Stream) -> None:
        """The last axis goes across, and all others down."""
        array = to_array(self.result.tensor)
        if array.size:
            rows = array.reshape(-1, array.shape[-1] if array.ndim > 1 else 1)
            pipe.print_rows(
                [_to_json(x) if isinstance(x, bytes) else str(x) for x in row] for row in rows
            )

    def for_json(self, out: JsonStream) -> None:
        name, call, tensor = self.result
        array = to_array(tensor)
        value = {
            "op": name,
            "call": call,
            "dtype": get_dtype_name(tensor.dtype),
            "shape": array.shape,
            "values": _to_json(array.tolist()),
        }
        out.print_value(value, indent=None)


def _to_json(value: object) -> object:
    """The value without NaN, infinity, complex numbers or bytes, which JSON lacks."""
    if isinstance(value, list):
        return [_to_json(item) for item in value]
    if isinstance(value, complex):
        return [_to_json(value.real), _to_json(value.imag)]
    if isinstance(value, float) and not math.isfinite(value):
        return json.dumps(value)  # NaN, Infinity or -Infinity
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


class RedactedView(View[Redacted]):
    """The output of `debug redact`: the files that were written."""

    def iter_rows(self) -> Iterator[Row]:
        return ({"path": path, "bytes": size} for path, size in self.result.sizes.items())

    def for_people(self, screen: Screen) -> None:
        sizes = self.result.sizes
        columns: list[Column[str]] = [
            Column("written", str, folds=True),
            Column("size", lambda path: figures.format_size(sizes[path]), right=True),
        ]
        screen.print_table(sizes, columns)
