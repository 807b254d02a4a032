"""Files of `NAME=value` lines. Unlike in a script, a value without quotes is taken as it is."""

import re
from collections.abc import Iterator
from functools import partial

from tfpbtool.encoding.json.literal import BadSyntax
from tfpbtool.kinds.cluster.forms.syntax.definition import (
    Found,
    Mistake,
    NotJudged,
    define_variable,
)
from tfpbtool.kinds.cluster.forms.syntax.traced import VERBATIM, Traced
from tfpbtool.kinds.cluster.forms.syntax.words import Variables, read_word

_ASSIGNMENT = re.compile(r"^[ \t]*(export[ \t]+|\$env:)?(\w+)[ \t]*=[ \t]*", re.M)
_UP_TO_COMMENT = re.compile(r'(?:"(?:[^"\\\n]|\\.)*"|[^\s#]#*|[ \t]+(?=[^\s#]))*')


def find_definitions(source: Traced) -> Iterator[Found]:
    source = source.mark_unknown()
    variables = Variables(source)
    assignments = list(_ASSIGNMENT.finditer(source.text))
    for line in assignments:
        line_end = source.text.find("\n", line.end()) % (len(source.text) + 1)
        variables.bind(line[2], line_end, partial(_read_value, variables, line.end()))
    for line in assignments:
        if line[2] == "TF_CONFIG":
            yield _read_definition(variables, line)


def _read_definition(variables: Variables, line: re.Match[str]) -> Found:
    source = variables.source
    offset = source.find_offset(line.start(2))
    if line[1] == "$env:" and not source.text.startswith("'", line.end()):
        return NotJudged(offset, "in PowerShell, only a value in single quotes is read")
    try:
        return define_variable(offset, _read_value(variables, line.end()))
    except BadSyntax as error:
        return Mistake(offset, source.find_offset(error.character), error.fault)


def _read_value(variables: Variables, start: int) -> Traced:
    source = variables.source
    if source.text.startswith(("'", '"'), start):
        return read_word(variables, start).value
    match = _UP_TO_COMMENT.match(source.text, start)
    end = match.end() if match else start
    pieces = []
    for dollar in re.compile(r"\$").finditer(source.text, start, end):
        expansion = variables.expand(dollar.start(), VERBATIM)
        if expansion and start <= expansion.start and expansion.end <= end:
            pieces += [source.make_piece(start, expansion.start), expansion]
            start = expansion.end
    return Traced(source, [*pieces, source.make_piece(start, end)])
