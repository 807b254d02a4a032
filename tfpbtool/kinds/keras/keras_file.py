"""A Keras file as one set of weights: an HDF5 file, an archive, a folder or shards."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cached_property
from hashlib import sha256
from typing import NamedTuple

from tfpbtool import progress
from tfpbtool.document.results import NotFinite, VerifyResult
from tfpbtool.encoding.damage import Damage
from tfpbtool.errors import MAX_DEPTH, Unreadable, about, listing
from tfpbtool.files import places
from tfpbtool.kinds.keras import hdf5, names
from tfpbtool.kinds.keras.containers import Archive, MemberWindow, PartsContainer
from tfpbtool.kinds.keras.hdf5 import Dataset, Hierarchy
from tfpbtool.kinds.keras.layouts import WeightLayout, read_layout
from tfpbtool.kinds.keras.pairing import pair_keras_files
from tfpbtool.kinds.weights.foreign import HEAD_BYTES
from tfpbtool.kinds.weights.inventory import CHUNK_BYTES, Inventory, Weight
from tfpbtool.kinds.weights.pairing import WeightPairing, pair_across_formats
from tfpbtool.kinds.weights.weight_set import WeightSet, describe_not_finite
from tfpbtool.message.path import extend_path
from tfpbtool.schema import tensors

_MAX_JSON_BYTES = 1 << 26  # the configs of the largest models have a few megabytes
_NAMED_GROUPS = 3
_VOLATILE_KEYS = ("shared_object_id",)  # an address in the process that saved the model


class _Contents(NamedTuple):
    """All of a Keras file but its values."""

    layout: WeightLayout
    datasets: Mapping[str, tuple[str, Dataset]]  # by key, each with the part that holds it
    config: object
    version: str | None


class KerasFile(WeightSet):
    """One HDF5 file of weights, or of a whole model in the legacy format."""

    noun = "Keras weights"
    encoding = "hdf5"

    def __init__(self, place: str, container: PartsContainer, parts: Sequence[str] = ()) -> None:
        self.place = place
        self.parts = parts or [place]
        self._container = container

    def list_stores(self) -> list[str]:
        """The names of the HDF5 files that hold the weights."""
        return [places.get_base_name(self.place)]

    def list_other_parts(self) -> list[str]:
        """The names of what `verify` reads besides the weights."""
        return []

    def read_description(self, hierarchy: Hierarchy) -> tuple[object, str | None]:
        """Give the model's config and the version of Keras, where the file has them."""
        root = hierarchy.groups[""]
        configs = [_parse_json(text, "its config") for text in root.get("model_config", ())]
        return next(iter(configs), None), next(iter(root.get("keras_version", ())), None)

    def check_whole(self, hierarchy: Hierarchy) -> None:
        """Raise Unreadable if weights are missing that the file itself speaks of."""
        numbers: dict[str, list[int]] = defaultdict(list)
        for path in hierarchy.datasets:
            if match := re.fullmatch(r"((?:.*/)?vars)/(\d{1,9})", path):
                numbers[match[1]].append(int(match[2]))
        if gapped := [f"'{group}'" for group, found in numbers.items() if max(found) >= len(found)]:
            cause = f"some weights of {listing(gapped, _NAMED_GROUPS)} are missing"
            raise Unreadable(cause, f"If this is a shard, name its {names.MAP_SUFFIX}.")

    @contextmanager
    def open_part(self, name: str, is_checked: bool = False) -> Iterator[MemberWindow]:
        """A part, which any trouble names unless it is the file itself."""
        try:
            with self._container.open(name, is_checked) as window:
                yield window
        except Unreadable as error:
            if error.file or name == places.get_base_name(self.place):
                error.file = error.file or self.file
                raise
            cause = f"{name}: {error.fault}"
            raise Unreadable(cause, error.remedy, self.file, code=error.code) from None

    def read_json(self, name: str) -> object:
        with self.open_part(name, is_checked=True) as window:
            if window.measure_length() > _MAX_JSON_BYTES:
                raise Unreadable(f"it has {window.measure_length():,} bytes, which is absurd")
            content = window.read_at(0, _MAX_JSON_BYTES)
            names.require_content(content, b"")
            return _parse_json(content, "it")

    @cached_property
    def _contents(self) -> _Contents:
        with about(self.file):
            merged, datasets = Hierarchy({}, {}), {}
            for store in self.list_stores():
                with self.open_part(store) as window:
                    names.require_content(window.read_at(0, HEAD_BYTES), names.HDF5_MAGIC)
                    hierarchy = hdf5.read_hierarchy(window)
                for path, attributes in hierarchy.groups.items():
                    merged.groups[path] = {**attributes, **merged.groups.get(path, {})}
                merged.datasets.update(hierarchy.datasets)
                datasets.update({path: (store, each) for path, each in hierarchy.datasets.items()})
            self.check_whole(merged)
            config, version = self.read_description(merged)
            layout = read_layout(merged, config, is_keras_2=(version or "").startswith("2."))
            return _Contents(layout, datasets, config, version)

    @cached_property
    def inventory(self) -> Inventory:
        layout, _, _, version = self._contents
        return Inventory(
            self.file,
            self.noun,
            layout.weights,
            layout.layers,
            self._read_step(layout.steps),
            layout.optimizer,
            len(self.list_stores()),
            version and f"Keras {version}",
        )

    def _read_step(self, counters: list[Weight]) -> int | None:
        """The first that has counted. That of an optimizer which wraps another stays 0."""
        with self._open_reader(is_checked=False) as reader:
            stored = [(b"".join(reader.read_chunks(weight)), weight.dtype) for weight in counters]
        values = [tensors.from_content(*each)[0] for each in stored if tensors.has_array(each[1])]
        steps = [int(value) for value in values if 0 <= value.real < 2**63 and not value.imag]
        return next(filter(None, steps), 0) if steps else None

    def open_values(self) -> AbstractContextManager["_DatasetReader"]:
        """An archive's checksum covers all weights, so it raises when the last has been read."""
        return self._open_reader(is_checked=True)

    @contextmanager
    def _open_reader(self, is_checked: bool) -> Iterator["_DatasetReader"]:
        datasets = self._contents.datasets
        with ExitStack() as stack:
            yield _DatasetReader(self, datasets, stack, is_checked)

    def pair_with(self, new: WeightSet) -> WeightPairing:
        if not isinstance(new, KerasFile):
            return pair_across_formats(self.inventory, new.inventory)
        before, after = self._contents.layout, new._contents.layout
        return pair_keras_files(self.inventory, before, new.inventory, after)

    def describe_attachments(self, other: WeightSet) -> dict[str, str]:
        """The config and the assets, if both files have a config, and in the same dialect."""
        if not isinstance(other, KerasFile):
            return {}
        ours, theirs = self._contents, other._contents
        if None in (ours.config, theirs.config) or ours.layout.is_legacy != theirs.layout.is_legacy:
            return {}
        assets = [] if ours.layout.is_legacy else self._container.list_assets()
        digests = {extend_path("", "files", name): self._compute_digest(name) for name in assets}
        return {**dict(_flatten("config", ours.config)), **digests}

    def _compute_digest(self, name: str) -> str:
        digest = sha256()
        with self.open_part(name, is_checked=True) as window:
            size = window.measure_length()
            for offset in range(0, size, CHUNK_BYTES):
                digest.update(window.read_at(offset, CHUNK_BYTES))
        return f"{size:,} bytes, sha256 {digest.hexdigest()[:16]}"

    def verify(self, finite: bool) -> VerifyResult:
        has_checksums = isinstance(self._container, Archive)
        result = VerifyResult(self.file, 0, [], [], "variable", has_checksums=has_checksums)
        try:
            found = self._read_through(finite)
            for name in self.list_other_parts():
                self._compute_digest(name)
        except Unreadable as error:
            if error.code == names.UNSUPPORTED:
                return result._replace(not_seen=[error.fault])
            return result._replace(damage=[Damage(error.offset or 0, 0, error.fault)])
        intact = len(self._contents.layout.weights)
        return result._replace(records=intact, not_finite=found if finite else None)

    def _read_through(self, finite: bool) -> list[NotFinite]:
        """Read each weight in the order of the file, so that one pass serves the checksum too."""
        layout, datasets, _, _ = self._contents

        def locate(weight: Weight) -> tuple[str, int]:
            store, dataset = datasets[weight.key]
            return store, dataset.offset or 0

        counts = dict.fromkeys(layout.weights, 0)
        description = f"Reading {places.get_base_name(self.file)[-40:]}"
        total = sum(weight.size for weight in counts)
        with self.open_values() as reader, progress.task(description, total) as advance:
            for weight in sorted(counts, key=locate):
                for chunk in reader.read_chunks(weight):
                    advance(len(chunk))
                    if finite:
                        counts[weight] += tensors.count_not_finite(chunk, weight.dtype)
        return [describe_not_finite(weight, count) for weight, count in counts.items() if count]


