"""Long work says how far it has come here. Nothing shows unless a display is installed."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

Advance = Callable[[int], None]
Display = Callable[[str, int | None], AbstractContextManager[Advance]]

display: Display | None = None


def task(description: str, total: int | None) -> AbstractContextManager[Advance]:
    return display(description, total) if display else nullcontext(lambda amount: None)
