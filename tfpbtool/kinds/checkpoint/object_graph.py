"""The tree of Python objects that TensorFlow 2 stores in a checkpoint, as one string."""

from google.protobuf.message import DecodeError

from tfpbtool.errors import Unreadable
from tfpbtool.kinds.checkpoint.index import Index
from tfpbtool.kinds.checkpoint.shards import CHECKSUM_BYTES, Shards
from tfpbtool.schema.generated.trackable_object_graph_pb2 import TrackableObjectGraph
from tfpbtool.schema.varints import read_varint

KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"


def read_serialised_tree(index: Index) -> bytes:
    """The tree as it is stored. Empty if there is none, or if it is not readable."""
    stored = next((variable for variable in index.variables if variable.name == KEY), None)
    if stored is None:
        return b""
    try:
        with Shards(index) as shards:
            content = b"".join(shards.read_chunks(stored, stored.pieces[0]))
        _, end_of_length = read_varint(content, 0)
    except Unreadable:
        return b""
    return content[end_of_length + CHECKSUM_BYTES :]


def read_variable_keys(index: Index) -> dict[int, str]:
    """The key of each variable, by the number of its object. Empty if the tree is not readable."""
    try:
        graph = TrackableObjectGraph.FromString(read_serialised_tree(index))
    except DecodeError:
        return {}
    return {
        number: attribute.checkpoint_key
        for number, node in enumerate(graph.nodes)
        for attribute in node.attributes
        if attribute.name == "VARIABLE_VALUE"
    }
