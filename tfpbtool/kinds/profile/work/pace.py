"""Which steps are typical, and which warm up, compile or stall."""

from dataclasses import dataclass
from statistics import median_low

import numpy as np

from tfpbtool.kinds.profile.intervals import Mask
from tfpbtool.kinds.profile.work.steps import Steps
from tfpbtool.kinds.profile.work.tracks import Spans

# Times the median step. Beyond this, most of a step is something that the others do not do.
_STALL = 2
# The last step is not typical if it lacks this share of the median step. Where a loop loads its
# batch between the markers, a short capture would otherwise seem faster than a long one.
_CUT_SHARE = 0.05


@dataclass
class StepClasses:
    """A step is in at most one of these classes, and at least one step is typical."""

    steps: Steps
    is_warm_up: Mask  # the first steps, if they compile or take far longer than all others
    is_compiling: Mask  # later steps that compile, unless most do
    is_stalled: Mask
    is_typical: Mask

    @property
    def typical_ps(self) -> int:
        """The mean of the typical steps."""
        return int(self.steps.durations[self.is_typical].mean())


def classify_steps(steps: Steps, compiling: Spans, busy: Spans) -> StepClasses:
    compiles = steps.measure_each(compiling) > 0
    is_warm_up = np.logical_and.accumulate(compiles)
    if 2 * is_warm_up.sum() > steps.count:
        is_warm_up[:] = False
    is_compiling = compiles & ~is_warm_up
    if 2 * is_compiling.sum() > (~is_warm_up).sum():
        is_compiling[:] = False
    is_steady = ~(is_warm_up | is_compiling)

    usual = median_low(steps.durations[is_steady].tolist())
    excess = steps.durations - usual
    if steps.may_hold_others_work:  # a step can then be long merely because it waits for them
        idle = steps.durations - steps.measure_each(busy)
        excess = np.minimum(excess, idle - median_low(idle[is_steady].tolist()))
    is_stalled = is_steady & (excess > (_STALL - 1) * usual)
    # The first step fills buffers and caches. That is no stall, unless later steps do the like.
    if is_stalled[0] and (is_stalled.sum() == 1 or excess[0] > _STALL * excess[1:].max()):
        is_warm_up[0], is_stalled[0] = True, False
    is_typical = ~(is_warm_up | is_compiling | is_stalled)
    if steps.missing_ps > _CUT_SHARE * usual and is_typical[:-1].any():
        is_typical[-1] = False
    return StepClasses(steps, is_warm_up, is_compiling, is_stalled, is_typical)
