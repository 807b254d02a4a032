"""Tables of event names, which can run to thousands of characters. A pipe has them whole."""

import re
from collections.abc import Callable, Sequence
from typing import TypeVar

from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.tables import Column
from tfpbtool.errors import plural

Item = TypeVar("Item")

TERMINAL_ROWS = 20

_NEVER_CUT = 60  # such a name gets a line of its own, if need be
_NARROWEST = 32
_GAP = 2  # between two columns


def shorten(name: str, width: int) -> str:
    """The telling part: a kernel without its namespaces, an op without its outer scopes."""
    if len(name) > width and "::" in name and re.search(r"[<(]", name):
        name = re.sub(r"^void |(\(anonymous namespace\)|\b\w+)::", "", name)
    if len(name) <= width:
        return name
    if re.match(r"[^\s<]*/", name):
        return "…" + name[1 - width :]
    return name[: width - 1] + "…"


def fit_name(name: str, room: int) -> str:
    """A name for a column. A long op first loses the parts that repeat, as in `Mul/Mul:Mul`."""
    if len(name) > _NEVER_CUT:
        name = re.sub(r"\b(\w+)([/:]\1)+$", r"\1", name)
    return name if len(name) <= _NEVER_CUT else shorten(name, max(room, _NARROWEST))


def print_name_table(
    screen: Screen,
    items: Sequence[Item],
    title: str,
    name_of: Callable[[Item], str],
    figures: list[Column[Item]],
    limit: int | None = None,
) -> None:
    """The first items, one a line. Their names get the room that the figures leave."""
    limit = TERMINAL_ROWS if limit is None else limit
    shown = items[:limit]
    room = screen.width
    for column in figures:
        room -= _GAP + max([len(column.title), *(len(column.make_cell(item)[0]) for item in shown)])
    names = Column[Item](title, lambda item: fit_name(name_of(item), room), "cyan", folds=True)
    screen.print_table(shown, [names, *figures])
    if more := len(items) - len(shown):
        screen.say((f"and {plural(more, 'more name')}; see --limit", "dim"))


def format_percent(share: float) -> str:
    """Never 0% or 100% for what is not."""
    if 0 < share < 0.001:
        return "<0.1%"
    if 0.999 < share < 1:
        return ">99.9%"
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"
