"""Whether files are whole, and their values finite."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.text import Line
from tfpbtool.cli.output.view import Row, View
from tfpbtool.document.results import VerifyResult
from tfpbtool.document.verify import Verification
from tfpbtool.errors import Trouble, listing, plural
from tfpbtool.files import places

_INDENT = " " * 8
_NAMED_FILES = 50


class VerificationView(View[Verification]):
    """The output of `verify`: each file's state, and where any damage is."""

    def iter_rows(self) -> Iterator[Row]:
        for verdict in self.result.verdicts:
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
            if self.result.looks_at_values:
                found = verdict.not_finite or []
                row["not_finite"] = [{"name": each.name, "at": each.at} for each in found]
            yield row

    def for_people(self, screen: Screen) -> None:
        by_folder = groupby(self.result.verdicts, lambda verdict: places.get_parent(verdict.file))
        for folder, verdicts in by_folder:
            if folder != ".":
                screen.print_lines([[(f"{folder}/", "bold")]])
            screen.print_lines(line for verdict in verdicts for line in _lines(verdict))

    def list_troubles(self) -> Sequence[Trouble]:
        """Each once: a model and its checkpoint can fail on the same file."""
        return list({str(trouble): trouble for trouble in self.result.troubles}.values())

    def print_afterword(self, messages: Messages) -> None:
        if files := self.result.passed_over:
            names = listing(files, _NAMED_FILES)
            messages.warning(f"passed over {plural(len(files), 'file')} of no known kind: {names}")
        unseen = [verdict.file for verdict in self.result.verdicts if verdict.not_finite is None]
        if self.result.looks_at_values and unseen:
            messages.warning(
                f"--finite looked at no values in {listing(unseen, _NAMED_FILES)}. It reads "
                "checkpoints, Examples, event files and graphs; `debug nan` reads a debugger dump."
            )

    def is_negative(self) -> bool:
        return any(verdict.is_bad for verdict in self.result.verdicts)

    def has_unseen(self) -> bool:
        return any(verdict.not_seen for verdict in self.result.verdicts)


def _lines(verdict: VerifyResult) -> Iterator[Line]:
    records = verdict.records or 0
    count = f"  {plural(records, verdict.unit)}" if records > 1 else ""
    yield [_label(verdict), places.get_base_name(verdict.file), (count, "dim")]
    for damage in verdict.damage:
        has_place = damage.offset or damage.length
        yield [_INDENT + (str(damage) if has_place else damage.fault)]
    for found in verdict.not_finite or []:
        yield [_INDENT + found.sentence]


def _label(verdict: VerifyResult) -> tuple[str, str]:
    if verdict.damage:
        return "damaged ", "bold red"
    return ("NaN/inf ", "bold yellow") if verdict.not_finite else ("ok      ", "green")
