"""Making a SourceFile, and changing a recorded one."""

import codecs
import socket
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from tfpbtool.document.editing.editor import Editor
from tfpbtool.encoding import charset
from tfpbtool.errors import Refused, Unreadable, about, require_one
from tfpbtool.files.source import Source
from tfpbtool.kinds.debug.runs import edit_runs
from tfpbtool.kinds.debug.sources.recorded import Recorded, find_in_events, find_named
from tfpbtool.kinds.debug.types import SOURCE_FILE
from tfpbtool.message.values import require_valid_string, set_strings
from tfpbtool.schema.generated.debug_event_pb2 import SourceFile
from tfpbtool.schema.reflect import as_type


def pack(editor: Editor, source: Source, labels: Mapping[str, str | None]) -> None:
    """Make a SourceFile of a text file, as TensorFlow would. `labels` replace its path and host."""
    with about(source.name), editor.create_message(SOURCE_FILE.descriptor) as edit:
        data = source.read()
        text = charset.decode_exactly(data)
        if "\0" in text:
            raise Unreadable("this is not a text file")
        if data.startswith(codecs.BOM_UTF8):  # which TensorFlow records too
            text = "\ufeff" + text
        message = as_type(edit.message, SourceFile)
        set_strings(message, {"file_path": source.name, "host_name": socket.gethostname()})
        set_strings(message, labels)
        message.lines.extend(text.split("\n"))


@contextmanager
def edit_sources(
    editor: Editor, place: str, name: str | None, run_text: str | None, allow_all: bool
) -> Iterator[list[Recorded]]:
    """An edit of the recorded files that `name` picks."""
    with edit_runs(editor, place, run_text, "source_files", SOURCE_FILE) as edits:
        files = [file for run, edit in edits for file in find_in_events(run, enumerate(edit.draft))]
        chosen = find_named(files, name)
        require_one(list(map(str, chosen)), "file", allow_all, "NAME and --run")
        yield chosen


def change_lines(
    file: Recorded, clear: bool, replaced: Iterable[tuple[int, str]], appended: Iterable[str]
) -> None:
    lines = file.message.lines
    if clear:
        del lines[:]
    for number, text in replaced:
        if not 1 <= number <= len(lines):
            raise Refused(f"there is no line {number}: {file.path} has lines 1 to {len(lines)}")
        if "\n" in text:
            raise Refused("a line cannot hold a line break, which would shift the later ones")
        lines[number - 1] = require_valid_string(text)
    lines.extend(line for text in appended for line in require_valid_string(text).split("\n"))
