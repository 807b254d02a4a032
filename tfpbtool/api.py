"""The Python API. What it returns has the keys of the commands' JSON, and nothing more."""

from os import PathLike, fspath
from typing import Any

from tfpbtool.cluster import reading as clusters
from tfpbtool.cluster.check import check_file
from tfpbtool.cluster.rules import STRATEGIES
from tfpbtool.debug import sources
from tfpbtool.debug.nan.verdict import find_nan
from tfpbtool.debug.runs import find_runs
from tfpbtool.debug.summary import summarise
from tfpbtool.document.loading import DETECT, Overrides, load
from tfpbtool.encoding.table import ENCODINGS
from tfpbtool.errors import Trouble, did_you_mean
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.profile import reading as profiles
from tfpbtool.profile.model import Resource, on_device
from tfpbtool.profile.totals import totals
from tfpbtool.schema.names import find_type

Place = str | PathLike[str]
Row = dict[str, Any]


def load_message(place: Place, type: str | None = None, encoding: str | None = None) -> Any:
    """The protobuf message in a file, or for a record stream, a list of the intact ones."""
    if encoding not in (None, *ENCODINGS):
        raise Trouble(f"there is no encoding '{encoding}'", did_you_mean(str(encoding), ENCODINGS))
    overrides = Overrides(find_type(type) if type else None, encoding)
    document = load(Source(layout.single_file(fspath(place))), overrides)
    return (
        [message for _, message in document.messages()] if document.is_stream else document.message
    )


class Cluster:
    """`jobs` maps names to addresses by index. `task` is the file's own (job, index), if any."""

    def __init__(self, place: Place) -> None:
        self._source = Source(fspath(place))
        cluster = clusters.read(clusters.open_cluster(self._source))
        self.jobs: dict[str, dict[int, str]] = cluster.jobs
        self.task: tuple[str, int] | None = cluster.task

    def check(self, strategy: str | None = None) -> list[Row]:
        """The findings of `cluster check`."""
        if strategy not in STRATEGIES:
            hint = did_you_mean(str(strategy), filter(None, STRATEGIES))
            raise Trouble(f"there is no strategy '{strategy}'", hint)
        return [finding._asdict() for finding in check_file(self._source, DETECT, strategy)[1]]


class Dump:
    def __init__(self, place: Place) -> None:
        self._runs = find_runs(fspath(place))

    def summary(self) -> list[Row]:
        """As `debug summary`."""
        return [summarise(run) for run in self._runs]

    def nan(self, strict: bool = False) -> Row:
        """As `debug nan`."""
        return find_nan(self._runs, strict).as_dict()

    def sources(self) -> dict[str, str]:
        """The text of the user's own files, by path. Where runs differ, that of the last."""
        return {f.path: f.text for run in self._runs for f in sources.of_run(run) if f.is_user}


class Profile:
    def __init__(self, place: Place) -> None:
        documents = (
            profiles.open_profile(Source(f)) for f in profiles.profile_files(fspath(place))
        )
        self._resources = [r for d in documents for r in profiles.read_profile(d).resources]

    def resources(self, device: str | int | None = None) -> list[Row]:
        """As `resource list`."""
        return [resource.as_dict() for resource in self._on(device)]

    def top(self, device: str | int | None = None) -> list[Row]:
        """As `profile top`."""
        return [total._asdict() for total in totals(self._on(device))]

    def _on(self, device: str | int | None) -> list[Resource]:
        return on_device(self._resources, None if device is None else str(device))


def load_cluster(place: Place) -> Cluster:
    """A cluster in any form that the `cluster` commands read."""
    return Cluster(place)


def load_dump(place: Place) -> Dump:
    """The debugger runs below a directory. They are read when a method asks."""
    return Dump(place)


def load_profile(place: Place) -> Profile:
    """A profile file, or the newest run below a directory."""
    return Profile(place)
