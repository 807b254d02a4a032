"""Options that many commands share. A command gets them as a `loader` or an `editor`."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar

import click

from tfpbtool.document.editing.results import COMPRESSIONS, Destination
from tfpbtool.document.loading import Loader
from tfpbtool.kinds import CATALOG
from tfpbtool.schema.names import all_types

F = TypeVar("F", bound=Callable[..., object])
Decorator = Callable[[F], F]


@dataclass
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

    def loader(self) -> Loader:
        encoding = CATALOG.encodings.get(self.from_encoding or "")
        return Loader.with_orders(CATALOG, self.type_name, encoding, self.schemas)

    def destination(self) -> Destination:
        encoding = CATALOG.encodings.get(self.to_encoding or "")
        return Destination(
            self.output, self.in_place, self.dry_run, encoding, self.allow_loss, self.compression
        )

    def editor(self) -> object:
        from tfpbtool.document.editing.editor import Editor  # here, so that reading starts sooner

        return Editor(self.loader(), self.destination())


def _shared(*names: str, **attributes: Any) -> Callable[[F], F]:
    """An option whose value goes to the `Choices`, and not to the command's arguments."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if isinstance(value, str | tuple) or value is True:
            setattr(context.ensure_object(Choices), str(option.name), value)

    return click.option(*names, callback=keep, expose_value=False, **attributes)


def _passing(name: str, make: Callable[[Choices], object]) -> Decorator[Any]:
    """Gives the command one more argument, made from the `Choices`."""

    def decorate(function: Callable[..., object]) -> Callable[..., object]:
        @wraps(function)
        def with_argument(**arguments: object) -> object:
            choices = click.get_current_context().ensure_object(Choices)
            return function(**arguments, **{name: make(choices)})

        return with_argument

    return decorate


def together(*decorators: Decorator[Any]) -> Callable[[F], F]:
    """Several decorators as one."""

    def apply(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def type_names(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    """Completions for the name of a message type."""
    names = {descriptor.name for descriptor in all_types()}
    if "." in typed:
        names |= {descriptor.full_name for descriptor in all_types()}
    return sorted(name for name in names if name.lower().startswith(typed.lower()))


# A path, a URL or `-`. Shells complete it as a file; opening it reports what is wrong.
PLACE = click.Path(readable=False, allow_dash=True)
_ENCODING = click.Choice(list(CATALOG.encodings), case_sensitive=False)

color: Decorator[Any] = _shared(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    metavar="WHEN",
    help="Colour: auto, always or never.",
)
as_json = together(
    _shared("--json", is_flag=True, help="Print JSON."),
    _shared("--pretty", is_flag=True, help="Lay it out as for a terminal, in a pipe too."),
)
schema: Decorator[Any] = _shared(
    "--schema",
    "schemas",
    type=PLACE,
    multiple=True,
    help="Add the types of a .proto file or a descriptor set.",
)
_types = together(
    _shared(
        "-t",
        "--type",
        "type_name",
        metavar="NAME",
        shell_complete=type_names,
        help="The message type, if it is not to be detected.",
    ),
    _shared(
        "--from",
        "from_encoding",
        type=_ENCODING,
        metavar="ENCODING",
        help="The input's encoding, if it is not to be detected.",
    ),
)
_orders = together(_types, schema)
compression: Decorator[Any] = _shared(
    "--compression",
    type=click.Choice(list(COMPRESSIONS), case_sensitive=False),
    metavar="HOW",
    help="The output's compression: gzip, zlib or none.",
)
_to = _shared(
    "--to",
    "to_encoding",
    type=_ENCODING,
    metavar="ENCODING",
    help=f"The output's encoding: {', '.join(CATALOG.encodings)}.",
)
_output = _shared("-o", "--output", type=PLACE, help="Write here, not to standard output.")
_dry_run = _shared("--dry-run", is_flag=True, help="Show the change, and write nothing.")
_in_place = _shared("-i", "--in-place", is_flag=True, help="Write back to the input.")
_allow_loss = _shared("--allow-loss", is_flag=True, help="Drop what the output cannot hold.")

# These give the command a `loader`.
reads = together(_orders, _passing("loader", Choices.loader))
reports = together(as_json, reads)
knows_types = together(schema, _passing("loader", Choices.loader))
# These give it a `destination`.
output = together(_output, _passing("destination", Choices.destination))
to = together(_to, _passing("destination", Choices.destination))
# These give it an `editor`.
creates = together(_output, _to, _dry_run, _allow_loss, _passing("editor", Choices.editor))
creates_from_files = together(creates, _orders)
edits = together(_in_place, creates_from_files)

file = click.argument("file", type=PLACE)
force = click.option("--force", is_flag=True, help="Do it even if it brings in an error.")
every = click.option("--all", "every", is_flag=True, help="Edit every match.")
