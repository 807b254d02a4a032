"""From the groups and datasets of Keras's HDF5 files to weights and layers, in either layout."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, takewhile
from typing import NamedTuple

from tfpbtool.document.detection.result import SomethingElse
from tfpbtool.document.survey import make_sort_key
from tfpbtool.errors import Unreadable
from tfpbtool.kinds.keras import layers
from tfpbtool.kinds.keras.hdf5 import Attributes, Dataset, Hierarchy
from tfpbtool.kinds.keras.layers import LayerSpec
from tfpbtool.kinds.weights.inventory import Layer, Weight, WeightRole

TOP_LEVEL = "top_level_model_weights"

_OPTIMIZER_PATH = re.compile(r"(^|/|_)optimizers?(/|_|$)")
_OPTIMIZER_NAME = re.compile(
    r"(?i)(ada(m|mw|max|grad|delta|factor)|nadam|sgd|rmsprop|ftrl|lion|lamb|muon)(_\d+)?"
)
_METRIC_PATH = re.compile(r"(^|/)(_?metrics|_compile_metrics|compiled_metrics|\w+_tracker)(/|$)")
_STEP_NAME = re.compile(r"(.*/)?iter(ations?)?(_\d+)?")


class WeightLayout(NamedTuple):
    """A Keras file's weights, and what their arrangement tells."""

    weights: list[Weight]
    layers: list[Layer]
    steps: list[Weight]  # those that may hold the step, the best first
    optimizer: str | None
    is_legacy: bool
    is_ordered: bool  # the layers are in the model's order


def read_layout(hierarchy: Hierarchy, config: object, is_keras_2: bool) -> WeightLayout:
    """`config` is the model's, or None. Raises Unreadable where a listed weight is missing."""
    model = layers.read_spec(config)
    root = hierarchy.groups[""]
    if "model_weights" in hierarchy.groups and "vars" not in hierarchy.groups:
        return _read_legacy(hierarchy, "model_weights", model)
    if not root.keys().isdisjoint(("layer_names", "layer_names0", "nb_layers")):
        return _read_legacy(hierarchy, "", model)
    if not any(map(_is_store, hierarchy.groups)):
        raise SomethingElse("an HDF5 file without Keras's weights")
    return _ObjectTree(hierarchy, model, is_keras_2).read_layout()


def _make_weight(dataset: Dataset, name: str | None, role: WeightRole) -> Weight:
    role = WeightRole.OTHER if dataset.dtype == "string" else role
    path, dtype, shape, size, _, is_loadable = dataset
    return Weight(path, name, dtype, shape, size, role, is_loadable=is_loadable)


def _is_counter(array: Weight | Dataset) -> bool:
    return not array.shape and "int" in array.dtype


def _join(*parts: str) -> str:
    return "/".join(filter(None, parts))


# The legacy layout, in which attributes list the layers and their weights by name.


def _read_legacy(hierarchy: Hierarchy, root: str, model: LayerSpec) -> WeightLayout:
    classes = {layer.name: layer.class_name for layer in layers.list_layers(model)}
    found = [
        Layer(name, classes.get(name), weights)
        for name in _list_legacy_layers(hierarchy, root)
        if (weights := list(_list_legacy_weights(hierarchy, _join(root, name), name)))
    ]
    state = []
    if "optimizer_weights" in hierarchy.groups:
        listed = _list_legacy_weights(hierarchy, "optimizer_weights", None)
        state = [weight._replace(role=WeightRole.OPTIMIZER) for weight in listed]
    steps = [w for w in state if not w.shape and _STEP_NAME.fullmatch(w.label)]
    steps = steps or list(filter(_is_counter, state[:1]))
    parts = (part for weight in state for part in weight.label.split("/"))
    optimizer = next(filter(_OPTIMIZER_NAME.fullmatch, parts), None)
    weights = [*(weight for layer in found for weight in layer.weights), *state]
    return WeightLayout(weights, found, steps, optimizer, is_legacy=True, is_ordered=True)


def _list_legacy_layers(hierarchy: Hierarchy, root: str) -> list[str]:
    attributes = hierarchy.groups[root]
    if "nb_layers" in attributes:
        return list(takewhile(hierarchy.groups.__contains__, (f"layer_{n}" for n in count())))
    if attributes.keys().isdisjoint(("layer_names", "layer_names0")):
        raise Unreadable("it lacks the list of its layers, so it was not saved to the end")
    names = _join_split_list(attributes, "layer_names")
    return [*names, TOP_LEVEL] if _join(root, TOP_LEVEL) in hierarchy.groups else names


def _join_split_list(attributes: Attributes, name: str) -> list[str]:
    """A list, which is split over numbered attributes if it is too long for one."""
    numbered = takewhile(attributes.__contains__, (f"{name}{number}" for number in count()))
    return attributes.get(name) or [item for part in numbered for item in attributes[part]]


def _list_legacy_weights(hierarchy: Hierarchy, group: str, layer: str | None) -> Iterator[Weight]:
    if group not in hierarchy.groups:
        raise Unreadable(f"it lists the layer '{layer}', but lacks it")
    is_nameless = "nb_layers" in hierarchy.groups[""]
    stored_names = _join_split_list(hierarchy.groups[group], "weight_names")
    if is_nameless:
        numbered = (f"param_{number}" for number in count())
        stored_names = list(takewhile(lambda n: f"{group}/{n}" in hierarchy.datasets, numbered))
    for stored_name in stored_names:
        dataset = hierarchy.datasets.get(_join(group, *stored_name.split("/")))
        if dataset is None:
            raise Unreadable(f"it lists the weight '{stored_name}', but lacks it")
        name = stored_name.removesuffix(":0")
        if layer and layer != TOP_LEVEL and "/" not in name and not name.startswith(layer):
            name = f"{layer}/{name}"
        yield _make_weight(dataset, None if is_nameless else name, WeightRole.MODEL)


