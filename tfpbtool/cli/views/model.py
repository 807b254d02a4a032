"""The summary of a model or graph."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.text import Line
from tfpbtool.cli.output.view import Row, View
from tfpbtool.cli.views.weights import format_parameters, make_variable_row
from tfpbtool.errors import listing, plural
from tfpbtool.kinds.model.summary import Function, GraphSummary, ModelSummary, Signature, Tensor

_SHOWN_FUNCTIONS = 12
_SHOWN_NODES = 10


class ModelSummaryView(View[ModelSummary]):
    """The output of `show` on a model: its signatures, functions and variables."""

    def for_pipe(self, pipe: Stream) -> None:
        pipe.print_rows(row for graph in self.result.graphs for row in _iter_piped_rows(graph))

    def for_json(self, out: JsonStream) -> None:
        """Of several meta graphs, the top level has all ops, and each signature's first use."""
        graphs, variables = self.result.graphs, self.result.variables
        signatures = [signature for graph in reversed(graphs) for signature in graph.signatures]
        ops = sum((graph.ops for graph in graphs), Counter[str]())
        out.print_value(
            {
                "file": self.result.file,
                "type": f"tensorflow.{self.result.type_name}",
                "signatures": _make_signatures_json(signatures),
                "ops": dict(sorted(ops.items())),
                "inputs": _make_tensors_json(tensor for graph in graphs for tensor in graph.inputs),
                "outputs": _make_tensors_json(
                    tensor for graph in graphs for tensor in graph.outputs
                ),
                "variables": variables and list(map(make_variable_row, variables.weights)),
                "graphs": list(map(_make_graph_json, graphs)),
                "parameters": variables and variables.parameters,
                "step": variables and variables.step,
            }
        )

    def for_people(self, screen: Screen) -> None:
        screen.say((self.result.file, "bold"), f": {self.result.type_name}")
        variables = self.result.variables
        parameters = format_parameters(variables) if variables and variables.weights else ""
        for graph in self.result.graphs:
            _show_facts(screen, graph, parameters)
            _show_tensors(screen, graph)
            _show_functions(screen, graph.functions)
        screen.say(("`--to text` shows all of it.", "dim"))


def _iter_piped_rows(graph: GraphSummary) -> Iterator[Sequence[object]]:
    facts = (",".join(graph.tags), graph.tensorflow_version, graph.nodes, graph.ops.total())
    yield "graph", *facts, _format_types(graph.inputs), _format_types(graph.outputs)
    for name, _, inputs, outputs in graph.signatures:
        yield (
            "signature",
            name,
            _format_types(inputs),
            _format_types(outputs),
            _names(inputs),
            _names(outputs),
        )
    for function in graph.functions:
        yield "function", function.name, ", ".join(function.arguments), function.nodes


def _format_types(tensors: Sequence[Tensor]) -> str:
    return "; ".join(f"{tensor.key}: {tensor.type_text}" for tensor in tensors)


def _names(tensors: Sequence[Tensor]) -> str:
    return "; ".join(", ".join(tensor.names) for tensor in tensors)


def _make_graph_json(graph: GraphSummary) -> Row:
    return {
        "tags": graph.tags,
        "tensorflow_version": graph.tensorflow_version,
        "nodes": graph.ops.total(),
        "signatures": _make_signatures_json(graph.signatures),
        "functions": [function._asdict() for function in graph.functions],
    }


def _make_signatures_json(signatures: Iterable[Signature]) -> Row:
    return {
        name: {
            "method": method,
            "inputs": _make_tensors_json(inputs),
            "outputs": _make_tensors_json(outputs),
        }
        for name, method, inputs, outputs in signatures
    }


def _make_tensors_json(tensors: Iterable[Tensor]) -> Row:
    return {
        key: {"layout": layout, "dtype": dtype, "shape": shape, "tensors": names}
        for key, layout, dtype, shape, names in tensors
    }


def _show_facts(screen: Screen, graph: GraphSummary, parameters: str) -> None:
    in_functions = graph.ops.total() - graph.nodes
    nodes = f"{graph.ops.total():,}"
    if in_functions:
        nodes += f", with {in_functions:,} in {plural(len(graph.functions), 'function')}"
    facts = {
        "tags": ", ".join(graph.tags),
        "TensorFlow": graph.tensorflow_version,
        "nodes": nodes,
        "ops": listing((f"{op} {count:,}" for op, count in graph.ops.most_common()), 8),
        "parameters": parameters,
    }
    screen.print_facts((name, value) for name, value in facts.items() if value)


def _show_tensors(screen: Screen, graph: GraphSummary) -> None:
    for signature in graph.signatures:
        if not signature.name.startswith("__saved_model"):
            screen.say()
            screen.say(("signature ", "dim"), (signature.name, "bold cyan"))
            screen.print_lines(_format_tensor_line("in ", tensor) for tensor in signature.inputs)
            screen.print_lines(_format_tensor_line("out", tensor) for tensor in signature.outputs)
    if graph.inputs or graph.outputs:
        screen.say()
        screen.say(("placeholders, and results that no node takes", "dim"))
    for label, tensors in (("in ", graph.inputs), ("out", graph.outputs)):
        screen.print_lines(_format_tensor_line(label, tensor) for tensor in tensors[:_SHOWN_NODES])
        if tensors[_SHOWN_NODES:]:
            screen.say((f"and {len(tensors) - _SHOWN_NODES:,} more", "dim"), indent=6)
    screen.say()


def _format_tensor_line(label: str, tensor: Tensor) -> Line:
    names = f"  {', '.join(tensor.names)}"
    return [(f"  {label} ", "dim"), f"{tensor.key}: {tensor.type_text}", (names, "dim")]


def _show_functions(screen: Screen, functions: list[Function]) -> None:
    largest = sorted(functions, key=lambda function: -function.nodes)[:_SHOWN_FUNCTIONS]
    columns: list[Column[Function]] = [
        Column("function", lambda function: function.name, "cyan", folds=True),
        Column("arguments", lambda function: str(len(function.arguments)), right=True),
        Column("nodes", lambda function: f"{function.nodes:,}", right=True),
    ]
    screen.print_table(largest, columns)
    if more := len(functions) - len(largest):
        screen.say((f"and {plural(more, 'smaller function')}", "dim"))
