"""The numbers of one log as columns: an event file, or a table such as Keras's CSVLogger writes."""

import csv
import io
import re
import struct
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import compress
from math import nan
from typing import NamedTuple

import numpy as np
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from tfpbtool.document.loading import Loader
from tfpbtool.document.results import make_whole_file_damage
from tfpbtool.document.survey import Entry, get_place
from tfpbtool.encoding.binary.columns import Ints, as_array, take_after_markers
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.encoding.records import tfrecord
from tfpbtool.errors import Unreadable, about, listing, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.events.kind import EVENT
from tfpbtool.kinds.events.summary import Plugins, get_tag
from tfpbtool.schema.dtypes import get_dtype_name
from tfpbtool.schema.generated.event_view_pb2 import SummaryColumns
from tfpbtool.schema.generated.summary_pb2 import Summary

Floats = NDArray[np.float64]

_TABLE_SUFFIXES = (".csv", ".tsv", ".log")
_MAX_HEADER_BYTES = 1 << 14
_STEP_COLUMNS = ("step", "epoch")  # the finer one first
_STEP = r"\s*\d{1,18}(\.0*)?\s*"
_NO_VALUE = ("", "na", "none")  # Keras writes NA for an epoch in which it did not validate
_NOT_EVENTS = (
    ".jsonl",
    ".delimited",
    ".json",
    ".txt",
    *_TABLE_SUFFIXES,
)  # what an export is called

# These stand between events (see encoding/binary/columns.py). No message is one byte long.
_MARK = -(2**63) + 1
_MARKER = (
    b"\x09" + struct.pack("<q", _MARK) + b"\x10\x81" + b"\x80" * 8 + b"\x01" + b"\x2a\x03\x0a\x01\0"
)
_PROBE = b"\xfe\xff\xfe\x41"  # a float32 whose bytes no tag can hold, since they are no UTF-8
_FLOAT = struct.Struct("<f")
_NO_SCALAR = -1


class Points(NamedTuple):
    """Logged numbers, as columns of one length. A time that the log lacks is NaN."""

    steps: Ints
    wall_times: Floats
    values: Floats

    def take(self, chosen: "Ints | NDArray[np.bool_] | slice") -> "Points":
        return Points(self.steps[chosen], self.wall_times[chosen], self.values[chosen])

    @classmethod
    def join(cls, parts: "list[Points]") -> "Points":
        steps, wall_times, values = map(np.concatenate, zip(*parts, strict=True))
        return cls(steps, wall_times, values)


class LogFile(NamedTuple):
    """The scalars of one file by tag, in the order in which they were written."""

    file: str
    points: dict[str, Points]
    damage: list[Damage]
    counts_epochs: bool = False  # a table says so, where an event file only has steps


def is_event_file(file: str) -> bool:
    """Whether TensorBoard would read a file of this name."""
    name = places.get_base_name(file).lower()
    return "tfevents" in name and not name.endswith(_NOT_EVENTS)


def is_table(file: str) -> bool:
    """Whether a file is a table of a loss by epoch or step, by its name and its first line."""
    source = Source(file)
    if not source.plain_name.endswith(_TABLE_SUFFIXES):
        return False
    names = next(_split_rows(source.read_head(_MAX_HEADER_BYTES)), [])
    return _find_step_column(names) is not None and any("loss" in name.lower() for name in names)


def read_log_file(loader: Loader, entry: Entry) -> LogFile:
    """Read an event file or a table. Damage gets a warning, and the rest is read."""
    source = Source(get_place(entry))
    if source.plain_name.endswith(_TABLE_SUFFIXES):
        if not is_table(source.place):
            cause = "its first line does not name the columns of a log: epoch or step, and a loss"
            raise Unreadable(cause, file=source.name)
        return _read_table(source)
    reader = _EventReader()
    damage = []
    with about(source.name):
        for batch in _read_payloads(loader, source):
            damage += [batch] if isinstance(batch, Damage) else reader.add_events(batch)
    for each in damage:
        warn(f"{source.name}: {each}")
    return LogFile(source.name, reader.group_by_tag(), damage)


def _read_payloads(loader: Loader, source: Source) -> Iterator[tfrecord.RecordBatch | Damage]:
    if not is_event_file(source.place):
        document = loader.load(source, expected=[EVENT.name])
        if document.encoding != TFRECORD:
            events = document.read_messages()
            yield tfrecord.RecordBatch(0, [event.SerializeToString() for _, event in events])
            return
    yield from tfrecord.split_batches(source.read_with_progress(), source.size)


class _ValueLayout(NamedTuple):
    """The bytes around the number, which a writer repeats for each value of a tag."""

    tag_number: int
    before: bytes
    after: bytes


