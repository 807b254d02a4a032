"""The `tfpbtool` command. A command's module is imported only when it is called."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import Group
from tfpbtool.cli.options import Choices
from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.view import choose_stream, present
from tfpbtool.errors import Trouble
from tfpbtool.version import __version__

COMPLETE_VARIABLE = "_TFPBTOOL_COMPLETE"
# section: {command: its module under commands/}
_SECTIONS = {
    "A training run": dict.fromkeys(["diagnose", "scalars"], "runs"),
    "Checkpoints, data, logs, or any file": {
        **dict.fromkeys(["show", "identify", "get", "diff"], "reading"),
        **dict.fromkeys(["verify", "repair"], "damage"),
        "dataset": "dataset",
    },
    "One kind of file": {
        "cluster": "cluster",
        "debug": "debug",
        "debug-meta": "debug_meta",
        "sourcefile": "sourcefile",
        "profile": "profile",
        "resource": "resource",
        "arg-attrs": "arg_attrs",
    },
    "Editing any message": {
        **dict.fromkeys(["set", "append", "unset", "merge", "new", "edit", "convert"], "writing"),
        "types": "reading",
    },
    "Shell": {"completion": "completion"},
}
_MODULES = {name: module for section in _SECTIONS.values() for name, module in section.items()}


class _CarriedError(Exception):
    """Takes an error past click's `main`, which would end with 1: our code for "no"."""

    def __init__(self, error: BaseException) -> None:
        self.error = error


@contextmanager
def _carry_past_click() -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, BrokenPipeError, EOFError) as error:
        raise _CarriedError(error) from error


class _Root(Group):
    """The top-level group, which imports a command's module only when it is called."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _carry_past_click():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> object:
        with _carry_past_click():
            return super().invoke(ctx)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        super().format_options(ctx, formatter)
        with formatter.section("Options after a command"):
            rows = (each.get_help_record(ctx) for each in options.common(click.Command("")).params)
            formatter.write_dl(list(filter(None, rows))[::-1])

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"{__package__}.commands.{_MODULES[cmd_name]}")
        commands = (item for item in vars(module).values() if isinstance(item, click.Command))
        return next(command for command in commands if command.name == cmd_name)

    def list_sections(self) -> Mapping[str, Iterable[str]]:
        return _SECTIONS


@click.group(
    "tfpbtool",
    cls=_Root,
    context_settings={"help_option_names": ["-h", "--help"]},
    examples=["show examples/cluster.pb", "debug nan examples/dump"],
)
@click.version_option(__version__, message="tfpbtool %(version)s")
def cli() -> None:
    """Inspect and edit the files of a TensorFlow job, without TensorFlow: clusters, debugger
    dumps, profiles, models, checkpoints, data and logs.

    Start with `diagnose` for what happened to a job, `show` for what a file or folder holds, or
    `verify` to find damage in it.

    A FILE is a path, a directory, a URL, or - for standard input. Exit codes: 0 done or yes,
    1 no, 2 trouble, 3 the input cannot answer.
    """


def invoke(arguments: Sequence[str] | None, choices: Choices, messages: Messages) -> int:
    """Run the command, present its result, and give the exit code.

    Without `arguments`, click takes those of the process, and on Windows expands their wildcards.
    """
    if os.environ.get(COMPLETE_VARIABLE):
        from tfpbtool.cli.completion import complete

        return complete(cli, COMPLETE_VARIABLE)
    try:
        result = cli.main(arguments, "tfpbtool", standalone_mode=False, obj=choices)
    except _CarriedError as carried:
        raise carried.error from None
    if isinstance(result, int):  # click has answered, as it does --help
        return result
    return present(result, choose_stream(messages, choices.color, choices.json, choices.pretty))


def describe_usage_trouble(error: click.UsageError) -> Trouble:
    remedy = f"See `{error.ctx.command_path if error.ctx else 'tfpbtool'} --help`."
    if isinstance(error, click.NoSuchOption) and re.match(r"-[\d.]", error.option_name):
        cause = "a negative number looks like an option"
        return Trouble(cause, "Put the options first, then --, then the arguments.")
    return Trouble(" ".join(error.format_message().split()), remedy)
