"""What `verify` and `diff` find, and the sets of files that answer them as one."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tfpbtool.encoding.damage import Damage
from tfpbtool.files import places
from tfpbtool.message.differences import Difference


class NotFinite(NamedTuple):
    """Something that holds a NaN or an infinity, first `at` a record or step if it has those."""

    name: str
    at: int | None
    sentence: str


class VerifyResult(NamedTuple):
    """What `verify` found in one file, or in one set of files.

    `records` counts what is intact, in `unit`s, and is None for a file that is missing.

    `not_finite` is None if no values were looked at.
    """

    file: str
    records: int | None
    damage: list[Damage]
    not_finite: Sequence[NotFinite] | None = None
    unit: str = "record"
    # What the question covers and could not be read or judged, each as a sentence.
    not_seen: Sequence[str] = ()

    @classmethod
    def missing(cls, file: str) -> "VerifyResult":
        return cls(
            places.show_location(file),
            None,
            [make_whole_file_damage("the file is missing")],
            not_finite=[],
        )

    @property
    def is_bad(self) -> bool:
        return bool(self.damage or self.not_finite)

    @property
    def is_ok(self) -> bool:
        return not (self.is_bad or self.not_seen)


def make_whole_file_damage(fault: str) -> Damage:
    """A fault that lies at no particular byte."""
    return Damage(0, 0, fault)


@dataclass
class Comparison:
    """What `diff` found.

    `subject` says what was compared, in the plural.

    `named_paths` gives, for a path with indices, the same path by names. `echoes` gives, for a
    path, the other paths at which its change comes again and has no row of its own.
    """

    differences: Iterable[Difference]  # which may be found as they are taken, and only once
    subject: str = "messages"
    named_paths: dict[str, str] | None = None
    echoes: dict[str, list[str]] = field(default_factory=dict)
    is_only_numbering: bool = False


class FileSet(ABC):
    """Several files that are one thing and no message, such as a model's saved variables.

    Commands ask it their questions, rather than each of its files.
    """

    noun: str
    place: str  # of the file that stands for all in a report
    parts: Sequence[str] = ()  # all that are there, if it was found in a list of files
    pointer: str | None = None  # a file with a message that named it, if it was found so

    @property
    def file(self) -> str:
        """Its place, as it may be printed."""
        return places.show_location(self.place)

    @abstractmethod
    def summarise(self) -> object:
        """What `show` gives: a result that has a view of its own."""

    @abstractmethod
    def verify(self, finite: bool) -> VerifyResult:
        """Read all of it. With `finite`, look for NaNs and infinities too."""

    @abstractmethod
    def compare(self, other: "FileSet") -> Iterator[Difference]:
        """How another of the same class differs from this one."""
