"""Makefiles, each of whose recipe lines is a script once make has filled in its variables."""

import re
from collections.abc import Iterator

from tfpbtool.kinds.cluster.forms.syntax import shell
from tfpbtool.kinds.cluster.forms.syntax.definition import Found
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced

_RECIPE_LINE = r"(?m)^\t[@+-]*((?:.*\\\n)*.*)"
_VARIABLE = r"(?<!\$)\$(?:\((?:[^()]|\([^()]*\))*\)|\{[^}]*\}|[^$])"


def find_definitions(source: Traced) -> Iterator[Found]:
    for line in re.finditer(_RECIPE_LINE, source.text):
        if "TF_CONFIG" in line[1]:
            script = source.cut_part(*line.span(1)).mark_unknown(_VARIABLE)
            yield from shell.find_in_script(script.undouble_dollars())
