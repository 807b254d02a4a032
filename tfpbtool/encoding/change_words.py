"""The words for what became of a value."""

from typing import Literal

KindOfChange = Literal["added", "removed", "changed"]


def name_change(old: object, new: object) -> KindOfChange:
    """None stands for a value that is not there."""
    if old is None:
        return "added"
    return "removed" if new is None else "changed"
