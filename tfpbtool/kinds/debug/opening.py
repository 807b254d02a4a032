"""Opening what the debugger commands take: a dump, one file of it, or a bare message."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING

from tfpbtool.document.document import Document
from tfpbtool.document.kind import AnyFileType
from tfpbtool.document.loading import Loader
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.errors import Refused, Unreadable
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.debug.kind import DEBUG_EVENT, DebugKind
from tfpbtool.kinds.debug.runs import Run, find_runs, is_dump

if TYPE_CHECKING:
    from tfpbtool.document.editing.editor import Edit, Editor


def open_runs(loader: Loader, place: str, run_text: str | None) -> list[Run]:
    """The chosen runs. A dump has one type and encoding, so --type and --from can only agree."""
    held = [file_type.name for file_type in DebugKind.types]
    is_other_type = loader.wanted is not None and loader.wanted.name not in held
    if is_other_type or loader.encoding not in (None, TFRECORD):
        cause = "a dump holds DebugEvent records as tfrecord"
        raise Unreadable(cause, "Leave out --type and --from.", place)
    return find_runs(place, run_text)


def open_message(
    loader: Loader, bare_type: AnyFileType, source: Source, editing: bool = False
) -> Document:
    """A bare message of this type, or DebugEvents that hold such."""
    return loader.load(
        source, [bare_type.name, DEBUG_EVENT.name], bare_type.name if editing else None
    )


@contextmanager
def editing_runs(
    editor: "Editor", place: str, run_text: str | None, suffix: str, bare_type: AnyFileType
) -> Iterator[list[tuple[str | None, "Edit"]]]:
    """An edit of the file with this suffix in each chosen run, with the run's name."""
    run_names: dict[str, str | None] = {place: None}
    if is_dump(place):
        runs = open_runs(editor.loader, place, run_text)
        run_names = {run.files[suffix].place: run.name for run in runs if suffix in run.files}
        if not run_names:
            raise Refused(f"the run has no .{suffix} file", file=place)
        if not places.is_directory(place):
            place = next(iter(run_names))
    opener = partial(open_message, editor.loader, bare_type, editing=True)
    with editor.edit_files(place, list(run_names), opener) as edits:
        yield list(zip(run_names.values(), edits, strict=True))
