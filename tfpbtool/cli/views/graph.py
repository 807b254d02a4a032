"""Models, graphs and argument attributes."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from tfpbtool.cli import report, terminal
from tfpbtool.cli.report import Column
from tfpbtool.encoding.proto_json import to_value
from tfpbtool.errors import listing, plural
from tfpbtool.graph.arguments import Argument
from tfpbtool.graph.attr_values import describe
from tfpbtool.graph.summary import GraphSummary, summarise

_SHOWN_FUNCTIONS = 12


def attr_text(argument: Argument, key: str, quote: bool = True) -> str:
    return describe(argument.attrs[key], argument.dtype if key == "_output_shapes" else 0, quote)


def arg_attrs(found: Sequence[Argument]) -> None:
    if not terminal.is_fancy():
        report.rows(_rows(found), [])
        return
    if not found:
        terminal.say(("No argument has attributes.", "dim"))
    lines: list[terminal.Line] = []
    for function, arguments in groupby(found, lambda argument: argument.function):
        lines += [[(function, "bold")]] if function is not None else []
        for argument in arguments:
            if function is not None:
                lines.append([(f"  {argument.position} ", "dim"), (argument.name or "?", "cyan")])
            elif len(found) > 1:
                lines.append([("ArgAttrs", "bold")])
            indent = "      " if function is not None else "  " * (len(found) > 1)
            keys = sorted(argument.attrs)
            lines += [[(f"{indent}{key} = ", "dim"), attr_text(argument, key)] for key in keys]
            lines += [] if keys else [[(f"{indent}(empty)", "dim")]]
    terminal.say_lines(lines)


def _rows(found: Sequence[Argument]) -> list[report.Row]:
    converted: dict[bytes, Any] = {}  # most values repeat, and converting one is slow

    def as_json(value: Any) -> Any:
        if (key := value.SerializeToString()) not in converted:
            converted[key] = to_value(value)
        return converted[key]

    def attrs(argument: Argument) -> dict[str, Any]:
        held = argument.entry().attr
        return {key: as_json(held[key]) for key in sorted(held)}

    return [
        {"function": a.function, "index": a.position, "arg": a.name, "attrs": attrs(a)}
        for a in found
    ]


def summary(message: Any, name: str) -> None:
    graphs = summarise(message)
    if not terminal.is_fancy():
        report.piped(row for graph in graphs for row in _summary_rows(graph))
        return
    terminal.say((name, "bold"), f": {message.DESCRIPTOR.name}")
    for graph in graphs:
        _summary(graph)
    terminal.say(("`--to text` shows all of it.", "dim"))


def _summary_rows(graph: GraphSummary) -> list[Sequence[Any]]:
    return [
        ("graph", ",".join(graph.tags), graph.tensorflow_version, graph.ops.total()),
        *(
            ("signature", s.name, "; ".join(s.inputs), "; ".join(s.outputs))
            for s in graph.signatures
        ),
        *(("function", f.name, ", ".join(f.arguments), f.nodes) for f in graph.functions),
    ]


def _summary(graph: GraphSummary) -> None:
    ops = listing((f"{op} {count:,}" for op, count in graph.ops.most_common()), 6)
    facts = {
        "tags": ", ".join(graph.tags),
        "TensorFlow": graph.tensorflow_version,
        "nodes": f"{graph.ops.total():,} ({ops})" if ops else "",
        "functions": f"{len(graph.functions):,}",
    }
    report.facts((name, value) for name, value in facts.items() if value)
    for signature in (s for s in graph.signatures if not s.name.startswith("__saved_model")):
        terminal.say()
        terminal.say(("signature ", "dim"), (signature.name, "bold cyan"))
        for label, tensors in (("in ", signature.inputs), ("out", signature.outputs)):
            terminal.say_lines([(f"  {label} ", "dim"), tensor] for tensor in tensors)
    terminal.say()
    largest = sorted(graph.functions, key=lambda function: -function.nodes)[:_SHOWN_FUNCTIONS]
    columns = [
        Column("function", lambda function: function.name, "cyan", folds=True),
        Column("arguments", lambda function: str(len(function.arguments)), right=True),
        Column("nodes", lambda function: f"{function.nodes:,}", right=True),
    ]
    report.table(largest, columns)
    if more := len(graph.functions) - len(largest):
        terminal.say((f"and {plural(more, 'smaller function')}", "dim"))
