"""Whether old weights will restore into a new model, judged by shapes and never by values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from tfpbtool.document.results import Effect, StructureChange, StructureReport
from tfpbtool.errors import plural
from tfpbtool.kinds.weights.inventory import Weight, WeightRole, count_values
from tfpbtool.kinds.weights.pairing import LoaderRules, Pair, WeightPairing
from tfpbtool.message.path import extend_path


class _Misfit(NamedTuple):
    """A weight that one side lacks, or that has another type there."""

    old: Weight | None
    new: Weight | None
    weight: Weight  # the old one, if there is one
    effect: Effect | None


def judge_restore(pairing: WeightPairing) -> StructureReport:
    """The changes that a restore of the old weights into the new model would meet."""
    rules = pairing.rules
    if rules is None:
        unknown = (
            f"whether {pairing.old.file} restores is not known, since its loader does not pair "
            f"weights by anything that {pairing.new.file} holds. Save both in one format"
        )
        return StructureReport([], [unknown])
    undecided = pairing.find_undecided_roles() & {WeightRole.MODEL}
    misfits = list(_find_other_types(pairing.pairs, rules))
    if not undecided:
        misfits += _find_unpaired(pairing, rules)
    slots = [misfit for misfit in misfits if misfit.weight.role is WeightRole.OPTIMIZER]
    listed = [misfit for misfit in misfits if _is_listed(misfit)]
    changes = [
        *_describe_misfits(listed, slots),
        *_judge_optimizer(pairing, rules, listed, slots),
        *_find_reordered_layers(pairing, rules),
        *_find_renamed_layers(pairing),
    ]
    return StructureReport(changes, list(map(pairing.describe_undecided, undecided)))


def _find_other_types(pairs: Sequence[Pair], rules: LoaderRules) -> Iterator[_Misfit]:
    for old, new in pairs:
        if old.shape != new.shape:
            yield _Misfit(old, new, old, "raises")
        elif old.dtype != new.dtype:
            yield _Misfit(old, new, old, rules.on_other_dtype)


def _find_unpaired(pairing: WeightPairing, rules: LoaderRules) -> Iterator[_Misfit]:
    shared_layers = {_get_parent(old.key) for old, _ in pairing.pairs}
    for weight in pairing.list_removed():
        is_in_shared_layer = _get_parent(weight.key) in shared_layers
        effect = rules.on_unused_in_layer if is_in_shared_layer else rules.on_unused
        yield _Misfit(weight, None, weight, effect if weight.role is WeightRole.MODEL else None)
    for weight in pairing.list_added():
        # Only a loader that insists on it misses a counter. The model itself loses nothing.
        is_needed = weight.role is WeightRole.MODEL or rules.on_missing == "raises"
        yield _Misfit(None, weight, weight, rules.on_missing if is_needed else None)


def _get_parent(path: str) -> str:
    return path.rpartition("/")[0]


def _is_listed(misfit: _Misfit) -> bool:
    """The optimizer is judged as a whole, and a model makes its metrics only once it has run."""
    if misfit.weight.role is WeightRole.METRIC:
        return bool(misfit.old and misfit.new)
    return misfit.weight.role is not WeightRole.OPTIMIZER


def _describe_misfits(misfits: list[_Misfit], slots: list[_Misfit]) -> Iterator[StructureChange]:
    renames = _guess_renames(misfits)
    slot_counts = _share_out(slots, misfits)
    for misfit in misfits:
        old, new, weight, effect = misfit
        partner = renames.get(misfit)
        yield StructureChange(
            extend_path("", "variables", weight.key),
            old.type_text if old else None,
            new.type_text if new else None,
            # A renamed counter starts from nothing, though the file has its value.
            effect or ("not-restored" if partner else None),
            weight.name,
            partner.label if partner else None,
            slot_counts[misfit],
        )


def _guess_renames(misfits: list[_Misfit]) -> dict[_Misfit, Weight]:
    """For a weight that one side lacks, the one on that side which looks like it."""
    waiting: dict[object, list[_Misfit]] = {}
    for misfit in misfits:
        if misfit.old is None:
            waiting.setdefault(_sketch(misfit.weight), []).append(misfit)
    renames = {}
    for misfit in misfits:
        if misfit.new is None and (alike := waiting.get(_sketch(misfit.weight))):
            added = alike.pop(0)
            renames[misfit], renames[added] = added.weight, misfit.weight
    return renames


def _sketch(weight: Weight) -> object:
    """What a rename leaves as it was."""
    return weight.role, weight.dtype, weight.shape


def _share_out(slots: list[_Misfit], misfits: list[_Misfit]) -> Counter[_Misfit]:
    """How many slots follow from each misfit. Few formats say whose a slot is, but shapes do."""
    counts: Counter[_Misfit] = Counter()
    for shapes, count in Counter(map(_get_shapes, slots)).items():
        owners = [
            m for m in misfits if m.weight.role is WeightRole.MODEL and _get_shapes(m) == shapes
        ]
        counts.update(islice(cycle(owners), count))
    return counts


def _get_shapes(misfit: _Misfit) -> tuple[tuple[int, ...] | None, ...]:
    return tuple(side.shape if side else None for side in (misfit.old, misfit.new))


def _judge_optimizer(
    pairing: WeightPairing, rules: LoaderRules, listed: list[_Misfit], slots: list[_Misfit]
) -> Iterator[StructureChange]:
    """One row for the optimizer, unless all that befalls it follows from the model's rows."""
    explained = set(map(_get_shapes, listed))
    unexplained = [slot for slot in slots if _get_shapes(slot) not in explained]
    if not unexplained:
        return
    old, new = (side.list_weights(WeightRole.OPTIMIZER) for side in (pairing.old, pairing.new))
    is_loaded = rules.loads_part_of_optimizer or len(old) == len(new)
    has_clash = any(slot.old and slot.new and slot.effect for slot in unexplained)
    effect: Effect | None
    if rules.on_other_optimizer is None or not new:
        effect = None
    elif is_loaded and has_clash:
        effect = "raises"
    elif any(misfit.effect for misfit in listed):
        return  # slots are paired by position, so a weight more or less shifts them all
    elif rules.on_other_optimizer == "raises":
        effect = "raises" if any(slot.old is None for slot in unexplained) else "not-restored"
    else:
        # An optimizer that has not run has no slots yet, and one that was not saved lost nothing.
        have_run = all(any(weight.shape for weight in side) for side in (old, new))
        effect = rules.on_other_optimizer if have_run else None
    before = _describe_optimizer(pairing.old.optimizer, old)
    after = _describe_optimizer(pairing.new.optimizer, new)
    yield StructureChange("optimizer", before, after, effect, slots=len(unexplained))


