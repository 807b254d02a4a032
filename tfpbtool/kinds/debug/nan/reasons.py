"""What is to blame at an origin, and the table of reasons with the clues that show each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import pairwise
from typing import Literal, NamedTuple

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.executions import Executed
from tfpbtool.kinds.debug.finiteness import NAN, NEG_INF, POS_INF, SOME_BAD, ValueCounts
from tfpbtool.kinds.debug.graphs import Op
from tfpbtool.kinds.debug.nan.gradients import is_gradient
from tfpbtool.kinds.debug.nan.harm import BadValueAt
from tfpbtool.kinds.debug.nan.scan import Scan
from tfpbtool.kinds.debug.stacks import Frame, is_in_optimizer, is_in_stock_part, scales_loss

_MAX_OPS_TO_SELECT = 4
_TAKES_LOG_SOFTMAX = (
    "LogSoftmax",
    "SoftmaxCrossEntropyWithLogits",
    "SparseSoftmaxCrossEntropyWithLogits",
)
_KEEP_WEIGHTS_WIDE = "Keep the weights in float32, as the policy mixed_float16 does."

Why = Literal[
    "zero-over-zero",
    "division-by-zero",
    "outside-domain",
    "overflow",
    "empty-mean",
    "gradient-at-zero",
]


class Cause(Enum):
    """What is to blame at an origin."""

    OP = "op"
    INPUT = "input"
    BEFORE_RECORDING = "before_recording"


def find_cause(spot: BadValueAt, scan: Scan) -> Cause:
    step, value = spot
    if value.parents:  # an absorbed value that only passes one on
        return Cause.OP
    is_oldest_call = scan.traces_wrapped and step.position == scan.first_traced
    if spot.op_type in op_types.READS_VARIABLE or (is_oldest_call and value.unseen):
        return Cause.BEFORE_RECORDING
    is_unrecorded = spot.op_type in scan.unrecorded_functions
    if step.flow.untraced and (scan.has_lost_traces or is_unrecorded):
        return Cause.BEFORE_RECORDING
    if spot.op_type in op_types.READS_DATA:
        return Cause.INPUT
    passes_on = value.op is None and step.traces_offset is not None and not value.unseen
    if value.reads_unknown and (passes_on or op_types.must_inherit(spot.op_type, value.kind)):
        is_lost = scan.executions_wrapped and value.op is None
        return Cause.BEFORE_RECORDING if is_lost else Cause.INPUT
    return Cause.OP


def find_suspects(spot: BadValueAt, executed: Executed | None, scan: Scan) -> list[Op]:
    """The ops without values that could have made it, where those are likelier than what shows.

    A filter leaves ops without values, and TensorFlow never traces the backward function that a
    tape outside a tf.function calls.
    """
    if scan.has_lost_traces:
        return []
    if spot.value.op:
        hidden_here = (op for op in spot.value.unseen if op.type in scan.filtered_types)
        risky_here = (op for op in hidden_here if op.type not in op_types.MAKES_NO_NAN)
        is_mild = spot.op_type in op_types.MAKES_NO_NAN and not spot.value.parents
        return sorted(risky_here, key=lambda op: op.position) if is_mild else []
    if not executed or not executed.function:
        return []
    named = (graph for graph in scan.graphs.values() if graph.name == executed.function)
    graph = scan.graphs.get(executed.record.graph_id) or next(named, None)
    hidden = graph.ops.values() if graph and spot.step.flow.untraced else spot.value.unseen
    risky = (op for op in hidden if op_types.can_go_bad(op.type) and op.inputs)
    return sorted(risky, key=lambda op: (op.type in op_types.MAKES_NO_NAN, op.position))


@dataclass
class Clues:
    """The facts about an origin from which its reason is told.

    `chain` runs from the origin to its harm. `forward` is a gradient op's forward op.
    """

    chain: list[BadValueAt]
    operands: list[ValueCounts]
    output: ValueCounts
    reads_finite: bool  # every input is known to be finite
    is_in_gradient: bool  # the origin itself is a gradient op
    is_training: bool  # it is in `fit`, or some gradient of the run went bad
    passes_gradient: bool  # the chain goes through a gradient op
    skips_update: bool  # the harm is that updates are skipped
    forward: Op | None
    forward_type: str | None
    stack: Sequence[Frame]

    @property
    def op_type(self) -> str:
        return self.chain[0].op_type

    @property
    def kind(self) -> int:
        return self.chain[0].value.kind

    @property
    def in_loop(self) -> bool:
        op = self.chain[0].value.op
        return op is not None and op.graph.is_in_loop

    def get_operand(self, position: int) -> ValueCounts:
        return self.operands[position] if position < len(self.operands) else ValueCounts()

    def is_in(self, *library_files: str) -> bool:
        return any(frame.is_in(*library_files) for frame in self.stack)

    @property
    def is_in_float16_optimizer(self) -> bool:
        return self.output.dtype == "float16" and is_in_optimizer(self.stack)

    @property
    def follows_loss_scale(self) -> bool:
        """Whether the origin's size depends on the scale, as none in the forward pass does."""
        return self.is_in_gradient or scales_loss(self.stack)

    @property
    def masks_whole_row(self) -> bool:
        """Whether a softmax made NaN out of nothing worse than -inf."""
        return any(
            after.op_type in ("Softmax", "LogSoftmax")
            and before.value.kind == NEG_INF
            and after.value.kind & NAN
            for before, after in pairwise(self.chain)
        )

    @property
    def turns_mask(self) -> bool:
        """Whether a written -inf went through a log-softmax, and came out as +inf."""
        is_mask = self.op_type in op_types.CONSTANTS and self.kind == NEG_INF
        is_scored = any(spot.op_type in _TAKES_LOG_SOFTMAX for spot in self.chain)
        return is_mask and is_scored and self.chain[-1].value.kind == POS_INF

    @property
    def leaks_through_where(self) -> bool:
        """Whether a tf.where dropped the op's result, and yet its gradient gave NaN."""
        origin = self.chain[0]
        gives_nan = any(spot.value.kind & (NAN | SOME_BAD) for spot in self.chain)
        if not (gives_nan and self.passes_gradient):
            return False
        if origin.value.op is None:
            return bool(origin.step.is_dropped_by_select)
        bad = {value.op for value in origin.step.flow.values}
        start = self.forward or origin.value.op
        # If the forward op was finite, then only 0 times its gradient can have been the NaN.
        if start not in bad and not origin.value.kind & NAN:
            return False
        # A cross-entropy has a pair, of which one drops the value and the other lets it through.
        selects = _find_selects_after(start)
        return bool(selects) and bad.isdisjoint(selects)


