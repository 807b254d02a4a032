"""Opening a file as a Document."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tfpbtool.document.detection.detect import Orders, identify
from tfpbtool.document.detection.result import Identity, SomethingElse
from tfpbtool.document.document import Document
from tfpbtool.document.kind import Catalog
from tfpbtool.encoding.encodings import Encoding
from tfpbtool.errors import Trouble, Unreadable, about, warn
from tfpbtool.files import guard
from tfpbtool.files.source import Source
from tfpbtool.schema.names import short_name
from tfpbtool.schema.pool import Descriptor


@dataclass(frozen=True)
class Loader(Orders):
    """Opens files, by the user's orders and otherwise by detection."""

    @classmethod
    def with_orders(
        cls,
        catalog: Catalog,
        type_name: str | None,
        encoding: Encoding | None,
        schemas: Sequence[str] = (),
    ) -> "Loader":
        """`schemas` are the files that have the user's own types."""
        loader = cls(catalog, None, encoding)
        if schemas:
            from tfpbtool.document.user_schema import types_in

            loader = replace(loader, user_types=[t for file in schemas for t in types_in(file)])
        return replace(loader, wanted=loader.find_type(type_name)) if type_name else loader

    def without_orders(self) -> "Loader":
        """A loader for a second input, to which --type and --from do not apply."""
        return replace(self, wanted=None, encoding=None)

    def identify(self, source: Source, expected: Sequence[str] = ()) -> Identity:
        with about(source.name):
            identity = identify(source, self, expected)
        if identity.document and source.is_local_file:
            guard.note_type(source.place, identity.document.descriptor.full_name)
        return identity

    def load(
        self, source: Source, expected: Sequence[str] = (), if_empty: str | None = None
    ) -> Document:
        """The file, which must have one of the `expected` types if any are given.

        `if_empty` is the type that zero bytes stand for, where an editing command fixes it.
        """
        loader = self
        if if_empty and not self.wanted and not source.head(1):
            loader = replace(self, wanted=self.catalog.types[if_empty].descriptor)
        return self.accepted(source, loader.identify(source, expected), expected)

    def accepted(
        self, source: Source, identity: Identity, expected: Sequence[str] = ()
    ) -> Document:
        """The document that detection found, or else the error for its fault."""
        with about(source.name):
            return _document_of(identity, expected)

    def load_any(self, source: Source) -> Document:
        """The file. Records whose type is not known are read as bytes."""
        identity = self.identify(source)
        if identity.are_records_unknown and not self.wanted:
            return Document.opaque(source, identity.encoding)
        return self.accepted(source, identity)

    def load_like(self, first: Document, place: str) -> Document:
        """A file to merge into `first`. Where either has records of no known type, any will do."""
        source = Source(self.catalog.single_file(place))
        if first.is_stream and first.encoding.is_binary:
            ordered = first.encoding if first.codec.is_opaque else None
            identity = self.without_orders().identify(source)
            if ordered and identity.encoding.is_stream and identity.encoding.is_binary:
                return Document.opaque(source, identity.encoding)
            if ordered and (self.encoding or not source.head(1)):
                return Document.opaque(source, ordered)
            if ordered:
                raise Unreadable(f"this is no {ordered} file, as {first.name} is", file=source.name)
            if identity.are_records_unknown and not first.is_type_stated and source.head(1):
                warn(f"the records of {source.name} may be no {first.descriptor.name}")
                return Document.opaque(source, identity.encoding)
        return self.load_as(source, first.descriptor)

    def load_one(self, place: str, expected: Sequence[str] = ()) -> Document:
        """The file at `place`, or the one that a directory stands for."""
        return self.load(Source(self.catalog.single_file(place)), expected)

    def load_as(self, source: Source, descriptor: Descriptor) -> Document:
        """A second input, which must have the type of the first."""
        name = short_name(descriptor)
        if name in self.catalog.types:
            return self.without_orders().load(source, expected=[name], if_empty=name)
        return replace(self, wanted=descriptor, encoding=None).load(source)

    def load_pair(self, a: Source, b: Source) -> tuple[Document, Document]:
        """Two files of one type. Either may be the one that tells which."""
        if a.place == b.place == "-":
            raise Trouble("standard input can be only one of the two files")
        if self.wanted:
            return self.load(a), self.load(b)
        identity = self.identify(a)
        if identity.document is None and (other := self.identify(b)).document:
            second = self.accepted(b, other)
            return self.load_as(a, second.descriptor), second
        first = self.accepted(a, identity)
        return first, self.load_as(b, first.descriptor)


def _document_of(identity: Identity, expected: Sequence[str] = ()) -> Document:
    document = identity.document
    if document and expected and short_name(document.descriptor) not in expected:
        needed = " or ".join(name.rpartition(".")[2] for name in expected)
        what = f"a {document.descriptor.name}, where {needed} is needed"
        raise SomethingElse(what, "`tfpbtool show` reads any type.")
    if identity.fault or document is None:
        raise identity.fault or Unreadable("the type is unknown")
    return document
