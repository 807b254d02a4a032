"""The source files that a run recorded: which are the user's, and listing and searching them."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.loading import Loader
from tfpbtool.errors import NotFound, Trouble, did_you_mean, listing, plural, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.debug.runs import (
    Run,
    is_dump,
    list_damage,
    list_unfollowed_links,
    open_message,
    open_runs,
)
from tfpbtool.kinds.debug.types import LOST_TO_DAMAGE, SOURCE_FILE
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


class SourceReader:
    """The files of the chosen runs, or in a bare message, read one run at a time."""

    def __init__(
        self, loader: Loader, place: str, run_text: str | None = None, only_user: bool = False
    ) -> None:
        self.place = place
        self.runs = open_runs(loader, place, run_text) if is_dump(place) else []
        self._bare = None if self.runs else open_message(loader, SOURCE_FILE, Source(place))
        self._only_user = only_user
        self._last_positions: dict[str | None, int] = {}
        self._without_text: dict[str, None] = {}
        if self.runs and not any("source_files" in run.files for run in self.runs):
            warn(f"{place}: no source text is recorded without a .source_files file")

    def __iter__(self) -> Iterator[Recorded]:
        bare = find_in_events(None, self._bare.read_messages()) if self._bare else []
        for file in chain(bare, chain.from_iterable(map(read_sources, self.runs))):
            self._last_positions[file.run] = file.position
            if file.path == LOST_TO_DAMAGE:
                self._without_text[f"{file.run or self.place}: a file was lost to damage"] = None
            elif file.run and file.is_user and not (file.message.lines or _is_no_file(file.path)):
                self._without_text[f"{file.path}: no text was recorded"] = None
            if file.is_user or not self._only_user:
                yield file

    def list_unseen(self) -> list[str]:
        """In words, the source text that could not be read. Ask once the files have been read."""
        if self._bare:
            return [*self._without_text, *list_damage(self._bare)]
        faults = (str(fault) for run in self.runs for fault in run.find_faults("source_files"))
        return [*self._without_text, *faults, *list_unfollowed_links(self.runs)]

    def list_cut_runs(self) -> list[str]:
        """In words, the runs whose sources look whole, but were cut between two records.

        Only their stacks show it, so this takes one more pass.
        """
        cut = filter(self._has_stack_beyond_end, self.runs)
        return [f"{run.name}: stacks name files that are not in the dump" for run in cut]

    def _has_stack_beyond_end(self, run: Run) -> bool:
        frames = (event.stack_frame_with_id for event in run.read_events("stack_frames"))
        last = self._last_positions.get(run.name, -1)
        return any(frame.file_line_col.file_index > last for frame in frames)


def _is_no_file(path: str) -> bool:
    """Whether this is a name such as `<string>`, which Python gives to code without a file."""
    return path.endswith(">")


def load_sources(
    loader: Loader, place: str, run_text: str | None = None, only_user: bool = False
) -> list[Recorded]:
    """All files of the chosen runs, or in a bare message."""
    return list(SourceReader(loader, place, run_text, only_user))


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


class ListedFile(NamedTuple):
    """A row of `sourcefile list`, which keeps none of the file's text in memory."""

    run: str | None
    index: int  # type: ignore[assignment]
    host_name: str
    file_path: str
    line_count: int
    user: bool


class SourceList(NamedTuple):
    """The files that `sourcefile list` prints."""

    files: list[ListedFile]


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
    """What `sourcefile grep` finds. The lines are read as they are used."""

    lines: Iterator[MatchingLine]
    has_match: bool
    not_seen: list[str]  # where nothing matches, the text that might have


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


def list_sources(files: Iterable[Recorded]) -> SourceList:
    return SourceList(
        [
            ListedFile(run, position, file.host_name, file.file_path, len(file.lines), is_user)
            for run, position, file, is_user in files
        ]
    )


def search(files: SourceReader, pattern: re.Pattern[str]) -> MatchingLines:
    lines = (
        MatchingLine(file.run, file.path, number, line)
        for file in files
        for number, line in enumerate(file.message.lines, 1)
        if pattern.search(line.removesuffix("\r").removeprefix("\ufeff"))
    )
    if first := next(lines, None):
        return MatchingLines(chain([first], lines), True, [])
    return MatchingLines(lines, False, files.list_unseen() or files.list_cut_runs())
