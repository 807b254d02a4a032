"""Write a dump, model or profile that is ten times as big: tenfold.py ORIGINAL TARGET"""

import shutil
import struct
import sys
from pathlib import Path

from tfpbtool import load_message
from tfpbtool.encoding.records import tfrecord
from tfpbtool.files.source import Source
from tfpbtool.schema.generated.debug_event_pb2 import DebugEvent
from tfpbtool.schema.generated.profile_view_pb2 import SpaceView

COPIES = range(10)
DAY_SECONDS, IDS_PER_COPY = 86400, 100_000


def dump(original: Path, target: Path) -> None:
    """The same calls on ten days, with fresh tensor ids."""
    shutil.copytree(original, target)
    for suffix, shifted in (("execution", _execution), ("graph_execution_traces", _trace)):
        file = next(original.glob(f"*.{suffix}"))
        with open(target / file.name, "wb") as out:
            for copy in COPIES:
                records = tfrecord.split(Source(str(file)).read_chunks(), None)
                out.writelines(tfrecord.frame(shifted(record.payload, copy)) for record in records)


def _trace(payload: bytes, copy: int) -> bytes:
    (wall_time,) = struct.unpack_from("<d", payload, 1)  # the first field of every event
    return payload[:1] + struct.pack("<d", wall_time + copy * DAY_SECONDS) + payload[9:]


def _execution(payload: bytes, copy: int) -> bytes:
    event = DebugEvent.FromString(_trace(payload, copy))
    for ids in (event.execution.input_tensor_ids, event.execution.output_tensor_ids):
        ids[:] = [tensor_id + copy * IDS_PER_COPY for tensor_id in ids]
    return event.SerializeToString()


def model(original: Path, target: Path) -> None:
    """Each function ten times, under new names."""
    saved = load_message(original)
    functions = saved.meta_graphs[0].graph_def.library.function
    for function in list(functions):
        for copy in COPIES[1:]:
            functions.append(function)
            functions[-1].signature.name += f"_copy{copy}"
    target.mkdir()
    (target / "saved_model.pb").write_bytes(saved.SerializeToString())


def profile(original: Path, target: Path) -> None:
    """Each line ten times, under new ids."""
    space = SpaceView.FromString(original.read_bytes())
    for plane in space.planes:
        for line in list(plane.lines):
            for _ in COPIES[1:]:
                plane.lines.append(line)
                plane.lines[-1].display_id = len(plane.lines)
    target.write_bytes(space.SerializeToString())


if __name__ == "__main__":
    source, out = map(Path, sys.argv[1:])
    is_model = (source / "saved_model.pb").exists()
    (profile if source.is_file() else model if is_model else dump)(source, out)
