"""What `resource` and `profile` share."""

import click

from tfpbtool.cli.completing import from_file
from tfpbtool.cli.options import settings
from tfpbtool.errors import about
from tfpbtool.files.source import Source
from tfpbtool.profile.model import Profile, Resource, called, on_device
from tfpbtool.profile.reading import ANY, open_profile, profile_files, read_profile


def read(place: str, types: tuple[str, ...] = ANY) -> list[Profile]:
    sources = map(Source, profile_files(place))
    return [read_profile(open_profile(source, settings.overrides, types)) for source in sources]


def chosen(
    place: str, device: str | None = None, resource: str | None = None, types: tuple[str, ...] = ANY
) -> list[Resource]:
    every = [found for profile in read(place, types) for found in profile.resources]
    with about(place):
        return called(on_device(every, device), resource)


device_names = from_file(
    lambda file, *_: (resource.device for resource in chosen(file) if resource.device)
)
resource_names = from_file(
    lambda file, given, _: (r.name or r.resource_id for r in chosen(file, given.get("device")))
)
device = click.option(
    "--device",
    metavar="D",
    shell_complete=device_names,
    help="Only this device: an id, or its name or a part.",
)
