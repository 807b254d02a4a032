"""What `verify` and `diff` find, and the sets of files that answer them as one."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from tfpbtool.encoding.damage import Damage
from tfpbtool.files import places
from tfpbtool.message.differences import Difference

if TYPE_CHECKING:
    from tfpbtool.schema.tensors import Array

# What a change of structure does: a restore raises, or passes over it in silence; or a server
# refuses the requests that it used to serve.
Effect = Literal["raises", "not-restored", "requests-fail"]


class NotFinite(NamedTuple):
    """Something that holds a NaN or an infinity, first `at` a record or step if it has those."""

    name: str
    at: int | None
    sentence: str
    weight: str | None = None  # the user's name for a variable, whose `name` is its stored key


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
    # Without checksums, a file that passes is readable, and not known to be intact.
    has_checksums: bool = True

    @classmethod
    def missing(cls, file: str) -> "VerifyResult":
        return cls(
            places.show_location(file),
            None,
            [make_whole_file_damage("the file is missing")],
            not_finite=[],
        )

    @classmethod
    def unusable(cls, file: str, fault: str) -> "VerifyResult":
        """Make the result of a file of which nothing can be used."""
        return cls(file, 0, [make_whole_file_damage(fault)], not_finite=[])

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
    # The user's name for the weight that a difference is in. None where weights were not compared.
    weight_names: Mapping[Difference, str | None] | None = None
    # What the question covers and could not be compared, each as a sentence.
    not_seen: Sequence[str] = ()

    def add_texts(self, old: Mapping[str, str], new: Mapping[str, str]) -> None:
        """Add the differences between two sets of texts by path."""
        paths = (path for path in {**old, **new} if old.get(path) != new.get(path))
        added = (Difference(path, None, old.get(path), new.get(path)) for path in paths)
        self.differences = [*self.differences, *added]


class StructureChange(NamedTuple):
    """One change that `diff --structure` found. A side that lacks the thing is None."""

    path: str
    old: str | None
    new: str | None
    effect: Effect | None  # None for a harmless change
    weight: str | None = None  # the user's name, if the change is in a weight
    other_name: str | None = None  # what the side that lacks it probably calls it
    slots: int = 0  # the optimizer's variables that change along with it


class StructureReport(NamedTuple):
    """Whether one model can stand in for another, as far as was seen."""

    changes: Sequence[StructureChange]
    not_seen: Sequence[str] = ()
    has_weights: bool = True
    has_signatures: bool = False


class StoredArray(NamedTuple):
    """An array in a file set, whose values are read on request."""

    key: str
    name: str | None
    dtype: str
    shape: tuple[int, ...]
    read: Callable[[], "Array"]


class FileSet(ABC):
    """Several files that are one thing and no message, such as a model's saved variables.

    Commands ask it their questions, rather than each of its files.
    """

    noun: str
    encoding: str = "binary"  # of the file at `place`
    place: str  # of the file that stands for all in a report
    parts: Sequence[str] = ()  # all that are there, if it was found in a list of files
    pointer: str | None = None  # a file with a message that named it, if it was found so
    fills_its_folder = False  # nothing else lies there
    is_attached = False  # it is but a part of what `pointer` stands for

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
    def select(self, name: str) -> StoredArray:
        """What `get` gives: the array that a user names. Raises NotFound."""

    @abstractmethod
    def compare(self, other: "FileSet") -> Comparison:
        """How another differs from this one."""

    @abstractmethod
    def compare_structure(self, other: "FileSet") -> StructureReport:
        """Whether another can stand in for this one."""
