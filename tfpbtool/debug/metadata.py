"""A run's DebugMetadata, and checks on it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from tfpbtool.errors import Trouble

FILE_VERSION = "debug.Event:1"


class Metadata(NamedTuple):
    """A bare message has no `run`. A run whose metadata is lost has nothing else."""

    run: str | None
    tensorflow_version: str | None = None
    file_version: str | None = None
    tfdbg_run_id: str | None = None
    wall_time: float | None = None

    @classmethod
    def of(cls, run: str | None, message: Any) -> "Metadata":
        """From a DebugEvent or a bare DebugMetadata."""
        if message is None:
            return cls(run)
        inner, time = (
            getattr(message, "debug_metadata", message),
            getattr(message, "wall_time", None),
        )
        return cls(run, inner.tensorflow_version, inner.file_version, inner.tfdbg_run_id, time)


def problems(metadata: Metadata, specifier: str | None) -> Iterator[str]:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet
    from packaging.version import InvalidVersion, Version

    try:
        bare = re.fullmatch(r"[0-9]+(\.[0-9]+)*", specifier or "")
        wanted = SpecifierSet(f"=={specifier}.*" if bare else specifier or "")
    except InvalidSpecifier as error:
        raise Trouble(
            f"bad version specifier '{specifier}'", "Write it like '>=2.15,<3'."
        ) from error
    version = metadata.tensorflow_version
    if version is None:
        yield "the metadata is missing or damaged"
        return
    if not re.fullmatch(r"debug\.Event:[0-9]+", metadata.file_version or ""):
        yield f"the file version '{metadata.file_version}' is not of the form debug.Event:<n>"
    try:
        if not wanted.contains(Version(version), prereleases=True):
            yield f"TensorFlow {version} does not satisfy {wanted}"
    except InvalidVersion:
        if specifier or not version:
            yield f"the TensorFlow version '{version}' is not a version number"
