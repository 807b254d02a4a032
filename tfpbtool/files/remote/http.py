"""Requests to a web server, and reading one file from it, by ranges where it allows that.

fsspec's own operations will not do: they call any failure a missing file, end a download after
five minutes, ignore proxy variables, and respell a signed query.
"""

import asyncio
import email.utils
import errno
import gzip
import re
import shutil
import sys
import tempfile
import time
import weakref
import zlib
from collections.abc import Awaitable, Callable
from contextlib import closing, suppress
from typing import IO, ClassVar, NamedTuple, TypeVar
from urllib.parse import quote

import aiohttp
import fsspec
from fsspec.asyn import get_loop
from yarl import URL

from tfpbtool.files import urls
from tfpbtool.files.compression import SNIFFED_BYTES, Compression, detect_compression, split_suffix
from tfpbtool.files.remote.blocks import SeekableDownload

PATIENCE_SECONDS = 60.0  # with a server that sends nothing at all
RETRY_SECONDS: tuple[float, ...] = (0.25, 1.0, 3.0)  # before each further try
_MAX_RETRY_AFTER_SECONDS = 60  # a server that asks for more is reported, and not waited for
_BUSY = (408, 429, 500, 502, 503, 504)
_AS_TYPED = "%/:?#[]@!$&'()*+,;="
_Result = TypeVar("_Result")

_SKIP_BYTES = 1 << 20  # reading past this much is cheaper than a new request
_CHANGED = "the file changed while it was read"


class Response:
    """A successful answer, or one that says that the range is past the end of the file."""

    # Kept open for a reader that may come back, but only until the next request, because a
    # small server answers one at a time.
    resting: ClassVar["weakref.WeakSet[Response]"] = weakref.WeakSet()

    def __init__(self, method: str, url: str, byte_range: str = "") -> None:
        with suppress(KeyError):  # the set is empty, or another thread has emptied it
            while True:
                Response.resting.pop().close()
        self._answer = answer = _send_with_retries(method, url, byte_range)
        self._close = weakref.finalize(self, get_loop().call_soon_threadsafe, answer.close)
        self.status, self.headers = answer.status, answer.headers
        self.url = str(answer.url)  # after any redirection
        self.is_page = answer.content_type in ("text/html", "application/xhtml+xml")
        if answer.status not in (200, 203, 206, 416):
            self.close()
            raise _make_error(answer.status, answer.reason)

    @property
    def is_open(self) -> bool:
        return self._close.alive

    @property
    def is_gzipped(self) -> bool:
        """Whether the body was compressed for its way, though we asked that it not be."""
        return self.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")

    def inflate_body(self) -> IO[bytes]:
        """Give all of a gzipped body as a temporary file."""
        content = tempfile.SpooledTemporaryFile(_SKIP_BYTES)  # noqa: SIM115
        try:
            with gzip.GzipFile(fileobj=self, mode="rb") as body:  # type: ignore[call-overload]
                shutil.copyfileobj(body, content)
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise OSError("the server's answer does not inflate, as it said it would") from None
        content.seek(0)
        return content

    def read(self, count: int) -> bytes:
        """The next bytes of the body, and fewer only at its end."""
        Response.resting.discard(self)
        try:
            return _wait(lambda: self._answer.content.readexactly(count))
        except asyncio.IncompleteReadError as end:
            return end.partial

    def close(self) -> None:
        self._close()


def _send_with_retries(method: str, url: str, byte_range: str) -> aiohttp.ClientResponse:
    """Send a request, and again while the server is busy or the connection breaks."""
    # A HEAD that fails is followed by a GET, which has its retries.
    for delay in () if method == "HEAD" else RETRY_SECONDS:
        try:
            answer = _wait(lambda: _send(method, url, byte_range))
        except ConnectionError:
            time.sleep(delay)
            continue
        asked = _read_retry_after(answer)
        if answer.status not in _BUSY or asked > _MAX_RETRY_AFTER_SECONDS:
            return answer
        get_loop().call_soon_threadsafe(answer.close)
        time.sleep(max(delay, asked))
    return _wait(lambda: _send(method, url, byte_range))


