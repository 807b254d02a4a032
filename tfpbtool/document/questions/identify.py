"""`identify`: the type and encoding of each file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tfpbtool.document.loading import Loader
from tfpbtool.encoding.binary.codec import find_wire_fault
from tfpbtool.encoding.encodings import BINARY
from tfpbtool.errors import Trouble, about, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source


class Identified(NamedTuple):
    """One file's type and encoding.

    `type` is a full name, or None where `note` says why there is none.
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
    from tfpbtool.document.survey import is_regular, survey

    found = survey(loader.catalog, place)
    for trouble in found.unseen:
        warn(str(trouble))
    return list(filter(is_regular, found.files)) or loader.catalog.find_files(place)


def _identify_one(loader: Loader, source: Source) -> Identified:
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
