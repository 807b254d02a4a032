"""Dockerfiles: `ENV` in either form, and the scripts of `RUN`, `CMD` and `ENTRYPOINT`."""

import re
from collections.abc import Iterator
from functools import partial

from tfpbtool.encoding.json.literal import BadSyntax
from tfpbtool.kinds.cluster.forms.syntax.definition import (
    Found,
    Mistake,
    Noted,
    NotJudged,
    define_variable,
    set_rewritten_aside,
)
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced
from tfpbtool.kinds.cluster.forms.syntax.words import Variables, read_word

# Docker joins continued lines, and drops the comments among them, before it looks at quotes.
_CONTINUATION = r"\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*"
_INSTRUCTION = r"(?im)^[ \t]*(?:ONBUILD[ \t]+)?(ENV|ARG|RUN|CMD|ENTRYPOINT)[ \t]+(.*)"
_NAME = re.compile(r"[ \t]*(\w+)(=|[ \t]+)")


def find_definitions(source: Traced) -> Iterator[Noted]:
    source = source.mark_unknown().decode(_CONTINUATION, lambda _: "")
    yield from set_rewritten_aside(list(_find_in_instructions(source)), source)


def _find_in_instructions(source: Traced) -> Iterator[Noted]:
    variables = Variables(source)
    for instruction in re.finditer(_INSTRUCTION, source.text):
        keyword = instruction[1].upper()
        if keyword == "ENV":
            yield from _find_settings(variables, *instruction.span(2))
        elif keyword == "ARG":  # which the build can override
            variables.forget(instruction[2].partition("=")[0].strip())
        elif "TF_CONFIG=" in instruction[2]:
            yield from _find_in_command(source.cut_part(*instruction.span(2)), keyword)


def _find_settings(variables: Variables, at: int, end: int) -> Iterator[Found]:
    source = variables.source
    while name := _NAME.match(source.text, at, end):
        offset = source.find_offset(name.start(1))
        try:
            value, at = read_word(variables, name.end(), " \t\n" if name[2] == "=" else "\n")
        except BadSyntax as error:
            if name[1] == "TF_CONFIG":
                yield Mistake(offset, source.find_offset(error.character), error.fault)
            elif "TF_CONFIG" in source.text[at:end]:
                yield NotJudged(offset, error.fault)
            return
        variables.bind(name[1], end, partial(value.cut_part, 0, len(value.text)))
        if name[1] == "TF_CONFIG":
            yield define_variable(offset, value)


def _find_in_command(command: Traced, keyword: str) -> Iterator[Noted]:
    from tfpbtool.kinds.cluster.forms.syntax import manifest, shell

    if command.text.startswith("["):
        return manifest.find_in_command_list(command)
    return shell.find_in_script(
        command,
        ending="the shell of this RUN" if keyword == "RUN" else None,
        is_whole=keyword != "RUN",
    )
