"""From a file or directory to the model."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.loading import Loader
from tfpbtool.encoding.encodings import BINARY
from tfpbtool.errors import Unreadable, about
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.profile.reading.legacy import Legacy
from tfpbtool.kinds.profile.reading.xspace import Space
from tfpbtool.kinds.profile.resources import (
    HostCapture,
    Resource,
    find_by_id_or_name,
    keep_on_device,
)
from tfpbtool.kinds.profile.runs import find_newest_run
from tfpbtool.schema.generated.profile_view_pb2 import SpaceView
from tfpbtool.schema.generated.xplane_pb2 import XSpace

WHOLE = ("profiler.XSpace", "profiler.Trace")
ANY = (*WHOLE, "profiler.Resource", "profiler.Device")


class FailedCapture(Unreadable):
    """A profile's file is empty."""


def find_profile_files(place: str) -> list[str]:
    """The file itself, or in a directory, one file for each host of the newest run."""
    if not places.is_directory(place):
        return [place]
    if found := find_newest_run(place):
        return found
    raise Unreadable("there is no *.xplane.pb or *.trace file below it", file=place)


def open_profile(
    loader: Loader, source: Source, types: Sequence[str] = ANY, if_empty: str | None = None
) -> Document:
    if not (if_empty or loader.forced_type or source.read_head(1)):
        remedy = "Stop the profiler before the program ends, check the disk, and record again."
        raise FailedCapture("the file is empty, which is a failed capture", remedy, source.name)
    return use_partial_schema(loader.load(source, types, if_empty))


def load_profiles(loader: Loader, place: str, types: Sequence[str] = ANY) -> list[HostCapture]:
    """The profile of each host."""
    sources = map(Source, find_profile_files(place))
    return [read_profile(open_profile(loader, source, types)) for source in sources]


def load_resources(
    loader: Loader,
    place: str,
    device: str | None = None,
    resource: str | None = None,
    types: Sequence[str] = ANY,
) -> list[Resource]:
    """The resources of all hosts, or those on one device or with one id or name."""
    return choose_resources(load_profiles(loader, place, types), place, device, resource)


def choose_resources(
    profiles: Sequence[HostCapture], place: str, device: str | None, resource: str | None = None
) -> list[Resource]:
    every = [found for profile in profiles for found in profile.resources]
    with about(place):
        return find_by_id_or_name(keep_on_device(every, device), resource)


def use_partial_schema(document: Document) -> Document:
    is_binary_space = document.descriptor.name == "XSpace" and document.encoding == BINARY
    return document.read_as(SpaceView.DESCRIPTOR) if is_binary_space else document


def as_view(space: Message) -> SpaceView:
    return (
        space if isinstance(space, SpaceView) else SpaceView.FromString(space.SerializeToString())
    )


def read_profile(document: Document) -> HostCapture:
    profile = _make_profile(use_partial_schema(document) if document.view is None else document)
    document.source.forget()
    profile.resources.sort(key=lambda resource: (resource.device_id or 0, resource.resource_id))
    return profile


def _make_profile(document: Document) -> HostCapture:
    if document.descriptor.name == "XSpace":
        return Space.of(as_view(document.message), document.name)
    return Legacy.of(document.message, document.name)


@contextmanager
def view_space(space: Message) -> Iterator[SpaceView]:
    """A SpaceView whose changes go into `space`."""
    view = as_view(space)
    yield view
    if view is not space:
        space.ParseFromString(view.SerializeToString())


@contextmanager
def change_profile(
    message: Message, file: str, drop_unused_metadata: bool = False
) -> Iterator[HostCapture]:
    """A model whose changes go into `message`."""
    with ExitStack() as stack:
        profile: HostCapture
        if isinstance(message, XSpace | SpaceView):
            profile = Space.of(stack.enter_context(view_space(message)), file)
        else:
            profile = Legacy.of(message, file)
        yield profile
        profile.settle(drop_unused_metadata)
