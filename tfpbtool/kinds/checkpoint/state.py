"""Whether a `checkpoint` state file leads TensorFlow to its latest checkpoint.

Where it does not, `tf.train.latest_checkpoint` gives None, and a restart begins from nothing.
"""

import os
from collections.abc import Iterator

from google.protobuf import text_format

from tfpbtool.document.document import Document
from tfpbtool.errors import warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint import names
from tfpbtool.kinds.checkpoint.checkpoint import find_index
from tfpbtool.schema.generated.checkpoint_state_pb2 import CheckpointState
from tfpbtool.schema.reflect import as_type


def find_faults(state: Document) -> Iterator[str]:
    if state.source.plain_name != names.STATE_NAME:
        return  # TensorFlow looks for it under another name only when told to, and where
    latest, place = _get_latest(state), state.source.place
    if fault := _parse_as_tensorflow_does(state.source.read()):
        yield f"TensorFlow cannot parse it: {fault}"
    elif not latest:
        yield "it names no latest checkpoint"
    elif index := find_index(latest, place):
        if not _is_found_as_written(latest, place):
            warn(
                f"{state.name}: tf.train.latest_checkpoint will look for {latest}, and miss "
                f"{places.show_location(index)}. Put the bare name in the state file."
            )
    elif not any(find_unseen(state)):
        yield f"its latest checkpoint is missing: there is no {latest}{names.INDEX_SUFFIX}"


def find_unseen(state: Document) -> Iterator[str]:
    latest, place = _get_latest(state), state.source.place
    if not latest or find_index(latest, place):
        return
    name = places.get_base_name(latest)
    is_here = places.show_location(names.locate_beside(place, name)) == latest
    if state.source.plain_name != names.STATE_NAME or (places.is_url(latest) and not is_here):
        yield f"its latest checkpoint, {latest}, lies elsewhere and was not checked"
    elif name and _is_v1_checkpoint(names.locate_beside(place, name)):
        yield f"its latest checkpoint, {latest}, has the old V1 format and was not checked"


def _is_v1_checkpoint(place: str) -> bool:
    if not places.exists(place) or places.is_directory(place):
        return False
    source = Source(place)
    return names.is_table(source) and not names.is_index(source)


def _get_latest(state: Document) -> str:
    return as_type(state.message, CheckpointState).model_checkpoint_path


def _parse_as_tensorflow_does(content: bytes) -> str | None:
    """Give the fault that protobuf's Python parser finds, which takes less than ours does."""
    if content.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        return "it begins with a byte order mark; save it as plain UTF-8"
    try:
        text_format.Merge(content.decode(), CheckpointState())
    except UnicodeDecodeError:
        return "it is not UTF-8"
    except text_format.ParseError as error:
        return str(error)
    return None


def _is_found_as_written(prefix: str, state_file: str) -> bool:
    folder = places.get_parent(state_file)
    if places.is_url(prefix):
        return places.get_parent(prefix) == places.show_location(folder)
    if places.is_url(state_file):
        return os.path.normpath(prefix) == os.path.basename(prefix)
    return os.path.exists(os.path.join(folder, prefix + names.INDEX_SUFFIX))
