"""Opening a file as a Document."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from tfpbtool.document.detection.detect import LoadOptions, identify
from tfpbtool.document.detection.result import Detection, SomethingElse
from tfpbtool.document.document import Document
from tfpbtool.document.kind import Catalog
from tfpbtool.encoding.encodings import Encoding
from tfpbtool.errors import Trouble, Unreadable, about, warn
from tfpbtool.files import guard
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor, get_short_name


class LoaderRecipe(NamedTuple):
    """A loader as plain data, from which another process can make the same."""

    kind_classes: tuple[str, ...]
    type_name: str | None
    encoding_name: str | None
    schemas: tuple[str, ...]


class Loader(LoadOptions):
    """Opens files, by the user's options and otherwise by detection."""

    @classmethod
    def from_options(
        cls,
        catalog: Catalog,
        type_name: str | None,
        encoding: Encoding | None,
        schemas: Sequence[str] = (),
    ) -> "Loader":
        """Make a loader from --type, --from and --schema.

        `schemas` are the files that have the user's own types.
        """
        loader = cls(catalog, None, encoding, schemas=schemas)
        if schemas:
            from tfpbtool.document.user_schema import load_types

            loader = replace(loader, user_types=[t for file in schemas for t in load_types(file)])
        return replace(loader, forced_type=loader.find_type(type_name)) if type_name else loader

    @classmethod
    def from_recipe(cls, recipe: LoaderRecipe) -> "Loader":
        catalog = Catalog(recipe.kind_classes)
        encoding = catalog.encodings.get(recipe.encoding_name or "")
        return cls.from_options(catalog, recipe.type_name, encoding, recipe.schemas)

    def make_recipe(self) -> LoaderRecipe:
        return LoaderRecipe(
            tuple(self.catalog.kind_classes),
            self.forced_type.full_name if self.forced_type else None,
            self.encoding.name if self.encoding else None,
            tuple(self.schemas),
        )

    def drop_options(self) -> "Loader":
        """A loader for a second input, to which --type and --from do not apply."""
        return replace(self, forced_type=None, encoding=None)

    def identify(self, source: Source, expected: Sequence[str] = ()) -> Detection:
        with about(source.name):
            detection = identify(source, self, expected)
        if detection.document and source.is_local_file:
            guard.note_type(source.place, detection.document.descriptor.full_name)
        return detection

    def load(
        self, source: Source, expected: Sequence[str] = (), if_empty: str | None = None
    ) -> Document:
        """The file, which must have one of the `expected` types if any are given.

        `if_empty` is the type that zero bytes stand for, where an editing command fixes it.
        """
        loader = self
        if if_empty and not self.forced_type and not source.read_head(1):
            loader = replace(self, forced_type=self.catalog.types[if_empty].descriptor)
        return self.accept(source, loader.identify(source, expected), expected)

    def accept(
        self, source: Source, detection: Detection, expected: Sequence[str] = ()
    ) -> Document:
        """The document that detection found, or else the error for its fault."""
        with about(source.name):
            return _require_document(detection, expected)

    def load_any(self, source: Source) -> Document:
        """The file. Records whose type is not known are read as bytes."""
        detection = self.identify(source)
        if detection.are_records_unknown and not self.forced_type:
            return Document.opaque(source, detection.encoding)
        return self.accept(source, detection)

    def load_like(self, first: Document, place: str) -> Document:
        """A file to merge into `first`. Where either has records of no known type, any will do."""
        source = Source(self.catalog.find_single_file(place))
        if first.is_stream and first.encoding.is_binary:
            ordered = first.encoding if first.codec.is_opaque else None
            detection = self.drop_options().identify(source)
            if ordered and detection.encoding.is_stream and detection.encoding.is_binary:
                return Document.opaque(source, detection.encoding)
            if ordered and (self.encoding or not source.read_head(1)):
                return Document.opaque(source, ordered)
            if ordered:
                raise Unreadable(f"this is no {ordered} file, as {first.name} is", file=source.name)
            if detection.are_records_unknown and not first.is_type_stated and source.read_head(1):
                warn(f"the records of {source.name} may be no {first.descriptor.name}")
                return Document.opaque(source, detection.encoding)
        return self.load_as(source, first.descriptor)

    def load_one(self, place: str, expected: Sequence[str] = ()) -> Document:
        """The file at `place`, or the one that a directory stands for."""
        return self.load(Source(self.catalog.find_single_file(place)), expected)

    def load_as(self, source: Source, descriptor: Descriptor) -> Document:
        """A second input, which must have the type of the first."""
        name = get_short_name(descriptor)
        if name in self.catalog.types:
            return self.drop_options().load(source, expected=[name], if_empty=name)
        return replace(self, forced_type=descriptor, encoding=None).load(source)

    def load_pair(self, a: Source, b: Source) -> tuple[Document, Document]:
        """Two files of one type. Either may be the one that tells which."""
        if a.place == b.place == "-":
            raise Trouble("standard input can be only one of the two files")
        if self.forced_type:
            return self.load(a), self.load(b)
        detection = self.identify(a)
        if detection.document is None and (other := self.identify(b)).document:
            second = self.accept(b, other)
            return self.load_as(a, second.descriptor), second
        first = self.accept(a, detection)
        return first, self.load_as(b, first.descriptor)


def _require_document(detection: Detection, expected: Sequence[str] = ()) -> Document:
    document = detection.document
    if document and expected and get_short_name(document.descriptor) not in expected:
        needed = " or ".join(name.rpartition(".")[2] for name in expected)
        what = f"a {document.descriptor.name}, where {needed} is needed"
        raise SomethingElse(what, "`tfpbtool show` reads any type.")
    if detection.fault or document is None:
        raise detection.fault or Unreadable("the type is unknown")
    return document
