"""A recorded tensor: printed, as JSON, or as a .npy file."""

import io
import math
from typing import Any

import numpy as np

from tfpbtool.cli import report, terminal
from tfpbtool.cli.options import settings
from tfpbtool.debug import health
from tfpbtool.debug.lookup import Recording
from tfpbtool.debug.tensors import to_array
from tfpbtool.errors import warn
from tfpbtool.schema.dtypes import dtype_name


def show(name: str, recording: Recording) -> None:
    array = to_array(recording.tensor)
    if settings.json:
        dtype, values = dtype_name(recording.tensor.dtype), _jsonable(array.tolist())
        report.as_json(
            {
                "op": name,
                "call": recording.call,
                "dtype": dtype,
                "shape": array.shape,
                "values": values,
            },
            None,
        )
    elif terminal.is_fancy():
        call = f" in call {recording.call}" if recording.call else ""
        terminal.say((name, "bold"), f"{call}: {health.describe(recording.mode, recording.tensor)}")
        terminal.write(np.array2string(array, max_line_width=terminal.console().width) + "\n")
    elif array.size:  # the last axis across, and all others down
        rows = array.reshape(-1, array.shape[-1] if array.ndim > 1 else 1)
        report.piped(
            [_jsonable(x) if isinstance(x, bytes) else str(x) for x in row] for row in rows
        )


def _jsonable(value: Any) -> Any:
    """JSON has no NaN, infinity, complex numbers or bytes."""
    if isinstance(value, list):
        return [_jsonable(item) for item in value]
    if isinstance(value, complex):
        return [_jsonable(value.real), _jsonable(value.imag)]
    if isinstance(value, float) and not math.isfinite(value):
        return "NaN" if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else value


def as_npy(recording: Recording) -> bytes:
    """Strings are saved as fixed-width bytes, which load without pickle."""
    array, out = to_array(recording.tensor), io.BytesIO()
    if array.dtype == object:
        if any(text.endswith(b"\0") for text in array.flat):
            warn(".npy drops the NUL bytes at the end of a string; --json keeps them")
        array = array.astype(bytes)
    np.save(out, array, allow_pickle=False)
    return out.getvalue()
