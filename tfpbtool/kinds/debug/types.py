"""The debugger's types and file names, which are `<prefix>.<suffix>`, six to a run."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, NamedTuple

from tfpbtool.document.kind import (
    Evidence,
    FileType,
    are_words,
    grade,
)
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.files import places

if TYPE_CHECKING:
    from tfpbtool.schema.generated.debug_event_pb2 import DebugEvent, DebugMetadata, SourceFile


SUFFIXES = (
    "metadata",
    "source_files",
    "stack_frames",
    "graphs",
    "execution",
    "graph_execution_traces",
)
# What `repair` names the record that it puts in the place of a lost one.
LOST_TO_DAMAGE = "<lost to damage>"
_ENDING = rf"\.({'|'.join(SUFFIXES)})"
DUMP_FILE_PATTERN = f".*tfdbg_events.*{_ENDING}"


class DumpPart(NamedTuple):
    """The name of a run's file, taken apart."""

    prefix: str
    suffix: str


def parse_dump_part(name: str) -> DumpPart | None:
    """The run's prefix and the file's suffix, if the name ends like a debugger file's."""
    match = re.fullmatch(rf"(?i)(.*){_ENDING}(\.gz)?", name)
    return DumpPart(match[1], match[2].lower()) if match else None


def is_dump_file(name: str) -> bool:
    own = places.get_base_name(name)
    return "tfdbg_events" in own.lower() and parse_dump_part(own) is not None


def shorten_run_name(run: str) -> str:
    return run.replace("tfdbg_events.", "")


def judge_event(event: DebugEvent) -> Evidence:
    return grade(event.WhichOneof("what"), 1e8 < event.wall_time < 1e11)


def judge_metadata(metadata: DebugMetadata) -> Evidence:
    has_version = re.match(r"\d+\.\d+\.\d+\S*$", metadata.tensorflow_version)
    return grade(
        are_words(metadata.tensorflow_version, metadata.file_version, metadata.tfdbg_run_id),
        metadata.file_version.startswith("debug.Event:") or has_version,
    )


def judge_source_file(source: SourceFile) -> Evidence:
    has_suffix = re.search(r"\.(py|ipynb|sh|txt|cc|h)$|^<.*>$", source.file_path, re.I)
    is_rooted = re.match(r"(/|\w:\\|\./)(?!host:|device:|job:)", source.file_path)
    has_code = len(source.lines) > 1 and any(" " in line for line in source.lines[:50])
    could_be_host = are_words(source.host_name) and not source.host_name.startswith("debug.Event:")
    return grade(are_words(source.file_path) and could_be_host, has_suffix or is_rooted or has_code)


DEBUG_EVENT = FileType("DebugEvent", "debug_event", judge_event, DUMP_FILE_PATTERN, TFRECORD)
DEBUG_METADATA = FileType("DebugMetadata", "debug_event", judge_metadata)
SOURCE_FILE = FileType("SourceFile", "debug_event", judge_source_file)
DEBUG_TYPES = (DEBUG_EVENT, DEBUG_METADATA, SOURCE_FILE)
