"""The runs of a dump, and opening them. A run is the six files that one process wrote."""

from collections import defaultdict, deque
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING, NamedTuple

from google.protobuf.message import DecodeError

from tfpbtool.document.document import Document
from tfpbtool.document.kind import AnyFileType
from tfpbtool.document.loading import Loader
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.encoding.records import tfrecord
from tfpbtool.encoding.records.framing import number_records
from tfpbtool.errors import NotFound, Refused, Unreadable, did_you_mean, warn
from tfpbtool.files import places
from tfpbtool.files.checksum import read_length
from tfpbtool.files.compression import Chunk
from tfpbtool.files.source import Source
from tfpbtool.kinds.debug.types import (
    DEBUG_EVENT,
    DEBUG_TYPES,
    LOST_TO_DAMAGE,
    SUFFIXES,
    is_dump_file,
    parse_dump_part,
)
from tfpbtool.schema.generated.debug_event_pb2 import DebugEvent

if TYPE_CHECKING:
    from tfpbtool.document.editing.editor import Edit, Editor


RECORD_COMMAND = "tfpbtool debug record -- python train.py"
RECORD_VALUES = "Record with `tfpbtool debug record --mode FULL_TENSOR -- python train.py`."
NO_EVENT = "a record is not a DebugEvent"
_WARNINGS_PER_FILE = 5  # more would bury the answer, and `verify` lists them all


class Fault(NamedTuple):
    """Damage in a file of a run. A missing file has no offset."""

    file: str
    offset: int | None
    fault: str

    def __str__(self) -> str:
        if self.offset is None:
            return f"{self.file}: {self.fault}"
        return f"{self.file}: byte {self.offset}: {self.fault}"


@dataclass
class Run:
    """The files of one process, by suffix.

    `name` is their prefix, relative to the directory given. `unseen` are the links in that
    directory that could not be followed, and may have led to other runs.
    """

    name: str
    prefix: str
    files: dict[str, Source] = field(default_factory=dict)
    chunks_of: Callable[[Source], Iterable[Chunk]] = Source.read_with_progress
    unseen: Sequence[str] = ()
    _faults: dict[str, set[Fault]] = field(default_factory=lambda: defaultdict(set))
    _parsed: set[str] = field(default_factory=set)  # the suffixes whose faults are all known

    def find_faults(self, *suffixes: str) -> list[Fault]:
        """All damage in these files, or in the whole run. What was not read yet is read now."""
        found = []
        for suffix in suffixes or SUFFIXES:
            if suffix not in self._parsed:
                deque(self.read_events(suffix), maxlen=0)
            found += sorted(self._faults[suffix], key=lambda fault: fault.offset or 0)
        return found

    def read_batches(self, suffix: str) -> Iterator[tfrecord.RecordBatch | Damage]:
        """A file's intact records and its damage, which is also warned of."""
        if suffix not in self.files:
            self._note(suffix, Fault(f"{self.prefix}.{suffix}", None, "the file is missing"))
            return
        source = self.files[suffix]
        for item in tfrecord.split_batches(self.chunks_of(source), source.size):
            if isinstance(item, Damage):
                self.note_damage(suffix, item)
            yield item

    def read_indexed_events(self, suffix: str) -> Iterator[tuple[int, DebugEvent]]:
        """Each intact event with its position, in which damaged records count too."""
        return number_records(self._read_events_and_damage(suffix))

    def _read_events_and_damage(self, suffix: str) -> Iterator[DebugEvent | Damage]:
        for item in self.read_batches(suffix):
            if isinstance(item, Damage):
                yield item
                continue
            for record in item.iter_records():
                try:
                    yield DebugEvent.FromString(record.payload)
                except (DecodeError, UnicodeDecodeError):
                    damage = Damage(record.offset, record.length, NO_EVENT)
                    self.note_damage(suffix, damage)
                    yield damage
        self.note_parsed(suffix)

    def read_events(self, suffix: str) -> Iterator[DebugEvent]:
        return (event for _, event in self.read_indexed_events(suffix))

    def count(self, suffix: str) -> int | None:
        """How many records are intact, or None if the file is missing."""
        batches = self.read_batches(suffix)
        count = sum(
            len(item.payloads) for item in batches if isinstance(item, tfrecord.RecordBatch)
        )
        return count if suffix in self.files else None

    @cached_property
    def metadata_events(self) -> list[DebugEvent]:
        """TensorFlow writes one. `debug record` and `repair` add their own."""
        return list(self.read_events("metadata"))

    @property
    def metadata_event(self) -> DebugEvent | None:
        return next((e for e in self.metadata_events if e.HasField("debug_metadata")), None)

    @property
    def has_noted_loss(self) -> bool:
        """Whether its metadata says that it was repaired or copied without some of its records."""
        return any(e.source_file.file_path == LOST_TO_DAMAGE for e in self.metadata_events)

    @property
    def run_id(self) -> str:
        return self.metadata_event.debug_metadata.tfdbg_run_id if self.metadata_event else ""

    def note_damage(self, suffix: str, damage: Damage) -> None:
        self._note(suffix, Fault(self.files[suffix].name, damage.offset, damage.fault))

    def note_parsed(self, suffix: str) -> None:
        """Note that all of a file was parsed, so that `find_faults` need not read it again."""
        self._parsed.add(suffix)

    def _note(self, suffix: str, fault: Fault) -> None:
        known = self._faults[suffix]
        if fault not in known:
            known.add(fault)
            if len(known) <= _WARNINGS_PER_FILE:
                warn(str(fault))
            else:
                warn(f"{fault.file} has more damage; `tfpbtool verify` lists all of it")


