"""What `verify` looks for in a model that parses, and in the files beside it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress

from google.protobuf.message import DecodeError, Message

from tfpbtool.document.document import Document
from tfpbtool.errors import Unreadable, listing, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint.checkpoint import Checkpoint
from tfpbtool.kinds.checkpoint.index import Variable
from tfpbtool.kinds.checkpoint.names import locate_beside
from tfpbtool.kinds.model.arguments import list_functions, list_graphs, list_meta_graphs, list_nodes
from tfpbtool.kinds.model.fingerprint import has_other_variables
from tfpbtool.kinds.model.types import FINGERPRINT_NAME, VARIABLES_INDEX, is_model_file
from tfpbtool.schema.dtypes import format_typed_shape, get_dtype_name, get_sizes
from tfpbtool.schema.generated.function_pb2 import FunctionDef
from tfpbtool.schema.generated.graph_pb2 import GraphDef
from tfpbtool.schema.generated.meta_graph_pb2 import AssetFileDef, MetaGraphDef
from tfpbtool.schema.generated.node_def_pb2 import NodeDef
from tfpbtool.schema.generated.saved_model_pb2 import SavedModel
from tfpbtool.schema.generated.saved_object_graph_pb2 import SavedVariable

_PLACEHOLDERS = ("Placeholder", "PlaceholderV2", "PlaceholderWithDefault")
# Nodes of these ops are left over, or are run for their effect, if nothing takes their output.
_NEVER_OUTPUTS = {
    *_PLACEHOLDERS,
    *("Const", "NoOp", "Assert", "Assign", "AssignVariableOp", "SaveV2", "MergeV2Checkpoints"),
    *("Variable", "VariableV2", "VarHandleOp", "VarIsInitializedOp"),
}
_NAMED = 5

_VARIABLE_OPS = ("Variable", "VariableV2", "VarHandleOp")
_FILE_READERS = ("InitializeTableFromTextFile", "ReadFile", "TextLineDataset")


def get_node_name(tensor: str) -> str:
    """The node in `node`, `node:1`, `node:output:0` or `^node`."""
    return tensor.removeprefix("^").partition(":")[0]


def find_inputs(graph: GraphDef) -> list[NodeDef]:
    """The nodes that are to be fed."""
    return [node for node in graph.node if node.op in _PLACEHOLDERS]


def find_outputs(graph: GraphDef) -> list[NodeDef]:
    """The nodes whose results nothing takes. A graph does not say which are meant as outputs."""
    taken = {get_node_name(tensor) for node in graph.node for tensor in node.input}
    return [node for node in graph.node if node.name not in taken and node.op not in _NEVER_OUTPUTS]


def find_upstream(graph: GraphDef, tensor: str) -> list[NodeDef]:
    """The nodes that run to make a tensor."""
    unreached = {node.name: node for node in graph.node}
    reached, pending = [], [tensor]
    while pending:
        if node := unreached.pop(get_node_name(pending.pop()), None):
            reached.append(node)
            pending += node.input
    return reached


def find_graph_faults(graph: GraphDef) -> Iterator[str]:
    """Repeated names and missing inputs, outside the graph's functions."""
    return _find_node_faults(graph.node, "the graph")


def find_function_faults(function: FunctionDef) -> Iterator[str]:
    arguments = [arg.name for arg in function.signature.input_arg]
    returned = [function.ret[name] for name in sorted(function.ret)]
    return _find_node_faults(
        function.node_def, f"function '{function.signature.name}'", arguments, returned
    )


def find_reference_faults(meta: MetaGraphDef) -> Iterator[str]:
    """Functions and objects that a meta graph refers to and lacks, as after a repair."""
    objects = meta.object_graph_def
    library = {function.signature.name for function in meta.graph_def.library.function}
    called = {node.attr["f"].func.name for node in list_nodes(meta) if _is_call(node)}
    traced = {name for node in objects.nodes for name in node.function.concrete_functions}
    traced |= {node.bare_concrete_function.concrete_function_name for node in objects.nodes}
    if missing := ((called - library) | (traced - objects.concrete_functions.keys())) - {""}:
        yield f"a function is missing: {listing(sorted(missing), _NAMED)}"
    children = (child for node in objects.nodes for child in node.children)
    if lost := [child.local_name for child in children if child.node_id >= len(objects.nodes)]:
        yield f"an object is missing: {listing(lost, _NAMED)}"


def _is_call(node: NodeDef) -> bool:
    return node.op in ("PartitionedCall", "StatefulPartitionedCall") and "f" in node.attr


def _find_node_faults(
    nodes: Sequence[NodeDef],
    where: str,
    arguments: Iterable[str] = (),
    returned: Iterable[str] = (),
) -> Iterator[str]:
    counts = Counter(node.name for node in nodes)
    if repeated := [f"'{name}'" for name, count in counts.items() if count > 1]:
        yield f"{where} repeats a node name: {listing(repeated, _NAMED)}"
    known = {*counts, *arguments}
    missing = [
        f"'{tensor}' of node '{node.name}'"
        for node in nodes
        for tensor in node.input[:]
        if get_node_name(tensor) not in known and tensor not in known
    ]
    missing += (
        f"'{tensor}' of its result" for tensor in returned if get_node_name(tensor) not in known
    )
    if missing:
        yield f"{where} has a missing input: {listing(missing, _NAMED)}"


def has_variables(message: Message) -> bool:
    """Whether a model restores variables. Without a saver, it makes them anew when it loads."""
    with_saver = (meta for meta in list_meta_graphs(message) if meta.saver_def.restore_op_name)
    return any(map(_has_variable_ops, with_saver))


