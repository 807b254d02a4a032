"""`show`: the best way to look at whatever a place holds."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfpbtool.document.document import Document, split_records
from tfpbtool.document.kind import Kind
from tfpbtool.document.loading import Loader
from tfpbtool.document.results import Assembly
from tfpbtool.document.survey import is_known, is_regular, survey
from tfpbtool.encoding.binary import raw
from tfpbtool.encoding.encodings import GENERAL_ENCODINGS, JSON, JSONL, TEXT, Encoding
from tfpbtool.encoding.json.literal import Json
from tfpbtool.encoding.json.mapping import to_value
from tfpbtool.encoding.records.framing import Record
from tfpbtool.errors import Trouble, Unreadable, about, listing, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.message.unknown import describe_unknown


class Item(NamedTuple):
    """`type` is a message's full name or an assembly's noun, and None for unknown records."""

    file: str
    type: str | None
    encoding: str | None
    size: int | None
    note: str | None = None


class Contents(NamedTuple):
    """`featured` is the summary of the assembly that the folder stands for, if there is one.

    With `is_all_alike`, the folder holds only such assemblies, and a file that points to it.
    """

    folder: str
    items: list[Item]
    passed_over: list[str]
    featured: object | None = None
    is_all_alike: bool = False


def list_contents(loader: Loader, folder: str) -> Contents:
    """What each file below the folder is. This reads only enough of each to tell."""
    items, passed_over = [], []
    found = survey(loader.catalog, folder)
    for trouble in found.unseen:
        warn(str(trouble))
    for entry in found.tracked_entries("Listing"):
        if isinstance(entry, Assembly):
            note = None if entry.place in entry.parts else "this file of it is missing"
            items.append(Item(entry.file, entry.noun, None, _stored_size(entry.parts), note))
        elif item := _item(loader, Source(entry)):
            items.append(item)
        else:
            passed_over.append(places.shown(entry))
    source = Source(folder)
    if not items:
        raise Unreadable("the directory holds no file of a known kind", file=source.name)
    contents = Contents(source.name, items, passed_over)
    assembly = loader.catalog.assembly_at(source)
    return _featuring(contents, assembly) if assembly else contents


def _featuring(contents: Contents, assembly: Assembly) -> Contents:
    try:
        summary = assembly.summary()
    except Trouble as trouble:
        warn(str(trouble))
        return contents
    others = {item.file for item in contents.items if item.type != assembly.noun}
    is_all_alike = others <= {places.shown(assembly.pointer or "")}
    return contents._replace(featured=summary, is_all_alike=is_all_alike)


def _item(loader: Loader, source: Source) -> Item | None:
    if not is_regular(source.place):
        return None
    try:
        identity = loader.identify(source)
    except Trouble as trouble:
        warn(str(trouble))
        return None
    if not is_known(identity):
        return None
    name = identity.document.descriptor.full_name if identity.document else None
    size = _stored_size([source.place])
    return Item(source.name, name, identity.encoding.name, size, identity.note)


def _stored_size(files: Sequence[str]) -> int | None:
    """The bytes of local files. For others, that would take a request each."""
    return sum(map(os.path.getsize, files)) if all(map(os.path.isfile, files)) else None


class AsText(NamedTuple):
    """Every field, in the text format."""

    document: Document


class AsJson(NamedTuple):
    """Every field, as proto3 JSON."""

    document: Document
    on_one_line: bool

    def values(self) -> Iterator[Json]:
        """One value for each message, with a warning of what JSON leaves out."""
        document = self.document
        if document.encoding not in GENERAL_ENCODINGS and document.codec.other_values(
            document.source.read()
        ):
            warn(f"{document.name}: this is its {document.descriptor.name} alone, without the rest")
        for _, message in document.messages():
            if unknown := describe_unknown(message):
                warn(f"{document.name}: JSON leaves out {listing(unknown, 3)}")
            with about(document.name):
                yield to_value(message)


class WithoutSchema(NamedTuple):
    """Every field by its number."""

    source: Source
    encoding: Encoding

    @property
    def is_stream(self) -> bool:
        return self.encoding.is_stream and self.encoding.is_binary

    def messages(self) -> Iterator[list[raw.RawField]]:
        with about(self.source.name):
            if not self.is_stream:
                yield raw.decode(self.source.read())
                return
            for item in split_records(self.source, self.encoding):
                if isinstance(item, Record):
                    yield raw.decode(item.payload)
                else:
                    warn(f"{self.source.name}: {item}")


class Shown(NamedTuple):
    """Results to show one after another. Each has a view of its own."""

    parts: Iterable[object]
    for_people: object | None = None  # one result that a terminal gets in their place


class Outline(NamedTuple):
    """The summary of a file whose kind has none to give."""

    file: str
    type: str
    encoding: str
    records: int


class Wish(NamedTuple):
    """What the user asks for. `encoding` asks for every field in it, rather than the best view."""

    encoding: Encoding | None = None
    as_json: bool = False
    without_schema: bool = False
    summary: bool = False

    @property
    def is_every_field(self) -> bool:
        return self.encoding is not None or self.without_schema


def show(loader: Loader, place: str, wish: Wish) -> Shown:
    if places.is_directory(place):
        return _folder(loader, place, wish)
    source = Source(place)
    if not (wish.is_every_field or loader.wanted):
        assembly = loader.catalog.assembly_at(source)
        wants_message = wish.as_json and not wish.summary
        if assembly and not (assembly.pointer and wants_message):
            return Shown([assembly.summary()])
    return Shown([_part(loader, source, wish)])


def _folder(loader: Loader, folder: str, wish: Wish) -> Shown:
    catalog = loader.catalog
    if wish.is_every_field:
        files = catalog.files_meant(folder)
    else:
        is_listed = wish.summary and not catalog.owner_of_folder(folder)
        meaning = None if is_listed else catalog.find_meaning(folder)
        if meaning is None:
            return Shown([list_contents(loader, folder)])
        kind, files = meaning
        overview = kind.folder_overview(folder, files, loader.load)
        if overview and not overview.only_for_people:
            return Shown([overview.summary])
        if overview:
            each = Wish(as_json=wish.as_json)
            return Shown((_part(loader, Source(file), each) for file in files), overview.summary)
    return Shown(_part(loader, Source(file), wish) for file in files)


def _part(loader: Loader, source: Source, wish: Wish) -> object:
    if wish.without_schema:
        return WithoutSchema(source, loader.identify(source).encoding)
    document = loader.load(source)
    kind = loader.catalog.kind_of(document.descriptor)
    encoding = JSON if wish.as_json else wish.encoding
    with about(source.name):
        if wish.summary:
            return _summary(kind, document)
        if encoding:
            return _every_field(document, encoding)
        best = kind.summary(document) if document.is_stream else kind.overview(document)
        return best or AsText(document)


def _summary(kind: Kind, document: Document) -> object:
    if summary := kind.summary(document):
        return summary
    overview = None if document.is_stream else kind.overview(document)
    if overview and not overview.only_for_people:
        return overview.summary
    count = sum(1 for _ in document.messages())
    return Outline(document.name, document.descriptor.full_name, document.encoding.name, count)


def _every_field(document: Document, encoding: Encoding) -> AsJson | AsText:
    if encoding in (JSON, JSONL):
        return AsJson(document, on_one_line=document.is_stream or encoding == JSONL)
    if encoding != TEXT:
        raise Trouble(f"`show` does not print {encoding}", f"Use `convert --to {encoding}`.")
    return AsText(document)
