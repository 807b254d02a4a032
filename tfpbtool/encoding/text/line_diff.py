"""A unified diff, in time that grows with the number of lines. difflib's grows with its square.

So difflib gets only short stretches. A long one is cut at its *anchors*: the rarest of the lines
that both sides have equally often. Where there are none, difflib moves along it in a window.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import Match, SequenceMatcher

from tfpbtool.encoding.delta import find_longest_rise

_SHORT_FILE = 2000  # lines
_WINDOW = 100
_MAX_CUTS = 8  # within each other


def format_hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[str]:
    """The lines of a unified diff that come after the two names."""
    is_short = max(len(old), len(new)) <= _SHORT_FILE
    matcher = SequenceMatcher(None, old, new) if is_short else _LongMatcher(old, new)
    for group in matcher.get_grouped_opcodes():
        first, last = group[0], group[-1]
        yield f"@@ -{_format_range(first[1], last[2])} +{_format_range(first[3], last[4])} @@"
        for kind, old_start, old_end, new_start, new_end in group:
            if kind == "equal":
                yield from (" " + line for line in old[old_start:old_end])
            else:
                yield from ("-" + line for line in old[old_start:old_end])
                yield from ("+" + line for line in new[new_start:new_end])


def _format_range(start: int, end: int) -> str:
    if end - start == 1:
        return str(end)
    return f"{start + 1 if end > start else start},{end - start}"


class _LongMatcher(SequenceMatcher[str]):
    """Finds the matches in its own way, and leaves it to difflib to group them."""

    def __init__(self, old: Sequence[str], new: Sequence[str]) -> None:
        super().__init__()
        self._old, self._new = old, new
        self._found = [Match(0, 0, 0)]

    def get_matching_blocks(self) -> list[Match]:
        self._match(0, len(self._old), 0, len(self._new), _MAX_CUTS)
        return [*self._found, Match(len(self._old), len(self._new), 0)]

    def _keep(self, i: int, j: int, size: int) -> None:
        last = self._found[-1]
        if (last.a + last.size, last.b + last.size) == (i, j):
            self._found[-1] = Match(last.a, last.b, last.size + size)
        elif size:
            self._found.append(Match(i, j, size))

    def _match(self, i: int, old_end: int, j: int, new_end: int, cuts: int) -> None:
        """Match the old lines from `i` with the new ones from `j`."""
        old, new = self._old, self._new
        shorter = min(old_end - i, new_end - j)
        head = next((n for n in range(shorter) if old[i + n] != new[j + n]), shorter)
        rest = shorter - head
        tail = next((n for n in range(rest) if old[old_end + ~n] != new[new_end + ~n]), rest)
        self._keep(i, j, head)
        if tail < rest:
            self._match_middle(i + head, old_end - tail, j + head, new_end - tail, cuts)
        self._keep(old_end - tail, new_end - tail, tail)

    def _match_middle(self, i: int, old_end: int, j: int, new_end: int, cuts: int) -> None:
        anchors = []
        if cuts and max(old_end - i, new_end - j) > _WINDOW:
            anchors = _find_anchors(self._old, self._new, range(i, old_end), range(j, new_end))
        if not anchors:
            self._match_in_windows(i, old_end, j, new_end)
            return
        for old_anchor, new_anchor in anchors:
            self._match(i, old_anchor, j, new_anchor, cuts - 1)
            self._keep(old_anchor, new_anchor, 1)
            i, j = old_anchor + 1, new_anchor + 1
        self._match(i, old_end, j, new_end, cuts - 1)

    def _match_in_windows(self, i: int, old_end: int, j: int, new_end: int) -> None:
        while i < old_end and j < new_end:
            old = self._old[i : min(i + _WINDOW, old_end)]
            new = self._new[j : min(j + _WINDOW, new_end)]
            *blocks, end = SequenceMatcher(None, old, new).get_matching_blocks()
            for block in blocks:
                self._keep(i + block.a, j + block.b, block.size)
            last = blocks[-1] if blocks else end
            i, j = i + last.a + last.size, j + last.b + last.size


def _find_anchors(
    old: Sequence[str], new: Sequence[str], old_range: range, new_range: range
) -> list[tuple[int, int]]:
    """Pairs of indices of equal lines, rising on both sides."""
    old_counts = Counter(old[old_range.start : old_range.stop])
    new_counts = Counter(new[new_range.start : new_range.stop])
    even = {line: count for line, count in old_counts.items() if new_counts[line] == count}
    rarest = min(even.values(), default=0)
    places: dict[str, list[int]] = {line: [] for line, count in even.items() if count == rarest}
    for j in reversed(new_range):
        if new[j] in places:
            places[new[j]].append(j)
    return find_longest_rise([(i, places[old[i]].pop()) for i in old_range if old[i] in places])
