"""TensorBoard's event files as a kind of file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfpbtool.document.kind import Evidence, FileType, Kind, are_words, grade
from tfpbtool.encoding.encodings import TFRECORD

if TYPE_CHECKING:
    from collections.abc import Iterable

    from tfpbtool.document.batches import MessageBatch
    from tfpbtool.document.document import Document
    from tfpbtool.document.results import NotFinite
    from tfpbtool.schema.generated.event_pb2 import Event


def judge_event(event: Event) -> Evidence:
    """A time alone says little, since the debugger's events start with the same fields."""
    values = event.summary.value
    has_tags = values and all(value.tag and are_words(value.tag) for value in values)
    return grade(has_tags or event.file_version.startswith("brain.Event:"), True)


EVENT = FileType(
    "Event",
    "event",
    judge_event,
    r".*\.tfevents\.\d+(?!.*\.(jsonl|delimited|csv|tsv|json|txt|pbtxt|log|png|zip)$).*",
    TFRECORD,
)


class EventsKind(Kind):
    """TensorBoard's event files."""

    types = (EVENT,)
    may_be_compressed = False

    def summarise(self, document: Document) -> object:
        from tfpbtool.kinds.events.summary import summarise

        return summarise(document)

    def find_not_finite(self, batches: Iterable[MessageBatch]) -> list[NotFinite]:
        from tfpbtool.kinds.events.summary import find_first_not_finite

        return find_first_not_finite(batches)