def _find_selects_after(start: Op) -> list[Op]:
    """The tf.where ops that pick from this op's result, or from what is soon made of it."""
    selects, ops = [], {start}
    for _ in range(_MAX_OPS_TO_SELECT):
        readers = {reader for op in ops for reader in op.readers if not is_gradient(reader)}
        selects += [reader for reader in readers if reader.type in op_types.SELECTS]
        ops = {reader for reader in readers if reader.type not in op_types.STOPS_BAD_VALUES}
    return selects


class Reason(NamedTuple):
    """One row in the table of reasons for a bad value.

    `evidence` holds if the dump shows it. With a `why`, it is what the op itself did.
    """

    why: Why | None
    evidence: Callable[[Clues], object]
    explanation: str
    advice: str | None
    edits_op: bool = False  # the advice is of use only to one who can change the op's code


def _is_zero_over_zero(clues: Clues) -> bool:
    if clues.op_type not in op_types.DIVIDES or not clues.kind & NAN:
        return False
    return clues.get_operand(0).zero != 0 and (
        clues.reads_finite or bool(clues.get_operand(1).zero)
    )


def _divides_by_zero(clues: Clues) -> bool:
    if clues.op_type in op_types.INVERTS:
        is_unseen = clues.get_operand(0).zero is None and not clues.kind & (NAN | SOME_BAD)
        return is_unseen or bool(clues.get_operand(0).zero)
    return clues.op_type in op_types.DIVIDES and bool(clues.get_operand(1).zero)