class KerasModel(KerasFile):
    """A `.keras` archive, or a folder with the same parts."""

    noun = "Keras model"

    def __init__(self, place: str, container: PartsContainer, parts: Sequence[str] = ()) -> None:
        super().__init__(place, container, parts)
        self.encoding = "zip" if isinstance(container, Archive) else "hdf5"

    def list_stores(self) -> list[str]:
        if isinstance(self._container, Archive) and not self._container.has(names.WEIGHTS):
            raise names.explain_other_archive(list(self._container.members))
        return [names.WEIGHTS]

    def list_other_parts(self) -> list[str]:
        if isinstance(self._container, Archive):
            return [name for name in self._container.members if name != names.WEIGHTS]
        return self._container.list_assets()

    def read_description(self, hierarchy: Hierarchy) -> tuple[object, str | None]:
        config = self.read_json(names.CONFIG)
        metadata = self.read_json(names.METADATA) if self._container.has(names.METADATA) else None
        version = metadata.get("keras_version") if isinstance(metadata, dict) else None
        return config, version if isinstance(version, str) else None


class ShardedWeights(KerasFile):
    """A `.weights.json`, with the HDF5 files that it maps the weights to."""

    encoding = "json"

    @cached_property
    def _map(self) -> tuple[dict[str, list[str]], object]:
        """The shards of each group, and the stated total of the weights' bytes."""
        match self.read_json(places.get_base_name(self.place)):
            case {"weight_map": dict(groups), "metadata": {"total_size": total}}:
                shards = {k: v if isinstance(v, list) else [v] for k, v in groups.items()}
            case _:
                raise Unreadable("it is JSON, but no map of Keras's shards", file=self.file)
        if not any(shards.values()):
            raise Unreadable("it lists no shards", file=self.file)
        for name in (name for listed in shards.values() for name in listed):
            if not isinstance(name, str) or not re.fullmatch(r"[^/\\\0]+\.h5", name):
                cause = f"the shard {name!r:.80} is no HDF5 file beside it, and is not opened"
                raise Unreadable(cause, file=self.file)
        return shards, total

    def list_stores(self) -> list[str]:
        return sorted({name for listed in self._map[0].values() for name in listed})

    def check_whole(self, hierarchy: Hierarchy) -> None:
        shards, total = self._map
        if lost := [f"'{group}'" for group in shards if group.strip("/") not in hierarchy.groups]:
            raise Unreadable(f"its shards lack {listing(lost, _NAMED_GROUPS)}")
        size = sum(map(_measure_as_keras_does, hierarchy.datasets.values()))
        if size != total:
            cause = f"its shards hold {size:,.0f} bytes of weights, where it states {total!s:.20}"
            raise Unreadable(f"{cause}, so one is missing or from another save")
        super().check_whole(hierarchy)


