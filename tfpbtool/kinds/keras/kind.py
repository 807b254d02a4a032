"""Keras's files as a kind of file. They go by content, since old Keras wrote HDF5 as `.keras`."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from tfpbtool.document.kind import Kind, Lookalike
from tfpbtool.encoding.encodings import BINARY
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.keras import names
from tfpbtool.kinds.weights.foreign import HEAD_BYTES, PYTORCH

if TYPE_CHECKING:
    from collections.abc import Sequence

    from tfpbtool.document.results import FileSet

_WHAT_READS_IT = "It is no message. `show`, `get`, `verify` and `diff` read Keras's weights."
_KERAS_FILE = Lookalike(b"", BINARY, "a Keras file", _WHAT_READS_IT)
_OTHER_HDF5 = Lookalike(b"", BINARY, "an HDF5 file without Keras's weights")
_OTHER_ZIP = Lookalike(b"", BINARY, "a zip archive", "Unpack it.")


class KerasKind(Kind):
    """`.keras`, `.weights.h5`, sharded weights, and the older `.h5`."""

    def recognise(self, source: Source) -> Lookalike | None:
        head = source.read_head(HEAD_BYTES)
        if re.match(PYTORCH.pattern, head, re.S):
            return PYTORCH
        if source.compression or not head.startswith((names.HDF5_MAGIC, names.ZIP_MAGIC)):
            return None
        if self.find_file_set(source):
            return _KERAS_FILE
        return _OTHER_HDF5 if head.startswith(names.HDF5_MAGIC) else _OTHER_ZIP

    def find_file_set(self, source: Source) -> FileSet | None:
        if places.is_directory(source.place):
            if not places.exists(places.join(source.place, names.WEIGHTS)):
                return None
            from tfpbtool.kinds.keras.finding import find_in_folder

            return find_in_folder(source.place)
        if not _may_be_ours(source):
            return None
        from tfpbtool.kinds.keras.finding import find_named

        return find_named(source)

    def find_file_sets(self, files: Sequence[str]) -> Sequence[FileSet]:
        likely = [file for file in files if _is_worth_a_look(file)]
        if not likely:
            return []
        from tfpbtool.kinds.keras.finding import find_among

        return find_among(likely, files)


def _may_be_ours(source: Source) -> bool:
    if names.has_keras_suffix(source.place):
        return True
    with source.open_stored() as stream:
        head = stream.read(HEAD_BYTES)
    return head.startswith(names.HDF5_MAGIC) or names.begins_as_archive(head)


def _is_worth_a_look(file: str) -> bool:
    """A remote file goes by its name, since a look at each would take a request."""
    if places.is_url(file):
        return names.has_keras_suffix(file)
    return os.path.isfile(file) and os.access(file, os.R_OK) and _may_be_ours(Source(file))
