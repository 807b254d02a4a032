"""Options that many commands share. They land in `settings`, not in each command's arguments."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

import click

from tfpbtool.document.loading import Overrides
from tfpbtool.encoding.table import ENCODINGS
from tfpbtool.schema.names import all_types, find_type

F = TypeVar("F", bound=Callable[..., Any])
Decorator = Callable[[F], F]


@dataclass
class Settings:
    color: str = "auto"
    json: bool = False
    type_name: str | None = None
    from_encoding: str | None = None
    to_encoding: str | None = None
    output: str | None = None
    in_place: bool = False
    dry_run: bool = False
    allow_loss: bool = False

    @property
    def overrides(self) -> Overrides:
        return Overrides(find_type(self.type_name) if self.type_name else None, self.from_encoding)


settings = Settings()


def reset() -> None:
    vars(settings).update(vars(Settings()))


def _shared(*names: str, **attributes: Any) -> Decorator[Any]:
    def keep(_: click.Context, option: click.Parameter, value: Any) -> None:
        if isinstance(value, str) or value is True:
            setattr(settings, str(option.name), value)

    return click.option(*names, callback=keep, expose_value=False, **attributes)


def together(*decorators: Decorator[Any]) -> Decorator[Any]:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def type_names(_: click.Context, __: click.Parameter, typed: str) -> list[str]:
    names = (name for d in all_types() for name in (d.name, d.full_name if "." in typed else ""))
    return sorted({name for name in names if name and name.lower().startswith(typed.lower())})


class Place(click.Path):
    """A path, a URL or `-`. Shells complete it as a file; opening it reports what is wrong."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value


PLACE = Place()
_ENCODING = click.Choice(ENCODINGS, case_sensitive=False)

color = _shared(
    "--color",
    type=click.Choice(["auto", "always", "never"]),
    metavar="WHEN",
    help="Colour: auto, always or never.",
)
as_json = _shared("--json", is_flag=True, help="Print JSON.")
reads = together(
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
reports = together(as_json, reads)
to = _shared(
    "--to",
    "to_encoding",
    type=_ENCODING,
    metavar="ENCODING",
    help=f"The output's encoding: {', '.join(ENCODINGS)}.",
)
output = _shared("-o", "--output", type=PLACE, help="Write here, not to standard output.")
dry_run = _shared("--dry-run", is_flag=True, help="Show the change, and write nothing.")
in_place = _shared("-i", "--in-place", is_flag=True, help="Write back to the input.")
allow_loss = _shared("--allow-loss", is_flag=True, help="Drop what the output cannot hold.")
creates = together(output, to, dry_run, allow_loss)
edits = together(in_place, creates, reads)

file = click.argument("file", type=PLACE)
force = click.option("--force", is_flag=True, help="Do it even if it brings in an error.")
every = click.option("--all", "every", is_flag=True, help="Edit every match.")
