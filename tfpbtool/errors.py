"""The few ways in which things go wrong. Each carries its cause and, if there is one, a remedy."""

import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

MAX_MESSAGE_BYTES = 2**31 - 1
MAX_DEPTH = 100


class Trouble(Exception):
    """The base of every error that tfpbtool raises on purpose."""

    def __init__(self, cause: str, remedy: str = "", file: str = "") -> None:
        super().__init__(cause)
        self.cause, self.remedy, self.file = cause, remedy, file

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
    warnings.warn(message, DataWarning, stacklevel=2)


def too_deep() -> OverLimit:
    return OverLimit(f"nested more than {MAX_DEPTH} levels deep, which is protobuf's limit")


@contextmanager
def about(file: str) -> Iterator[None]:
    """Name `file` in any trouble that names none yet."""
    try:
        yield
    except Trouble as trouble:
        trouble.file = trouble.file or file
        raise


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A remedy that offers the nearest of `choices`, or else lists some."""
    from difflib import get_close_matches

    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), by_lower_case, n=1):
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    return f"Choose from: {listing(by_lower_case.values())}." if by_lower_case else ""


def listing(items: Iterable[object], limit: int = 10) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - limit} more" if len(words) > limit else ""
    return ", ".join(words[:limit]) + more


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def require_one(matches: list[str], noun: str, allow_all: bool, narrow_with: str) -> None:
    """Refuse an edit that would hit several things, unless that is what was asked for."""
    if len(matches) > 1 and not allow_all:
        raise Refused(
            f"the edit matches {plural(len(matches), noun)}: {listing(matches)}",
            f"Choose one with {narrow_with}, or edit them all with --all.",
        )
