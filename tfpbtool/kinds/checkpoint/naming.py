"""What each variable of a checkpoint is to its user: its name, its role, and which is the step."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tfpbtool.kinds.checkpoint import object_graph
from tfpbtool.kinds.checkpoint.index import Index, Variable
from tfpbtool.kinds.checkpoint.object_graph import STEP_ATTRIBUTES, ObjectGraph
from tfpbtool.kinds.weights.inventory import Layer, Weight, WeightRole

_METRIC_LISTS = ("metrics", "_metrics", "layer_metrics", "_compile_metrics")
_METRIC_STATE = {"total", "count"}
_COUNTERS = ("global_step", "step", "train_step", "_train_counter")
_UNNAMED = re.compile(r"(Variable(_\d+)?)?")
_RANDOM_STATE = re.compile(r"(.*/)?(seed_generator_state|StateVar)(_\d+)?")
_OPTIMIZER = r"(Adam\w*|SGD|RMSprop|Nadam|Adagrad|Adadelta|Ftrl)"
# What TensorFlow 1's optimizers call their variables that are no slots.
_OPTIMIZER_SCALAR = re.compile(rf"(.*/)?(beta[12]_power(_\d+)?|{_OPTIMIZER}(_\d+)?/\w+)")
# A slot is named after its variable and its optimizer's class, as in `dense/kernel/Adam_1`.
_SLOT = re.compile(r"(.+)/([A-Z][A-Za-z]+|adam_[mv])(_\d+)?")
_KERAS_SLOT = re.compile(rf"(.*/)?{_OPTIMIZER}/.+")


class Naming(NamedTuple):
    """A checkpoint's variables as weights, with those that may hold its step, the best first."""

    weights: list[Weight]
    layers: list[Layer]
    steps: list[Weight]
    optimizer: str | None


def name_variables(index: Index, graph: ObjectGraph) -> Naming:
    keys = {variable.name for variable in index.variables}
    if graph.nodes:
        known = dict(_name_by_graph(graph, {v.name: v for v in index.variables}))
    elif object_graph.KEY in keys:  # which is damaged
        known = {key: (None, _guess_role_of_path(key)) for key in keys}
    else:
        known = {v.name: (v.name, _guess_role_of_name(v, keys)) for v in index.variables}
    weights = {
        variable.name: _make_weight(variable, *known.get(variable.name, (None, WeightRole.OTHER)))
        for variable in index.variables
    }
    step_keys = [*_list_step_keys(graph), *(key for key in weights if _is_counter_key(key))]
    steps = [weights[key] for key in step_keys if key in weights]
    in_model_order = (weights[key] for key in (known if graph.nodes else weights))
    return Naming(
        list(weights.values()),
        _group_by_layer(in_model_order),
        [weight for weight in steps if _is_whole_number(weight)],
        _find_optimizer_name(weights.values()),
    )


def _make_weight(variable: Variable, name: str | None, role: WeightRole) -> Weight:
    if variable.dtype in ("string", "variant"):
        role = WeightRole.OTHER
    key, dtype, shape, pieces = variable
    return Weight(key, name, dtype, shape, variable.size, role, len(pieces))


def _is_whole_number(array: Weight | Variable) -> bool:
    return not array.shape and array.dtype.startswith(("int", "uint"))


def _is_counter_key(key: str) -> bool:
    return key.partition("/.ATTRIBUTES/")[0].rpartition("/")[2] in _COUNTERS


def _name_by_graph(
    graph: ObjectGraph, variables: dict[str, Variable]
) -> Iterator[tuple[str, tuple[str | None, WeightRole]]]:
    """Each variable's key, with its name and role. A shared name gives way to a path."""
    paths, roles = _find_roles(graph)
    stored = {
        number: attribute
        for number, node in enumerate(graph.nodes)
        for attribute in node.attributes
        if attribute.name == object_graph.VALUE_ATTRIBUTE and attribute.checkpoint_key in variables
    }
    uses = Counter(attribute.full_name for attribute in stored.values())
    # Layers that were built outside their own scope all have their model's.
    shared_scopes = {name.rpartition("/")[0] for name in uses if uses[name] > 1 and "/" in name}
    at_root = set(graph.children[0].values())
    has_model_below = any(roles.get(n) is WeightRole.MODEL for n in stored.keys() - at_root)
    is_bundle = "save_counter" in graph.children[0] and has_model_below
    for number, attribute in stored.items():
        key, own_name = attribute.checkpoint_key, attribute.full_name
        role = roles.get(number, WeightRole.OPTIMIZER)  # only slots have no path
        # Beside a model, a scalar is a note of the training loop, such as its best loss.
        is_note = not variables[key].shape and (is_bundle or _is_whole_number(variables[key]))
        if role is WeightRole.MODEL and (
            (number in at_root and is_note) or _RANDOM_STATE.fullmatch(own_name)
        ):
            role = WeightRole.OTHER
        is_shared = uses[own_name] > 1 or (
            role is WeightRole.MODEL and own_name.rpartition("/")[0] in shared_scopes
        )
        is_telling = not (is_shared or _UNNAMED.fullmatch(own_name))
        yield key, (own_name if is_telling else paths.get(number), role)


