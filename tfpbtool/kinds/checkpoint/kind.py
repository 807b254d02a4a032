"""Checkpoints as a kind of file."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from tfpbtool.document.kind import (
    Candidate,
    Evidence,
    FileType,
    Kind,
    Lookalike,
    RequiredFormat,
    are_words,
    grade,
)
from tfpbtool.encoding.encodings import BINARY, TEXT
from tfpbtool.errors import Inaccessible, Unreadable
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint import names
from tfpbtool.kinds.weights.foreign import HEAD_BYTES, identify_foreign

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    from tfpbtool.document.batches import MessageBatch
    from tfpbtool.document.document import Document
    from tfpbtool.document.results import FileSet, NotFinite
    from tfpbtool.document.sample import Sample
    from tfpbtool.schema.generated.checkpoint_state_pb2 import CheckpointState
    from tfpbtool.schema.pool import Descriptor

_WHAT_READS_IT = "It is no message. `show`, `get`, `verify` and `diff` read a checkpoint."
_INDEX = Lookalike(b"", BINARY, "a checkpoint's index", _WHAT_READS_IT)
_SHARD = Lookalike(b"", BINARY, "a checkpoint's data shard", _WHAT_READS_IT)
_OTHER_TABLE = Lookalike(b"", BINARY, "a sorted table, such as a checkpoint in the old V1 format")


def judge_state(state: CheckpointState) -> Evidence:
    latest, kept = state.model_checkpoint_path, state.all_model_checkpoint_paths
    is_listed = latest in kept and are_words(*kept)
    # Two strings fit many types, so they speak for this one only if they look like prefixes.
    looks_like_prefix = "ckpt" in latest or state.all_model_checkpoint_timestamps
    return grade(is_listed and looks_like_prefix, True)


STATE = FileType("CheckpointState", "checkpoint_state", judge_state, names.STATE_NAME)


class CheckpointKind(Kind):
    """Checkpoints, and the state file that names the latest."""

    types = (STATE,)

    def recognise(self, source: Source) -> Lookalike | None:
        if names.find_index_of_shard(source.place):
            return _SHARD
        if names.is_index(source):
            return identify_foreign(source.read_head(HEAD_BYTES)) or _INDEX
        return _OTHER_TABLE if names.is_table(source) else None

    def read_form(
        self, sample: Sample, forced_type: Descriptor | None, is_ordered: bool
    ) -> Candidate | None:
        """A state file that names its latest checkpoint twice, which plain text does not allow."""
        if sample.source.plain_name != names.STATE_NAME:
            return None
        is_twice = len(re.findall(r"\bmodel_checkpoint_path\s*:", sample.text or "")) > 1
        if not is_twice or forced_type not in (None, STATE.descriptor):
            return None
        from tfpbtool.kinds.checkpoint.state_codec import open_state

        document = open_state(sample.source)
        with suppress(Unreadable):
            return Candidate(document, grade(document.message.ListFields(), True))
        return None

    def find_file_set(self, source: Source) -> FileSet | None:
        """A checkpoint is named by its prefix, its index, a shard, the state file or its folder."""
        if places.is_directory(source.place):
            from tfpbtool.kinds.checkpoint.checkpoint import find_latest

            return find_latest(source.place)
        if places.get_base_name(source.place) == names.STATE_NAME and places.exists(source.place):
            from tfpbtool.kinds.checkpoint.checkpoint import find_named_by_state

            return find_named_by_state(source)
        index = _find_index(source)
        if index is None:
            return None
        from tfpbtool.kinds.checkpoint.checkpoint import Checkpoint

        return Checkpoint(index)

    def find_file_sets(self, files: Sequence[str]) -> Sequence[FileSet]:
        from tfpbtool.kinds.checkpoint.checkpoint import find_checkpoints

        return find_checkpoints(files)

    def find_required_format(self, file: str) -> RequiredFormat | None:
        """Other programs use the state file's name too, but not beside a checkpoint's shards."""
        if places.get_base_name(file) != names.STATE_NAME:
            return None
        try:
            neighbours = places.list_folder(places.get_parent(file), recursive=False).files
        except Inaccessible:  # a server may give files, and yet list none
            return None
        return (
            RequiredFormat(STATE, TEXT) if any(map(names.find_index_of_shard, neighbours)) else None
        )

    def find_faults(self, document: Document) -> list[str]:
        from tfpbtool.kinds.checkpoint import state

        return list(state.find_faults(document))

    def find_unseen(self, document: Document) -> list[str]:
        from tfpbtool.kinds.checkpoint import state

        return list(state.find_unseen(document))

    def find_not_finite(self, batches: Iterable[MessageBatch]) -> list[NotFinite]:
        return []


def _find_index(source: Source) -> Source | None:
    """The index that a prefix, a shard or an index stands for."""
    if index := names.find_index_of_shard(source.place):
        if places.exists(source.place) and not places.exists(index):
            missing = places.show_location(index)
            cause = f"a checkpoint's data shard, which says nothing without {missing}"
            raise Unreadable(cause, "Put the index beside it.", source.name)
        return Source(index)
    try:
        return source if names.is_index(source) else None
    except Inaccessible:
        index = names.locate_beside(
            source.place, places.get_base_name(source.place) + names.INDEX_SUFFIX
        )
        if places.exists(index):
            return Source(index)
        raise
