"""The types of models and their parts, and how much a message looks like a real one."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from tfpbtool.document.kind import (
    Evidence,
    FileType,
    are_words,
    grade,
)
from tfpbtool.files import places

if TYPE_CHECKING:
    from tfpbtool.schema.generated.fingerprint_pb2 import FingerprintDef
    from tfpbtool.schema.generated.function_pb2 import FunctionDef, FunctionDefLibrary
    from tfpbtool.schema.generated.graph_pb2 import GraphDef
    from tfpbtool.schema.generated.meta_graph_pb2 import MetaGraphDef
    from tfpbtool.schema.generated.node_def_pb2 import NodeDef
    from tfpbtool.schema.generated.saved_model_pb2 import SavedModel
    from tfpbtool.schema.generated.tensor_pb2 import TensorProto


_SAMPLED = 20  # elements, so that judging a huge message stays quick
_USUAL_DTYPES = range(1, 40)

VARIABLES_INDEX = "variables/variables.index"
FINGERPRINT_NAME = "fingerprint.pb"
_MODEL_NAME = r"saved_model\.pb(txt)?"


def judge_node(node: NodeDef) -> Evidence:
    is_op = re.fullmatch(r"_*[A-Z]\w*|__\w+", node.op)
    return grade(are_words(node.name, node.op, *node.input), is_op and node.name and node.attr)


def judge_graph(graph: GraphDef) -> Evidence:
    nodes = graph.node[:_SAMPLED]
    are_named = nodes and all(node.name and re.fullmatch(r"[\w>]+", node.op) for node in nodes)
    has_library = judge_library(graph.library) == Evidence.STRONG
    return grade(all(map(judge_node, nodes)), are_named or has_library)


def judge_function(function: FunctionDef) -> Evidence:
    signature = function.signature
    has_body = function.node_def or function.ret or function.arg_attr
    is_typed = any(arg.name and arg.type in _USUAL_DTYPES for arg in signature.input_arg)
    return grade(are_words(signature.name), signature.name and (has_body or is_typed))


def judge_library(library: FunctionDefLibrary) -> Evidence:
    return max(map(judge_function, library.function[:_SAMPLED]), default=Evidence.NONE)


def judge_meta_graph(meta: MetaGraphDef) -> Evidence:
    info = meta.meta_info_def
    is_stamped = re.match(r"\d+\.\d+", info.tensorflow_version) or "serve" in info.tags
    is_telling = is_stamped or judge_graph(meta.graph_def) == Evidence.STRONG
    return grade(are_words(info.meta_graph_version), is_telling)


def judge_saved_model(model: SavedModel) -> Evidence:
    return max(map(judge_meta_graph, model.meta_graphs), default=Evidence.NONE)


def judge_arg_attrs(attrs: FunctionDef.ArgAttrs) -> Evidence:
    has_value = any(value.WhichOneof("value") for value in attrs.attr.values())
    has_private_key = any(key.startswith("_") for key in attrs.attr)
    is_telling = has_private_key or (has_value and all(attrs.attr))
    return grade(attrs.attr and are_words(*attrs.attr), is_telling)


def judge_tensor(tensor: TensorProto) -> Evidence:
    has_shape_and_values = tensor.HasField("tensor_shape") and len(tensor.ListFields()) > 2
    return grade(tensor.dtype in _USUAL_DTYPES, has_shape_and_values)


def judge_fingerprint(fingerprint: FingerprintDef) -> Evidence:
    hashes = [value for field, value in fingerprint.ListFields() if field.number <= 5]
    return grade(hashes, sum(value > 2**32 for value in hashes) > 1)


def is_model_file(file: str) -> bool:
    """Whether a file is named as the main one of a model's folder."""
    return re.fullmatch(rf"(?i){_MODEL_NAME}(\.gz)?", places.get_base_name(file)) is not None


SAVED_MODEL = FileType(
    "SavedModel", "saved_model", judge_saved_model, f".*{_MODEL_NAME}", is_often_big=True
)
META_GRAPH = FileType(
    "MetaGraphDef", "meta_graph", judge_meta_graph, r".*\.meta", is_often_big=True
)
GRAPH = FileType("GraphDef", "graph", judge_graph, is_often_big=True)
LIBRARY = FileType("FunctionDefLibrary", "function", judge_library)
FUNCTION = FileType("FunctionDef", "function", judge_function)
ARG_ATTRS = FileType("FunctionDef.ArgAttrs", "function", judge_arg_attrs)
NODE = FileType("NodeDef", "node_def", judge_node)
TENSOR = FileType("TensorProto", "tensor", judge_tensor)
FINGERPRINT = FileType("FingerprintDef", "fingerprint", judge_fingerprint, r".*fingerprint\.pb")
