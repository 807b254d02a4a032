"""What an HDF5 file holds, as plain data, and the bytes of its arrays.

Only this module calls h5py, and only in a process of its own. It follows no link, and loads no
filter that h5py does not bring along.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from math import prod
from typing import NamedTuple

import h5py
import numpy as np

from tfpbtool.errors import MAX_DEPTH, Position, Unreadable
from tfpbtool.files.cursor import Cursor, Shared
from tfpbtool.kinds.keras.isolation import run_isolated
from tfpbtool.kinds.keras.names import UNSUPPORTED
from tfpbtool.kinds.weights.inventory import CHUNK_BYTES
from tfpbtool.schema.dtypes import format_typed_shape
from tfpbtool.schema.varints import encode_varint

Attributes = Mapping[str, list[str]]  # a single value is a list of one

_WANTED_ATTRIBUTE = re.compile(r"name|keras_version|\w+_config|(layer|weight)_names\d*|nb_layers")
# Keras writes one of these at the root, as an attribute or a group.
_KERAS_MARKS = {
    *("layer_names", "layer_names0", "nb_layers", "model_config", "model_weights"),
    *("vars", "_layer_checkpoint_dependencies"),
}
_BUILT_IN_FILTERS = {
    *(h5py.h5z.FILTER_DEFLATE, h5py.h5z.FILTER_SHUFFLE),
    *(h5py.h5z.FILTER_FLETCHER32, h5py.h5z.FILTER_LZF),
}
_MAX_CHUNK_BYTES = 1 << 28  # HDF5 holds a chunk in memory, and h5py makes none over a megabyte
_CACHE_BYTES = 1 << 26  # so that reading by rows inflates each chunk once


class Dataset(NamedTuple):
    """An array in an HDF5 file."""

    path: str
    dtype: str
    shape: tuple[int, ...]
    size: int
    offset: int | None  # of its bytes, if they lie there plain and little-endian
    is_loadable: bool  # Keras cannot read opaque bytes that no attribute gives a dtype


class Hdf5Group(NamedTuple):
    """A group in an HDF5 file. The root's path is empty."""

    path: str
    attributes: Attributes


class Hierarchy(NamedTuple):
    """The groups and datasets of an HDF5 file, by path."""

    groups: dict[str, Attributes]
    datasets: dict[str, Dataset]


def list_keras_marks(file: Shared) -> list[str]:
    """Keras's own names at the root. This looks no further, since data sets can be huge."""
    (marks,) = run_isolated(_list_root, file)
    return marks


def read_hierarchy(file: Shared) -> Hierarchy:
    """Raises Unreadable for damage, and for whatever leads out of the file."""
    items = list(run_isolated(_walk, file))
    groups = {item.path: item.attributes for item in items if isinstance(item, Hdf5Group)}
    return Hierarchy(groups, {item.path: item for item in items if isinstance(item, Dataset)})


def read_chunks(file: Shared, dataset: Dataset) -> Iterator[bytes]:
    """A dataset's bytes in row order, with numbers little-endian."""
    if not dataset.size:
        return
    if dataset.offset is None:
        with closing(run_isolated(partial(_decode, dataset.path), file)) as chunks:
            yield from chunks
        return
    for start in range(0, dataset.size, CHUNK_BYTES):
        count = min(dataset.size - start, CHUNK_BYTES)
        chunk = file.read_at(dataset.offset + start, count)
        if len(chunk) < count:
            raise Unreadable(f"the file ends inside '{dataset.path}'")
        yield chunk


@contextmanager
def _open(file: Shared) -> Iterator[h5py.File]:
    try:
        with h5py.File(Cursor(file), "r", rdcc_nbytes=_CACHE_BYTES) as root:
            yield root
    except Unreadable:
        raise
    except Exception as error:  # h5py has no class of its own, and uses nearly all of Python's
        raise _explain(error, file.measure_length()) from None


def _explain(error: Exception, length: int) -> Unreadable:
    words = str(error.args[0]) if len(error.args) == 1 else str(error)
    if stated := re.search(r"truncated file.*stored_eof = (\d+)", words):
        cause = f"the file is cut off: it should have {int(stated[1]):,} bytes"
        return Unreadable(cause, position=Position(offset=length))
    detail = re.sub(r"^[^(]*\((.*)\)$", r"\1", words) or type(error).__name__
    return Unreadable(f"its HDF5 structure is damaged ({detail:.100})")


def _list_root(file: Shared) -> Iterator[list[str]]:
    with _open(file) as root:
        yield [name for name in _KERAS_MARKS if name in root.attrs or _has_link(root, name)]


def _has_link(group: h5py.Group, name: str) -> bool:
    return bool(group.id.links.exists(name.encode()))


