"""A short account of a model or graph, with its inputs and outputs."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.errors import Unreadable, warn
from tfpbtool.kinds.model import checks
from tfpbtool.kinds.model.arguments import list_functions, list_graphs, list_nodes
from tfpbtool.kinds.model.types import VARIABLES_INDEX, is_model_file
from tfpbtool.kinds.weights.inventory import Inventory
from tfpbtool.schema.dtypes import format_typed_shape, get_dtype_name, get_sizes
from tfpbtool.schema.generated.function_pb2 import FunctionDef
from tfpbtool.schema.generated.meta_graph_pb2 import MetaGraphDef, SignatureDef, TensorInfo
from tfpbtool.schema.generated.node_def_pb2 import NodeDef
from tfpbtool.schema.generated.saved_model_pb2 import SavedModel
from tfpbtool.schema.generated.struct_pb2 import TypeSpecProto

# For each class of composite: what it is called, and which of its components holds the values.
_COMPOSITES = {
    TypeSpecProto.RAGGED_TENSOR_SPEC: ("ragged", 0),
    TypeSpecProto.SPARSE_TENSOR_SPEC: ("sparse", 1),
    TypeSpecProto.INDEXED_SLICES_SPEC: ("indexed slices", 0),
}
_DTYPE_ATTRS = ("dtype", "output_type", "out_type", "DstT", "Tout", "Tparams")
# Ops whose `T` is the dtype of their result as well as of their inputs.
_KEEP_THEIR_DTYPE = (
    *("Identity", "Softmax", "LogSoftmax", "Sigmoid", "Tanh", "Relu", "Relu6", "MatMul", "BiasAdd"),
    *("Add", "AddV2", "Sub", "Mul", "RealDiv", "Reshape", "Squeeze", "ConcatV2", "Mean", "Sum"),
)


class Tensor(NamedTuple):
    """An input or output of a model.

    `key` is what a caller calls it, and `names` are those of its tensors in the graph.

    A `dtype` or a `shape` that the model does not give is None.
    """

    key: str
    layout: str
    dtype: str | None
    shape: list[int] | None
    names: list[str]

    @property
    def type_text(self) -> str:
        text = format_typed_shape(self.dtype or "?", self.shape)
        return text if self.layout == "dense" else f"{self.layout} {text}"


def describe_signature_tensor(key: str, info: TensorInfo) -> Tensor:
    if info.HasField("composite_tensor"):
        return _describe_composite(key, info.composite_tensor)
    dtype, shape = get_dtype_name(info.dtype), get_sizes(info.tensor_shape)
    if not info.HasField("coo_sparse"):
        return Tensor(key, "dense", dtype, shape, [info.name])
    parts = info.coo_sparse
    names = [parts.indices_tensor_name, parts.values_tensor_name, parts.dense_shape_tensor_name]
    return Tensor(key, "sparse", dtype, shape, list(filter(None, names)))


def _describe_composite(key: str, composite: TensorInfo.CompositeTensor) -> Tensor:
    """Describe a composite tensor, such as a ragged one.

    Its dtype and shape are in its type's state. Those of the TensorInfo itself are unset.
    """
    spec = composite.type_spec
    parts = [describe_signature_tensor(key, component) for component in composite.components]
    names = [name for part in parts for name in part.names]
    if spec.type_spec_class not in _COMPOSITES:
        return Tensor(key, spec.type_spec_class_name or "composite", None, None, names)
    layout, of_values = _COMPOSITES[spec.type_spec_class]
    state = spec.type_state.tuple_value.values
    shapes = [get_sizes(v.tensor_shape_value) for v in state if v.HasField("tensor_shape_value")]
    dtypes: list[str | None] = [
        get_dtype_name(v.tensor_dtype_value) for v in state if v.tensor_dtype_value
    ]
    dtypes += (part.dtype for part in parts[of_values:])
    return Tensor(key, layout, next(iter(dtypes), None), next(iter(shapes), None), names)


def describe_node(node: NodeDef) -> Tensor:
    """A node's first result, as far as its attributes tell."""
    attrs = node.attr
    keys = (*_DTYPE_ATTRS, "T") if node.op in _KEEP_THEIR_DTYPE else _DTYPE_ATTRS
    dtypes = (get_dtype_name(attrs[key].type) for key in keys if key in attrs and attrs[key].type)
    shapes = list(attrs["_output_shapes"].list.shape) if "_output_shapes" in attrs else []
    if "shape" in attrs and attrs["shape"].HasField("shape"):
        shapes.append(attrs["shape"].shape)
    shape = get_sizes(shapes[0]) if shapes else None
    return Tensor(node.name, "dense", next(dtypes, None), shape, [f"{node.name}:0"])


