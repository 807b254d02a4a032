"""What `diff` finds."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tfpbtool.message.differences import Difference


@dataclass
class Comparison:
    """`subject` says what was compared, in the plural.

    `named_paths` gives, for a path with indices, the same path by names. `echoes` gives, for a
    path, the other paths at which its change comes again and has no row of its own.
    """

    differences: Iterable[Difference]  # which may be found as they are taken, and only once
    subject: str = "messages"
    named_paths: dict[str, str] | None = None
    echoes: dict[str, list[str]] = field(default_factory=dict)
    is_only_numbering: bool = False
