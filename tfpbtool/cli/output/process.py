"""The process's exit codes, and its standard streams."""

import io
import os
import sys
from contextlib import suppress
from enum import IntEnum
from typing import TextIO

_USUAL_COLUMNS = 80
_MIN_COLUMNS = 20


class Exit(IntEnum):
    """The exit codes."""

    YES = 0
    NO = 1
    TROUBLE = 2
    UNKNOWN = 3
    INTERRUPTED = 130
    CLOSED_PIPE = 141


def prepare_standard_streams() -> None:
    """UTF-8 and LF in a pipe, whatever the platform, and no failure on an odd character."""
    # Data for a closed output is an error, but only once there is some. Messages are dropped.
    sys.stdout = sys.stdout or _occupy_descriptor(1, os.O_RDONLY)
    sys.stderr = sys.stderr or _occupy_descriptor(2, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")


def _occupy_descriptor(descriptor: int, access: int) -> TextIO:
    """Take the number of a closed stream, which the next file to be opened would get."""
    opened = os.open(os.devnull, access)
    if opened != descriptor:
        os.dup2(opened, descriptor)
        os.close(opened)
    os.set_inheritable(descriptor, True)
    return open(descriptor, "w", encoding="utf-8")


def count_columns(stream: TextIO) -> int:
    """$COLUMNS, or the width of the stream's terminal, or of the one that a pager would use."""
    with suppress(KeyError, ValueError):
        if (columns := int(os.environ["COLUMNS"])) > 0:
            return max(columns, _MIN_COLUMNS)
    for shown in (stream, sys.stderr):
        with suppress(OSError):
            if columns := os.get_terminal_size(shown.fileno()).columns:
                return max(columns, _MIN_COLUMNS)
    return _USUAL_COLUMNS
