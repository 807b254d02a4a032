"""Python stacks from a run's frames and sources, and what they tell of a Keras 2 or 3 model."""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import cached_property
from itertools import takewhile
from typing import Literal, NamedTuple

from tfpbtool.errors import warn
from tfpbtool.kinds.debug.runs import Run
from tfpbtool.kinds.debug.sources import recorded
from tfpbtool.kinds.debug.sources.recorded import is_recorder_path
from tfpbtool.schema.generated.graph_debug_info_pb2 import GraphDebugInfo

Phase = Literal["train", "test", "predict"]

# A call of one of these is a step, or with `steps_per_execution`, several.
STEP_FUNCTIONS = frozenset(
    {
        *("one_step_on_data", "one_step_on_data_distributed"),
        *("one_step_on_iterator", "multi_step_on_iterator", "multi_step_on_data"),
        *("train_function", "test_function", "predict_function"),
    }
)
_PHASES: dict[str, Phase] = {
    "fit": "train",
    "train_on_batch": "train",
    "evaluate": "test",
    "test_on_batch": "test",
    "predict": "predict",
    "predict_on_batch": "predict",
}
_STEP_METHODS = ("train_step", "test_step", "predict_step")
_TRACES_FUNCTION = ("_create_concrete_function", "_create_graph_function")
_CONTROL_SCOPE = re.compile(r"(while|cond|replica)(_\d+)?")
_CELL_SCOPE = re.compile(r"(lstm|gru|simple_rnn)_cell(_\d+)?")


class Frame(NamedTuple):
    """One line of a stack. The path is None when the record of its file is lost."""

    file_path: str | None
    line: int
    function: str
    source: str | None
    user: bool

    @property
    def file_name(self) -> str:
        return (self.file_path or "").replace("\\", "/").rpartition("/")[2]

    def is_in(self, *library_files: str) -> bool:
        """Whether this is a library's frame in a file of one of these names."""
        return not self.user and self.file_name in library_files


class Stacks:
    """Looks up the frames and source lines of one run."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._known: dict[str, Frame] = {}

    @cached_property
    def _files(self) -> dict[int, recorded.Recorded]:
        return {file.position: file for file in recorded.read_sources(self._run)}

    @cached_property
    def _frames(self) -> dict[str, GraphDebugInfo.FileLineCol]:
        frames = (event.stack_frame_with_id for event in self._run.read_events("stack_frames"))
        return {frame.id: frame.file_line_col for frame in frames}

    @property
    def paths(self) -> list[str]:
        return [file.path for file in self._files.values()]

    @property
    def has_recorder(self) -> bool:
        """Whether `debug record` made this run."""
        return any(map(is_recorder_path, self.paths))

    def has_frames(self, ids: Iterable[str]) -> bool:
        """Whether these frames and their files had been written when this first read the run."""
        places = map(self._frames.get, ids)
        return all(place is not None and place.file_index in self._files for place in places)

    def get_frames(self, ids: Iterable[str]) -> list[Frame]:
        """The stack with these frame ids, outermost first."""
        return [self._known.get(frame_id) or self._look_up(frame_id) for frame_id in ids]

    def _look_up(self, frame_id: str) -> Frame:
        place = self._frames.get(frame_id)
        frame = Frame(None, 0, "", None, False) if place is None else self._frame(place)
        if frame.file_path is None:
            warn(f"{self._run.name}: some stack frames or their source files are not in the dump")
        return self._known.setdefault(frame_id, frame)

    def _frame(self, place: GraphDebugInfo.FileLineCol) -> Frame:
        if (file := self._files.get(place.file_index)) is None:
            return Frame(None, place.line, place.func, None, False)
        lines = file.message.lines
        text = (
            lines[place.line - 1].strip("\ufeff \t\r\f") if 0 < place.line <= len(lines) else None
        )
        return Frame(file.path, place.line, place.func, text, file.is_user)

    def get_lines(self, path: str | None) -> Sequence[str]:
        return next((f.message.lines for f in self._files.values() if f.path == path), [])


def find_user_frame(frames: Sequence[Frame]) -> Frame | None:
    """The innermost frame of the user's own code."""
    return next((frame for frame in reversed(frames) if frame.user), None)


class VariableRole(Enum):
    """What a written variable is for, from the gravest down."""

    WEIGHTS = "weights"
    VARIABLE = "variable"
    METRIC = "metric"


