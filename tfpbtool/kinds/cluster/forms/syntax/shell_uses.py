"""Whether the TF_CONFIG that a shell script sets reaches the program, and each task its own."""

import re
from collections.abc import Iterator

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
    starts_python = bool(_list_programs(script, assignments[0].end_byte))
    return starts_python and not re.search(_EXPORTING_ALL, code)


def find_misuses(script: Script, ending: str | None) -> Iterator[Misuse]:
    """Find each setting that no program gets, and each launch that gives all tasks one index.

    `ending` names what ends the script's shell, where a reader may think that it goes on.
    """
    settings = _list_settings(script)
    for setting in settings:
        yield from _find_undelivered(script, setting, ending)
    for command in script.commands:
        if _get_name(script, command) in _LAUNCHERS:
            yield from _find_shared_index(script, command, settings)


def _list_settings(script: Script) -> list[Node]:
    return [node for node in script.assignments if script.get_text(node).startswith("TF_CONFIG=")]


def _is_prefix(setting: Node) -> bool:
    """Whether the assignment stands before a command, and so holds for that command alone."""
    return setting.parent is not None and setting.parent.type == "command"


def _get_name(script: Script, command: Node | None) -> str:
    name = command.child_by_field_name("name") if command else None
    return script.get_text(name).rpartition("/")[2]


def _list_commands(script: Script, start: int) -> list[Node]:
    return [node for node in script.commands if node.type == "command" and node.start_byte >= start]


def _list_programs(script: Script, start: int) -> list[Node]:
    """The commands from `start` on that run Python."""
    commands = _list_commands(script, start)
    return [node for node in commands if re.search(_PYTHON, script.get_text(node))]


def _find_undelivered(script: Script, setting: Node, ending: str | None) -> Iterator[Misuse]:
    offset = script.source.find_offset(setting.start_byte)
    programs = _list_programs(script, setting.end_byte)
    later = _list_commands(script, setting.end_byte)
    users = [command for command in later if not _is_preparing(script, command)]
    is_named_again = "TF_CONFIG" in script.source.text[setting.end_byte :]
    if _is_prefix(setting):
        if programs and setting.parent and _is_preparing(script, setting.parent):
            fault = f"TF_CONFIG is set only for `{_get_name(script, setting.parent)}`"
            yield Misuse(offset, "never-delivered", fault)
    elif subshell := _find_subshell(setting):
        if programs and later[0].start_byte >= subshell.end_byte:
            yield Misuse(offset, "never-delivered", "TF_CONFIG is lost when its subshell ends")
    elif ending and not users and not (later and is_named_again):
        yield Misuse(offset, "never-delivered", f"TF_CONFIG is lost when {ending} ends")
    elif programs and not is_named_again and _all_drop_environment(script, users):
        fault = f"`{_get_name(script, users[0])}` is not told to pass TF_CONFIG on"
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


def _all_drop_environment(script: Script, commands: list[Node]) -> bool:
    for command in commands:
        keeping = _KEEPING_OPTIONS.get(_get_name(script, command))
        if keeping is None or re.search(keeping, script.get_text(command)):
            return False
    return bool(commands)


def _find_shared_index(script: Script, launch: Node, settings: list[Node]) -> Iterator[Misuse]:
    """The script's own shell expands a value once, before the launcher starts any task."""
    program = re.search(_PYTHON, script.get_text(launch))
    words = [word.text for word in script.list_words(launch)]
    values = [word for word in words if "TF_CONFIG=" in word]
    earlier = [
        node
        for node in settings
        if node.parent == launch or (node.end_byte <= launch.start_byte and not _is_prefix(node))
    ]
    if not program or not (values or earlier):
        return
    value = values[-1] if values else script.trace_value(earlier[-1]).text
    name = _get_name(script, launch)
    count = _count_tasks(script, name, re.split(_PYTHON, " ".join(words) + " ")[0])
    offset = script.source.find_offset(launch.start_byte)
    rank = re.search(_RANK, " ".join(find_unknowns(value)))
    if rank and count != 1:
        fault = f"${rank[0]} is expanded once, before {name} starts the tasks"
        yield Misuse(offset, "same-index", fault)
    elif count and count > 1 and '"index' in value and "$" not in value:
        fault = f"{name} starts several tasks with one TF_CONFIG"
        yield Misuse(offset, "same-index", fault, is_sure=False)


def _count_tasks(script: Script, launcher: str, options: str) -> int | None:
    """How many tasks a launcher starts at least, or None if the script does not say."""
    given = re.search(_TASKS, options) or re.search(_NODES, options)
    if not given and launcher == "srun":
        if re.search(_CHOSEN_NODES, options):
            return 1
        directives = " ".join(re.findall(r"(?m)^#SBATCH( [^#\n]*)", script.source.text))
        given = re.search(_TASKS, directives) or re.search(_NODES, directives)
        per_node = re.search(r"--ntasks-per-node[= ] *([0-9]{1,9})\b", options + directives)
        if per_node and int(per_node[1]) > 1:
            return int(per_node[1])
    return int(given[1]) if given and re.fullmatch("[0-9]{1,9}", given[1]) else None
