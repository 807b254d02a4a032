"""Checkpoints as a kind of file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from tfpbtool.document.kind import Demand, Evidence, FileType, Kind, Lookalike, are_words, graded
from tfpbtool.encoding.encodings import BINARY, TEXT
from tfpbtool.errors import Inaccessible, Unreadable, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint import names
from tfpbtool.schema.reflect import as_type

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from tfpbtool.document.batches import Batch
    from tfpbtool.document.document import Document
    from tfpbtool.document.results import Assembly, NotFinite
    from tfpbtool.schema.generated.checkpoint_state_pb2 import CheckpointState

_WHAT_READS_IT = "It is no message. `show`, `verify` and `diff` read a checkpoint."
_INDEX = Lookalike(b"", BINARY, "a checkpoint's index", _WHAT_READS_IT)
_SHARD = Lookalike(b"", BINARY, "a checkpoint's data shard", _WHAT_READS_IT)
_OTHER_TABLE = Lookalike(b"", BINARY, "a sorted table, such as a checkpoint in the old V1 format")


def judge_state(state: CheckpointState) -> Evidence:
    latest, kept = state.model_checkpoint_path, state.all_model_checkpoint_paths
    is_listed = latest in kept and are_words(*kept)
    # Two strings fit many types, so they speak for this one only if they look like prefixes.
    looks_like_prefix = "ckpt" in latest or state.all_model_checkpoint_timestamps
    return graded(is_listed and looks_like_prefix, True)


STATE = FileType("CheckpointState", "checkpoint_state", judge_state, names.STATE_NAME)


class CheckpointKind(Kind):
    types = (STATE,)

    def recognise(self, source: Source) -> Lookalike | None:
        if names.index_of_shard(source.place):
            return _SHARD
        if names.is_index(source):
            return _INDEX
        return _OTHER_TABLE if names.is_table(source) else None

    def assembly_at(self, source: Source) -> Assembly | None:
        """A checkpoint is named by its prefix, its index, a shard, the state file or its folder."""
        if places.is_directory(source.place):
            from tfpbtool.kinds.checkpoint.checkpoint import latest_in

            return latest_in(source.place)
        if places.base_name(source.place) == names.STATE_NAME and places.exists(source.place):
            from tfpbtool.kinds.checkpoint.checkpoint import named_by_state

            return named_by_state(source)
        index = _index_meant(source)
        if index is None:
            return None
        from tfpbtool.kinds.checkpoint.checkpoint import Checkpoint

        return Checkpoint(index)

    def assemblies_in(self, files: Sequence[str]) -> Sequence[Assembly]:
        from tfpbtool.kinds.checkpoint.checkpoint import checkpoints_among

        return checkpoints_among(files)

    def demand_on(self, file: str) -> Demand | None:
        """Other programs use the state file's name too, but not beside a checkpoint's shards."""
        if places.base_name(file) != names.STATE_NAME or places.is_url(file):
            return None
        neighbours = places.listing(places.parent(file), recursive=False).files
        return Demand(STATE, TEXT) if any(map(names.index_of_shard, neighbours)) else None

    def faults_in(self, document: Document, with_folder: bool) -> list[str]:
        """A state file must lead to its latest checkpoint, or a restart begins from nothing."""
        from tfpbtool.kinds.checkpoint.checkpoint import index_named, is_elsewhere
        from tfpbtool.schema.generated.checkpoint_state_pb2 import CheckpointState

        latest = as_type(document.message, CheckpointState).model_checkpoint_path
        place = document.source.place
        if index_named(latest, place):
            return []
        is_old_format = places.exists(names.beside(place, places.base_name(latest) or "?"))
        if is_elsewhere(latest) or is_old_format or document.source.plain_name != names.STATE_NAME:
            warn(f"{document.name}: its latest checkpoint, {latest}, was not checked")
            return []
        return [f"its latest checkpoint is missing: there is no {latest}{names.INDEX_SUFFIX}"]

    def not_finite(self, batches: Iterable[Batch]) -> list[NotFinite]:
        return []


def _index_meant(source: Source) -> Source | None:
    """The index that a prefix, a shard or an index stands for."""
    if index := names.index_of_shard(source.place):
        if places.exists(source.place) and not places.exists(index):
            cause = f"a checkpoint's data shard, which says nothing without {places.shown(index)}"
            raise Unreadable(cause, "Put the index beside it.", source.name)
        return Source(index)
    try:
        return source if names.is_index(source) else None
    except Inaccessible:
        index = names.beside(source.place, places.base_name(source.place) + names.INDEX_SUFFIX)
        if places.exists(index):
            return Source(index)
        raise
