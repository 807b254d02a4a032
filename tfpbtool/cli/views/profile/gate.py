"""Two profiles compared."""

from collections.abc import Iterator
from typing import NamedTuple

from tfpbtool.cli.output.figures import format_duration
from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Part
from tfpbtool.cli.output.view import Row, View
from tfpbtool.cli.views.profile.names import TERMINAL_ROWS, print_name_table
from tfpbtool.errors import plural
from tfpbtool.kinds.profile.gate import Growth, ProfileComparison, StepChange


class _Change(NamedTuple):
    """A name's times by which it was judged: its totals, or those of a mean step."""

    growth: Growth
    before: int
    after: int


class ProfileComparisonView(View[ProfileComparison]):
    """The output of `profile diff`: what grew, and whether the gates pass."""

    def iter_rows(self) -> Iterator[Row]:
        return (growth._asdict() for growth in self.result.growths[: self.result.limit])

    def for_people(self, screen: Screen) -> None:
        result = self.result
        if result.step and result.gates.step_threshold is None:
            screen.say((self._describe_step(result.step) + ".", "bold"))
            screen.say()
        if not result.growths:
            screen.say(("No events.", "dim"))
        figures: list[Column[_Change]] = [
            Column("before", lambda change: format_duration(change.before), right=True),
            Column("after", lambda change: format_duration(change.after), right=True),
            Column("growth", _format_growth, right=True),
            Column("", _format_share, right=True),
        ]
        changes = list(map(self._measure_change, result.growths))
        if any(change.growth.waits for change in changes[: result.limit or TERMINAL_ROWS]):
            figures.append(Column("", lambda c: "waits" if c.growth.waits else "", "dim"))
        title = "self time per step" if result.is_per_step else "self time"
        print_name_table(
            screen, changes, title, lambda change: change.growth.name, figures, result.limit
        )

    def _measure_change(self, growth: Growth) -> _Change:
        if self.result.is_per_step:
            return _Change(growth, growth.old_step_ps or 0, growth.new_step_ps or 0)
        return _Change(growth, growth.old_self_ps, growth.new_self_ps)

    def _describe_step(self, step: StepChange) -> str:
        paces = [side.pace for side in (self.result.old, self.result.new) if side.pace]
        sources = " and ".join(dict.fromkeys(pace.source for pace in paces))
        old, new = (
            f"{format_duration(time)} ({plural(pace.count, 'step')})"
            for time, pace in zip((step.old_ps, step.new_ps), paces, strict=True)
        )
        return f"By {sources}, the {step.figure} went from {old} to {new}: {step.share:+,.1%}"

    def print_afterword(self, messages: Messages) -> None:
        result, gates = self.result, self.result.gates
        for lack in result.lacks:
            if gates.is_set:
                messages.remark(f"Cannot tell: {lack}.")
            else:
                messages.warning(lack)
        if result.lacks:
            return
        if gates.step_threshold is not None and (step := result.step):
            side = "more than" if step.is_regressed else "within"
            messages.remark(f"{self._describe_step(step)}, {side} {100 * gates.step_threshold:g}%.")
            if step.doubt:
                messages.remark(f"Cannot tell: {result.new.place} {step.doubt}.")
        if regressed := sum(growth.regressed for growth in result.growths):
            share = f"{100 * (gates.threshold or 0):g}%" + (" a step" * result.is_per_step)
            time = format_duration(gates.min_time)
            messages.remark(f"{plural(regressed, 'name')} grew by more than {share} and {time}.")

    def is_negative(self) -> bool:
        is_name_regressed = any(growth.regressed for growth in self.result.growths)
        step = self.result.step
        # Growth against a failed capture means nothing.
        return not self.result.lacks and (bool(step and step.is_regressed) or is_name_regressed)

    def has_unseen(self) -> bool:
        step = self.result.step
        return self.result.gates.is_set and bool(self.result.lacks or (step and step.doubt))


def _format_growth(change: _Change) -> Part:
    grown = change.after - change.before
    sign = "+" if grown > 0 else ""
    return sign + format_duration(grown), "bold red" if change.growth.regressed else ""


def _format_share(change: _Change) -> str:
    if change.before:
        return f"{change.after / change.before - 1:+,.0%}"
    return "new" if change.after else ""
