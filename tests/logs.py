"""Writing event files by hand."""

from pathlib import Path

from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.schema.generated.event_pb2 import Event


def write_events(folder, events, started=1000):
    """`events` are the fields of each. The file's name and its times begin at `started`."""
    file = Path(folder, f"events.out.tfevents.{started}.host")
    file.parent.mkdir(parents=True, exist_ok=True)
    made = (Event(**{"wall_time": started + n / 1000, **each}) for n, each in enumerate(events))
    file.write_bytes(b"".join(frame(event.SerializeToString()) for event in made))
    return file


def make_scalar(tag, step, value):
    return {"step": step, "summary": {"value": [{"tag": tag, "simple_value": value}]}}


def write_log(folder, first_step=1, started=1000, **tags):
    """Log the values of each tag at steps that count up."""
    rows = enumerate(zip(*tags.values(), strict=True), first_step)
    events = (
        make_scalar(tag, step, value)
        for step, values in rows
        for tag, value in zip(tags, values, strict=True)
    )
    return write_events(folder, events, started)
