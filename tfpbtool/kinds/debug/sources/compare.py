"""Pairing what ran with another run's files, or with a working tree."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfpbtool.document.editing.results import format_unified_diff
from tfpbtool.encoding.change_words import KindOfChange, name_change
from tfpbtool.errors import Trouble
from tfpbtool.files import places
from tfpbtool.kinds.debug.sources.recorded import Recorded, SourceReader, split_path_parts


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
    """Each pair that differs, with the lines of its diff, and what could not be compared."""

    differing: list[tuple[Pair, list[str]]]
    not_seen: list[str]


def compare_with_tree(ours: SourceReader, root: str) -> SourceComparison:
    """Compare what ran with the files below `root`."""
    pairs = list(pair_against_tree(list(ours), root))
    return _compare(pairs, root, ours.list_unseen(), [ours])


def compare_with_runs(ours: SourceReader, theirs: SourceReader) -> SourceComparison:
    """Compare what ran in two places. A file that one side lacks may be one that it has lost."""
    _require_other_runs(ours, theirs)
    pairs = list(pair_against_files(list(ours), list(theirs)))
    ours_unseen, theirs_unseen = ours.list_unseen(), theirs.list_unseen()
    if ours_unseen:
        pairs = [pair for pair in pairs if pair.old is not None]
    if theirs_unseen:
        pairs = [pair for pair in pairs if pair.new is not None]
    not_seen = list(dict.fromkeys(ours_unseen + theirs_unseen))
    return _compare(pairs, theirs.place, not_seen, [ours, theirs])


def _require_other_runs(ours: SourceReader, theirs: SourceReader) -> None:
    """Refuse to compare a run with itself, unless the user names one place twice.

    A project's folder stands for the dump that lies in it, but is meant as a working tree.
    """
    own = {_resolve(run.prefix) for run in ours.runs}
    is_shared = any(_resolve(run.prefix) in own for run in theirs.runs)
    if is_shared and _resolve(ours.place) != _resolve(theirs.place):
        cause = f"'{ours.place}' and '{theirs.place}' hold the very same run"
        raise Trouble(cause, "To compare it with a working tree, give that as --root DIR.")


def _resolve(place: str) -> str:
    return place.rstrip("/") if places.is_url(place) else os.path.realpath(place)


def _compare(
    pairs: Sequence[Pair], other: str, not_seen: list[str], sides: Sequence[SourceReader]
) -> SourceComparison:
    """`other` is the name of the second side."""
    differing = [(pair, _diff(pair, other)) for pair in pairs if pair.old != pair.new]
    if not (differing or not_seen):
        not_seen = [words for side in sides for words in side.list_cut_runs()]
    if not (pairs or not_seen):
        not_seen = ["no source text is recorded that could be compared"]
    return SourceComparison(differing, not_seen)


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
