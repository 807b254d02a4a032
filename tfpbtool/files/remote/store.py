"""S3, Google Cloud Storage, and whatever else fsspec opens, apart from the web."""

import io
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO

from tfpbtool.errors import Inaccessible
from tfpbtool.files import urls
from tfpbtool.files.listing import Listing
from tfpbtool.files.urls import explain_errors

_GOOGLE = ("gs://", "gcs://")
# These list all keys with a prefix at once. For the others, fsspec's `find` walks the folders,
# and passes over those that fail.
_FLAT = ("s3://", "s3a://", *_GOOGLE)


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
        if recursive and self._url.startswith(_FLAT):
            infos = self._system.find(self._path, detail=True)
            sizes = {self._make_relative(path): info["size"] for path, info in infos.items()}
        else:
            sizes = dict(self._walk(self._path, recursive, found))
        folders = {str(folder) for name in sizes for folder in PurePosixPath(name).parents}
        for name, size in sizes.items():
            is_marker = not size and (name in folders or name.endswith(("/", "_$folder$")))
            if name and not is_marker:
                found.files.append(name)
        return found

    def open(self) -> "StoredObject":
        # By default a read fetches a whole block ahead, which is 50 MiB on S3.
        file = self._system.open(self._path, "rb", cache_type="none")
        return StoredObject(file)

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
        return path.lstrip("/").removeprefix(self._path.strip("/")).lstrip("/")


class StoredObject:
    """One object in a store."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size: int | None = file.seek(0, io.SEEK_END)

    def fetch(self, start: int, end: int, reads_on: bool) -> bytes:
        self._file.seek(start)
        return self._file.read(end - start)

    def rest(self) -> None:
        """No request stays open."""
