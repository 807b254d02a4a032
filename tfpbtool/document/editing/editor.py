"""The flow of every edit, and the choice between a whole message, a part of one, and records."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial

from tfpbtool.document.document import Document
from tfpbtool.document.editing.encode import Edit, EditedPart, EditOptions, Encoder
from tfpbtool.document.editing.records import MakeOperation, RecordEdit, apply_to_records
from tfpbtool.document.editing.results import Destination, Outcome
from tfpbtool.document.editing.save import OutputWriter
from tfpbtool.document.loading import Loader
from tfpbtool.encoding.binary.codec import explain_damage, parses_in_pieces
from tfpbtool.encoding.delta import Pairing
from tfpbtool.encoding.encodings import BINARY, TEXT, Encoding
from tfpbtool.errors import about, refuse_if_missing
from tfpbtool.files.source import Source
from tfpbtool.message.edits import FileLayout, Operation, find_picked_lists
from tfpbtool.message.partial import FieldPath, PartialMessage
from tfpbtool.message.path import compile_path
from tfpbtool.schema.pool import Descriptor

__all__ = ["Edit", "EditOptions", "Editor", "Opener"]

Opener = Callable[[Source], Document]

ALL_FIELDS: list[FieldPath] = [[]]  # the path without steps leads to the whole message
# With more paths than this, finding the parts that none of them enters costs more than it saves.
_MAX_PATHS = 50
_USUAL_OPTIONS = EditOptions()


class Editor:
    """Runs edits for one destination. Each is checked and written when its `with` block ends."""

    def __init__(self, loader: Loader, destination: Destination) -> None:
        self.loader = loader
        self.catalog = loader.catalog
        self.destination = destination
        self.writer = OutputWriter(self.catalog, destination)

    @property
    def outcome(self) -> Outcome:
        """What has been written so far, and what is to be printed."""
        return self.writer.outcome

    @contextmanager
    def edit_file(
        self, place: str, opener: Opener | None = None, options: EditOptions = _USUAL_OPTIONS
    ) -> Iterator[Edit]:
        """Edit a file, or the one that a directory stands for."""
        files = [self.catalog.find_single_file(place)]
        with self.edit_files(place, files, opener or self.loader.load, options) as edits:
            yield edits[0]

    @contextmanager
    def edit_files(
        self,
        place: str,
        files: Sequence[str],
        opener: Opener,
        options: EditOptions = _USUAL_OPTIONS,
    ) -> Iterator[list[Edit]]:
        """Edit `files`, which are `place` itself or lie below it. All change, or none does."""
        with self._lock(place, files, options) as encoder:
            edits = [_draft_by_options(opener(Source(file)), encoder) for file in files]
            with about("<stdin>" if place == "-" else place), refuse_if_missing():
                yield edits
            self.writer.save([encoder.encode_edit(edit) for edit in edits])

    @contextmanager
    def create_message(
        self,
        descriptor: Descriptor,
        encoding: Encoding = TEXT,
        view: Descriptor | None = None,
        options: EditOptions = _USUAL_OPTIONS,
    ) -> Iterator[Edit]:
        """Edit a new, empty message."""
        document = Document(Source.new(), descriptor, encoding, view=view)
        edit = Edit(document, document.draft())
        with refuse_if_missing():
            yield edit
        self.writer.save([Encoder(self.catalog, self.destination, options).encode_edit(edit)])

    def apply(
        self,
        place: str,
        make_operation: MakeOperation = Operation,
        merged: Sequence[str] = (),
        rewrite: bool = False,
    ) -> None:
        """Apply an operation to a file of any type, and then merge other files into it.

        This takes little memory: a stream goes by record, and a binary message by the parts named.
        """
        files = [self.catalog.find_single_file(place)]
        with self._lock(place, files, _USUAL_OPTIONS) as encoder:
            document = self.loader.load_any(Source(files[0]))
            others = [self.loader.load_like(document, other) for other in merged]
            if document.is_stream:
                changes = partial(apply_to_records, document, make_operation, others)
                file = encoder.encode_records(RecordEdit(document, changes, rewrite))
            else:
                edit = _apply_to_message(document, make_operation, others, encoder, rewrite)
                file = encoder.encode_edit(edit)
            self.writer.save([file])

    @contextmanager
    def _lock(self, place: str, files: Sequence[str], options: EditOptions) -> Iterator[Encoder]:
        with self.writer.lock_inputs(place, files):
            yield Encoder(self.catalog, self.destination, options, self.writer.is_copying_folder)


def _apply_to_message(
    document: Document,
    make_operation: MakeOperation,
    others: Sequence[Document],
    encoder: Encoder,
    rewrite: bool,
) -> Edit:
    with about(document.name), refuse_if_missing():
        operation = make_operation(FileLayout(document.descriptor))
        paths = ALL_FIELDS if others else operation.list_paths()
        if paths:
            edit = _draft(document, paths, encoder, rewrite)
        else:  # a conversion, which needs no copy
            edit = Edit(document, [document.message], rewrite)
        operation.apply(0, edit.message, edit.pairing)
        operation.finish()
    for other in others:
        for message in other.originals:
            edit.message.MergeFrom(message)
    return edit


def _draft_by_options(document: Document, encoder: Encoder) -> Edit:
    limit = encoder.options.rewrite_above
    is_binary = document.encoding == BINARY
    rewrite = is_binary and limit is not None and len(document.source.read()) > limit
    needed = encoder.options.needed_paths.get(document.descriptor.name, ())
    paths = [compile_path(path, document.view or document.descriptor).hops for path in needed]
    return _draft(document, paths or ALL_FIELDS, encoder, rewrite)


def _draft(document: Document, paths: Sequence[FieldPath], encoder: Encoder, rewrite: bool) -> Edit:
    """Start an edit that parses no more of a binary message than the paths lead to."""
    pairing = Pairing(find_picked_lists(paths))
    is_spliced_binary = (
        document.encoding == encoder.choose_encoding(document) == BINARY and not rewrite
    )
    is_partial = is_spliced_binary and all(paths) and len(paths) <= _MAX_PATHS
    if is_partial or (document.view and document.encoding == BINARY):
        _require_undamaged(document)
    if not is_partial:
        return Edit(document, document.draft(), rewrite, pairing)
    document.parsed = None  # detection's copy of the whole is of no more use
    message = PartialMessage(document.source.read(), document.view or document.descriptor, paths)
    source = Source(document.name, message.data)
    part = EditedPart(message, Document(source, document.descriptor, BINARY, view=document.view))
    return Edit(document, part.document.draft(), rewrite, pairing, part)


def _require_undamaged(document: Document) -> None:
    """Refuse damage in what the edit will not parse, unless detection has parsed it all."""
    data = document.source.read()
    is_checked = document.parsed is not None and document.view is None
    if not (is_checked or parses_in_pieces(data, document.descriptor)):
        with about(document.name):
            raise explain_damage(data, document.descriptor)
