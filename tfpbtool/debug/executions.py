"""Eager ops and top-level function calls."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from tfpbtool.debug import health
from tfpbtool.debug.runs import Run

_FUNCTION = re.compile(r"__(?:inference|forward|backward)_(.*?)(?:_\d+)?", re.S)


def function_name(op_type: str) -> str | None:
    match = _FUNCTION.fullmatch(op_type)
    return match[1] if match else None


class Executed(NamedTuple):
    """`call` counts from 1 among the surviving executions of the same op type."""

    position: int
    call: int
    time: float
    record: Any

    @property
    def function(self) -> str | None:
        """The function's name, or None for an eager op."""
        record = self.record
        return function_name(record.op_type) or (record.op_type if record.graph_id else None)

    @property
    def frame_ids(self) -> list[str]:
        return list(self.record.code_location.stack_frame_ids)

    def kinds(self) -> list[int]:
        mode = self.record.tensor_debug_mode
        return [health.kind_of(mode, tensor) for tensor in self.record.tensor_protos]

    def slot_of(self, index: int) -> int | None:
        """Outputs without a value are left out, and then the slots of the others are not known."""
        return (
            index if len(self.record.tensor_protos) == len(self.record.output_tensor_ids) else None
        )

    def describe(self, index: int) -> str:
        return health.describe(self.record.tensor_debug_mode, self.record.tensor_protos[index])


def read_executions(run: Run) -> Iterator[Executed]:
    calls: Counter[str] = Counter()
    for position, event in run.indexed_events("execution"):
        if event.HasField("execution"):
            record = event.execution
            calls[record.op_type] += 1
            yield Executed(position, calls[record.op_type], event.wall_time, record)