def _has_variable_ops(meta: MetaGraphDef) -> bool:
    return any(node.op in _VARIABLE_OPS for node in meta.graph_def.node)


def open_variables(model_file: str) -> Checkpoint | None:
    """A model's variables, if the file lies in a model's folder that has some."""
    index = locate_beside(model_file, VARIABLES_INDEX)
    if not (is_model_file(model_file) and places.exists(index)):
        return None
    variables = Checkpoint(Source(index), pointer=model_file)
    variables.is_attached = True
    return variables


def find_folder_faults(model: Document) -> Iterator[str]:
    """What the model needs of its folder and does not find. The checkpoint checks its own bytes."""
    meta_graphs = list_meta_graphs(model.message)
    assets = dict.fromkeys(
        f"assets/{name}" for meta in meta_graphs for name in _list_asset_names(meta)
    )
    if missing := [
        name for name in assets if not places.exists(locate_beside(model.source.place, name))
    ]:
        fault = f"an asset is missing: {listing(missing, _NAMED)}"
        if any(node.op.startswith(_FILE_READERS) for node in list_nodes(model.message)):
            yield fault
        else:
            warn(f"{model.name}: {fault}. No op is seen to read it.")
    variables = open_variables(model.source.place)
    try:
        index = variables and variables.index
    except Unreadable as error:
        yield f"its variables cannot be read: {VARIABLES_INDEX}: {error.cause}"
        return
    if variables and index:
        if any(map(_has_variable_ops, meta_graphs)) and not has_variables(model.message):
            yield "the model has no saver, so its variables cannot be restored"
        misfits = [fault for meta in meta_graphs for fault in _find_misfits(meta, variables)]
        yield from misfits
        if not misfits and has_other_variables(model.source.place):
            yield f"its variables are those of another export than {FINGERPRINT_NAME} was made of"
    elif has_variables(model.message):
        yield f"its variables are missing: there is no {VARIABLES_INDEX}"


def _list_asset_names(meta: MetaGraphDef) -> Iterator[str]:
    assets = list(meta.asset_file_def)
    if not assets and "saved_model_assets" in meta.collection_def:  # as TensorFlow 1 has them
        for packed in meta.collection_def["saved_model_assets"].any_list.value:
            with suppress(DecodeError):
                assets.append(AssetFileDef.FromString(packed.value))
    return (asset.filename for asset in assets)


def _find_misfits(meta: MetaGraphDef, variables: Checkpoint) -> Iterator[str]:
    stored = {variable.name: variable for variable in variables.index.variables}
    if missing := [f"'{name}'" for name in _list_restored_names(meta) if name not in stored]:
        yield f"{VARIABLES_INDEX} lacks a variable of this model: {listing(missing, _NAMED)}"
        return
    try:
        graph = variables.read_graph()
    except Unreadable:  # which the checkpoint reports itself
        return
    objects = meta.object_graph_def.nodes
    misfits = [
        f"'{key}' is {stored[key].type_text}, not {_format_type(objects[number].variable)}"
        for number in range(min(len(objects), len(graph.nodes)))
        if objects[number].HasField("variable")
        if (key := graph.get_variable_key(number) or "") in stored
        if not _fits(objects[number].variable, stored[key])
    ]
    if misfits:
        yield f"its variables are those of another model: {listing(misfits, _NAMED)}"


def _fits(wanted: SavedVariable, stored: Variable) -> bool:
    sizes = get_sizes(wanted.shape)
    if sizes is None:
        return True
    pairs = zip(sizes, stored.shape, strict=False)
    return len(sizes) == len(stored.shape) and all(size in (-1, found) for size, found in pairs)


def _format_type(variable: SavedVariable) -> str:
    return format_typed_shape(get_dtype_name(variable.dtype), get_sizes(variable.shape))


def _list_restored_names(meta: MetaGraphDef) -> list[str]:
    """The keys that the saver reads, in the graph itself or in a function that it calls."""
    nodes = find_upstream(meta.graph_def, meta.saver_def.restore_op_name)
    called = {node.attr["f"].func.name for node in nodes if "f" in node.attr}
    functions = (f for f in meta.graph_def.library.function if f.signature.name in called)
    bodies: list[Sequence[NodeDef]] = [nodes, *(function.node_def for function in functions)]
    return list(dict.fromkeys(name for body in bodies for name in _names_read_by(body)))


def _names_read_by(nodes: Sequence[NodeDef]) -> Iterator[str]:
    restores = (node for node in nodes if node.op == "RestoreV2")
    lists = {get_node_name(tensor) for node in restores for tensor in node.input[1:2]}
    for node in nodes:
        if node.name in lists and "value" in node.attr:
            names = node.attr["value"].tensor.string_val
            yield from (name.decode(errors="backslashreplace") for name in names)


def find_faults(document: Document) -> Iterator[str]:
    message = document.message
    for graph in list_graphs(message):
        yield from find_graph_faults(graph)
    for function in list_functions(message):
        yield from find_function_faults(function)
    for meta in list_meta_graphs(message):
        yield from find_reference_faults(meta)
    if not isinstance(message, SavedModel):
        return
    if not any(meta.graph_def.node for meta in message.meta_graphs):
        yield "the model has no graph"
    if is_model_file(document.source.place):
        yield from find_folder_faults(document)


def find_unseen(document: Document) -> Iterator[str]:
    """The variables of a SavedModel that is not in its folder under its name."""
    is_astray = isinstance(document.message, SavedModel) and not is_model_file(
        document.source.place
    )
    if is_astray and has_variables(document.message):
        yield "its variables were not checked: they are found only beside a saved_model.pb"
