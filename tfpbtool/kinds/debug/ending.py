"""How a recorded program ended, and keeping that with its runs.

It is kept in further records of each .metadata file, of which TensorFlow reads only the first.
docs/recording.md describes the format.
"""

import json
import signal
import time
from enum import Enum
from typing import NamedTuple

from tfpbtool.encoding.records.tfrecord import frame
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.schema.generated.debug_event_pb2 import DebugEvent

_RECORD_NAME = "<tfpbtool debug record>"
_VERSION = 1


class Stop(Enum):
    """Why a program did not run to its own end."""

    HARM = "harm"
    DISK = "disk"
    SIZE = "size"
    INTERRUPT = "interrupt"
    SIGNAL = "signal"


_STOPPED = {
    Stop.HARM: "was stopped after a bad value",
    Stop.DISK: "was stopped because the disk is nearly full",
    Stop.SIZE: "was stopped because the dump reached --max-gb",
    Stop.INTERRUPT: "was stopped by Ctrl-C",
    Stop.SIGNAL: "was stopped by a signal to tfpbtool",
}
_ADVICE = {
    Stop.HARM: "Let it run on with --keep-going.",
    Stop.DISK: "Give -o a folder on a larger disk, or resume from a checkpoint near the fault.",
    Stop.SIZE: "Raise --max-gb, or resume from a checkpoint near the fault.",
}


class Doubt(NamedTuple):
    """Why a dump may lack some of what its program was meant to do."""

    reason: str
    advice: str | None = None


class Ending(NamedTuple):
    """How the recorded program ended."""

    status: int | None  # minus the signal that ended it, and None if tfpbtool killed it
    stop: Stop | None
    failed_processes: int = 0
    has_unrecorded_process: bool = False

    def __str__(self) -> str:
        how = _STOPPED[self.stop] if self.stop else describe_status(self.status or 0)
        return f"The program {how}."

    @property
    def is_success(self) -> bool:
        return self.status == 0 and self.stop is None

    def find_doubt(self) -> Doubt | None:
        if not self.is_success:
            return Doubt(str(self), _ADVICE.get(self.stop) if self.stop else None)
        if failed := self.failed_processes:
            return Doubt(f"The program exited with status 0, but {failed} of its processes failed.")
        return Doubt("A process could not be recorded.") if self.has_unrecorded_process else None


def describe_status(status: int) -> str:
    """How a process ended, as the rest of a sentence about it."""
    if status >= 0:
        return f"exited with status {status}"
    if -status not in signal.valid_signals():  # it ran on another system
        return f"was ended by signal {-status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


def encode_start() -> bytes:
    """The record which says that an ending is to follow, so that the lack of one shows."""
    return _encode({"ended": False})


def encode_ending(ending: Ending) -> bytes:
    return _encode(
        {
            "ended": True,
            "exit_status": ending.status,
            "stopped": ending.stop and ending.stop.value,
            "failed_processes": ending.failed_processes,
            "has_unrecorded_process": ending.has_unrecorded_process,
        }
    )


def _encode(facts: dict[str, object]) -> bytes:
    text = json.dumps({"version": _VERSION, **facts})
    file = {"file_path": _RECORD_NAME, "lines": [text]}
    return frame(DebugEvent(wall_time=time.time(), source_file=file).SerializeToString())


def is_about_ending(event: DebugEvent) -> bool:
    return event.source_file.file_path == _RECORD_NAME


def read_doubt(run: Run) -> Doubt | None:
    """What the end of the program leaves in doubt. None too if the run does not keep its end."""
    records = list(filter(is_about_ending, run.metadata_events))
    if not records:
        return None
    try:
        ending = _decode("\n".join(records[-1].source_file.lines))
    except (ValueError, KeyError, TypeError):
        reason = "The dump says how the program ended in a form that this tfpbtool cannot read."
        return Doubt(reason, "Upgrade tfpbtool.")
    if ending is None:
        return Doubt("The recording has no end: it still runs, or tfpbtool was killed.")
    return ending.find_doubt()


def _decode(text: str) -> Ending | None:
    facts = json.loads(text)
    if facts["version"] != _VERSION:
        raise ValueError(facts["version"])
    if not facts["ended"]:
        return None
    status, stopped = facts["exit_status"], facts["stopped"]
    return Ending(
        None if status is None else int(status),
        None if stopped is None else Stop(stopped),
        int(facts["failed_processes"]),
        bool(facts["has_unrecorded_process"]),
    )