class _EventReader:
    """Gathers the scalars of events. It parses one value of each layout, and cuts the others."""

    def __init__(self) -> None:
        self._plugins = Plugins()
        self._tag_numbers: dict[str, int] = {}
        self._layouts: dict[tuple[int, bytes], _ValueLayout | None] = {}
        self._batches: list[tuple[Ints, Points]] = []

    def add_events(self, batch: tfrecord.RecordBatch) -> list[Damage]:
        """Take in the events, and give the damage of those that do not parse."""
        with suppress(DecodeError, UnicodeDecodeError):
            self._add_all(batch.payloads)
            return []
        damage = []
        for record in batch.iter_records():
            try:
                self._add_all([record.payload])
            except (DecodeError, UnicodeDecodeError):
                damage.append(Damage(record.offset, record.length, "a record is no Event"))
        return damage

    def _add_all(self, payloads: list[bytes]) -> None:
        columns = SummaryColumns.FromString(_MARKER.join([b"", *payloads, b""]))
        times = take_after_markers(as_array(columns.wall_time), _MARK, len(payloads))
        steps = take_after_markers(as_array(columns.step), _MARK, len(payloads))
        values = columns.summary.value[:]
        lengths = np.fromiter(map(len, values), np.int64, len(values))
        if times is None or steps is None or np.count_nonzero(lengths == 1) != len(payloads) + 1:
            raise DecodeError
        events = np.cumsum(lengths == 1)[lengths > 1] - 1
        tags, numbers = self._read_values(compress(values, (lengths > 1).tolist()))
        points = Points(steps[events], times.view(np.float64)[events], numbers)
        self._batches.append((tags[tags != _NO_SCALAR], points.take(tags != _NO_SCALAR)))

    def _read_values(self, values: Iterator[bytes]) -> tuple[Ints, Floats]:
        tags, numbers = [], []
        layouts, unpack = self._layouts, _FLOAT.unpack_from
        for data in values:
            key = len(data), data[: data[1] + 2]  # which ends with the tag, as writers order it
            layout = layouts.get(key)
            if layout and data.startswith(layout[1]) and data.endswith(layout[2]):
                tag, number = layout[0], unpack(data, len(layout[1]))[0]
            else:
                tag, number = self._parse_value(data, key)
            tags.append(tag)
            numbers.append(number)
        return np.array(tags, np.int64), np.array(numbers, np.float64)

    def _parse_value(self, data: bytes, key: tuple[int, bytes]) -> tuple[int, float]:
        value = Summary.Value.FromString(data)
        number = self._plugins.read_scalar(value)
        if number is None:
            return _NO_SCALAR, nan
        tag = self._tag_numbers.setdefault(get_tag(value), len(self._tag_numbers))
        if key not in self._layouts:
            self._layouts[key] = _find_layout(value, tag, len(data))
        return tag, number

    def group_by_tag(self) -> dict[str, Points]:
        if not self._batches:
            return {}
        tags = np.concatenate([tags for tags, _ in self._batches])
        points = Points.join([points for _, points in self._batches])
        ends = np.cumsum(np.bincount(tags, minlength=len(self._tag_numbers)))
        groups = zip(self._tag_numbers, np.split(np.argsort(tags, kind="stable"), ends))  # noqa: B905
        return {tag: points.take(group) for tag, group in groups if len(group)}


def _find_layout(value: Summary.Value, tag_number: int, length: int) -> _ValueLayout | None:
    """Find where a float32 lies in a value, by writing the value again with another."""
    (probe,) = _FLOAT.unpack(_PROBE)
    if value.HasField("simple_value"):
        value.simple_value = probe
    elif get_dtype_name(value.tensor.dtype) != "float32":
        return None
    elif value.tensor.tensor_content:
        value.tensor.tensor_content = _PROBE
    else:
        value.tensor.float_val[:] = [probe]
    data = value.SerializeToString()
    before, _, after = data.partition(_PROBE)
    is_sure = len(data) == length and data.count(_PROBE) == 1
    return _ValueLayout(tag_number, before, after) if is_sure else None


def _split_rows(content: bytes) -> Iterator[list[str]]:
    is_wide = content.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = content.decode("utf-16" if is_wide else "utf-8-sig", "replace").replace("\0", "")
    separator = re.search("[,;\t|]|$", text, re.M)
    delimiter = (separator and separator[0]) or ","
    if delimiter == ";":  # as a spreadsheet saves it where the decimal mark is a comma
        text = text.replace(",", ".")
    with suppress(csv.Error):  # a quote that is never closed
        yield from csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)


def _find_step_column(names: list[str]) -> int | None:
    plain = [name.strip().lower() for name in names]
    return next((plain.index(name) for name in _STEP_COLUMNS if name in plain), None)


def _read_table(source: Source) -> LogFile:
    """A column without any number is passed over. Any other cell that is lost gets a warning."""
    header, *rows = _split_rows(source.read())
    names = [name.strip() for name in header]
    step_column = _find_step_column(names) or 0
    found: dict[str, list[tuple[int, float]]] = defaultdict(list)
    lost: list[tuple[int, str | None]] = []  # rows, with the column if only that is lost
    for number, row in enumerate(rows, 2):
        if len(row) != len(names) or not re.fullmatch(_STEP, row[step_column]):
            is_being_written = number > len(rows) and len(row) < len(names)
            if "".join(row).strip() and row != header and not is_being_written:
                lost.append((number, None))
            continue
        step = int(row[step_column].partition(".")[0])
        for name, cell in zip(names, row, strict=True):
            try:
                found[name].append((step, float(cell)))
            except ValueError:
                lost += [] if cell.strip().lower() in _NO_VALUE else [(number, name)]
    found.pop(names[step_column], None)
    points = {name: _make_untimed_points(pairs) for name, pairs in found.items() if pairs}
    faults = [
        f"row {number}: " + (f"{name} is no number" if name else "it does not fit the header")
        for number, name in lost
        if name is None or name in points
    ]
    if faults:
        warn(f"{source.name}: {listing(faults, 1)}")
    damage = list(map(make_whole_file_damage, faults[:1]))
    return LogFile(source.name, points, damage, names[step_column].lower() == "epoch")


def _make_untimed_points(pairs: list[tuple[int, float]]) -> Points:
    steps, values = zip(*pairs, strict=True)
    return Points(np.array(steps, np.int64), np.full(len(pairs), nan), np.array(values))
