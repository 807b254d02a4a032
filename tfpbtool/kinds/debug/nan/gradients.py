"""Gradient ops, and the forward op that each belongs to. Only that has the user's line."""

import re
from collections import deque

from tfpbtool.kinds.debug import op_types
from tfpbtool.kinds.debug.graphs import Graphs, Op, Tensor

_GRADIENT_NAME = re.compile(r"(^|/)(gradient_tape|gradients(_\d+)?)/")
# Where several forward ops read a tensor: whose gradient typically uses this op type?
_TYPICAL = {
    "Reciprocal": ("Log", "Log1p"),
    "Pow": ("Pow",),
    "RealDiv": ("RealDiv",),
    "Log": ("Pow",),
}


def is_gradient(op: Op) -> bool:
    return op.type.endswith("Grad") or _GRADIENT_NAME.search(op.name) is not None


def find_forward_op(op: Op, graphs: Graphs) -> Op | None:
    return _find_by_type(op) or _find_by_scope(op, graphs) or _find_by_shared_input(op)


def find_neighbour_of_forward_op(op: Op) -> Op | None:
    """Some forward op of the name scope that a gradient op belongs to."""
    scope = re.search(r"gradient_tape/(.+/)[^/]+$", op.name)
    in_scope = (
        other for other in op.graph.ops.values() if scope and other.name.startswith(scope[1])
    )
    return next((other for other in in_scope if not is_gradient(other)), None)


def _find_by_type(op: Op) -> Op | None:
    makers = (op.graph.ops.get(name) for name, _ in op.inputs)
    return next((maker for maker in makers if maker and f"{maker.type}Grad" == op.type), None)


def _find_by_scope(op: Op, graphs: Graphs) -> Op | None:
    """`gradient_tape/<forward op>/X`, or in a loop, branch or called function, `<op>_grad/X`."""
    inner = re.search(r"gradients(?:_\d+)?/(.+?)_grad(?:_\d+)?/", op.name)
    outer = re.search(r"gradient_tape/(.+)/[^/]+$", op.name)
    if inner:
        twins = [
            g for g in graphs.values() if g.name and g is not op.graph and g.name in op.graph.name
        ]
        twins.sort(key=lambda graph: (-len(graph.name), -graph.position))
        found = (graph.ops.get(inner[1]) for graph in [op.graph, *twins])
        return next((forward for forward in found if forward and not is_gradient(forward)), None)
    forward = op.graph.ops.get(outer[1]) if outer else None
    return forward if forward and not is_gradient(forward) else None


def _find_by_shared_input(op: Op) -> Op | None:
    """The forward op that reads the same tensor, going back through gradient ops if need be."""
    graph, pending, seen = op.graph, deque(op.inputs), set[Tensor]()
    while pending:
        if (tensor := pending.popleft()) in seen or (maker := graph.ops.get(tensor[0])) is None:
            continue
        seen.add(tensor)
        if is_gradient(maker):
            pending += maker.inputs
            continue
        readers = [
            reader
            for reader in graph.readers[tensor]
            if not is_gradient(reader) and reader.type not in op_types.STOPS_BAD_VALUES
        ]
        if readers:
            return min(readers, key=lambda reader: rate_unlikeliness(op.type, reader.type))
    return None


def rate_unlikeliness(gradient_type: str, forward_type: str) -> tuple[bool, bool]:
    """A sort key for the forward ops that read the same tensor as a gradient op."""
    return forward_type not in _TYPICAL.get(
        gradient_type, ()
    ), forward_type in op_types.MAKES_NO_NAN
