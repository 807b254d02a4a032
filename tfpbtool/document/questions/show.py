"""`show`: the best way to look at whatever a place holds."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfpbtool.document.document import Document, split_records
from tfpbtool.document.kind import Kind
from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import SERIAL, Parallelism, run_tasks
from tfpbtool.document.results import FileSet
from tfpbtool.document.survey import Entry, get_place, is_known, is_regular, survey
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
    """One entry in the list of a folder's contents.

    `type` is a message's full name or a file set's noun, and None for unknown records.
    """

    file: str
    type: str | None
    encoding: str | None
    size: int | None
    note: str | None = None


class Contents(NamedTuple):
    """What a folder holds.

    `featured` is the summary of the file set that the folder stands for, if there is one.

    With `is_all_alike`, the folder holds only such file sets, and a file that points to it.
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
    # Little of each file is read, so only the wait for a server is worth sharing out.
    parallelism = Parallelism() if places.is_remote(folder) else SERIAL
    described = run_tasks(_describe_entry, loader, found.entries, parallelism, "Listing")
    for item, entry in zip(described, found.entries, strict=True):
        if isinstance(item, Item):
            items.append(item)
            continue
        if isinstance(item, Trouble):
            warn(str(item))
        passed_over.append(places.show_location(get_place(entry)))
    passed_over += map(places.show_location, found.sidecars)
    source = Source(folder)
    if not items:
        raise Unreadable("the directory holds no file of a known kind", file=source.name)
    contents = Contents(source.name, items, passed_over)
    file_set = loader.catalog.find_file_set(source)
    return _feature(contents, file_set) if file_set else contents


def _feature(contents: Contents, file_set: FileSet) -> Contents:
    try:
        summary = file_set.summarise()
    except Trouble as trouble:
        warn(str(trouble))
        return contents
    others = {item.file for item in contents.items if item.type != file_set.noun}
    is_all_alike = others <= {places.show_location(file_set.pointer or "")}
    return contents._replace(featured=summary, is_all_alike=is_all_alike)


def _describe_entry(loader: Loader, entry: Entry) -> Item | None:
    if isinstance(entry, FileSet):
        note = None if entry.place in entry.parts else "this file of it is missing"
        return Item(entry.file, entry.noun, None, _measure_stored_size(entry.parts), note)
    if not is_regular(entry):
        return None
    source = Source(entry)
    detection = loader.identify(source)
    if not is_known(detection):
        return None
    name = detection.document.descriptor.full_name if detection.document else None
    size = _measure_stored_size([source.place])
    return Item(source.name, name, detection.encoding.name, size, detection.note)


def _measure_stored_size(files: Sequence[str]) -> int | None:
    """The bytes of local files. For others, that would take a request each."""
    return sum(map(os.path.getsize, files)) if all(map(os.path.isfile, files)) else None


class AsText(NamedTuple):
    """Every field, in the text format."""

    document: Document


class AsJson(NamedTuple):
    """Every field, as proto3 JSON."""

    document: Document
    on_one_line: bool

    def iter_values(self) -> Iterator[Json]:
        """One value for each message, with a warning of what JSON leaves out."""
        document = self.document
        if document.encoding not in GENERAL_ENCODINGS and document.codec.read_other_values(
            document.source.read()
        ):
            warn(f"{document.name}: this is its {document.descriptor.name} alone, without the rest")
        for _, message in document.read_messages():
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

    def read_messages(self) -> Iterator[list[raw.RawField]]:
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


class ShowOptions(NamedTuple):
    """What the user asks for. `encoding` asks for every field in it, rather than the best view."""

    encoding: Encoding | None = None
    as_json: bool = False
    without_schema: bool = False
    summary: bool = False

    @property
    def is_every_field(self) -> bool:
        return self.encoding is not None or self.without_schema


def show(loader: Loader, place: str, options: ShowOptions) -> Shown:
    if places.is_directory(place):
        return _show_folder(loader, place, options)
    source = Source(place)
    if not (options.is_every_field or loader.forced_type):
        file_set = loader.catalog.find_file_set(source)
        wants_message = options.as_json and not options.summary
        if file_set and not file_set.is_attached and not (file_set.pointer and wants_message):
            return Shown([file_set.summarise()])
    return Shown([_show_file(loader, source, options)])


def _show_folder(loader: Loader, folder: str, options: ShowOptions) -> Shown:
    catalog = loader.catalog
    if options.is_every_field:
        files = catalog.find_files(folder)
    else:
        is_listed = options.summary and not catalog.find_owner_of_folder(folder)
        meaning = None if is_listed else catalog.find_meaning(folder)
        if meaning is None:
            return Shown([list_contents(loader, folder)])
        kind, files = meaning
        overview = kind.make_folder_overview(folder, files, loader.load)
        if overview and not overview.only_for_people:
            return Shown([overview.summary])
        if overview:
            each = ShowOptions(as_json=options.as_json)
            return Shown(
                (_show_file(loader, Source(file), each) for file in files), overview.summary
            )
    return Shown(_show_file(loader, Source(file), options) for file in files)


def _show_file(loader: Loader, source: Source, options: ShowOptions) -> object:
    if options.without_schema:
        return WithoutSchema(source, loader.identify(source).encoding)
    document = loader.load(source)
    kind = loader.catalog.find_kind(document.descriptor)
    encoding = JSON if options.as_json else options.encoding
    with about(source.name):
        if options.summary:
            return _summarise(kind, document)
        if encoding:
            return _show_every_field(document, encoding)
        best = kind.summarise(document) if document.is_stream else kind.make_overview(document)
        return best or AsText(document)


def _summarise(kind: Kind, document: Document) -> object:
    if summary := kind.summarise(document):
        return summary
    overview = None if document.is_stream else kind.make_overview(document)
    if overview and not overview.only_for_people:
        return overview.summary
    count = sum(1 for _ in document.read_messages())
    return Outline(document.name, document.descriptor.full_name, document.encoding.name, count)


def _show_every_field(document: Document, encoding: Encoding) -> AsJson | AsText:
    if encoding in (JSON, JSONL):
        return AsJson(document, on_one_line=document.is_stream or encoding == JSONL)
    if encoding != TEXT:
        raise Trouble(f"`show` does not print {encoding}", f"Use `convert --to {encoding}`.")
    return AsText(document)
