"""A web server, which has no directories, only pages of links."""

import html
import re
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import urljoin, urlsplit

from tfpbtool.errors import Inaccessible
from tfpbtool.files import urls
from tfpbtool.files.listing import Listing
from tfpbtool.files.remote.http import Response, WebFile, is_named_as_page
from tfpbtool.files.urls import explain_errors

_MAX_PAGE_BYTES = 1 << 26  # a larger page is a download, and no listing
_MAX_PAGES = 10_000  # of one listing; a server can make them without end
_REQUESTS_AT_ONCE = 16
# The index pages of Apache, nginx and Python, which end each folder's link with a slash.
_STANDARD_TITLE = r"(?i)<title>\s*(Index of|Directory listing for) "
_PAGING = r"(?i)[?&](p|\w*page\w*|offset|start|marker|cursor|\w*token)="
_NEXT = r"(?i)(next( page)?|more)\s*[>»›→]*|[>»›→]+"
_MAX_LEVELS = 40  # links can lead in a circle


class Web:
    """A URL on a web server, whose directories are pages of links."""

    def __init__(self, url: str) -> None:
        self._url = url

    def exists(self) -> bool:
        try:
            _look_at(self._url)
        except FileNotFoundError:
            return False
        return True

    def is_directory(self) -> bool:
        try:
            return urls.split_query(self._url)[0].endswith("/") or _look_at(self._url).is_page
        except FileNotFoundError:
            return False

    def list_folder(self, recursive: bool) -> Listing:
        found = Listing()
        page = _read_listing(self._url)
        if recursive:
            self._take("", page, [], found)
        else:
            found.files = [name for name in page.names if "/" not in name]
        found.files = list(set(found.files))
        return found

    def open(self, listed_size: int | None) -> WebFile:
        return WebFile(self._url)

    def _take(self, prefix: str, page: "_Page", above: list[list[str]], found: Listing) -> None:
        """Add all below one folder. `above` has the names in each folder on the way to it."""
        names = page.names
        if len(above) > _MAX_LEVELS:
            raise OSError(f"it is more than {_MAX_LEVELS} directories deep")
        if len(names) > 1 and names in above:  # a server does not tell which folders are links
            cause = "it is not followed, because it lists the same as a directory above"
            url = urls.join(self._url, prefix)
            found.unfollowed.append(Inaccessible(cause, file=urls.show_location(url)))
            return
        marks_folders = any(name.endswith("/") for each in (*above, names) for name in each)
        doubtful = [name for name in names if _may_be_folder(name, page, marks_folders)]
        with ThreadPoolExecutor(_REQUESTS_AT_ONCE) as pool:
            looks = {n: pool.submit(_look_at, urls.join(self._url, prefix + n)) for n in doubtful}
        for name in names:
            url = urls.join(self._url, prefix + name)
            try:
                with explain_errors(url):
                    if name.endswith("/") or (name in looks and _is_page(looks[name], url, found)):
                        below = f"{prefix}{name.rstrip('/')}/"
                        self._take(below, _read_listing(url), [*above, names], found)
                    else:
                        found.files.append(prefix + name)
            except Inaccessible as trouble:
                found.note_unlisted(trouble)


class _Page(NamedTuple):
    """The names that a folder lists. `is_standard` if a server's own index page lists them."""

    names: list[str]
    is_standard: bool


def _may_be_folder(name: str, page: _Page, marks_folders: bool) -> bool:
    """Whether only a request can tell. Not every server ends a folder's link with a slash."""
    if name.endswith("/") or page.is_standard or is_named_as_page(name):
        return False
    return not (marks_folders and "." in name)


def _is_page(look: Future[Response], url: str, found: Listing) -> bool:
    try:
        return look.result().is_page
    except FileNotFoundError:
        found.unfollowed.append(
            Inaccessible("the link leads nowhere", file=urls.show_location(url))
        )
        return False


