"""Numbers as people read them: times, sizes, and small charts that fit in a table's cell."""

import math
from collections.abc import Sequence

PICOSECONDS = {"ps": 1, "ns": 10**3, "us": 10**6, "ms": 10**9, "s": 10**12, "min": 60 * 10**12}

_EIGHTHS = " ▏▎▍▌▋▊▉"
_LEVELS = "▁▂▃▄▅▆▇█"
_NOT_FINITE = "!"


def format_duration(picoseconds: int) -> str:
    """A length of time, to three digits."""
    if not picoseconds:
        return "0"
    unit = next((u for u in ("s", "ms", "us", "ns") if abs(picoseconds) >= PICOSECONDS[u]), "ps")
    value = picoseconds / PICOSECONDS[unit]
    decimals = 0 if unit == "ps" else (abs(value) < 100) + (abs(value) < 10)
    return f"{value:.{decimals}f} {unit.replace('u', 'µ')}"


def format_size(byte_count: int) -> str:
    from rich.filesize import decimal

    return decimal(byte_count)


def format_moment(seconds: float, pattern: str = "%Y-%m-%d %H:%M:%S UTC") -> str:
    """An epoch time as a date, or as the number if it can be no date."""
    from datetime import datetime, timezone

    try:
        return datetime.fromtimestamp(seconds, timezone.utc).strftime(pattern)
    except (ValueError, OverflowError, OSError):
        return str(seconds)


def draw_bar(share: float, width: int) -> str:
    """A bar that fills this share of `width` characters, and is padded to it."""
    full, eighths = divmod(round(min(max(share, 0), 1) * width * 8), 8)
    return ("█" * full + _EIGHTHS[eighths].strip()).ljust(width)


def draw_sparkline(values: Sequence[float], width: int, from_zero: bool = False) -> str:
    """The values in at most `width` characters, each of which shows the largest of its share.

    A share that holds a NaN or an infinity is a `!`.
    """
    count = min(width, len(values))
    shares = [
        values[n * len(values) // count : (n + 1) * len(values) // count] for n in range(count)
    ]
    peaks = [max(share) if all(map(math.isfinite, share)) else None for share in shares]
    finite = [peak for peak in peaks if peak is not None]
    low = 0 if from_zero else min(finite, default=0)
    # In halves, since the distance between two finite floats can overflow.
    half_range = (max(finite, default=0) / 2 - low / 2) or 1

    def level(peak: float) -> str:
        return _LEVELS[max(round((peak / 2 - low / 2) / half_range * (len(_LEVELS) - 1)), 0)]

    return "".join(_NOT_FINITE if peak is None else level(peak) for peak in peaks)
