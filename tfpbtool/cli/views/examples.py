"""The features of Examples, and their first records."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tfpbtool.cli.output import figures
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.view import Row, SummaryView
from tfpbtool.errors import plural
from tfpbtool.kinds.examples.summary import ExamplesSummary, FeatureSummary, get_values
from tfpbtool.schema.generated.example_pb2 import SequenceExample
from tfpbtool.schema.generated.feature_pb2 import Feature

if TYPE_CHECKING:
    from tfpbtool.kinds.examples.oddness import FeatureReport

_SHOWN_VALUES = 6
_SHOWN_STEPS = 3
_SHOWN_CHARACTERS = 50
_MEDIA = {
    rb"\xff\xd8\xff": "JPEG",
    rb"\x89PNG": "PNG",
    rb"GIF8[79]a": "GIF",
    rb"(?s)RIFF....WAVE": "WAV",
}


class ExamplesView(SummaryView[ExamplesSummary]):
    """The output of `show` on Examples: their features and first records."""

    def iter_rows(self) -> Iterator[Row]:
        return (feature._asdict() for feature in self.result.features)

    def as_object(self) -> Row:
        summary = self.result
        return {
            "file": summary.file,
            "type": f"tensorflow.{summary.type_name}",
            "records": summary.records,
            "features": list(self.iter_rows()),
        }

    def for_people(self, screen: Screen) -> None:
        summary = self.result
        screen.say((summary.file, "bold"), f": {plural(summary.records, summary.type_name)}")
        screen.say()
        columns: list[Column[FeatureSummary]] = [
            Column("feature", lambda feature: feature.name, "cyan", folds=True),
            Column("kind", format_kind),
            Column("records", self._format_records, right=True),
            Column("length", format_length, right=True),
        ]
        screen.print_table(summary.features, columns, empty="There are no features.")
        for position, record in summary.first_records:
            screen.say()
            screen.say((f"record {position}", "bold"))
            screen.print_facts((f"  {name}", text) for name, text in _record_facts(record))
        if summary.first_records:
            screen.say(("`--to text` shows all of it.", "dim"))

    def _format_records(self, feature: FeatureSummary) -> tuple[str, str]:
        return f"{feature.records:,}", "yellow" if feature.records < self.result.records else ""


def format_kind(feature: "FeatureSummary | FeatureReport") -> tuple[str, str]:
    kind = feature.kind or "unset"
    return kind + " sequence" * feature.is_sequence, "red" if kind == "mixed" else ""


def format_length(feature: "FeatureSummary | FeatureReport") -> str:
    lengths = dict.fromkeys([feature.min_length, feature.max_length])
    return " to ".join(f"{length:,}" for length in lengths)


def _record_facts(record: SequenceExample) -> Iterator[tuple[str, str]]:
    features, lists = record.context.feature, record.feature_lists.feature_list
    for name in sorted(features):
        yield name, _format_values(features[name]) or "(empty)"
    for name in sorted(lists):
        steps = lists[name].feature
        shown = [f"[{_format_values(step)}]" for step in steps[:_SHOWN_STEPS]]
        yield name, _list_first(shown, len(steps)) or "(empty)"


def _format_values(feature: Feature) -> str:
    values = get_values(feature)
    return _list_first([_format_value(value) for value in values[:_SHOWN_VALUES]], len(values))


def _list_first(shown: Sequence[str], count: int) -> str:
    more = f" and {count - len(shown):,} more" if count > len(shown) else ""
    return ", ".join(shown) + more


def _format_value(value: bytes | float) -> str:
    if isinstance(value, bytes):
        return _format_bytes(value)
    return f"{value:.7g}" if isinstance(value, float) else str(value)


def _format_bytes(value: bytes) -> str:
    """Text in quotes, and of anything else, what it is and its size."""
    text = value.decode(errors="replace")
    if re.search("[\0-\x08\ufffd]", text):
        what = next((name for start, name in _MEDIA.items() if re.match(start, value)), "binary")
        return f"<{what}, {figures.format_size(len(value))}>"
    quoted = json.dumps(text[:_SHOWN_CHARACTERS], ensure_ascii=False)
    return quoted + f"... ({figures.format_size(len(value))})" * (len(text) > _SHOWN_CHARACTERS)
