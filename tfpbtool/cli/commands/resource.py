"""`resource`"""

from collections.abc import Iterator

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import group
from tfpbtool.cli.completion import LOADER, complete_from_file
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.cli.views.profile.raw import ResourceDetailsView, ResourceListView
from tfpbtool.document.editing.editor import Editor
from tfpbtool.document.loading import Loader
from tfpbtool.kinds.profile.edits.resources import create_resource, edit_resources
from tfpbtool.kinds.profile.listing import (
    Order,
    describe_resources,
    list_resources,
)
from tfpbtool.kinds.profile.reading import choose_resources, load_profiles, load_resources

_fields = options.combine(
    click.option("--name", metavar="N", help="The name."),
    click.option(
        "--id", "number", type=click.IntRange(0, 2**32 - 1), metavar="N", help="The id, of 32 bits."
    ),
)


@complete_from_file
def complete_device_names(file: str, *_: object) -> Iterator[str]:
    return (resource.device for resource in load_resources(LOADER, file) if resource.device)


@complete_from_file
def complete_resource_names(file: str, given: dict[str, str], _: str) -> Iterator[str | int]:
    resources = load_resources(LOADER, file, given.get("device"))
    return (resource.name or resource.resource_id for resource in resources)


device = click.option(
    "--device",
    metavar="D",
    shell_complete=complete_device_names,
    help="Only this device: an id, or its name or a part.",
)


_which = click.argument(
    "which", metavar="[RESOURCE]", required=False, shell_complete=complete_resource_names
)


@group("resource", "resource list examples/train.xplane.pb")
def resource() -> None:
    """Show and edit the threads and streams of a profile.

    FILE is an *.xplane.pb, a legacy *.trace, a log directory, or a bare Resource or Device.
    RESOURCE is an id or, failing that, a name.
    """


@resource.command("list", examples=["resource list examples/train.xplane.pb --sort busy"])
@options.file
@device
@click.option(
    "--sort",
    "order",
    type=click.Choice(["busy", "events", "name", "id"]),
    default="id",
    help="The order.",
)
@options.reports
def list_(loader: Loader, file: str, device: str | None, order: Order) -> ResourceListView:
    """List resources with their event counts and busy time."""
    profiles = load_profiles(loader, file)
    return ResourceListView(
        list_resources(choose_resources(profiles, file, device), profiles, order)
    )


@resource.command(examples=["resource show examples/train.xplane.pb python"])
@options.file
@_which
@device
@click.option(
    "--limit",
    type=click.IntRange(0),
    default=10,
    metavar="N",
    help="How many events; 10 if not given.",
)
@options.reports
def show(
    loader: Loader, file: str, which: str | None, device: str | None, limit: int
) -> ResourceDetailsView:
    """Show a resource with its longest events and their stats."""
    return ResourceDetailsView(
        describe_resources(load_resources(loader, file, device, which), limit)
    )


@resource.command(examples=["resource new --name main --id 7 -o resource.pb"])
@_fields
@options.creates
def new(editor: Editor, name: str | None, number: int | None) -> OutcomeView:
    """Make a bare Resource."""
    create_resource(editor, name or "", number or 0)
    return OutcomeView(editor.outcome)


@resource.command(
    "set", examples=["resource set examples/train.xplane.pb python --name main --dry-run"]
)
@options.file
@_which
@_fields
@device
@options.every
@options.edits
def set_(
    editor: Editor,
    file: str,
    which: str | None,
    name: str | None,
    number: int | None,
    device: str | None,
    every: bool,
) -> OutcomeView:
    """Rename or renumber a resource. Its events follow."""
    if name is None and number is None:
        raise click.UsageError("give --name or --id.")
    with edit_resources(editor, file, device, every, needs_events=False) as resources:
        resources.set(which, name, number)
    return OutcomeView(editor.outcome)


@resource.command(examples=["resource remove examples/train.xplane.pb python -o less.xplane.pb"])
@options.file
@click.argument(
    "names",
    metavar="RESOURCE...",
    nargs=-1,
    required=True,
    shell_complete=complete_resource_names,
)
@device
@options.every
@options.edits
def remove(
    editor: Editor, file: str, names: tuple[str, ...], device: str | None, every: bool
) -> OutcomeView:
    """Remove resources and their events."""
    with edit_resources(editor, file, device, every, needs_events=True) as resources:
        resources.remove(names)
    return OutcomeView(editor.outcome)
