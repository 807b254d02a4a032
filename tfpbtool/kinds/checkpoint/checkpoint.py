"""A checkpoint as one thing: finding it, and reading every variable to verify it."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import NamedTuple

from tfpbtool import progress
from tfpbtool.document.results import VerifyResult, make_whole_file_damage
from tfpbtool.encoding.damage import Damage
from tfpbtool.errors import Trouble, Unreadable, about, listing, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint import names, object_graph
from tfpbtool.kinds.checkpoint.index import Index, StoredPiece, Variable, read_index
from tfpbtool.kinds.checkpoint.naming import Naming, name_variables
from tfpbtool.kinds.checkpoint.object_graph import ObjectGraph
from tfpbtool.kinds.checkpoint.shards import BadPiece, Flaw, Shards
from tfpbtool.kinds.checkpoint.values import VariableReader, describe_gap
from tfpbtool.kinds.weights.inventory import Inventory, Weight, WeightRole
from tfpbtool.kinds.weights.pairing import LoaderRules, WeightPairing, pair_across_formats, pair_by
from tfpbtool.kinds.weights.weight_set import WeightSet, describe_not_finite

# `tf.train.Checkpoint.restore`, which follows the object graph.
_BY_GRAPH = LoaderRules(
    on_missing="not-restored",
    on_unused="not-restored",
    on_unused_in_layer="not-restored",
    on_other_dtype="raises",
    on_other_optimizer="not-restored",
    loads_part_of_optimizer=True,
)
# TensorFlow 1's `Saver.restore`, which asks for each variable by its name.
_BY_NAME = _BY_GRAPH._replace(on_missing="raises", on_other_optimizer="raises")
_NAMED_VARIABLES = 5


class _Loss(NamedTuple):
    """A piece of a variable that cannot be read, and why."""

    variable: Variable
    piece: StoredPiece
    trouble: BadPiece


def _read_through(index: Index, finite: bool) -> tuple[list[_Loss], Counter[str]]:
    """Give what cannot be read, and with `finite`, each variable's count of NaNs and infinities."""
    pieces = [(variable, piece) for variable in index.variables for piece in variable.pieces]
    pieces.sort(key=lambda pair: (pair[1].shard, pair[1].offset))
    losses: list[_Loss] = []
    bad_values: Counter[str] = Counter()
    total = sum(piece.size for _, piece in pieces)
    description = f"Reading {places.get_base_name(index.file)[-40:]}"
    with Shards(index) as shards, progress.task(description, total) as advance:
        for variable, piece in pieces:
            count = 0
            try:
                for chunk in shards.read_chunks(variable, piece):
                    advance(len(chunk))
                    if finite:
                        count += _count_not_finite(chunk, variable, index)
            except BadPiece as trouble:
                losses.append(_Loss(variable, piece, trouble))
            else:
                bad_values[variable.name] += count
    return losses, bad_values


def _count_not_finite(chunk: bytes, variable: Variable, index: Index) -> int:
    from tfpbtool.schema.tensors import count_not_finite  # which loads NumPy

    return count_not_finite(chunk, variable.dtype, index.byte_order)


def _list_damage(losses: list[_Loss]) -> Iterator[Damage]:
    """A shard that is missing or cut is one damage, however many variables it takes along."""
    with_shard: dict[tuple[str, Flaw], list[_Loss]] = defaultdict(list)
    for loss in losses:
        if loss.trouble.flaw in (Flaw.MISSING_SHARD, Flaw.BEYOND_END):
            with_shard[loss.trouble.file, loss.trouble.flaw].append(loss)
        else:
            yield _describe_losses([loss])
    yield from map(_describe_losses, with_shard.values())


