"""Carrying the changes between two messages over to a third, which holds more than they do."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence

from google.protobuf.message import Message

from tfpbtool.encoding.delta import Change, align, find_changes, make_key
from tfpbtool.message.query import Slot
from tfpbtool.schema.reflect import copy_message, get_name, is_map, is_repeated, put


def transplant(target: Message, old: Message, new: Message) -> None:
    """Make in `target` the changes that lead from `old` to `new`.

    `target` is `old` plus what text cannot show, such as unknown fields, and it keeps that.
    """
    for field, found in find_changes(old, new):
        if field.message_type and is_repeated(field) and not is_map(field):
            lists = (getattr(message, field.name) for message in (target, old, new))
            elements = transplant_list(*lists)
            target.ClearField(field.name)
            getattr(target, field.name).extend(elements)
            continue
        for change in reversed(found):
            _apply(Slot(target, field, change.key), change)


def _apply(slot: Slot, change: Change) -> None:
    target, field, key = slot
    held = getattr(target, field.name)
    if change.is_inside_message:
        transplant(slot.value, *change.messages)
    elif change.new is None and key is None:
        target.ClearField(field.name)
    elif change.new is None:
        del held[key]
    elif change.old is None and is_repeated(field) and not is_map(field):
        held.insert(key, change.new)
    else:
        put(target, field, key, change.new_value)


def transplant_list(
    targets: Sequence[Message], old: Sequence[Message], new: Sequence[Message]
) -> list[Message]:
    """`new`, in which each element has what its forerunner in `targets` held, wherever it moved."""
    elements = list(new)
    for j, i in _find_forerunners(old, new).items():
        elements[j] = copy_message(targets[i])
        transplant(elements[j], old[i], new[j])
    return elements


def _find_forerunners(old: Sequence[Message], new: Sequence[Message]) -> dict[int, int]:
    """The old index of each new element that has one: an equal one, a namesake, or a neighbour."""
    neighbours = {j: i for i, j in align(old, new) if i is not None and j is not None}
    found = {j: i for j, i in neighbours.items() if make_key(old[i]) == make_key(new[j])}

    def match_rest(key: Callable[[Message], Hashable]) -> None:
        free: dict[Hashable, deque[int]] = defaultdict(deque)
        for i in sorted({*range(len(old))} - {*found.values()}):
            free[key(old[i])].append(i)
        for j, element in enumerate(new):
            if j not in found and key(element) != "" and free[key(element)]:
                found[j] = free[key(element)].popleft()

    match_rest(make_key)
    match_rest(get_name)
    taken = set(found.values())
    return {j: i for j, i in neighbours.items() if i not in taken} | found
