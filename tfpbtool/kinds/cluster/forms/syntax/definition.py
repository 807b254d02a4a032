"""One place where a file defines a cluster."""

import json
import re
from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from tfpbtool.encoding.json.literal import BadSyntax, from_json, from_python
from tfpbtool.kinds.cluster.cluster import (
    find_first_unknown,
    find_unknowns,
    has_unknown,
    is_any_number,
    mark_unknown_values,
)
from tfpbtool.kinds.cluster.forms.literal import Syntax, WrappedLiteral, read_literal
from tfpbtool.kinds.cluster.forms.shapes import is_judgeable
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced

_STRING_OR_WORD = r"""(?s)"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|[^\s"'{}\[\],:]+"""


class Role(Enum):
    """What the text of a definition is."""

    VARIABLE = auto()  # what TF_CONFIG will hold
    DUMPED = auto()  # a Python value that json.dumps puts in TF_CONFIG
    NOT_DUMPED = auto()  # a Python value that goes into TF_CONFIG some other way
    VALUE = auto()  # any other Python value


class NotJudged(NamedTuple):
    """A place that may define a cluster, at `offset` in the file, and why it cannot be read."""

    offset: int
    reason: str


class Mistake(NamedTuple):
    """A definition that does not parse, with its fault at `fault_offset`."""

    offset: int
    fault_offset: int
    fault: str
    content: str = ""  # what the variable gets, if the statement itself is accepted
    fix: str = ""  # where the rule's own says too little

    @property
    def has_lost_quotes(self) -> bool:
        """Whether the content looks like JSON whose double quotes a shell took off."""
        return re.match(r"\s*\{\s*(\w|$)|\s*\w+:", self.content) is not None


class Misuse(NamedTuple):
    """A fault in how a file hands TF_CONFIG on, which breaks the rule `code` whatever the value.

    One that something outside the file could mend is not sure, and is only a warning.
    """

    offset: int
    code: str
    fault: str
    is_sure: bool = True


class ServerCall(NamedTuple):
    """A call that starts a Server. An argument is None if left out, and a mark if unknown."""

    offset: int
    job: str | None
    index: int | str | None  # type: ignore[assignment]


class Stage(Enum):
    """When the process that gets a definition runs, compared with the job."""

    DURING = auto()
    BEFORE = auto()  # an init container
    ENDED = auto()


@dataclass(frozen=True)
class Definition:
    """A cluster that can be read. Its statement starts at `offset`, and `text` spells `literal`."""

    offset: int
    role: Role
    text: Traced
    literal: WrappedLiteral
    strategy: str | None = None  # which the same file builds from it
    servers: tuple[ServerCall, ...] = ()  # which the same file starts in it
    stage: Stage = Stage.DURING

    @cached_property
    def unknowns(self) -> list[str]:
        return find_unknowns(self.text.text)


Found = Definition | Mistake | NotJudged
# All that the reader of a syntax reports.
Noted = Found | Misuse

CHANGED_BEFORE_USE = "the value may be changed before it is used"
# A shell assignment that makes a new TF_CONFIG of the old one, by substitution or through a filter.
REWRITING = r"\bTF_CONFIG=.*(\$\{TF_CONFIG[/%#]|\$\{?TF_CONFIG\b.*\||<<< *\"?\$\{?TF_CONFIG\b)"


def set_rewritten_aside(noted: list[Noted], source: Traced) -> list[Noted]:
    """Take the last value before each rewriting in a script as a template, and do not judge it."""
    noted = sorted(noted, key=lambda each: each.offset)
    for rewriting in re.finditer(REWRITING, source.text):
        offset = source.find_offset(rewriting.start())
        last = bisect_left(noted, offset, key=lambda each: each.offset) - 1
        while last >= 0 and isinstance(noted[last], Misuse):
            last -= 1
        if last >= 0 and isinstance(noted[last], Definition | Mistake):
            noted[last] = NotJudged(noted[last].offset, CHANGED_BEFORE_USE)
    return noted


def define_variable(offset: int, content: Traced) -> Found:
    """The definition that puts this content in TF_CONFIG."""
    if not content.text.strip():
        return NotJudged(offset, "TF_CONFIG is set to nothing")
    text = content
    if has_unknown(content.text):
        text = content.decode(_STRING_OR_WORD, _quote_if_unknown, is_computed=True)
        if text.text.lstrip().startswith('"⟪'):
            return _report_only_at_run_time(offset, text)
    try:
        literal = read_literal(text.text)
    except BadSyntax as error:
        if _could_be_mended_by_unknown(text.text):
            return _report_only_at_run_time(offset, text)
        index = min(error.character, len(text.text.rstrip()) - 1)
        return Mistake(offset, text.find_offset(index), error.fault, content.text)
    return _keep_if_judgeable(Definition(offset, Role.VARIABLE, text, literal))


def define_python_value(offset: int, role: Role, text: Traced) -> Found:
    """The definition that a Python literal is."""
    try:
        literal = WrappedLiteral([], text.text, Syntax.PYTHON, from_python(text.text))
    except BadSyntax:
        return NotJudged(offset, "the value is not a literal that JSON could hold")
    return _keep_if_judgeable(Definition(offset, role, text, literal))


def _quote_if_unknown(token: str) -> str:
    """An unknown value outside quotes becomes a string, so that the rest can be parsed."""
    if token[0] in "\"'" or not has_unknown(token):
        return token
    return json.dumps(mark_unknown_values(token), ensure_ascii=False)


def _could_be_mended_by_unknown(text: str) -> bool:
    """Whether the JSON is right as far as a value that could bring its own punctuation."""
    if not is_any_number(text):
        return False
    try:
        from_json(text)
    except BadSyntax as error:
        return error.character + 1 >= (find_first_unknown(text) or 0)
    return True


def _keep_if_judgeable(definition: Definition) -> Found:
    if definition.unknowns and not is_judgeable(definition.literal.value):
        return _report_only_at_run_time(definition.offset, definition.text)
    return definition


def _report_only_at_run_time(offset: int, text: Traced) -> NotJudged:
    first, *others = find_unknowns(text.text)
    source = first if len(first) <= 60 else first[:59] + "…"
    more = " and more" if others else ""
    return NotJudged(offset, f"only the run will know its jobs, which need {source}{more}")
