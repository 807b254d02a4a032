"""Whether old weights will restore into a new model, judged by shapes and never by values."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from typing import NamedTuple

from tfpbtool.document.results import Effect, StructureChange, StructureReport
from tfpbtool.errors import plural
from tfpbtool.kinds.weights.inventory import Weight, WeightRole, count_values
from tfpbtool.kinds.weights.pairing import LoaderRules, Pair, WeightPairing, pair_by_names
from tfpbtool.message.path import extend_path

# The only two weights in Keras's layers of which either can be left out, and the other move up.
_SCALE_AND_OFFSET = {"gamma", "beta"}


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
    reordered = list(_find_reordered_layers(pairing, rules))
    misplaced, in_doubt = ([], []) if reordered else _find_misplaced(pairing)
    changes = [
        *_describe_misfits(listed, slots),
        *map(_describe_misplaced, misplaced),
        *_judge_optimizer(pairing, rules, listed, slots),
        *reordered,
        *_find_renamed_layers(pairing, {old.key for old, _ in misplaced}),
    ]
    not_seen = list(map(pairing.describe_undecided, undecided))
    if not any(change.effect for change in changes):
        not_seen += _list_doubts(pairing, in_doubt)
    return StructureReport(changes, not_seen)


def _list_doubts(pairing: WeightPairing, in_doubt: list[Pair]) -> Iterator[str]:
    """Why a restore in which everything fits may still not give the old model."""
    if not pairing.old.list_weights(WeightRole.MODEL):
        yield f"{pairing.old.file} holds no weights of a model, so a restore would load none"
    for old, new in in_doubt[:1]:
        yield (
            f"{old.label} would go into {new.label}. Their layers differ only by a number, so "
            "whether they changed places or only their numbers is not known"
        )


def _find_other_types(pairs: Sequence[Pair], rules: LoaderRules) -> Iterator[_Misfit]:
    for old, new in pairs:
        if old.shape != new.shape or not old.is_loadable:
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
            _format_stored_type(old) if old else None,
            new.type_text if new else None,
            # A renamed counter starts from nothing, though the file has its value.
            effect or ("not-restored" if partner else None),
            weight.name,
            partner.label if partner else None,
            slot_counts[misfit],
        )


def _format_stored_type(weight: Weight) -> str:
    return weight.type_text if weight.is_loadable else f"unmarked {weight.type_text}"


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


def _find_misplaced(pairing: WeightPairing) -> tuple[list[Pair], list[Pair]]:
    """The pairs that fit, and whose names show that they are not the same weight.

    The second list has those whose names differ by numbers alone. Keras hands these out anew in
    each process, so they mean something only if both models have the same ones.
    """
    olds, news = (side.list_weights(WeightRole.MODEL) for side in (pairing.old, pairing.new))
    namesakes = {old.key: new for old, new in pair_by_names(olds, news)}
    has_same_names = len(namesakes) == len(olds) == len(news)
    misplaced, in_doubt = list(pairing.diverted), []
    for old, new in pairing.pairs:
        if old.shape != new.shape or not (old.name and new.name):
            continue
        namesake = namesakes.get(old.key, new)
        if {_get_own_name(old), _get_own_name(new)} == _SCALE_AND_OFFSET:
            misplaced.append((old, new))
        elif namesake.key == new.key or namesake.shape != old.shape:
            continue
        elif _strip_all_numbering(namesake) != _strip_all_numbering(new):
            misplaced.append((old, new))
        elif has_same_names:
            in_doubt.append((old, new))
    return misplaced, in_doubt


def _get_own_name(weight: Weight) -> str:
    return weight.label.rpartition("/")[2]


def _strip_all_numbering(weight: Weight) -> list[str]:
    return list(map(_strip_numbering, weight.label.split("/")))


def _describe_misplaced(pair: Pair) -> StructureChange:
    old, new = pair
    path = extend_path("", "variables", old.key)
    return StructureChange(path, old.type_text, new.type_text, "not-restored", old.name, new.label)


def _find_renamed_layers(pairing: WeightPairing, misplaced: set[str]) -> Iterator[StructureChange]:
    """Layers that load all the same, since the loader does not go by their names."""
    old_layers = {w.key: layer.name for layer in pairing.old.layers for w in layer.weights}
    new_layers = {w.key: layer.name for layer in pairing.new.layers for w in layer.weights}
    names = dict.fromkeys(
        (old_layers[old.key], new_layers[new.key])
        for old, new in pairing.pairs
        if old.name and new.name and old.key in old_layers and new.key in new_layers
        if old.key not in misplaced
    )
    for old_name, new_name in names:
        if _strip_numbering(old_name) != _strip_numbering(new_name):
            yield StructureChange(extend_path("", "layers", old_name), old_name, new_name, None)


def _strip_numbering(layer: str) -> str:
    """A layer's own name, without the number that Keras hands out anew in each process."""
    return re.sub(r"_\d+$", "", layer.rpartition("/")[2])
