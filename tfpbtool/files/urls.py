"""Paths and URLs by name: taking them apart, showing them safely, and naming them in errors."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from tfpbtool.errors import Inaccessible, Trouble, find_nearest

# A password may hold a slash, but `host:80/a@b` has none.
_PASSWORD = r"(?<=://)[^/?:@\s\[]*:(?!:|\d+[/?#])[^@\s]*(@[^/?@\s]*)*@"
_WEB_USER = r"((?<=http://)|(?<=https://))[^/?\s]*@"  # it may be a token
_LOGIN = f"(?i){_PASSWORD}|{_WEB_USER}"
_QUERY_IN_TEXT = r"(://[^?\n]*)\?\S+?(?=[:,.'\")]*(\s|$))"

BUCKETS = ("s3://", "s3a://", "gs://", "gcs://")
# In a bucket, only a version or a signature is a query. Any other `?` belongs to the key.
_BUCKET_QUERY = r"(?i)(versionId|generation|x-amz-[\w-]+|x-goog-[\w-]+|\w*AccessK?\w*|sig\w*)="
DENIED = "denied"  # the code of a URL that we may not read
MISSING = "missing"  # the code of a file that is not there
_ARCHIVED = "InvalidObjectState"  # S3's code, which its library turns into a PermissionError
_NO_SUCH_FILE = "no such file or directory"


def is_url(place: str) -> bool:
    return re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", place) is not None


def is_web(place: str) -> bool:
    return place.lower().startswith(("http://", "https://"))


def split_query(place: str) -> tuple[str, str]:
    """The place without its query, and the query with its `?`. A store's key may hold a `?`."""
    address, mark, query = place.partition("?")
    keys = _BUCKET_QUERY if place.startswith(BUCKETS) else r"[\w-]+="
    if is_web(place) or (is_url(place) and re.match(keys, query)) or "::http" in address:
        return address, mark + query
    return place, ""


def show_location(place: str) -> str:
    """The place as it may be printed: a URL without its password and its query."""
    if "://" not in place:
        return place
    address, query = split_query(re.sub(_LOGIN, "", place))
    is_version = re.fullmatch(r"\?versionId=[^&]*", query) is not None
    return address + query if is_version else address


def hide_secrets(text: str) -> str:
    """Any text, with the password and the query taken out of each URL in it."""
    return re.sub(_QUERY_IN_TEXT, r"\1", re.sub(_LOGIN, "", text))


def get_base_name(place: str) -> str:
    address = split_query(show_location(place))[0]
    return os.path.basename(unescape(address) if is_web(place) else address)


def get_parent(place: str) -> str:
    address, query = split_query(place)
    if is_url(address) and not address.endswith("/"):  # a key may hold `//`
        return address.rpartition("/")[0] + "/" * address.rpartition("/")[0].endswith("/") + query
    return (os.path.dirname(address) or ".") + query


def join(folder: str, name: str) -> str:
    """The place of a relative path in a folder. A URL's query stays at the end."""
    if not is_url(folder):
        return os.path.join(folder, name)
    address, query = split_query(folder)
    if is_web(folder):
        name = name.replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    return f"{address.removesuffix('/')}/{name}{query}"


def unescape(path: str) -> str:
    """The file name that a web address spells with `%`."""
    from urllib.parse import unquote

    return unquote(path, errors="surrogateescape")


def describe_dead_link(path: str) -> Inaccessible:
    """The error for a link that leads nowhere."""
    return Inaccessible(f"the link to {os.readlink(path)} leads nowhere", file=path)


def describe_error(path: str, error: OSError) -> Inaccessible:
    """The system's error, as one that names `path`."""
    return Inaccessible((error.strerror or str(error)).lower(), file=path)


@contextmanager
def explain_errors(place: str) -> Iterator[None]:
    """Turn the system's errors about `place` into trouble that names it."""
    try:
        yield
    except (Trouble, BrokenPipeError, MemoryError):
        raise
    except Exception as error:
        if is_url(place):
            # Each library has error types of its own, and their tracebacks would show secrets.
            raise _describe_remote_trouble(place, error) from None
        if isinstance(error, OSError):
            raise _describe_local_trouble(place, error) from error
        raise


def _describe_local_trouble(path: str, error: OSError) -> Inaccessible:
    if not isinstance(error, FileNotFoundError):
        return describe_error(path, error)
    if os.path.islink(path) and not os.path.exists(path):
        return describe_dead_link(path)
    return Inaccessible(_NO_SUCH_FILE, _suggest_similar(path), show_location(path), code=MISSING)


def _suggest_similar(path: str) -> str:
    folder = get_parent(path)
    if not os.path.isdir(folder) or not os.access(folder, os.R_OK):
        return ""
    similar = find_nearest(get_base_name(path), os.listdir(folder))
    return f"Did you mean '{similar}'?" if similar else ""


def _describe_remote_trouble(url: str, error: Exception) -> Inaccessible:
    name = show_location(url)
    if isinstance(error, FileNotFoundError):
        return Inaccessible(_NO_SUCH_FILE, file=name, code=MISSING)
    words = hide_secrets(str(error).replace(url, name))
    if query := split_query(url)[1]:
        words = words.replace(query, "")  # a store's path has no scheme to be known by
    if isinstance(error, ImportError):
        remedy = "In a clone of tfpbtool, run: pipx install --force '.[remote]'"
        return Inaccessible(f"reading this URL needs the `remote` extra ({words})", remedy, name)
    if _ARCHIVED in str(error.__cause__):
        cause = "the object is archived, and cannot be read until it is restored"
        return Inaccessible(cause, "Ask for that with `aws s3api restore-object`.", name)
    if isinstance(error, PermissionError):
        remedy = "Check the credentials, or that the URL's signature is for this file and current."
        return Inaccessible(f"permission denied ({words})", remedy, name, code=DENIED)
    if isinstance(error, OSError) and words:
        return Inaccessible(words.removeprefix(f"[Errno {error.errno}] "), file=name)
    return Inaccessible(f"{type(error).__name__}: {words}".removesuffix(": "), file=name)