class Signature(NamedTuple):
    """A way to call a served model."""

    name: str
    method: str
    inputs: list[Tensor]
    outputs: list[Tensor]


class Function(NamedTuple):
    """A function in a graph's library, in short."""

    name: str
    arguments: list[str]
    nodes: int


class GraphSummary(NamedTuple):
    """One graph or meta graph at a glance.

    `ops` counts the nodes in functions too, and `nodes` those outside them.

    `inputs` and `outputs` are read from the nodes, and only where no signature names them.
    """

    tags: list[str]
    tensorflow_version: str
    nodes: int
    ops: Counter[str]
    signatures: list[Signature]
    inputs: list[Tensor]
    outputs: list[Tensor]
    functions: list[Function]


class ModelSummary(NamedTuple):
    """What `show` says of a model.

    `variables` is None where there are some that are not beside the file, or not readable.
    """

    file: str
    type_name: str
    graphs: list[GraphSummary]
    variables: Inventory | None


def summarise(document: Document) -> ModelSummary:
    message = document.message
    parts = message.meta_graphs[:] if isinstance(message, SavedModel) else [message]
    graphs = list(map(_describe_graph, parts))
    return ModelSummary(document.name, document.descriptor.name, graphs, _list_variables(document))


def drop_weights(document: Document) -> Document:
    """The document with its constants emptied, so that a search for unknown fields copies little.

    It takes over the parsed message, since a copy would cost what this saves.
    """
    message = document.message
    document.parsed = None
    for node in list_nodes(message):
        if "value" in node.attr and node.attr["value"].HasField("tensor"):
            node.attr["value"].tensor.ClearField("tensor_content")
    return document.read_as(document.descriptor, parsed=message)


def _list_variables(model: Document) -> Inventory | None:
    try:
        if variables := checks.open_variables(model.source.place):
            return variables.summarise()
    except Unreadable as error:
        warn(str(error))
        return None
    if not checks.has_variables(model.message):
        return Inventory(model.name, "variables", [], [])
    if is_model_file(model.source.place):
        warn(f"{model.name}: its variables are missing: there is no {VARIABLES_INDEX}")
    return None


def _describe_graph(message: Message) -> GraphSummary:
    """Sum up a meta graph, a graph or a library."""
    meta = message if isinstance(message, MetaGraphDef) else MetaGraphDef()
    graphs, functions = list_graphs(message), list_functions(message)
    ops = Counter(node.op for graph in graphs for node in graph.node)
    nodes = ops.total()
    ops.update(node.op for function in functions for node in function.node_def)
    signatures = [
        _describe_signature(name, meta.signature_def[name]) for name in sorted(meta.signature_def)
    ]
    bare = [] if signatures else graphs
    return GraphSummary(
        list(meta.meta_info_def.tags),
        meta.meta_info_def.tensorflow_version,
        nodes,
        ops,
        signatures,
        [describe_node(node) for graph in bare for node in checks.find_inputs(graph)],
        [describe_node(node) for graph in bare for node in checks.find_outputs(graph)],
        sorted(map(_describe_function, functions)),
    )


def _describe_signature(name: str, signature: SignatureDef) -> Signature:
    def described(tensors: Mapping[str, TensorInfo]) -> list[Tensor]:
        return [describe_signature_tensor(key, tensors[key]) for key in sorted(tensors)]

    inputs, outputs = described(signature.inputs), described(signature.outputs)
    return Signature(name, signature.method_name, inputs, outputs)


def _describe_function(function: FunctionDef) -> Function:
    names = [arg.name for arg in function.signature.input_arg]
    return Function(function.signature.name, names, len(function.node_def))
