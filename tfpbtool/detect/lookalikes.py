"""Files that get mistaken for ours, known by their first bytes."""

import re
from typing import NamedTuple


class Lookalike(NamedTuple):
    pattern: bytes
    encoding: str
    name: str
    remedy: str = ""


_LOOKALIKES = [
    Lookalike(
        rb"(\xef\xbb\xbf)?version https://git-lfs",
        "text",
        "a Git LFS pointer",
        "Fetch the real file with `git lfs pull`.",
    ),
    Lookalike(rb".{4}TFL3", "binary", "a TensorFlow Lite model (TFLite FlatBuffer)"),
    Lookalike(rb"\x89HDF\r\n", "binary", "an HDF5 file, such as a Keras .h5 model"),
    Lookalike(rb"PK\x03\x04", "binary", "a zip archive, such as a .keras model", "Unpack it."),
    Lookalike(rb"\x93NUMPY", "binary", "a NumPy array"),
    Lookalike(rb"\x89PNG\r\n", "binary", "a PNG image"),
    Lookalike(rb"\x7fELF", "binary", "a compiled program"),
    Lookalike(rb"\x28\xb5\x2f\xfd|\xfd7zXZ|BZh\d1AY", "binary", "compressed, but not with gzip"),
    Lookalike(rb"(?i)\s*<(!doctype html|html)", "text", "a web page", "Download the raw file."),
    Lookalike(
        rb"\n.{1,4}(\x10.{1,2})?\x1a\x04root\"",
        "binary",
        "Keras metadata (SavedMetadata)",
        "The model is the saved_model.pb beside it.",
    ),
    Lookalike(rb".{12}\t.{8}\x1a.brain\.Event:", "tfrecord", "a TensorBoard event file"),
    # An IR version, then optional producer and domain fields, then a graph in field 7.
    Lookalike(
        rb"\x08[\x01-\x20]([\x12\x1a\x22\x32][\0-\x7f][ -~]{0,127}?|\x28[\0-\x7f]){0,5}"
        rb":[\x80-\xff]{0,4}[\x01-\x7f]\n[\x80-\xff]{0,4}[\x01-\x7f][\n\x12]",
        "binary",
        "an ONNX model",
    ),
]
_TEXT_LOOKALIKES = [
    Lookalike(
        rb"(\s*#[^\n]*\n)*(---\s|\w+:\s*\n +(- |\w+:\s))", "text", "YAML", "Convert it to JSON."
    ),
    Lookalike(rb"(\s*#[^\n]*\n)*\s*item\s*:?\s*\{", "text", "an object-detection label map"),
    Lookalike(
        rb'\s*\{.{0,2000}?"(traceEvents|displayTimeUnit)"\s*:(?!\s*\[\s*\{[^{}]*"(device|resource)Id)'
        rb'|\s*\[\s*\{.{0,500}?"ph"\s*:',
        "json",
        "Chrome trace JSON",
        "Open it in Perfetto, or use the .xplane.pb beside it.",
    ),
]
MANGLED = Lookalike(
    b"",
    "binary",
    "a binary file that a text conversion destroyed: its bytes were replaced by U+FFFD",
    "It cannot be repaired. Copy the original again, in binary mode.",
)


def by_first_bytes(head: bytes, text: str | None) -> Lookalike | None:
    for candidates, start in ((_LOOKALIKES, head), (_TEXT_LOOKALIKES, (text or "").encode())):
        for lookalike in candidates:
            if re.match(lookalike.pattern, start, re.S):
                return lookalike
    return None


def mangled(head: bytes) -> Lookalike | None:
    """Decoding binary as text leaves U+FFFD in place of nearly every byte above 127."""
    replaced = head.count("\ufffd".encode())
    invalid = head.decode(errors="replace").count("\ufffd") - replaced
    return MANGLED if replaced and invalid <= 1 else None