def _is_gradient_at_zero(clues: Clues) -> bool:
    if clues.forward_type not in op_types.STEEP_AT_ZERO:
        return False
    if clues.op_type == "SqrtGrad" and clues.reads_finite:
        return True
    return bool(clues.get_operand(1 if clues.op_type in op_types.DIVIDES else 0).zero)


def _is_log_of_zero(clues: Clues) -> bool:
    return clues.op_type in ("Log", "Log1p") and clues.kind == NEG_INF


def _is_root_of_negative(clues: Clues) -> bool:
    """An exponent that is not recorded is cleared if only the negative bases gave NaN."""
    if clues.op_type != "Pow" or not clues.kind & NAN:
        return False
    base = clues.get_operand(0)
    spares_the_rest = clues.output.nan == base.negative != base.size
    return clues.reads_finite or bool(base.negative and spares_the_rest)


def _is_outside_domain(clues: Clues) -> bool:
    if clues.op_type == "Pow":
        return bool(clues.get_operand(0).zero and clues.get_operand(1).negative)
    is_pole = clues.op_type == "Rsqrt" and clues.kind == POS_INF
    return is_pole or (clues.op_type in op_types.HAS_DOMAIN and clues.reads_finite)


def _overflows(clues: Clues) -> bool:
    if not clues.reads_finite or clues.get_operand(0).size == 0:
        return False
    if clues.op_type in op_types.DIVIDES:
        return clues.get_operand(1).zero == 0
    if clues.op_type in op_types.INVERTS or clues.op_type == "Pow":
        return clues.get_operand(0).zero == 0
    return clues.op_type in op_types.CAN_OVERFLOW


