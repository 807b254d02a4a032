"""What a recording shows, in the light of how the program ended."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from tfpbtool.errors import Trouble, warn
from tfpbtool.kinds.debug.ending import Ending, describe_status
from tfpbtool.kinds.debug.nan.answer import Answer, NanStatus, find_nan
from tfpbtool.kinds.debug.recording.folder import Notes, keep_ending, measure_size
from tfpbtool.kinds.debug.runs import find_runs


class Recording(NamedTuple):
    """What `debug record` reports.

    `folder` is None if nothing was recorded.
    """

    answer: Answer
    ending: Ending
    folder: Path | None
    size: int


def report(command: Sequence[str], folder: Path, notes: Notes, ending: Ending) -> Recording:
    """Keep the ending with the dump, and then give the answer of `debug nan`."""
    if not notes.read_flushed():
        reason = _explain_why_nothing_was_recorded(command[0], notes, ending)
        return Recording(Answer(NanStatus.UNKNOWN, f"{ending} {reason}"), ending, None, 0)
    if notes.has("failed"):
        warn(f"a process could not be recorded ({notes.read_text('failed')})")
    ending = Ending(ending.status, ending.stop, notes.count_failed_runs(), notes.has("failed"))
    keep_ending(folder, ending)
    answer = find_nan(find_runs(str(folder)))
    # Its advice is to record as has just been done.
    return Recording(replace(answer, record_with=None), ending, folder, measure_size(folder))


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
