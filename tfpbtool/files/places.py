"""Local paths and URLs behind one small set of operations."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import IO, TYPE_CHECKING, NamedTuple

from tfpbtool.errors import Inaccessible, warn
from tfpbtool.files import guard
from tfpbtool.files.cursor import Cursor
from tfpbtool.files.listing import Listing, exists_locally, list_files, walk
from tfpbtool.files.urls import (
    DENIED,
    explain_errors,
    get_base_name,
    get_parent,
    is_url,
    is_web,
    join,
    show_location,
    split_query,
)

if TYPE_CHECKING:
    from tfpbtool.files.remote.blocks import RemoteFile, Server

__all__ = [
    "exists",
    "explain_errors",
    "get_base_name",
    "get_parent",
    "is_directory",
    "is_remote",
    "is_url",
    "join",
    "list_files_below",
    "list_folder",
    "open_binary",
    "open_remote_file",
    "show_location",
]


class _Known(NamedTuple):
    """What servers have told one command, which then need not ask again."""

    listings: dict[tuple[str, bool], Listing]
    sizes: dict[str, int | None]  # of each listed file
    directories: dict[str, bool]  # whether each URL that was asked about is one


_known: ContextVar[_Known | None] = ContextVar("known", default=None)


@contextmanager
def remember_listings(sizes: Mapping[str, int] | None = None) -> Iterator[None]:
    """Keep what servers list inside the block. `sizes` are known from another process."""
    token = _known.set(_Known({}, dict(sizes or {}), {}))
    try:
        yield
    finally:
        _known.reset(token)


def _get_known() -> _Known:
    return _known.get() or _Known({}, {}, {})


def find_listed_size(place: str) -> int | None:
    """Give a file's stored size, if that takes no request."""
    if is_remote(place):
        return _get_known().sizes.get(place)
    return os.path.getsize(_to_path(place)) if os.path.isfile(_to_path(place)) else 0


def select_listed_sizes(files: Iterable[str]) -> dict[str, int]:
    """Give the sizes that a store has listed for these files."""
    known = _get_known().sizes
    return {file: size for file in files if (size := known.get(file)) is not None}


def is_read_once(place: str) -> bool:
    """Whether this is standard input, a pipe or a descriptor of this process."""
    if place == "-" or (
        place.startswith(("/dev/", "/proc/")) and not place.startswith("/dev/shm/")
    ):
        return True
    return os.path.exists(place) and not (os.path.isfile(place) or os.path.isdir(place))


def expand(pattern: str) -> list[tuple[str, bool]]:
    """Give each place that a quoted glob matches, and whether it is a directory.

    A name without a wildcard, or one that is there as it stands, matches only itself.
    """
    address, query = split_query(pattern)
    wildcard = re.search(r"(?<!://)[*\[]" if is_url(pattern) else r"[*?\[]", address)
    if wildcard is None or (not is_remote(pattern) and os.path.lexists(_to_path(pattern))):
        return [(pattern, is_directory(pattern))]
    if is_remote(pattern):
        folder = address[: wildcard.start()].rpartition("/")[0]
        found = _match_listing(f"{folder}/{query}", address[len(folder) + 1 :].rstrip("/"))
    else:
        import glob

        paths = glob.glob(_to_path(pattern), recursive=True)
        found = [(path, os.path.isdir(path)) for path in sorted(paths)]
    if not found and is_remote(pattern) and exists(pattern):
        return [(pattern, is_directory(pattern))]
    if not found:
        raise Inaccessible("no such file, and nothing matches it", file=show_location(pattern))
    return found


def _match_listing(folder: str, pattern: str) -> list[tuple[str, bool]]:
    from fnmatch import fnmatchcase

    wanted = pattern.split("/")
    found: dict[str, bool] = {}
    for name in list_files_below(folder):
        parts = name.split("/")
        if "**" in wanted:
            if any(fnmatchcase(name, pattern.replace("**/", any_)) for any_ in ("*/", "")):
                found[name] = False
        elif len(parts) >= len(wanted) and all(map(fnmatchcase, parts, wanted)):
            found["/".join(parts[: len(wanted)])] = len(parts) > len(wanted)
    return [(join(folder, name), is_folder) for name, is_folder in found.items()]


def is_remote(place: str) -> bool:
    """Whether this is a URL of anything but a local file."""
    return is_url(_to_path(place))


def is_directory(place: str) -> bool:
    if not is_remote(place):
        return place != "-" and os.path.isdir(_to_path(place))
    known = _get_known()
    if place not in known.sizes and place not in known.directories:
        with explain_errors(place):
            known.directories[place] = _open_server(place).is_directory()
    return known.directories.get(place, False)


def exists(place: str) -> bool:
    """Whether there is something here. A failure to find out raises, and is never a no."""
    if place in _get_known().sizes:
        return True
    with explain_errors(place):
        return _open_server(place).exists() if is_remote(place) else exists_locally(_to_path(place))


def is_still_listed(place: str) -> bool:
    """Whether a file's folder lists it now. It does so for a link that leads nowhere, too."""
    if not is_remote(place):
        return exists(place)
    with explain_errors(place):
        return get_base_name(place) in _open_server(get_parent(place)).list_folder(False).files


def seems_to_exist(place: str) -> bool:
    """Whether a file that may well be absent is there. A refusal counts as no, with a warning.

    A refusal is how a store answers for a missing file, to those who may not list it.
    """
    try:
        return exists(place)
    except Inaccessible as trouble:
        if trouble.code != DENIED:
            raise
        warn(f"{trouble.file}: cannot tell whether it exists: {trouble.cause}")
        return False


def list_files_below(folder: str, recursive: bool = True, every_name: bool = False) -> list[str]:
    """The checked files of `list_folder`."""
    return list_folder(folder, recursive, every_name).require_checked_files()


def list_folder(folder: str, recursive: bool = True, every_name: bool = False) -> Listing:
    """The sorted files in a folder, and what could not be seen there, for the caller to name.

    Links are followed, and a folder that they give several names is listed once. A copy needs
    it under `every_name`.
    """
    with explain_errors(folder):
        if is_remote(folder):
            found = _list_remote_folder(folder, recursive)
        else:
            path = _to_path(folder)
            guard.note_read(path)
            found = walk(path, every_name) if recursive else Listing(list_files(path))
    found.files.sort()
    return found


def _list_remote_folder(folder: str, recursive: bool) -> Listing:
    known = _get_known()
    if (folder, recursive) not in known.listings:
        found = known.listings[folder, recursive] = _open_server(folder).list_folder(recursive)
        found.leave_out_escapes(folder)
        known.sizes.update((join(folder, name), found.sizes.get(name)) for name in found.files)
    found = known.listings[folder, recursive]
    return replace(found, files=list(found.files))


def open_binary(place: str) -> IO[bytes]:
    """A stream that can seek. Of a URL, it fetches little more than is read."""
    if is_remote(place):
        return io.BufferedReader(Cursor(open_remote_file(place)))
    guard.note_read(_to_path(place))
    return open(_to_path(place), "rb")


def open_remote_file(url: str) -> "RemoteFile":
    from tfpbtool.files.remote.blocks import RemoteFile

    with explain_errors(url):
        return RemoteFile(url, _open_server(url).open(find_listed_size(url)))


def _to_path(place: str) -> str:
    return place.removeprefix("file://")


def _open_server(url: str) -> "Server":
    if is_web(url):
        from tfpbtool.files.remote.web import Web

        return Web(url)
    from tfpbtool.files.remote.store import Store

    return Store(url)
