"""Shell and sbatch scripts: each way in which one sets TF_CONFIG."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tfpbtool.encoding.json.literal import BadSyntax
from tfpbtool.kinds.cluster.forms.syntax import python
from tfpbtool.kinds.cluster.forms.syntax.definition import (
    Definition,
    Found,
    Mistake,
    Misuse,
    Noted,
    NotJudged,
    define_variable,
    set_rewritten_aside,
)
from tfpbtool.kinds.cluster.forms.syntax.shell_tree import Script
from tfpbtool.kinds.cluster.forms.syntax.shell_uses import (
    find_late_setting,
    find_misuses,
    is_never_exported,
)
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced, TracedPiece
from tfpbtool.kinds.cluster.forms.syntax.words import (
    Variables,
    keep_first_field,
    read_here_document,
    read_word,
)

_SETTING = re.compile(r"(?:-e|--env=)?(?:(?:SINGULARITY|APPTAINER)ENV_)?TF_CONFIG=")
_ENVIRONMENT_OPTIONS = ("-e", "--env", "-x")
_ENVIRONMENT_COMMANDS = {"env", "sudo", "time", "export", "declare"}
# These join their arguments, and hand them to another shell.
_JOINING_COMMANDS = {"ssh", "eval", "pdsh", "clush"}
_UNREAD_SETTING = r"^(read .*|printf +-v) TF_CONFIG\b|--export[= ]\S*TF_CONFIG=|\$\{TF_CONFIG:?="
_SECOND_LAYER = r"""Two shells read it, so quote it twice: "TF_CONFIG='{\"cluster\": ...}'"."""
_SPACE_BEFORE_VALUE = re.compile(r"""TF_CONFIG=[ \t]+['"]\s*\{""")
_SCRIPT_READERS = r"(?:\S*/)?(ssh|bash|sh|sbatch|qsub|python[\d.]*)\b"


def find_definitions(source: Traced, ending: str | None = None) -> Iterator[Noted]:
    """A file without a first line that says otherwise is taken to be for bash."""
    is_bash = not re.match(r"#!.*\b(sh|dash|ash)\b", source.text)
    return find_in_script(source, is_bash, may_inherit=False, ending=ending, is_whole=not ending)


def find_in_script(
    source: Traced,
    is_bash: bool = False,
    may_inherit: bool = True,
    ending: str | None = None,
    is_whole: bool = False,
) -> Iterator[Noted]:
    """Find the definitions in a script, and the faults in how it hands them on.

    With `may_inherit`, what surrounds the script may have exported the variable already.
    `ending` names what ends its shell, where a reader may think that the shell goes on.
    With `is_whole`, it is no step or line of a longer script.
    """
    if "TF_CONFIG" not in source.text:
        return
    script = Script(source.mark_unknown(), is_bash)
    if script.first_error is not None:
        yield _describe_rejection(script, script.first_error)
        return
    try:
        found: list[Noted] = [
            *_find_assigned(script),
            *_find_in_commands(script),
            *_find_in_here_documents(script),
            *find_misuses(script, ending),
            *(find_late_setting(script) if is_whole else ()),
        ]
    except BadSyntax as error:
        found = [
            NotJudged(script.source.find_offset(error.character), f"it is not shell: {error.fault}")
        ]
    if not may_inherit and is_never_exported(script):
        fault = "TF_CONFIG is set but never exported"
        offsets = [each.offset for each in found if isinstance(each, Definition | NotJudged)]
        found += (Misuse(offset, "not-exported", fault, is_sure=False) for offset in offsets)
    yield from set_rewritten_aside(found, source)


def _describe_rejection(script: Script, error_index: int) -> Found:
    """A script that does not parse is not judged, unless the definition itself is to blame."""
    source = script.source
    for start in re.finditer(r"(?m)^[ \t]*(?:export )?TF_CONFIG=", source.text):
        try:
            read_word(Variables(source), start.end())
        except BadSyntax as error:
            return Mistake(
                source.find_offset(start.start()), source.find_offset(error.character), error.fault
            )
    return NotJudged(source.find_offset(error_index), "it does not parse as a shell script")


def _find_assigned(script: Script) -> Iterator[Found]:
    pattern = r"(?:(?:SINGULARITY|APPTAINER)ENV_)?TF_CONFIG\+?="
    nodes = [node for node in script.assignments if re.match(pattern, script.get_text(node))]
    for node, following in pairwise([*nodes, None]):
        if node is None or script.get_text(node).startswith("TF_CONFIG+="):
            continue
        offset = script.source.find_offset(node.start_byte)
        if _SPACE_BEFORE_VALUE.match(script.source.text, node.start_byte):
            yield _report_space(offset)
        elif _builds_on_the_last(script.get_text(following)):
            yield NotJudged(offset, "the script builds the value in several steps")
        elif not re.fullmatch(r"""TF_CONFIG="?\$\{?TF_CONFIG\}?"?""", script.get_text(node)):
            yield define_variable(offset, script.trace_value(node))


def _report_space(offset: int) -> Mistake:
    fault = "a shell takes no space around the = of an assignment"
    return Mistake(offset, offset, fault, fix="Remove the space, as in TF_CONFIG='{...}'.")


def _builds_on_the_last(assignment: str) -> bool:
    if re.fullmatch(r"""TF_CONFIG="?\$\{?TF_CONFIG(:?-.*|\}?"?)""", assignment, re.S):
        return False
    return re.search(r"^TF_CONFIG\+=|\$\{?TF_CONFIG\b", assignment) is not None


def _find_in_commands(script: Script) -> Iterator[Noted]:
    for command in script.commands:
        written = script.get_text(command)
        if "TF_CONFIG" not in written:
            continue
        offset = script.source.find_offset(command.start_byte)
        reading = script.match_read(command)
        if reading and reading[1] == "TF_CONFIG":
            yield define_variable(offset, script.trace_text_read(reading))
        elif re.match(
            r"((export|readonly|local|declare|typeset)(\s+-\w+)*\s+)?TF_CONFIG\s+=", written
        ):
            yield _report_space(offset)
        elif re.search(_UNREAD_SETTING, written):
            yield NotJudged(offset, "it sets TF_CONFIG in a way that is not read")
        else:
            yield from _find_in_arguments(script, script.list_words(command))


def _find_in_arguments(script: Script, words: list[Traced]) -> Iterator[Noted]:
    earlier: set[str] = set()
    for number, (previous, word) in enumerate(pairwise(words), 1):
        earlier.add(previous.text.rpartition("/")[2])
        if (previous.text, word.text) == ("setenv", "TF_CONFIG") and words[number + 1 :]:
            yield define_variable(word.find_offset(0), words[number + 1])
        if "TF_CONFIG=" not in word.text:
            continue
        if earlier & _JOINING_COMMANDS:
            yield from _find_in_second_shell(_join(script.source, words[number:]))
            return
        setting = _SETTING.match(word.text)
        is_option = word.text.startswith("-") or previous.text in _ENVIRONMENT_OPTIONS
        if re.fullmatch(r"-[a-z]*c|--wrap|--command", previous.text):
            yield from _find_in_second_shell(word, "bash" in earlier)
        elif wrap := re.match(r"--(wrap|command)=", word.text):
            yield from _find_in_second_shell(word.cut_part(wrap.end(), len(word.text)))
        elif setting and (is_option or earlier & _ENVIRONMENT_COMMANDS):
            yield from _find_passed(keep_first_field(word), setting.end(), script)


def _find_in_second_shell(source: Traced, is_bash: bool = False) -> Iterator[Noted]:
    """The script is an argument, from which the first shell has taken one layer of quotes."""
    for found in find_in_script(source, is_bash):
        if isinstance(found, Mistake) and found.has_lost_quotes:
            yield found._replace(fix=_SECOND_LAYER)
        else:
            yield found


def _find_passed(word: Traced, start: int, script: Script) -> Iterator[Found]:
    """The value after `env` or `-e`, unless it only hands on the script's own TF_CONFIG."""
    sources = (script.source.text[p.start : p.end] for p in word.pieces if p.is_computed)
    if not {"$TF_CONFIG", "${TF_CONFIG}"} & set(sources) or _is_cut(word):
        yield define_variable(word.find_offset(0), word.cut_part(start, len(word.text)))


def _is_cut(word: Traced) -> bool:
    return word.text.count("{") != word.text.count("}")


def _join(source: Traced, words: list[Traced]) -> Traced:
    pieces: list[TracedPiece] = []
    for word in words:
        end = word.pieces[-1].end
        pieces += [*word.pieces, TracedPiece(" ", end, end, is_computed=True)]
    return Traced(source, pieces)


def _find_in_here_documents(script: Script) -> Iterator[Noted]:
    """Programs that are fed to another shell, or to Python."""
    for statement in script.here_documents:
        written = script.get_text(statement)
        reader = re.match(_SCRIPT_READERS, written)
        if reader and "TF_CONFIG" in written:
            body = read_here_document(script, statement.start_byte + written.index("<<"))
            read = python.find_definitions if reader[1].startswith("python") else find_in_script
            yield from read(body) if body else ()
