"""Which weight of one file goes with which of another, and what a loader does with the rest."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import NamedTuple

from tfpbtool.document.results import Effect
from tfpbtool.errors import listing
from tfpbtool.kinds.weights.inventory import Inventory, Weight, WeightRole

Pair = tuple[Weight, Weight]

_NAMED_WEIGHTS = 3


class LoaderRules(NamedTuple):
    """What a format's loader does where the saved weights and the model do not fit.

    A shape that differs raises in all of them.
    """

    on_missing: Effect  # the model has a weight that the file lacks
    on_unused: Effect  # the file has a layer that the model lacks
    on_unused_in_layer: Effect  # the file has one more weight in a layer that both have
    on_other_dtype: Effect | None
    on_other_optimizer: Effect | None  # None if it never loads an optimizer
    loads_part_of_optimizer: bool = False
    on_other_order: Effect | None = None  # a layer has the same weights, in another order


class WeightPairing(NamedTuple):
    """The weights of two files that go together, by the rules of the old one's loader."""

    old: Inventory
    new: Inventory
    pairs: Sequence[Pair]
    rules: LoaderRules | None  # None where no loader takes the one into the model of the other
    is_across_formats: bool = False
    is_sure: bool = True  # if not, what is left on both sides may yet belong together
    diverted: Sequence[Pair] = ()  # where a built optimizer leads a restore, against `pairs`

    def list_removed(self) -> list[Weight]:
        paired = {old.key for old, _ in self.pairs}
        return [weight for weight in self.old.weights if weight.key not in paired]

    def list_added(self) -> list[Weight]:
        paired = {new.key for _, new in self.pairs}
        return [weight for weight in self.new.weights if weight.key not in paired]

    def find_undecided_roles(self) -> set[WeightRole]:
        """The roles whose weights cannot be called added or removed, for want of a pairing."""
        if self.is_sure:
            return set()
        removed, added = self.list_removed(), self.list_added()
        roles = {w.role for w in removed} & {w.role for w in added} - {
            WeightRole.OTHER,
            WeightRole.METRIC,
        }
        shapes = [
            sorted(w.shape for w in side if w.role is WeightRole.MODEL) for side in (removed, added)
        ]
        # Shapes that no pairing could match are a difference, whatever the names.
        return roles if shapes[0] == shapes[1] else roles - {WeightRole.MODEL}

    def describe_undecided(self, role: WeightRole) -> str:
        labels = [weight.label for weight in self.list_removed() if weight.role is role]
        return (
            f"the two formats give no way to pair {listing(labels, _NAMED_WEIGHTS)} "
            f"with the weights of {self.new.file}"
        )


def pair_by(
    identify: Callable[[Weight], Hashable], old: Iterable[Weight], new: Iterable[Weight]
) -> list[Pair]:
    """Pair the weights for which `identify` gives the same, where just one on each side does."""
    groups: dict[Hashable, tuple[list[Weight], list[Weight]]] = defaultdict(lambda: ([], []))
    for side, weights in enumerate((old, new)):
        for weight in weights:
            groups[identify(weight)][side].append(weight)
    return [(olds[0], news[0]) for olds, news in groups.values() if len(olds) == len(news) == 1]


def pair_by_names(old: Iterable[Weight], new: Iterable[Weight], min_parts: int = 2) -> list[Pair]:
    """Pair by the longest endings of the user's names, since formats differ in what they prefix.

    An ending has `min_parts` at least: by default, a layer and a weight.
    """
    olds = {weight.key: weight for weight in old if weight.name}
    news = {weight.key: weight for weight in new if weight.name}
    most_parts = max((weight.label.count("/") + 1 for weight in olds.values()), default=0)
    pairs: list[Pair] = []
    for parts in range(max(most_parts, min_parts), min_parts - 1, -1):
        for first, second in pair_by(_make_ending_getter(parts), olds.values(), news.values()):
            pairs.append((olds.pop(first.key), news.pop(second.key)))
    return pairs


def _make_ending_getter(parts: int) -> Callable[[Weight], Hashable]:
    return lambda weight: (weight.role, *weight.label.split("/")[-parts:])


def pair_across_formats(old: Inventory, new: Inventory) -> WeightPairing:
    """Pair two files that no one loader reads both of."""
    pairs = pair_by_names(old.weights, new.weights)
    return WeightPairing(old, new, pairs, None, is_across_formats=True, is_sure=False)
