"""Where TensorFlow puts its files in a directory."""

import re

from tfpbtool.errors import Unreadable
from tfpbtool.files import places

DUMP_SUFFIXES = (
    "metadata",
    "source_files",
    "stack_frames",
    "graphs",
    "execution",
    "graph_execution_traces",
)
_DUMP_FILE = re.compile(rf"(?i)(.*)\.({'|'.join(DUMP_SUFFIXES)})(\.gz)?")
_PROFILE_FILE = re.compile(r"(?i).*\.(xplane\.pb|trace)(\.gz)?")
_MODEL_FILE = re.compile(r"(?i)saved_model\.pb(txt)?(\.gz)?")


def dump_part(name: str) -> tuple[str, str] | None:
    """The run prefix and the suffix, if this is the name of a debugger file."""
    match = _DUMP_FILE.fullmatch(name)
    return (match[1], match[2].lower()) if match else None


def is_dump_file(name: str) -> bool:
    return "tfdbg_events" in places.base_name(name).lower() and dump_part(name) is not None


def holds_sources(name: str) -> bool:
    part = dump_part(name)
    return part is not None and part[1] == "source_files"


def short_run_name(run: str) -> str:
    return run.replace("tfdbg_events.", "")


def missing_dump_files(files: list[str]) -> list[str]:
    """The files that the runs among `files` should have as well."""
    parts = [part for file in files if is_dump_file(file) and (part := dump_part(file))]
    prefixes = dict.fromkeys(prefix for prefix, _ in parts)
    return [
        f"{p}.{suffix}" for p in prefixes for suffix in DUMP_SUFFIXES if (p, suffix) not in parts
    ]


def is_viewer_cache(name: str) -> bool:
    """xprof answers from these, even when the profile beside them has changed."""
    return name.endswith(".SSTABLE") or ".op_stats" in name


def saved_model(folder: str) -> str | None:
    names = list(filter(_MODEL_FILE.fullmatch, places.files_below(folder, recursive=False)))
    return places.join(folder, names[0]) if names else None


def newest_profiles(folder: str) -> list[str]:
    """One file a host, from the run folder whose name, a time, sorts last."""
    names = list(filter(_PROFILE_FILE.fullmatch, places.files_below(folder)))
    runs = {places.parent(name) for name in names}
    newest = max(runs, key=lambda run: (places.base_name(run), run), default=None)
    return [places.join(folder, name) for name in names if places.parent(name) == newest]


def single_file(place: str) -> str:
    """`place` itself, or the one file that a directory stands for."""
    first, *others = files_meant(place)
    if others:
        cause = f"the directory stands for {len(others) + 1} files, where one is needed"
        raise Unreadable(cause, f"Name one, such as {first}.", place)
    return first


def files_meant(place: str) -> list[str]:
    """`place` itself, or all that a directory stands for: a model, debugger runs or a profile."""
    if not places.is_directory(place):
        return [place]
    if model := saved_model(place):
        return [model]
    dumps = [places.join(place, name) for name in places.files_below(place) if is_dump_file(name)]
    if found := dumps or newest_profiles(place):
        return found
    raise Unreadable("the directory holds no SavedModel, debugger dump or profile", file=place)
