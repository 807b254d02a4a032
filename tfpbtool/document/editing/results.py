"""Where the user wants a result, and what an edit has written or has to show."""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from tfpbtool.encoding.encodings import GENERAL_ENCODINGS, Encoding
from tfpbtool.errors import Refused
from tfpbtool.files import places
from tfpbtool.files.compression import Compression, split_suffix
from tfpbtool.files.source import Source

if TYPE_CHECKING:
    from tfpbtool.message.differences import Difference

COMPRESSIONS = {"gzip": Compression.GZIP, "zlib": Compression.ZLIB, "none": None}
ENCODING_SUFFIXES = {suffix for encoding in GENERAL_ENCODINGS for suffix in encoding.suffixes}

_STANDARD_OUTPUT = (None, "-", "/dev/stdout", "/dev/fd/1")
_MAX_PREVIEW_LINE = 400  # characters; a longer value is a tensor, which nobody reads
# Suffixes by which people and programs expect another format than any of ours.
_FOREIGN_SUFFIXES = """
    .csv .tsv .xls .xlsx .parquet .arrow .feather .avro .orc .sqlite .db
    .tflite .onnx .h5 .hdf5 .keras .pt .pth .safetensors .gguf .mlmodel .index
    .npy .npz .pkl .pickle .joblib .mat .ndjson
    .txt .yaml .yml .toml .xml .html .md .pdf .dot .svg .png .jpg .jpeg
    .zip .tar .tgz .7z .bz2 .xz .zst .lz4 .snappy
"""


class Destination(NamedTuple):
    """-o, -i, --dry-run, --to, --allow-loss and --compression, a key of `COMPRESSIONS`.

    With none of the first three, the result goes to standard output.
    """

    output: str | None = None
    in_place: bool = False
    dry_run: bool = False
    encoding: Encoding | None = None
    allow_loss: bool = False
    compression_name: str | None = None

    @property
    def output_path(self) -> str | None:
        """What -o names, unless that is standard output."""
        return None if self.output in _STANDARD_OUTPUT else self.output

    def choose_compression(self, file: "EncodedFile | None" = None) -> Compression | None:
        """Give the result's compression: by --compression, by the name of -o, or as the input's.

        TensorFlow is told a data set's compression, and does not go by names. So a file whose name
        does not mention it stays compressed, while leaving `.gz` off a name means to inflate.
        """
        if self.compression_name:
            return COMPRESSIONS[self.compression_name]
        named = split_suffix(self.output_path or "")[1]
        if file is None or not (self.in_place or self.output_path):
            return named
        stored = file.source.compression
        if self.in_place:
            return stored
        is_named_alike = named == split_suffix(places.get_base_name(file.source.place))[1]
        return stored if stored and is_named_alike and not file.is_converted else named

    def require_fitting_name(self, content: str, allowed: Collection[str], remedy: str) -> None:
        """Refuse an -o whose suffix promises another format than `content`, unless `allowed`."""
        suffix = get_suffix(self.output_path or "")
        promises_format = suffix in {*_FOREIGN_SUFFIXES.split(), *ENCODING_SUFFIXES} - {".bin"}
        if promises_format and suffix not in allowed:
            cause = f"the result would be {content}, which is no {suffix} file"
            raise Refused(cause, remedy, self.output_path or "")


def get_suffix(name: str) -> str:
    """Give a name's suffix in lower case, or of a compressed file, the one before that."""
    return os.path.splitext(split_suffix(name)[0])[1]


class Preview(NamedTuple):
    """A change to the file `name`, as the lines of a diff. There are none if no field changes."""

    name: str
    lines: list[str]

    @classmethod
    def by_line(cls, name: str, old: str, new: str) -> "Preview":
        return cls(name, format_unified_diff(old.splitlines(), new.splitlines(), name, name))

    @classmethod
    def by_field(cls, name: str, found: Iterable["Difference"]) -> "Preview":
        from tfpbtool.message.differences import format_diff_lines

        lines = [_shorten(line) for line in format_diff_lines(found)]
        return cls(name, [f"--- {name}", f"+++ {name}", *lines] if lines else [])


def format_unified_diff(
    old: Sequence[str], new: Sequence[str], old_name: str, new_name: str
) -> list[str]:
    """Give the lines of `diff -u`, without their ends."""
    from tfpbtool.encoding.text.line_diff import format_hunks

    lines = list(format_hunks(old, new))
    return [f"--- {old_name}", f"+++ {new_name}", *lines] if lines else []


def _shorten(line: str) -> str:
    return line if len(line) < _MAX_PREVIEW_LINE else line[:_MAX_PREVIEW_LINE] + "…"


class StdoutContent(NamedTuple):
    """Content for standard output or -o, and what to show instead where it cannot be printed."""

    chunks: Iterable[bytes]
    is_binary: bool
    preview: Callable[[], Preview] | None = None


class EncodedFile(NamedTuple):
    """The new content of one input. Chunks may be made as they are taken, and may then raise."""

    source: Source
    chunks: Iterable[bytes]
    encoding: Encoding
    preview: Callable[[], Preview] | None
    is_unchanged: Callable[[], bool]
    type_name: str | None = None
    is_converted: bool = False  # `encoding` is not the input's
    # Where the input allows just this one result, this gives the chunks once more, so that an
    # earlier result can be told from another file of its name.
    remake: Callable[[], Iterable[bytes]] | None = None


@dataclass
class Outcome:
    """The names of the files that were written or left as they were, and what is to be printed."""

    saved: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    previews: list[Preview] = field(default_factory=list)
    printouts: list[StdoutContent] = field(default_factory=list)
