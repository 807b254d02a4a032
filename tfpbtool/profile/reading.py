"""From a file or directory to the model."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from tfpbtool.document.loading import DETECT, Overrides, load
from tfpbtool.document.model import Document
from tfpbtool.errors import Unreadable
from tfpbtool.files import layout, places
from tfpbtool.files.source import Source
from tfpbtool.profile.legacy import Legacy
from tfpbtool.profile.model import Profile
from tfpbtool.profile.xspace import Space
from tfpbtool.schema.generated.profile_view_pb2 import SpaceView

WHOLE = ("profiler.XSpace", "profiler.Trace")
ANY = (*WHOLE, "profiler.Resource", "profiler.Device")


def profile_files(place: str) -> list[str]:
    """One file a host."""
    if not places.is_directory(place):
        return [place]
    if found := layout.newest_profiles(place):
        return found
    raise Unreadable("there is no *.xplane.pb or *.trace file below it", file=place)


def open_profile(
    source: Source,
    overrides: Overrides = DETECT,
    types: tuple[str, ...] = ANY,
    if_empty: str | None = None,
) -> Document:
    return with_view(load(source, overrides, types, if_empty))


def with_view(document: Document) -> Document:
    is_binary_space = document.descriptor.name == "XSpace" and document.encoding == "binary"
    return document.through(SpaceView.DESCRIPTOR) if is_binary_space else document


def as_view(space: Any) -> Any:
    return (
        space if isinstance(space, SpaceView) else SpaceView.FromString(space.SerializeToString())
    )


def read_profile(document: Document) -> Profile:
    profile = _profile(with_view(document) if document.view is None else document)
    document.source.forget()
    profile.resources.sort(key=lambda resource: (resource.device_id or 0, resource.resource_id))
    return profile


def _profile(document: Document) -> Profile:
    if document.descriptor.name == "XSpace":
        return Space.of(as_view(document.message), document.name)
    return Legacy.of(document.message, document.name)


@contextmanager
def viewing(space: Any) -> Iterator[Any]:
    """A SpaceView whose changes go into `space`."""
    view = as_view(space)
    yield view
    if view is not space:
        space.ParseFromString(view.SerializeToString())


@contextmanager
def changing(message: Any, file: str, drop_unused_metadata: bool = False) -> Iterator[Profile]:
    """A model whose changes go into `message`."""
    is_space = message.DESCRIPTOR.name in ("XSpace", "SpaceView")
    with viewing(message) if is_space else nullcontext() as view:
        profile = Space.of(view, file) if is_space else Legacy.of(message, file)
        yield profile
        profile.settle(drop_unused_metadata)
