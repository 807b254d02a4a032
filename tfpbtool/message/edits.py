"""Setting, appending and clearing by path, in a file's messages, which come one at a time."""

from collections.abc import Callable, Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.encoding.delta import Pairing
from tfpbtool.encoding.text.spans import check_depth
from tfpbtool.errors import NotFound, Refused, warn
from tfpbtool.message.path import At, Path, PathStep, Where, compile_path
from tfpbtool.message.query import (
    Indexes,
    MissingKey,
    Slot,
    explain_out_of_range,
    find_slots,
    is_chosen,
)
from tfpbtool.message.values import parse_all, parse_message, parse_value
from tfpbtool.schema.pool import Descriptor, Field
from tfpbtool.schema.reflect import (
    Key,
    get_default,
    get_key,
    get_value,
    get_value_field,
    is_map,
    put,
)


class FileLayout(NamedTuple):
    """What an edit must know of a file. `count_records` is asked only if need be."""

    descriptor: Descriptor
    is_stream: bool = False
    count_records: Callable[[], int] = lambda: 1


class EditTarget:
    """A path, and whether it has led anywhere so far. It must leave room for nested `values`."""

    def __init__(self, layout: FileLayout, path_text: str, *values: str) -> None:
        self._layout = layout
        self.path: Path = compile_path(path_text, layout.descriptor, layout.is_stream)
        last = self.path.hops[-1].field if self.path.hops else None
        for value in values if last and last.message_type else ():
            check_depth(value, "{<", "}>", self.path.depth - value.lstrip().startswith(("{", "[")))
        self._is_reached = False
        self._is_found = False
        self._miss: NotFound | None = None

    def picks(self, position: int, message: Message) -> bool:
        """Whether the path is about this record."""
        pick = self.path.records
        if isinstance(pick, At):
            is_picked = position == pick.index + (
                self._layout.count_records() if pick.index < 0 else 0
            )
        else:
            is_picked = is_chosen(message, self.path, self._layout.is_stream)
        self._is_reached |= is_picked
        return is_picked

    def find_slots(
        self, message: Message, create: bool, indexes: Indexes | None = None
    ) -> list[Slot]:
        """The places in a picked record. Where there are none, `require_found` may tell why."""
        try:
            found = list(find_slots(message, self.path.hops, create, indexes))
        except NotFound as miss:
            self._miss = self._miss or miss
            return []
        self._is_found = True
        return found

    def require_found(self) -> None:
        """Raise NotFound if the path has led nowhere in any record."""
        pick = self.path.records
        if not self._is_reached and isinstance(pick, At):
            raise explain_out_of_range(pick.index, self._layout.count_records(), "the stream")
        if not self._is_reached:
            raise NotFound(f"no record has {self.path.text}", "Name one by its index, as in [0].")
        if self._miss and not self._is_found:
            raise self._miss

    @property
    def lead(self) -> list[object]:
        """The path up to the value of its first `[field=value]`."""
        steps: list[object] = []
        for hop in self.path.hops:
            if isinstance(hop.pick, Where):
                return [*steps, hop.name, hop.pick.path.text]
            steps.append((hop.name, hop.pick))
        return steps


class EditResult(Enum):
    """What an operation did with one message."""

    UNTOUCHED = auto()
    TOUCHED = auto()
    REMOVED = auto()


class Operation:
    """An edit of a file's one message, or of each of its records in turn. This one does nothing."""

    def __init__(self, layout: FileLayout) -> None:
        self._layout = layout

    def list_paths(self) -> list[Sequence[PathStep]]:
        """The hops to all that it reads or changes. An empty route is the whole message."""
        return []

    def apply(self, position: int, message: Message, pairing: Pairing) -> EditResult:
        """Change the message at this position in the file, and tell `pairing` of removals."""
        return EditResult.UNTOUCHED

    def finish(self) -> Sequence[Message]:
        """The records to add after the last. Raises if a path has led nowhere."""
        return []


def find_picked_lists(paths: Iterable[Sequence[PathStep]]) -> set[Field]:
    """Give the lists in which the paths pick elements. An edit by those paths moves none."""
    picking = (step for path in paths for step in path if step.pick and not step.is_map)
    return {step.field for step in picking if step.field}


