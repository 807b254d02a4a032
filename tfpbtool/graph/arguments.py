"""Finding the ArgAttrs in any of the six messages that hold them."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tfpbtool.errors import NotFound, did_you_mean, listing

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

    owner: Any
    position: int | None = None
    producer: int = 0  # the GraphDef version of the TensorFlow that wrote it, if that is known
    function: str | None = None
    name: str | None = None  # None too for an entry whose position has no argument
    dtype: int = 0

    @property
    def has_entry(self) -> bool:
        return self.position is None or self.position in self.owner.arg_attr

    @property
    def attrs(self) -> Any:
        """The attributes, for reading: an argument without an entry does not gain one."""
        return self.entry().attr if self.has_entry else {}

    def entry(self) -> Any:
        """The ArgAttrs, which is created if it is missing."""
        return self.owner if self.position is None else self.owner.arg_attr[self.position]

    def __str__(self) -> str:
        if self.position is None:
            return "the ArgAttrs"
        return f"{self.function}({self.name or self.position})"


def _graphs(message: Any) -> list[Any]:
    match message.DESCRIPTOR.name:
        case "SavedModel":
            return [meta.graph_def for meta in message.meta_graphs]
        case "MetaGraphDef":
            return [message.graph_def]
        case "GraphDef":
            return [message]
    return []


def functions(message: Any) -> list[Any]:
    match message.DESCRIPTOR.name:
        case "FunctionDef":
            return [message]
        case "FunctionDefLibrary":
            return list(message.function)
    return [function for graph in _graphs(message) for function in graph.library.function]


def arguments(
    messages: Iterable[Any], function: str | None = None, arg: str | None = None
) -> list[Argument]:
    """The chosen arguments, with or without attributes, by function name and position."""
    messages = list(messages)
    if not messages or messages[0].DESCRIPTOR.name == "ArgAttrs":
        if function is not None or arg is not None:
            raise NotFound("a bare ArgAttrs has no functions or arguments to choose from")
        return [Argument(message) for message in messages]
    found = sorted((f for m in messages for f in functions(m)), key=lambda f: f.signature.name)
    if function is not None:
        found = _functions_called(found, function)
    producer = max((g.versions.producer for m in messages for g in _graphs(m)), default=0)
    every = [argument for each in found for argument in _arguments_of(each, producer)]
    if arg is None:
        return every
    by_name = [argument for argument in every if argument.name == arg]
    if chosen := by_name or [argument for argument in every if str(argument.position) == arg]:
        return chosen
    names = (argument.name or str(argument.position) for argument in every)
    raise NotFound(f"there is no argument '{arg}'", did_you_mean(arg, names))


def _functions_called(found: list[Any], name: str) -> list[Any]:
    if chosen := [function for function in found if function.signature.name == name]:
        return chosen
    names = [function.signature.name for function in found]
    containing = [other for other in names if name in other]
    remedy = f"Did you mean {listing(containing, 5)}?" if containing else did_you_mean(name, names)
    raise NotFound(f"there is no function '{name}'", remedy)


def _arguments_of(function: Any, producer: int) -> Iterator[Argument]:
    signature = function.signature
    name, declared = signature.name, dict(enumerate(signature.input_arg))
    for position in sorted({*declared, *function.arg_attr}):
        arg = declared.get(position)
        yield Argument(function, position, producer, name, arg and arg.name, arg.type if arg else 0)
