"""The entry point, and the one place where failures become messages and exit codes."""

import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from tfpbtool.errors import DataWarning, NotFound, Trouble

NO, TROUBLE, UNKNOWN, INTERRUPTED, CLOSED_PIPE = 1, 2, 3, 130, 141


def main() -> NoReturn:
    # numpy would start a thread for every core of a login node, and we multiply no matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # we make many objects and few cycles
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")
    try:
        code = run(sys.argv[1:])
    except KeyboardInterrupt:
        code = INTERRUPTED
    except BrokenPipeError:
        code = CLOSED_PIPE
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError, KeyboardInterrupt):
            stream.flush()
    # An orderly shutdown would free each object, and complain again of a closed pipe.
    os._exit(code)


def run(arguments: Sequence[str]) -> int:
    """Run one command line, and give its exit code."""
    import click

    from tfpbtool.cli import root, terminal

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.simplefilter("default", DataWarning)
        warnings.showwarning = lambda message, *_, **__: terminal.warning(str(message))
        try:
            code = root.invoke(arguments)
            sys.stdout.flush()
            return code
        except click.UsageError as error:
            terminal.error(root.usage_trouble(error))
        except click.ClickException as error:
            terminal.error(Trouble(error.format_message()))
        except Trouble as trouble:
            terminal.error(trouble)
            return NO if isinstance(trouble, NotFound) else TROUBLE
        except BrokenPipeError:
            raise
        except OSError as error:
            terminal.error(Trouble(error.strerror or str(error), file=error.filename or "output"))
        except MemoryError:
            terminal.error(Trouble("there is not enough memory for this input"))
        except Exception as error:
            if os.environ.get("TFPBTOOL_TRACEBACK"):
                raise
            remedy = "This is a bug in tfpbtool. TFPBTOOL_TRACEBACK=1 shows where."
            terminal.error(Trouble(f"internal error: {type(error).__name__}: {error}", remedy))
        return TROUBLE
