"""Which weights `load_weights` puts where, in each of Keras's layouts."""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from tfpbtool.kinds.keras.layers import to_snake_case
from tfpbtool.kinds.keras.layouts import WeightLayout, normalise_path
from tfpbtool.kinds.weights.inventory import Inventory, Layer, Weight, WeightRole
from tfpbtool.kinds.weights.pairing import LoaderRules, Pair, WeightPairing, pair_by, pair_by_names

# By class and position. Keras asks the file for each layer of the model, and never for the rest.
_BY_PATH = LoaderRules(
    on_missing="raises",
    on_unused="not-restored",
    on_unused_in_layer="raises",
    on_other_dtype=None,
    on_other_optimizer="not-restored",
)
# By position among the layers that have weights, whose counts must agree.
# The trainable weights come first, so freezing a part of an inner model changes their order.
_LEGACY = _BY_PATH._replace(
    on_unused="raises", on_other_optimizer=None, on_other_order="not-restored"
)


def pair_keras_files(
    old: Inventory, before: WeightLayout, new: Inventory, after: WeightLayout
) -> WeightPairing:
    rules = _LEGACY if before.is_legacy else _BY_PATH
    if not (before.is_legacy or after.is_legacy):
        pairs = pair_by(lambda weight: normalise_path(weight.key), old.weights, new.weights)
        return WeightPairing(old, new, pairs, rules)
    optimizers = _pair_optimizers(*(side.list_weights(WeightRole.OPTIMIZER) for side in (old, new)))
    if before.is_legacy and after.is_legacy:
        layers = _align(old.layers, new.layers)
        pairs = [pair for a, b in layers for pair in _pair_in_order(a.weights, b.weights)]
        return WeightPairing(old, new, pairs + optimizers, rules)
    if before.is_legacy and after.is_ordered:
        matched = list(_align(old.layers, new.layers))
    elif all(layer.class_name for layer in (*old.layers, *new.layers)):
        matched = _match_by_class(old.layers, new.layers)
    else:
        pairs = _pair_by_layer_names(
            old.list_weights(WeightRole.MODEL), new.list_weights(WeightRole.MODEL)
        )
        return WeightPairing(
            old, new, pairs + optimizers, rules, is_across_formats=True, is_sure=False
        )
    pairs = [pair for a, b in matched for pair in _pair_across_layouts(a, b)]
    is_sure = len(pairs) == sum(min(len(a.weights), len(b.weights)) for a, b in matched)
    return WeightPairing(
        old, new, pairs + optimizers, rules, is_across_formats=True, is_sure=is_sure
    )


def _pair_in_order(old: Sequence[Weight], new: Sequence[Weight]) -> Iterator[Pair]:
    return zip(old, new, strict=False)


def _pair_optimizers(old: Sequence[Weight], new: Sequence[Weight]) -> list[Pair]:
    """Pair by position, where at least one side has the legacy layout.

    An optimizer that wraps another ends with that one's variables. The newer layout stores them
    a second time, under the inner optimizer.
    """
    (old_outer, old_inner), (new_outer, new_inner) = map(_split_off_inner, (old, new))
    return [
        *_pair_in_order(old_outer, new_outer),
        *_pair_in_order(old_inner[::-1], new_outer[::-1]),
        *_pair_in_order(old_outer[::-1], new_inner[::-1]),
    ]


def _split_off_inner(weights: Sequence[Weight]) -> tuple[list[Weight], list[Weight]]:
    inner = [weight for weight in weights if "/inner_optimizer/vars/" in weight.key]
    return [weight for weight in weights if "/inner_optimizer/vars/" not in weight.key], inner


def _align(old: Sequence[Layer], new: Sequence[Layer]) -> Iterator[tuple[Layer, Layer]]:
    """Pair layers by position. Where the counts differ nothing loads, so find which are extra."""
    if len(old) == len(new):
        yield from zip(old, new, strict=True)
        return
    names = [[layer.name for layer in side] for side in (old, new)]
    shapes = [[str([w.shape for w in layer.weights]) for layer in side] for side in (old, new)]
    matchers = (SequenceMatcher(None, a, b, autojunk=False) for a, b in (names, shapes))
    best = max(matchers, key=SequenceMatcher.ratio)
    for _, old_start, old_end, new_start, new_end in best.get_opcodes():
        yield from zip(old[old_start:old_end], new[new_start:new_end], strict=False)


def _match_by_class(old: Sequence[Layer], new: Sequence[Layer]) -> list[tuple[Layer, Layer]]:
    """Pair the first Dense with the first Dense, the second with the second, and so on."""
    waiting: dict[str, deque[Layer]] = defaultdict(deque)
    for layer in new:
        waiting[to_snake_case(layer.class_name or "")].append(layer)
    queues = ((layer, waiting[to_snake_case(layer.class_name or "")]) for layer in old)
    return [(layer, queue.popleft()) for layer, queue in queues if queue]


def _pair_across_layouts(old: Layer, new: Layer) -> list[Pair]:
    """The two layouts order the weights of inner layers differently, and a layer's own alike."""
    if all(len({w.key.rpartition("/")[0] for w in side.weights}) == 1 for side in (old, new)):
        return list(_pair_in_order(old.weights, new.weights))
    return _pair_by_layer_names(old.weights, new.weights)


def _pair_by_layer_names(old: Sequence[Weight], new: Sequence[Weight]) -> list[Pair]:
    """By a layer's name and the position in it, since a weight's own name may not be known."""
    olds, news = ({weight.key: weight for weight in side} for side in (old, new))
    pairs = pair_by_names(_number_within_layers(old), _number_within_layers(new))
    return [(olds[first.key], news[second.key]) for first, second in pairs]


def _number_within_layers(weights: Sequence[Weight]) -> Iterator[Weight]:
    counts: Counter[str] = Counter()
    for weight in weights:
        if weight.name:
            layer = weight.name.rpartition("/")[0]
            yield weight._replace(name=f"{layer}/{counts[layer]}")
            counts[layer] += 1
