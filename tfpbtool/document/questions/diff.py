"""`diff`: how two files differ, by field."""

from collections.abc import Callable, Iterator

from google.protobuf.message import Message

from tfpbtool import progress
from tfpbtool.document.document import Document
from tfpbtool.document.loading import Loader
from tfpbtool.document.results import Comparison, FileSet
from tfpbtool.errors import Trouble
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.message.differences import Difference, compare_streams, find_differences


def compare(loader: Loader, a: str, b: str, ignore_numbering: bool = False) -> Comparison:
    """Compare two files of one type, in any encodings, or two file sets."""
    if a == b == "-":
        raise Trouble("standard input can be only one of the two files")
    sides = [_open_side(loader, place) for place in (a, b)]
    match sides:
        case [Source() as first, Source() as second]:
            return _compare_documents(loader, *loader.load_pair(first, second), ignore_numbering)
        case [FileSet() as old, FileSet() as new] if type(old) is type(new):
            return Comparison(list(old.compare(new)), f"{old.noun}s")
    (noun, *_) = (side.noun for side in sides if isinstance(side, FileSet))
    other = b if isinstance(sides[0], FileSet) else a
    raise Trouble(
        f"this is no {noun}, so it cannot be compared with one", file=places.show_location(other)
    )


def _open_side(loader: Loader, place: str) -> FileSet | Source:
    source = Source(place)
    is_folder = places.is_directory(place)
    file_set = None if loader.forced_type else loader.catalog.find_file_set(source)
    if file_set is None:
        if is_folder:
            return Source(loader.catalog.find_single_file(place))
        source.read_head(1)  # a missing file is to be called that, whatever the other side is
        return source
    if is_folder or file_set.pointer:
        progress.remark(f"{source.name}: only the {file_set.noun} {file_set.file} is compared")
    return file_set


def _compare_documents(
    loader: Loader, first: Document, second: Document, ignore_numbering: bool
) -> Comparison:
    is_stream = first.is_stream or second.is_stream
    kind = loader.catalog.find_kind(first.descriptor)
    if not is_stream and (own := kind.compare(first, second, ignore_numbering)):
        return own
    if is_stream:
        return Comparison(compare_streams(_make_reader(first), _make_reader(second)))
    found = list(find_differences(first.message, second.message))
    if first.encoding == second.encoding and first.encoding in loader.catalog.forms:
        found += _compare_outside_messages(first, second)
    return Comparison(found)


def _make_reader(document: Document) -> Callable[[], Iterator[Message]]:
    return lambda: (message for _, message in document.read_messages())


def _compare_outside_messages(first: Document, second: Document) -> Iterator[Difference]:
    old = first.codec.read_other_values(first.source.read())
    new = second.codec.read_other_values(second.source.read())
    for key in old | new:
        if old.get(key) != new.get(key):
            yield Difference(key, None, old.get(key), new.get(key))
