"""The user's command, as a group of processes that can be signalled together."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tfpbtool.errors import Inaccessible

_INSIDE = Path(__file__).resolve().parent / "inside"
_STANDARD_ERROR = 2


class Program:
    """The user's command, running as a group of processes.

    It has a session of its own, in which it can still read the terminal that it was given.
    """

    def __init__(self, command: Sequence[str], dump: Path, mode: str) -> None:
        paths = filter(None, [str(_INSIDE), os.environ.get("PYTHONPATH")])
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(paths),
            "TFPBTOOL_RECORD_FOLDER": str(dump.resolve()),
            "TFPBTOOL_RECORD_MODE": mode,
            "TFPBTOOL_RECORD_PID": str(os.getpid()),
        }
        sys.stderr.flush()
        try:
            self._process = subprocess.Popen(
                command,
                stdout=_STANDARD_ERROR,
                env=environment,
                start_new_session=True,
                close_fds=False,  # the shell may have opened some for it, as in <(...)
            )
        except OSError as error:
            raise _explain_cannot_start(command[0], error) from error

    def wait(self, seconds: float | None) -> int | None:
        """The exit status, or minus the signal that ended it. None if it still runs by then."""
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(seconds)
        return None

    def send(self, number: int) -> bool:
        """Signal every process of the group, and say whether there was any."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, number)
            return True
        return False

    def kill(self) -> None:
        """End every process of the group."""
        self.send(signal.SIGKILL)
        self._process.wait()


def _explain_cannot_start(name: str, error: OSError) -> Inaccessible:
    cause = f"cannot be run: {(error.strerror or str(error)).lower()}"
    if isinstance(error, FileNotFoundError) and not os.path.exists(name):
        cause = "there is no such command"
    remedy = "Give the whole command, as in `tfpbtool debug record -- python train.py`."
    return Inaccessible(cause, remedy, name)