def _walk(file: Shared) -> Iterator[Hdf5Group | Dataset]:
    with _open(file) as root:
        pending, seen = [("", root["/"])], set()
        while pending:
            path, group = pending.pop()
            if group.id in seen or path.count("/") > MAX_DEPTH:
                raise Unreadable(f"its groups form a loop or nest too deep, at '{path:.100}'")
            seen.add(group.id)
            yield Hdf5Group(path, _read_attributes(group))
            for name in group:
                below = f"{path}/{_decode_text(name)}".removeprefix("/")
                child = _follow_hard_link(group, name, below)
                if isinstance(child, h5py.Group):
                    pending.append((below, child))
                elif isinstance(child, h5py.Dataset):
                    yield _describe_dataset(child, below, file.measure_length())


def _follow_hard_link(group: h5py.Group, name: str, path: str) -> h5py.HLObject:
    # A name with a slash would be resolved part by part, through any link on the way.
    if "/" in name or not isinstance(group.get(name, getlink=True), h5py.HardLink):
        raise Unreadable(f"'{path}' is a link, which Keras never writes; it is not followed")
    return group[name]


def _read_attributes(group: h5py.Group) -> Attributes:
    wanted = (name for name in group.attrs if _WANTED_ATTRIBUTE.fullmatch(_decode_text(name)))
    return {name: list(map(_decode_text, np.ravel(group.attrs[name]))) for name in wanted}


def _decode_text(value: object) -> str:
    stored = value if isinstance(value, bytes) else str(value).encode(errors="surrogateescape")
    return stored.decode(errors="backslashreplace")


def _describe_dataset(dataset: h5py.Dataset, path: str, file_length: int) -> Dataset:
    settings = dataset.id.get_create_plist()
    if settings.get_layout() == h5py.h5d.VIRTUAL or settings.get_external_count():
        raise Unreadable(f"'{path}' keeps its values in another file, which is not opened")
    filters = {settings.get_filter(number)[0] for number in range(settings.get_nfilters())}
    if filters - _BUILT_IN_FILTERS:
        raise Unreadable(f"'{path}' needs a filter plugin, which is not loaded", code=UNSUPPORTED)
    dtype = _name_dtype(dataset.dtype)
    if dtype is None or dataset.shape is None:
        raise Unreadable(f"'{path}' is no array of numbers or strings", code=UNSUPPORTED)
    size = prod(dataset.shape) * dataset.dtype.itemsize
    offset = dataset.id.get_offset()
    if size and not _is_stored_whole(dataset, size, file_length - (offset or 0)):
        stated = format_typed_shape(dtype, dataset.shape)
        raise Unreadable(f"'{path}' is said to be {stated}, but the file lacks its values")
    plain_offset = offset if _is_plain(dataset) else None
    is_loadable = dtype != "bfloat16" or "dtype" in dataset.attrs
    return Dataset(path, dtype, dataset.shape, size, plain_offset, is_loadable)


def _name_dtype(dtype: np.dtype[np.generic]) -> str | None:
    if dtype.kind in "biufc":
        return dtype.name
    if h5py.check_string_dtype(dtype):
        return "string"
    # HDF5 has no bfloat16, so Keras stores two opaque bytes.
    return "bfloat16" if dtype.str == "|V2" and not dtype.names else None


def _is_stored_whole(dataset: h5py.Dataset, size: int, room: int) -> bool:
    """HDF5 makes up zeros for what was never written, so a tiny file can state any shape."""
    if dataset.chunks is None:
        return bool(size <= min(dataset.id.get_storage_size(), room))
    if prod(dataset.chunks) * dataset.dtype.itemsize > _MAX_CHUNK_BYTES:
        return False
    axes = zip(dataset.shape, dataset.chunks, strict=True)
    return bool(dataset.id.get_num_chunks() >= prod(-(-whole // part) for whole, part in axes))


def _is_plain(dataset: h5py.Dataset) -> bool:
    dtype = dataset.dtype
    if dtype.kind not in "iuf":
        return bool(dtype.kind == "V")
    return bool(dataset.id.get_type() == h5py.h5t.py_create(dtype.newbyteorder("<")))


def _decode(path: str, file: Shared) -> Iterator[bytes]:
    """The bytes of a dataset that is compressed, in chunks, or of an unusual type."""
    with _open(file) as root:
        dataset = root[path]
        for region in _cut_up(dataset.shape, CHUNK_BYTES // dataset.dtype.itemsize or 1):
            values = np.asarray(dataset[region])
            if values.dtype.kind in "OS":
                yield b"".join(encode_varint(len(text)) + text for text in values.flat)
            else:
                yield values.astype(values.dtype.newbyteorder("<")).tobytes()


def _cut_up(shape: tuple[int, ...], most: int) -> Iterator[tuple[int | slice, ...]]:
    """Regions of an array in row order, each of `most` values or fewer."""
    if prod(shape) <= most:
        yield ()
    elif rows := most // prod(shape[1:]):
        yield from ((slice(start, start + rows),) for start in range(0, shape[0], rows))
    else:
        yield from ((row, *rest) for row in range(shape[0]) for rest in _cut_up(shape[1:], most))
