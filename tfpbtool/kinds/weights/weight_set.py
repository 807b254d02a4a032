"""A file set that holds weights: what each format must provide, and finding one."""

from abc import abstractmethod
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from tfpbtool.document.kind import Catalog
from tfpbtool.document.results import Comparison, FileSet, NotFinite, StoredArray, StructureReport
from tfpbtool.errors import Unreadable, plural
from tfpbtool.files.source import Source
from tfpbtool.kinds.weights import structure
from tfpbtool.kinds.weights.inventory import (
    Inventory,
    Weight,
    WeightReader,
    WeightRole,
    split_strings,
)
from tfpbtool.kinds.weights.pairing import WeightPairing

if TYPE_CHECKING:
    from tfpbtool.schema.tensors import Array


class WeightSet(FileSet):
    """A checkpoint, a SavedModel's variables, or a Keras file."""

    @property
    @abstractmethod
    def inventory(self) -> Inventory:
        """Its weights, their names and its step. Damage that hides them raises Unreadable."""

    @abstractmethod
    def open_values(self) -> AbstractContextManager[WeightReader]: ...

    @abstractmethod
    def pair_with(self, new: "WeightSet") -> WeightPairing:
        """Which of these weights a loader would put into which of `new`'s."""

    def describe_attachments(self, other: "WeightSet") -> dict[str, str]:
        """What it holds besides weights and can be compared with `other`'s, as text by path."""
        return {}

    def summarise(self) -> Inventory:
        return self.inventory

    def has_array(self, weight: Weight) -> bool:
        """Whether NumPy can hold a weight, which it cannot an iterator's state or a float8."""
        from tfpbtool.schema import tensors  # which loads NumPy

        return tensors.has_array(weight.dtype)

    def read_array(self, weight: Weight) -> "Array":
        """A weight's values in its shape. NumPy has no bfloat16, so that comes as float32."""
        import numpy as np

        from tfpbtool.schema import tensors

        if not self.has_array(weight):
            cause = f"'{weight.label}' is {weight.dtype}, which cannot be given as an array"
            raise Unreadable(cause, file=self.file)
        with self.open_values() as reader:
            content = b"".join(reader.read_chunks(weight))
        if weight.dtype == "string":
            return np.array(split_strings(content), object).reshape(weight.shape)
        return tensors.from_content(content, weight.dtype).reshape(weight.shape)

    def select(self, name: str) -> StoredArray:
        weight = self.inventory.find_weight(name)
        return StoredArray(
            weight.key, weight.name, weight.dtype, weight.shape, lambda: self.read_array(weight)
        )

    def compare(self, other: FileSet) -> Comparison:
        from tfpbtool.kinds.weights.comparison import compare_weights  # which loads NumPy

        new = _require_weights(other)
        with self.open_values() as old_reader, new.open_values() as new_reader:
            comparison = compare_weights(self.pair_with(new), old_reader, new_reader)
        comparison.add_texts(self.describe_attachments(new), new.describe_attachments(self))
        return comparison

    def compare_structure(self, other: FileSet) -> StructureReport:
        return structure.judge_restore(self.pair_with(_require_weights(other)))


def _require_weights(file_set: FileSet) -> WeightSet:
    if not isinstance(file_set, WeightSet):
        raise Unreadable(f"this is a {file_set.noun}, and holds no weights", file=file_set.file)
    return file_set


def open_weights(catalog: Catalog, place: str) -> WeightSet:
    """The weights that a file, a prefix or a folder stands for, a SavedModel's among them."""
    source = Source(place)
    file_set = catalog.find_file_set(source) or catalog.find_attached_set(source)
    if file_set is None:
        remedy = "Name a checkpoint, a SavedModel with variables, or a Keras file."
        raise Unreadable("there are no weights here", remedy, source.name)
    return _require_weights(file_set)


def describe_not_finite(weight: Weight, count: int) -> NotFinite:
    """The finding for a weight that holds `count` NaNs or infinities."""
    whose = (
        ""
        if weight.role in (WeightRole.MODEL, WeightRole.OTHER)
        else f" of the {weight.role.value}"
    )
    share = f"{count:,} of {plural(weight.count_of_values, 'value')}"
    return NotFinite(weight.key, None, f"variable '{weight.label}'{whose}: {share}", weight.name)
