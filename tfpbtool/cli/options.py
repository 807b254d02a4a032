"""Options that many commands share. A command gets them as a `loader` or an `editor`."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

import click

from tfpbtool.cli.output.figures import PICOSECONDS
from tfpbtool.document.editing.results import COMPRESSIONS, Destination
from tfpbtool.document.loading import Loader
from tfpbtool.kinds import CATALOG
from tfpbtool.schema.pool import list_all_types

_NUMBER = r"([0-9]{1,20}(?:\.[0-9]*)?|\.[0-9]+)"

F = TypeVar("F", bound=Callable[..., object])
Decorator = Callable[[F], F]


# A path, a URL or `-`. Shells complete it as a file; opening it reports what is wrong.
PLACE = click.Path(readable=False, allow_dash=True)
_ENCODING = click.Choice(list(CATALOG.encodings), case_sensitive=False)

file = click.argument("file", type=PLACE)
force = click.option("--force", is_flag=True, help="Do it even if it brings in an error.")
every = click.option("--all", "every", is_flag=True, help="Edit every match.")


def parse_duration(text: str) -> int:
    """Give a typed time, such as `10us`, in picoseconds."""
    from decimal import Decimal  # here, since every command loads this module

    match = re.fullmatch(rf"{_NUMBER} ?([a-z]*)", re.sub("[µμ]", "u", text.strip().lower()))
    if not match or (match[2] not in PICOSECONDS and (match[2] or Decimal(match[1]))):
        raise ValueError(f"'{text}' is not a time such as 10us, 1.5ms or 2s")
    return min(int(Decimal(match[1]) * PICOSECONDS.get(match[2], 1)), 2**62)


def parse_window(text: str) -> tuple[int | None, int | None]:
    if text.count(":") != 1:
        raise ValueError(f"'{text}' is not a window such as 2s:3s, 2s: or :3s")
    start, end = (parse_duration(part) if part else None for part in text.split(":"))
    if start is not None and end is not None and end <= start:
        raise ValueError(f"the window '{text}' ends before it starts")
    return start, end


def parse_share(text: str) -> float:
    if not (match := re.fullmatch(rf"{_NUMBER} ?%?", text.strip())):
        raise ValueError(f"'{text}' is not a percentage such as 10%")
    return float(match[1]) / 100


def parse_regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise ValueError(f"'{text}' is not a regular expression: {error}") from error


def parse_lines(text: str) -> slice:
    """The lines `A:B`, `A:`, `:B` or `A`, counted from 1."""
    mistake = ValueError(f"'{text}' is not a range of lines such as 10:20, counted from 1")
    match = re.fullmatch(r"([0-9]{0,12})(:?)([0-9]{0,12})", text)
    if not match or not text:
        raise mistake
    first = int(match[1] or 1)
    last = int(match[3]) if match[3] else None
    if not match[2]:
        last = first
    if first < 1 or (last is not None and last < first):
        raise mistake
    return slice(first - 1, last)


def _name_parser(name: str, parse: Callable[[str], object]) -> Callable[[str], object]:
    """A parser under the name that --help shows for it."""

    def convert(value: str) -> object:
        try:
            return parse(value)
        except ValueError as error:  # old click would drop the message
            raise click.BadParameter(str(error)) from error

    convert.__name__ = name
    return convert


TIME = _name_parser("time", parse_duration)
WINDOW = _name_parser("from:to", parse_window)
SHARE = _name_parser("percent", parse_share)
LINES = _name_parser("a:b", parse_lines)
REGEX = _name_parser("regex", parse_regex)


class Choices:
    """The shared options of one command line, as click's context object."""

    color: str = "auto"
    json: bool = False
    pretty: bool = False
    type_name: str | None = None
    from_encoding: str | None = None
    to_encoding: str | None = None
    output: str | None = None
    in_place: bool = False
    dry_run: bool = False
    allow_loss: bool = False
    compression: str | None = None
    schemas: tuple[str, ...] = ()
    jobs: int | None = None
    scheduler: str | None = None

    def make_loader(self) -> Loader:
        encoding = CATALOG.encodings.get(self.from_encoding or "")
        return Loader.from_options(CATALOG, self.type_name, encoding, self.schemas)

    def make_destination(self) -> Destination:
        encoding = CATALOG.encodings.get(self.to_encoding or "")
        return Destination(
            self.output, self.in_place, self.dry_run, encoding, self.allow_loss, self.compression
        )

    def make_parallelism(self) -> object:
        from tfpbtool.document.parallel import Parallelism

        if self.jobs and self.scheduler:
            raise click.UsageError("--jobs and --scheduler cannot be used together.")
        return Parallelism(self.jobs, self.scheduler)

    def make_editor(self) -> object:
        from tfpbtool.document.editing.editor import Editor  # here, so that reading starts sooner

        return Editor(self.make_loader(), self.make_destination())


