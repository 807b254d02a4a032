"""Weights: what a file holds, one weight's values, and whether they will restore."""

from collections.abc import Iterator, Sequence

from tfpbtool.cli.output import figures
from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Line
from tfpbtool.cli.output.view import Row, SummaryView, View, to_json_number
from tfpbtool.cli.views.questions import make_unseen_row
from tfpbtool.document.results import StoredArray, StructureChange, StructureReport
from tfpbtool.encoding.change_words import name_change
from tfpbtool.errors import listing, plural
from tfpbtool.kinds.weights.inventory import Inventory, Layer, Weight, WeightRole, count_values
from tfpbtool.schema.dtypes import format_typed_shape

_USUAL_ENDING = "/.ATTRIBUTES/VARIABLE_VALUE"
_NAMED_OTHERS = 6
_SHOWN_CHANGES = 12  # of each effect, so that the verdict stays on the screen
_HEADINGS = {
    "raises": ("A restore raises an error:", "bold red"),
    "not-restored": ("A restore passes over these in silence:", "bold yellow"),
    "requests-fail": ("Old requests fail:", "bold red"),
    None: ("Harmless:", "bold"),
}


def make_variable_row(weight: Weight) -> Row:
    return {
        "name": weight.key,
        "dtype": weight.dtype,
        "shape": list(weight.shape),
        "size": weight.size,
        "slices": weight.slices,
        "weight": weight.name,
        "role": weight.role.value,
    }


def format_parameters(inventory: Inventory) -> str:
    weights = inventory.list_weights(WeightRole.MODEL)
    size = figures.format_size(sum(weight.size for weight in weights))
    return f"{inventory.parameters:,}, in {plural(len(weights), 'weight')} of {size}"


class InventoryView(SummaryView[Inventory]):
    """The output of `show` on weights: the layers, the parameter count and the optimizer."""

    def iter_rows(self) -> Iterator[Row]:
        return map(make_variable_row, self.result.weights)

    def as_object(self) -> Row:
        inventory = self.result
        return {
            "file": inventory.file,
            "shards": inventory.shard_count,
            "variables": list(self.iter_rows()),
            "parameters": inventory.parameters,
            "step": inventory.step,
            "optimizer": inventory.optimizer,
            "layers": [
                {"name": name, "class": class_name, "parameters": count_values(weights)}
                for name, class_name, weights in inventory.layers
            ],
        }

    def for_people(self, screen: Screen) -> None:
        inventory = self.result
        screen.say((inventory.file, "bold"), f": {inventory.noun}")
        screen.say()
        rows = [(layer, weight) for layer in inventory.layers for weight in layer.weights]
        columns: list[Column[tuple[Layer, Weight]]] = [
            Column("layer", lambda row: _format_layer(*row), "cyan", folds=True),
            Column("weight", lambda row: _name_within(*row), folds=True),
            Column("shape", lambda row: row[1].type_text),
            Column("parameters", lambda row: f"{row[1].count_of_values:,}", right=True),
        ]
        has_layers = any(layer.name for layer in inventory.layers)
        screen.print_table(rows, columns[0 if has_layers else 1 :], "The model has no weights.")
        screen.say()
        screen.print_facts((name, value) for name, value in self._list_facts().items() if value)

    def _list_facts(self) -> dict[str, str | None]:
        inventory = self.result
        others = [
            *inventory.list_weights(WeightRole.METRIC),
            *inventory.list_weights(WeightRole.OTHER),
        ]
        return {
            "parameters": format_parameters(inventory),
            "optimizer": _format_optimizer(inventory),
            "step": None if inventory.step is None else f"{inventory.step:,}",
            "also holds": listing(map(_shorten_label, others), _NAMED_OTHERS),
            "shards": f"{inventory.shard_count:,}" if inventory.shard_count > 1 else None,
            "saved by": inventory.written_by,
        }


def _format_layer(layer: Layer, weight: Weight) -> str:
    """A layer is named beside its first weight."""
    if weight is not layer.weights[0]:
        return ""
    return f"{layer.name} ({layer.class_name})" if layer.class_name else layer.name


def _name_within(layer: Layer, weight: Weight) -> str:
    label = _shorten_label(weight)
    _, found, rest = f"/{label}".partition(f"/{layer.name}/")
    return rest if found else label


