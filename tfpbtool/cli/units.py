"""Times, shares, sizes and ranges, as users type and read them."""

import re
from decimal import Decimal
from typing import Any

import click

_PICOSECONDS = {"ps": 1, "ns": 10**3, "us": 10**6, "ms": 10**9, "s": 10**12, "min": 60 * 10**12}
_NUMBER = r"([0-9]{1,20}(?:\.[0-9]*)?|\.[0-9]+)"


def duration(picoseconds: int) -> str:
    unit = next((u for u in ("s", "ms", "us", "ns") if abs(picoseconds) >= _PICOSECONDS[u]), "ps")
    value = picoseconds / _PICOSECONDS[unit]
    digits = 0 if unit == "ps" or abs(value) >= 100 else 1 if abs(value) >= 10 else 2
    return f"{value:.{digits}f} {unit.replace('u', 'µ')}" if picoseconds else "0"


def size(count: int) -> str:
    unit, scale = next(((u, s) for u, s in (("MB", 1e6), ("kB", 1e3)) if count >= s), ("", 0))
    return f"{count / scale:,.1f} {unit}" if scale else f"{count} bytes"


def parse_duration(text: str) -> int:
    """In picoseconds."""
    match = re.fullmatch(rf"{_NUMBER} ?([a-z]*)", re.sub("[µμ]", "u", text.strip().lower()))
    if not match or (match[2] not in _PICOSECONDS and (match[2] or Decimal(match[1]))):
        raise ValueError(f"'{text}' is not a time such as 10us, 1.5ms or 2s")
    return min(int(Decimal(match[1]) * _PICOSECONDS.get(match[2], 1)), 2**62)


def parse_window(text: str) -> tuple[int | None, int | None]:
    if text.count(":") != 1:
        raise ValueError(f"'{text}' is not a window such as 2s:3s, 2s: or :3s")
    start, end = (parse_duration(part) if part else None for part in text.split(":"))
    if start is not None and end is not None and end <= start:
        raise ValueError(f"the window '{text}' ends before it starts")
    return start, end


def parse_share(text: str) -> float:
    if not (match := re.fullmatch(rf"{_NUMBER} ?%?", text.strip())):
        raise ValueError(f"'{text}' is not a percentage such as 10%")
    return float(match[1]) / 100


def parse_lines(text: str) -> slice:
    match = re.fullmatch(r"([0-9]{0,12})(:?)([0-9]{0,12})", text)
    first = int(match[1] or 1) if match and text else 0
    last = None if not match else int(match[3]) if match[3] else None if match[2] else first
    if first < 1 or (last is not None and last < first):
        raise ValueError(f"'{text}' is not a range of lines such as 10:20, counted from 1")
    return slice(first - 1, last)


def parse_regex(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, OverflowError) as error:
        raise ValueError(f"'{text}' is not a regular expression: {error}") from error


class Parsed(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    """An option's type, from one of the functions above."""

    def __init__(self, name: str, parse: Any) -> None:
        self.name, self._parse = name, parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError as error:
            self.fail(str(error), param, ctx)


TIME = Parsed("time", parse_duration)
WINDOW = Parsed("from:to", parse_window)
SHARE = Parsed("percent", parse_share)
LINES = Parsed("a:b", parse_lines)
REGEX = Parsed("regex", parse_regex)
