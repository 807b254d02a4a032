"""The values that an event file logs under its tags, and a summary of them."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from math import isfinite
from typing import NamedTuple

from tfpbtool.document.batches import MessageBatch
from tfpbtool.document.document import Document
from tfpbtool.document.results import NotFinite
from tfpbtool.errors import Unreadable
from tfpbtool.schema import tensors
from tfpbtool.schema.generated.event_pb2 import Event
from tfpbtool.schema.generated.summary_pb2 import DATA_CLASS_SCALAR, Summary
from tfpbtool.schema.generated.tensor_pb2 import TensorProto
from tfpbtool.schema.reflect import as_type

_SCALARS = "scalars"
_PLUGIN_OF_FIELD = {
    "simple_value": _SCALARS,
    "histo": "histograms",
    "obsolete_old_style_histogram": "histograms",
    "image": "images",
    "audio": "audio",
}


def get_tag(value: Summary.Value) -> str:
    """Early tensor summaries have only the name of their node."""
    return value.tag or value.node_name


class Plugins:
    """Which of TensorBoard's plugins each tag is for. Only its first value need say so."""

    def __init__(self) -> None:
        self._by_tag: dict[str, str] = {}

    def find_plugin(self, value: Summary.Value) -> str:
        if plugin := _PLUGIN_OF_FIELD.get(value.WhichOneof("value") or ""):
            return plugin
        if value.metadata.data_class == DATA_CLASS_SCALAR:
            self._by_tag[get_tag(value)] = _SCALARS
        elif plugin := value.metadata.plugin_data.plugin_name:
            self._by_tag[get_tag(value)] = plugin
        return self._by_tag.get(get_tag(value), "tensors")

    def read_scalar(self, value: Summary.Value) -> float | None:
        """The number, if the value is a scalar."""
        if self.find_plugin(value) != _SCALARS:
            return None
        return _read_only_number(value.tensor) if value.HasField("tensor") else value.simple_value


def _read_only_number(tensor: TensorProto) -> float | None:
    if any(dim.size != 1 for dim in tensor.tensor_shape.dim):
        return None
    if len(tensor.float_val) == 1:  # the usual case, without the cost of an array
        return tensor.float_val[0]
    try:
        array = tensors.to_array(tensor)
    except Unreadable:
        return None
    return float(array.item()) if array.dtype.kind in "biuf" else None


def find_first_not_finite(batches: Iterable[MessageBatch]) -> list[NotFinite]:
    """Each tag with a NaN or an infinity, in a scalar, a histogram or any other tensor."""
    found: dict[str, NotFinite] = {}
    for batch in batches:
        for message in batch.messages:
            event = as_type(message, Event)
            for value in event.summary.value:
                tag = get_tag(value)
                if tag not in found and not _is_finite(value):
                    sentence = f"tag '{tag}': first at step {event.step}"
                    found[tag] = NotFinite(tag, event.step, sentence)
    return list(found.values())


def _is_finite(value: Summary.Value) -> bool:
    if value.HasField("tensor"):
        return tensors.is_finite(value.tensor)
    return isfinite(value.simple_value) and isfinite(value.histo.sum)


@dataclass
class Scalar:
    """A tag's values in the order in which they were written. A restart can repeat steps."""

    tag: str
    values: "array[float]" = field(default_factory=lambda: array("d"))
    last_step: int = 0
    first_bad_step: int | None = None

    def add(self, step: int, value: float) -> None:
        self.values.append(value)
        self.last_step = step
        if self.first_bad_step is None and not isfinite(value):
            self.first_bad_step = step

    @property
    def lowest(self) -> float | None:
        """Of the finite values, as `highest` is."""
        return min(filter(isfinite, self.values), default=None)

    @property
    def highest(self) -> float | None:
        return max(filter(isfinite, self.values), default=None)


class EventsSummary(NamedTuple):
    """What an event file holds.

    `other_tags` are by plugin, and `other_events` counts the records without any tag.
    """

    file: str
    records: int
    scalars: list[Scalar]
    other_tags: dict[str, list[str]]
    other_events: Counter[str]


def summarise(document: Document) -> EventsSummary:
    scalars: dict[str, Scalar] = {}
    other_tags: dict[str, set[str]] = defaultdict(set)
    contents: Counter[str] = Counter()
    plugins = Plugins()
    for _, message in document.read_messages():
        event = as_type(message, Event)
        contents[event.WhichOneof("what") or "empty"] += 1
        for value in event.summary.value:
            tag, number = get_tag(value), plugins.read_scalar(value)
            if number is None:
                other_tags[plugins.find_plugin(value)].add(tag)
                continue
            if tag not in scalars:
                scalars[tag] = Scalar(tag)
            scalars[tag].add(event.step, number)
    records = contents.total()
    del contents["summary"], contents["file_version"]
    by_tag = [scalars[tag] for tag in sorted(scalars)]
    by_plugin = {plugin: sorted(other_tags[plugin]) for plugin in sorted(other_tags)}
    return EventsSummary(document.name, records, by_tag, by_plugin, contents)
