"""Paths such as `items[name=a].sizes[2]`: their syntax, and checking one against a type."""

import json
import re
from dataclasses import dataclass
from typing import NamedTuple

from google.protobuf import text_encoding

from tfpbtool.errors import MAX_DEPTH, Trouble, did_you_mean, explain_too_deep
from tfpbtool.message.values import parse_value
from tfpbtool.schema.pool import Descriptor, Field
from tfpbtool.schema.reflect import (
    Key,
    Value,
    get_key_field,
    get_type_name,
    get_value_field,
    is_map,
    is_repeated,
)

_QUOTED = r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'"""
_PLAIN = rf"""{_QUOTED}|[^\[\]"']"""
_SUBSCRIPT = rf"\[((?:{_PLAIN}|\[(?:{_PLAIN})*\])*)\]"  # one may hold another: [attr[T].i=1]
_STEP = re.compile(rf"\.?(\w+)|{_SUBSCRIPT}")
_ASSIGNMENT = re.compile(rf"((?:{_SUBSCRIPT}|[^=\[])*)=", re.S)


class WrittenStep(NamedTuple):
    """A field's name, or if `is_subscript`, what stands between brackets."""

    text: str
    is_subscript: bool


def parse_steps(path: str) -> list[WrittenStep]:
    """The steps of a path. `.` is the whole message, and has none."""
    found: list[WrittenStep] = []
    position = int(path == "." or path.startswith(".["))
    while position < len(path):
        match = _STEP.match(path, position)
        if not match or (found and match[1] and path[position] != "."):
            raise Trouble(
                f"bad path '{path}' at character {position + 1}",
                'A path looks like job[0].name or attr["a key"].s',
            )
        found.append(WrittenStep(match[1] or match[2], is_subscript=not match[1]))
        position = match.end()
    return found


def unquote(text: str) -> str:
    """The text without its quotes and escapes, if it is quoted."""
    if not re.fullmatch(_QUOTED, text, re.S):
        return text
    try:
        return text_encoding.CUnescape(text[1:-1]).decode()
    except ValueError as error:
        raise Trouble(f"bad escape in {text}") from error


def split_assignment(assignment: str) -> tuple[str, str]:
    """PATH and VALUE, split at the first `=` outside brackets."""
    match = _ASSIGNMENT.match(assignment)
    if not match:
        raise Trouble(f"'{assignment}' is not PATH=VALUE", "Write it like job[0].name=worker")
    return match[1], assignment[match.end() :]


def format_subscript(key: Key) -> str:
    """An index or map key as a path has it, in brackets, and in quotes if it needs them."""
    is_bare = isinstance(key, str) and re.fullmatch(r"[\w/:.-]+", key)
    return f"[{key if is_bare else json.dumps(key, ensure_ascii=False)}]"


def extend_path(path: str, field_name: str, key: Key) -> str:
    """The path that goes on into a field, and with a key, into one of its values."""
    longer = f"{path}.{field_name}".lstrip(".")
    return longer if key is None else longer + format_subscript(key)


class Every:
    """The subscript `[*]`, which picks every element."""


@dataclass(frozen=True)
class At:
    """An index or a map key."""

    key: str | int

    @property
    def index(self) -> int:
        return int(self.key)


class Where(NamedTuple):
    """A subscript that picks elements by a value.

    `[name=a]`: the elements in which `path` leads to `value`, of the type of `field`.
    """

    path: "Path"
    field: Field
    value: Value
    text: str


Pick = Every | At | Where


class PathStep(NamedTuple):
    """Into a field, and with `pick`, into some of its values. A oneof's name has no field."""

    name: str
    field: Field | None
    pick: Pick | None = None

    @property
    def is_whole(self) -> bool:
        """Whether this is a list or map as such."""
        return self.field is not None and is_repeated(self.field) and self.pick is None

    @property
    def is_map(self) -> bool:
        return self.field is not None and is_map(self.field)


class Path(NamedTuple):
    """A path: a pick among a stream's `records`, if it has one, and then hops into fields."""

    text: str
    records: Pick | None
    hops: list[PathStep]

    @property
    def depth(self) -> int:
        """How many messages deep it leads. A map's entry is one too."""
        fields = [hop.field for hop in self.hops if hop.field is not None]
        return sum(is_map(field) + bool(get_value_field(field).message_type) for field in fields)


def compile_path(text: str, descriptor: Descriptor, stream: bool = False) -> Path:
    """The path that `text` spells, in messages of this type."""
    path, steps = Path(text, None, []), parse_steps(text)
    if steps and steps[0].is_subscript:
        if not stream:
            raise Trouble(f"'{text}' starts with a record's index, but this is a single message")
        path = path._replace(records=_list_pick(steps.pop(0).text, descriptor, "the stream"))
    for step in steps:
        if step.is_subscript:
            path.hops[-1:] = [_pick(path.hops[-1] if path.hops else None, step.text, text)]
        else:
            path.hops.append(_step_into(_find_type_after(path, descriptor), step.text))
    if path.depth > MAX_DEPTH:
        raise explain_too_deep()
    return path


def _find_type_after(path: Path, root: Descriptor) -> Descriptor:
    if not path.hops:
        return root
    last = path.hops[-1]
    if last.is_whole:
        pick = "KEY" if last.is_map else "0"
        remedy = f"Pick one with {last.name}[{pick}], or all with {last.name}[*]."
        raise Trouble(f"{last.name} holds several values", remedy)
    inner = get_value_field(last.field).message_type if last.field else None
    if inner is None:
        kind = get_type_name(last.field) if last.field else "oneof"
        raise Trouble(f"{last.name} is a {kind} and has no fields, in '{path.text}'")
    return inner


def _step_into(descriptor: Descriptor, name: str) -> PathStep:
    for field in descriptor.fields:
        if name in (field.name, field.json_name):
            return PathStep(field.name, field)
    if name in descriptor.oneofs_by_name:
        return PathStep(name, None)
    raise Trouble(
        f"{descriptor.name} has no field '{name}'", did_you_mean(name, descriptor.fields_by_name)
    )


def _pick(hop: PathStep | None, subscript: str, path: str) -> PathStep:
    if hop is None or hop.field is None or not hop.is_whole:
        raise Trouble(f"[{subscript}] follows something that is no list or map, in '{path}'")
    if not is_map(hop.field):
        return PathStep(
            hop.name, hop.field, _list_pick(subscript, hop.field.message_type, hop.name)
        )
    if subscript == "*":
        return PathStep(hop.name, hop.field, Every())
    key = parse_value(get_key_field(hop.field), unquote(subscript))
    assert isinstance(key, str | int)  # as every map's keys are
    return PathStep(hop.name, hop.field, At(key))


def _list_pick(subscript: str, element: Descriptor | None, name: str) -> Pick:
    if subscript == "*":
        return Every()
    if re.fullmatch(r"\s*-?[0-9]{1,20}\s*", subscript):
        return At(int(subscript))
    if element is None or "=" not in subscript:
        ways = "an index, *, or FIELD=VALUE" if element else "an index or *"
        raise Trouble(f"[{subscript}] cannot pick from {name}, a list", f"Use {ways}.")
    key, value = split_assignment(subscript)
    path = compile_path(key.strip(), element)
    if not path.hops or path.hops[-1].field is None or path.hops[-1].is_whole:
        raise Trouble(f"[{subscript}] must compare one value")
    wanted = parse_value(get_value_field(path.hops[-1].field), unquote(value))
    return Where(path, get_value_field(path.hops[-1].field), wanted, subscript)
