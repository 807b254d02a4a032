"""What the values in a checkpoint say: its step, ruined or huge weights, and unchanged layers."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from tfpbtool.document.results import NotFinite
from tfpbtool.errors import listing
from tfpbtool.kinds.weights.inventory import Weight, WeightReader, WeightRole
from tfpbtool.kinds.weights.weight_set import WeightSet
from tfpbtool.schema import tensors

_HUGE_KERNEL = 1e5  # trained kernels stay near 1. This is asked only where no loss tells
_LOOP_COUNTERS = ("step", "global_step")


def read_step(weight_set: WeightSet) -> int | None:
    """The loop's own counter goes first: an optimizer's leaves out the steps that it skipped."""
    inventory = weight_set.inventory
    counters = (
        int(weight_set.read_array(weight))
        for weight in inventory.list_weights(WeightRole.OTHER)
        if weight.key.partition("/")[0] in _LOOP_COUNTERS
        and not weight.shape
        and weight.dtype.startswith("int")
    )
    return max([inventory.step or 0, *counters]) or None


def describe_ruined(weight_set: WeightSet, found: Sequence[NotFinite]) -> str:
    """Name the weights whose NaNs or infinities would ruin a restart, the model's first."""
    keys = {each.name for each in found}
    for role in (WeightRole.MODEL, WeightRole.OPTIMIZER):
        suspects = (w for w in weight_set.inventory.list_weights(role) if w.key in keys)
        ruined = [(kind, w.label) for w in suspects if (kind := _name_harm(weight_set, w))]
        if ruined:
            return f"{ruined[0][0]} in {listing((label for _, label in ruined), 1)}"
    return ""


def _name_harm(weight_set: WeightSet, weight: Weight) -> str | None:
    """A best-so-far begins as an infinity, and a mask has minus infinity beside 0 or 1."""
    if weight.dtype not in tensors.FLOATS:
        return "NaN or infinity"
    harm = None
    with weight_set.open_values() as reader:
        for chunk in reader.read_chunks(weight):
            values = tensors.from_content(chunk, weight.dtype)
            if np.isnan(values).any():
                return "NaN"
            if weight.shape and not np.isin(values, (-np.inf, 0, 1)).all():
                harm = "infinity"
    return harm


def describe_huge_kernel(weight_set: WeightSet) -> str:
    """Look at the start of each kernel, since an explosion takes all its values along."""
    weights = weight_set.inventory.list_weights(WeightRole.MODEL)
    with weight_set.open_values() as reader:
        for weight in weights:
            if len(weight.shape) > 1 and weight.dtype in tensors.FLOATS:
                values = tensors.from_content(next(reader.read_chunks(weight), b""), weight.dtype)
                peak = float(np.abs(values[np.isfinite(values)]).max(initial=0))
                if peak > _HUGE_KERNEL:
                    return f"{weight.label} reaches {peak:.3g}"
    return ""


def find_unchanged_layers(old: WeightSet, new: WeightSet) -> list[str]:
    """The layers with a kernel whose weights are all the same in two checkpoints."""
    before = {weight.key: weight for weight in old.inventory.weights}
    with old.open_values() as old_reader, new.open_values() as new_reader:
        return [
            layer.name or listing(weight.label for weight in layer.weights)
            for layer in new.inventory.layers
            if any(len(weight.shape) > 1 for weight in layer.weights)
            and all(before.get(weight.key) == weight for weight in layer.weights)
            and all(_is_same(weight, old_reader, new_reader) for weight in layer.weights)
        ]


def _is_same(weight: Weight, old: WeightReader, new: WeightReader) -> bool:
    return all(a == b for a, b in zip_longest(old.read_chunks(weight), new.read_chunks(weight)))
