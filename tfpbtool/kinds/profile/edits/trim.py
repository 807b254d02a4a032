"""Cutting a profile down."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from tfpbtool.document.editing.editor import EditOptions, Editor
from tfpbtool.document.editing.results import Outcome
from tfpbtool.encoding.binary.columns import find_distinct
from tfpbtool.errors import Refused, plural, warn
from tfpbtool.kinds.profile.intervals import Mask, ends_of
from tfpbtool.kinds.profile.listing import track
from tfpbtool.kinds.profile.reading import WHOLE, change_profile, find_profile_files, open_profile
from tfpbtool.kinds.profile.resources import MEMORY_EVENTS, Events, HostCapture, keep_on_device

Window = tuple[int | None, int | None]

_A_YEAR_PS = 365 * 86400 * 10**12
# Past this size a splice would need more time and memory than keeping the map order is worth.
_MAX_SPLICED_BYTES = 8 << 20


class Cut(NamedTuple):
    """What is to be kept. With `keeps_memory`, no memory event is too short."""

    min_duration: int
    window: Window | None
    devices: Sequence[str]
    keeps_memory: bool


class Trimmed(NamedTuple):
    """The number of events and of bytes, before and after."""

    outcome: Outcome
    is_dry_run: bool
    events: tuple[int, int]
    sizes: tuple[int, int]


def trim_files(editor: Editor, place: str, cut: Cut) -> Trimmed:
    """Trim the file of each host, and drop the metadata that nothing uses any more."""
    before = after = 0
    opener = partial(open_profile, editor.loader, types=WHOLE)
    options = EditOptions(rewrite_above=_MAX_SPLICED_BYTES, has_preview=False)
    with editor.edit_files(place, find_profile_files(place), opener, options) as edits:
        for edit in edits:
            with change_profile(
                edit.message, edit.document.name, drop_unused_metadata=True
            ) as host:
                before += sum(resource.count or 0 for resource in host.resources)
                after += trim(host, cut)
        is_in_place = any(editor.writer.will_replace(e.document.source.place) for e in edits)
        if is_in_place and before and not after:
            cause = f"none of its {plural(before, 'event')} would be kept"
            raise Refused(cause, "Check --window and --min-duration, or name a new file with -o.")
    old_size = sum(len(edit.document.source.read()) for edit in edits)
    new_size = sum(edit.size for edit in edits)
    return Trimmed(
        editor.outcome, editor.destination.dry_run, (before, after), (old_size, new_size)
    )


def trim(profile: HostCapture, cut: Cut) -> int:
    """Keep the events that are long enough and overlap the window. Gives how many those are."""
    resources = profile.resources
    if cut.devices:
        kept_ids = {
            r.device_id for device in cut.devices for r in keep_on_device(resources, device)
        }
        profile.remove_devices({r.device_id for r in resources} - kept_ids)
        resources = [resource for resource in resources if resource.device_id in kept_ids]
    zero = _find_zero(profile) if cut.window else 0
    left = lost_memory = 0
    for resource in track(resources, "Trimming"):
        events = resource.read_events()
        kept = _select_in_window(events, cut.window or (None, None), zero)
        if cut.min_duration:
            is_short = events.durations < cut.min_duration
            short_memory = kept & is_short & _is_memory(events)
            kept &= ~is_short
            if cut.keeps_memory:
                kept |= short_memory
            else:
                lost_memory += int(short_memory.sum())
        resource.keep_events(kept)
        left += int(kept.sum())
    if lost_memory:
        warn(
            f"{profile.file}: the memory profile goes with its "
            f"{plural(lost_memory, 'event')}, which have no length. --keep-memory keeps them."
        )
    return left


def _select_in_window(events: Events, window: Window, zero: int) -> Mask:
    """An aggregate has no start, so it stays."""
    starts = events.starts
    kept = np.ones(len(starts), bool)
    begin, end = (None if at is None else _clamp(at + zero - events.origin) for at in window)
    if begin is not None:
        kept &= (ends_of(starts, events.durations) > begin) | (starts >= begin)
    if end is not None:
        kept &= starts < end
    return kept | ~events.has_start()


def _is_memory(events: Events) -> Mask:
    kinds = find_distinct(events.kinds).tolist()
    return np.isin(events.kinds, [k for k in kinds if events.labels[k].name in MEMORY_EVENTS])


def _find_zero(profile: HostCapture) -> int:
    """Where a window counts from: the clock's own zero, unless that is the epoch."""
    first = min((r.span.start for r in profile.resources if r.span.start is not None), default=0)
    return first if first > _A_YEAR_PS else 0


def _clamp(time: int) -> int:
    return max(-(2**63), min(time, 2**63 - 1))