def _declare_shared(*names: str, **attributes: Any) -> Callable[[F], F]:
    """An option whose value goes to the `Choices`, and not to the command's arguments."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if isinstance(value, str | tuple) or value is True or type(value) is int:
            setattr(context.ensure_object(Choices), str(option.name), value)

    return click.option(*names, callback=keep, expose_value=False, **attributes)


def _pass_argument(name: str, make: Callable[[Choices], object]) -> Decorator[Any]:
    """Gives the command one more argument, made from the `Choices`."""

    def decorate(function: Callable[..., object]) -> Callable[..., object]:
        @wraps(function)
        def with_argument(**arguments: object) -> object:
            choices = click.get_current_context().ensure_object(Choices)
            return function(**arguments, **{name: make(choices)})

        return with_argument

    return decorate


def combine(*decorators: Decorator[Any]) -> Callable[[F], F]:
    """Several decorators as one."""

    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def complete_type_names(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    """Completions for the name of a message type."""
    names = {descriptor.name for descriptor in list_all_types()}
    if "." in typed:
        names |= {descriptor.full_name for descriptor in list_all_types()}
    return sorted(name for name in names if name.lower().startswith(typed.lower()))


color: Decorator[Any] = _declare_shared(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    metavar="WHEN",
    help="Colour: auto, always or never.",
)
as_json = combine(
    _declare_shared("--json", is_flag=True, help="Print JSON."),
    _declare_shared("--pretty", is_flag=True, help="Lay it out as for a terminal, in a pipe too."),
)
schema: Decorator[Any] = _declare_shared(
    "--schema",
    "schemas",
    type=PLACE,
    multiple=True,
    help="Add the types of a .proto file or a descriptor set.",
)
_types = combine(
    _declare_shared(
        "-t",
        "--type",
        "type_name",
        metavar="NAME",
        shell_complete=complete_type_names,
        help="The message type, if it is not to be detected.",
    ),
    _declare_shared(
        "--from",
        "from_encoding",
        type=_ENCODING,
        metavar="ENCODING",
        help="The input's encoding, if it is not to be detected.",
    ),
)
_overrides = combine(_types, schema)
compression: Decorator[Any] = _declare_shared(
    "--compression",
    type=click.Choice(list(COMPRESSIONS), case_sensitive=False),
    metavar="HOW",
    help="The output's compression: gzip, zlib or none.",
)
_to = _declare_shared(
    "--to",
    "to_encoding",
    type=_ENCODING,
    metavar="ENCODING",
    help=f"The output's encoding: {', '.join(CATALOG.encodings)}.",
)
_output = _declare_shared("-o", "--output", type=PLACE, help="Write here, not to standard output.")
_dry_run = _declare_shared("--dry-run", is_flag=True, help="Show the change, and write nothing.")
_in_place = _declare_shared("-i", "--in-place", is_flag=True, help="Write back to the input.")
_allow_loss = _declare_shared(
    "--allow-loss", is_flag=True, help="Drop what the output cannot hold."
)

# These give the command a `loader`.
reads = combine(_overrides, _pass_argument("loader", Choices.make_loader))
reports = combine(as_json, reads)
knows_types = combine(schema, _pass_argument("loader", Choices.make_loader))
# These give it a `destination`.
output = combine(_output, _pass_argument("destination", Choices.make_destination))
to = combine(_to, _pass_argument("destination", Choices.make_destination))
# This gives it a `parallelism`.
shares_work = combine(
    _declare_shared(
        "-j",
        "--jobs",
        type=click.IntRange(1),
        metavar="N",
        help="Read in N processes; else in up to 8, where that pays.",
    ),
    _declare_shared("--scheduler", metavar="ADDR", help="Read on this Dask scheduler's workers."),
    _pass_argument("parallelism", Choices.make_parallelism),
)
# These give it an `editor`.
creates = combine(
    _output, _to, _dry_run, _allow_loss, _pass_argument("editor", Choices.make_editor)
)
creates_from_files = combine(creates, _overrides)
edits = combine(_in_place, creates_from_files)

# The options that nearly every command has. Only the top-level help explains them.
COMMON_NAMES = ("type_name", "from_encoding", "schemas", "color")
common = combine(_overrides, color)
