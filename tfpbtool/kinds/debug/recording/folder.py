"""The folder that takes the dump, the room that is left, and the notes that processes leave there.

Each note is a small file beside the dump, so that it reaches every host which shares the folder.

| Note | Says that |
| --- | --- |
| `python` | A Python has started |
| `tensorflow` | One has imported this version of TensorFlow |
| `failed` | Recording could not be turned on, for this reason |
| `xla`, `own-call` | The program asked for XLA, or for a dump of its own, and did not get it |
| `mode` | TensorFlow is too old for the mode |
| `flushed-<folder>` | Executions up to this byte are on disk, with all that they refer to |
| `closed-<folder>` | The run's process records no more. It reads `failed` after an error |
| `stop` | Every process is to flush and halt. This one goes the other way |
| `start` | Each run is to add this record to its metadata. So does this one |
"""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.records import tfrecord
from tfpbtool.errors import Refused, warn
from tfpbtool.files import places
from tfpbtool.files.source import CHUNK_BYTES, Source
from tfpbtool.kinds.debug.ending import Ending, encode_ending, encode_start
from tfpbtool.kinds.debug.types import is_dump_file

_SILENT_SECONDS = 10

_MAX_RESERVED_BYTES = 500_000_000
_RESERVED_SHARE = 0.05
_SECONDS_TO_STOP = 8


class Notes:
    """The notes of one recording. A run's folder is relative to the dump's."""

    def __init__(self, dump: Path) -> None:
        self._folder = dump / ".recording"

    def create(self) -> None:
        self._folder.mkdir()
        (self._folder / "start").write_bytes(encode_start())

    def remove(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def has(self, name: str) -> bool:
        return (self._folder / name).exists()

    def read_text(self, name: str) -> str:
        return (self._folder / name).read_text(errors="replace")

    def read_flushed(self) -> dict[str, int]:
        """How many bytes of executions are ready, by the folder of each run."""
        names = sorted(file.name for file in self._folder.glob("flushed-*"))
        return {name.removeprefix("flushed-"): int(self.read_text(name)) for name in names}

    def is_any_recording(self) -> bool:
        """Whether a run is neither closed nor silent, as that of a crashed process is."""
        still_open = (folder for folder in self.read_flushed() if not self.has(f"closed-{folder}"))
        times = ((self._folder / f"flushed-{folder}").stat().st_mtime for folder in still_open)
        return max(times, default=0) > time.time() - _SILENT_SECONDS

    def count_failed_runs(self) -> int:
        """How many processes crashed, or ended in an error."""
        names = (f"closed-{folder}" for folder in self.read_flushed())
        return sum(not self.has(name) or self.read_text(name) == "failed" for name in names)

    def ask_to_stop(self) -> None:
        (self._folder / "stop").touch()


@contextmanager
def make_new_folder(wanted: str | None) -> Iterator[tuple[Path, Notes]]:
    """An empty folder with its notes. One that was made here goes again if it stays empty."""
    folder = _require_usable(wanted) if wanted else _find_unused_name()
    is_new = not folder.exists()
    notes = Notes(folder)
    with places.explain_errors(str(folder)):
        folder.mkdir(parents=True, exist_ok=True)
        notes.create()  # which fails if another recording has just taken the folder
    try:
        yield folder, notes
    finally:
        notes.remove()
        if is_new:
            with suppress(OSError):
                folder.rmdir()


def _find_unused_name() -> Path:
    names = (Path("tfdbg-dump" + f"-{number}" * (number > 1)) for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _require_usable(place: str) -> Path:
    remedy = "Give -o a new or empty folder."
    if places.is_url(place) or place == "-":
        raise Refused("a dump is recorded into a local folder", remedy, place)
    if os.path.exists(place):
        if not os.path.isdir(place):
            raise Refused("this is a file", remedy, place)
        with places.explain_errors(place):
            names = os.listdir(place)
        if names:
            held = "a dump" if any(map(is_dump_file, names)) else "other files"
            raise Refused(f"the folder already holds {held}", remedy, place)
    return Path(place)


def measure_size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("tfdbg_events.*"))


def keep_ending(folder: Path, ending: Ending) -> None:
    """Add the ending to each run's metadata. A run that cannot take it stays one without an end."""
    for file in folder.rglob("tfdbg_events.*.metadata"):
        try:
            with file.open("ab") as stream:
                stream.write(encode_ending(ending))
        except OSError as error:
            warn(f"{file}: cannot note how the program ended: {error.strerror}")


def drop_torn_ends(folder: Path) -> None:
    """Remove the half record that a stop leaves where a call or a session was still running."""
    for file in folder.rglob("tfdbg_events.*"):
        start = max(file.stat().st_size - CHUNK_BYTES, 0)
        tail = Source(str(file)).read_chunks_from(start, CHUNK_BYTES)
        match list(tfrecord.split_batches(tail, None))[-2:]:
            case [tfrecord.RecordBatch(), Damage() as torn]:
                os.truncate(file, start + torn.offset)


class Room:
    """Follows the dump's size, and knows when the disk is about to be full."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.size = 0
        self._last_sample: tuple[float, int] | None = None
        self._bytes_per_second = 0.0

    def measure(self) -> None:
        self.size, now = measure_size(self._folder), time.monotonic()
        since, earlier_size = self._last_sample or (now, self.size)
        if now - since >= 1 or self._last_sample is None:
            self._bytes_per_second = (self.size - earlier_size) / max(now - since, 1)
            self._last_sample = now, self.size

    def is_running_out(self) -> bool:
        """Whether less is free than a reserve for others, and what is written until a stop."""
        disk = shutil.disk_usage(self._folder)
        reserve = min(_RESERVED_SHARE * disk.total, _MAX_RESERVED_BYTES)
        # Some network file systems give a size of zero.
        return disk.total > 0 and disk.free < reserve + _SECONDS_TO_STOP * self._bytes_per_second
