"""TensorBoard's event files as a kind of file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfpbtool.document.kind import Evidence, FileType, Kind, are_words, graded
from tfpbtool.encoding.encodings import TFRECORD

if TYPE_CHECKING:
    from collections.abc import Iterable

    from tfpbtool.document.batches import Batch
    from tfpbtool.document.document import Document
    from tfpbtool.document.results import NotFinite
    from tfpbtool.schema.generated.event_pb2 import Event


def judge_event(event: Event) -> Evidence:
    """A time alone says little, since the debugger's events start with the same fields."""
    values = event.summary.value
    has_tags = values and all(value.tag and are_words(value.tag) for value in values)
    return graded(has_tags or event.file_version.startswith("brain.Event:"), True)


EVENT = FileType(
    "Event", "event", judge_event, r".*\.tfevents\.\d+(?!.*\.(jsonl|delimited)$).*", TFRECORD
)


class EventsKind(Kind):
    types = (EVENT,)

    def summary(self, document: Document) -> object:
        from tfpbtool.kinds.events.summary import summarise

        return summarise(document)

    def not_finite(self, batches: Iterable[Batch]) -> list[NotFinite]:
        from tfpbtool.kinds.events.summary import first_not_finite

        return first_not_finite(batches)
