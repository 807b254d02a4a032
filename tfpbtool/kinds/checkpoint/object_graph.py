"""The graph of Python objects that TensorFlow 2 stores in a checkpoint, as one string.

A key is only the shortest path to a variable, which for Keras 3 often leads through the optimizer.
The graph has the other paths and the variable's own name, and it is what a restore follows.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from google.protobuf.message import DecodeError

from tfpbtool.errors import Unreadable
from tfpbtool.kinds.checkpoint.index import Index
from tfpbtool.kinds.checkpoint.shards import Shards
from tfpbtool.kinds.weights.inventory import Weight
from tfpbtool.schema.generated.trackable_object_graph_pb2 import TrackableObjectGraph

KEY = "_CHECKPOINTABLE_OBJECT_GRAPH"
VALUE_ATTRIBUTE = "VARIABLE_VALUE"
# What an optimizer calls its count of steps, since Keras 2.11 and before it.
STEP_ATTRIBUTES = ("_iterations", "iterations", "iter")
_OPTIMIZER_ATTRIBUTES = {
    *("_learning_rate", "learning_rate", "decay"),
    *("_variables", "_trainable_variables", "_index_dict"),
}


def read_serialised_tree(index: Index) -> bytes:
    """The graph as it is stored, or nothing if there is none. Damage raises Unreadable."""
    stored = next((variable for variable in index.variables if variable.name == KEY), None)
    if stored is None or stored.type_text != "string[]":
        return b""
    with Shards(index) as shards:
        return shards.read_strings(stored, stored.pieces[0])[0]


class ObjectGraph:
    """A checkpoint's objects by number. The root is 0, and a checkpoint by names has none."""

    def __init__(self, serialised: bytes) -> None:
        try:
            self.nodes = TrackableObjectGraph.FromString(serialised).nodes[:]
        except DecodeError as error:
            raise Unreadable("its object graph does not parse") from error
        self.children = [
            {c.local_name: c.node_id for c in node.children if 0 <= c.node_id < len(self.nodes)}
            for node in self.nodes
        ]
        self.optimizers = set(filter(self._is_optimizer, range(len(self.nodes))))

    def _is_optimizer(self, number: int) -> bool:
        names = self.children[number].keys()
        has_step = not names.isdisjoint(STEP_ATTRIBUTES)
        has_settings = not names.isdisjoint(_OPTIMIZER_ATTRIBUTES)
        return bool(self.nodes[number].slot_variables) or (has_step and has_settings)

    def get_variable_key(self, number: int) -> str | None:
        """The key of an object's value, if it is a variable."""
        attributes = self.nodes[number].attributes
        return next((a.checkpoint_key for a in attributes if a.name == VALUE_ATTRIBUTE), None)

    def find_unlisted(self, weights: Iterable[Weight]) -> set[str]:
        """The keys of these weights that no object has."""
        listed = {attribute.checkpoint_key for node in self.nodes for attribute in node.attributes}
        return {weight.key for weight in weights} - listed

    def find_paths(self, is_barred: Callable[[str, int], bool]) -> dict[int, str]:
        """The shortest path to each object, over no attribute and object that `is_barred`."""
        paths = {0: ""} if self.nodes else {}
        pending = deque(paths)
        while pending:
            parent = pending.popleft()
            for name, child in self.children[parent].items():
                if child not in paths and not is_barred(name, child):
                    paths[child] = f"{paths[parent]}/{name}" if parent else name
                    pending.append(child)
        return paths

    def pair_keys(self, new: "ObjectGraph", is_built: bool = False) -> Iterator[tuple[str, str]]:
        """The keys whose values a restore of this graph would put into those of `new`.

        `is_built` says whether the optimizers of `new` are built at the time.
        """
        for old_number, new_number in self._match_objects(new, is_built).items():
            keys = {a.name: a.checkpoint_key for a in new.nodes[new_number].attributes}
            for attribute in self.nodes[old_number].attributes:
                if attribute.name in keys:
                    yield attribute.checkpoint_key, keys[attribute.name]

    def _match_objects(self, new: "ObjectGraph", is_built: bool) -> dict[int, int]:
        """Walk both graphs by the names of attributes, where the first match of an object stands.

        An optimizer lists the model's variables by position, but only once it has been built.
        Until then, its list pairs no variable that the model has a path to.
        """
        old_own = self.find_paths(lambda _, number: number in self.optimizers)
        new_own = new.find_paths(lambda _, number: number in new.optimizers)
        matches, taken = {0: 0}, {0}
        pending = deque([0])
        while pending:
            parent = pending.popleft()
            namesakes = new.children[matches[parent]]
            for name, child in self.children[parent].items():
                partner = namesakes.get(name)
                if partner is None or child in matches or partner in taken:
                    continue
                if is_built or parent in old_own or not (child in old_own or partner in new_own):
                    matches[child] = partner
                    # A value is restored once. A layer is walked as often as a path leads to it.
                    if new.nodes[partner].attributes:
                        taken.add(partner)
                    pending.append(child)
        for optimizer in self.optimizers & matches.keys():
            slots = new._list_slots(matches[optimizer])
            for (variable, name), slot in self._list_slots(optimizer).items():
                if (partner := slots.get((matches.get(variable, -1), name))) is not None:
                    matches[slot] = partner
        return matches

    def _list_slots(self, optimizer: int) -> dict[tuple[int, str], int]:
        """An optimizer's slots, by the variable that each is for and its name."""
        return {
            (slot.original_variable_node_id, slot.slot_name): slot.slot_variable_node_id
            for slot in self.nodes[optimizer].slot_variables
            if 0 <= slot.slot_variable_node_id < len(self.nodes)
        }
