"""What a kind of file declares about itself, and the catalog of all kinds.

This layer knows no more of any kind than that.
"""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.sample import Sample
from tfpbtool.encoding.encodings import BINARY, GENERAL_ENCODINGS, Encoding
from tfpbtool.errors import Inaccessible, Refused, Trouble, Unreadable, did_you_mean
from tfpbtool.files import places
from tfpbtool.files.compression import split_suffix
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor, find_type, get_short_name, is_called, load_type

if TYPE_CHECKING:
    from tfpbtool.document.batches import MessageBatch
    from tfpbtool.document.results import Comparison, FileSet, NotFinite, StructureReport


M = TypeVar("M", bound=Message)


class Evidence(IntEnum):
    """How much a parsed message looks like what its type is used for."""

    NONE = 0
    PLAUSIBLE = 1
    STRONG = 2


def grade(plausible: object, strong: object) -> Evidence:
    """The evidence of content that could be real, and that is no accident."""
    if not plausible:
        return Evidence.NONE
    return Evidence.STRONG if strong else Evidence.PLAUSIBLE


def are_words(*texts: str) -> bool:
    """Whether all are printable. A wrong type's strings often hold nested messages."""
    return all(text.isprintable() for text in texts)


@dataclass(frozen=True, eq=False)
class FileType(Generic[M]):
    """A message type that is found as a whole file, or as the records of one."""

    name: str  # without the leading package
    proto_file: str  # its schema's file in protos/, without the suffix
    judge: Callable[[M], Evidence]
    file_names: str | None = None  # a pattern for base names, in lower case and without .gz
    encoding: Encoding | None = None  # that of every file with such a name
    is_often_big: bool = False

    @property
    def descriptor(self) -> Descriptor:
        return load_type(self.name, self.proto_file)

    def is_named_by(self, plain_name: str) -> bool:
        return bool(self.file_names and re.fullmatch(self.file_names, plain_name, re.S))


AnyFileType = FileType[Any]


class Lookalike(NamedTuple):
    """A file that gets mistaken for one of ours, known by a pattern for its first bytes."""

    pattern: bytes
    encoding: Encoding
    name: str
    remedy: str = ""
    in_any_charset: bool = False  # the pattern is for the text, rather than the bytes


class RequiredFormat(NamedTuple):
    """What a file must be, because the programs that read it go by its name."""

    file_type: AnyFileType
    encoding: Encoding


class Overview(NamedTuple):
    """The best way to show a document: a result that has a view of its own."""

    document: "Document"
    summary: object
    only_for_people: bool = False  # a pipe gets the text format instead
    lists_unknown_fields: bool = True


class FolderOverview(NamedTuple):
    """The best way to show a folder: one result for all of its files."""

    summary: object
    only_for_people: bool = False  # a pipe and --json get each file in turn


# Opens a file that must be of one of the types named.
LoadDocument = Callable[[Source, Sequence[str]], Document]


class PendingWrite(NamedTuple):
    """An edit's result that is about to be written."""

    document: "Document"
    encoding: Encoding
    data: bytes
    keeps_name: bool  # it replaces the file, or has its name in a copy of its folder

    def require_same_encoding(self) -> None:
        """Refuse another encoding, for a file that TensorFlow reads by its name."""
        if self.keeps_name and self.encoding != self.document.encoding:
            cause = f"TensorFlow goes by this file's name, and could not read it as {self.encoding}"
            raise Refused(cause, "Name a new file with -o.", self.document.name)


