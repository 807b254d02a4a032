"""Opening a file as a Document."""

from collections.abc import Sequence
from typing import NamedTuple

from tfpbtool.detect.identify import Identity, identify
from tfpbtool.document.model import Document
from tfpbtool.errors import Trouble, Unreadable, about
from tfpbtool.files.source import Source
from tfpbtool.schema.names import FILE_TYPES, file_type, short_name
from tfpbtool.schema.pool import Descriptor


class Overrides(NamedTuple):
    """What the user said about the input, with --type and --from."""

    type: Descriptor | None = None
    encoding: str | None = None


DETECT = Overrides()


def detect(source: Source, overrides: Overrides, expected: Sequence[str] = ()) -> Identity:
    with about(source.name):
        return identify(source, overrides.type, overrides.encoding, expected)


def load(
    source: Source,
    overrides: Overrides = DETECT,
    expected: Sequence[str] = (),
    if_empty: str | None = None,
) -> Document:
    """The file, which must have one of the `expected` types if any are given.

    `if_empty` is the type that zero bytes stand for, where an editing command fixes it.
    """
    if if_empty and not overrides.type and not source.head(1):
        overrides = overrides._replace(type=file_type(if_empty))
    found = detect(source, overrides, expected)
    with about(source.name):
        if found.descriptor and expected and short_name(found.descriptor) not in expected:
            kinds = " or ".join(name.rpartition(".")[2] for name in expected)
            raise Unreadable(
                f"this is a {found.descriptor.name}, where {kinds} is needed",
                "`tfpbtool show` reads any type.",
            )
        if found.fault or not found.descriptor or not found.encoding:
            raise found.fault or Unreadable("the type is unknown")
    return Document(source, found.descriptor, found.encoding, parsed=found.message)


def load_as(source: Source, descriptor: Descriptor) -> Document:
    """A second input, which must have the type of the first."""
    name = short_name(descriptor)
    if name in FILE_TYPES:
        return load(source, expected=[name], if_empty=name)
    return load(source, Overrides(descriptor))


def load_like(a: Source, b: Source, overrides: Overrides) -> tuple[Document, Document]:
    """Two files of one type. Either may be the one that tells which."""
    if a.place == b.place == "-":
        raise Trouble("standard input can be only one of the two files")
    if overrides.type:
        return load(a, overrides), load(b, overrides)
    if detect(a, overrides).descriptor is None and detect(b, overrides).descriptor:
        second = load(b, overrides)
        return load_as(a, second.descriptor), second
    first = load(a, overrides)
    return first, load_as(b, first.descriptor)
