"""What a recording shows, in the light of how the program ended."""

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from tfpbtool.errors import Trouble
from tfpbtool.kinds.debug.nan.answer import Answer, NanStatus, find_nan
from tfpbtool.kinds.debug.recording.folder import Notes, measure_size
from tfpbtool.kinds.debug.recording.program import describe_status
from tfpbtool.kinds.debug.runs import find_runs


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


class Ending(NamedTuple):
    """How the recorded program ended.

    `status` is minus the signal that ended the program, and None if tfpbtool killed it.
    """

    status: int | None
    stop: Stop | None

    def __str__(self) -> str:
        how = _STOPPED[self.stop] if self.stop else describe_status(self.status or 0)
        return f"The program {how}."

    @property
    def is_success(self) -> bool:
        return self.status == 0 and self.stop is None


class Recording(NamedTuple):
    """What `debug record` reports.

    `folder` is None if nothing was recorded.
    """

    answer: Answer
    ending: Ending
    folder: Path | None
    size: int


def report(command: Sequence[str], folder: Path, notes: Notes, ending: Ending) -> Recording:
    """The answer of `debug nan`, except that only a program which ran to its end can be clean."""
    if not notes.read_flushed():
        reason = _explain_why_nothing_was_recorded(command[0], notes, ending)
        return Recording(Answer(NanStatus.UNKNOWN, f"{ending} {reason}"), ending, None, 0)
    answer = find_nan(find_runs(str(folder)))
    doubt = _find_doubt(notes, ending)
    if doubt and answer.verdict is not NanStatus.FOUND:
        lead = " Until then: " if answer.verdict is NanStatus.CLEAN else " "
        answer = replace(answer, verdict=NanStatus.UNKNOWN, reason=doubt + lead + answer.reason)
        if ending.stop:
            answer.advice = _ADVICE.get(ending.stop)
    # Its advice is to record as has just been done.
    return Recording(replace(answer, record_with=None), ending, folder, measure_size(folder))


def _find_doubt(notes: Notes, ending: Ending) -> str | None:
    """Why the dump may lack some of what the program was meant to do."""
    if not ending.is_success:
        return str(ending)
    if failed := notes.count_failed_runs():
        return f"The program exited with status 0, but {failed} of its processes failed."
    if notes.has("failed"):
        return f"A process could not be recorded ({notes.read_text('failed')})."
    return None


def _explain_why_nothing_was_recorded(name: str, notes: Notes, ending: Ending) -> str:
    """Raises where the command is of a kind that can never be recorded."""
    if notes.has("failed"):
        version = notes.read_text("tensorflow") or "of an unknown version"
        cause = f"TensorFlow {version} cannot be recorded ({notes.read_text('failed')})"
        raise Trouble(cause, "Recording needs TensorFlow 2.1 or later.", name)
    if notes.has("tensorflow"):
        return "It ran no TensorFlow op, so nothing was recorded."
    if not notes.has("python") and ending.stop is None:
        cause = f"this is no Python program: it {describe_status(ending.status or 0)}"
        remedy = (
            "If it does start Python, let PYTHONPATH reach that: "
            "leave out -E, -I and -S, and add to the variable rather than replace it."
        )
        raise Trouble(f"{cause}, and nothing was recorded", remedy, name)
    if ending.is_success:
        cause = "the program never imported TensorFlow, so nothing was recorded"
        raise Trouble(cause, "For Keras, set KERAS_BACKEND=tensorflow.", name)
    return "It never imported TensorFlow, so nothing was recorded."
