"""Makefiles, each of whose recipe lines is a script once make has filled in its variables."""

import re
from collections.abc import Iterator

from tfpbtool.kinds.cluster.forms.syntax import shell
from tfpbtool.kinds.cluster.forms.syntax.definition import Noted, NotJudged
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced

_LINE = r"(?m)^(?:\t[@+-]*)?((?:.*\\\n)*.*)"
_VARIABLE = r"(?<!\$)\$(?:\((?:[^()]|\([^()]*\))*\)|\{[^}]*\}|[^$])"
_MAKE_ASSIGNMENT = r"(?m)^(?:[^#\n=]*[ \t:])?(TF_CONFIG *[:?+!]*=|define +TF_CONFIG\b)"
_EXPORT = r"(?m)^(?!\t)(?:[^#\n]*\bexport\b.*\bTF_CONFIG\b|export *$|\.EXPORT_ALL_VARIABLES)"
_RULE_OR_MACRO = r"[^=]*:(?!:*=)|define "
_CONDITION_OR_COMMENT = r" *(ifn?eq|ifn?def|else|endif|#|$)"


def find_definitions(source: Traced) -> Iterator[Noted]:
    return iter(sorted(_find_all(source), key=lambda each: each.offset))


def _find_recipe_lines(text: str) -> Iterator[re.Match[str]]:
    """Lines that start with a tab, unless no rule is open: then the tab only indents."""
    is_in_rule = False
    for line in re.finditer(_LINE, text):
        if line[0].startswith("\t"):
            yield from [line] if is_in_rule else ()
        elif not re.match(_CONDITION_OR_COMMENT, line[0]):
            is_in_rule = re.match(_RULE_OR_MACRO, line[0]) is not None


def _find_all(source: Traced) -> Iterator[Noted]:
    has_one_shell = re.search(r"(?m)^\.ONESHELL *:", source.text) is not None
    may_inherit = has_one_shell or re.search(_EXPORT, source.text) is not None
    ending = None if has_one_shell else "the shell of this recipe line"
    recipe_lines = list(_find_recipe_lines(source.text))
    for line in recipe_lines:
        if "TF_CONFIG" in line[1]:
            script = source.cut_part(*line.span(1)).mark_unknown(_VARIABLE).undouble_dollars()
            yield from shell.find_in_script(script, may_inherit=may_inherit, ending=ending)
    for setting in re.finditer(_MAKE_ASSIGNMENT, source.text):
        if not any(line.start() <= setting.start() < line.end() for line in recipe_lines):
            reason = "it is a variable of make, which is not read"
            yield NotJudged(source.find_offset(setting.start(1)), reason)
