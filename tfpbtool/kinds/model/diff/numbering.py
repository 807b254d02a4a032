"""What varies between exports: TensorFlow's numbers, and the order of Keras's variables.

It is in the model's tree of objects, and in two serialised copies of that tree: a constant of the
saver, and a string in the checkpoint.

One model is given the other's numbers, so that a plain comparison finds what else differs. A
call that goes to another function of the same stem therefore still shows.
"""

import re
from collections.abc import Iterator, Mapping, Sequence

from google.protobuf.message import DecodeError, Message

from tfpbtool.kinds.model.arguments import list_functions, list_graphs, list_meta_graphs
from tfpbtool.kinds.model.diff import walk
from tfpbtool.schema.generated.attr_value_pb2 import AttrValue
from tfpbtool.schema.generated.function_pb2 import FunctionDef, FunctionDefLibrary
from tfpbtool.schema.generated.meta_graph_pb2 import MetaGraphDef
from tfpbtool.schema.generated.node_def_pb2 import NodeDef
from tfpbtool.schema.generated.saved_model_pb2 import SavedModel
from tfpbtool.schema.generated.saved_object_graph_pb2 import SavedObjectGraph
from tfpbtool.schema.generated.trackable_object_graph_pb2 import TrackableObjectGraph
from tfpbtool.schema.reflect import copy_message

_LIST_NAME = "_all_variables"

Tree = SavedObjectGraph | TrackableObjectGraph
Member = TrackableObjectGraph.TrackableObject.ObjectReference

Names = Mapping[str, str]
Attrs = Mapping[str, AttrValue]

_UUID = rb"[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}"
# For each attribute that may hold such a number, where in its text that is.
_NUMBERED_ATTRS = {
    "_user_specified_name": re.compile(rb"^\d+$"),
    "_gradient_op_type": re.compile(rb"(?<=-)\d+$"),
    "shared_name": re.compile(rb"^\d+(?=$|_load_)|(?<=table_)\d+|(?<=_load_)\d+_\d+|" + _UUID),
    "api_implements": re.compile(_UUID),
    "_class": re.compile(rb"(?<=[/@])\d+$"),  # the place of a captured tensor
}
_TEMPORARY_FOLDER = re.compile(rb"(?<=^_temp_)" + _UUID)  # a constant in older savers
_ARGUMENT_NUMBER = re.compile(r"_\d+(?=$|___redundant_placeholder)")


def take_order(old: Tree, new: Tree) -> None:
    """Give the list of `old` the order of that in `new`, if they have the same variables."""
    mine, theirs = _list_members(old), _list_members(new)
    if sorted(each.node_id for each in mine) == sorted(each.node_id for each in theirs):
        for member, counterpart in zip(mine, theirs, strict=True):
            member.node_id = counterpart.node_id


def differ_only_in_order(old: bytes, new: bytes) -> bool:
    """Whether these are serialised trees that have the list, and are equal but for its order."""
    if _LIST_NAME.encode() not in old:
        return False
    try:
        mine, theirs = TrackableObjectGraph.FromString(old), TrackableObjectGraph.FromString(new)
    except DecodeError:
        return False
    take_order(mine, theirs)
    return bool(_list_members(mine)) and mine == theirs


def _list_members(tree: Tree) -> list[Member]:
    for child in tree.nodes[0].children if tree.nodes else ():
        if child.local_name == _LIST_NAME and 0 <= child.node_id < len(tree.nodes):
            return list(tree.nodes[child.node_id].children)
    return []


def renumber(old: Message, new: Message) -> Message:
    """A copy of `old` with the numbers of `new`."""
    copy = copy_message(old)
    if isinstance(copy, SavedModel) and isinstance(new, SavedModel):
        for mine, theirs in zip(copy.meta_graphs, new.meta_graphs, strict=False):
            _renumber(mine, theirs)
    else:
        _renumber(copy, new)
    return copy


def _renumber(old: Message, new: Message) -> None:
    mine, theirs = list_functions(old), list_functions(new)
    positions = walk.pair_by_function_name(
        [function.signature.name for function in mine],
        [function.signature.name for function in theirs],
    )
    pairs = [(mine[i], theirs[j]) for i, j in positions if i is not None and j is not None]
    names = {before.signature.name: after.signature.name for before, after in pairs}
    for before, after in pairs:
        _renumber_function(before, after, names)
    for graph, other in zip(list_graphs(old), list_graphs(new), strict=True):
        _renumber_nodes(graph.node, other.node, names)
        _renumber_gradients(graph.library, other.library, names)
    for meta in list_meta_graphs(old):
        _rename_in_objects(meta, names)
    for meta, counterpart in zip(list_meta_graphs(old), list_meta_graphs(new), strict=False):
        take_order(meta.object_graph_def, counterpart.object_graph_def)


