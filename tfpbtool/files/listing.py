"""What is in a folder and what of it could not be seen, and listing one through its links."""

import errno
import os
import re
from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from tfpbtool.errors import Inaccessible, warn
from tfpbtool.files import urls
from tfpbtool.files.urls import describe_dead_link, describe_error

_LEADS_NOWHERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


@dataclass
class Listing:
    """The files in a folder, and what of it could not be seen.

    `files` are relative paths with `/`. A link that leads nowhere counts as a file.

    `unlisted` has the error of each folder that could not be listed, and `unfollowed` that of each
    link that leads nowhere, or to a folder above.
    """

    files: list[str] = field(default_factory=list)
    unlisted: list[Inaccessible] = field(default_factory=list)
    unfollowed: list[Inaccessible] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)  # of the files, where a store tells them

    @property
    def unseen(self) -> list[Inaccessible]:
        """All that may hide further files. With any of it, no answer covers the whole folder."""
        return self.unlisted + self.unfollowed

    def require_checked_files(self) -> list[str]:
        """The files. An unlisted folder is an error, and an unfollowed link a warning."""
        if self.unlisted:
            raise self.unlisted[0]
        for link in self.unfollowed:
            warn(str(link))
        return self.files

    def note_unlisted(self, trouble: Inaccessible) -> None:
        cause = f"cannot be listed: {trouble.cause}"
        self.unlisted.append(Inaccessible(cause, trouble.remedy, trouble.file))

    def leave_out_escapes(self, folder: str) -> None:
        """A server allows any name, and a local copy of one with `..` would land elsewhere."""
        escapes = {name for name in self.files if re.search(r"(^|[/\\])\.\.([/\\]|$)|^[/\\]", name)}
        self.files = [name for name in self.files if name not in escapes]
        for name in sorted(escapes):
            cause = "it is left out, because its name leads out of the directory"
            self.unfollowed.append(
                Inaccessible(cause, file=urls.show_location(urls.join(folder, name)))
            )


class _Folder(NamedTuple):
    """A folder that is yet to be listed, with the folders that lead to it."""

    path: str
    prefix: str  # of the names in it
    above: frozenset[str]  # the real paths of the folders on the way to it


def exists_locally(path: str) -> bool:
    """Unlike `os.path.exists`, this raises when it cannot tell. A dead link exists."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return False
    return True


def list_files(folder: str) -> list[str]:
    """The names in one folder, but for those of folders."""
    with os.scandir(folder) as entries:
        return [entry.name for entry in entries if not os.path.isdir(entry)]


def walk(root: str, every_name: bool) -> Listing:
    """All below `root`. A folder with several names is listed under one, unless `every_name`."""
    listing = Listing()
    listed: set[str] = set()
    from pathlib import Path  # here, since it is slow to import

    above_root = set(map(str, Path(os.path.realpath(root)).parents))
    pending = deque([_Folder(root, "", frozenset())])
    while pending:
        folder = pending.popleft()
        real = os.path.realpath(folder.path)
        if real in (folder.above if every_name else listed):
            continue
        listed.add(real)
        if real in above_root:
            cause = "the link is not followed, because it leads to a directory above"
            listing.unfollowed.append(Inaccessible(cause, file=folder.path))
            continue
        for entry in _list_subfolders(folder, listing):
            below = _Folder(entry.path, f"{folder.prefix}{entry.name}/", folder.above | {real})
            # Links wait until last, so that a folder goes by its own name where it has one.
            if entry.is_symlink():
                pending.append(below)
            else:
                pending.appendleft(below)
    return listing


def _list_subfolders(folder: _Folder, listing: Listing) -> list[os.DirEntry[str]]:
    """The folders in this one. All else in it goes into `listing`."""
    try:
        os.stat(os.path.join(folder.path, os.curdir))  # its mode may allow a list, but no entry
        with os.scandir(folder.path) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
    except OSError as error:
        if not folder.prefix:
            raise
        listing.note_unlisted(describe_error(folder.path, error))
        return []
    subfolders = []
    for entry in entries:
        if _is_folder(entry, listing):
            subfolders.append(entry)
        else:
            listing.files.append(folder.prefix + entry.name)
    return subfolders


def _is_folder(entry: os.DirEntry[str], listing: Listing) -> bool:
    try:
        if entry.is_symlink():
            entry.stat()  # is_dir would hide that there is nothing at the other end
        return entry.is_dir()
    except OSError as error:
        if error.errno in _LEADS_NOWHERE:
            listing.unfollowed.append(describe_dead_link(entry.path))
        else:
            listing.note_unlisted(describe_error(entry.path, error))
        return False
