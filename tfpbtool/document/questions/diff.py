"""`diff`: how two files differ, by field."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from google.protobuf.message import Message

from tfpbtool import progress
from tfpbtool.document.document import Document
from tfpbtool.document.loading import Loader
from tfpbtool.document.results import Comparison, FileSet, StructureReport
from tfpbtool.errors import Trouble
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.message.differences import Difference, compare_streams, find_differences


@dataclass
class _FileSets:
    """The two sides, where they are no messages."""

    old: FileSet
    new: FileSet


def compare(loader: Loader, a: str, b: str, ignore_numbering: bool = False) -> Comparison:
    """Compare two files of one type, in any encodings, or two file sets."""
    sides = _open_sides(loader, a, b)
    if isinstance(sides, _FileSets):
        return sides.old.compare(sides.new)
    return _compare_documents(loader, *sides, ignore_numbering)


def compare_structure(loader: Loader, a: str, b: str) -> StructureReport:
    """Whether `b` can stand in for `a`. No values are read."""
    sides = _open_sides(loader, a, b)
    if isinstance(sides, _FileSets):
        return sides.old.compare_structure(sides.new)
    old, new = sides
    kind = loader.catalog.find_kind(old.descriptor)
    if not old.is_stream and (report := kind.compare_structure(old, new)):
        return report
    cause = f"--structure is for weights and models, and this is a {old.descriptor.name}"
    raise Trouble(cause, "Leave it out to compare by field.", old.name)


def _open_sides(loader: Loader, a: str, b: str) -> _FileSets | tuple[Document, Document]:
    """Against a file set, a file stands for the one that is attached to it."""
    if a == b == "-":
        raise Trouble("standard input can be only one of the two files")
    old, new = (_open_side(loader, place) for place in (a, b))
    if isinstance(old, FileSet):
        return _FileSets(old, _require_file_set(loader, new, like=old))
    if isinstance(new, FileSet):
        return _FileSets(_require_file_set(loader, old, like=new), new)
    return loader.load_pair(old, new)


def _open_side(loader: Loader, place: str) -> FileSet | Source:
    source = Source(place)
    is_folder = places.is_directory(place)
    file_set = None if loader.forced_type else loader.catalog.find_file_set(source)
    if file_set is None or file_set.is_attached:
        if is_folder:
            return Source(loader.catalog.find_single_file(place))
        source.read_head(1)  # a missing file is to be called that, whatever the other side is
        return source
    if is_folder or file_set.pointer:
        _remark_on_choice(source, file_set)
    return file_set


def _require_file_set(loader: Loader, side: FileSet | Source, like: FileSet) -> FileSet:
    if isinstance(side, FileSet):
        return side
    attached = loader.catalog.find_file_set(side)
    if attached is None:
        raise Trouble(f"this is no {like.noun}, so the two cannot be compared", file=side.name)
    _remark_on_choice(side, attached)
    return attached


def _remark_on_choice(source: Source, file_set: FileSet) -> None:
    progress.remark(f"{source.name}: only the {file_set.noun} {file_set.file} is compared")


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