# The layout of `.keras` and `.weights.h5`, in which each object has a group `vars`.


def normalise_path(path: str) -> str:
    """A path as today's Keras writes it, unlike 2.13, or 2.15 on Windows."""
    return path.replace("\\", "/").replace("_layer_checkpoint_dependencies", "layers")


def _is_store(group: str) -> bool:
    return group.rpartition("/")[2] == "vars"


class _ObjectTree:
    """The objects of a model, each by the path of attributes that leads to it."""

    def __init__(self, hierarchy: Hierarchy, model: LayerSpec, is_keras_2: bool) -> None:
        self._is_keras_2 = is_keras_2
        self._stored_names = {
            self._get_owner(f"{group}/0"): next(iter(attributes.get("name", ())), None)
            for group, attributes in hierarchy.groups.items()
            if _is_store(group)
        }
        self._stored: dict[str, list[Dataset]] = defaultdict(list)
        for path in sorted(hierarchy.datasets, key=make_sort_key):
            self._stored[self._get_owner(path)].append(hierarchy.datasets[path])
        self._configured = dict(layers.locate_layers(model))

    @staticmethod
    def _get_owner(dataset: str) -> str:
        group = normalise_path(dataset).rpartition("/")[0]
        return group.removesuffix("vars").removesuffix("/") if _is_store(group) else group

    def read_layout(self) -> WeightLayout:
        positions = {path: position for position, path in enumerate(self._configured)}
        by_layer: dict[str, list[Weight]] = defaultdict(list)
        rest: list[Weight] = []
        for owner in self._stored:
            for weight in self._list_weights(owner):
                is_models = weight.role is WeightRole.MODEL
                (by_layer[self._find_outermost(owner)] if is_models else rest).append(weight)
        found = [
            self._make_layer(path, by_layer[path])
            for path in sorted(by_layer, key=lambda path: positions.get(path, len(positions)))
        ]
        optimizers = [
            owner for owner in self._stored if self._find_role(owner) is WeightRole.OPTIMIZER
        ]
        firsts = {self._stored[owner][0].path for owner in optimizers}
        return WeightLayout(
            [*(weight for layer in found for weight in layer.weights), *rest],
            found,
            [weight for weight in rest if weight.key in firsts and _is_counter(weight)],
            self._name_optimizer(optimizers),
            is_legacy=False,
            is_ordered=by_layer.keys() <= positions.keys(),
        )

    def _name_optimizer(self, owners: list[str]) -> str | None:
        inner = [owner for owner in owners if owner.endswith("inner_optimizer")]
        return next(filter(None, map(self._stored_names.get, inner or owners)), None)

    def _find_role(self, owner: str) -> WeightRole:
        is_named_so = _OPTIMIZER_NAME.fullmatch(self._stored_names.get(owner) or "")
        if _OPTIMIZER_PATH.search(owner) or (is_named_so and _is_counter(self._stored[owner][0])):
            return WeightRole.OPTIMIZER
        return WeightRole.METRIC if _METRIC_PATH.search(owner) else WeightRole.MODEL

    def _list_objects(self, owner: str) -> list[str]:
        """The paths of the objects that lead to one, without the model. A list is no object."""
        parts = owner.split("/") if owner else []
        paths = ("/".join(parts[:length]) for length in range(1, len(parts) + 1))
        return [path for path in paths if path in self._stored_names or path in self._configured]

    def _find_outermost(self, owner: str) -> str:
        return next(iter(self._list_objects(owner)), owner)

    def _find_spec(self, path: str) -> LayerSpec:
        """What the config says of an object, or else what its path does."""
        parent, _, attribute = path.rpartition("/")
        stored_name = self._stored_names.get(path)
        if path in self._configured:
            spec = self._configured[path]
        elif self._is_list(parent):
            spec = LayerSpec(class_name=re.sub(r"_\d+$", "", attribute))
        else:
            spec = layers.infer_spec(self._find_spec(parent), attribute, stored_name)
        return spec._replace(name=stored_name or spec.name)

    def _is_list(self, path: str) -> bool:
        return path not in self._stored_names and path not in self._configured

    def _make_layer(self, path: str, weights: list[Weight]) -> Layer:
        spec = self._find_spec(path)
        return Layer(spec.name or path, spec.class_name, weights)

    def _list_weights(self, owner: str) -> Iterator[Weight]:
        stored, role = self._stored[owner], self._find_role(owner)
        prefix = self._name_object(owner) if role is WeightRole.MODEL else None
        own_names = layers.name_weights(self._find_spec(owner), stored, self._is_keras_2)
        for position, dataset in enumerate(stored):
            own_name = own_names[position] if own_names else dataset.path.rpartition("/")[2]
            yield _make_weight(dataset, _join(prefix, own_name) if prefix else None, role)

    def _name_object(self, owner: str) -> str | None:
        """An object's path by names. Keras 3 starts it with the model's, but for a Functional."""
        names = [self._find_spec(path).name for path in self._list_objects(owner)]
        if not all(names):
            return None
        is_functional = "layers/input_layer" in self._stored_names
        has_prefix = not owner or not (is_functional or self._is_keras_2)
        model = self._find_spec("").name if has_prefix else None
        return "/".join(filter(None, [model, *names]))