def _renumber_gradients(old: FunctionDefLibrary, new: FunctionDefLibrary, names: Names) -> None:
    for gradient in old.gradient:
        gradient.function_name = names.get(gradient.function_name, gradient.function_name)
        gradient.gradient_func = names.get(gradient.gradient_func, gradient.gradient_func)
    op_types = {each.gradient_func: each.registered_op_type for each in new.registered_gradients}
    for registered in old.registered_gradients:
        function = names.get(registered.gradient_func, registered.gradient_func)
        registered.gradient_func = function
        registered.registered_op_type = op_types.get(function, registered.registered_op_type)


def _renumber_function(old: FunctionDef, new: FunctionDef, names: Names) -> None:
    old.signature.name = new.signature.name
    _renumber_attrs(old.attr, new.attr, names)
    for position in old.arg_attr.keys() & new.arg_attr.keys():
        _renumber_attrs(old.arg_attr[position].attr, new.arg_attr[position].attr, names)
    _renumber_nodes(old.node_def, new.node_def, names)
    arguments = dict(_find_renamed_arguments(old, new))
    if not arguments:
        return
    for arg in (*old.signature.input_arg, *old.signature.output_arg):
        arg.name = arguments.get(arg.name, arg.name)
    for node in old.node_def:
        node.input[:] = [arguments.get(tensor, tensor) for tensor in node.input]
    returned = {arguments.get(k, k): arguments.get(v, v) for k, v in old.ret.items()}
    old.ret.clear()
    old.ret.update(returned)


def _find_renamed_arguments(old: FunctionDef, new: FunctionDef) -> Iterator[tuple[str, str]]:
    """A captured tensor is named by its id. Calls go by position, so the name has no effect."""
    inputs = zip(old.signature.input_arg, new.signature.input_arg, strict=False)
    outputs = zip(old.signature.output_arg, new.signature.output_arg, strict=False)
    for before, after in (*inputs, *outputs):
        is_alike = _ARGUMENT_NUMBER.sub("", before.name) == _ARGUMENT_NUMBER.sub("", after.name)
        if is_alike and before.name != after.name:
            yield before.name, after.name


def _renumber_nodes(old: Sequence[NodeDef], new: Sequence[NodeDef], names: Names) -> None:
    counterparts = {node.name: node for node in new}
    for node in old:
        counterpart = counterparts.get(node.name) or NodeDef()
        if node.op in names:
            node.op = names[node.op]
        _renumber_attrs(node.attr, counterpart.attr, names)
        if node.op == "Const" and "value" in node.attr and "value" in counterpart.attr:
            mine, theirs = (each.attr["value"].tensor.string_val for each in (node, counterpart))
            if len(mine) == len(theirs) == 1 and _is_same_constant(mine[0], theirs[0]):
                mine[0] = theirs[0]


def _is_same_constant(old: bytes, new: bytes) -> bool:
    return _are_alike(old, new, _TEMPORARY_FOLDER) or differ_only_in_order(old, new)


def _renumber_attrs(old: Attrs, new: Attrs, names: Names) -> None:
    for key in old:
        value = old[key]
        for function in (value.func, *value.list.func):
            if function.name in names and function.name:
                function.name = names[function.name]
        if key not in new:
            continue
        if value.s and _is_renumbered(key, value.s, new[key].s, names):
            value.s = new[key].s
        for position, texts in enumerate(zip(value.list.s, new[key].list.s, strict=False)):
            if _is_renumbered(key, *texts, names):
                value.list.s[position] = texts[1]


def _is_renumbered(key: str, old: bytes, new: bytes, names: Names) -> bool:
    if names.get(old.decode(errors="replace")) == new.decode(errors="replace"):
        return True
    return key in _NUMBERED_ATTRS and _are_alike(old, new, _NUMBERED_ATTRS[key])


def _are_alike(old: bytes, new: bytes, numbers: re.Pattern[bytes]) -> bool:
    return numbers.sub(b"0", old) == numbers.sub(b"0", new)


def _rename_in_objects(meta: MetaGraphDef, names: Names) -> None:
    objects = meta.object_graph_def
    for node in objects.nodes:
        if concrete := node.function.concrete_functions:
            concrete[:] = [names.get(name, name) for name in concrete]
        if (name := node.bare_concrete_function.concrete_function_name) in names:
            node.bare_concrete_function.concrete_function_name = names[name]
        if (name := node.captured_tensor.concrete_function) in names:
            node.captured_tensor.concrete_function = names[name]
    if saved := {name: copy_message(each) for name, each in objects.concrete_functions.items()}:
        objects.concrete_functions.clear()
        for name, function in saved.items():
            objects.concrete_functions[names.get(name, name)].CopyFrom(function)
    if aliases := dict(meta.meta_info_def.function_aliases):
        meta.meta_info_def.function_aliases.clear()
        for name, alias in aliases.items():
            meta.meta_info_def.function_aliases[names.get(name, name)] = alias
