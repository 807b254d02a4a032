"""What a file of weights holds, whatever its format, and how its values are read."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from math import prod
from typing import NamedTuple, Protocol

from tfpbtool.errors import NotFound, Trouble, did_you_mean, listing
from tfpbtool.schema.dtypes import format_typed_shape
from tfpbtool.schema.varints import read_varint

CHUNK_BYTES = 1 << 20  # a multiple of every dtype's width


class WeightRole(Enum):
    """Whose state a weight is."""

    MODEL = "model"
    OPTIMIZER = "optimizer"
    METRIC = "metric"
    OTHER = "other"  # counters, random seeds, tables, and a checkpoint's object graph


class Weight(NamedTuple):
    """One stored array."""

    key: str  # what the file stores it under
    name: str | None  # what the user calls it, if the file tells
    dtype: str
    shape: tuple[int, ...]
    size: int  # in bytes
    role: WeightRole
    slices: int = 1
    is_loadable: bool = True  # Keras writes some that it cannot read

    @property
    def label(self) -> str:
        """The user's name, or else the key."""
        return self.name or self.key

    @property
    def count_of_values(self) -> int:
        return prod(self.shape)

    @property
    def type_text(self) -> str:
        return format_typed_shape(self.dtype, self.shape)


class WeightReader(Protocol):
    """The open files of a weight set."""

    def read_chunks(self, weight: Weight) -> Iterator[bytes]:
        """A weight's bytes in row order. Damage raises Unreadable.

        Numbers are little-endian, and each string follows its length as a varint.
        """


def split_strings(content: bytes) -> list[bytes]:
    """The strings in what a WeightReader gives for them."""
    strings, end = [], 0
    while end < len(content):
        length, start = read_varint(content, end)
        end = start + length
        strings.append(content[start:end])
    return strings


class Layer(NamedTuple):
    """A layer that has weights, with those of the layers inside it."""

    name: str
    class_name: str | None
    weights: Sequence[Weight]


class Inventory(NamedTuple):
    """All the weights of a checkpoint or a Keras file."""

    file: str
    noun: str
    weights: Sequence[Weight]
    layers: Sequence[Layer]  # the model's weights again, by layer
    step: int | None = None  # the batches that were trained on
    optimizer: str | None = None
    shard_count: int = 1
    written_by: str | None = None

    @property
    def parameters(self) -> int:
        """The model's values, without the optimizer's and the metrics'."""
        return count_values(self.list_weights(WeightRole.MODEL))

    def list_weights(self, role: WeightRole) -> list[Weight]:
        return [weight for weight in self.weights if weight.role is role]

    def find_weight(self, name: str) -> Weight:
        """The weight with this key, this name or this ending of a name. Raises NotFound."""
        found = (
            [weight for weight in self.weights if weight.key == name]
            or [weight for weight in self.weights if weight.name == name.removesuffix(":0")]
            or [weight for weight in self.weights if weight.key.startswith(f"{name}/.ATTRIBUTES/")]
            or _find_by_ending(self.list_weights(WeightRole.MODEL), name)
            or _find_by_ending(self.weights, name)
        )
        if not found:
            hint = did_you_mean(name, (weight.label for weight in self.weights))
            raise NotFound(f"there is no weight '{name}'", hint, self.file)
        if len(found) > 1:
            labels = {weight.label for weight in found}
            choices = sorted(labels) if len(labels) == len(found) else [w.key for w in found]
            remedy = f"Choose from: {listing(choices)}."
            raise Trouble(f"'{name}' fits {len(found)} weights", remedy, self.file)
        return found[0]


def _find_by_ending(weights: Iterable[Weight], ending: str) -> list[Weight]:
    return [weight for weight in weights if weight.label.endswith(f"/{ending}")]


def count_values(weights: Iterable[Weight]) -> int:
    return sum(weight.count_of_values for weight in weights)
