"""JSON and Python literals as plain values, remembering keys that appear twice."""

import json
import re
import warnings
from collections import Counter
from typing import Any, TypeAlias

from tfpbtool.encoding.charset import find_position
from tfpbtool.encoding.text.spans import check_depth
from tfpbtool.errors import Unreadable

# What JSON or a Python literal holds. Its shape is the file's, so only a look at it can tell.
Json: TypeAlias = Any


class Object(dict[Json, Json]):
    """A dict in which the last of a repeated key counts, as in JSON and Python."""

    repeated: list[Json] = []  # noqa: RUF012 (never changed, only replaced)


def _make_object(pairs: list[tuple[Json, Json]]) -> Object:
    made = Object(pairs)
    if len(made) != len(pairs):
        counts = Counter(key for key, _ in pairs)
        made.repeated = [key for key, count in counts.items() if count > 1]
    return made


class BadSyntax(Unreadable):
    """A mistake at the index `character` of a text."""

    def __init__(self, text: str, offset: int, fault: str) -> None:
        super().__init__(fault, position=find_position(text, offset))
        self.character = offset


def from_json(text: str) -> Json:
    """The value of a JSON text."""
    check_depth(text, "{[", "}]")
    try:
        parse_int = _parse_signed_integer if re.search(r"-0(?![\w.])", text) else int
        return json.loads(text, object_pairs_hook=_make_object, parse_int=parse_int)
    except json.JSONDecodeError as error:
        cut_off = not text[error.pos :].strip() or error.msg.startswith("Unterminated")
        fault = error.msg.removesuffix(" at").removesuffix(" starting")
        fault = "the JSON is cut off" if cut_off else f"bad JSON: {fault[0].lower()}{fault[1:]}"
        raise BadSyntax(text, error.pos, fault) from error
    except ValueError as error:
        raise BadSyntax(text, 0, "a number has too many digits") from error


def _parse_signed_integer(digits: str) -> int | float:
    """Keep the sign of `-0`, which an int would lose and a float field can hold."""
    return -0.0 if digits == "-0" else int(digits)


def from_python(text: str) -> Json:
    """The value of a Python literal that JSON could hold too. Nothing is executed."""
    import ast

    def value(node: ast.expr) -> Json:
        if isinstance(node, ast.Dict):
            keys = [ast.literal_eval(key) for key in node.keys]  # type: ignore[arg-type]
            json.dumps(dict.fromkeys(keys))  # raises for keys that JSON cannot hold
            return _make_object(list(zip(keys, map(value, node.values), strict=True)))
        if isinstance(node, ast.List | ast.Tuple):
            return [value(element) for element in node.elts]
        constant = ast.literal_eval(node)
        json.dumps(constant)  # sets, bytes and the like have no place in a configuration
        return constant

    check_depth(text, "{[(", "}])")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about escapes that Python does not know
            return value(ast.parse(f"({text}\n)", mode="eval").body)
    except SyntaxError as error:
        lines = text.split("\n")[: (error.lineno or 1) - 1]
        offset = sum(len(line) + 1 for line in lines) + (error.offset or 1) - (1 if lines else 2)
        raise BadSyntax(text, min(max(offset, 0), len(text)), error.msg) from error
    except (ValueError, TypeError, RecursionError, MemoryError) as error:
        raise BadSyntax(text, 0, "not a literal of strings, numbers, lists and dicts") from error
