"""`identify`: the type and encoding of each file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tfpbtool.document.detection.result import SomethingElse
from tfpbtool.document.loading import Loader
from tfpbtool.document.results import FileSet
from tfpbtool.encoding.binary.codec import find_wire_fault
from tfpbtool.encoding.encodings import BINARY
from tfpbtool.errors import Trouble, Unreadable, about, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source


class Identified(NamedTuple):
    """One file's type and encoding.

    `type` is a message's full name or a file set's noun, or None where `note` says why not.
    """

    file: str
    type: str | None
    encoding: str
    candidates: list[str]
    note: str | None


@dataclass
class Identification:
    """What `identify` found for each file.

    `troubles` are the inputs that could not be read.
    """

    files: list[Identified] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)


def identify_all(loader: Loader, named: Sequence[str]) -> Identification:
    """Identify each of these files, and the files that each of these directories stands for."""
    identification = Identification()
    for place in named:
        try:
            files = _find_files(loader, place)
            identification.files += [_identify_one(loader, Source(file)) for file in files]
        except Trouble as trouble:
            identification.troubles.append(trouble)
    return identification


def _find_files(loader: Loader, place: str) -> list[str]:
    """A folder that stands for no files in particular stands for all that it holds."""
    if not places.is_directory(place):
        return loader.catalog.find_files(place)
    if meaning := loader.catalog.find_meaning(place):
        return meaning[1]
    file_set = loader.catalog.find_file_set(Source(place))
    if file_set and file_set.fills_its_folder:
        return [file_set.place]
    from tfpbtool.document.survey import is_regular, survey

    found = survey(loader.catalog, place)
    for trouble in found.unseen:
        warn(str(trouble))
    return list(filter(is_regular, found.files)) or loader.catalog.find_files(place)


def _find_own_file_set(loader: Loader, source: Source) -> FileSet | None:
    """The file set that a file is a part of, rather than one that its message points to."""
    try:
        file_set = loader.catalog.find_file_set(source)
    except Unreadable:  # a part without the rest, which detection names
        return None
    return None if file_set is None or file_set.pointer else file_set


def _identify_part(source: Source, file_set: FileSet) -> Identified:
    if file_set.file != source.name:
        return Identified(source.name, file_set.noun, BINARY.name, [], f"a part of {file_set.file}")
    try:
        file_set.summarise()
    except SomethingElse as other:
        return Identified(source.name, None, file_set.encoding, [], other.what)
    except Unreadable as error:
        return Identified(source.name, file_set.noun, file_set.encoding, [], error.cause)
    return Identified(source.name, file_set.noun, file_set.encoding, [], None)


def _identify_one(loader: Loader, source: Source) -> Identified:
    file_set = None if loader.forced_type else _find_own_file_set(loader, source)
    if file_set:
        return _identify_part(source, file_set)
    detection = loader.identify(source)
    document, note = detection.document, detection.note
    if loader.forced_type and detection.fault and document is None:
        with about(source.name):
            raise detection.fault
    was_judged_by_start = document and document.encoding == BINARY and document.parsed is None
    if was_judged_by_start and not note:
        note = find_wire_fault(source.read())
    type_name = document.descriptor.full_name if document else None
    candidates = list(detection.candidates)
    return Identified(source.name, type_name, detection.encoding.name, candidates, note)