def _describe_losses(losses: list[_Loss]) -> Damage:
    first, *others = losses
    fault = f"{places.get_base_name(first.trouble.file)}: {first.trouble.cause}"
    others = [loss for loss in others if loss.variable.name != first.variable.name]
    if others:
        names = dict.fromkeys(f"'{loss.variable.name}'" for loss in others)
        fault += f"; also lost: {listing(names, _NAMED_VARIABLES)}"
    return Damage(first.piece.offset, sum(loss.piece.size for loss in losses), fault)


class Checkpoint(WeightSet):
    """A checkpoint's index together with its shards."""

    noun = "checkpoint"

    def __init__(
        self, index: Source, parts: Sequence[str] = (), pointer: str | None = None
    ) -> None:
        self._source = index
        self.place = index.place
        self.parts = parts
        self.pointer = pointer

    @cached_property
    def index(self) -> Index:
        return read_index(self._source)

    @cached_property
    def serialised_graph(self) -> bytes:
        return object_graph.read_serialised_tree(self.index)

    def read_graph(self) -> ObjectGraph:
        with about(self.file):
            return ObjectGraph(self.serialised_graph)

    @cached_property
    def _naming(self) -> Naming:
        """Keys alone are still worth showing, where the graph is lost."""
        index, graph = self.index, ObjectGraph(b"")
        with suppress(Unreadable):
            graph = self.read_graph()
        return name_variables(index, graph)

    @cached_property
    def inventory(self) -> Inventory:
        weights, layers, steps, optimizer = self._naming
        step = self._read_step(steps)
        return Inventory(
            self.file, self.noun, weights, layers, step, optimizer, self.index.shard_count
        )

    def _read_step(self, counters: list[Weight]) -> int | None:
        """The first that has counted. That of an optimizer which wraps another stays 0."""
        with suppress(Unreadable), Shards(self.index) as shards:
            reader = VariableReader(shards)
            stored = (b"".join(reader.read_chunks(counter)) for counter in counters)
            steps = [int.from_bytes(content, "little", signed=True) for content in stored]
            return next(filter(None, steps), 0) if steps else None
        return None

    def summarise(self) -> Inventory:
        inventory = self.inventory
        try:
            self.read_graph()
        except Unreadable as error:
            warn(f"the names of the weights are not known: {error}")
        return inventory

    @contextmanager
    def open_values(self) -> Iterator[VariableReader]:
        self._require_shard_names()
        with Shards(self.index) as shards:
            yield VariableReader(shards)

    def pair_with(self, new: WeightSet) -> WeightPairing:
        if not isinstance(new, Checkpoint):
            return pair_across_formats(self.inventory, new.inventory)
        before, after = self.inventory, new.inventory
        old_graph, new_graph = self.read_graph(), new.read_graph()
        if not (old_graph.nodes or new_graph.nodes):
            pairs = pair_by(lambda weight: weight.key, before.weights, after.weights)
            return WeightPairing(before, after, pairs, _BY_NAME)
        if not (old_graph.nodes and new_graph.nodes):
            return pair_across_formats(before, after)
        keys = {object_graph.KEY: object_graph.KEY, **dict(old_graph.pair_keys(new_graph))}
        # A saver of its own stores an object under keys that the graph does not list.
        unlisted = old_graph.find_unlisted(before.weights) & new_graph.find_unlisted(after.weights)
        keys.update((key, key) for key in unlisted)
        news = {weight.key: weight for weight in after.weights}
        pairs = [(w, news[keys[w.key]]) for w in before.weights if keys.get(w.key) in news]
        if_built = dict(old_graph.pair_keys(new_graph, is_built=True))
        diverted = [
            (weight, news[if_built[weight.key]])
            for weight, partner in pairs
            if weight.role is WeightRole.MODEL and if_built.get(weight.key) in news
            if if_built[weight.key] != partner.key
        ]
        return WeightPairing(before, after, pairs, _BY_GRAPH, diverted=diverted)

    def verify(self, finite: bool) -> VerifyResult:
        """The offset of each damage is one in the shard that it names."""
        if self.parts and self.place not in self.parts:
            return VerifyResult.missing(self.file)
        self._require_shard_names()
        try:
            index = self.index
        except Unreadable as error:
            return VerifyResult(self.file, 0, [Damage(error.offset or 0, 0, error.fault)])
        if Source(self.place).compression:
            return VerifyResult.unusable(self.file, "TensorFlow cannot read a compressed index")
        losses, bad_values = _read_through(index, finite)
        with_gap = [variable for variable in index.variables if variable.has_gap]
        damage = [
            *_list_damage(losses),
            *(make_whole_file_damage(describe_gap(v)) for v in with_gap),
        ]
        lost = {loss.variable.name for loss in losses} | {variable.name for variable in with_gap}
        weights = self._naming.weights if bad_values.total() else []
        found = [describe_not_finite(w, bad_values[w.key]) for w in weights if bad_values[w.key]]
        intact = len(index.variables) - len(lost)
        return VerifyResult(self.file, intact, damage, found if finite else None, "variable")

    def _require_shard_names(self) -> None:
        if not places.get_base_name(self.file).endswith(names.INDEX_SUFFIX):
            cause = "a checkpoint's index, whose shards cannot be found under this name"
            raise Unreadable(cause, "Name it PREFIX.index, beside PREFIX.data-*.", self.file)


