"""Cutting a profile down."""

from collections.abc import Sequence

import numpy as np

from tfpbtool.profile.intervals import ends_of
from tfpbtool.profile.model import Profile, on_device
from tfpbtool.profile.totals import tracked

Window = tuple[int | None, int | None]

_A_YEAR_PS = 365 * 86400 * 10**12


def trim(profile: Profile, min_duration: int, window: Window | None, devices: Sequence[str]) -> int:
    """Keep the events that are long enough and overlap the window. Gives how many those are."""
    resources = profile.resources
    if devices:
        kept_ids = {r.device_id for device in devices for r in on_device(resources, device)}
        profile.remove_devices({r.device_id for r in resources} - kept_ids)
        resources = [resource for resource in resources if resource.device_id in kept_ids]
    zero, left = _zero(profile) if window else 0, 0
    for resource in tracked(resources, "Trimming"):
        _, starts, durations, _, origin = resource.events()
        kept = durations >= min_duration if min_duration else np.ones(len(starts), bool)
        begin, end = (
            None if time is None else _clamped(time + zero - origin)
            for time in window or (None, None)
        )
        if begin is not None:
            kept &= (ends_of(starts, durations) > begin) | (starts >= begin)
        if end is not None:
            kept &= starts < end
        resource.keep_events(kept)
        left += int(kept.sum())
    return left


def _zero(profile: Profile) -> int:
    """A window counts on the profile's own clock, unless that is the epoch's."""
    first = min((r.span.start for r in profile.resources if r.span.start is not None), default=0)
    return first if first > _A_YEAR_PS else 0


def _clamped(time: int) -> int:
    return max(-(2**63), min(time, 2**63 - 1))
