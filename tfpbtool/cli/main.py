"""The entry point, and the one place where failures become messages and exit codes."""

import errno
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from tfpbtool import progress
from tfpbtool.cli.output.process import Exit, prepare_standard_streams
from tfpbtool.errors import DataWarning, NotFound, Trouble
from tfpbtool.files.guard import guard_inputs

# What schedulers, `timeout` and a closed terminal send. Windows has only the first.
_ENDING_SIGNALS = ("SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGXCPU")


class _Terminated(BaseException):
    """A signal that ends the process, raised so that unfinished writes are undone first."""

    def __init__(self, number: int) -> None:
        self.number = number


def main() -> NoReturn:
    # numpy would start a thread for every core of a login node, and we multiply no matrices.
    # It stays out of `os.environ`, from which a recorded program gets its own.
    os.putenv("OPENBLAS_NUM_THREADS", os.environ.get("OPENBLAS_NUM_THREADS", "1"))
    gc.set_threshold(100_000)  # we make many objects and few cycles
    prepare_standard_streams()
    try:
        _raise_on_ending_signals()
        code = run()
    except _Terminated as terminated:
        signal.signal(terminated.number, signal.SIG_DFL)
        signal.raise_signal(terminated.number)  # so that the caller sees what ended us
        code = 128 + terminated.number  # which the first process of a container survives
    except KeyboardInterrupt:
        code = Exit.INTERRUPTED
    except BrokenPipeError:
        code = Exit.CLOSED_PIPE
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, KeyboardInterrupt):
            stream.flush()
    # An orderly shutdown would free each object, and complain again of a closed pipe.
    os._exit(code)


def _raise_on_ending_signals() -> None:
    """A signal that is ignored, as under nohup, stays so."""
    numbers = [getattr(signal, name) for name in _ENDING_SIGNALS if hasattr(signal, name)]
    numbers = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]

    def terminate(number: int, _: object) -> NoReturn:
        for each in numbers:  # a second one must not cut the clean-up short
            signal.signal(each, signal.SIG_IGN)
        raise _Terminated(number)

    for number in numbers:
        signal.signal(number, terminate)


def run(arguments: Sequence[str] | None = None) -> int:
    """Run one command line, by default that of the process, and give its exit code."""
    import click

    from tfpbtool.cli import root
    from tfpbtool.cli.options import Choices
    from tfpbtool.cli.output.messages import Messages
    from tfpbtool.files.places import remember_listings

    choices = Choices()
    messages = Messages(lambda: choices.color, lambda: choices.pretty)
    with (
        warnings.catch_warnings(),
        progress.report_to(messages),
        guard_inputs(),
        remember_listings(),
    ):
        warnings.simplefilter("ignore")
        warnings.simplefilter("default", DataWarning)
        warnings.showwarning = lambda message, *_, **__: messages.warning(str(message))
        try:
            code = root.invoke(arguments, choices, messages)
            sys.stdout.flush()
            return code
        except click.UsageError as error:
            messages.error(root.describe_usage_trouble(error))
        except click.ClickException as error:
            messages.error(Trouble(error.format_message()))
        except click.Abort:
            return Exit.INTERRUPTED
        except Trouble as trouble:
            messages.error(trouble)
            return Exit.NO if isinstance(trouble, NotFound) else Exit.TROUBLE
        except BrokenPipeError:
            raise
        except OSError as error:
            messages.error(_describe_system_trouble(error))
        except MemoryError:
            messages.error(Trouble("there is not enough memory for this input"))
        except Exception as error:
            if os.environ.get("TFPBTOOL_TRACEBACK"):
                raise
            remedy = "This is a bug in tfpbtool. TFPBTOOL_TRACEBACK=1 shows where."
            messages.error(Trouble(f"internal error: {type(error).__name__}: {error}", remedy))
        return Exit.TROUBLE


def _describe_system_trouble(error: OSError) -> Trouble:
    if error.errno == errno.EBADF and not error.filename:
        return Trouble("standard output is closed", "To discard it, send it to /dev/null.")
    return Trouble(error.strerror or str(error), file=error.filename or "output")
