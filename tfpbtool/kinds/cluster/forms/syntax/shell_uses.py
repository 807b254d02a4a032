"""Whether the TF_CONFIG that a shell script sets reaches the program, and each task its own."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property

from tree_sitter import Node

from tfpbtool.kinds.cluster.cluster import find_unknowns
from tfpbtool.kinds.cluster.forms.syntax.definition import Misuse
from tfpbtool.kinds.cluster.forms.syntax.shell_tree import Script

_COMMENT_OR_ECHO = r"(?m)^[ \t]*(#(?!!).*|echo [^|>;&\n]*)$"
_EXPORTING_ALL = r"\b(set|\w*sh) +(-\w+ +)*-[a-z]*a|\ballexport\b"
_PYTHON = r"""(^|[\s/"'])python[\d.]*\s|\.py\b"""
# A command that only prepares, and starts no program that could read the variable.
_PREPARING = r"(cd|echo|exit|module|mkdir|sleep|wait|conda activate|(source|\.) +\S*activate)\b"
# Each starts its command in a fresh environment, unless it is given one of these options.
_KEEPING_OPTIONS = {
    "ssh": r"SendEnv",
    "sudo": r" -[A-Za-z]*E|--preserve-env",
    "docker": r"--env-file| compose ",
}
_CLEARING = r"env +(-i|--ignore-environment|(-u *|--unset[= ])TF_CONFIG)\s"
_UNSETTING = r"(unset( +-v)?|export +-n)( +\w+)* +TF_CONFIG(?!\S)"
# Python runs a program here, and does not just install or prepare something.
_RUNNING = (
    r"""(?i)(^|python[\d.]*[}"]* +(-\w +)*)(?!\S*setup\.py)[^\s=]+\.py\b"""
    r"|python[\d.]* +(-u +)?-m +(?!pip|venv|virtualenv)\w"
)
_MEANT_TO_BE_SOURCED = r"(?im)BASH_SOURCE|^return\b|#.*\bsourc(e|ed|ing)\b|^#.*\s\. +\S+\.sh\b"
# What is inside these does not run just once, at its place in the text.
_OUT_OF_ORDER = {"function_definition", "for_statement", "c_style_for_statement", "while_statement"}
_LAUNCHERS = ("srun", "mpirun", "mpiexec")
_RANK = r"SLURM_(?:PROCID|LOCALID|NODEID)|SLURMD_NODENAME|OMPI_COMM_WORLD_\w*RANK|PMIX?_RANK"
_TASKS = r"\s(?:-np? *|--ntasks[= ] *)(\S+)"
_NODES = r"\s(?:-N *|--nodes[= ] *)(\S+)"
_CHOSEN_NODES = r"\s(-w|-r|--nodelist|--relative|--multi-prog)"


class _Commands:
    """A script's commands in order, sorted by what they can do with the variable."""

    def __init__(self, script: Script) -> None:
        self.script = script
        self.all = [node for node in script.commands if node.type == "command"]
        self.programs = [node for node in self.all if re.search(_PYTHON, script.get_text(node))]
        self.users = [node for node in self.all if not _is_preparing(script, node)]
        self.receivers = [node for node in self.users if not _drops_environment(script, node)]
        self.unsets = [
            node for node in script.commands if re.match(_UNSETTING, script.get_text(node))
        ]
        mentions = re.finditer(r"(?<!-u )(?<!--unset[= ])TF_CONFIG", script.source.text)
        self.last_mention = max((mention.start() for mention in mentions), default=-1)

    @cached_property
    def directives(self) -> str:
        """The options in the script's #SBATCH lines."""
        return " ".join(re.findall(r"(?m)^#SBATCH( [^#\n]*)", self.script.source.text))


def is_never_exported(script: Script) -> bool:
    """Whether it only assigns the variable, hands it on in no way, and then starts Python."""
    assignments = [
        node
        for node in _list_settings(script)
        if node.start_byte not in script.declared and not _is_prefix(node)
    ]
    code = re.sub(_COMMENT_OR_ECHO, "", script.source.text)
    if not assignments or code.count("TF_CONFIG") != len(assignments):
        return False
    starts_python = _find_next(_Commands(script).programs, assignments[0]) is not None
    return starts_python and not re.search(_EXPORTING_ALL, code)


def find_misuses(script: Script, ending: str | None) -> Iterator[Misuse]:
    """Find each setting that no program gets, and each launch that gives all tasks one index.

    `ending` names what ends the script's shell, where a reader may think that it goes on.
    """
    settings = _list_settings(script)
    commands = _Commands(script)
    for setting in settings:
        yield from _find_undelivered(commands, setting, ending)
    lasting = [node for node in settings if not _is_prefix(node)]
    prefixes = {node.parent: node for node in settings if _is_prefix(node)}
    for command in commands.programs:
        if _get_name(script, command) in _LAUNCHERS:
            earlier = bisect_left(lasting, command.start_byte, key=_get_start)
            in_force = prefixes.get(command) or (lasting[earlier - 1] if earlier else None)
            yield from _find_shared_index(commands, command, in_force)


def find_late_setting(script: Script) -> Iterator[Misuse]:
    """Find a value that is first set when the last program has been started.

    It is never sure, since whoever sources the script keeps the value.
    """
    text = script.source.text
    settings = _list_settings(script)
    if not settings or _is_prefix(settings[0]) or re.search(_MEANT_TO_BE_SOURCED, text):
        return
    setting = settings[0]
    commands = _Commands(script)
    is_used = _find_next(commands.users, setting) or commands.last_mention >= setting.end_byte
    # An earlier program may be there to make the value, as in `$(cat tf_config.json)`.
    may_be_made = re.search(r"\$\(|`", script.get_text(setting))
    if is_used or may_be_made or _is_inside(setting, _OUT_OF_ORDER):
        return
    earlier = (node for node in commands.users if node.end_byte <= setting.start_byte)
    if any(_runs_program(script, node) for node in earlier):
        fault = "TF_CONFIG is set only after the program has run, unless this script is sourced"
        yield Misuse(script.source.find_offset(setting.start_byte), "set-too-late", fault, False)


def _runs_program(script: Script, command: Node) -> bool:
    """Whether it runs Python at its place, and not for the sake of its output."""
    postponing = {"function_definition", "command_substitution", "process_substitution"}
    if _get_name(script, command) in ("trap", "alias") or _is_inside(command, postponing):
        return False
    return re.search(_RUNNING, script.get_text(command)) is not None


def _list_ancestors(node: Node) -> list[Node]:
    ancestors = []
    while node.parent is not None:
        node = node.parent
        ancestors.append(node)
    return ancestors


def _is_inside(node: Node, types: set[str]) -> bool:
    return any(ancestor.type in types for ancestor in _list_ancestors(node))


def _list_settings(script: Script) -> list[Node]:
    return [node for node in script.assignments if script.get_text(node).startswith("TF_CONFIG=")]


def _is_prefix(setting: Node) -> bool:
    """Whether the assignment stands before a command, and so holds for that command alone."""
    return setting.parent is not None and setting.parent.type == "command"


def _get_name(script: Script, command: Node | None) -> str:
    name = command.child_by_field_name("name") if command else None
    return script.get_text(name).rpartition("/")[2]


def _get_start(node: Node) -> int:
    return node.start_byte


def _find_next(commands: list[Node], setting: Node) -> Node | None:
    """The first of the commands that comes after a setting."""
    number = bisect_left(commands, setting.end_byte, key=_get_start)
    return commands[number] if number < len(commands) else None


def _find_undelivered(commands: _Commands, setting: Node, ending: str | None) -> Iterator[Misuse]:
    script = commands.script
    offset = script.source.find_offset(setting.start_byte)
    following, user = _find_next(commands.all, setting), _find_next(commands.users, setting)
    program = _find_next(commands.programs, setting)
    is_named_again = commands.last_mention >= setting.end_byte
    if _is_prefix(setting):
        if program and setting.parent and _is_preparing(script, setting.parent):
            fault = f"TF_CONFIG is set only for `{_get_name(script, setting.parent)}`"
            yield Misuse(offset, "never-delivered", fault)
    elif unset := _find_unset_before_use(commands, setting):
        fault = "TF_CONFIG is taken out of the environment before the program starts"
        yield Misuse(script.source.find_offset(unset.start_byte), "never-delivered", fault)
    elif subshell := _find_subshell(setting):
        if program and following and following.start_byte >= subshell.end_byte:
            yield Misuse(offset, "never-delivered", "TF_CONFIG is lost when its subshell ends")
    elif ending and not user and not (following and is_named_again):
        yield Misuse(offset, "never-delivered", f"TF_CONFIG is lost when {ending} ends")
    elif program and user and not is_named_again and not _find_next(commands.receivers, setting):
        fault = f"`{_get_name(script, user)}` is not told to pass TF_CONFIG on"
        yield Misuse(offset, "never-delivered", fault, is_sure=False)


def _find_unset_before_use(commands: _Commands, setting: Node) -> Node | None:
    """The command that is sure to undo a setting before anything uses it, and for good."""
    unset, user = _find_next(commands.unsets, setting), _find_next(commands.users, setting)
    if not unset or not user or user.start_byte < unset.start_byte:
        return None
    between = commands.script.source.text[setting.end_byte : unset.start_byte]
    if "TF_CONFIG" in between or commands.last_mention >= unset.end_byte:
        return None
    # Both are in one block, or joined by nothing but &&, so that no condition parts them.
    statement = setting.parent if setting.start_byte in commands.script.declared else setting
    is_in_block = statement and unset.parent == statement.parent
    is_certain = (is_in_block and between.strip() != "||") or between.strip() == "&&"
    return unset if is_certain and _find_next(commands.programs, unset) else None


def _is_preparing(script: Script, command: Node) -> bool:
    name = command.child_by_field_name("name")
    return bool(
        name and re.match(_PREPARING, script.source.text[name.start_byte : command.end_byte])
    )


def _find_subshell(node: Node | None) -> Node | None:
    while node is not None and node.type != "subshell":
        node = node.parent
    return node


def _drops_environment(script: Script, command: Node) -> bool:
    if re.match(_CLEARING, script.get_text(command)):
        return True
    keeping = _KEEPING_OPTIONS.get(_get_name(script, command))
    return keeping is not None and not re.search(keeping, script.get_text(command))


def _find_shared_index(commands: _Commands, launch: Node, setting: Node | None) -> Iterator[Misuse]:
    """The script's own shell expands a value once, before the launcher starts any task."""
    script = commands.script
    words = [word.text for word in script.list_words(launch)]
    inherited = script.trace_value(setting).text if setting else ""
    value = next((word for word in reversed(words) if "TF_CONFIG=" in word), inherited)
    name = _get_name(script, launch)
    count = _count_tasks(commands.directives, name, re.split(_PYTHON, " ".join(words) + " ")[0])
    offset = script.source.find_offset(launch.start_byte)
    rank = re.search(_RANK, " ".join(find_unknowns(value)))
    if rank and count != 1:
        fault = f"${rank[0]} is expanded once, before {name} starts the tasks"
        yield Misuse(offset, "same-index", fault)
    elif count and count > 1 and '"index' in value and "$" not in value:
        fault = f"{name} starts several tasks with one TF_CONFIG"
        yield Misuse(offset, "same-index", fault, is_sure=False)


def _count_tasks(directives: str, launcher: str, options: str) -> int | None:
    """How many tasks a launcher starts at least, or None if the script does not say."""
    given = re.search(_TASKS, options) or re.search(_NODES, options)
    if not given and launcher == "srun":
        if re.search(_CHOSEN_NODES, options):
            return 1
        given = re.search(_TASKS, directives) or re.search(_NODES, directives)
        per_node = re.search(r"--ntasks-per-node[= ] *([0-9]{1,9})\b", options + directives)
        if per_node and int(per_node[1]) > 1:
            return int(per_node[1])
    return int(given[1]) if given and re.fullmatch("[0-9]{1,9}", given[1]) else None
