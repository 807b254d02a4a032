"""`diff`: how two files differ, by field."""

from collections.abc import Callable, Iterator

from google.protobuf.message import Message

from tfpbtool import progress
from tfpbtool.document.document import Document
from tfpbtool.document.loading import Loader
from tfpbtool.document.results import Assembly, Comparison
from tfpbtool.errors import Trouble
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.message.differences import Difference, differences, record_differences


def compare(loader: Loader, a: str, b: str, ignore_numbering: bool = False) -> Comparison:
    """Compare two files of one type, in any encodings, or two assemblies."""
    if a == b == "-":
        raise Trouble("standard input can be only one of the two files")
    sides = [_side(loader, place) for place in (a, b)]
    match sides:
        case [Source() as first, Source() as second]:
            return _of_documents(loader, *loader.load_pair(first, second), ignore_numbering)
        case [Assembly() as old, Assembly() as new] if type(old) is type(new):
            return Comparison(list(old.differences(new)), f"{old.noun}s")
    (noun, *_) = (side.noun for side in sides if isinstance(side, Assembly))
    other = b if isinstance(sides[0], Assembly) else a
    raise Trouble(f"this is no {noun}, so it cannot be compared with one", file=places.shown(other))


def _side(loader: Loader, place: str) -> Assembly | Source:
    source = Source(place)
    is_folder = places.is_directory(place)
    assembly = None if loader.wanted else loader.catalog.assembly_at(source)
    if assembly is None:
        if is_folder:
            return Source(loader.catalog.single_file(place))
        source.head(1)  # a missing file is to be called that, whatever the other side is
        return source
    if is_folder or assembly.pointer:
        progress.remark(f"{source.name}: only the {assembly.noun} {assembly.file} is compared")
    return assembly


def _of_documents(
    loader: Loader, first: Document, second: Document, ignore_numbering: bool
) -> Comparison:
    is_stream = first.is_stream or second.is_stream
    kind = loader.catalog.kind_of(first.descriptor)
    if not is_stream and (own := kind.comparison(first, second, ignore_numbering)):
        return own
    if is_stream:
        return Comparison(record_differences(_reader_of(first), _reader_of(second)))
    found = list(differences(first.message, second.message))
    if first.encoding == second.encoding and first.encoding in loader.catalog.forms:
        found += _outside_messages(first, second)
    return Comparison(found)


def _reader_of(document: Document) -> Callable[[], Iterator[Message]]:
    return lambda: (message for _, message in document.messages())


def _outside_messages(first: Document, second: Document) -> Iterator[Difference]:
    old = first.codec.other_values(first.source.read())
    new = second.codec.other_values(second.source.read())
    for key in old | new:
        if old.get(key) != new.get(key):
            yield Difference(key, None, old.get(key), new.get(key))
