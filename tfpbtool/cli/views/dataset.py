"""What a data set holds, its odd records, and the spec that parses it."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.view import Row, SummaryView
from tfpbtool.cli.views.examples import format_kind, format_length
from tfpbtool.errors import Trouble, listing, plural
from tfpbtool.files import places
from tfpbtool.kinds.examples.dataset import DatasetReport, OddGroup, OddRecord
from tfpbtool.kinds.examples.oddness import FeatureReport
from tfpbtool.kinds.examples.spec import format_spec

_SHOWN_RECORDS = 5  # of one problem with one feature
_SHOWN_FAULTS = 10
_FEATURE_KEYS = (
    *("name", "kind", "records", "min_length", "max_length", "min", "max"),
    *("is_sequence", "not_finite"),
)
_PROBLEMS = {
    "not_finite": "has a NaN or an infinity",
    "huge": "has a huge value",
    "missing": "is missing",
    "kind": "is of another kind",
}


class DatasetView(SummaryView[DatasetReport]):
    """The output of `dataset`. With `is_strict`, an odd record makes the answer no."""

    def __init__(self, result: DatasetReport, is_strict: bool) -> None:
        super().__init__(result)
        self._is_strict = is_strict
        self._findings_are_shown = False

    def iter_rows(self) -> Iterator[Row]:
        for feature in self.result.features:
            yield {key: getattr(feature, key) for key in _FEATURE_KEYS}

    def as_object(self) -> Row:
        report = self.result
        self._findings_are_shown = True
        return {
            "files": len(report.files),
            "records": report.records,
            "features": list(self.iter_rows()),
            "odd": [
                {key: getattr(odd, key) for key in ("file", "record", "feature", "problem")}
                for odd in report.odd
            ],
            "odd_count": report.odd_count,
            "damage": [each._asdict() for each in report.damage],
            "not_seen": [
                *(each._asdict() for each in report.not_seen),
                *({"file": each.file, "fault": each.cause} for each in report.troubles),
            ],
        }

    def for_people(self, screen: Screen) -> None:
        report = self.result
        self._findings_are_shown = True
        has_lists = any(feature.is_sequence for feature in report.features)
        records = plural(report.records, "SequenceExample" if has_lists else "Example")
        screen.say((f"{records} in {plural(len(report.files), 'file')}", "bold"), self._judge())
        if report.features:
            screen.say()
        columns: list[Column[FeatureReport]] = [
            Column("feature", lambda feature: feature.name, "cyan", folds=True),
            Column("kind", format_kind),
            Column("records", lambda feature: f"{feature.records:,}", right=True),
            Column("length", format_length, right=True),
            Column("values", _format_values, folds=True),
        ]
        screen.print_table(report.features, columns)
        for group in report.odd_groups:
            screen.say()
            screen.say((_describe_group(group), "yellow"))
            screen.print_lines([f"  {line}"] for line in self._list_records(group))
        if faults := self._list_faults():
            screen.say()
            screen.print_lines([(label, style), text] for label, style, text in faults)

    def _judge(self) -> tuple[str, str]:
        report = self.result
        if report.damage:
            return ", but the set is damaged.", "bold red"
        if report.not_seen or report.troubles:
            return ", but not all was read.", "yellow"
        return (". Some are odd.", "yellow") if report.odd else (". None is odd.", "green")

    def _list_records(self, group: OddGroup) -> Iterator[str]:
        shown = group.first[:_SHOWN_RECORDS]
        for file, records in groupby(shown, lambda odd: odd.file):
            numbers = list(map(_format_record, records))
            yield f"{self._shorten(file)}, record{'s' * (len(numbers) > 1)} {', '.join(numbers)}"
        if group.records > len(shown):
            yield f"and {group.records - len(shown):,} more"

    def _shorten(self, file: str) -> str:
        """Give a file's name without the folder, if all files lie in that."""
        folder = places.get_parent(file)
        is_shared = all(places.get_parent(other) == folder for other in self.result.files)
        return places.get_base_name(file) if is_shared else file

    def _list_faults(self) -> list[tuple[str, str, str]]:
        """Give the label, style and text of the first faults, and a count of the rest."""
        lines = []
        for label, style, faults in (
            ("damaged: ", "bold red", self.result.damage),
            ("not read: ", "yellow", self.result.not_seen),
        ):
            lines += [(label, style, f"{file}: {fault}") for file, fault in faults[:_SHOWN_FAULTS]]
            if len(faults) > _SHOWN_FAULTS:
                more = len(faults) - _SHOWN_FAULTS
                lines.append((label, style, f"{more:,} more, which --json lists"))
        return lines

    def print_afterword(self, messages: Messages) -> None:
        if files := self.result.passed_over:
            messages.warning(f"passed over, since they hold no Examples: {listing(files)}")
        if self._findings_are_shown:
            return
        for group in self.result.odd_groups:
            messages.warning(f"{_describe_group(group)}: {'; '.join(self._list_records(group))}")
        for label, _, text in self._list_faults():
            messages.warning(label + text)

    def list_troubles(self) -> Sequence[Trouble]:
        return self.result.troubles

    def is_negative(self) -> bool:
        return bool(self.result.damage or (self._is_strict and self.result.odd))

    def has_unseen(self) -> bool:
        return bool(self.result.not_seen)


class SpecView(DatasetView):
    """The output of `dataset --spec`: Python source, and nothing else."""

    def as_object(self) -> Row:
        return {**super().as_object(), "spec": format_spec(self.result.features)}

    def for_pipe(self, pipe: Stream) -> None:
        pipe.write(format_spec(self.result.features) + "\n")

    def for_people(self, screen: Screen) -> None:
        self.for_pipe(screen)


def _format_values(feature: FeatureReport) -> str:
    bounds = dict.fromkeys(each for each in (feature.min, feature.max) if each is not None)
    span = " to ".join(f"{each:.4g}" if isinstance(each, float) else str(each) for each in bounds)
    not_finite = f"{feature.not_finite:,} not finite" if feature.not_finite else ""
    return ", ".join(filter(None, [span, not_finite]))


def _describe_group(group: OddGroup) -> str:
    feature = group.feature
    if group.problem == "length":
        steps = "steps of " * feature.is_sequence
        problem = f"has {steps}another length than {feature.shape:,}"
    else:
        problem = _PROBLEMS[group.problem]
    return f"'{feature.name}' {problem} in {plural(group.records, 'record')}"


def _format_record(odd: OddRecord) -> str:
    return f"{odd.record} ({odd.detail})" if odd.problem in ("length", "kind") else str(odd.record)