def find_checkpoints(files: Sequence[str]) -> list[Checkpoint]:
    """Each index with its shards. Shards alone are a checkpoint whose index is missing."""
    parts: dict[str, list[str]] = defaultdict(list)
    for file in files:
        if index := names.find_index_of_shard(file):
            parts[index].append(file)
    for file in files:
        if file in parts or _is_lone_index(file):
            parts[file].append(file)
    return [Checkpoint(Source(index), found) for index, found in parts.items()]


def _is_lone_index(file: str) -> bool:
    source = Source(file)
    if places.get_base_name(file).endswith(names.INDEX_SUFFIX):
        with suppress(Trouble):  # it is then told of as any other file
            return (source.is_local_file or places.is_url(file)) and names.is_index(source)
    return False


def find_latest(folder: str) -> Checkpoint | None:
    """The one that the folder's state file names, or else the one with the highest number."""
    files = [places.join(folder, name) for name in places.list_files_below(folder, recursive=False)]
    state = places.join(folder, names.STATE_NAME)
    if state in files and (named := find_named_by_state(Source(state))):
        return named
    return max(find_checkpoints(files), key=_find_numbers_in_name, default=None)


def _find_numbers_in_name(checkpoint: Checkpoint) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", places.get_base_name(checkpoint.file))]


def find_named_by_state(state: Source) -> Checkpoint | None:
    """The latest checkpoint, if this is a state file and that checkpoint is there."""
    from tfpbtool.kinds.checkpoint.state_codec import read_state  # which loads the text parser

    try:
        latest = read_state(state).model_checkpoint_path
    except Trouble:
        return None
    index = find_index(latest, state.place)
    return Checkpoint(Source(index), pointer=state.place) if index else None


def find_index(prefix: str, state_file: str) -> str | None:
    """The index of a prefix in a state file, if it is there.

    A folder that was copied still names its old place, so a namesake beside the state file comes
    first. A URL in the file is not followed.
    """
    name = prefix + names.INDEX_SUFFIX
    candidates = [names.locate_beside(state_file, re.split(r"[/\\]", name)[-1])]
    if not places.is_url(state_file) and not places.is_url(prefix):
        as_written = os.path.join(places.get_parent(state_file), name)
        candidates.insert(1 if is_elsewhere(prefix) else 0, os.path.normpath(as_written))
    return next(filter(places.exists, candidates), None)


def is_elsewhere(prefix: str) -> bool:
    """Whether a prefix is a full path or a URL, which may be those of another machine."""
    return places.is_url(prefix) or re.match(r"[/\\]|\w:[/\\]", prefix) is not None
