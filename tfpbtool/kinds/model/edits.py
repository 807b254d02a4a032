"""Changing argument attributes, and what such a change does to the model."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial

from tfpbtool.document.editing.editor import EditOptions, Editor
from tfpbtool.document.loading import Loader
from tfpbtool.errors import NotFound, Refused, did_you_mean, require_one, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.model.arguments import CONTAINERS, Argument, find_arguments
from tfpbtool.kinds.model.attr_values import format_shape
from tfpbtool.kinds.model.types import ARG_ATTRS
from tfpbtool.message.values import require_valid_string
from tfpbtool.schema.generated.attr_value_pb2 import AttrValue
from tfpbtool.schema.generated.function_pb2 import FunctionDef
from tfpbtool.schema.generated.tensor_shape_pb2 import TensorShapeProto
from tfpbtool.schema.reflect import as_type, get_unknown_bytes

_OUTPUT_SHAPES, _USER_NAME = "_output_shapes", "_user_specified_name"
_AROUND_TF_2_0 = range(38, 175)  # GraphDef versions, from TensorFlow 1.14 to before 2.1
_IN_GRAPH = ("versions", "library.function[*].signature", "library.function[*].arg_attr")
_ALL_BUT_NODES = {
    "GraphDef": _IN_GRAPH,
    "MetaGraphDef": [f"graph_def.{path}" for path in _IN_GRAPH],
    "SavedModel": [f"meta_graphs[*].graph_def.{path}" for path in _IN_GRAPH],
}


@contextmanager
def edit_arguments(
    editor: Editor, place: str, function: str | None, arg: str | None, allow_all: bool
) -> Iterator[list[Argument]]:
    """An edit of the chosen arguments of a file."""
    opener = partial(editor.loader.load, expected=CONTAINERS, if_empty=ARG_ATTRS.name)
    with editor.edit_file(place, opener, EditOptions(_ALL_BUT_NODES)) as edit:
        chosen = _choose_targets(find_arguments(edit.draft, function, arg), allow_all)
        with _watch_names(edit.document.descriptor.name, chosen):
            yield chosen


def load_attrs(loader: Loader, place: str) -> list[FunctionDef.ArgAttrs]:
    """A bare ArgAttrs, or a stream of them."""
    document = loader.load(Source(place), [ARG_ATTRS.name], if_empty=ARG_ATTRS.name)
    return [as_type(message, FunctionDef.ArgAttrs) for message in document.originals]


def _choose_targets(chosen: list[Argument], allow_all: bool) -> list[Argument]:
    if not chosen:
        raise NotFound("there is no function with arguments to edit")
    require_one(list(map(str, chosen)), "argument", allow_all, "--function and --arg")
    return chosen


def put_all(argument: Argument, attrs: Mapping[str, AttrValue], force: bool) -> None:
    for key in sorted(attrs):
        value, old = attrs[key], argument.attrs.get(require_valid_string(key))
        if key == _OUTPUT_SHAPES and value != old:
            _check_shapes(argument, old, value, force)
        argument.entry().attr[key].CopyFrom(value)


def merge(argument: Argument, other: FunctionDef.ArgAttrs, force: bool) -> None:
    put_all(argument, other.attr, force)
    if unknown := get_unknown_bytes(other):
        argument.entry().MergeFromString(unknown)


def remove(chosen: list[Argument], keys: Iterable[str]) -> None:
    for key in keys:
        holders = [argument for argument in chosen if key in argument.attrs]
        if not holders:
            present = {name for argument in chosen for name in argument.attrs}
            hint = did_you_mean(key, sorted(present))
            warn(f"there is no attribute '{key}' to remove. {hint}".strip())
        for argument in holders:
            del argument.attrs[key]
            _drop_if_empty(argument)


def clear(argument: Argument) -> None:
    if argument.attrs:
        argument.attrs.clear()
        _drop_if_empty(argument)


def _drop_if_empty(argument: Argument) -> None:
    """Remove an entry that is left empty, so that undoing `set` gives the original file."""
    function = argument.owner
    if not isinstance(function, FunctionDef) or argument.entry().ByteSize():
        return
    entries, inputs = function.arg_attr, function.signature.input_arg
    # TensorFlow 2.0 gave every argument an entry, empty or not. Later versions write no empty one.
    usual = argument.producer in _AROUND_TF_2_0 or any(
        not entries[other].ByteSize() for other in entries if other != argument.position
    )
    if not (usual and len(entries) == len(inputs)):
        del entries[argument.position or 0]


def _check_shapes(argument: Argument, old: AttrValue | None, value: AttrValue, force: bool) -> None:
    kind, shapes = value.WhichOneof("value"), value.list.shape
    faults = {
        "a bare shape, where a list of one is needed": kind == "shape",
        "a list without a shape": kind == "list" and not shapes,
        "a size below -1": any(dim.size < -1 for shape in shapes for dim in shape.dim),
        "both sizes and an unknown rank": any(shape.unknown_rank and shape.dim for shape in shapes),
    }
    fault = next((text for text, applies in faults.items() if applies), None)
    if fault and not force:
        raise Refused(
            f"{_OUTPUT_SHAPES} would be {fault}, which can stop TensorFlow loading the model",
            "Use --shapes DIMS with sizes from -1 up, or --force to do it anyway.",
        )
    if old and old.list.shape and shapes and _contradicts(old.list.shape[0], shapes[0]):
        warn(
            f"the shape of {argument} was {format_shape(old.list.shape[0])}. "
            "If the function's body "
            f"does not fit {format_shape(shapes[0])}, the model will not load."
        )


def _contradicts(old: TensorShapeProto, new: TensorShapeProto) -> bool:
    if old.unknown_rank or new.unknown_rank:
        return False
    pairs = zip(old.dim, new.dim, strict=False)
    return len(old.dim) != len(new.dim) or any(-1 != a.size != b.size != -1 for a, b in pairs)


@contextmanager
def _watch_names(container: str, chosen: list[Argument]) -> Iterator[None]:
    """Warn if the edit inside looks like an attempt to rename a serving input."""

    def names() -> list[str]:
        return [str(argument.attrs.get(_USER_NAME)) for argument in chosen]

    before = names()
    yield
    if names() != before and container in ("SavedModel", "MetaGraphDef"):
        warn(f"{_USER_NAME} does not rename a serving input: signatures keep their own names")
