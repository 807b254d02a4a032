"""A stretch of a file that cannot be read."""

from typing import NamedTuple


class Damage(NamedTuple):
    """A stretch of a file that cannot be read.

    `length` bytes from `offset`, which held `records` records as far as that can be told.
    """

    offset: int
    length: int
    fault: str
    records: int = 1
    is_cut: bool = False  # the data ends before its stated length
    payload: bytes | None = None  # of a record that is whole, but not of the file's type
    rescued: bytes | None = None  # the payload, where only the framing around it is damaged
    may_hide_data: bool = False  # in compressed bytes, of which another tool could make more

    def __str__(self) -> str:
        return f"byte {self.offset}: {self.fault}"
