"""The two places in which tasks can run besides this process: a pool of processes, and Dask."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import TypeVar

from tfpbtool import progress
from tfpbtool.errors import Trouble
from tfpbtool.files.urls import show_location
from tfpbtool.version import __version__

Result = TypeVar("Result")

_CONNECT_SECONDS = 5
_SAFE_START = "forkserver" if sys.platform == "linux" else "spawn"
_SAME_VERSION = "Install the same version of tfpbtool wherever a worker runs."


class Workers:
    """An executor, with what it takes to go on after one of its workers has died."""

    are_elsewhere = False  # they may not see this machine's files
    _executor: Executor
    _death: type[BaseException]

    def submit(self, work: Callable[[], Result]) -> Future[Result]:
        """Queue some work. If the executor is broken, the future says so."""
        try:
            return self._executor.submit(work)
        except BrokenExecutor as error:
            failed: Future[Result] = Future()
            failed.set_exception(error)
            return failed

    def has_died(self, future: Future[Result]) -> bool:
        """Wait for a future, and tell whether it failed because a worker died."""
        return isinstance(future.exception(), self._death)

    def restart(self) -> None:
        """Be ready for more work after a death."""

    def close(self) -> None:
        """Stop all work, and leave no process or task behind."""


class LocalWorkers(Workers):
    """A pool of processes on this machine."""

    _death = BrokenExecutor

    def __init__(self, count: int, may_fork: bool) -> None:
        """A fork starts at once, but is unsafe once the libraries for URLs have their threads."""
        self._count = count
        self._start("fork" if may_fork and sys.platform == "linux" else _SAFE_START)

    def restart(self) -> None:
        self.close()
        self._start(_SAFE_START)  # by now a progress bar may have a thread

    def close(self) -> None:
        for process in set(multiprocessing.active_children()) - self._others:
            process.kill()
        self._executor.shutdown(cancel_futures=True)

    def _start(self, method: str) -> None:
        self._others = set(multiprocessing.active_children())
        context = multiprocessing.get_context(method)
        if method == "forkserver":  # so that what this process needed is imported only once more
            ours = [name for name in sys.modules if name.startswith("tfpbtool.")]
            context.set_forkserver_preload([name for name in ours if "__main__" not in name])
        self._executor = ProcessPoolExecutor(
            self._count, context, _prepare_worker, (dict(os.environ),)
        )


def _prepare_worker(environment: dict[str, str]) -> None:
    """Take the parent's variables, leave signals to it, and end with it however it ends."""
    os.environ.clear()
    os.environ.update(environment)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # or numpy starts a thread for every core
    for number in signal.valid_signals():
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_IGN if number == signal.SIGINT else signal.SIG_DFL)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


class DaskWorkers(Workers):
    """The workers of a Dask scheduler, which itself replaces one that is lost."""

    are_elsewhere = True

    def __init__(self, address: str) -> None:
        import asyncio

        try:
            import distributed
        except ImportError:
            remedy = "In a clone of tfpbtool, run: pipx install --force '.[dask]'"
            raise Trouble("--scheduler needs the `dask` extra", remedy) from None
        for name in ("distributed", "distributed.client"):  # we give its errors ourselves
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._address = show_location(address)
        self._death = distributed.KilledWorker
        try:
            # A client's own timeout does not cover a port that accepts, and then says nothing.
            asyncio.run(asyncio.wait_for(_greet_scheduler(address), _CONNECT_SECONDS))
            self._client = distributed.Client(
                address, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, asyncio.TimeoutError) as error:
            remedy = "Give the address that `dask scheduler` prints, such as tcp://HOST:8786."
            cause = "no Dask scheduler answers here"
            raise Trouble(cause, remedy, self._address) from error
        self._executor = self._client.get_executor(pure=False)
        try:
            self._require_same_version()
        except BaseException:
            self.close()
            raise

    def has_died(self, future: Future[Result]) -> bool:
        if future.cancelled():
            raise Trouble("the scheduler went away, or dropped the work", file=self._address)
        return super().has_died(future)

    def close(self) -> None:
        self._client.close(timeout=_CONNECT_SECONDS)  # which cancels what is still queued

    def _require_same_version(self) -> None:
        # A nested function is sent by value, so it runs on a worker that lacks our package.
        def find_version() -> str:
            try:
                return f"tfpbtool {__import__('tfpbtool').__version__}"
            except ImportError:
                return "no tfpbtool"

        versions = self._client.run(find_version)
        if not versions:
            progress.remark(f"{self._address} has no workers yet; waiting for one")
            self._client.wait_for_workers(1)
            versions = self._client.run(find_version)
        for worker, version in versions.items():
            if version != f"tfpbtool {__version__}":
                cause = f"the worker {worker} has {version}, and this is {__version__}"
                raise Trouble(cause, _SAME_VERSION, self._address)


async def _greet_scheduler(address: str) -> None:
    from distributed.comm import connect

    connection = await connect(address, timeout=_CONNECT_SECONDS)
    await connection.close()