def find_phase(stack: Sequence[Frame]) -> Phase | None:
    """The innermost phase, since `fit` calls `evaluate`."""
    in_trainer = (frame for frame in stack if frame.is_in("trainer.py", "training.py"))
    phases = [_PHASES[frame.function] for frame in in_trainer if frame.function in _PHASES]
    return phases[-1] if phases else None


def count_layer_depth(stack: Sequence[Frame]) -> int:
    """How many layers and models are being called, inside the innermost traced function."""
    depth = 0
    for frame in stack:
        if frame.function in _TRACES_FUNCTION:
            depth = 0  # its ops are named afresh
        elif frame.function == "__call__" and frame.is_in("layer.py", "base_layer.py"):
            depth += 1
    return depth


def find_layer(op_name: str, stack: Sequence[Frame]) -> str | None:
    """The layers that made an op, outermost first, without the model.

    Each layer opens a name scope. The stack tells how many of the op's scopes are those.
    """
    scopes = [scope for scope in op_name.split("/")[:-1] if not _CONTROL_SCOPE.fullmatch(scope)]
    names = scopes[: count_layer_depth(stack)]
    if len(names) > 1 or (find_phase(stack) and not _skips_model(stack)):
        names = names[1:]
    if len(names) > 1 and _CELL_SCOPE.fullmatch(names[-1]):
        names.pop()
    return "/".join(names) or None


def _skips_model(stack: Sequence[Frame]) -> bool:
    """Whether a step that the user wrote calls a layer itself, rather than through the model."""
    own_steps = (frame for frame in stack if frame.user and frame.function in _STEP_METHODS)
    return any("self(" not in (frame.source or "") for frame in own_steps)


def describe_part(stack: Sequence[Frame]) -> str | None:
    """What made an op that is in no layer, in words."""
    if is_in_metric(stack):
        return "a metric"
    if _is_in_loss(stack):
        return "the loss"
    return "the optimizer" if is_in_optimizer(stack) else None


def find_component_read_by(stack: Sequence[Frame]) -> int | None:
    """Which part of a batch an op must be reading: 0 for x, 1 for y, 2 for the sample weights."""
    functions = {frame.function for frame in stack}
    if count_layer_depth(stack):
        return 0
    if functions & {"reduce_weighted_values", "compute_weighted_loss"}:
        return 2
    return 1 if _is_in_loss(stack) and "call" in functions else None


def find_variable_role(op_type: str, stack: Sequence[Frame]) -> VariableRole:
    """What the variable is for that an op writes."""
    if is_in_metric(stack):
        return VariableRole.METRIC
    if is_in_optimizer(stack) or "Apply" in op_type or count_layer_depth(stack):
        return VariableRole.WEIGHTS
    return VariableRole.VARIABLE


def keeps_a_figure(op_type: str, stack: Sequence[Frame]) -> bool:
    """Whether a write is to a metric, or adds to a sum that the user keeps in place of one."""
    role = find_variable_role(op_type, stack)
    is_own_sum = role is VariableRole.VARIABLE and op_type == "AssignAddVariableOp"
    return is_own_sum or role is VariableRole.METRIC


def is_in_metric(stack: Sequence[Frame]) -> bool:
    return any(frame.function == "update_state" for frame in stack)


def is_in_backprop(stack: Sequence[Frame]) -> bool:
    return any(frame.is_in("imperative_grad.py") for frame in stack)


def is_in_stock_part(stack: Sequence[Frame]) -> bool:
    """Whether the op is inside a library's layer, loss, metric or optimizer, beyond any edit."""
    inner = list(takewhile(lambda frame: not frame.user, reversed(stack)))
    in_layer = any(frame.function == "call" for frame in inner)
    return in_layer or is_in_metric(inner) or _is_in_loss(inner) or is_in_optimizer(inner)


def is_in_loss_scaler(stack: Sequence[Frame]) -> bool:
    return any(frame.is_in("loss_scale_optimizer.py") for frame in stack)


def scales_loss(stack: Sequence[Frame]) -> bool:
    in_scaler = [frame.function for frame in stack if frame.is_in("loss_scale_optimizer.py")]
    return bool(in_scaler) and in_scaler[-1] in ("scale_loss", "get_scaled_loss")


def _is_in_loss(stack: Sequence[Frame]) -> bool:
    return any(frame.is_in("loss.py", "losses.py") for frame in stack)


def is_in_optimizer(stack: Sequence[Frame]) -> bool:
    """Keras 2 takes the gradient inside the optimizer, but the update comes only after that."""
    in_optimizer = any("optimizer" in frame.file_name and not frame.user for frame in stack)
    return in_optimizer and not is_in_backprop(stack)