def _measure_as_keras_does(dataset: Dataset) -> float:
    """Keras counts one bit for a bool."""
    return dataset.size / 8 if dataset.dtype == "bool" else dataset.size


class _DatasetReader:
    """Reads the weights of one Keras file, and keeps the part that it last used open."""

    def __init__(
        self,
        file: KerasFile,
        datasets: Mapping[str, tuple[str, Dataset]],
        stack: ExitStack,
        is_checked: bool,
    ) -> None:
        self._file = file
        self._datasets = datasets
        self._stack = stack
        self._is_checked = is_checked
        self._open: dict[str, MemberWindow] = {}

    def read_chunks(self, weight: Weight) -> Iterator[bytes]:
        store, dataset = self._datasets[weight.key]
        if store not in self._open:
            self._stack.close()
            part = self._file.open_part(store, self._is_checked)
            self._open = {store: self._stack.enter_context(part)}
        with about(self._file.file):
            yield from hdf5.read_chunks(self._open[store], dataset)


def _parse_json(text: str | bytes, what: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"{what} is not valid JSON") from error


def _flatten(path: str, value: object, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each plain value in some JSON, as text by its path."""
    if isinstance(value, dict) and value and depth < MAX_DEPTH:
        for key, item in value.items():
            if key not in _VOLATILE_KEYS:
                yield from _flatten(f"{path}.{key}", item, depth + 1)
    elif isinstance(value, list) and any(isinstance(x, dict) for x in value) and depth < MAX_DEPTH:
        for position, item in enumerate(value):
            yield from _flatten(f"{path}[{position}]", item, depth + 1)
    else:
        yield path, json.dumps(value, ensure_ascii=False)
