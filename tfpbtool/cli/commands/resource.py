"""`resource`"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click

from tfpbtool.cli import options, profiles
from tfpbtool.cli.base import group
from tfpbtool.cli.editing import creating, editing_all
from tfpbtool.cli.options import settings
from tfpbtool.cli.views import profile as view
from tfpbtool.errors import Refused, require_one
from tfpbtool.fields.values import valid_string
from tfpbtool.files import places
from tfpbtool.profile.model import Resource, called, on_device
from tfpbtool.profile.reading import changing, open_profile, profile_files
from tfpbtool.schema.names import file_type

_which = click.argument(
    "which", metavar="[RESOURCE]", required=False, shell_complete=profiles.resource_names
)
_fields = options.together(
    click.option("--name", metavar="N", help="The name."),
    click.option(
        "--id", "number", type=click.IntRange(0, 2**32 - 1), metavar="N", help="The id, of 32 bits."
    ),
)


@group("resource", "resource list examples/train.xplane.pb")
def resource() -> None:
    """Show and edit the threads and streams of a profile.

    FILE is an *.xplane.pb, a legacy *.trace, a log directory, or a bare Resource or Device.
    RESOURCE is an id or, failing that, a name.
    """


@resource.command("list", examples=["resource list examples/train.xplane.pb --sort busy"])
@options.file
@profiles.device
@click.option(
    "--sort",
    "order",
    type=click.Choice(["busy", "events", "name", "id"]),
    default="id",
    help="The order.",
)
@options.reports
def list_(file: str, device: str | None, order: str) -> None:
    """List resources with their event counts and busy time."""
    view.resources(profiles.chosen(file, device), order)


@resource.command(examples=["resource show examples/train.xplane.pb python"])
@options.file
@_which
@profiles.device
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="How many events; 10 if not given.",
)
@options.reports
def show(file: str, which: str | None, device: str | None, limit: int) -> None:
    """Show a resource with its longest events."""
    view.details(profiles.chosen(file, device, which), limit)


@resource.command(examples=["resource new --name main --id 7 -o resource.pb"])
@_fields
@options.creates
def new(name: str | None, number: int | None) -> None:
    """Make a bare Resource."""
    with creating(file_type("profiler.Resource")) as edit:
        edit.message.name, edit.message.resource_id = valid_string(name or ""), number or 0


@contextmanager
def _editing(place: str, device: str | None) -> Iterator[list[Resource]]:
    with (
        editing_all(
            place,
            profile_files(place),
            lambda source: open_profile(source, settings.overrides, if_empty="profiler.Resource"),
        ) as edits,
        ExitStack() as stack,
    ):
        hosts = [stack.enter_context(changing(e.message, e.document.name)) for e in edits]
        yield on_device([found for host in hosts for found in host.resources], device)


def _targets(resources: list[Resource], which: str | None, every: bool) -> list[Resource]:
    found = called(resources, which)
    if not found:
        raise Refused("there is no resource to edit")
    if len({resource.file for resource in found}) > 1:
        names = [f"{resource} in {places.base_name(resource.file)}" for resource in found]
        require_one(names, "resource", every, "its file and id")
    require_one(list(map(str, found)), "resource", every, "its id and --device")
    return found


@resource.command(
    "set", examples=["resource set examples/train.xplane.pb python --name main --dry-run"]
)
@options.file
@_which
@_fields
@profiles.device
@options.every
@options.edits
def set_(
    file: str,
    which: str | None,
    name: str | None,
    number: int | None,
    device: str | None,
    every: bool,
) -> None:
    """Rename or renumber a resource. Its events follow."""
    if name is None and number is None:
        raise click.UsageError("give --name or --id.")
    with _editing(file, device) as resources:
        for target in _targets(resources, which, every):
            if name is not None:
                target.rename(valid_string(name))
            if number is not None and number != target.resource_id:
                place = target.file, target.device_id, number
                if other := next(
                    (r for r in resources if (r.file, r.device_id, r.resource_id) == place), None
                ):
                    raise Refused(f"the id {number} is taken, by {other}", "Choose another.")
                target.renumber(number)
                target.resource_id = number


@resource.command(examples=["resource remove examples/train.xplane.pb python -o less.xplane.pb"])
@options.file
@click.argument(
    "names", metavar="RESOURCE...", nargs=-1, required=True, shell_complete=profiles.resource_names
)
@profiles.device
@options.every
@options.edits
def remove(file: str, names: tuple[str, ...], device: str | None, every: bool) -> None:
    """Remove resources and their events."""
    with _editing(file, device) as resources:
        for target in [target for name in names for target in _targets(resources, name, every)]:
            target.remove()
