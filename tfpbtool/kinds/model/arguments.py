"""Finding the ArgAttrs in any of the six messages that hold them."""

from collections.abc import Iterable, Iterator, MutableMapping
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.loading import Loader
from tfpbtool.errors import NotFound, Trouble, about, did_you_mean, listing, plural
from tfpbtool.schema.generated.attr_value_pb2 import AttrValue
from tfpbtool.schema.generated.function_pb2 import FunctionDef, FunctionDefLibrary
from tfpbtool.schema.generated.graph_pb2 import GraphDef
from tfpbtool.schema.generated.meta_graph_pb2 import MetaGraphDef
from tfpbtool.schema.generated.node_def_pb2 import NodeDef
from tfpbtool.schema.generated.saved_model_pb2 import SavedModel
from tfpbtool.schema.reflect import as_type

CONTAINERS = (
    "FunctionDef.ArgAttrs",
    "SavedModel",
    "GraphDef",
    "MetaGraphDef",
    "FunctionDefLibrary",
    "FunctionDef",
)


class Argument(NamedTuple):
    """An argument of a function, or with no `position`, a bare ArgAttrs as its `owner`."""

    owner: FunctionDef | FunctionDef.ArgAttrs
    position: int | None = None
    producer: int = 0  # the GraphDef version of the TensorFlow that wrote it, if that is known
    function: str | None = None
    name: str | None = None  # None too for an entry whose position has no argument
    dtype: int = 0

    @property
    def has_entry(self) -> bool:
        return not isinstance(self.owner, FunctionDef) or self.position in self.owner.arg_attr

    @property
    def attrs(self) -> MutableMapping[str, AttrValue]:
        """The attributes, for reading: an argument without an entry does not gain one."""
        return self.entry().attr if self.has_entry else {}

    def entry(self) -> FunctionDef.ArgAttrs:
        """The ArgAttrs, which is created if it is missing."""
        if isinstance(self.owner, FunctionDef):
            return self.owner.arg_attr[self.position or 0]
        return self.owner

    def __str__(self) -> str:
        if self.position is None:
            return "the ArgAttrs"
        return f"{self.function}({self.name or self.position})"


class ArgumentList(NamedTuple):
    """The arguments that `arg-attrs list` prints."""

    arguments: list[Argument]


def list_meta_graphs(message: Message) -> list[MetaGraphDef]:
    if isinstance(message, SavedModel):
        return list(message.meta_graphs)
    return [message] if isinstance(message, MetaGraphDef) else []


def list_graphs(message: Message) -> list[GraphDef]:
    if isinstance(message, GraphDef):
        return [message]
    return [meta.graph_def for meta in list_meta_graphs(message)]


def list_functions(message: Message) -> list[FunctionDef]:
    if isinstance(message, FunctionDef):
        return [message]
    if isinstance(message, FunctionDefLibrary):
        return list(message.function)
    return [function for graph in list_graphs(message) for function in graph.library.function]


def list_nodes(message: Message) -> Iterator[NodeDef]:
    """The nodes of all graphs, and then of all functions."""
    for graph in list_graphs(message):
        yield from graph.node
    for function in list_functions(message):
        yield from function.node_def


def load_arguments(
    loader: Loader, place: str, function: str | None = None, arg: str | None = None
) -> list[Argument]:
    """The chosen arguments in a file."""
    document = loader.load_one(place, CONTAINERS)
    with about(document.name):
        return find_arguments((message for _, message in document.read_messages()), function, arg)


def find_arguments(
    messages: Iterable[Message], function: str | None = None, arg: str | None = None
) -> list[Argument]:
    """The chosen arguments, with or without attributes, by function name and position."""
    messages = list(messages)
    if not messages or messages[0].DESCRIPTOR.name == "ArgAttrs":
        if function is not None or arg is not None:
            raise NotFound("a bare ArgAttrs has no functions or arguments to choose from")
        return [Argument(as_type(message, FunctionDef.ArgAttrs)) for message in messages]
    found = sorted((f for m in messages for f in list_functions(m)), key=lambda f: f.signature.name)
    if function is not None:
        found = _find_functions_named(found, function)
    producer = max((g.versions.producer for m in messages for g in list_graphs(m)), default=0)
    every = [argument for each in found for argument in _list_arguments(each, producer)]
    if arg is None:
        return every
    by_name = [argument for argument in every if argument.name == arg]
    if chosen := by_name or [argument for argument in every if str(argument.position) == arg]:
        return chosen
    names = (argument.name or str(argument.position) for argument in every)
    raise NotFound(f"there is no argument '{arg}'", did_you_mean(arg, names))


def _find_functions_named(found: list[FunctionDef], name: str) -> list[FunctionDef]:
    if chosen := [function for function in found if function.signature.name == name]:
        return chosen
    names = [function.signature.name for function in found]
    containing = [other for other in names if name in other]
    remedy = f"Did you mean {listing(containing, 5)}?" if containing else did_you_mean(name, names)
    raise NotFound(f"there is no function '{name}'", remedy)


def _list_arguments(function: FunctionDef, producer: int) -> Iterator[Argument]:
    signature = function.signature
    name, declared = signature.name, dict(enumerate(signature.input_arg))
    for position in sorted({*declared, *function.arg_attr}):
        arg = declared.get(position)
        if arg is None:
            yield Argument(function, position, producer, name)
        else:
            yield Argument(function, position, producer, name, arg.name, arg.type)


class Attribute(NamedTuple):
    """An argument's attribute, or where it has none, the `default`."""

    argument: Argument
    key: str
    default: str | None


class HasAttribute(NamedTuple):
    """Whether an argument has an attribute."""

    is_there: bool


def require_only_argument(chosen: list[Argument], file: str) -> Argument:
    """The one argument. Copies of it in several meta graphs count as one."""
    if not chosen:
        raise NotFound("there is no function with arguments", file=file)
    first = chosen[0]
    if any(other.attrs != first.attrs or str(other) != str(first) for other in chosen):
        cause = f"there are {plural(len(chosen), 'argument')}: {listing(chosen)}"
        raise Trouble(cause, "Choose one with --function and --arg.", file)
    return first


def find_attribute(argument: Argument, key: str, default: str | None, file: str) -> Attribute:
    if key not in argument.attrs and default is None:
        hint = did_you_mean(key, sorted(argument.attrs))
        raise NotFound(f"{argument} has no '{key}'", hint, file)
    return Attribute(argument, key, default)
