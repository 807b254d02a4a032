"""A run's DebugMetadata: reading, checking and changing it."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.editing.editor import Editor
from tfpbtool.document.loading import Loader
from tfpbtool.errors import Refused, Trouble, Unreadable, require_one
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.debug.runs import (
    edit_runs,
    is_dump,
    list_damage,
    list_unfollowed_links,
    open_message,
    open_runs,
)
from tfpbtool.kinds.debug.types import DEBUG_METADATA
from tfpbtool.message.values import set_strings
from tfpbtool.schema.generated.debug_event_pb2 import DebugEvent, DebugMetadata
from tfpbtool.schema.reflect import as_type

FILE_VERSION = "debug.Event:1"


class Metadata(NamedTuple):
    """A bare message has no `run`. A run whose metadata is lost has nothing else."""

    run: str | None
    tensorflow_version: str | None = None
    file_version: str | None = None
    tfdbg_run_id: str | None = None
    wall_time: float | None = None

    @classmethod
    def of(cls, run: str | None, message: Message | None) -> "Metadata":
        """From a DebugEvent or a bare DebugMetadata."""
        inner = _get_metadata(message)
        if inner is None:
            return cls(run)
        time = message.wall_time if isinstance(message, DebugEvent) else None
        return cls(run, inner.tensorflow_version, inner.file_version, inner.tfdbg_run_id, time)


class MetadataList(NamedTuple):
    """The metadata of each run in a dump."""

    place: str
    runs: list[Metadata]
    not_seen: list[str]  # the damage and links that may hide more metadata


class MetadataCheck(NamedTuple):
    """What is wrong with each run's metadata, if anything."""

    place: str
    problems: list[tuple[str | None, list[str]]]
    not_seen: list[str]


def _get_metadata(message: Message | None) -> DebugMetadata | None:
    if isinstance(message, DebugEvent) and message.HasField("debug_metadata"):
        return message.debug_metadata
    return message if isinstance(message, DebugMetadata) else None


def read_metadata(loader: Loader, place: str, run_text: str | None) -> MetadataList:
    """The metadata of the chosen runs, or in a bare message."""
    if is_dump(place):
        runs = open_runs(loader, place, run_text)
        found = [Metadata.of(run.name, run.metadata_event) for run in runs]
        faults = [str(f) for run in runs if run.metadata_event for f in run.find_faults("metadata")]
        not_seen = faults + list_unfollowed_links(runs)
        return MetadataList(places.show_location(place), found, not_seen)
    document = open_message(loader, DEBUG_METADATA, Source(place))
    holders = [
        message for _, message in document.read_messages() if _get_metadata(message) is not None
    ]
    if not holders:
        raise Unreadable("no event in it holds DebugMetadata", file=document.name)
    found = [Metadata.of(None, message) for message in holders]
    return MetadataList(places.show_location(place), found, list_damage(document))


def check_metadata(found: MetadataList, specifier: str | None) -> MetadataCheck:
    """Find what is wrong with each run's versions.

    `specifier` is one that the TensorFlow version must satisfy.
    """
    problems = [(each.run, list(_find_problems(each, specifier))) for each in found.runs]
    return MetadataCheck(found.place, problems, found.not_seen)


def create_metadata(editor: Editor, fields: Mapping[str, str | None]) -> None:
    with editor.create_message(DEBUG_METADATA.descriptor) as edit:
        metadata = as_type(edit.message, DebugMetadata)
        metadata.file_version = FILE_VERSION
        set_strings(metadata, fields)


def set_metadata(
    editor: Editor,
    place: str,
    run_text: str | None,
    allow_all: bool,
    fields: Mapping[str, str | None],
) -> None:
    with edit_runs(editor, place, run_text, "metadata", DEBUG_METADATA) as edits:
        held = ((run, _get_metadata(message)) for run, edit in edits for message in edit.draft)
        found = [(run, metadata) for run, metadata in held if metadata is not None]
        if not found:
            raise Refused("there is no metadata record to change")
        require_one([run or "a record" for run, _ in found], "run", allow_all, "--run")
        for _, metadata in found:
            set_strings(metadata, fields)


def _find_problems(metadata: Metadata, specifier: str | None) -> Iterator[str]:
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
