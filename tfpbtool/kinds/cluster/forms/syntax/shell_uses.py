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
_PREPARING = r"(cd|echo|module|mkdir|sleep|wait|conda activate|(source|\.) +\S*activate)\b"
# Each starts its command in a fresh environment, unless it is given one of these options.
_KEEPING_OPTIONS = {
    "ssh": r"SendEnv",
    "sudo": r" -[A-Za-z]*E|--preserve-env",
    "docker": r"--env-file| compose ",
}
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
        self.last_mention = script.source.text.rfind("TF_CONFIG")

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
    elif subshell := _find_subshell(setting):
        if program and following and following.start_byte >= subshell.end_byte:
            yield Misuse(offset, "never-delivered", "TF_CONFIG is lost when its subshell ends")
    elif ending and not user and not (following and is_named_again):
        yield Misuse(offset, "never-delivered", f"TF_CONFIG is lost when {ending} ends")
    elif program and user and not is_named_again and not _find_next(commands.receivers, setting):
        fault = f"`{_get_name(script, user)}` is not told to pass TF_CONFIG on"
        yield Misuse(offset, "never-delivered", fault, is_sure=False)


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
