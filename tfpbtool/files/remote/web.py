"""A web server, which has no directories, only pages of links."""

import html
from contextlib import closing
from html.parser import HTMLParser
from urllib.parse import urljoin, urlsplit

from tfpbtool.errors import Inaccessible
from tfpbtool.files import urls
from tfpbtool.files.listing import Listing
from tfpbtool.files.remote.http import Response, WebFile, is_named_as_page
from tfpbtool.files.urls import explain_errors

_MAX_PAGE_BYTES = 1 << 26  # a larger page is a download, and no listing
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
        names = _names_on_page(self._url)
        if recursive:
            self._take("", names, [], found)
        else:
            found.files = [name for name in names if "/" not in name]
        found.files = list(set(found.files))
        return found

    def open(self) -> WebFile:
        return WebFile(self._url)

    def _take(self, prefix: str, names: list[str], above: list[list[str]], found: Listing) -> None:
        """Add all below one folder. `above` has the names in each folder on the way to it."""
        if len(above) > _MAX_LEVELS:
            raise OSError(f"it is more than {_MAX_LEVELS} directories deep")
        if len(names) > 1 and names in above:  # a server does not tell which folders are links
            cause = "it is not followed, because it lists the same as a directory above"
            url = urls.join(self._url, prefix)
            found.unfollowed.append(Inaccessible(cause, file=urls.show_location(url)))
            return
        marks_folders = any(name.endswith("/") for page in (*above, names) for name in page)
        for name in names:
            url = urls.join(self._url, prefix + name)
            try:
                with explain_errors(url):
                    if _is_folder(name, url, marks_folders, found):
                        below = f"{prefix}{name.rstrip('/')}/"
                        self._take(below, _names_on_page(url), [*above, names], found)
                    else:
                        found.files.append(prefix + name)
            except Inaccessible as trouble:
                found.note_unlisted(trouble)


def _is_folder(name: str, url: str, marks_folders: bool, found: Listing) -> bool:
    """Not every server ends a folder's link with a slash, so a name that may be one is tried."""
    if name.endswith("/"):
        return True
    if is_named_as_page(url) or (marks_folders and "." in name):
        return False
    try:
        return _look_at(url).is_page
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


def _names_on_page(folder: str) -> list[str]:
    """Where the links on a folder's page lead, relative to it, of those that lead below it."""
    address, query = urls.split_query(folder)
    address = address.rstrip("/") + "/"
    with closing(Response("GET", address + query)) as response:
        if not response.is_page and "Content-Type" in response.headers:
            raise OSError("the server answers with no page of links")
        page = response.read(_MAX_PAGE_BYTES)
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
    return sorted(names)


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

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "a" and (link := dict(attrs).get("href")):
            self.found.append(link)
