"""The features of a file's records, and the first record in which each is not finite.

All floats of a batch are tested at once, as a column. Only a batch that fails is read by record.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from math import isfinite
from typing import NamedTuple

import numpy as np
from google.protobuf.message import DecodeError

from tfpbtool.document.batches import MessageBatch
from tfpbtool.document.document import Document
from tfpbtool.document.results import NotFinite
from tfpbtool.encoding.binary.columns import as_array
from tfpbtool.schema.generated.example_pb2 import Example, SequenceExample
from tfpbtool.schema.generated.example_view_pb2 import (
    FeatureColumns,
    FeatureFloats,
    FeatureListFloats,
    MergedRecords,
)
from tfpbtool.schema.generated.feature_pb2 import Feature
from tfpbtool.schema.tensors import is_finite, parse_serialized

_FIRST_RECORDS = 3
_TENSOR_START = re.compile(rb"\x08[\x01-\x7f]\x12")  # the dtype, and the tag of the shape

# A feature in one record: its name, whether it is a sequence, the field that is set, its length.
_Use = tuple[str, bool, str | None, int]


class FeatureSummary(NamedTuple):
    """One feature, over all records of a file.

    `records` counts those that have the feature. The length of a sequence is its steps.

    `kind` is bytes, float or int64. It is `mixed` if records disagree, and None if none says.
    """

    name: str
    kind: str | None
    records: int
    min_length: int
    max_length: int
    is_sequence: bool


class ExamplesSummary(NamedTuple):
    """What a file of Examples holds."""

    file: str
    type_name: str
    records: int
    features: list[FeatureSummary]
    first_records: list[tuple[int, SequenceExample]]


def summarise(document: Document) -> ExamplesSummary:
    uses: Counter[_Use] = Counter()
    first_records = []
    records = 0
    for position, record in _as_sequences(document):
        uses.update(_list_uses(record))
        records += 1
        if records <= _FIRST_RECORDS:
            first_records.append((position, record))
    features = _summarise_features(uses)
    return ExamplesSummary(
        document.name, document.descriptor.name, records, features, first_records
    )


def _as_sequences(document: Document) -> Iterator[tuple[int, SequenceExample]]:
    """Every record as a SequenceExample, since the first ones may lack the lists of the others."""
    if document.encoding.is_binary:
        document = document.read_as(SequenceExample.DESCRIPTOR)
    for position, message in document.read_messages():
        if isinstance(message, SequenceExample):
            yield position, message
        else:
            yield position, SequenceExample.FromString(message.SerializeToString())


def _list_uses(record: SequenceExample) -> Iterator[_Use]:
    features = record.context.feature
    for name in features:
        feature = features[name]
        field = feature.WhichOneof("kind")
        yield name, False, field, len(getattr(feature, field).value) if field else 0
    lists = record.feature_lists.feature_list
    for name in lists:
        steps = lists[name].feature
        field = next(filter(None, (step.WhichOneof("kind") for step in steps)), None)
        yield name, True, field, len(steps)


def _summarise_features(uses: Counter[_Use]) -> list[FeatureSummary]:
    found: dict[tuple[bool, str], FeatureSummary] = {}
    for (name, is_sequence, field, length), count in uses.items():
        kind = field.removesuffix("_list") if field else None
        known = found.get((is_sequence, name), FeatureSummary(name, kind, 0, length, length, False))
        if kind and known.kind and kind != known.kind:
            kind = "mixed"
        shortest, longest = min(known.min_length, length), max(known.max_length, length)
        found[is_sequence, name] = FeatureSummary(
            name, kind or known.kind, known.records + count, shortest, longest, is_sequence
        )
    return [found[key] for key in sorted(found)]


def get_values(feature: Feature) -> list[bytes] | list[float] | list[int]:
    """The values of whichever kind the feature has."""
    return feature.bytes_list.value[:] or feature.float_list.value[:] or feature.int64_list.value[:]


def find_first_not_finite(batches: Iterable[MessageBatch]) -> list[NotFinite]:
    found: dict[bytes, NotFinite] = {}
    for batch in batches:
        if _is_surely_finite(batch, but_for=found):
            continue
        for position, message in enumerate(batch.messages, batch.position):
            for name, value in _find_bad_values(message.SerializeToString()):
                sentence = f"feature '{name}': {value}, first in record {position}"
                found.setdefault(name.encode(), NotFinite(name, position, sentence))
    return sorted(found.values(), key=lambda each: (each.at, each.name))


def _is_surely_finite(batch: MessageBatch, but_for: Container[bytes]) -> bool:
    if not isinstance(batch.merged, MergedRecords):
        return False
    record = batch.merged.record
    merged = record.features.entry.value, record.feature_lists.entry.value.feature
    if any(holds_bad_tensor(feature.bytes_list.value[:]) for feature in merged):
        return False
    if _are_finite(*merged):
        return True
    columns = FeatureColumns.FromString(b"".join(batch.payloads))
    plain = FeatureFloats.FromString(_join_values(columns.features.entries, but_for))
    lists = FeatureListFloats.FromString(_join_values(columns.feature_lists.entries, but_for))
    return _are_finite(plain, lists.feature)


def _join_values(entries: FeatureColumns.Entries, but_for: Container[bytes]) -> bytes:
    """The values, without those of features that are known already: a NaN can mean "no value"."""
    if len(entries.key) != len(entries.value):
        return b"".join(entries.value[:])
    pairs = zip(entries.key[:], entries.value[:], strict=True)
    return b"".join([value for key, value in pairs if key not in but_for])


def _are_finite(*features: MergedRecords.Feature | FeatureFloats) -> bool:
    columns = (as_array(feature.float_list.value, np.float32) for feature in features)
    return all(np.isfinite(column).all() for column in columns)


def _find_bad_values(payload: bytes) -> Iterator[tuple[str, float | str]]:
    try:
        record = SequenceExample.FromString(payload)
    except DecodeError:  # an Example with an unknown field, whose number is that of the lists
        record = SequenceExample(context=Example.FromString(payload).features)
    features = list(record.context.feature.items())
    for name, steps in record.feature_lists.feature_list.items():
        features += ((name, step) for step in steps.feature)
    for name, feature in features:
        yield from ((name, value) for value in feature.float_list.value if not isfinite(value))
        if holds_bad_tensor(feature.bytes_list.value[:]):
            yield name, "a NaN or an infinity in a serialized tensor"


def holds_bad_tensor(values: Iterable[bytes]) -> bool:
    """Whether a value is a tensor that `tf.io.serialize_tensor` wrote, and that is not finite."""
    for value in filter(_TENSOR_START.match, values):
        if (tensor := parse_serialized(value)) and not is_finite(tensor):
            return True
    return False