def list_unfollowed_links(runs: Sequence[Run]) -> list[str]:
    """In words, each link of the dump's directory that may have led to more runs."""
    return [f"{link}: the link cannot be followed" for link in runs[0].unseen]


def list_damage(document: Document) -> list[str]:
    """In words, the damage in a stream that is no file of a run."""
    items = document.scan() if document.is_stream else ()
    return [f"{document.name}: {item}" for item in items if isinstance(item, Damage)]


def is_dump(place: str) -> bool:
    """Whether this is a directory or a file of a run, rather than a bare message."""
    if places.is_directory(place) or is_dump_file(place):
        return True
    has_suffix = parse_dump_part(places.get_base_name(place)) is not None
    return has_suffix and read_length(Source(place).read_head(tfrecord.HEADER)) is not None


def find_runs(place: str, text: str | None = None) -> list[Run]:
    """The runs below a directory, or the run of one file. With `text`, those that have it in
    their name or id."""
    if places.is_directory(place):
        folder, found = place, places.list_folder(place)
        every, unseen = set(found.require_checked_files()), [link.file for link in found.unfollowed]
        names = [name for name in found.files if _looks_like_dump(name, every)]
    else:
        Source(place).read_head(1)  # so that a missing file is reported as such
        folder, names, unseen = places.get_parent(place), _list_siblings(place), []
    runs: dict[str, Run] = {}
    for name in names:
        prefix, suffix = parse_dump_part(name) or ("", "")
        run = runs.setdefault(
            prefix, Run(prefix, places.show_location(places.join(folder, prefix)))
        )
        run.unseen = unseen if text is None else ()
        run.files[suffix] = Source(places.join(folder, name))
    if not runs:
        remedy = f"Name the directory that holds one, or make one with `{RECORD_COMMAND}`."
        raise Unreadable("there is no Debugger V2 dump here", remedy, place)
    chosen = [runs[name] for name in sorted(runs)]
    chosen = [run for run in chosen if text is None or text in run.name or text in run.run_id]
    if not chosen:
        raise NotFound(f"no run matches '{text}'", did_you_mean(str(text), runs), place)
    return chosen


def _list_siblings(file: str) -> list[str]:
    """The names of the files of this one's run."""
    folder, own = places.get_parent(file), parse_dump_part(places.get_base_name(file))
    if own is None:
        return []
    if places.is_url(file):  # not every server lists its directories
        ending = ".gz" if places.get_base_name(file).lower().endswith(".gz") else ""
        names = (f"{own.prefix}.{suffix}{ending}" for suffix in SUFFIXES)
        return [name for name in names if places.seems_to_exist(places.join(folder, name))]
    beside = places.list_files_below(folder, recursive=False)
    return [
        name for name in beside if (part := parse_dump_part(name)) and part.prefix == own.prefix
    ]


def _looks_like_dump(name: str, names: Container[str]) -> bool:
    """Whether a file is of a run. A renamed run is known by its rare suffix `.graphs`."""
    part = parse_dump_part(name)
    return is_dump_file(name) or (part is not None and f"{part.prefix}.graphs" in names)


def open_runs(loader: Loader, place: str, run_text: str | None) -> list[Run]:
    """The chosen runs. A dump has one type and encoding, so --type and --from can only agree."""
    held = [file_type.name for file_type in DEBUG_TYPES]
    is_other_type = loader.forced_type is not None and loader.forced_type.name not in held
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
def edit_runs(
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
