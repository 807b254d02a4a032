"""Where a result goes: standard output, -o, back to the input, or nowhere with --dry-run."""

import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext

from tfpbtool.cli import terminal
from tfpbtool.cli.options import settings
from tfpbtool.encoding import charset, table
from tfpbtool.errors import Refused, Trouble
from tfpbtool.files import atomic, layout, places
from tfpbtool.files.lock import locked
from tfpbtool.files.source import Source

_STDOUT = (None, "-", "/dev/stdout")


def turn_at(file: str) -> AbstractContextManager[None]:
    """Wait for other edits of `file`, if it is about to be replaced."""
    if settings.in_place and settings.output:
        raise Trouble("-i and -o cannot be used together", "Choose one.")
    if settings.in_place and (file == "-" or places.is_url(file) or _is_special(file)):
        raise Trouble("-i needs a local file", "Use -o FILE.", file)
    onto_itself = os.path.realpath(settings.output or "-") == os.path.realpath(file)
    replaced = settings.in_place or (onto_itself and os.path.isfile(file))
    return locked(file) if replaced and not settings.dry_run else nullcontext()


def require_other_file(file: str) -> None:
    """For a command whose output is of another kind than its input."""
    if settings.output and os.path.realpath(settings.output) == os.path.realpath(file):
        raise Refused("-o names the input, which would be lost", "Name another file.", file)


def _is_special(file: str) -> bool:
    return os.path.exists(file) and not os.path.isfile(file)


def output_folder(place: str, files: Sequence[str]) -> str | None:
    """The directory that -o names, when the input is one and the result is a copy of it."""
    output = settings.output
    if files == [place] or settings.in_place or not places.is_directory(place):
        return None
    needs_folder = len(files) > 1 or any(map(layout.is_dump_file, files))
    if output in (None, "-") and needs_folder and not settings.dry_run:
        raise Refused("an edit of this directory needs -i, --dry-run or -o DIRECTORY", file=place)
    if not output or output == "-":
        return None
    if needs_folder and os.path.isfile(output):
        raise Refused("is a file, but the result is a directory", file=output)
    is_new_folder = not os.path.exists(output) and not os.path.splitext(output)[1]
    return output if needs_folder or is_new_folder or os.path.isdir(output) else None


def deliver(
    source: Source, data: bytes | Iterable[bytes], encoding: str, preview: Callable[[], None]
) -> None:
    chunks = [data] if isinstance(data, bytes) else data
    if settings.dry_run:
        preview()
    elif settings.in_place and isinstance(data, bytes) and data == source.read():
        terminal.note(f"{source.name} is unchanged.")
    elif settings.in_place:
        atomic.write(source.place, chunks, compress=source.gzipped)
        terminal.note(f"Wrote {source.name}.")
    else:
        if encoding in table.BINARY and _goes_to_terminal():
            preview()
        to_output(chunks, binary=encoding in table.BINARY)


def _goes_to_terminal() -> bool:
    return settings.output in _STDOUT and terminal.is_terminal()


def to_output(chunks: Iterable[bytes], binary: bool) -> None:
    if binary and _goes_to_terminal():
        raise Refused(
            "nothing was written, because binary does not go to a terminal",
            "Use -i, -o FILE or a pipe, or --to text to read it.",
        )
    if settings.output not in _STDOUT:
        output = str(settings.output)
        atomic.write(output, chunks, compress=output.lower().endswith(".gz"))
        terminal.note(f"Wrote {output}.")
    elif terminal.is_terminal():
        terminal.write(charset.decode(b"".join(chunks)))
    else:
        sys.stdout.flush()
        for chunk in chunks:
            _write_all(chunk)


def _write_all(data: bytes) -> None:
    """A write to a pipe that closes half way comes back short, without an error."""
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]


def copy_folder(folder: str, target: str, replaced: Mapping[str, Iterable[bytes]]) -> None:
    """Copy a model, dump or profile, with new content for some files."""
    for name in places.files_below(folder):
        original, copy = places.join(folder, name), os.path.join(target, name)
        inside_target = os.path.realpath(original).startswith(os.path.realpath(target) + os.sep)
        if original not in replaced and (inside_target or layout.is_viewer_cache(name)):
            continue
        atomic.make_folder(os.path.dirname(copy))
        source = Source(original)
        chunks = replaced[original] if original in replaced else source.stored_chunks()
        atomic.write(copy, chunks, compress=original in replaced and source.gzipped)
    terminal.note(f"Wrote {target}.")
