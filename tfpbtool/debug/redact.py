"""A copy of a dump that can go in a bug report."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from tfpbtool.debug import health
from tfpbtool.debug.runs import Run
from tfpbtool.debug.sources import is_user_path, path_parts
from tfpbtool.debug.tensors import FLOATS, to_array
from tfpbtool.encoding.tfrecord import frame
from tfpbtool.errors import Refused, Unreadable
from tfpbtool.files import atomic, layout, places
from tfpbtool.schema.dtypes import dtype_name
from tfpbtool.schema.generated.debug_event_pb2 import FULL_HEALTH, FULL_TENSOR, DebugEvent
from tfpbtool.schema.generated.types_pb2 import DT_DOUBLE

# Half a header. It keeps a damaged file damaged, so that the copy cannot pass for clean.
_TORN_END = b"\1\0\0\0"


def redact(runs: Sequence[Run], folder: str, keep_user_source: bool) -> list[str]:
    """Write the copy, and give the paths of its files."""
    if os.path.isdir(folder) and any(map(layout.is_dump_file, places.files_below(folder))):
        raise Refused("the directory already holds a dump", "Name a new one.", folder)
    atomic.make_folder(folder)
    written = []
    for number, run in enumerate(runs):
        host = f"host-{number}"
        started = re.search(r"tfdbg_events\.([0-9]+)\.", run.name)
        for suffix in run.files:
            name = f"tfdbg_events.{started[1] if started else 0}.{host}.{suffix}"
            written.append(os.path.join(folder, name))
            atomic.write(written[-1], _records(run, suffix, host, keep_user_source))
    return written


def _records(run: Run, suffix: str, host: str, keep_user_source: bool) -> Iterator[bytes]:
    expected = 0
    for position, event in run.indexed_events(suffix):
        if suffix == "source_files":  # stack frames name a source file by its position
            yield frame(DebugEvent(wall_time=event.wall_time).SerializeToString()) * (
                position - expected
            )
            expected = position + 1
        event.DiscardUnknownFields()
        if kind := event.WhichOneof("what"):
            _strip(kind, getattr(event, kind), host, keep_user_source)
        yield frame(event.SerializeToString())
    if suffix in run.faults.values():
        yield _TORN_END


def _strip(kind: str, message: Any, host: str, keep_user_source: bool) -> None:
    if kind == "source_file":
        is_user = is_user_path(message.file_path)
        name = "".join(path_parts(message.file_path)[-1:])
        message.file_path, message.host_name = name if is_user else f"site-packages/{name}", host
        if not (is_user and keep_user_source):
            del message.lines[:]
    elif kind == "stack_frame_with_id":
        message.file_line_col.ClearField("code")
    elif kind == "debugged_graph":
        message.ClearField("original_graph_def")
        message.ClearField("instrumented_graph_def")
    elif kind in ("execution", "graph_op_creation") and message.code_location.host_name:
        message.code_location.host_name = host
    if kind in ("execution", "graph_execution_trace") and message.tensor_debug_mode == FULL_TENSOR:
        message.tensor_debug_mode = FULL_HEALTH
        for tensor in message.tensor_protos if kind == "execution" else [message.tensor_proto]:
            _summarise(tensor)


def _summarise(tensor: Any) -> None:
    """Replace the values by their counts. Other dtypes than floats have no summary."""
    try:
        is_float = dtype_name(tensor.dtype) in FLOATS
        summary = health.full_health(to_array(tensor), tensor.dtype) if is_float else None
    except Unreadable:
        summary = None
    tensor.Clear()
    if summary is not None:
        tensor.dtype, tensor.tensor_content = DT_DOUBLE, summary.astype("<f8").tobytes()
        tensor.tensor_shape.dim.add(size=len(summary))