def _read_retry_after(answer: aiohttp.ClientResponse) -> float:
    """Give the seconds that the server asks us to wait, as a number or until a date."""
    asked = answer.headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return float(asked)
    date = email.utils.parsedate_tz(asked)
    return email.utils.mktime_tz(date) - time.time() if date else 0


async def _send(method: str, url: str, byte_range: str) -> aiohttp.ClientResponse:
    system = fsspec.filesystem("http", get_client=_new_session)
    session: aiohttp.ClientSession = await system.set_session()
    options = {"allow_redirects": True, **system.kwargs}
    options["headers"] = {**options.get("headers", {}), "Accept-Encoding": "identity"}
    if byte_range:
        options["headers"]["Range"] = f"bytes={byte_range}"
    options.setdefault("timeout", _make_timeout())
    return await session.request(method, _as_sent(url), **options)


async def _new_session(**configured: object) -> aiohttp.ClientSession:
    # Offsets count the bytes as they are stored, and `Source` undoes gzip by itself.
    ours = {"trust_env": True, "requote_redirect_url": False, "auto_decompress": False}
    new: Callable[..., aiohttp.ClientSession] = aiohttp.ClientSession
    return new(**{**ours, **configured})


def _make_timeout() -> aiohttp.ClientTimeout:
    return aiohttp.ClientTimeout(
        total=None, sock_connect=PATIENCE_SECONDS, sock_read=PATIENCE_SECONDS
    )


def _as_sent(url: str) -> URL:
    """Only what cannot be sent is escaped, because a signature covers the spelling."""
    parts = re.fullmatch(r"(\w+://[^/?#]+)(.*)", url, re.DOTALL)
    if parts is None:
        raise OSError("the URL names no host")
    origin, rest = parts.groups()
    rest = re.sub("%(?![0-9a-fA-F]{2})", "%25", rest)
    return URL(str(URL(origin)) + quote(rest, _AS_TYPED, errors="surrogateescape"), encoded=True)


def _wait(work: Callable[[], Awaitable[_Result]]) -> _Result:
    """Run in fsspec's event loop, and put into words the errors that have none of use."""

    async def working() -> _Result:
        return await work()

    try:
        return asyncio.run_coroutine_threadsafe(working(), get_loop()).result()
    except aiohttp.ServerTimeoutError:
        raise TimeoutError(f"the server sent nothing for {PATIENCE_SECONDS:g} seconds") from None
    except (aiohttp.ClientPayloadError, aiohttp.ServerDisconnectedError):
        raise ConnectionError("the connection broke before the answer was complete") from None
    except aiohttp.ClientOSError as error:
        if error.errno in (errno.ECONNRESET, errno.EPIPE):
            raise ConnectionError("the connection broke before the answer was complete") from None
        raise
    except aiohttp.TooManyRedirects:
        raise OSError("the server redirects without end") from None


def _make_error(status: int, reason: str | None) -> OSError:
    words = f"the server answered {status} {reason or ''}".strip()
    if status in (404, 410):
        return FileNotFoundError(words)
    if status in (401, 403):
        return PermissionError(words)
    return OSError(words)


class _Version(NamedTuple):
    """What tells one state of a file on a web server from the next."""

    size: int | None
    tag: str | None


