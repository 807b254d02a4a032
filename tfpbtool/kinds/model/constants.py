"""NaNs and infinities in a graph's constants, which a frozen graph has for weights."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from google.protobuf.message import Message

from tfpbtool.document.batches import MessageBatch
from tfpbtool.document.results import NotFinite
from tfpbtool.kinds.model.arguments import list_functions, list_graphs
from tfpbtool.kinds.model.checks import get_node_name
from tfpbtool.schema import tensors
from tfpbtool.schema.dtypes import get_dtype_name
from tfpbtool.schema.generated.node_def_pb2 import NodeDef
from tfpbtool.schema.generated.tensor_pb2 import TensorProto

# Ops that take a NaN as a filler, a default or a thing to compare with, and need not pass it on.
_TAKES_FILLER = re.compile(
    r"Select(V2)?|Merge|(Stateless)?(If|Case)|(Not)?Equal|Is(Nan|Finite)|PadV2|SparseToDense|Shape"
    r"|Parse\w*Example\w*|DecodeCSV|LookupTableFind\w*|RaggedTensorToTensor|SparseFillEmptyRows"
    r"|PlaceholderWithDefault|\w+Dataset(V\d)?"
)
# A function that TensorFlow made of one side of a condition.
_BRANCH_NAME = re.compile(r".*_(true|false|branch\d+)_\d+.*")


def find_not_finite(batches: Iterable[MessageBatch]) -> list[NotFinite]:
    """A bare tensor, and the constants of a graph."""
    found: dict[str, NotFinite] = {}
    for batch in batches:
        for position, message in enumerate(batch.messages, batch.position):
            for name in _find_in_message(message):
                in_record = NotFinite(name, position, f"{name}: first in record {position}")
                constant = NotFinite(name, None, f"constant '{name}'")
                found.setdefault(name, in_record if batch.run else constant)
    return list(found.values())


def _find_in_message(message: Message) -> Iterator[str]:
    if isinstance(message, TensorProto) and not tensors.is_finite(message):
        yield "tensor"
    if isinstance(message, NodeDef):
        yield from _find_in_nodes([message], is_branch=False)
    for graph in list_graphs(message):
        yield from _find_in_nodes(graph.node, is_branch=False)
    for function in list_functions(message):
        is_branch = _BRANCH_NAME.fullmatch(function.signature.name) is not None
        yield from _find_in_nodes(function.node_def, is_branch)


def _find_in_nodes(nodes: Sequence[NodeDef], is_branch: bool) -> Iterator[str]:
    """Graphs hold scalars on purpose: an infinity as a limit, and a NaN as a filler.

    So of scalars only a NaN counts, and only one that nothing keeps from a result.
    """
    for node in nodes:
        if node.op != "Const" or "value" not in node.attr:
            continue
        tensor = node.attr["value"].tensor
        if tensors.is_finite(tensor):
            continue
        if tensor.tensor_shape.dim or (
            _is_nan(tensor) and not is_branch and _reaches_result(node.name, nodes)
        ):
            yield node.name


def _is_nan(scalar: TensorProto) -> bool:
    if not tensors.has_array(get_dtype_name(scalar.dtype)):
        return False
    return bool(np.isnan(tensors.to_array(scalar)))


def _reaches_result(start: str, nodes: Sequence[NodeDef]) -> bool:
    """Whether a value gets to a node that nothing takes, by no op that has it for a filler."""
    takers: dict[str, list[NodeDef]] = defaultdict(list)
    for node in nodes:
        for tensor in node.input:
            if not tensor.startswith("^"):
                takers[get_node_name(tensor)].append(node)
    pending, seen = [start], {start}
    while pending:
        name = pending.pop()
        if not takers[name]:
            return True
        reached = {node.name for node in takers[name] if not _TAKES_FILLER.fullmatch(node.op)}
        pending += reached - seen
        seen |= reached
    return False
