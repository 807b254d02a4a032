"""Text that knows where it came from, through any number of layers of quoting."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from tfpbtool.encoding.text.spans import check_depth
from tfpbtool.errors import MAX_DEPTH, OverLimit, Refused
from tfpbtool.kinds.cluster.cluster import as_written, mark_unknown_text

# Names that each hold the one before twice would otherwise fill the memory.
_MAX_CHARACTERS = 1 << 25
_TEMPLATE = r"\$?\{\{[^{}\n]*\}\}|\{%[^%\n]*%\}"
_PROSE = r"""(?m)^[ \t]*(?:(?:#(?!SBATCH|PBS|BSUB)|//|REM ).*|[rRuU]?("{3}|'{3})(?s:.*?)\1)"""


def explain_too_deep() -> OverLimit:
    return OverLimit(f"nested more than {MAX_DEPTH} levels deep, which is the limit")


def refuse_deep_brackets(text: str) -> None:
    """Raise OverLimit if brackets nest too deeply.

    For a text that its parser rejects, since a parser calls its own limit a syntax error.
    """
    try:
        check_depth(text, "[{(", "]})")
    except OverLimit as error:
        raise explain_too_deep() from error


class Quoting(NamedTuple):
    """How text is written at some place, and the quotes that open and close such a place."""

    escape: Callable[[str], str] = str
    opener: str = ""
    closer: str = ""


VERBATIM = Quoting()


class TracedPiece(NamedTuple):
    """The `text` that the parent's characters from `start` to `end` stand for."""

    text: str
    start: int
    end: int
    quoting: Quoting = VERBATIM
    is_computed: bool = False  # from a name or an expression, and so not to be edited here
    binding: "Traced | None" = None  # where a name's value is written, if it may be edited there

    @property
    def is_verbatim(self) -> bool:
        return not self.is_computed and len(self.text) == self.end - self.start


class Patch(NamedTuple):
    """New text for the characters from `start` to `end`."""

    start: int
    end: int
    text: str


class Traced:
    """A text made of pieces of its `parent`. One without a parent is the file."""

    def __init__(self, parent: "Traced | None", pieces: Iterable[TracedPiece]) -> None:
        self.parent = parent
        self.pieces = list(pieces)
        if parent and sum(len(piece.text) for piece in self.pieces) > parent.limit:
            raise OverLimit("its names expand to more text than any cluster has")
        self.text = "".join(piece.text for piece in self.pieces)

    @classmethod
    def of_file(cls, text: str) -> "Traced":
        """The file's text, with LF for CRLF."""
        file = cls(None, [TracedPiece(text, 0, len(text))])
        if "\r\n" not in text:
            return file
        return file.decode(r"\r\n", lambda _: "\n", Quoting(lambda new: new.replace("\n", "\r\n")))

    @property
    def limit(self) -> int:
        return self.parent.limit if self.parent else _MAX_CHARACTERS + 8 * len(self.text)

    def make_piece(self, start: int, end: int, quoting: Quoting = VERBATIM) -> TracedPiece:
        return TracedPiece(self.text[start:end], start, end, quoting)

    def cut_part(self, start: int, end: int, quoting: Quoting = VERBATIM) -> "Traced":
        return Traced(self, [self.make_piece(start, end, quoting)])

    def decode(
        self,
        pattern: str,
        decode: Callable[[str], str],
        quoting: Quoting = VERBATIM,
        is_computed: bool = False,
    ) -> "Traced":
        """The text with each match of `pattern` replaced by what it stands for."""
        pieces = []
        done = 0
        for match in re.finditer(pattern, self.text):
            meaning = decode(match[0])
            if meaning != match[0]:
                pieces.append(self.make_piece(done, match.start(), quoting))
                pieces.append(TracedPiece(meaning, *match.span(), quoting, is_computed))
                done = match.end()
        return Traced(self, [*pieces, self.make_piece(done, len(self.text), quoting)])

    def mark_unknown(self, pattern: str = _TEMPLATE) -> "Traced":
        """The text with each match marked as unknown: by default, the fields of a template."""
        return self.decode(pattern, mark_unknown_text, is_computed=True)

    def drop_prose(self) -> "Traced":
        """The text without its docstrings and its lines of comment."""
        return self.decode(_PROSE, lambda _: "")

    def undouble_dollars(self) -> "Traced":
        """Turn each `$$` into a plain dollar, as make and compose do."""
        return self.decode(r"\$\$", lambda _: "$", Quoting(lambda new: new.replace("$", "$$")))

    @cached_property
    def _starts(self) -> list[int]:
        return list(accumulate((len(piece.text) for piece in self.pieces), initial=0))

    def _number_at(self, index: int) -> int:
        """Which piece holds a character. The last one stands for the end."""
        return min(bisect_right(self._starts, index), len(self.pieces)) - 1

    def find_offset(self, index: int) -> int:
        """Where a character is in the file."""
        if self.parent is None:
            return index
        number = self._number_at(index)
        piece, inside = self.pieces[number], index - self._starts[number]
        if piece.binding:
            return piece.binding.find_offset(inside)
        return self.parent.find_offset(piece.start + inside if piece.is_verbatim else piece.start)

    def map_to_file(self, patch: Patch) -> Patch:
        """The change to the file that makes this change to the text."""
        if self.parent is None:
            return patch
        first, last = self._find_pieces_under(patch)
        head, tail = self.pieces[first], self.pieces[last]
        start, end = patch.start - self._starts[first], patch.end - self._starts[last]
        if first == last and head.binding:
            return head.binding.map_to_file(Patch(start, end, patch.text))
        before = "" if head.is_verbatim else head.text[:start]
        after = "" if tail.is_verbatim else tail.text[end:]
        text = before + patch.text + after
        for piece in self.pieces[first : last + 1]:
            if piece.is_computed and text:
                source = as_written(self.parent.text[piece.start : piece.end])
                cause = f"the edit would change what comes from {source[:80]}"
                raise Refused(cause, "Change that in an editor.")
        text = head.quoting.escape(text)
        if head.quoting.opener != tail.quoting.opener:
            text += head.quoting.closer + tail.quoting.opener
        start = head.start + start if head.is_verbatim else head.start
        end = tail.start + end if tail.is_verbatim else tail.end
        return self.parent.map_to_file(Patch(start, end, text))

    def _find_pieces_under(self, patch: Patch) -> tuple[int, int]:
        """The first and the last. An insertion goes with the piece before it, if it can."""
        following = self._number_at(patch.start)
        preceding = self._number_at(max(patch.end - 1, 0))
        if patch.start < patch.end:
            return following, preceding
        piece = self.pieces[preceding]
        # What comes after a name's whole list or dict is no part of that.
        is_whole = piece.text[:1] + piece.text[-1:] in ("[]", "{}", "()")
        is_closed = piece.is_computed and (is_whole or not piece.binding)
        number = following if is_closed else preceding
        return number, number
