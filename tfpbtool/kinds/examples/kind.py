"""Examples and SequenceExamples as a kind of file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfpbtool.document.kind import Evidence, FileType, Kind, are_words, grade
from tfpbtool.encoding.encodings import TFRECORD

if TYPE_CHECKING:
    from collections.abc import Iterable

    from tfpbtool.document.batches import MessageBatch
    from tfpbtool.document.document import Document
    from tfpbtool.document.results import NotFinite
    from tfpbtool.schema.generated.example_pb2 import Example, SequenceExample
    from tfpbtool.schema.pool import Descriptor


def judge_example(example: Example) -> Evidence:
    features = example.features.feature
    has_values = any(name and features[name].WhichOneof("kind") for name in features)
    return grade(has_values and are_words(*features), True)


def judge_sequence_example(sequence: SequenceExample) -> Evidence:
    """Only the lists count, since any Example reads as a SequenceExample without them."""
    lists = sequence.feature_lists.feature_list
    has_values = any(step.WhichOneof("kind") for name in lists for step in lists[name].feature[:1])
    return grade(lists and all(lists) and are_words(*lists), has_values or sequence.context.feature)


_NAMES = r".*\.tfrecords?(-\d+-of-\d+)?"

EXAMPLE = FileType("Example", "example", judge_example, _NAMES, TFRECORD)
SEQUENCE_EXAMPLE = FileType("SequenceExample", "example", judge_sequence_example, _NAMES, TFRECORD)


class ExamplesKind(Kind):
    """Training data, as records of Example or SequenceExample."""

    types = (EXAMPLE, SEQUENCE_EXAMPLE)

    def summarise(self, document: Document) -> object:
        from tfpbtool.kinds.examples.summary import summarise

        return summarise(document)

    def get_merged_schema(self) -> Descriptor:
        from tfpbtool.schema.generated.example_view_pb2 import MergedRecords

        return MergedRecords.DESCRIPTOR

    def find_not_finite(self, batches: Iterable[MessageBatch]) -> list[NotFinite]:
        from tfpbtool.kinds.examples.summary import find_first_not_finite

        return find_first_not_finite(batches)