class WebFile:
    """A file on a web server, read by ranges where the server allows it."""

    def __init__(self, url: str) -> None:
        self.size: int | None = None
        self._url = url
        self._version: _Version | None = None
        self._start = b""  # the first bytes, by which a file that grew is known again
        self._response: Response | None = None
        self._inflated: SeekableDownload | None = None  # all of it, if it came gzipped
        self._unread = range(0)  # the part of the file that the response has still to give

    def fetch(self, start: int, end: int, reads_on: bool) -> bytes:
        data = b""
        delays = iter(RETRY_SECONDS)
        # A server may hang up on a reader that paused, and is then asked again.
        with suppress(ConnectionError):
            data = self._read(start, end)
        while not self._inflated and (position := start + len(data)) < self._clamp(end):
            # One request for all the rest outlives the expiry of a signature.
            self._request(position, None if reads_on else end)
            try:
                data += self._read(position, end)
            except ConnectionError:
                if (delay := next(delays, None)) is None:
                    raise
                time.sleep(delay)
                continue
            if position == start + len(data) < self._clamp(end) and not self._inflated:
                raise OSError("the server did not send the part that was asked for")
        if self._inflated:
            return self._inflated.fetch(start, end, reads_on)
        if start == 0:
            self._start = data[:4096]
        return data

    def rest(self) -> None:
        if self._response:
            Response.resting.add(self._response)

    def _clamp(self, end: int) -> int:
        return end if self.size is None else min(end, self.size)

    def _request(self, start: int, end: int | None) -> None:
        self.rest()
        wanted = f"{start}-{'' if end is None else end - 1}"
        response = Response("GET", self._url, wanted)
        if response.status == 416:  # there is nothing from `start` on
            if self.size is not None:
                raise OSError(_CHANGED)
            told = _read_extent(response)[1]
            self.size = start if told is None else told
            return
        if response.is_page and not is_named_as_page(self._url):
            response.close()
            raise OSError("the server answers with a web page, such as one to log in")
        if response.is_gzipped and self._version is None:
            response.close()
            if self._is_gzipped_in_transit():
                self._fetch_inflated()
                return
            response = Response("GET", self._url, wanted)
        version = _read_version(response)
        if self._version is None:
            self._version, self.size = version, version.size
        elif version != self._version:
            response.close()
            response = self._read_after_growth(version, wanted)
        self._response, self._unread = response, _read_extent(response)[0]

    def _is_gzipped_in_transit(self) -> bool:
        """A server also calls a stored `.gz` gzipped, and then its bytes are the ones meant."""
        if not split_suffix(urls.get_base_name(self._url))[1]:
            return True
        with closing(Response("GET", self._url)) as whole, suppress(zlib.error):
            inflater = zlib.decompressobj(Compression.GZIP.value)
            start = inflater.decompress(whole.read(SNIFFED_BYTES), SNIFFED_BYTES)
            return detect_compression(start) is not None
        return False

    def _fetch_inflated(self) -> None:
        """Fetch all of a file that comes gzipped, since ranges would count compressed bytes."""
        with closing(Response("GET", self._url)) as whole:
            if not whole.is_gzipped:
                raise OSError(_CHANGED)
            self._inflated = SeekableDownload(whole.inflate_body())
        self.size = self._inflated.size

    def _read_after_growth(self, version: _Version, wanted: str) -> Response:
        """A dump that is being written is read as far as it went at first. No other change is."""
        has_grown = self.size is not None and (version.size or 0) > self.size
        if not (has_grown and self._start):
            raise OSError(_CHANGED)
        with closing(Response("GET", self._url, f"0-{len(self._start) - 1}")) as again:
            if again.read(len(self._start)) != self._start:
                raise OSError(_CHANGED)
        self._version = version
        return Response("GET", self._url, wanted)

    def _read(self, start: int, end: int) -> bytes:
        """As much of this range as the open response has."""
        response, unread = self._response, self._unread
        if response is None or not response.is_open or start not in unread:
            return b""
        self._unread = range(0)  # in case the connection breaks
        position, end, data = unread.start, min(self._clamp(end), unread.stop), b""
        while position < start and (skipped := response.read(min(start - position, _SKIP_BYTES))):
            position += len(skipped)
        if position == start < end:
            data = response.read(end - start)
            position += len(data)
        if position < end and self.size is None:
            self.size = position
        self._unread = range(position, unread.stop)
        return data


def is_named_as_page(url: str) -> bool:
    return urls.get_base_name(url).lower().endswith((".html", ".htm", ".xhtml"))


def _read_version(response: Response) -> _Version:
    tag = response.headers.get("ETag") or response.headers.get("Last-Modified")
    return _Version(_read_extent(response)[1], tag)


def _read_extent(response: Response) -> tuple[range, int | None]:
    """Which bytes of the file the response holds, and the file's size if it tells that."""
    if response.status not in (206, 416):  # the server ignores ranges
        length = response.headers.get("Content-Length")
        return range(sys.maxsize), None if length is None else int(length)
    told = response.headers.get("Content-Range", "")
    span, total = re.search(r"(\d+)-(\d+)", told), re.search(r"/(\d+)", told)
    sent = range(int(span[1]), int(span[2]) + 1) if span else range(0)
    return sent, int(total[1]) if total else None
