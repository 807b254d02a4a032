"""S3, Google Cloud Storage, and whatever else fsspec opens, apart from the web."""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from tfpbtool.errors import Inaccessible
from tfpbtool.files import urls
from tfpbtool.files.listing import Listing
from tfpbtool.files.remote.blocks import SeekableDownload
from tfpbtool.files.urls import explain_errors

_GOOGLE = ("gs://", "gcs://")
_MAX_WHOLE_BYTES = 1 << 18  # fetching this much takes no longer than a request does


class Store:
    """A URL that fsspec opens, such as one in S3."""

    def __init__(self, url: str) -> None:
        from fsspec.config import conf
        from fsspec.core import url_to_fs

        self._url = url
        options = {}
        if url.startswith(_GOOGLE):  # gcsfs would ignore the proxy variables
            configured = {**conf.get("gs", {}), **conf.get("gcs", {})}.get("session_kwargs", {})
            options["session_kwargs"] = {"trust_env": True, **configured}
        self._system, self._path = url_to_fs(url, **options)
        self._system.invalidate_cache()  # fsspec keeps listings for the life of the process

    def exists(self) -> bool:
        try:
            self._system.info(self._path)  # fsspec's `exists` answers no to any error
        except FileNotFoundError:
            return False
        return True

    def is_directory(self) -> bool:
        # Asking about the object comes first, because that needs no permission to list.
        with suppress(FileNotFoundError, PermissionError):
            info = self._system.info(self._path)
            if info["type"] == "directory" or info["size"]:
                return bool(info["type"] == "directory")
        # An empty object may mark a folder of its name.
        with suppress(PermissionError):
            return bool(self._system.isdir(self._path))
        return False

    def list_folder(self, recursive: bool) -> Listing:
        found = Listing()
        # A bucket lists all keys with a prefix at once. Elsewhere, fsspec's `find` would walk the
        # folders, and pass over those that fail.
        if recursive and self._url.startswith(urls.BUCKETS):
            infos = self._system.find(self._path, detail=True)
            sizes = {self._make_relative(path): info["size"] for path, info in infos.items()}
        else:
            sizes = dict(self._walk(self._path, recursive, found))
        folders = {str(folder) for name in sizes for folder in PurePosixPath(name).parents}
        for name, size in sizes.items():
            is_marker = not size and (name in folders or name.endswith(("/", "_$folder$")))
            if name and not is_marker:
                found.files.append(name)
                found.sizes[name] = size
        return found

    def open(self, listed_size: int | None) -> SeekableDownload:
        is_google = self._url.startswith(_GOOGLE)
        if listed_size is not None and listed_size <= _MAX_WHOLE_BYTES and not is_google:
            # One request, where opening it, or a read without a range, would take another.
            content = listed_size and self._system.cat_file(self._path, start=0, end=listed_size)
            return SeekableDownload(io.BytesIO(content or b""))
        pin = {}
        if is_google:
            info = self._system.info(self._path)
            # Google inflates such an object as it sends it, so its size and ranges do not hold.
            if info.get("contentEncoding") == "gzip":
                return SeekableDownload(io.BytesIO(self._system.cat_file(self._path)))
            pin["generation"] = info.get("generation")  # or each read would get the newest
        # By default a read fetches a whole block ahead, which is 50 MiB on S3.
        return SeekableDownload(self._system.open(self._path, "rb", cache_type="none", **pin))

    def _walk(self, path: str, recursive: bool, found: Listing) -> Iterator[tuple[str, int]]:
        """The name and size of each file. A folder that fails is noted in `found`."""
        for info in self._system.ls(path, detail=True):
            name = self._make_relative(info["name"])
            if info["type"] != "directory":
                yield name, info["size"]
            elif recursive and info["name"].rstrip("/") != path.rstrip("/"):
                try:
                    with explain_errors(urls.join(self._url, name)):
                        yield from self._walk(info["name"], recursive, found)
                except Inaccessible as trouble:
                    found.note_unlisted(trouble)

    def _make_relative(self, path: str) -> str:
        return path.lstrip("/").removeprefix(self._path.strip("/")).removeprefix("/")