def _find_roles(graph: ObjectGraph) -> tuple[dict[int, str], dict[int, WeightRole]]:
    """Each object's path and role. What the model has a path to is the model's."""

    def is_optimizer(name: str, number: int) -> bool:
        return number in graph.optimizers or name == "loss_scale"

    def is_not_model(name: str, number: int) -> bool:
        is_metric = name in _METRIC_LISTS or graph.children[number].keys() >= _METRIC_STATE
        return is_metric or is_optimizer(name, number)

    paths: dict[int, str] = {}
    roles: dict[int, WeightRole] = {}
    for role, found in (
        (WeightRole.OPTIMIZER, graph.find_paths(lambda *_: False)),
        (WeightRole.METRIC, graph.find_paths(is_optimizer)),
        (WeightRole.MODEL, graph.find_paths(is_not_model)),
    ):
        paths.update(found)
        roles.update(dict.fromkeys(found, role))
    # Keras 2 lists a metric's variables among the model's too.
    for children in graph.children:
        if children.keys() >= _METRIC_STATE:
            roles.update((children[name], WeightRole.METRIC) for name in _METRIC_STATE)
    for optimizer in graph.optimizers:
        if (trained := graph.children[optimizer].get("_trainable_variables")) is not None:
            roles.update(dict.fromkeys(graph.children[trained].values(), WeightRole.MODEL))
    return paths, roles


def _list_step_keys(graph: ObjectGraph) -> Iterator[str]:
    for optimizer in sorted(graph.optimizers):
        children = graph.children[optimizer]
        counters = (children[name] for name in STEP_ATTRIBUTES if name in children)
        yield from filter(None, map(graph.get_variable_key, counters))


def _guess_role_of_path(key: str) -> WeightRole:
    """The role of a key of TensorFlow 2, where the graph is lost."""
    if "/_trainable_variables/" not in key and re.search("optimizer", key, re.I):
        return WeightRole.OPTIMIZER
    if not set(key.split("/")).isdisjoint(_METRIC_LISTS):
        return WeightRole.METRIC
    return (
        WeightRole.OTHER
        if key.startswith("save_counter/") or _is_counter_key(key)
        else WeightRole.MODEL
    )


def _guess_role_of_name(variable: Variable, keys: set[str]) -> WeightRole:
    """The role of a variable that TensorFlow 1's Saver stored under its name."""
    name = variable.name
    slot = _SLOT.fullmatch(name)
    if slot and _has_ending_among(slot[1], keys):
        return WeightRole.OPTIMIZER
    if _KERAS_SLOT.fullmatch(name) or (not variable.shape and _OPTIMIZER_SCALAR.fullmatch(name)):
        return WeightRole.OPTIMIZER
    return (
        WeightRole.OTHER
        if _is_whole_number(variable) or _is_counter_key(name)
        else WeightRole.MODEL
    )


def _has_ending_among(name: str, keys: set[str]) -> bool:
    """Whether a name is a key, but for the scopes that were open when a slot was made for it."""
    parts = name.split("/")
    return any("/".join(parts[start:]) in keys for start in range(len(parts)))


def _group_by_layer(weights: Iterable[Weight]) -> list[Layer]:
    groups: dict[str, list[Weight]] = defaultdict(list)
    for weight in weights:
        if weight.role is WeightRole.MODEL:
            path = weight.label.partition("/.ATTRIBUTES/")[0]
            groups[path.rpartition("/")[0]].append(weight)
    return [Layer(name, None, members) for name, members in groups.items()]


def _find_optimizer_name(weights: Iterable[Weight]) -> str | None:
    """The name that most of the optimizer's variables carry, such as `adam`."""
    names = Counter(
        slot[2] if (slot := _SLOT.fullmatch(weight.name)) else weight.name.partition("/")[0]
        for weight in weights
        if weight.role is WeightRole.OPTIMIZER and weight.name and "/" in weight.name
        if not weight.key.startswith(f"{weight.name}/")  # which is a path, and no name
    )
    return max(names, key=names.__getitem__, default=None)
