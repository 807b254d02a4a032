"""The source files that a run recorded."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from tfpbtool.debug.runs import Run
from tfpbtool.errors import NotFound, Refused, did_you_mean
from tfpbtool.fields.values import valid_string

_LIBRARY = re.compile(
    r"(^|/)((site|dist)-packages/|lib(64)?/python\d[\d.]*t?/|<frozen |__autograph_generated_file)"
    r"|/Python\d+/Lib/"
)


class Recorded(NamedTuple):
    """`message` is a SourceFile. A bare one has no `run`."""

    run: str | None
    position: int
    message: Any

    @property
    def path(self) -> str:
        return str(self.message.file_path)

    @property
    def text(self) -> str:
        return "\n".join(self.message.lines)

    @property
    def is_user(self) -> bool:
        return is_user_path(self.path)

    def __str__(self) -> str:
        return f"{self.path} in {self.run}" if self.run else self.path


def is_user_path(path: str) -> bool:
    return not _LIBRARY.search(path.replace("\\", "/"))


def of_events(run: str | None, events: Iterable[tuple[int, Any]]) -> list[Recorded]:
    """From DebugEvents or bare SourceFiles, each with its position."""
    return [
        Recorded(run, position, getattr(event, "source_file", event))
        for position, event in events
        if event.DESCRIPTOR.name == "SourceFile" or event.HasField("source_file")
    ]


def of_run(run: Run) -> list[Recorded]:
    return of_events(run.name, run.indexed_events("source_files"))


def named(files: Sequence[Recorded], name: str | None) -> list[Recorded]:
    """The files with this path, this index, or failing those, this ending."""
    if name is None:
        matches = [list(files)]
    else:
        matches = [
            [file for file in files if file.path == name],
            [file for file in files if str(file.position) == name],
            [file for file in files if file.path.replace("\\", "/").endswith(f"/{name}")],
            [file for file in files if file.path.endswith(name)],
        ]
    if found := next(filter(None, matches), None):
        return found
    endings = (file.path.rpartition("/")[2] for file in sorted(files, key=lambda f: not f.is_user))
    cause = "no source file is recorded" if name is None else f"no source file matches '{name}'"
    raise NotFound(cause, did_you_mean(name or "", endings))


def path_parts(path: str) -> list[str]:
    """A recorded path as names that are safe to join: no root, drive or `..`."""
    parts = re.split(r"[/\\]", re.sub(r"^([A-Za-z]):", r"\1", path).replace("\0", "_"))
    return ["__" if part == ".." else part for part in parts if part not in ("", ".")]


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
        lines[number - 1] = valid_string(text)
    lines.extend(line for text in appended for line in valid_string(text).split("\n"))