def _describe_optimizer(name: str | None, weights: list[Weight]) -> str | None:
    if not weights:
        return None
    extent = f"{plural(count_values(weights), 'value')} in {plural(len(weights), 'variable')}"
    return f"{name}, {extent}" if name else extent


def _find_reordered_layers(pairing: WeightPairing, rules: LoaderRules) -> Iterator[StructureChange]:
    """Layers whose values a loader that goes by position would put into the wrong weights."""
    partners = {old.key: new.name for old, new in pairing.pairs}
    for layer in pairing.old.layers if rules.on_other_order else ():
        saved = [weight.name for weight in layer.weights]
        filled = [partners.get(weight.key) for weight in layer.weights]
        if saved != filled and set(saved) == set(filled):
            old, new = next(pair for pair in zip(saved, filled, strict=True) if pair[0] != pair[1])
            path = extend_path("", "layers", layer.name)
            yield StructureChange(path, old, new, rules.on_other_order)


def _find_renamed_layers(pairing: WeightPairing) -> Iterator[StructureChange]:
    """Layers that load all the same, since the loader does not go by their names."""
    old_layers = {w.key: layer.name for layer in pairing.old.layers for w in layer.weights}
    new_layers = {w.key: layer.name for layer in pairing.new.layers for w in layer.weights}
    names = dict.fromkeys(
        (old_layers[old.key], new_layers[new.key])
        for old, new in pairing.pairs
        if old.name and new.name and old.key in old_layers and new.key in new_layers
    )
    for old_name, new_name in names:
        if _strip_numbering(old_name) != _strip_numbering(new_name):
            yield StructureChange(extend_path("", "layers", old_name), old_name, new_name, None)


def _strip_numbering(layer: str) -> str:
    """A layer's own name, without the number that Keras hands out anew in each process."""
    return re.sub(r"_\d+$", "", layer.rpartition("/")[2])