class Kind:
    """A family of files. A kind overrides what it has something to say about.

    Its module is imported often, so it imports schemas and heavy code only inside its methods.
    """

    types: Sequence[AnyFileType] = ()
    forms: Sequence[Encoding] = ()  # encodings of its own
    binary_suffixes: Sequence[str] = ()
    lookalikes: Sequence[Lookalike] = ()
    folder_noun: str | None = None  # what a folder of it is called
    may_be_compressed = True  # TensorFlow can be told to inflate its records
    owns_its_folder = False  # such a folder is one thing, whatever else lies in it

    def recognise(self, source: "Source") -> Lookalike | None:
        """What a file is, if it belongs to this kind and yet is no message."""
        return None

    def read_form(
        self, sample: "Sample", forced_type: Descriptor | None, is_ordered: bool
    ) -> "Candidate | None":
        """The text read in one of `forms`, if it looks like one or the user says that it is."""
        return None

    def find_files(self, folder: str) -> list[str]:
        """The files that a folder stands for, if it holds this kind."""
        return []

    def find_missing_files(self, files: Sequence[str]) -> list[str]:
        """The files that should be there as well as these."""
        return []

    def find_file_set(self, source: "Source") -> "FileSet | None":
        """The file set that a user means by a file, a folder, or a name that is neither."""
        return None

    def find_file_sets(self, files: Sequence[str]) -> "Sequence[FileSet]":
        """The file sets that some of these files make up."""
        return []

    def summarise(self, document: "Document") -> object | None:
        """What `show --summary` gives for one of `types`, and plain `show` for a stream of them."""
        return None

    def make_overview(self, document: "Document") -> Overview | None:
        """What `show` gives for one of `types`. Without one, it gives the text format."""
        return None

    def make_folder_overview(
        self, folder: str, files: Sequence[str], load: LoadDocument
    ) -> FolderOverview | None:
        """Give what `show` prints for a folder of this kind. Without one, it shows each file."""
        return None

    def compare(
        self, old: "Document", new: "Document", ignore_numbering: bool
    ) -> "Comparison | None":
        """What `diff` gives for two of `types`. Without one, it compares them by field."""
        return None

    def compare_structure(self, old: "Document", new: "Document") -> "StructureReport | None":
        """What `diff --structure` gives for two of `types`, if the question applies to them."""
        return None

    def find_required_format(self, file: str) -> RequiredFormat | None:
        """What `verify` holds a file of this name to."""
        return None

    def find_faults(self, document: "Document") -> list[str]:
        """What is wrong with a message that parses, or with the files that it needs."""
        return []

    def find_unseen(self, document: "Document") -> list[str]:
        """What a message needs of other files, and `verify` could not look at."""
        return []

    def get_merged_schema(self) -> Descriptor | None:
        """A view that takes many records as its field 1, and parses only if each of them does.

        With one, `verify` parses a batch at a time, and no record alone.
        """
        return None

    def find_not_finite(self, batches: "Iterable[MessageBatch]") -> "list[NotFinite] | None":
        """What holds a NaN or an infinity in a file's messages. None says that it did not look."""
        return None

    def describe_unread_values(self, document: Document) -> str | None:
        """Say which values of a run the file holds that `find_not_finite` does not look at."""
        return None

    def belongs_in_folder(self, file: str) -> bool:
        """Whether the file is of no use alone, so that an edit's result is a whole folder."""
        return False

    def is_cache(self, name: str) -> bool:
        """Whether a file is derived from those beside it, and left out of an edited copy."""
        return False

    def make_placeholder(self, plain_name: str, record: Message | None) -> Message | None:
        """What stands for a lost record, in a file whose records are referred to by position."""
        return None

    def find_loss_log(self, file: str) -> str | None:
        """The file that gets a placeholder when a repair of this one would hide lost records."""
        return None

    def check_write(self, write: PendingWrite) -> None:
        """Warn of what a write does to this kind, or raise Refused."""

    def check_repair(self, document: "Document") -> None:
        """Warn of what dropping a file's damaged parts does to this kind."""


class Candidate(NamedTuple):
    """One way to read a file. The document holds its message if all of it was parsed."""

    document: Document
    evidence: Evidence
    is_clean: bool = True  # it has no field that the type lacks
    fault: Unreadable | None = None


