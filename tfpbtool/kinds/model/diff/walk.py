"""The differences of two models' messages, with nodes and functions paired by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.delta import are_same
from tfpbtool.message.differences import Difference, find_differences
from tfpbtool.message.path import extend_path, format_subscript
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import copy_message

Pair = tuple[int | None, int | None]

# The number that ends a function's name, and that of a function whose name is within it.
_FUNCTION_NUMBER = re.compile(r"_\d+(?=$|_grad_\d|_rewritten)")
_BACKWARD_NUMBERS = re.compile(r"(__backward_.*)_\d+(_\d+)$")

# The lists whose order means nothing, each with the field that names an element.
_NAMED_BY = {
    "tensorflow.GraphDef.node": "name",
    "tensorflow.FunctionDef.node_def": "name",
    "tensorflow.FunctionDefLibrary.function": "signature.name",
    "tensorflow.FunctionDefLibrary.registered_gradients": "gradient_func",
    "tensorflow.OpList.op": "name",
}
# The fields that lead to those lists.
_MODELS_GRAPHS = "tensorflow.SavedModel.meta_graphs"
_ON_THE_WAY = {
    "tensorflow.MetaGraphDef.meta_info_def",
    "tensorflow.MetaGraphDef.MetaInfoDef.stripped_op_list",
    "tensorflow.MetaGraphDef.graph_def",
    "tensorflow.GraphDef.library",
}


def get_stem(function: str) -> str:
    """A function's name without the numbers that are handed out as it is traced."""
    return _FUNCTION_NUMBER.sub("", _BACKWARD_NUMBERS.sub(r"\1\2", function))


def pair_by_name(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Pairs of positions: the old in their order, and then what is new."""
    partners = _pair_namesakes(range(len(old)), range(len(new)), old, new)
    return _list_pairs(partners, len(old), len(new))


def pair_by_function_name(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Pair as `pair_by_name` does, and functions with one stem in the order of their tracing."""
    partners: dict[int, int] = {}
    after = _group(_as_traced(new), lambda position: get_stem(new[position]))
    for stem, mine in _group(_as_traced(old), lambda position: get_stem(old[position])).items():
        theirs = after[stem]
        if len(mine) != len(theirs):  # one was added or removed, so equal numbers say more
            same = _pair_namesakes(mine, theirs, old, new)
            partners |= same
            taken = set(same.values())
            mine = [position for position in mine if position not in same]
            theirs = [position for position in theirs if position not in taken]
        partners.update(zip(mine, theirs, strict=False))
    return _list_pairs(partners, len(old), len(new))


def _as_traced(names: Sequence[str]) -> list[int]:
    def numbers(position: int) -> list[tuple[int, str]]:
        return [(len(digits), digits) for digits in re.findall(r"\d+", names[position])]

    return sorted(range(len(names)), key=numbers)


def _group(positions: Iterable[int], key: Callable[[int], str]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for position in positions:
        groups[key(position)].append(position)
    return groups


def _pair_namesakes(
    mine: Iterable[int], theirs: Iterable[int], old: Sequence[str], new: Sequence[str]
) -> dict[int, int]:
    """A name that is repeated pairs in its order."""
    after = _group(theirs, new.__getitem__)
    before = _group(mine, old.__getitem__)
    return {i: j for name in before for i, j in zip(before[name], after[name], strict=False)}


def _list_pairs(partners: dict[int, int], old_count: int, new_count: int) -> list[Pair]:
    taken = set(partners.values())
    pairs: list[Pair] = [(position, partners.get(position)) for position in range(old_count)]
    return pairs + [(None, position) for position in range(new_count) if position not in taken]


class NamedDifference(NamedTuple):
    """A difference, whose path has indices, and that path with names in their place."""

    difference: Difference
    named_path: str


class _Place(NamedTuple):
    """A path into a model, by indices and by names."""

    path: str = ""
    named_path: str = ""

    def enter(self, field: Field, position: int | None = None, selector: str = "") -> "_Place":
        named = extend_path(self.named_path, field.name, None if selector else position) + selector
        return _Place(extend_path(self.path, field.name, position), named)

    def name_difference(self, difference: Difference) -> NamedDifference:
        return NamedDifference(
            difference, self.named_path + difference.path.removeprefix(self.path)
        )


def find_model_differences(old: Message, new: Message) -> Iterator[NamedDifference]:
    """An index in a path is one in the old list, or for what was added, in the new."""
    return _compare_inside(old, new, _Place())


def _compare_inside(old: Message, new: Message, place: _Place) -> Iterator[NamedDifference]:
    if are_same(old, new):
        return
    walked = [field for field in old.DESCRIPTOR.fields if _is_walked(field, old, new)]
    for field in walked:
        if field.full_name in _ON_THE_WAY:
            before, after = getattr(old, field.name), getattr(new, field.name)
            yield from _compare_inside(before, after, place.enter(field))
        else:
            yield from _compare_in_list(old, new, field, place)
    yield from map(
        place.name_difference,
        find_differences(_drop_fields(old, walked), _drop_fields(new, walked), place.path),
    )


def _is_walked(field: Field, old: Message, new: Message) -> bool:
    if field.full_name in _ON_THE_WAY:
        return old.HasField(field.name) and new.HasField(field.name)
    return field.full_name in _NAMED_BY or field.full_name == _MODELS_GRAPHS


def _drop_fields(message: Message, fields: list[Field]) -> Message:
    rest = copy_message(message) if fields else message
    for field in fields:
        rest.ClearField(field.name)
    return rest


def _compare_in_list(
    old: Message, new: Message, field: Field, place: _Place
) -> Iterator[NamedDifference]:
    before, after = getattr(old, field.name)[:], getattr(new, field.name)[:]
    name_field = _NAMED_BY.get(field.full_name)
    name_of = attrgetter(name_field) if name_field else lambda element: ""
    pair = pair_by_function_name if field.name == "function" else pair_by_name
    for i, j in pair(list(map(name_of, before)), list(map(name_of, after))):
        mine = None if i is None else before[i]
        theirs = None if j is None else after[j]
        if are_same(mine, theirs):
            continue
        selector = ""
        if name_field:
            selector = f"[{name_field}={format_subscript(name_of(mine or theirs))[1:]}"
        inner = place.enter(field, j if i is None else i, selector)
        if mine is None or theirs is None:
            yield inner.name_difference(Difference(inner.path, field, mine, theirs))
        else:
            yield from _compare_inside(mine, theirs, inner)
