"""Writing recorded source files into a folder, and never outside it."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tfpbtool.errors import Refused, listing
from tfpbtool.files import atomic
from tfpbtool.kinds.debug.sources.recorded import Recorded, split_path_parts


class Extraction(NamedTuple):
    """A file to be written, and its content."""

    target: Path
    content: bytes


class Extracted(NamedTuple):
    """The files that `sourcefile dump` wrote, and how many had no text."""

    files: list[Extraction]
    without_text: int  # files that were left out


def extract(files: Sequence[Recorded], folder: str, force: bool) -> Extracted:
    """Write the files that have text. All are written, or none is."""
    planned = _plan([file for file in files if file.message.lines], Path(folder))
    inside = Path(folder).resolve()
    for target, _ in planned:
        if not target.resolve().is_relative_to(inside):
            raise Refused(f"a symlink leads outside {folder}", "Use an empty folder.", str(target))
    different = [t for t, content in planned if t.exists() and t.read_bytes() != content]
    if different and not force:
        raise Refused(f"other content is already in {listing(different, 3)}", "Use --force.")
    replaced = set(different)
    with atomic.write_together() as batch:
        for target, content in planned:
            if target in replaced or not target.exists():
                batch.make_folder(str(target.parent))
                batch.write(str(target), [content])
    return Extracted(planned, without_text=sum(not file.message.lines for file in files))


def _plan(files: Sequence[Recorded], folder: Path) -> list[Extraction]:
    def disagree(keys: Sequence[object]) -> bool:
        return len({*keys}) != len({*zip(keys, (file.text for file in files), strict=True)})

    paths = [_make_relative_path(file) for file in files]
    if disagree(paths):  # then each run gets its own folder
        runs = (_make_one_name(file.run or "run") for file in files)
        paths = [Path(run, path) for run, path in zip(runs, paths, strict=True)]
    planned: dict[Path, bytes] = {}
    for path, file in zip(paths, files, strict=True):
        content = file.text.encode()
        clashes = planned.get(folder / path, content) != content
        planned[folder / (f"{path}.{file.position}" if clashes else path)] = content
    return [Extraction(*item) for item in planned.items()]


def _make_relative_path(file: Recorded) -> Path:
    parts = split_path_parts(file.path) or [f"source-{file.position}"]
    host = _make_one_name(file.message.host_name) or "unknown-host"
    return Path(*(_make_portable(part) for part in (host, *parts)))


def _make_one_name(text: str) -> str:
    return "_".join(split_path_parts(text))


def _make_portable(name: str) -> str:
    forbidden = '<>:"|?*' if os.name == "nt" else ""
    return name.translate(dict.fromkeys(map(ord, forbidden), "_"))