class Catalog:
    """The kinds with these names, as module:class. Each is imported when it is first asked."""

    def __init__(self, kind_classes: Sequence[str]) -> None:
        self.kind_classes = kind_classes

    @cached_property
    def kinds(self) -> list[Kind]:
        return [resolve_name(name)() for name in self.kind_classes]

    @cached_property
    def types(self) -> dict[str, AnyFileType]:
        """The types that are found as files, by short name."""
        return {file_type.name: file_type for kind in self.kinds for file_type in kind.types}

    @cached_property
    def forms(self) -> list[Encoding]:
        """The encodings that belong to one kind."""
        return [form for kind in self.kinds for form in kind.forms]

    @cached_property
    def encodings(self) -> dict[str, Encoding]:
        return {encoding.name: encoding for encoding in (*GENERAL_ENCODINGS, *self.forms)}

    def find_type(self, name: str) -> Descriptor:
        """The type that a user names. One that is found as a file goes before its namesakes."""
        for file_type in self.types.values():
            if is_called(f"tensorflow.{file_type.name}", name):
                return file_type.descriptor
        return find_type(name)

    def find_encoding(self, name: str) -> Encoding:
        if name not in self.encodings:
            raise Trouble(f"there is no encoding '{name}'", did_you_mean(name, self.encodings))
        return self.encodings[name]

    def find_encoding_by_suffix(self, file: str) -> Encoding | None:
        suffix = "." + split_suffix(file)[0].rpartition(".")[2]
        if any(suffix in kind.binary_suffixes for kind in self.kinds):
            return BINARY
        return next((found for found in GENERAL_ENCODINGS if suffix in found.suffixes), None)

    def weigh(self, message: Message) -> Evidence:
        file_type = self.types.get(get_short_name(message.DESCRIPTOR))
        return file_type.judge(message) if file_type else Evidence.PLAUSIBLE

    def find_kind(self, descriptor: Descriptor) -> Kind:
        """The kind that declares a type, or else one that has nothing to say."""
        file_type = self.types.get(get_short_name(descriptor))
        return next((kind for kind in self.kinds if file_type in kind.types), Kind())

    def make_placeholder(self, plain_name: str, record: Message | None = None) -> Message | None:
        """What stands for a lost record of this file, if its records' positions matter."""
        answers = (kind.make_placeholder(plain_name, record) for kind in self.kinds)
        return next((answer for answer in answers if answer is not None), None)

    def find_loss_log(self, file: str) -> str | None:
        return next(filter(None, (kind.find_loss_log(file) for kind in self.kinds)), None)

    def find_required_format(self, file: str) -> RequiredFormat | None:
        return next(filter(None, (kind.find_required_format(file) for kind in self.kinds)), None)

    def find_file_set(self, source: Source) -> "FileSet | None":
        """The file set that a place stands for. A folder that is one thing stands for no other."""
        file_set = next(filter(None, (kind.find_file_set(source) for kind in self.kinds)), None)
        if (
            file_set
            and places.is_directory(source.place)
            and self.find_owner_of_folder(source.place)
        ):
            return None
        return file_set

    def find_attached_set(self, source: Source) -> "FileSet | None":
        """The file set that is a part of the folder at `source`, as a model's variables are."""
        owner = places.is_directory(source.place) and self.find_owner_of_folder(source.place)
        return owner.find_file_set(Source(owner.find_files(source.place)[0])) if owner else None

    def find_owner_of_folder(self, folder: str) -> Kind | None:
        """The kind of which this folder is one thing, whatever else lies in it."""
        owners = (kind for kind in self.kinds if kind.owns_its_folder)
        return next((kind for kind in owners if kind.find_files(folder)), None)

    def find_meaning(self, folder: str) -> tuple[Kind, list[str]] | None:
        """The first kind that a folder holds, and the files that it stands for."""
        for kind in self._owners_first:
            if files := kind.find_files(folder):
                return kind, files
        return None

    def require_meaning(self, folder: str) -> tuple[Kind, list[str]]:
        """Give what `find_meaning` does, or raise Unreadable if the folder has no meaning."""
        if meaning := self.find_meaning(folder):
            return meaning
        *nouns, last = (kind.folder_noun for kind in self._owners_first if kind.folder_noun)
        cause = f"the directory holds no {', '.join(nouns)} or {last}"
        raise Unreadable(
            cause, "Name a file. `tfpbtool show` lists what is there.", places.show_location(folder)
        )

    @property
    def _owners_first(self) -> list[Kind]:
        return sorted(self.kinds, key=lambda kind: not kind.owns_its_folder)

    def find_files(self, place: str) -> list[str]:
        """Give the files that a directory or a file set's name stands for, or else `place`."""
        if places.is_directory(place):
            return self.require_meaning(place)[1]
        if place != "-" and not places.is_url(place) and not os.path.lexists(place):
            with suppress(Inaccessible):  # whoever opens the file says so
                if file_set := self.find_file_set(Source(place)):
                    return [file_set.place]
        return [place]

    def find_single_file(self, place: str) -> str:
        """Give the one file that a directory stands for, or else `place` itself."""
        first, *others = self.find_files(place)
        if others:
            cause = f"the directory stands for {len(others) + 1} files, where one is needed"
            raise Unreadable(cause, f"Name one, such as {first}.", place)
        return first
