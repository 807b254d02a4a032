"""The few ways in which things go wrong. Each carries its cause and, if there is one, a remedy."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

MAX_MESSAGE_BYTES = 2**31 - 1  # protobuf's own limit
MAX_DEPTH = 100  # protobuf's own limit
# The code of a field or an enum value, in text or JSON, that the type does not have.
UNKNOWN_NAME = "unknown-name"


class Position(NamedTuple):
    """A place in a file: a line and column from 1 in text, or a byte offset."""

    line: int | None = None
    column: int | None = None
    offset: int | None = None

    def __str__(self) -> str:
        if self.line is None:
            return f"byte {self.offset}"
        if self.column is None:
            return f"line {self.line}"
        return f"line {self.line}, column {self.column}"


class Trouble(Exception):
    """The base of every error that tfpbtool raises on purpose.

    `fault` says what is wrong, and `cause` is the same after its position, if there is one.
    `code` names the class of fault, for code that must tell one from another.
    """

    def __init__(
        self,
        cause: str,
        remedy: str = "",
        file: str = "",
        *,
        position: Position | None = None,
        code: str | None = None,
    ) -> None:
        self.fault = cause
        self.cause = f"{position}: {cause}" if position else cause
        self.remedy = remedy
        self.file = file
        self.position = position
        self.line, self.column, self.offset = position or Position()
        self.code = code
        super().__init__(self.cause)

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}" if self.file else self.cause


class Inaccessible(Trouble):
    """A file cannot be opened, read or written."""


class Unreadable(Trouble):
    """The content is not what it should be."""


class OverLimit(Trouble):
    """The content is larger or deeper than protobuf allows."""


class Refused(Trouble):
    """An edit or conversion that would do harm."""


class NotFound(Trouble):
    """No such key, index or name: a plain "no" to a query, and trouble in an edit."""


class DataWarning(UserWarning):
    """Something about the input that the reader should know, though the work goes on."""


def warn(message: str) -> None:
    """Tell the user something about the input, and go on."""
    warnings.warn(message, DataWarning, stacklevel=2)


def explain_too_deep() -> OverLimit:
    """The error for nesting past the limit."""
    return OverLimit(f"nested more than {MAX_DEPTH} levels deep, which is protobuf's limit")


@contextmanager
def about(file: str) -> Iterator[None]:
    """Name `file` in any trouble that names none yet."""
    try:
        yield
    except Trouble as trouble:
        trouble.file = trouble.file or file
        raise


@contextmanager
def refuse_if_missing() -> Iterator[None]:
    """What would be a plain "no" to a query is a refusal in an edit."""
    try:
        yield
    except NotFound as error:
        raise Refused(error.cause, error.remedy, error.file) from error


def find_nearest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that `word` is probably a misspelling of."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    matches = get_close_matches(word.lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A remedy that offers the nearest of `choices`, or else lists some."""
    distinct = list({choice.lower(): choice for choice in choices}.values())
    match = find_nearest(word, distinct)
    if match is not None:
        return f"Did you mean '{match}'?"
    return f"Choose from: {listing(distinct)}." if distinct else ""


def listing(items: Iterable[object], limit: int = 10) -> str:
    """The first items with commas between them, and a count of the rest."""
    words = [str(item) for item in items]
    more = f" and {len(words) - limit} more" if len(words) > limit else ""
    return ", ".join(words[:limit]) + more


def plural(count: int, noun: str) -> str:
    """The count with its noun, as in `1 task` and `2 tasks`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def require_one(matches: list[str], noun: str, allow_all: bool, narrow_with: str) -> None:
    """Refuse an edit that would hit several things, unless that is what was asked for."""
    if len(matches) > 1 and not allow_all:
        raise Refused(
            f"the edit matches {plural(len(matches), noun)}: {listing(matches)}",
            f"Choose one with {narrow_with}, or edit them all with --all.",
        )
