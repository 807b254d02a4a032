"""The Python API. What it returns has the keys of the commands' JSON, and nothing more."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tfpbtool.diagnosis import report
from tfpbtool.document.loading import Loader
from tfpbtool.errors import Inaccessible, Trouble, did_you_mean
from tfpbtool.files import urls
from tfpbtool.files.source import Source
from tfpbtool.kinds import CATALOG
from tfpbtool.kinds.cluster import load as clusters
from tfpbtool.kinds.cluster.check import check_file
from tfpbtool.kinds.cluster.rules import STRATEGIES
from tfpbtool.kinds.debug.nan.answer import find_nan
from tfpbtool.kinds.debug.runs import find_runs
from tfpbtool.kinds.debug.sources import recorded
from tfpbtool.kinds.debug.summary import summarise
from tfpbtool.kinds.events import scalars
from tfpbtool.kinds.profile.listing import sum_by_name
from tfpbtool.kinds.profile.reading import load_resources
from tfpbtool.kinds.profile.resources import Resource, keep_on_device
from tfpbtool.kinds.weights.inventory import Weight, WeightRole
from tfpbtool.kinds.weights.weight_set import open_weights
from tfpbtool.schema.tensors import Array

Place = str | os.PathLike[str]
Row = dict[str, Any]

_DETECTING = Loader(CATALOG)


@contextmanager
def _hide_secrets() -> Iterator[None]:
    """Take the password and query of any URL out of a Trouble, as the command line does."""
    try:
        yield
    except Trouble as trouble:
        trouble.file = urls.hide_secrets(urls.show_location(trouble.file))
        trouble.fault = urls.hide_secrets(trouble.fault)
        trouble.cause = urls.hide_secrets(trouble.cause)
        trouble.remedy = urls.hide_secrets(trouble.remedy)
        trouble.args = (trouble.cause,)
        raise trouble from None  # a traceback would print the errors that led to it


def _check_location(place: Place) -> str:
    """The path or URL. A URL that pathlib has mangled is refused, without being shown."""
    text = os.fspath(place)
    if re.match(r"[a-zA-Z][a-zA-Z0-9+]+:[/\\](?!/)", text) and not os.path.lexists(text):
        raise Inaccessible("this URL has lost its `//`", "Give a URL as a str, not as a Path.")
    return text


@_hide_secrets()
def load_message(place: Place, type: str | None = None, encoding: str | None = None) -> Any:
    """The protobuf message in a file, or for a record stream, a list of the intact ones."""
    ordered = None if encoding is None else CATALOG.find_encoding(encoding)
    loader = Loader(CATALOG, CATALOG.find_type(type) if type else None, ordered)
    document = loader.load_one(_check_location(place))
    if document.is_stream:
        return [message for _, message in document.read_messages()]
    return document.message


class Cluster:
    """A cluster definition.

    `jobs` maps names to addresses by index. `task` is the file's own (job, index), if any.
    """

    @_hide_secrets()
    def __init__(self, place: Place) -> None:
        self._source = Source(_check_location(place))
        cluster = clusters.load_cluster(_DETECTING, self._source)
        self.jobs: dict[str, dict[int, str]] = cluster.jobs
        self.task: tuple[str, int] | None = cluster.task

    @_hide_secrets()
    def check(self, strategy: str | None = None) -> list[Row]:
        """The findings of `cluster check`."""
        if strategy not in STRATEGIES:
            hint = did_you_mean(str(strategy), filter(None, STRATEGIES))
            raise Trouble(f"there is no strategy '{strategy}'", hint)
        _, findings = check_file(_DETECTING, self._source, strategy)
        return [finding._asdict() for finding in findings]


class Dump:
    """The debugger runs below a directory."""

    @_hide_secrets()
    def __init__(self, place: Place) -> None:
        self._runs = find_runs(_check_location(place))

    @_hide_secrets()
    def summary(self) -> list[Row]:
        """Give a row for each run, as `debug summary --json` does."""
        return [summary.as_dict() for summary in summarise(self._runs).runs]

    @_hide_secrets()
    def nan(self, strict: bool = False) -> Row:
        """Find the first harmful NaN or infinity, as `debug nan --json` does."""
        return find_nan(self._runs, strict).as_dict()

    @_hide_secrets()
    def sources(self) -> dict[str, str]:
        """The text of the user's own files, by path. Where runs differ, that of the last."""
        return {
            f.path: f.text for run in self._runs for f in recorded.read_sources(run) if f.is_user
        }


