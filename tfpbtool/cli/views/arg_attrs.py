"""The attributes of function arguments."""

from collections.abc import Iterator
from itertools import groupby

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.text import Line
from tfpbtool.cli.output.view import Row, View
from tfpbtool.encoding.json.mapping import to_value
from tfpbtool.kinds.model.arguments import Argument, ArgumentList, Attribute, HasAttribute
from tfpbtool.kinds.model.attr_values import describe


def _format_attr(argument: Argument, key: str, quote: bool = True) -> str:
    return describe(argument.attrs[key], argument.dtype if key == "_output_shapes" else 0, quote)


class ArgumentsView(View[ArgumentList]):
    """The output of `arg-attrs list`: each argument with its attributes."""

    def iter_rows(self) -> Iterator[Row]:
        converted: dict[bytes, object] = {}  # most values repeat, and converting one is slow
        for argument in self.result.arguments:
            held = argument.entry().attr
            attrs = {}
            for key in sorted(held):
                serialized = held[key].SerializeToString()
                if serialized not in converted:
                    converted[serialized] = to_value(held[key])
                attrs[key] = converted[serialized]
            yield {
                "function": argument.function,
                "index": argument.position,
                "arg": argument.name,
                "attrs": attrs,
            }

    def for_people(self, screen: Screen) -> None:
        if not self.result.arguments:
            screen.say(("No argument has attributes.", "dim"))
        screen.print_lines(self._iter_lines())

    def _iter_lines(self) -> Iterator[Line]:
        found = self.result.arguments
        for function, arguments in groupby(found, lambda argument: argument.function):
            if function is not None:
                yield [(function, "bold")]
            for argument in arguments:
                indent = ""
                if function is not None:
                    yield [(f"  {argument.position} ", "dim"), (argument.name or "?", "cyan")]
                    indent = "      "
                elif len(found) > 1:
                    yield [("ArgAttrs", "bold")]
                    indent = "  "
                for key in sorted(argument.attrs):
                    yield [(f"{indent}{key} = ", "dim"), _format_attr(argument, key)]
                if not argument.attrs:
                    yield [(f"{indent}(empty)", "dim")]


class AttributeView(View[Attribute]):
    """The output of `arg-attrs get`: one attribute's value."""

    def for_pipe(self, pipe: Stream) -> None:
        argument, key, default = self.result
        pipe.print_rows(
            [[_format_attr(argument, key, quote=False) if key in argument.attrs else default]]
        )

    def for_json(self, out: JsonStream) -> None:
        argument, key, default = self.result
        out.print_value(to_value(argument.attrs[key]) if key in argument.attrs else default)


class HasAttributeView(View[HasAttribute]):
    """The output of `arg-attrs has`, which answers by its exit code."""

    def for_json(self, out: JsonStream) -> None:
        out.print_value(self.result.is_there)

    def print_afterword(self, messages: Messages) -> None:
        messages.note("yes" if self.result.is_there else "no")

    def is_negative(self) -> bool:
        return not self.result.is_there
