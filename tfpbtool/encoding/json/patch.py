"""Carrying a change of a message over to the JSON value that it was read from."""

from google.protobuf.message import Message

from tfpbtool.encoding.delta import Change, Pairing, changes
from tfpbtool.encoding.extensions import holding_only
from tfpbtool.encoding.json.literal import Json
from tfpbtool.encoding.json.mapping import readable_value
from tfpbtool.encoding.json.printing import key_text, name_of
from tfpbtool.encoding.json.well_known import has_own_form
from tfpbtool.schema.pool import Field
from tfpbtool.schema.reflect import is_map, is_repeated


class Patcher:
    """Makes new JSON values in which all that did not change keeps its own spelling."""

    def __init__(self, camel_case: bool, pairing: Pairing) -> None:
        self._pairing = pairing
        self.camel_case = camel_case

    def message(self, value: Json, old: Message, new: Message) -> Json:
        if has_own_form(new.DESCRIPTOR) or not isinstance(value, dict):
            return readable_value(new, self.camel_case)
        value = dict(value)
        for field, found in changes(old, new, self._pairing):
            usual = name_of(field, self.camel_case)
            spellings = (name_of(field, camel_case=False), name_of(field, camel_case=True))
            name = next((spelling for spelling in spellings if spelling in value), usual)
            if is_map(field):
                value[name] = self._map(dict(value.get(name) or {}), field, found, new)
            elif is_repeated(field):
                value[name] = self._list(value.get(name) or [], field, found, new)
            else:
                value[name] = self._value(value.get(name), field, found[0], new)
            is_gone = not value[name] if is_repeated(field) else found[0].new is None
            if is_gone:
                del value[name]
        return value

    def _map(self, value: dict[str, Json], field: Field, found: list[Change], new: Message) -> Json:
        for change in found:
            key = key_text(change.key)
            value[key] = self._value(value.get(key), field, change, new)
            if change.new is None:
                del value[key]
        return value

    def _list(self, value: list[Json], field: Field, found: list[Change], new: Message) -> Json:
        items: list[Json] = []
        done = 0
        for change in found:
            items += value[done : change.index]
            done = change.index + (change.old is not None)
            old = None if change.old is None else value[change.index]
            if change.new is not None:
                items.append(self._value(old, field, change, new))
        return items + value[done:]

    def _value(self, value: Json, field: Field, change: Change, new: Message) -> Json:
        if change.new is None:
            return None
        if change.is_inside_message:
            return self.message(value, *change.messages)
        holder = holding_only(new, field, change.key, change.new)
        (fresh,) = readable_value(holder, self.camel_case).values()
        if is_map(field):
            return next(iter(fresh.values()))
        return fresh[0] if is_repeated(field) else fresh
