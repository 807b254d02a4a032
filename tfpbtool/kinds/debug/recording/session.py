"""Looking after the program from its start to its end."""

import os
import signal
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tfpbtool import progress
from tfpbtool.errors import Trouble
from tfpbtool.kinds.debug.ending import Ending, Stop
from tfpbtool.kinds.debug.recording.folder import Notes, Room, drop_torn_ends, make_new_folder
from tfpbtool.kinds.debug.recording.program import Program
from tfpbtool.kinds.debug.recording.report import Recording, report
from tfpbtool.kinds.debug.recording.watch import Watch

_POLL_SECONDS = 0.25
_FLUSH_SECONDS = 8
_SECONDS_BETWEEN_SIZES = 2, 60
_REMARKS = {
    "xla": "XLA is off for this run, because TensorFlow cannot record with it.",
    "own-call": "The program's own call of enable_dump_debug_info is ignored.",
    "mode": "This TensorFlow has no such mode, so it records FULL_TENSOR.",
}


def record(
    command: Sequence[str], place: str | None, mode: str, keep_going: bool, max_bytes: float | None
) -> Recording:
    """Run the command with recording on, and say what its dump shows."""
    if os.name != "posix":
        raise Trouble("`debug record` needs Linux or macOS", "On Windows, run it in WSL.")
    with make_new_folder(place) as (folder, notes):
        room, watch = Room(folder), Watch(folder, notes)
        if room.is_running_out():
            raise Trouble("the disk is nearly full", "Give -o a folder on another.", str(folder))
        with _catch_signals() as signals:
            program = Program(command, folder, mode)
            session = _Session(program, notes, signals, _Commentary(folder, notes))
            try:
                ending = session.follow(room, watch, keep_going, max_bytes)
            except BaseException:
                program.kill()
                raise
        if ending.stop:
            drop_torn_ends(folder)
        return report(command, folder, notes, ending)


@contextmanager
def _catch_signals() -> Iterator[list[int]]:
    """A list of the signals that were meant for the program. One that nohup ignores stays so."""
    caught: list[int] = []
    wanted = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP]
    before = {
        number: signal.signal(number, lambda number, _: caught.append(number))
        for number in wanted
        if signal.getsignal(number) != signal.SIG_IGN
    }
    try:
        yield caught
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class _Commentary:
    """Remarks in whole lines, because the program writes to the same terminal."""

    def __init__(self, folder: Path, notes: Notes) -> None:
        self._folder, self._notes = folder, notes
        self._unsaid = dict(_REMARKS)
        self._size, self._time = 0, -float("inf")

    def update(self, size: int) -> None:
        for name in [name for name in self._unsaid if self._notes.has(name)]:
            progress.remark(f"tfpbtool: {self._unsaid.pop(name)}")
        least, most = _SECONDS_BETWEEN_SIZES
        pause = least if size >= 2 * self._size else most
        if size > self._size and time.monotonic() - self._time >= pause:
            amount = f"{size / 1e6:,.1f} MB"
            progress.remark(f"tfpbtool: Recording into {self._folder}, {amount} so far.")
            self._size, self._time = size, time.monotonic()


class _Session:
    """One run of the program, which ends by itself or is stopped."""

    def __init__(
        self, program: Program, notes: Notes, signals: list[int], commentary: _Commentary
    ) -> None:
        self._program, self._notes = program, notes
        self._signals, self._commentary = signals, commentary
        self._asked: Stop | None = None

    def follow(self, room: Room, watch: Watch, keep_going: bool, max_bytes: float | None) -> Ending:
        """Until the program has ended, by itself or not."""
        while True:
            status = self._program.wait(0 if watch.is_behind else _POLL_SECONDS)
            room.measure()
            self._commentary.update(room.size)
            if stop := self._pass_on_signals():
                return self._stop(stop)
            if status is not None and not self._is_any_left():
                return Ending(status, self._asked)
            if room.is_running_out():
                return self._stop(Stop.DISK)
            if max_bytes is not None and room.size > max_bytes:
                return self._stop(Stop.SIZE)
            if not keep_going and watch.sees_harm():
                return self._stop(Stop.HARM)
            if status is not None:
                time.sleep(_POLL_SECONDS)

    def _is_any_left(self) -> bool:
        """Whether a process that outlived the command still records."""
        return self._program.send(0) and self._notes.is_any_recording()

    def _pass_on_signals(self) -> Stop | None:
        """The program may handle the first in its own way. A second stops it."""
        while self._signals:
            number = self._signals.pop(0)
            if number == signal.SIGTSTP:
                self._program.send(signal.SIGSTOP)
                os.kill(os.getpid(), signal.SIGSTOP)
                self._program.send(signal.SIGCONT)
            elif self._asked:
                return self._asked
            else:
                self._asked = Stop.INTERRUPT if number == signal.SIGINT else Stop.SIGNAL
                self._program.send(number)
        return None

    def _stop(self, stop: Stop) -> Ending:
        """Kill it once all is flushed. Its handlers might save ruined weights over good ones."""
        self._notes.ask_to_stop()
        deadline = time.monotonic() + _FLUSH_SECONDS
        while self._is_any_left() and time.monotonic() < deadline:
            time.sleep(0.02)
            self._program.wait(0)
        status = self._program.wait(0)
        if status not in (None, -signal.SIGKILL) and not self._program.send(0):
            return Ending(status, self._asked)  # it has just ended by itself
        self._program.kill()
        return Ending(None, stop)
