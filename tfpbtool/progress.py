"""Long work says here how far it has come. Nothing shows unless someone is watching."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import Protocol

Advance = Callable[[int], None]


class Watcher(Protocol):
    """Whatever shows progress to the user."""

    def task(self, description: str, total: int | None) -> AbstractContextManager[Advance]: ...

    def remark(self, message: str) -> None: ...


_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def report_to(watcher: Watcher) -> Iterator[None]:
    """Send the progress of the work inside to `watcher`."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def task(description: str, total: int | None) -> AbstractContextManager[Advance]:
    """A piece of work, as a context that gives the function which advances it."""
    watcher = _watcher.get()
    if watcher is None:
        return nullcontext(lambda amount: None)
    return watcher.task(description, total)


def remark(message: str) -> None:
    """Say what is being done, such as which of several inputs was chosen."""
    if watcher := _watcher.get():
        watcher.remark(message)
