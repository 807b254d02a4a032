"""A file that holds its clusters among other things."""

import re
from collections.abc import Iterable
from importlib import import_module

from tfpbtool.encoding.json.literal import BadSyntax
from tfpbtool.errors import OverLimit, Position, Trouble, Unreadable, listing
from tfpbtool.kinds.cluster.forms.lines import Lines
from tfpbtool.kinds.cluster.forms.syntax.choice import FileSyntax
from tfpbtool.kinds.cluster.forms.syntax.definition import (
    Definition,
    Found,
    Mistake,
    Misuse,
    NotJudged,
    Role,
)
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced


class Container:
    """A script, manifest or program that holds clusters among other things.

    `found` has each place in `text` that defines a cluster or may, in order, and `misuses`
    what is wrong with how the file hands them on.
    """

    def __init__(self, syntax: FileSyntax, text: str) -> None:
        self.syntax = syntax
        self.text = text
        self.lines = Lines(text)
        # Each syntax has its own parser, which is loaded only for a file that needs it.
        reader = import_module(f"{__package__}.syntax.{syntax.value}")
        try:
            noted = list(reader.find_definitions(Traced.of_file(text)))
        except RecursionError as error:
            raise OverLimit("it nests too deeply to be read") from error
        self.found = _keep_each_once(each for each in noted if not isinstance(each, Misuse))
        self.misuses = [each for each in noted if isinstance(each, Misuse)]

    @property
    def why_none(self) -> str:
        """Why nothing at all was found."""
        if re.search(r"""kind"?: *["']?TFJob""", self.text):
            return "it defines no cluster, since the operator of a TFJob writes TF_CONFIG"
        return "no definition of a cluster was found in it"

    def list_code(self) -> list[Traced]:
        """The file's text, or of a notebook its cells of code, without comments and docstrings."""
        source = Traced.of_file(self.text)
        if self.syntax is not FileSyntax.NOTEBOOK:
            return [source.drop_prose()]
        from tfpbtool.kinds.cluster.forms.syntax.notebook import read_code_cells

        try:
            return [cell.drop_prose() for cell in read_code_cells(source)]
        except BadSyntax:  # which is among `found`
            return []

    def find_line(self, found: Found) -> int:
        return self.lines.number_at(found.offset)

    def choose(self, line: int | None) -> int:
        """Which of `found` is on a line, or else is the last definition."""
        candidates = [n for n, each in enumerate(self.found) if not isinstance(each, NotJudged)]
        if line is not None:
            return self._on_line(line)
        if not self.found:
            raise Trouble(self.why_none)
        return candidates[-1] if candidates else len(self.found) - 1

    def _on_line(self, line: int) -> int:
        starts = [self.find_line(each) for each in self.found]
        if line in starts:
            return starts.index(line)
        for number, each in enumerate(self.found):
            if isinstance(each, Definition):
                first, last = (
                    each.text.find_offset(0),
                    each.text.find_offset(len(each.text.text) - 1),
                )
                if self.lines.number_at(first) <= line <= self.lines.number_at(last):
                    return number
        remedy = f"Choose from: {listing(starts)}." if starts else ""
        raise Trouble(f"there is no definition on line {line}", remedy)

    def get_definition(self, number: int) -> Definition:
        """One of `found`, which must be readable."""
        found = self.found[number]
        if isinstance(found, Mistake):
            raise Unreadable(found.fault, position=self.lines.find_position(found.fault_offset))
        if isinstance(found, NotJudged):
            position = Position(self.find_line(found))
            raise Trouble(f"no cluster can be read: {found.reason}", position=position)
        if not isinstance(found.literal.value, dict):
            raise Unreadable("the value is not an object", position=Position(self.find_line(found)))
        return found


def _keep_each_once(found: Iterable[Found]) -> list[Found]:
    """A value that is written once is one definition, however often a name hands it on."""
    firsts: dict[object, Found] = {}
    for each in found:
        if isinstance(each, Definition):
            is_right_use = each.role is not Role.NOT_DUMPED
            firsts.setdefault((each.text.find_offset(0), each.text.text, is_right_use), each)
        else:
            firsts.setdefault(each, each)
    return list(firsts.values())