class Profile:
    """One capture, with the resources of all its hosts."""

    @_hide_secrets()
    def __init__(self, place: Place) -> None:
        self._resources = load_resources(_DETECTING, _check_location(place))

    @_hide_secrets()
    def resources(self, device: str | int | None = None) -> list[Row]:
        """Give a row for each thread or stream, as `resource list --json` does."""
        return [resource.as_dict() for resource in self._on(device)]

    @_hide_secrets()
    def top(self, device: str | int | None = None) -> list[Row]:
        """Give the time of each event name, as `profile top --json` does."""
        return [total._asdict() for total in sum_by_name(self._on(device))]

    def _on(self, device: str | int | None) -> list[Resource]:
        return keep_on_device(self._resources, None if device is None else str(device))


class Weights(Mapping[str, Array]):
    """Arrays by name, each read when it is asked for. A key or an ending of a name works too."""

    @_hide_secrets()
    def __init__(self, place: Place) -> None:
        self._weight_set = open_weights(CATALOG, _check_location(place))
        self._inventory = inventory = self._weight_set.inventory
        self.parameters: int = inventory.parameters
        self.step: int | None = inventory.step
        # What has neither a name nor an owner is the format's own, as an object graph is.
        listed = [w for w in inventory.weights if w.name or w.role is not WeightRole.OTHER]
        listed = list(filter(self._weight_set.has_array, listed))
        uses = Counter(weight.label for weight in listed)
        self._by_name = {w.label if uses[w.label] == 1 else w.key: w for w in listed}

    @_hide_secrets()
    def __getitem__(self, name: str) -> Array:
        return self._weight_set.read_array(self._find(name))

    def __contains__(self, name: object) -> bool:
        try:
            self._find(str(name))
        except KeyError:
            return False
        return True

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def _find(self, name: str) -> Weight:
        try:
            return self._by_name.get(name) or self._inventory.find_weight(name)
        except Trouble:
            raise KeyError(name) from None


def load_cluster(place: Place) -> Cluster:
    """A cluster in any form that the `cluster` commands read."""
    return Cluster(place)


def load_dump(place: Place) -> Dump:
    """The debugger runs below a directory. They are read when a method asks."""
    return Dump(place)


def load_profile(place: Place) -> Profile:
    """A profile file, or the newest run below a directory."""
    return Profile(place)


def load_weights(place: Place) -> Weights:
    """The weights of a checkpoint, a SavedModel or a Keras file."""
    return Weights(place)


@_hide_secrets()
def load_scalars(place: Place, tag: str | None = None, all_attempts: bool = False) -> list[Row]:
    """The rows of `scalars --json`, in which a NaN or an infinity is a float."""
    try:
        pattern = None if tag is None else re.compile(tag)
    except re.error as error:
        raise Trouble(f"'{tag}' is not a regular expression: {error}") from None
    found = scalars.load_scalars(_DETECTING, [_check_location(place)], pattern)
    if found.troubles:
        raise found.troubles[0]
    return list(found.iter_rows(all_attempts))


@_hide_secrets()
def diagnose(place: Place, loss: str | None = None, data: Place | Iterable[Place] = ()) -> Row:
    """What happened to the run in a folder: the object of `diagnose --json`."""
    named = [data] if isinstance(data, str | os.PathLike) else data
    folder, sources = _check_location(place), list(map(_check_location, named))
    return report.diagnose(_DETECTING, folder, loss, sources).as_dict()
