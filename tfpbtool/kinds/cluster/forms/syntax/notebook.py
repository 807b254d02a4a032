"""Jupyter notebooks: the code cells as one program, and the magics that set TF_CONFIG."""

import ast
import json
import re
from collections import defaultdict
from collections.abc import Iterator

from tfpbtool.encoding.json.literal import BadSyntax, from_json
from tfpbtool.kinds.cluster.forms.spots import find_literal_spots
from tfpbtool.kinds.cluster.forms.syntax import python
from tfpbtool.kinds.cluster.forms.syntax.definition import Noted, NotJudged, define_variable
from tfpbtool.kinds.cluster.forms.syntax.traced import Quoting, Traced, TracedPiece

_JSON_ESCAPE = r"\\u[dD][89abAB]..\\u....|\\u....|\\."
_IN_JSON = Quoting(lambda text: json.dumps(text, ensure_ascii=False)[1:-1])
_MAGIC = r"(?m)^[ \t]*(?:\w+ = )?(?:![^=]|%[%a-z])(?:.*\\\n)*.*"
_MENTION = r"""TF_CONFIG|ClusterSpec|["']cluster["']"""
_SHELL_CELL = r"\s*%%(bash|sh|script (ba)?sh|(write)?file .*\.sh)\b.*\n"
_FILE_CELL = r"\s*%%(write)?file "
_ENV_MAGIC = r"(?m)^[ \t]*%(?:set_)?env +(TF_CONFIG) *[= ] *(.*)"
_INTERPOLATION = r"\$\w+|\{\w+\}"


def find_definitions(source: Traced) -> Iterator[Noted]:
    try:
        cells = list(read_code_cells(source))
    except BadSyntax as error:
        yield NotJudged(source.find_offset(error.character), "it does not parse as a notebook")
        return
    found: list[Noted] = []
    program: list[TracedPiece] = []
    for cell in cells:
        if header := re.match(_SHELL_CELL, cell.text):
            found += _find_in_script(cell.cut_part(header.end(), len(cell.text)))
            program.append(TracedPiece("magic()\n", 0, 0, is_computed=True))
            continue
        found += _find_in_magics(cell)
        code = cell.decode(_MAGIC, _as_python, is_computed=True)
        try:
            ast.parse(code.text)
        except (SyntaxError, ValueError) as error:
            if re.search(_MENTION, code.text):
                found.append(python.describe_rejection(code, error))
            continue
        if re.match(_FILE_CELL, cell.text):  # a program of its own
            found += python.find_definitions(code)
            continue
        program.append(TracedPiece(code.text, 0, 0, is_computed=True, binding=code))
        program.append(TracedPiece("\n", 0, 0, is_computed=True))
    if program:
        found += python.find_definitions(Traced(source, program))
    yield from sorted(found, key=lambda each: each.offset)


def _as_python(magic: str) -> str:
    """A statement that can stand in a magic's place, and binds the name that it binds."""
    return re.split("[!%]", magic)[0] + "magic()"


def read_code_cells(source: Traced) -> Iterator[Traced]:
    from_json(source.text)
    strings: dict[object, list[TracedPiece]] = defaultdict(list)
    code_cells = []
    for path, start, end in find_literal_spots(source.text):
        if path[:1] != ("cells",) or source.text[start] != '"':
            continue
        if path[2:] == ("cell_type",) and source.text[start:end] == '"code"':
            code_cells.append(path[1])
        elif path[2:3] == ("source",):
            strings[path[1]].append(source.make_piece(start + 1, end - 1))
    for number in code_cells:
        if strings[number]:
            written = Traced(source, strings[number])
            yield written.decode(_JSON_ESCAPE, lambda escape: json.loads(f'"{escape}"'), _IN_JSON)


def _find_in_magics(cell: Traced) -> Iterator[Noted]:
    for magic in re.finditer(_ENV_MAGIC, cell.text):
        value = cell.cut_part(*magic.span(2)).mark_unknown(_INTERPOLATION)
        yield define_variable(cell.find_offset(magic.start(1)), value)
    for command in re.finditer(r"(?m)^[ \t]*!((?:.*\\\n)*.*)", cell.text):
        script = cell.cut_part(*command.span(1)).mark_unknown(_INTERPOLATION)
        yield from _find_in_script(script, "the shell of this ! line")


def _find_in_script(script: Traced, ending: str | None = None) -> Iterator[Noted]:
    if "TF_CONFIG" in script.text:
        from tfpbtool.kinds.cluster.forms.syntax import shell

        yield from shell.find_definitions(script, ending)
