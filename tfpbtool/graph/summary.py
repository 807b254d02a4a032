"""A short account of a model or graph."""

from collections import Counter
from typing import Any, NamedTuple

from tfpbtool.graph.arguments import functions
from tfpbtool.graph.attr_values import shape_text
from tfpbtool.schema.dtypes import dtype_name

SUMMARISED = ("SavedModel", "MetaGraphDef", "GraphDef", "FunctionDefLibrary")


class Signature(NamedTuple):
    name: str
    inputs: list[str]
    outputs: list[str]


class Function(NamedTuple):
    name: str
    arguments: list[str]
    nodes: int


class GraphSummary(NamedTuple):
    tags: list[str]
    tensorflow_version: str
    ops: Counter[str]
    signatures: list[Signature]
    functions: list[Function]


def summarise(message: Any) -> list[GraphSummary]:
    """One summary for each meta graph."""
    kind = message.DESCRIPTOR.name
    if kind == "SavedModel":
        return [summary for meta in message.meta_graphs for summary in summarise(meta)]
    if kind == "MetaGraphDef":
        info, signatures = message.meta_info_def, message.signature_def
        return [
            summarise(message.graph_def)[0]._replace(
                tags=list(info.tags),
                tensorflow_version=info.tensorflow_version,
                signatures=[_signature(name, signatures[name]) for name in sorted(signatures)],
            )
        ]
    ops = Counter(node.op for node in message.node) if kind == "GraphDef" else Counter()
    return [GraphSummary([], "", ops, [], sorted(map(_function, functions(message))))]


def _signature(name: str, signature: Any) -> Signature:
    def described(tensors: Any) -> list[str]:
        return [
            f"{key}: {dtype_name(tensors[key].dtype)}{shape_text(tensors[key].tensor_shape)}"
            for key in sorted(tensors)
        ]

    return Signature(name, described(signature.inputs), described(signature.outputs))


def _function(function: Any) -> Function:
    names = [arg.name for arg in function.signature.input_arg]
    return Function(function.signature.name, names, len(function.node_def))