def _look_at(url: str) -> Response:
    """The headers alone. A signature is for GET only, and some servers know no HEAD."""
    try:
        response = Response("HEAD", url)
    except TimeoutError:
        raise
    except OSError:
        response = Response("GET", url, "0-0")
    response.close()
    return response


def _read_listing(folder: str) -> _Page:
    """Read a folder's page, and each next page that it links to."""
    address, query = urls.split_query(folder)
    address = address.rstrip("/") + "/"
    names: set[str] = set()
    pages = [address + query]
    known = {*pages}
    for url in pages:  # which grows
        if len(pages) > _MAX_PAGES:
            raise OSError(f"its listing has more than {_MAX_PAGES:,} pages")
        page, others = _read_page(address, url)
        names.update(page.names)
        pages += sorted(others - known)
        known |= others
    return _Page(sorted(names), page.is_standard)


def _read_page(address: str, url: str) -> tuple[_Page, set[str]]:
    """Give the names below `address` to which a page links, and the URLs of its other pages."""
    with closing(Response("GET", url)) as response:
        if not response.is_page and "Content-Type" in response.headers:
            raise OSError("the server answers with no page of links")
        page = (response.inflate_body() if response.is_gzipped else response).read(_MAX_PAGE_BYTES)
    if len(page) == _MAX_PAGE_BYTES:
        raise OSError("the page of links is too long")
    text = page.decode(errors="surrogateescape")
    links = _Links()
    links.feed(text)
    base = urls.split_query(response.url)[0].rstrip("/") + "/"
    root = _normalise_location(base)
    targets = (_normalise_location(urljoin(base, link)) for link in links.found)
    names = {target.removeprefix(root) for target in targets if target.startswith(root)} - {""}
    if not names and root != _normalise_location(address):  # a page to log in, for one
        raise OSError(f"the server redirects to {base}, which lists nothing")
    if not names and not _is_empty_listing(text, links.found, address):
        raise OSError("the server answers with a page that lists nothing, such as one to log in")
    header = re.search(r'<([^>]*)>[^,]*\brel="?next', response.headers.get("Link", ""))
    next_link = header[1] if header else links.next_page
    next_url = urljoin(response.url, next_link) if next_link else None
    if next_url and _normalise_location(next_url).rstrip("/") != root.rstrip("/"):
        raise OSError("its listing goes on at another address, which is not followed")
    numbered = (urljoin(response.url, link) for link in links.found if re.search(_PAGING, link))
    others = {url for url in numbered if _normalise_location(url).rstrip("/") == root.rstrip("/")}
    page_read = _Page(sorted(names), re.search(_STANDARD_TITLE, text) is not None)
    return page_read, others | {next_url} if next_url else others


def _is_empty_listing(text: str, links: list[str], address: str) -> bool:
    """The page of an empty folder has its name in a heading, or a link upwards."""
    name = urls.unescape(urlsplit(address).path).rstrip("/").rpartition("/")[2]
    return name in urls.unescape(html.unescape(text)) or any(up in links for up in ("..", "../"))


def _normalise_location(url: str) -> str:
    """The host and the path, in one spelling."""
    parts = urlsplit(url)
    return f"{parts.hostname}{urls.unescape(parts.path)}"


class _Links(HTMLParser):
    """Collects the links of a page."""

    def __init__(self) -> None:
        super().__init__()
        self.found: list[str] = []
        self.next_page: str | None = None
        self._open_link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = dict(attrs)
        link = attributes.get("href") or ""
        if link and "next" in (attributes.get("rel") or "").lower().split():
            self.next_page = link
        elif link and tag == "a":
            self.found.append(link)
            self._open_link = link

    def handle_data(self, data: str) -> None:
        # A file may be called `next` too, but its link is then that name.
        link = self._open_link
        if link and re.fullmatch(_NEXT, data.strip()) and link.rstrip("/") != data.strip():
            self.next_page = self.found.pop()
            self._open_link = ""

    def handle_endtag(self, tag: str) -> None:
        if tag == "a":
            self._open_link = ""
