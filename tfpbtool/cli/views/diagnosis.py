"""The output of `diagnose`: the answer in one line, and its evidence on one screen."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Part, measure_width
from tfpbtool.cli.output.view import Row, SummaryView
from tfpbtool.cli.views.scalars import draw_courses
from tfpbtool.diagnosis.checkpoints import KERAS_SUFFIX, Save, State
from tfpbtool.diagnosis.loss import Loss
from tfpbtool.diagnosis.report import Diagnosis, Health
from tfpbtool.errors import plural
from tfpbtool.kinds.events.log_file import Points

_COURSE_WIDTH = 16
_MAX_LINES = 3  # under one heading, so that the whole fits a screen
_MAX_GROUPS = 5  # of checkpoints
_COLORS = {
    Health.HEALTHY: "green",
    Health.UNKNOWN: "yellow",
    Health.DIVERGED: "red",
    Health.DAMAGED: "red",
}


class DiagnosisView(SummaryView[Diagnosis]):
    """A pipe gets a row for each run."""

    def is_negative(self) -> bool:
        return self.result.verdict in (Health.DIVERGED, Health.DAMAGED)

    def has_unseen(self) -> bool:
        return self.result.verdict is Health.UNKNOWN

    def as_object(self) -> Row:
        return self.result.as_dict()

    def iter_rows(self) -> Iterator[Row]:
        return (each.as_dict() for each in self.result.runs or [self.result])

    def for_people(self, screen: Screen) -> None:
        found = self.result
        if found.runs:
            self._print_runs(screen)
            return
        verdict = (f"{found.verdict.value.title()}:", f"bold {_COLORS[found.verdict]}")
        reason = f" {found.reason[0].lower()}{found.reason[1:]}"
        advice = _advise_restart(found)
        if advice and measure_width(verdict[0] + reason + advice) > screen.width:
            screen.say(verdict, reason)
            screen.say((advice.lstrip(), "bold"))
        else:
            screen.say(verdict, reason, (advice, "bold"))
        screen.say()
        screen.print_facts(self._list_facts())

    def _print_runs(self, screen: Screen) -> None:
        screen.say((self.result.reason, "bold"))
        screen.say()
        columns: list[Column[Diagnosis]] = [
            Column("run", lambda each: each.run, "cyan", folds=True),
            Column("verdict", lambda each: (each.verdict.value, _COLORS[each.verdict])),
            Column("loss", lambda each: _sum_up_loss(each.loss)),
            Column("restart from", _name_restart_in_run, folds=True),
        ]
        screen.print_table(self.result.runs, columns)

    def _list_facts(self) -> Iterator[tuple[str, Part]]:
        found = self.result
        if loss := found.loss:
            yield _draw_fact(loss.series.tag, loss.points, _describe_loss(loss))
            if found.learning_rate is not None:
                rate = found.learning_rate
                yield _draw_fact("learning rate", rate, _describe_rate(rate))
            restarts = loss.series.list_restarts()
            went = [f"from {loss.name_step(old)} back to {new}" for old, new in restarts]
            yield from _list_under("restarted", went[::-1], most=1)
        for number, line in enumerate(_describe_saves(found)):
            yield "" if number else "checkpoints", line
        yield from _list_under("likely cause", [cause.evidence for cause in found.causes], "red")
        yield from _list_under("beware", found.warnings, "yellow")
        yield from _list_under("note", found.notes)
        yield from _list_under("not seen", found.not_seen)
        yield from _list_under("next", [found.advice] if found.advice else [])


def _list_under(
    heading: str, sentences: list[str], style: str = "", most: int = _MAX_LINES
) -> Iterator[tuple[str, Part]]:
    shown = sentences[:most]
    if len(sentences) > most:
        shown[-1] += f" (and {len(sentences) - most} more in --json)"
    for number, sentence in enumerate(shown):
        yield "" if number else heading, (sentence, style)


def _advise_restart(found: Diagnosis) -> str:
    if found.restart is None:
        return " No checkpoint is known to be fit." if found.saves else ""
    steps = _describe_steps([found.restart], found.loss)
    verb = "It can go on" if found.verdict is Health.HEALTHY else "Restart"
    return f" {verb} from {found.restart.name}{f' ({steps})' if steps else ''}."


def _name_restart_in_run(found: Diagnosis) -> str:
    return _name_group([found.restart]) if found.restart else ""


def _sum_up_loss(loss: Loss | None) -> str:
    if loss is None:
        return "none found"
    left = loss.course.left
    if left is None:
        return f"{loss.values[-1]:.3g} at {loss.name_step(int(loss.steps[-1]))}"
    how = (
        "rose at"
        if loss.has_risen
        else "NaN from"
        if np.isnan(loss.values[left])
        else "infinite from"
    )
    return f"{how} {loss.name_step(int(loss.steps[left]))}"


def _draw_fact(name: str, points: Points, words: str) -> tuple[str, str]:
    (line,), is_log = draw_courses([[points]], _COURSE_WIDTH)
    return f"{name} (log)" if is_log else name, f"{line}  {words}"


def _describe_loss(loss: Loss) -> str:
    left, values = loss.course.left, loss.values
    if left is None:
        return f"from {values[0]:.3g} to {values[-1]:.3g}"
    if not left:
        return f"not finite from its first value, in {plural(len(values), 'value')}"
    last = f"{values[left - 1]:.3g} at {loss.name_step(int(loss.steps[left - 1]))}"
    if not loss.has_risen:
        return f"{last}, with no rise before"
    after = values[left:]
    return f"{last}, then up to {after[np.isfinite(after)].max():.3g}"


def _describe_rate(rate: Points) -> str:
    first, last, peak = rate.values[0], rate.values[-1], rate.values.max()
    if rate.values.min() == peak:
        return f"{first:.3g} throughout"
    through = f" over {peak:.3g}" if peak > max(first, last) else ""
    return f"from {first:.3g}{through} to {last:.3g}"


def _describe_saves(found: Diagnosis) -> Iterator[Part]:
    """A line for each stretch of checkpoints that are alike."""

    def classify(save: Save) -> tuple[object, ...]:
        return save.family, save.is_stale, save.is_read, save.state

    families = list(dict.fromkeys(save.family for save in found.saves))
    in_order = sorted(found.saves, key=lambda save: (families.index(save.family), save.is_stale))
    groups = [list(group) for _, group in groupby(in_order, classify)]
    if hidden := sum(map(len, groups[:-_MAX_GROUPS])):
        yield f"{hidden:,} more in --json"
    rows = [(_name_group(g), _describe_steps(g, found.loss), g[0]) for g in groups[-_MAX_GROUPS:]]
    name_width = max((len(name) for name, _, _ in rows), default=0)
    step_width = max((len(steps) for _, steps, _ in rows), default=0)
    for name, steps, save in rows:
        words, style = _describe_state(save)
        cells = [name.ljust(name_width), steps.ljust(step_width), words]
        yield "  ".join(filter(None, cells)), style


def _name_group(group: list[Save]) -> str:
    name = group[0].name.rpartition("/")[2] if group[0].number is not None else group[0].name
    name = group[0].name if name.isdecimal() else name
    if len(group) == 1:
        return name
    last = re.search(rf"(?<![\d.])0*{group[-1].number}(?!\d)", group[-1].name)
    return f"{KERAS_SUFFIX.sub('', name)} to {last[0] if last else group[-1].number}"


def _describe_steps(group: list[Save], loss: Loss | None) -> str:
    first, last = group[0].step, group[-1].step
    if first is None or last is None:
        return ""
    unit = "epoch" if loss and loss.counts_epochs and group[0].position is not None else "step"
    return f"{unit} {first}" if first == last else f"{unit}s {first}-{last}"


def _describe_state(save: Save) -> tuple[str, str]:
    earlier = ", of an earlier attempt" if save.is_stale else ""
    if save.state is None:
        return (save.detail or "not read") + earlier, "" if save.is_read else "dim"
    if save.state is State.GOOD:
        return f"good{earlier}", "green"
    if save.state is State.NOT_FINITE:
        return save.detail + earlier, "red"
    if save.state is State.DAMAGED:  # which a note explains
        return f"damaged{earlier}", "red"
    words = ": ".join(filter(None, [save.state.value, save.detail]))
    return words + earlier, "yellow" if save.state is State.UNFINISHED else "red"