# Of those with a `why`, the first that holds counts. The others say how that came to do harm.
REASONS = (
    Reason(
        None,
        lambda clues: clues.leaks_through_where,
        "tf.where drops that value, but it leaks through the gradient, where 0 times it is NaN.",
        "Make the input safe before the op as well, as in "
        "tf.where(ok, f(tf.where(ok, x, 1.0)), 0.0).",
        edits_op=True,
    ),
    Reason(
        None,
        lambda clues: clues.masks_whole_row,
        "That is harmless until a whole row is masked: the softmax of a row of -inf is NaN.",
        "Mask with a large finite number such as -1e9 (-1e4 in float16), or leave out rows that "
        "are all masked.",
    ),
    Reason(
        None,
        lambda clues: clues.turns_mask,
        "That is harmless until a label is a masked class, whose loss is infinite.",
        "Leave out the examples whose label is masked, or correct the mask.",
    ),
    Reason(
        "empty-mean",
        lambda clues: clues.op_type == "Mean" and clues.get_operand(0).size == 0,
        "It took the mean of no elements.",
        "Allow for an empty selection: tf.math.divide_no_nan(sum, count).",
        edits_op=True,
    ),
    Reason(
        "gradient-at-zero",
        _is_gradient_at_zero,
        "The gradient of {forward} is infinite at zero.",
        "Keep its input away from zero, as in tf.sqrt(x + 1e-7) or tf.maximum(x, 1e-7).",
        edits_op=True,
    ),
    Reason(
        "zero-over-zero",
        lambda clues: _is_zero_over_zero(clues) and clues.is_in("global_average_pooling1d.py"),
        "It divided 0 by 0, for a row that is all masked, such as one that is all padding.",
        "Leave empty sequences out of the data, or give each at least one token.",
    ),
    Reason(
        "zero-over-zero",
        lambda clues: _is_zero_over_zero(clues) and clues.is_in_float16_optimizer,
        "It divided 0 by 0: in float16, a small gradient's square and the epsilon round to zero.",
        _KEEP_WEIGHTS_WIDE,
    ),
    Reason(
        "division-by-zero",
        lambda clues: _divides_by_zero(clues) and clues.is_in_float16_optimizer,
        "It divided by zero: in float16, a small gradient's square and the epsilon round to zero.",
        _KEEP_WEIGHTS_WIDE,
    ),
    Reason(
        "zero-over-zero",
        _is_zero_over_zero,
        "It divided 0 by 0.",
        "Use tf.math.divide_no_nan, or add a small epsilon to the divisor.",
        edits_op=True,
    ),
    Reason(
        "division-by-zero",
        _divides_by_zero,
        "It divided by zero.",
        "Use tf.math.divide_no_nan, or add a small epsilon to the divisor.",
        edits_op=True,
    ),
    Reason(
        "outside-domain",
        _is_log_of_zero,
        "It took the log of zero.",
        "Clip the input, as in tf.maximum(x, 1e-7). For a cross-entropy, work from the logits.",
        edits_op=True,
    ),
    Reason(
        "outside-domain",
        lambda clues: (
            _is_outside_domain(clues)
            and clues.is_in("batch_normalization.py")
            and clues.get_operand(0).negative
        ),
        "The layer's moving variance is negative.",
        "Training cannot make it so. Check the weights that were loaded, set or averaged.",
    ),
    Reason(
        "outside-domain",
        _is_root_of_negative,
        "It raised a negative number to a fractional power.",
        "Clip the base at zero, or keep its sign apart: tf.sign(x) * tf.abs(x) ** p.",
        edits_op=True,
    ),
    Reason(
        "outside-domain",
        _is_outside_domain,
        "Its input was outside the range for which {op} is finite.",
        "Clip the input to that range with tf.clip_by_value, or find out why it left it.",
        edits_op=True,
    ),
    Reason(
        "overflow",
        lambda clues: _overflows(clues) and clues.is_in("rnn.py", "base_rnn.py") and clues.in_loop,
        "It overflowed: the recurrent state grew without bound along the sequence.",
        "Use a bounded activation such as tanh, and scale the inputs down.",
    ),
    Reason(
        "overflow",
        lambda clues: _overflows(clues) and clues.skips_update and clues.follows_loss_scale,
        "It overflowed.",
        "Each skipped step halves a dynamic loss scale, so a short run can end before that fits. "
        "Run for longer, or lower initial_scale.",
    ),
    Reason(
        "overflow",
        lambda clues: _overflows(clues) and clues.output.dtype == "float16",
        "It overflowed float16, which ends at 65,504.",
        "Compute this part in float32, or use bfloat16.",
    ),
    Reason(
        "overflow",
        lambda clues: _overflows(clues) and clues.op_type in ("Exp", "Expm1"),
        "It overflowed.",
        "Subtract the maximum first, as tf.nn.softmax and tf.reduce_logsumexp do, or clip the "
        "input. If that grows in training, lower the learning rate.",
        edits_op=True,
    ),
    Reason(
        "overflow",
        lambda clues: _overflows(clues) and clues.is_training,
        "It overflowed.",
        "If training diverged, lower the learning rate, scale the data down or clip the gradients.",
    ),
    Reason("overflow", _overflows, "It overflowed.", None),
)


def find_reasons(clues: Clues) -> list[Reason]:
    """What the op did, if the dump shows it, and then how that came to do harm."""
    shown = [reason for reason in REASONS if reason.evidence(clues)]
    what = [reason for reason in shown if reason.why]
    return what[:1] + [reason for reason in shown if not reason.why]


def choose_advice(reasons: Sequence[Reason], clues: Clues) -> str | None:
    """The advice of the last reason, unless it asks for a change inside a library."""
    if not reasons or (reasons[-1].edits_op and is_in_stock_part(clues.stack)):
        return None
    return reasons[-1].advice


def may_be_inherited(clues: Clues) -> bool:
    """Whether an input that has no recorded value could have held the bad value already."""
    if clues.kind & (NAN | SOME_BAD):
        return True
    is_quotient = clues.op_type in op_types.DIVIDES
    return not is_quotient or clues.get_operand(0).size is None  # an infinite divisor gives 0
