"""Whether files are whole, and their values finite."""

import sys
from collections.abc import Iterator, Sequence

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import Stream
from tfpbtool.cli.output.text import Line
from tfpbtool.cli.output.view import Row, View
from tfpbtool.document.results import NotFinite, VerifyResult
from tfpbtool.document.verify import Verification
from tfpbtool.errors import Trouble, listing, plural
from tfpbtool.files import places

_INDENT = " " * 8
_NAMED_FILES = 50


class VerificationView(View[Verification]):
    """The output of `verify`: each file's state, and where any damage is."""

    def __init__(self, result: Verification) -> None:
        super().__init__(result)
        self._has_bad = False
        self._unseen_is_shown = False
        self._unseen: list[str] = []
        self._without_values: list[str] = []

    def print_to(self, stream: Stream) -> None:
        stream.is_live = True
        super().print_to(stream)

    def _iter_results(self) -> Iterator[VerifyResult]:
        """Yield each result as it is found, and keep only what the exit code needs of it."""
        for verdict in self.result.iter_results():
            self._has_bad |= verdict.is_bad
            self._unseen += (f"{verdict.file}: {sentence}" for sentence in verdict.not_seen)
            if self.result.options.finite and verdict.not_finite is None and verdict.is_ok:
                self._without_values.append(verdict.file)
            yield verdict

    def iter_rows(self) -> Iterator[Row]:
        for verdict in self._iter_results():
            damage = [
                {"offset": each.offset, "length": each.length, "fault": each.fault}
                for each in verdict.damage
            ]
            row = {
                "file": verdict.file,
                "ok": verdict.is_ok,
                "records": verdict.records,
                "damage": damage,
            }
            if self.result.options.finite:
                found = verdict.not_finite or []
                row["not_finite"] = [_make_entry(each, verdict.unit) for each in found]
            row["not_seen"] = list(verdict.not_seen)
            yield row

    def for_people(self, screen: Screen) -> None:
        last_folder = "."
        for verdict in self._iter_results():
            if (folder := places.get_parent(verdict.file)) != last_folder:
                screen.print_lines([[(f"{folder}/", "bold")]])
                last_folder = folder
            screen.print_lines(_list_lines(verdict))
            sys.stdout.flush()
        self._unseen_is_shown = True

    def list_troubles(self) -> Sequence[Trouble]:
        """Each once: a model and its checkpoint can fail on the same file."""
        return list({str(trouble): trouble for trouble in self.result.troubles}.values())

    def print_afterword(self, messages: Messages) -> None:
        if files := self.result.passed_over:
            names = listing(files, _NAMED_FILES)
            messages.warning(f"passed over {plural(len(files), 'file')} of no known kind: {names}")
        if self._without_values:
            names = listing(self._without_values, _NAMED_FILES)
            messages.warning(f"--finite looked at no values in {names}")
        if self._unseen and not self._unseen_is_shown:
            messages.warning(f"not judged: {listing(self._unseen, _NAMED_FILES)}")

    def is_negative(self) -> bool:
        return self._has_bad

    def has_unseen(self) -> bool:
        return bool(self._unseen)


def _make_entry(found: NotFinite, unit: str) -> Row:
    """Make the JSON of something that is not finite. A variable also has the user's name for it."""
    entry = {"name": found.name, "at": found.at}
    return {**entry, "weight": found.weight} if unit == "variable" or found.weight else entry


def _list_lines(verdict: VerifyResult) -> Iterator[Line]:
    records = verdict.records or 0
    count = f"  {plural(records, verdict.unit)}" if records > 1 else ""
    yield [_label(verdict), places.get_base_name(verdict.file), (count, "dim")]
    for damage in verdict.damage:
        has_place = damage.offset or damage.length
        yield [_INDENT + (str(damage) if has_place else damage.fault)]
    for found in verdict.not_finite or []:
        yield [_INDENT + found.sentence]
    for sentence in verdict.not_seen:
        yield [_INDENT + sentence]


def _label(verdict: VerifyResult) -> tuple[str, str]:
    if verdict.damage:
        return "damaged ", "bold red"
    if verdict.not_finite:
        return "NaN/inf ", "bold yellow"
    if verdict.not_seen:
        return "unknown ", "yellow"
    # Without checksums, a changed value cannot be told from a true one.
    return ("ok      ", "green") if verdict.has_checksums else ("readable ", "green")
