"""What Keras's layers and their weights are called, which its newer formats store only in part.

A path such as `layers/dense_1` means the second Dense. The layer's own name is in an attribute or
in the config, and a weight's follows from the class. A config is only ever read as JSON.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tfpbtool.errors import MAX_DEPTH
from tfpbtool.kinds.keras.hdf5 import Dataset

_RECURRENT = r"(conv_)?lstm(\dd)?|gru|simple_rnn"
# The weights of the classes that match, in order. Each comes with the setting that can drop it.
_WEIGHTS: dict[str, dict[str, str | None]] = {
    r"(einsum_)?dense|conv\dd(_transpose)?|depthwise_conv\dd": {
        "kernel": None,
        "bias": "use_bias",
    },
    r"separable_conv\dd": {"depthwise_kernel": None, "pointwise_kernel": None, "bias": "use_bias"},
    rf"({_RECURRENT})_cell": {"kernel": None, "recurrent_kernel": None, "bias": "use_bias"},
    r"embedding": {"embeddings": None},
    r"batch_normalization": {
        "gamma": "scale",
        "beta": "center",
        "moving_mean": None,
        "moving_variance": None,
    },
    r"(layer|group)_normalization": {"gamma": "scale", "beta": "center"},
    r"normalization": {"mean": None, "variance": None, "count": None},
    r"rms_normalization": {"scale": None},
    r"p_re_lu": {"alpha": None},
}
_ATTENTION = r"multi_head_attention|grouped_query_attention"
# The projections of an attention layer: their names, by attribute.
_PROJECTIONS = {
    "query_dense": "query",
    "key_dense": "key",
    "value_dense": "value",
    "output_dense": "attention_output",
}


class LayerSpec(NamedTuple):
    """What is known of one layer."""

    name: str | None = None
    class_name: str | None = None
    settings: Mapping[str, object] = {}


def to_snake_case(class_name: str) -> str:
    """A class's name as Keras puts it in a path."""
    name = re.sub(r"\W+", "", class_name)
    name = re.sub(r"(.)([A-Z][a-z]+)", r"\1_\2", name)
    return re.sub(r"([a-z])([A-Z])", r"\1_\2", name).lower()


def read_spec(config: object) -> LayerSpec:
    """A layer or a model from its config, which may be any JSON at all."""
    if not isinstance(config, dict):
        return LayerSpec()
    settings, class_name = config.get("config"), config.get("class_name")
    if not isinstance(settings, dict):  # before Keras 2.2.3, a Sequential's was its layers
        settings = {"layers": settings}
    name = settings.get("name")
    return LayerSpec(
        name if isinstance(name, str) else None,
        class_name.rpartition(">")[2] if isinstance(class_name, str) else None,
        settings,
    )


def list_layers(model: LayerSpec) -> list[LayerSpec]:
    layers = model.settings.get("layers")
    return list(map(read_spec, layers)) if isinstance(layers, list) else []


def locate_layers(spec: LayerSpec, path: str = "") -> Iterator[tuple[str, LayerSpec]]:
    """This layer and each one inside it that the config tells of, by path and in order."""
    yield path, spec
    if path.count("/") > MAX_DEPTH:
        return
    prefix = f"{path}/" if path else ""
    counts: Counter[str] = Counter()
    for layer in list_layers(spec):
        name = to_snake_case(layer.class_name or "")
        suffix = f"_{counts[name]}" if counts[name] else ""
        counts[name] += 1
        yield from locate_layers(layer, f"{prefix}layers/{name}{suffix}")
    for attribute, layer in _list_wrapped(spec):
        yield from locate_layers(layer, prefix + attribute)


def _list_wrapped(spec: LayerSpec) -> Iterator[tuple[str, LayerSpec]]:
    inner = read_spec(spec.settings.get("layer"))
    if spec.class_name == "Bidirectional" and inner.name:
        backward = read_spec(spec.settings.get("backward_layer"))
        for side, layer in (("forward", inner), ("backward", backward if backward.name else inner)):
            name = f"{side}_{(layer.name or '').removeprefix(f'{side}_')}"
            yield f"{side}_layer", layer._replace(name=name)
    elif inner.name:
        yield "layer", inner
    elif "cell" in spec.settings:
        yield "cell", read_spec(spec.settings["cell"])


def infer_spec(parent: LayerSpec, attribute: str, stored_name: str | None) -> LayerSpec:
    """A layer that one of Keras's own keeps in an attribute, and leaves out of its config."""
    parent_class = to_snake_case(parent.class_name or "")
    if attribute == "cell" and re.fullmatch(_RECURRENT, parent_class):
        return LayerSpec(f"{parent_class}_cell", f"{parent_class}_cell", parent.settings)
    if attribute == "cell" and re.fullmatch(rf"({_RECURRENT})_cell", stored_name or ""):
        return LayerSpec(stored_name, stored_name)
    projection = _PROJECTIONS.get(attribute.lstrip("_"))
    if projection and re.fullmatch(_ATTENTION, parent_class):
        return LayerSpec(projection, "EinsumDense", parent.settings)
    return LayerSpec()


def name_weights(spec: LayerSpec, stored: Sequence[Dataset], is_keras_2: bool) -> list[str] | None:
    """The names of a layer's own weights, where its class, settings and their count agree."""
    class_name = to_snake_case(spec.class_name or "")
    usual = next((v for pattern, v in _WEIGHTS.items() if re.fullmatch(pattern, class_name)), None)
    is_quantized = bool(stored) and "float" not in stored[0].dtype
    if usual is None or is_quantized:
        return None
    names = [name for name, setting in usual.items() if spec.settings.get(setting or "", True)]
    if names[-1:] == ["bias"] and "use_bias" not in spec.settings and len(stored) < len(names):
        names.pop()  # it is the only one that can be missing
    if is_keras_2 and class_name.startswith("depthwise"):
        names[0] = "depthwise_kernel"
    return names if len(names) == len(stored) else None
