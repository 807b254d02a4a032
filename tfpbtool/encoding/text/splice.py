"""Editing text format in place: comments and untouched lines stay as they are."""

from collections.abc import Iterator

from google.protobuf.message import Message

from tfpbtool.encoding.delta import (
    Change,
    Pairing,
    apply_patches,
    are_same,
    find_changes,
    locate_in_map,
)
from tfpbtool.encoding.names import find_field, is_type_url
from tfpbtool.encoding.text.format import format_literal, from_text, to_text
from tfpbtool.encoding.text.layout import Beside, Layout
from tfpbtool.encoding.text.spans import Entry, Patch, read_whole
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import (
    Key,
    Scalar,
    get_content,
    get_entry_type,
    get_key,
    get_key_field,
    get_owner_type,
    get_value_field,
    is_map,
    is_repeated,
    wrap_any_value,
)


def splice_text(text: str, old: Message, new: Message, pairing: Pairing) -> str:
    """Change `text`, which holds `old`, to hold `new`."""
    if are_same(old, new):
        return text
    splicer = _TextSplicer(text, pairing)
    patches = list(splicer.splice_message(read_whole(text), old, new))
    return apply_patches(text, [*patches, *splicer.layout.resize_lists()])


class _TextSplicer:
    """Makes the patches that turn the text of one message into that of another."""

    def __init__(self, text: str, pairing: Pairing) -> None:
        self.text = text
        self.layout = Layout(text)
        self._pairing = pairing

    def splice_message(self, block: Entry, old: Message, new: Message) -> Iterator[Patch]:
        if any(is_type_url(child.name) for child in block.children):
            yield from self.layout.replace(block, format_literal(None, new))
            return
        by_field: dict[Field | None, list[Entry]] = {}
        for child in block.children:
            by_field.setdefault(find_field(new.DESCRIPTOR, child.name), []).append(child)
        for field, found in find_changes(old, new, self._pairing):
            written = by_field.get(field, [])
            values = [value for entry in written for value in entry.values]
            if is_map(field) and (moves := _find_moves(found)):
                yield from self._rekey(field, values, found, moves)
                continue
            first_place = (
                Beside((values or written)[0], False) if written else _place_of(field, block)
            )
            for change, own, index in self._locate(field, values, found):
                if change.old is None and not own:
                    beside = Beside(values[index - 1], True) if index else first_place
                    yield from self._add(field, change, new, block, beside)
                else:
                    yield from self._change(field, own, change)

    def _add(
        self, field: Field, change: Change, like: Message, block: Entry, beside: Beside
    ) -> Iterator[Patch]:
        """Add a value: as an element where its neighbour is in a `[a, b]`, or else as a field."""
        holder = wrap_any_value(like, field, change.key, change.new_value)
        neighbour = beside.neighbour
        is_listed = neighbour and (neighbour.holder or neighbour.elements is not None)
        if neighbour and is_listed and find_field(like.DESCRIPTOR, neighbour.name) == field:
            value = change.new_value
            if is_map(field):
                value = get_content(holder, field).GetEntryClass()(key=change.key, value=value)
            self.layout.add_to_list(neighbour, beside.is_after, format_literal(field, value))
        else:
            yield self.layout.insert(block, beside, to_text(holder))

    def _locate(
        self, field: Field, values: list[Entry], found: list[Change]
    ) -> Iterator[tuple[Change, list[Entry], int]]:
        """Each change with the entries that hold its old value, or the index for a new one."""
        if is_map(field):
            keys = [self._read_key(field, entry) for entry in values]
            yield from locate_in_map(keys, values, found)
        elif is_repeated(field):
            for change in found:
                yield change, [] if change.old is None else [values[change.index]], change.index
        else:
            yield found[0], values, 0

    def _rekey(
        self, field: Field, values: list[Entry], found: list[Change], moves: dict[Key, Scalar]
    ) -> Iterator[Patch]:
        """Values that only move to other keys stay on their lines, beside their comments."""
        for change, own, _ in self._locate(field, values, found):
            moved = own[-1:] if change.key in moves else []
            yield from self.layout.delete(own[: len(own) - len(moved)])
            for entry in moved:
                key = format_literal(get_key_field(field), moves[change.key])
                children = entry.children
                if written := [child for child in children if child.name == "key"]:
                    yield from self.layout.replace(written[-1], key)
                else:
                    yield self.layout.insert(
                        entry, Beside(next(iter(children), None), False), f"key: {key}\n"
                    )

    def _read_key(self, field: Field, entry: Entry) -> Key:
        written = [self.text[c.start : c.end] for c in entry.children if c.name == "key"]
        return get_key(from_text(" ".join(written), get_entry_type(field)))

    def _change(self, field: Field, own: list[Entry], change: Change) -> Iterator[Patch]:
        if change.new is None:
            yield from self.layout.delete(own)
            return
        entry = own[-1]
        if is_map(field):
            values = [child for child in entry.children if child.name == "value"]
            if not values:
                last = entry.children[-1] if entry.children else None
                value = format_literal(get_value_field(field), change.new)
                yield self.layout.insert(entry, Beside(last, True), f"value: {value}\n")
                return
            entry = values[-1]
        if change.is_inside_message:
            yield from self.splice_message(entry, *change.messages)
        else:
            yield from self.layout.replace(
                entry, format_literal(get_value_field(field), change.new)
            )


def _place_of(field: Field, block: Entry) -> Beside:
    """Where a field goes that the block lacks: after those with lower numbers."""
    for child in reversed(block.children):
        other = find_field(get_owner_type(field), child.name)
        if other and other.number < field.number:
            return Beside(child, True)
    return Beside(next(iter(block.children), None), False)


def _find_moves(found: list[Change]) -> dict[Key, Scalar]:
    """Old keys to new ones, if a map loses an entry and its other strings just shift."""
    old = {change.old: change.key for change in found if isinstance(change.old, str)}
    new = {change.new: change.key for change in found if isinstance(change.new, str)}
    is_shift = new.keys() < old.keys() and len(new) == sum(c.new is not None for c in found)
    return {old[value]: key for value, key in new.items() if key is not None} if is_shift else {}
