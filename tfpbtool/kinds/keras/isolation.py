"""Running a reader in a process of its own, where it can crash or hang without harm.

The HDF5 library trusts the offsets in a file, and one flipped bit can make it fault, loop for ever
or ask for all memory. The child asks its parent for every byte, so the file may be anywhere.
"""

import faulthandler
import os
import signal
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from enum import Enum, auto
from multiprocessing.connection import Connection, Pipe
from typing import NoReturn, TypeVar

from tfpbtool.errors import Unreadable
from tfpbtool.files.cursor import Shared

Item = TypeVar("Item")

# Of processor time for one item. A sound file needs milliseconds, or to inflate a chunk, a second.
_MAX_SECONDS = 4
_MAX_EXTRA_BYTES = 1 << 30  # of address space: a few times the largest chunk that is accepted


class _Word(Enum):
    """What a message from the child holds."""

    READ = auto()  # an offset and a count
    ITEM = auto()
    ERROR = auto()
    END = auto()


class _ParentsFile:
    """In the child, the file that the parent has open."""

    def __init__(self, parent: Connection, length: int) -> None:
        self._parent = parent
        self._length = length

    def read_at(self, offset: int, count: int) -> bytes:
        self._parent.send((_Word.READ, (offset, count)))
        return self._parent.recv_bytes()

    def measure_length(self) -> int:
        return self._length

    def rest(self) -> None:
        """There is nothing to let go of."""


def run_isolated(
    read: Callable[[Shared], Iterator[Item]], file: Shared
) -> Generator[Item, None, None]:
    """Yield what `read(file)` does. A crash or a hang in it raises Unreadable."""
    if not hasattr(os, "fork"):
        yield from read(file)
        return
    length = file.measure_length()
    ours, theirs = Pipe()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # of threads; the child needs none
        child = os.fork()
    if not child:
        ours.close()
        _work(read, theirs, length)
    theirs.close()
    try:
        yield from _serve(ours, file)
    finally:
        ours.close()
        with suppress(ProcessLookupError, ChildProcessError):  # where SIGCHLD is ignored
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)


def _serve(child: Connection, file: Shared) -> Iterator[Item]:
    while True:
        try:
            word, content = child.recv()
        except (EOFError, ConnectionError):
            cause = "its structure is damaged: the HDF5 library crashes or hangs on it"
            raise Unreadable(cause) from None
        if word is _Word.READ:
            data = file.read_at(*content)
            with suppress(ConnectionError):  # which the next turn reports
                child.send_bytes(data)
        elif word is _Word.ITEM:
            yield content
        elif word is _Word.ERROR:
            raise content
        else:
            return


def _work(read: Callable[[Shared], Iterator[Item]], parent: Connection, length: int) -> NoReturn:
    try:
        _confine()
        for item in read(_ParentsFile(parent, length)):
            parent.send((_Word.ITEM, item))
            signal.setitimer(signal.ITIMER_PROF, _MAX_SECONDS)
        parent.send((_Word.END, None))
    except Exception as error:
        parent.send((_Word.ERROR, error))
    finally:
        os._exit(0)


def _confine() -> None:
    """Limit this process's time and memory, and let it die without a word or a core file."""
    import resource

    faulthandler.disable()
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_PROF, _MAX_SECONDS)
    # Only Linux tells the present size, and a lower limit may be set already.
    with suppress(OSError, ValueError), open("/proc/self/statm") as sizes:
        limit = int(sizes.read().split()[0]) * resource.getpagesize() + _MAX_EXTRA_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
