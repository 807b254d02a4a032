"""A copy of a dump that can go in a bug report."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.records.framing import fill_gaps
from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.errors import Refused, Unreadable
from tfpbtool.files import atomic, places
from tfpbtool.kinds.debug import finiteness
from tfpbtool.kinds.debug.ending import is_about_ending
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.kinds.debug.sources.recorded import read_sources, split_path_parts
from tfpbtool.kinds.debug.types import LOST_TO_DAMAGE, is_dump_file
from tfpbtool.schema.dtypes import get_dtype_name
from tfpbtool.schema.generated.debug_event_pb2 import (
    FULL_HEALTH,
    FULL_TENSOR,
    DebugEvent,
    DebuggedGraph,
    Execution,
    GraphExecutionTrace,
    GraphOpCreation,
    SourceFile,
    StackFrameWithId,
)
from tfpbtool.schema.generated.tensor_pb2 import TensorProto
from tfpbtool.schema.generated.types_pb2 import DT_DOUBLE
from tfpbtool.schema.tensors import to_array

# Half a header. It keeps a damaged file damaged, so that the copy cannot pass for clean.
_TORN_END = b"\1\0\0\0"


class Redacted(NamedTuple):
    """The size of each file that was written, by its path."""

    sizes: dict[str, int]


def redact(runs: Sequence[Run], folder: str, keep_user_source: bool) -> Redacted:
    """Write the copy into a folder that holds no dump yet."""
    if os.path.isdir(folder) and any(map(is_dump_file, places.list_files_below(folder))):
        raise Refused("the directory already holds a dump", "Name a new one.", folder)
    written = []
    with atomic.write_together() as batch:
        batch.make_folder(folder)
        for number, run in enumerate(runs):
            host = f"host-{number}"
            started = re.search(r"tfdbg_events\.([0-9]+)\.", run.name)
            for suffix in run.files:
                name = f"tfdbg_events.{started[1] if started else 0}.{host}.{suffix}"
                written.append(os.path.join(folder, name))
                batch.write(written[-1], _redact_records(run, suffix, host, keep_user_source))
    return Redacted({path: os.path.getsize(path) for path in written})


def _redact_records(run: Run, suffix: str, host: str, keep_user_source: bool) -> Iterator[bytes]:
    def placeholder(after_gap: DebugEvent) -> DebugEvent | None:
        positions_matter = suffix == "source_files"
        return DebugEvent(wall_time=after_gap.wall_time) if positions_matter else None

    files = read_sources(run) if suffix == "source_files" else []
    user_paths = {file.path for file in files if file.is_user}
    for event in fill_gaps(run.read_indexed_events(suffix), placeholder):
        event.DiscardUnknownFields()
        if (what := event.WhichOneof("what")) and not _is_ours(event):
            _strip(getattr(event, what), host, user_paths, keep_user_source)
        yield frame(event.SerializeToString())
    if run.unseen and suffix == "metadata":  # the copy has no link to show that runs are missing
        yield frame(DebugEvent(source_file={"file_path": LOST_TO_DAMAGE}).SerializeToString())
    if run.find_faults(suffix):
        yield _TORN_END


def _is_ours(event: DebugEvent) -> bool:
    """Whether tfpbtool wrote it. Such a record holds nothing private, and bears on the verdict."""
    return is_about_ending(event) or event.source_file.file_path == LOST_TO_DAMAGE


def _strip(message: Message, host: str, user_paths: set[str], keep_user_source: bool) -> None:
    if isinstance(message, SourceFile):
        is_user = message.file_path in user_paths
        name = "".join(split_path_parts(message.file_path)[-1:])
        message.file_path = name if is_user else f"site-packages/{name}"
        message.host_name = host
        if not (is_user and keep_user_source):
            del message.lines[:]
    elif isinstance(message, StackFrameWithId):
        message.file_line_col.ClearField("code")
    elif isinstance(message, DebuggedGraph):
        message.ClearField("original_graph_def")
        message.ClearField("instrumented_graph_def")
    elif isinstance(message, Execution | GraphOpCreation) and message.code_location.host_name:
        message.code_location.host_name = host
    if isinstance(message, Execution) and message.tensor_debug_mode == FULL_TENSOR:
        message.tensor_debug_mode = FULL_HEALTH
        for tensor in message.tensor_protos:
            _summarise(tensor)
    elif isinstance(message, GraphExecutionTrace) and message.tensor_debug_mode == FULL_TENSOR:
        message.tensor_debug_mode = FULL_HEALTH
        _summarise(message.tensor_proto)


def _summarise(tensor: TensorProto) -> None:
    """Replace the values by their counts. Other dtypes than floats have no summary."""
    try:
        is_float = get_dtype_name(tensor.dtype) in finiteness.INEXACT
        summary = (
            finiteness.compute_full_health(to_array(tensor), tensor.dtype) if is_float else None
        )
    except Unreadable:
        summary = None
    tensor.Clear()
    if summary is not None:
        tensor.dtype, tensor.tensor_content = DT_DOUBLE, summary.astype("<f8").tobytes()
        tensor.tensor_shape.dim.add(size=len(summary))
