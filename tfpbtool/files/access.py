"""Turning the errors of the system and of storage libraries into trouble that names the place."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from tfpbtool.errors import Inaccessible, Trouble, nearest
from tfpbtool.files import listing, urls

DENIED = "denied"  # the code of a URL that we may not read
_MISSING = "no such file or directory"


@contextmanager
def accessing(place: str) -> Iterator[None]:
    """Turn the system's errors about `place` into trouble that names it."""
    try:
        yield
    except (Trouble, BrokenPipeError, MemoryError):
        raise
    except Exception as error:
        if urls.is_url(place):
            # Each library has error types of its own, and their tracebacks would show secrets.
            raise _remote_trouble(place, error) from None
        if isinstance(error, OSError):
            raise _local_trouble(place, error) from error
        raise


def _local_trouble(path: str, error: OSError) -> Inaccessible:
    if not isinstance(error, FileNotFoundError):
        return listing.trouble(path, error)
    if os.path.islink(path) and not os.path.exists(path):
        return listing.dead_link(path)
    return Inaccessible(_MISSING, _similar(path), urls.shown(path))


def _similar(path: str) -> str:
    folder = urls.parent(path)
    if not os.path.isdir(folder) or not os.access(folder, os.R_OK):
        return ""
    similar = nearest(urls.base_name(path), os.listdir(folder))
    return f"Did you mean '{similar}'?" if similar else ""


def _remote_trouble(url: str, error: Exception) -> Inaccessible:
    name = urls.shown(url)
    if isinstance(error, FileNotFoundError):
        return Inaccessible(_MISSING, file=name)
    words = urls.without_secrets(str(error).replace(url, name))
    if query := urls.split_query(url)[1]:
        words = words.replace(query, "")  # a store's path has no scheme to be known by
    if isinstance(error, ImportError):
        remedy = "In a clone of tfpbtool, run: pipx install --force '.[remote]'"
        return Inaccessible(f"reading this URL needs the `remote` extra ({words})", remedy, name)
    if isinstance(error, PermissionError):
        remedy = "Check the credentials, or that the URL's signature is for this file and current."
        return Inaccessible(f"permission denied ({words})", remedy, name, code=DENIED)
    if isinstance(error, OSError) and words:
        return Inaccessible(words.removeprefix(f"[Errno {error.errno}] "), file=name)
    return Inaccessible(f"{type(error).__name__}: {words}".removesuffix(": "), file=name)
