"""A JSON or Python literal, inside what people put around it: a string, or `ClusterSpec(...)`."""

import json
import re
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import NamedTuple

from tfpbtool.encoding.json.literal import BadSyntax, Json, from_json, from_python

_CALL = r"(?s)\s*[\w.]*ClusterSpec\(\s*(?:cluster\s*=\s*)?(\{.*\})[\s,]*\)\s*"

_MAX_WRAPPERS = 4  # people use one or two, and each costs a parse


class Wrapper(NamedTuple):
    """The text is `before`, then `quote(inner)`, then `after`."""

    before: str
    inner: str
    after: str
    quote: Callable[[str], str] = str

    def wrap(self, inner: str) -> str:
        return self.before + self.quote(inner) + self.after


def unwrap(text: str) -> Wrapper | None:
    """The outermost wrapper of `text`, if it has one."""
    stripped = text.strip()
    if stripped.startswith("{"):
        return None
    if stripped.startswith('"') and isinstance(inner := from_json(text), str):
        before, after = text.split(stripped)
        return Wrapper(before, inner, after, partial(json.dumps, ensure_ascii=text.isascii()))
    if call := re.fullmatch(_CALL, text):
        return Wrapper(text[: call.start(1)], call[1], text[call.end(1) :])
    return None


class Syntax(Enum):
    """The language in which a literal is written."""

    JSON = "json"
    PYTHON = "python"


class WrappedLiteral(NamedTuple):
    """The `value` that `text` spells, and the `wrappers` around it, outermost first."""

    wrappers: list[Wrapper]
    text: str
    syntax: Syntax
    value: Json

    @property
    def is_plain_json(self) -> bool:
        return self.syntax is Syntax.JSON and not self.wrappers

    def replace_value(self, value: Json) -> str:
        """The text and its wrappers with another value, changed as little as possible."""
        from tfpbtool.encoding.json.literal_splice import splice_literal

        text = splice_literal(self.text, self.value, value, self.syntax is Syntax.PYTHON)
        for wrapper in reversed(self.wrappers):
            text = wrapper.wrap(text)
        return text

    def find_outer_index(self, index: int) -> int:
        """Where a character of `text` is among the wrappers. In a string, that is its start."""
        for wrapper in reversed(self.wrappers):
            if wrapper.quote is not str:
                index = 0
            index += len(wrapper.before)
        return index


def read_literal(whole: str) -> WrappedLiteral:
    """The literal that a text is. An error's position counts in the whole text."""
    text = whole
    wrappers: list[Wrapper] = []
    try:
        while len(wrappers) < _MAX_WRAPPERS and (wrapper := unwrap(text)):
            wrappers.append(wrapper)
            text = wrapper.inner
        return WrappedLiteral(wrappers, text, *_parse(text))
    except BadSyntax as error:
        start = max(whole.find(text), sum(len(wrapper.before) for wrapper in wrappers))
        raise BadSyntax(whole, start + error.character, error.fault) from error


def _parse(text: str) -> tuple[Syntax, Json]:
    try:
        return Syntax.JSON, from_json(text)
    except BadSyntax as json_error:
        try:
            return Syntax.PYTHON, from_python(text)
        except BadSyntax:
            if re.match(r"\s*\{\s*'", text):  # it was meant as Python
                raise
            raise json_error from None
