"""Which files a log directory stands for: one for each host of its newest run."""

import re
from datetime import datetime

from tfpbtool import progress
from tfpbtool.errors import listing, plural, warn
from tfpbtool.files import places

PROFILE_ENDING = r"(?i)\.(xplane\.pb|trace)(\.gz)?$"

_ONE_CAPTURE_SECONDS = 30  # hosts name their folders by their own clocks


def find_newest_run(folder: str) -> list[str]:
    """The files of the run folder whose name, a time, sorts last. Says which run that is."""
    runs = _find_runs_below(folder)
    if not runs:
        return []
    newest = _find_newest(runs)
    if len(runs) > 1:
        others = plural(len(runs) - 1, "other")
        progress.remark(f"Reading the newest run, {_join_path(folder, newest)}, and not {others}.")
    elif newest != ".":
        progress.remark(f"Reading the run {_join_path(folder, newest)}.")
    if parts := _find_rest_of_capture(runs, newest):
        warn(
            f"more hosts, likely of the same capture, lie in "
            f"{listing(_join_path(folder, run) for run in parts)}, and were not read. "
            "`tfpbtool profile merge` joins such folders."
        )
    return [places.join(folder, name) for name in runs[newest]]


def _find_runs_below(folder: str) -> dict[str, list[str]]:
    runs: dict[str, list[str]] = {}
    for name in places.list_files_below(folder):
        if re.search(PROFILE_ENDING, name):
            runs.setdefault(places.get_parent(name), []).append(name)
    return runs


def _find_newest(runs: dict[str, list[str]]) -> str:
    return max(runs, key=lambda run: (places.get_base_name(run), run))


def _join_path(folder: str, run: str) -> str:
    return folder if run == "." else places.join(folder, run)


def _find_rest_of_capture(runs: dict[str, list[str]], newest: str) -> list[str]:
    """The runs of other hosts from nearly the same moment. Each host names its own folder."""
    hosts = set(map(places.get_base_name, runs[newest]))
    return [
        run
        for run, names in runs.items()
        if hosts.isdisjoint(map(places.get_base_name, names)) and _are_close(run, newest)
    ]


def _are_close(*runs: str) -> bool:
    try:
        a, b = (datetime.strptime(places.get_base_name(run), "%Y_%m_%d_%H_%M_%S") for run in runs)
    except ValueError:
        return False
    return abs(a - b).total_seconds() <= _ONE_CAPTURE_SECONDS
