"""Models, graphs and their parts as a kind of file."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from tfpbtool.document.kind import Kind, Lookalike, Overview, PendingWrite, RequiredFormat
from tfpbtool.encoding.encodings import BINARY, TEXT
from tfpbtool.errors import warn
from tfpbtool.files import places
from tfpbtool.kinds.model.types import (
    ARG_ATTRS,
    FINGERPRINT,
    FINGERPRINT_NAME,
    FUNCTION,
    GRAPH,
    LIBRARY,
    META_GRAPH,
    NODE,
    SAVED_MODEL,
    TENSOR,
    VARIABLES_INDEX,
    is_model_file,
)
from tfpbtool.schema.pool import get_short_name

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from tfpbtool.document.batches import MessageBatch
    from tfpbtool.document.document import Document
    from tfpbtool.document.results import Comparison, FileSet, NotFinite, StructureReport
    from tfpbtool.files.source import Source

_ENCODING_BY_NAME = {"saved_model.pb": BINARY, "saved_model.pbtxt": TEXT}

_LOOKALIKES = (
    Lookalike(rb".{4}TFL3", BINARY, "a TensorFlow Lite model (TFLite FlatBuffer)"),
    Lookalike(
        rb"\n.{1,4}(\x10.{1,2})?\x1a\x04root\"",
        BINARY,
        "Keras metadata (SavedMetadata)",
        "The model is the saved_model.pb beside it.",
    ),
    # An IR version, then optional producer and domain fields, then a graph in field 7.
    Lookalike(
        rb"\x08[\x01-\x20]([\x12\x1a\x22\x32][\0-\x7f][ -~]{0,127}?|\x28[\0-\x7f]){0,5}"
        rb":[\x80-\xff]{0,4}[\x01-\x7f]\n[\x80-\xff]{0,4}[\x01-\x7f][\n\x12]",
        BINARY,
        "an ONNX model",
    ),
    Lookalike(
        rb"(\s*#[^\n]*\n)*\s*item\s*:?\s*\{",
        TEXT,
        "an object-detection label map",
        in_any_charset=True,
    ),
)


_WITH_SUMMARY = (SAVED_MODEL.name, META_GRAPH.name, GRAPH.name, LIBRARY.name)


class ModelKind(Kind):
    """SavedModels, graphs and their parts."""

    types = (
        SAVED_MODEL,
        META_GRAPH,
        GRAPH,
        LIBRARY,
        FUNCTION,
        ARG_ATTRS,
        NODE,
        TENSOR,
        FINGERPRINT,
    )
    binary_suffixes = (".meta",)
    lookalikes = _LOOKALIKES
    folder_noun = "SavedModel"
    owns_its_folder = True

    def find_files(self, folder: str) -> list[str]:
        names = places.list_files_below(folder, recursive=False)
        return [places.join(folder, name) for name in filter(is_model_file, names)][:1]

    def find_missing_files(self, files: Sequence[str]) -> list[str]:
        """The main file of a folder that has a model's variables and its fingerprint."""
        with_model = {places.get_parent(file) for file in files if is_model_file(file)}
        marked = (
            places.get_parent(f) for f in files if places.get_base_name(f) == FINGERPRINT_NAME
        )
        return [
            places.join(folder, "saved_model.pb")
            for folder in marked
            if folder not in with_model and places.exists(places.join(folder, VARIABLES_INDEX))
        ]

    def find_file_set(self, source: Source) -> FileSet | None:
        """The variables that go with a model's main file."""
        if not is_model_file(source.place):
            return None
        from tfpbtool.kinds.model.checks import open_variables

        return open_variables(source.place)

    def summarise(self, document: Document) -> object | None:
        if document.is_stream or get_short_name(document.descriptor) not in _WITH_SUMMARY:
            return None
        from tfpbtool.kinds.model.summary import summarise

        return summarise(document)

    def make_overview(self, document: Document) -> Overview | None:
        if summary := self.summarise(document):
            from tfpbtool.kinds.model.summary import drop_weights

            return Overview(drop_weights(document), summary)
        if get_short_name(document.descriptor) != ARG_ATTRS.name:
            return None
        from tfpbtool.kinds.model.arguments import ArgumentList, find_arguments

        listed = ArgumentList(find_arguments([document.message]))
        return Overview(document, listed, only_for_people=True)

    def compare(self, old: Document, new: Document, ignore_numbering: bool) -> Comparison | None:
        if get_short_name(old.descriptor) not in (*_WITH_SUMMARY, FUNCTION.name):
            return None
        from tfpbtool.kinds.model.diff.compare import compare_models

        return compare_models(old, new, ignore_numbering)

    def compare_structure(self, old: Document, new: Document) -> StructureReport | None:
        if get_short_name(old.descriptor) not in (SAVED_MODEL.name, META_GRAPH.name, GRAPH.name):
            return None
        from tfpbtool.kinds.model.diff.structure import judge_models

        return judge_models(old, new)

    def find_required_format(self, file: str) -> RequiredFormat | None:
        encoding = _ENCODING_BY_NAME.get(places.get_base_name(file))
        return RequiredFormat(SAVED_MODEL, encoding) if encoding else None

    def find_faults(self, document: Document) -> list[str]:
        from tfpbtool.kinds.model import checks

        return list(checks.find_faults(document))

    def find_unseen(self, document: Document) -> list[str]:
        from tfpbtool.kinds.model import checks

        return list(checks.find_unseen(document))

    def find_not_finite(self, batches: Iterable[MessageBatch]) -> list[NotFinite]:
        from tfpbtool.kinds.model import constants

        return constants.find_not_finite(batches)

    def check_write(self, write: PendingWrite) -> None:
        document, source = write.document, write.document.source
        name = source.plain_name
        if name.startswith("saved_model.") and not name.endswith(write.encoding.suffixes):
            write.require_same_encoding()
        is_model_on_disk = document.descriptor.name == SAVED_MODEL.name and source.is_local_file
        if is_model_on_disk and write.encoding == document.encoding and write.data != source.read():
            fingerprint = places.join(places.get_parent(source.place), FINGERPRINT_NAME)
            if os.path.exists(fingerprint):
                warn(
                    f"{fingerprint} goes stale with this edit. Loading the model does not check it."
                )

    def check_repair(self, document: Document) -> None:
        if get_short_name(document.descriptor) in _WITH_SUMMARY:
            warn(
                f"{document.name}: the repaired model lacks parts, so expect that TensorFlow "
                "cannot load it. It is good for reading what is left; export it again to serve it."
            )