class Assign(Operation):
    """Sets what each path names. With `grow`, the index just past a list's end adds to it."""

    def __init__(
        self, layout: FileLayout, assignments: Iterable[tuple[str, str]], grow: bool = False
    ) -> None:
        super().__init__(layout)
        self._assignments = [
            (EditTarget(layout, path, value), value) for path, value in assignments
        ]
        self._grow = grow
        for target, _ in self._assignments:
            if target.path.hops and target.path.hops[-1].field is None:
                name = target.path.hops[-1].name
                raise Refused(f"{name} is a oneof", "Set one of its fields by name.")

    def list_paths(self) -> list[Sequence[PathStep]]:
        return [target.path.hops for target, _ in self._assignments]

    def apply(self, position: int, message: Message, pairing: Pairing) -> EditResult:
        fate = EditResult.UNTOUCHED
        indexes: Indexes = {}
        lead = None
        for target, value in self._assignments:
            if not target.picks(position, message):
                continue
            if target.lead != lead:
                indexes, lead = {}, target.lead
            self._assign(message, target, value, indexes)
            fate = EditResult.TOUCHED
        return fate

    def _assign(self, message: Message, target: EditTarget, value: str, indexes: Indexes) -> None:
        if not target.path.hops:
            message.CopyFrom(parse_message(self._layout.descriptor, value))
            return
        if self._grow:
            _grow(message, target.path)
        for slot in target.find_slots(message, create=True, indexes=indexes):
            if slot.is_whole:
                new = parse_all(slot.field, value)
                slot.parent.ClearField(slot.field.name)
                slot.value.MergeFrom(new)
            else:
                put(
                    slot.parent,
                    slot.field,
                    slot.key,
                    parse_value(get_value_field(slot.field), value),
                )

    def finish(self) -> Sequence[Message]:
        for target, _ in self._assignments:
            target.require_found()
        return []


def _grow(message: Message, path: Path) -> None:
    for depth, hop in enumerate(path.hops):
        if isinstance(hop.pick, At) and hop.field and not is_map(hop.field):
            whole = [*path.hops[:depth], hop._replace(pick=None)]
            for slot in find_slots(message, whole, create=True):
                if hop.pick.key == len(slot.value):
                    slot.value.append(get_default(slot.field))


class Append(Operation):
    """Adds values to a list or map, or records to a stream."""

    def __init__(self, layout: FileLayout, path_text: str, values: Sequence[str]) -> None:
        super().__init__(layout)
        self._target = EditTarget(layout, path_text, *values)
        self._values = values
        path = self._target.path
        self._adds_records = layout.is_stream and not path.hops and not path.records
        if not self._adds_records and not (path.hops and path.hops[-1].is_whole):
            raise Refused(f"'{path_text}' is not a list", "Use `set` for a single value.")

    def list_paths(self) -> list[Sequence[PathStep]]:
        if self._adds_records:
            return []
        *hops, last = self._target.path.hops
        past_the_end = At(2**31)
        return [[*hops, last if last.is_map else last._replace(pick=past_the_end)]]

    def apply(self, position: int, message: Message, pairing: Pairing) -> EditResult:
        if self._adds_records or not self._target.picks(position, message):
            return EditResult.UNTOUCHED
        for slot in self._target.find_slots(message, create=True):
            for new in (parse_value(slot.field, value) for value in self._values):
                if isinstance(new, Message) and is_map(slot.field):
                    put(slot.parent, slot.field, get_key(new), get_value(new))
                else:
                    slot.value.append(new)
        return EditResult.TOUCHED

    def finish(self) -> Sequence[Message]:
        if self._adds_records:
            return [parse_message(self._layout.descriptor, value) for value in self._values]
        self._target.require_found()
        return []


class Unset(Operation):
    """Removes what the paths name. All are followed first, so indices mean what they did."""

    def __init__(self, layout: FileLayout, path_texts: Iterable[str]) -> None:
        super().__init__(layout)
        self._targets = [EditTarget(layout, text) for text in path_texts]

    def list_paths(self) -> list[Sequence[PathStep]]:
        return [target.path.hops for target in self._targets]

    def apply(self, position: int, message: Message, pairing: Pairing) -> EditResult:
        targets = [target for target in self._targets if target.picks(position, message)]
        if not targets:
            return EditResult.UNTOUCHED
        doomed = _find_slots(message, [target for target in targets if target.path.hops])
        if not all(target.path.hops for target in targets):
            message.Clear()
            return EditResult.REMOVED if self._layout.is_stream else EditResult.TOUCHED
        for slot in sorted(doomed, key=_make_removal_key):
            if isinstance(slot.key, int) and not is_map(slot.field):
                pairing.note_removal(slot.parent, slot.field, slot.key)
            if slot.key is not None:
                del getattr(slot.parent, slot.field.name)[slot.key]
            elif slot.exists:
                slot.parent.ClearField(slot.field.name)
        return EditResult.TOUCHED

    def finish(self) -> Sequence[Message]:
        for target in self._targets:
            try:
                target.require_found()
            except NotFound as error:
                names_oneof = target.path.hops and target.path.hops[-1].field is None
                if not (isinstance(error, MissingKey) or names_oneof):
                    raise
                warn(f"{error.cause}, so there is nothing to unset. {error.remedy}".strip())
        return []


def _find_slots(message: Message, targets: Sequence[EditTarget]) -> list[Slot]:
    """Find each slot that the targets name, once."""
    places: dict[tuple[int, int, Key], Slot] = {}
    indexes: dict[str, Indexes] = {}
    for target in targets:
        for slot in target.find_slots(message, False, indexes.setdefault(repr(target.lead), {})):
            places[id(slot.parent), slot.field.number, slot.key] = slot
    return list(places.values())


def _make_removal_key(slot: Slot) -> tuple[bool, int]:
    if isinstance(slot.key, int) and not is_map(slot.field):
        return False, -slot.key
    return slot.key is None, 0
