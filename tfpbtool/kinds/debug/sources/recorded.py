"""The source files that a run recorded: which are the user's, and listing and searching them."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.loading import Loader
from tfpbtool.errors import NotFound, Trouble, did_you_mean, listing, plural, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.debug.runs import Run, is_dump, open_message, open_runs
from tfpbtool.kinds.debug.types import SOURCE_FILE
from tfpbtool.schema.generated.debug_event_pb2 import DebugEvent, SourceFile

_INSTALLED = re.compile(
    r"(^|/)((site|dist)-packages/|lib(64)?/python\d[\d.]*t?/|<frozen |__autograph_generated_file)"
    r"|/Python\d+/Lib/|\.egg/"
    r"|/tensorflow(_core|_addons|_estimator|_probability|_text)?/python/"
)
_RECORDER = re.compile(r"/tfpbtool/kinds/debug/recording/|/tfpbtool-[^/]*/sitecustomize\.py$")
# A package may lie anywhere, and a project may have a folder of its name. So it is known by a file
# that all use of it passes through. The group is the package's folder.
_LANDMARK = re.compile(
    r"(.*/(?:tf_)?keras/)(?:src/)?(?:utils/traceback_utils|engine/base_layer|layers/layer)\.py"
    r"|(.*/IPython/)core/interactiveshell\.py"
    r"|(.*/ipykernel/)kernelbase\.py"
    r"|(.*/transformers/)modeling_tf_utils\.py"
    r"|(.*/sonnet/)src/base\.py"
    r"|(.*/tfpbtool-[^/]*/)sitecustomize\.py"
)


def is_user_path(path: str) -> bool:
    """Whether a file may be the user's, as far as its path alone tells."""
    return not _INSTALLED.search(_use_slashes(path)) and not is_recorder_path(path)


def is_recorder_path(path: str) -> bool:
    """Whether this is code that `debug record` runs inside the user's program."""
    return _RECORDER.search(_use_slashes(path)) is not None


class Libraries:
    """Tells the user's files from all others that one run recorded."""

    def __init__(self, paths: Iterable[str]) -> None:
        matches = (_LANDMARK.fullmatch(_use_slashes(path)) for path in paths)
        self._folders = tuple({match[match.lastindex or 0] for match in matches if match})

    def is_user(self, file: SourceFile) -> bool:
        in_package = _use_slashes(file.file_path).startswith(self._folders)
        return is_user_path(file.file_path) and not in_package and not _is_blanked(file.lines)


def _is_blanked(lines: Sequence[str]) -> bool:
    """Whether the text was wiped, as is done to libraries to make a dump small enough to share."""
    return len(lines) > 1 and not any(lines)


def _use_slashes(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


class Recorded(NamedTuple):
    """One recorded file, at its position in its run. A bare one has no `run`."""

    run: str | None
    position: int
    message: SourceFile
    is_user: bool

    @property
    def path(self) -> str:
        return self.message.file_path

    @property
    def text(self) -> str:
        return "\n".join(self.message.lines)

    def __str__(self) -> str:
        return f"{self.path} in {self.run}" if self.run else self.path


def find_in_events(run: str | None, events: Iterable[tuple[int, Message]]) -> list[Recorded]:
    """The files in DebugEvents or bare SourceFiles, each given with its position."""
    files = {}
    for position, event in events:
        if isinstance(event, SourceFile):
            files[position] = event
        elif isinstance(event, DebugEvent) and event.HasField("source_file"):
            files[position] = event.source_file
    libraries = Libraries(file.file_path for file in files.values())
    return [Recorded(run, n, file, libraries.is_user(file)) for n, file in files.items()]


def load_sources(
    loader: Loader, place: str, run_text: str | None = None, only_user: bool = False
) -> list[Recorded]:
    """The files of the chosen runs, or in a bare message."""
    if is_dump(place):
        runs = open_runs(loader, place, run_text)
        if not any("source_files" in run.files for run in runs):
            warn(f"{place}: no source text is recorded without a .source_files file")
        files = [file for run in runs for file in read_sources(run)]
    else:
        files = find_in_events(
            None, open_message(loader, SOURCE_FILE, Source(place)).read_messages()
        )
    return [file for file in files if file.is_user or not only_user]


def read_sources(run: Run) -> list[Recorded]:
    return find_in_events(run.name, run.read_indexed_events("source_files"))


def find_named(files: Sequence[Recorded], name: str | None) -> list[Recorded]:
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


def split_path_parts(path: str) -> list[str]:
    """A recorded path as names that are safe to join: no root, drive or `..`."""
    parts = re.split(r"[/\\]", re.sub(r"^([A-Za-z]):", r"\1", path).replace("\0", "_"))
    return ["__" if part == ".." else part for part in parts if part not in ("", ".")]


class SourceList(NamedTuple):
    """The files that `sourcefile list` prints."""

    files: list[Recorded]


class Excerpt(NamedTuple):
    """Some of a file's lines."""

    file: Recorded
    span: slice


class MatchingLine(NamedTuple):
    """A line in which `sourcefile grep` found its pattern."""

    run: str | None
    file_path: str
    line: int
    text: str


class MatchingLines(NamedTuple):
    """All that `sourcefile grep` found."""

    lines: list[MatchingLine]


def cut_excerpt(files: Sequence[Recorded], name: str | None, span: slice) -> Excerpt:
    """Give some lines of the one file that `name` picks.

    Equal copies in several runs count as one.
    """
    file, *others = find_named(files, name)
    if any((other.path, other.text) != (file.path, file.text) for other in others):
        cause = f"{plural(len(others) + 1, 'file')} match: {listing([file, *others], 4)}"
        raise Trouble(cause, "Give more of the path as NAME, or choose with --run.")
    line_count = len(file.message.lines)
    if span.start and span.start >= line_count:
        raise NotFound(f"{file.path} has only {plural(line_count, 'line')}")
    if not line_count:
        warn(f"no text was recorded for {file.path}")
    return Excerpt(file, span)


def search(files: Sequence[Recorded], pattern: re.Pattern[str]) -> MatchingLines:
    return MatchingLines(
        [
            MatchingLine(file.run, file.path, number, line)
            for file in files
            for number, line in enumerate(file.message.lines, 1)
            if pattern.search(line.removesuffix("\r").removeprefix("\ufeff"))
        ]
    )
