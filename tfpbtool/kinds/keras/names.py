"""The names and first bytes by which Keras's files are known."""

import re
from collections.abc import Sequence

from tfpbtool.document.detection.result import SomethingElse
from tfpbtool.errors import Unreadable
from tfpbtool.files import places
from tfpbtool.kinds.weights.foreign import PYTORCH, refuse_lookalike

HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
ZIP_MAGIC = b"PK\x03\x04"

# What a `.keras` archive or folder holds.
CONFIG = "config.json"
METADATA = "metadata.json"
WEIGHTS = "model.weights.h5"
ASSETS = "assets"

MODEL_SUFFIX = ".keras"
WEIGHTS_SUFFIX = ".weights.h5"
MAP_SUFFIX = ".weights.json"
_SUFFIXES = (MODEL_SUFFIX, MAP_SUFFIX, ".h5", ".hdf5")
SHARD_NAME = re.compile(r"(.*)_\d{5}\.weights\.h5", re.S)

# The code of a file that may well be sound, and that is not read.
UNSUPPORTED = "unsupported"


def has_keras_suffix(file: str) -> bool:
    """macOS leaves a `._` file with the same suffix beside each that it copies."""
    name = places.get_base_name(file).lower()
    return name.endswith(_SUFFIXES) and not name.startswith("._")


def begins_as_archive(head: bytes) -> bool:
    """Whether this is a zip archive whose first member is the one that Keras writes first."""
    return re.match(rb"PK\x03\x04.{26}metadata\.json.*keras_version", head, re.S) is not None


def require_content(head: bytes, magic: bytes) -> None:
    """Raise Unreadable, saying what a file is instead, unless it begins with `magic`."""
    if not head:
        raise Unreadable("the file is empty")
    if magic and head.startswith(magic):
        return
    refuse_lookalike(head)
    if magic:
        raise SomethingElse("neither HDF5 nor a zip archive, as Keras's files are")


def explain_other_archive(members: Sequence[str]) -> Unreadable:
    """The error for a zip archive that lacks Keras's weights."""
    if "model.weights.npz" in members:
        return Unreadable("its weights are pickled in an .npz, which is not read", code=UNSUPPORTED)
    if any(member.endswith("/data.pkl") for member in members):
        return SomethingElse(PYTORCH.name)
    return SomethingElse(f"a zip archive without Keras's {WEIGHTS}")
