"""What detection answers, and its words for a file that is something else or of no known type."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from tfpbtool.document.document import Document
from tfpbtool.document.kind import AnyFileType, Candidate, Catalog, Lookalike
from tfpbtool.document.sample import Sample
from tfpbtool.encoding import charset
from tfpbtool.encoding.binary import wire
from tfpbtool.encoding.encodings import BINARY, JSON, TEXT, Encoding
from tfpbtool.encoding.json.literal import from_json
from tfpbtool.errors import Position, Unreadable, listing
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor

_LFS_POINTER = Lookalike(
    rb"(\xef\xbb\xbf)?version https://git-lfs",
    TEXT,
    "a Git LFS pointer",
    "Fetch the real file with `git lfs pull`.",
)
_WEB_PAGE = Lookalike(
    rb"(?i)\s*<(!doctype html|html)", TEXT, "a web page", "Download the raw file."
)
_GENERAL = [
    _LFS_POINTER,
    Lookalike(rb"\x89HDF\r\n", BINARY, "an HDF5 file, such as a Keras .h5 model"),
    Lookalike(rb"PK\x03\x04", BINARY, "a zip archive, such as a .keras model", "Unpack it."),
    Lookalike(rb"\x93NUMPY", BINARY, "a NumPy array"),
    Lookalike(rb"\x89PNG\r\n", BINARY, "a PNG image"),
    Lookalike(rb"\x7fELF", BINARY, "a compiled program"),
    Lookalike(rb"\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY", BINARY, "compressed, but not with gzip"),
    _WEB_PAGE,
    Lookalike(
        rb"(\s*#[^\n]*\n)*(---\s|\w+:\s*\n +(- |\w+:\s))",
        TEXT,
        "YAML",
        "Convert it to JSON.",
        in_any_charset=True,
    ),
]
MANGLED = Lookalike(
    b"",
    BINARY,
    "a binary file that a text conversion destroyed: its bytes were replaced by U+FFFD",
    "It cannot be repaired. Copy the original again, in binary mode.",
)

_CHOOSE = "Name the type with --type."
_SCHEMA = "For a type of your own, use --schema."
_RAW = "Give its schema with --schema, or decode it without one with `tfpbtool show --raw`."


def find_lookalike(sample: Sample, catalog: Catalog) -> Lookalike | None:
    """What the file is, if it starts like something else."""
    for kind in catalog.kinds:
        if recognised := kind.recognise(sample.source):
            return recognised
    text = (sample.text or "").encode()
    for lookalike in chain(_GENERAL, *(kind.lookalikes for kind in catalog.kinds)):
        start = text if lookalike.in_any_charset else sample.head
        if start and re.match(lookalike.pattern, start, re.S):
            return lookalike
    return None


def find_stand_in(head: bytes) -> str | None:
    """Name what a failed copy or download has left in place of a file that starts so, if any."""
    if head and not head.strip(b"\0"):
        return "only zeros"
    for lookalike in (_LFS_POINTER, _WEB_PAGE):
        if re.match(lookalike.pattern, head):
            return lookalike.name
    return MANGLED.name if b"\0" in head and is_mangled(head) else None


def is_mangled(head: bytes) -> bool:
    """Whether binary was decoded as text, which leaves U+FFFD for nearly every byte above 127."""
    replaced = head.count("\ufffd".encode())
    invalid = head.decode(errors="replace").count("\ufffd") - replaced
    return replaced > 0 and invalid <= 1


class SomethingElse(Unreadable):
    """The file is known to be `what`, which is not what is needed."""

    def __init__(self, what: str, remedy: str = "") -> None:
        super().__init__(f"this is {what}", remedy)
        self.what = what


class Detection(NamedTuple):
    """A file's type and encoding, as far as they could be found.

    `fault` says why there is no document, or what is wrong with the one that there is.
    """

    document: Document | None
    encoding: Encoding
    fault: Unreadable | None = None
    candidates: Sequence[str] = ()
    is_foreign: bool = False  # the file may well be whole, but it is something else

    @classmethod
    def of(cls, candidate: Candidate) -> "Detection":
        # Names that the type lacks may be those of a newer schema, or of another type.
        may_be_whole = candidate.fault is not None and not candidate.is_clean
        return cls(
            candidate.document, candidate.document.encoding, candidate.fault, (), may_be_whole
        )

    @property
    def are_records_unknown(self) -> bool:
        """Whether this is a binary record stream, of which no more is known than that."""
        is_binary_stream = self.encoding.is_stream and self.encoding.is_binary
        return is_binary_stream and self.document is None

    @property
    def note(self) -> str | None:
        """The fault in short, for a list of files."""
        if isinstance(self.fault, SomethingElse):
            return self.fault.what
        return self.fault.cause if self.fault else None


def require_forced_type(detection: Detection, forced_type: Descriptor) -> Detection:
    """The identity if it has the type that the user named, and otherwise the error for that."""
    document, fault = detection.document, detection.fault
    if document and document.descriptor == forced_type:
        return detection
    if isinstance(fault, SomethingElse):
        fault.remedy = (
            f"{fault.remedy} To read it as a {forced_type.name} all the same, add --from."
        )
        return detection
    candidates = detection.candidates
    if document and not fault:
        name = document.descriptor.full_name
        fault = SomethingElse(f"a {name}, not a {forced_type.full_name}", f"Try --type {name}.")
        candidates = [name]
    else:
        reason = f" ({fault.cause})" if fault else ""
        fault = SomethingElse(f"not a {forced_type.full_name}{reason}", "Check --type and --from.")
    return Detection(None, detection.encoding, fault, candidates, is_foreign=True)


def describe_lookalike(lookalike: Lookalike) -> Detection:
    fault = SomethingElse(lookalike.name, lookalike.remedy)
    return Detection(None, lookalike.encoding, fault, is_foreign=lookalike is not MANGLED)


def describe_ambiguous(types: list[str], encoding: Encoding) -> Detection:
    fault = Unreadable(f"the content fits several types: {listing(types)}", _CHOOSE)
    return Detection(None, encoding, fault, types)


def describe_empty(
    source: Source,
    catalog: Catalog,
    named: Sequence[AnyFileType],
    forced_type: Descriptor | None,
    encoding: Encoding | None,
) -> Detection:
    """Zero bytes are a stream without records, or with --type, a default message."""
    for file_type in named:
        if file_type.encoding and file_type.encoding.is_stream:
            forced_type = forced_type or file_type.descriptor
            encoding = encoding or file_type.encoding
    encoding = encoding or catalog.find_encoding_by_suffix(source.plain_name) or BINARY
    if forced_type:
        return Detection(Document(source, forced_type, encoding), encoding)
    remedy = "To read it as a default message, name the type with --type."
    return Detection(None, encoding, Unreadable("the file is empty", remedy), is_foreign=True)


def describe_unknown_file(sample: Sample, encoding: Encoding) -> Detection:
    """What can still be said of a file that no type fits. `encoding` is its likeliest."""
    if encoding.is_stream:
        fault = Unreadable("records of an unknown type", _RAW)
        return Detection(None, encoding, fault, is_foreign=True)
    if encoding == JSON:
        return _describe_unknown_json(sample)
    if sample.text is None or encoding == BINARY:
        return _describe_unknown_binary(sample)
    start = Position(line=1, column=1)
    if re.match(r"\s*\[\s*\{", sample.text):
        fault = Unreadable("a JSON array", "Put one object on each line.", position=start)
        return Detection(None, JSON, fault, is_foreign=True)
    fault = Unreadable("text, but not a known message or cluster", _SCHEMA, position=start)
    return Detection(None, TEXT, fault, is_foreign=True)


def _describe_unknown_json(sample: Sample) -> Detection:
    try:
        if not sample.is_too_big_to_try:
            from_json(charset.decode(sample.source.read()))
    except Unreadable as mistake:
        return Detection(None, JSON, mistake, is_foreign=True)
    return Detection(None, JSON, Unreadable("JSON, but of no known type", _CHOOSE), is_foreign=True)


def _describe_unknown_binary(sample: Sample) -> Detection:
    error = wire.find_first_fault(sample.head if sample.is_too_big_to_try else sample.source.read())
    if sample.is_too_big_to_try and (error is None or error.is_cut):
        fault = Unreadable("of an unknown kind, which may be a protobuf message", _RAW)
        return Detection(None, BINARY, fault, is_foreign=True)
    if error:
        cause = f"of an unknown kind: not a whole protobuf message ({error.cause})"
        fault = Unreadable(cause, "If it is a damaged one, name its type with --type.")
        return Detection(None, BINARY, fault, is_foreign=True)
    fault = Unreadable("a protobuf message of an unknown type", _RAW)
    return Detection(None, BINARY, fault, is_foreign=True)
