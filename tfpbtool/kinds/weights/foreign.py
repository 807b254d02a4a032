"""Files that are found where weights should be, and are something else."""

import re

from tfpbtool.document.detection.result import SomethingElse, find_lookalike
from tfpbtool.document.kind import Catalog, Lookalike
from tfpbtool.document.sample import Sample
from tfpbtool.encoding.encodings import BINARY
from tfpbtool.files.source import Source

HEAD_BYTES = 128  # enough to tell what a file is, up to the name of an archive's first member
# An archive's first member, or the magic number that `torch.save` used to pickle first.
PYTORCH = Lookalike(
    rb"PK\x03\x04.{26}[^\0]*/data\.pkl|\x80\x02\x8a\x0al\xfc\x9cF", BINARY, "a PyTorch checkpoint"
)


def identify_foreign(head: bytes) -> Lookalike | None:
    """What a file is by its first bytes, if that is a format of no kind's, such as a web page."""
    if re.match(PYTORCH.pattern, head, re.S):
        return PYTORCH
    return find_lookalike(Sample(Source("", head)), Catalog([]))


def refuse_lookalike(content: bytes) -> None:
    """Raise Unreadable, saying what a file is, if `identify_foreign` knows."""
    if other := identify_foreign(content[:HEAD_BYTES]):
        raise SomethingElse(other.name, other.remedy)
