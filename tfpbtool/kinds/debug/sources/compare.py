"""Pairing what ran with another run's files, or with a working tree."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfpbtool.document.editing.results import format_unified_diff
from tfpbtool.encoding.change_words import KindOfChange, name_change
from tfpbtool.files import places
from tfpbtool.kinds.debug.sources.recorded import Recorded, split_path_parts


class Pair(NamedTuple):
    """Two texts of one file. A side that lacks the file is None."""

    old_name: str
    new_name: str
    old: str | None
    new: str | None

    @property
    def change(self) -> KindOfChange:
        return name_change(self.old, self.new)


class SourceComparison(NamedTuple):
    """Each pair that differs, with the lines of its diff."""

    differing: list[tuple[Pair, list[str]]]


def compare_sources(pairs: Iterable[Pair], other: str) -> SourceComparison:
    """Compare each pair of texts.

    `other` is the name of the second side.
    """
    return SourceComparison([(pair, _diff(pair, other)) for pair in pairs if pair.old != pair.new])


def _diff(pair: Pair, other: str) -> list[str]:
    if pair.old is None:
        return [f"Only in {other}: {pair.old_name}"]
    if pair.new is None:
        return [f"Not in {other}: {pair.old_name}"]
    return format_unified_diff(
        pair.old.split("\n"), pair.new.split("\n"), pair.old_name, pair.new_name
    )


def pair_against_files(ours: Sequence[Recorded], theirs: Sequence[Recorded]) -> Iterator[Pair]:
    """Pairs by path, or where the program moved, by the longest common ending."""
    ours, theirs = _keep_with_text(ours), _keep_with_text(theirs)
    unmatched = {file.path for file in theirs}
    by_path: dict[str, list[Recorded]] = {}
    for other in theirs:
        by_path.setdefault(other.path, []).append(other)
    own_paths = {file.path for file in ours}
    moved = _index_by_ending(other for other in theirs if other.path not in own_paths)
    is_one_to_one = len(ours) == len(theirs) == 1
    for file in ours:
        others = theirs if is_one_to_one else by_path.get(file.path) or _find_nearest(file, moved)
        for other in others:
            unmatched.discard(other.path)
            yield Pair(file.path, other.path, file.text, other.text)
        if not others:
            yield Pair(file.path, file.path, file.text, None)
    yield from (Pair(f.path, f.path, None, f.text) for f in theirs if f.path in unmatched)


def pair_against_tree(files: Sequence[Recorded], root: str) -> Iterator[Pair]:
    """Each file is looked for under `root` by the longest ending of its path that is there."""
    below = set(places.list_files_below(root)) if not os.path.isdir(root) else None
    for file in _keep_with_text(files):
        endings = _list_endings(file.path)
        found = next((e for e in endings if _is_there(root, e, below)), None)
        path = places.join(root, found or "".join(endings[-1:]))
        text = None
        if found:
            with places.explain_errors(path), places.open_binary(path) as stream:
                text = stream.read().decode(errors="replace")
        yield Pair(file.path, path, file.text, text)


def _is_there(root: str, ending: str, listed: set[str] | None) -> bool:
    return os.path.isfile(os.path.join(root, ending)) if listed is None else ending in listed


def _keep_with_text(files: Sequence[Recorded]) -> list[Recorded]:
    return list({(file.path, file.text): file for file in files if file.message.lines}.values())


def _list_endings(path: str) -> list[str]:
    """The longest first."""
    parts = split_path_parts(path)
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _index_by_ending(files: Iterable[Recorded]) -> dict[str, Recorded]:
    """For each ending of a path, the first file that has it."""
    first: dict[str, Recorded] = {}
    for file in files:
        for ending in _list_endings(file.path):
            first.setdefault(ending, file)
    return first


def _find_nearest(file: Recorded, by_ending: dict[str, Recorded]) -> list[Recorded]:
    """The one file that shares the longest ending with this, if any shares one."""
    return [by_ending[ending] for ending in _list_endings(file.path) if ending in by_ending][:1]