def _shorten_label(weight: Weight) -> str:
    return weight.label.removesuffix(_USUAL_ENDING)


def _format_optimizer(inventory: Inventory) -> str | None:
    weights = inventory.list_weights(WeightRole.OPTIMIZER)
    if not weights:
        return None
    size = figures.format_size(sum(weight.size for weight in weights))
    extent = f"{plural(count_values(weights), 'value')} of {size}"
    return f"{inventory.optimizer}, with {extent}" if inventory.optimizer else extent


class StoredArrayView(View[StoredArray]):
    """The output of `get` on weights: one weight's values."""

    def for_people(self, screen: Screen) -> None:
        import numpy as np

        key, name, dtype, shape, read = self.result
        values = read()
        screen.say((name or key, "bold"), f": {format_typed_shape(dtype, shape)}")
        screen.write(np.array2string(values, max_line_width=screen.width) + "\n")

    def for_pipe(self, pipe: Stream) -> None:
        """The last axis goes across, and all others down."""
        values = self.result.read()
        if values.size:
            rows = values.reshape(-1, values.shape[-1] if values.ndim > 1 else 1)
            pipe.print_rows(map(_format_cell, row) for row in rows)

    def for_json(self, out: JsonStream) -> None:
        key, name, dtype, shape, read = self.result
        values = _to_json(read().tolist())
        described = {"name": key, "weight": name, "dtype": dtype, "shape": shape, "values": values}
        out.print_value(described, indent=None)


def _format_cell(value: object) -> str:
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def _to_json(value: object) -> object:
    """The value without NaN, infinity, complex numbers or bytes, which JSON lacks."""
    match value:
        case float():
            return to_json_number(value)
        case list():
            return list(map(_to_json, value))
        case complex():
            return _to_json([value.real, value.imag])
        case bytes():
            return _format_cell(value)
    return value


class StructureView(View[StructureReport]):
    """The output of `diff --structure`: each change, and what it does."""

    def iter_rows(self) -> Iterator[Row]:
        for path, old, new, effect, weight, other_name, slots in self.result.changes:
            yield {
                "path": path,
                "change": name_change(old, new),
                "old": old,
                "new": new,
                "effect": effect,
                "weight": weight,
                "other_name": other_name,
                "slots": slots,
            }

    def for_json(self, out: JsonStream) -> None:
        out.print_array([*self.iter_rows(), *map(make_unseen_row, self.result.not_seen)])

    def for_people(self, screen: Screen) -> None:
        # A rename is told once, from the side of the old name.
        changes = [each for each in self.result.changes if each.old or not each.other_name]
        for effect, heading in _HEADINGS.items():
            if group := [change for change in changes if change.effect == effect]:
                screen.say(heading)
                screen.print_lines(_format_changes(group))
        if slots := sum(
            change.slots for change in self.result.changes if change.path != "optimizer"
        ):
            screen.say((f"The weights above have {plural(slots, 'slot')} in the optimizer.", "dim"))
        if not (self.is_negative() or self.has_unseen()):
            screen.say((self._state_yes(), "green"))

    def _state_yes(self) -> str:
        if not self.result.has_signatures:
            return "The old weights will restore."
        if not self.result.has_weights:
            return "Old requests will be served."
        return "The old weights will restore, and old requests will be served."

    def print_afterword(self, messages: Messages) -> None:
        for sentence in self.result.not_seen:
            messages.warning(sentence)

    def is_negative(self) -> bool:
        return any(change.effect for change in self.result.changes)

    def has_unseen(self) -> bool:
        return bool(self.result.not_seen)


def _format_changes(changes: Sequence[StructureChange]) -> Iterator[Line]:
    for change in changes[:_SHOWN_CHANGES]:
        yield ["  ", (change.weight or change.path, "cyan"), f": {_describe_change(change)}"]
    if more := len(changes[_SHOWN_CHANGES:]):
        yield [(f"  and {more:,} more, which --json lists", "dim")]


def _describe_change(change: StructureChange) -> str:
    if change.old and change.new and change.other_name:
        return f"goes into {change.other_name}"
    if change.old and change.new:
        return f"{change.old} became {change.new}"
    if change.other_name:
        return f"probably renamed to {change.other_name}"
    return f"{change.old} is gone" if change.old else f"{change.new} is new"
