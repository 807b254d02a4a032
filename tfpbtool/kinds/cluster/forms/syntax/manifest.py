"""Kubernetes, compose and CI files, in YAML or JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import yaml

from tfpbtool.errors import MAX_DEPTH, OverLimit
from tfpbtool.kinds.cluster.cluster import is_loopback, split_address
from tfpbtool.kinds.cluster.forms.shapes import make_comparable_jobs
from tfpbtool.kinds.cluster.forms.syntax.definition import (
    CHANGED_BEFORE_USE,
    REWRITING,
    Definition,
    Mistake,
    Misuse,
    Noted,
    NotJudged,
    Stage,
    define_variable,
)
from tfpbtool.kinds.cluster.forms.syntax.traced import (
    Quoting,
    Traced,
    TracedPiece,
    explain_too_deep,
    refuse_deep_brackets,
)

_MAX_ALIASED_NODES = 1_000_000  # aliases can make a small file stand for a huge tree
_FOLD = r"[ \t]*\n\s*"
_ESCAPE = r"\\(?:\n[ \t]*|x\w\w|u\w{4}|U\w{8}|.)"
_SINGLE = Quoting(lambda text: text.replace("'", "''"))
_DOUBLE = Quoting(lambda text: json.dumps(text, ensure_ascii=False)[1:-1])

_COMMAND_KEY = r"(?i)command|cmd|args|entrypoint|run|(\w+_)?script|.*\.(sh|py)"
_CONFIG_MAP_KEY = r"(?i)tf[_-]?config(\.json)?"
_KUBERNETES_VARIABLE = r"\$\([\w.-]+\)"
# Kubernetes leaves `$NAME` as it is, but a manifest that has one is meant for envsubst.
_ANY_VARIABLE = r"(?<!\$)\$(?:\w+|\{[^}]*\}|\([\w.-]+\))"
_REFERENCE = r"(?<!\$)\$\(([\w.-]+)\)"


def parse_documents(text: str) -> list[yaml.Node]:
    """Raises yaml.YAMLError for what is not YAML."""
    _check_limits(text)
    return list(yaml.compose_all(text, yaml.CSafeLoader))


def _check_limits(text: str) -> None:
    """By events, since composing recurses as deep as the nesting goes."""
    sizes: dict[str | None, int] = {}  # by anchor, with the aliases inside expanded
    open_collections: list[tuple[str | None, int]] = []
    aliased = 0
    for written, event in enumerate(yaml.parse(text, yaml.CSafeLoader)):
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, written + aliased))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = open_collections.pop()
            sizes[anchor] = written + aliased - before
        elif isinstance(event, yaml.AliasEvent):
            aliased += sizes.get(event.anchor, 0)
        if len(open_collections) > MAX_DEPTH:
            raise explain_too_deep()
        if aliased > _MAX_ALIASED_NODES:
            limit = f"{_MAX_ALIASED_NODES:,} nodes, which is the limit"
            raise OverLimit(f"its aliases expand to more than {limit}")


def trace_scalar(source: Traced, node: yaml.ScalarNode) -> Traced:
    """The scalar's value. One that cannot be traced by character is traced as a whole."""
    start, end = node.start_mark.index, node.end_mark.index
    properties = re.compile(r"(?:[&!]\S*\s+)*").match(source.text, start, end)
    traced = _unquote(source, node, properties.end() if properties else start, end)
    if traced.text.strip() == node.value.strip():
        return traced
    return Traced(source, [TracedPiece(node.value, start, end, is_computed=True)])


def _unquote(source: Traced, node: yaml.ScalarNode, start: int, end: int) -> Traced:
    if node.style == '"':
        return source.cut_part(start + 1, end - 1).decode(f"{_ESCAPE}|{_FOLD}", _fold, _DOUBLE)
    if node.style == "'":
        return source.cut_part(start + 1, end - 1).decode(f"''|{_FOLD}", _fold, _SINGLE)
    if node.style in ("|", ">"):
        header_end = source.text.find("\n", start, end) % (end + 1)
        return _trace_block(
            source.cut_part(min(header_end + 1, end), end), is_folded=node.style == ">"
        )
    return source.cut_part(start, end).decode(_FOLD, _fold)


def _fold(written: str) -> str:
    if written == "''":
        return "'"
    if written in (r"\"", r"\\"):
        return written[1]
    if written.startswith("\\"):
        return str(yaml.load(f'"{written}"', yaml.CSafeLoader))
    return "\n" * (written.count("\n") - 1) or " "


def _trace_block(body: Traced, is_folded: bool) -> Traced:
    first_line = re.search(r"(?m)^( *)\S", body.text)
    indent = first_line[1] if first_line else ""
    indenting = Quoting(lambda text: text.replace("\n", "\n" + indent))
    margin = f" {{0,{len(indent)}}}"
    lines = body.decode(rf"\A{margin}|\n{margin}", lambda written: written.strip(" "), indenting)
    if not is_folded:
        return lines
    # A line end folds only between two lines that are not indented further.
    pieces = []
    done = 0
    for fold in re.finditer(r"(?m)^\S.*(\n+)(?=\S)", lines.text):
        pieces += [
            lines.make_piece(done, fold.start(1)),
            TracedPiece(_fold(fold[1]), *fold.span(1)),
        ]
        done = fold.end()
    return Traced(lines, [*pieces, lines.make_piece(done, len(lines.text))])


def find_definitions(source: Traced) -> Iterator[Noted]:
    return _Manifest(source).find_definitions("")


def find_in_command_list(source: Traced) -> Iterator[Noted]:
    """The definitions in a list of arguments, as a Dockerfile writes one."""
    return _Manifest(source).find_definitions("command")


class _Manifest:
    """Searches the documents of one YAML or JSON file for definitions."""

    def __init__(self, source: Traced) -> None:
        self._source = source
        self._seen: set[int] = set()  # an alias is the same node again
        self._is_compose = False
        self._is_bash = False  # of the command in the mapping that is being read

    def find_definitions(self, key: str) -> Iterator[Noted]:
        try:
            roots = parse_documents(self._source.text)
        except yaml.YAMLError as error:
            refuse_deep_brackets(self._source.text)
            yield self._describe_rejection(error)
            return
        for root in roots:
            self._is_compose = "services" in _get_members(root)
            yield from sorted(self._find_below(root, key), key=lambda each: each.offset)

    def _describe_rejection(self, error: yaml.YAMLError) -> NotJudged:
        mark = error.problem_mark if isinstance(error, yaml.MarkedYAMLError) else None
        reason = "it does not parse as YAML"
        if re.search(r"\{\{|\{%", self._source.text):
            reason = "it is a template that does not parse as YAML; check what it renders"
        return NotJudged(self._source.find_offset(mark.index if mark else 0), reason)

    def _find_below(self, node: yaml.Node, key: str) -> Iterator[Noted]:
        """The definitions in the value of `key`, or in an item of it."""
        if id(node) in self._seen:
            return
        if isinstance(node, yaml.ScalarNode):
            yield from self._find_in_scalar(node, key)
            return
        self._seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            found = list(self._find_in_mapping(node, key))
            yield from found
            yield from _find_shared_task(found, self._count_replicas(node, key)) if found else ()
            return
        for previous, item in pairwise([node, *node.value]):
            is_setting = _get_text(previous).rpartition("/")[2] in ("env", "-e", "--env")
            yield from self._find_below(item, "env" if is_setting else key)

    def _find_in_mapping(self, node: yaml.MappingNode, key: str) -> Iterator[Noted]:
        members = _get_members(node)
        if _get_text(members.get("name")) == "TF_CONFIG":
            if "value" in members:
                yield from self._read_variable(members["name"], members["value"])
            else:
                yield NotJudged(
                    self._find_offset(members["name"]), "its value comes from elsewhere"
                )
            return
        yield from self._find_late_names(members)
        is_rewritten = _rewrites_variable(members)
        has_ended = _has_ended(members)
        for name, each in self._find_in_members(node, key, _runs_bash(members)):
            is_changed = is_rewritten and name in ("env", "environment")
            if is_changed and isinstance(each, Definition | Mistake):
                yield NotJudged(each.offset, CHANGED_BEFORE_USE)
            elif not isinstance(each, Definition):
                yield each
            elif name == "initContainers":
                yield replace(each, stage=Stage.BEFORE)
            elif has_ended and each.stage is Stage.DURING:
                yield replace(each, stage=Stage.ENDED)
            else:
                yield each

    def _count_replicas(self, node: yaml.MappingNode, key: str) -> int:
        """How many copies of a workload's pod, or of a compose service, are sure to run at once."""
        members = _get_members(node)
        if self._is_compose:
            deployed = _get_members(members.get("deploy")).get("replicas")
            return _read_count(deployed or members.get("scale"))
        if key != "spec" or "template" not in members:
            return 1
        wanted = members.get("parallelism") or members.get("replicas")
        return min(_read_count(wanted), _read_count(members.get("completions", wanted)))

    def _find_in_members(
        self, node: yaml.MappingNode, key: str, is_bash: bool
    ) -> Iterator[tuple[str, Noted]]:
        """What is in each member, with the member's name."""
        # Init containers come last, so that what they share by an alias counts as the task's.
        for name_node, value in sorted(
            node.value, key=lambda pair: pair[0].value == "initContainers"
        ):
            self._is_bash = is_bash
            for each in self._find_in_member(name_node, value, key):
                yield _get_text(name_node), each

    def _find_late_names(self, container: dict[str, yaml.Node]) -> Iterator[Misuse]:
        """Kubernetes fills in a `$(NAME)` only from earlier in `env`, or from `envFrom`."""
        entries = [_get_members(item) for item in _get_items(container.get("env"))]
        names = {_get_text(entry.get("name")) for entry in entries}
        unfilled: dict[str, list[str]] = {}  # by each name so far, the references left in its value
        for entry in entries:
            name = _get_text(entry.get("name"))
            used = re.findall(_REFERENCE, _get_text(entry.get("value")))
            left = (late for each in used if each in names for late in unfilled.get(each, [each]))
            unfilled[name] = [late for late in dict.fromkeys(left) if late != name]
            for late in unfilled[name] if name == "TF_CONFIG" else ():
                fault = f"$({late}) is used before the entry of env that defines it"
                offset = self._find_offset(entry["value"])
                yield Misuse(offset, "defined-too-late", fault, "envFrom" not in container)

    def _find_in_member(self, name_node: yaml.Node, value: yaml.Node, key: str) -> Iterator[Noted]:
        name = _get_text(name_node)
        is_data = key in ("data", "stringData") and _get_text(value).lstrip().startswith("{")
        if is_data and re.fullmatch(_CONFIG_MAP_KEY, name):
            yield from self._read_variable(name_node, value)
        elif name == "TF_CONFIG" and key == "data":
            yield NotJudged(self._find_offset(name_node), "its value is encoded, as in a Secret")
        elif name == "TF_CONFIG":
            yield from self._read_variable(name_node, value)
        else:
            yield from self._find_below(value, name)

    def _find_in_scalar(self, node: yaml.ScalarNode, key: str) -> Iterator[Noted]:
        if "TF_CONFIG" not in node.value and "ClusterSpec(" not in node.value:
            return
        if re.fullmatch(_COMMAND_KEY, key):
            self._seen.add(id(node))
            variables = _ANY_VARIABLE if self._is_compose else _KUBERNETES_VARIABLE
            yield from self._find_in_program(self._interpolate(node, variables), key)
        elif node.value.startswith("TF_CONFIG=") and re.search(r"(?i)env|literals", key):
            self._seen.add(id(node))
            setting = self._interpolate(node, _ANY_VARIABLE)
            value = setting.cut_part(len("TF_CONFIG="), len(setting.text))
            yield define_variable(self._find_offset(node), value)

    def _find_in_program(self, text: Traced, key: str) -> Iterator[Noted]:
        from tfpbtool.kinds.cluster.forms.syntax import python, shell

        is_python = re.search(r"(?m)^\s*import \w", text.text) and python.is_python(text.text)
        ending = "the shell of this step" if key == "run" else None
        is_whole = key in ("command", "args", "entrypoint")
        return (
            python.find_definitions(text)
            if is_python
            else shell.find_in_script(text, self._is_bash, ending=ending, is_whole=is_whole)
        )

    def _read_variable(self, name: yaml.Node, value: yaml.Node) -> Iterator[Noted]:
        if not isinstance(value, yaml.ScalarNode):
            yield NotJudged(self._find_offset(name), "its value is not a string")
        elif value.tag.endswith(":null"):
            yield NotJudged(self._find_offset(name), "its value comes from elsewhere")
        else:
            content = self._interpolate(value, _ANY_VARIABLE)
            yield define_variable(self._find_offset(name), content)

    def _interpolate(self, node: yaml.ScalarNode, variables: str) -> Traced:
        text = trace_scalar(self._source, node).mark_unknown().mark_unknown(variables)
        if not self._is_compose:
            return text
        return text.undouble_dollars()

    def _find_offset(self, node: yaml.Node) -> int:
        return self._source.find_offset(node.start_mark.index)


def _find_shared_task(noted: list[Noted], replicas: int) -> Iterator[Misuse]:
    """Find the one task that every replica is given. With several, a script may choose."""
    places = [each for each in noted if not isinstance(each, Misuse)]
    running = [p for p in places if not isinstance(p, Definition) or p.stage is Stage.DURING]
    tasks = {_name_fixed_task(each) for each in running}
    if replicas > 1 and len(tasks) == 1 and (task := tasks.pop()):
        fault = f"each of {replicas} replicas gets the task {task}"
        yield Misuse(running[0].offset, "same-index", fault, is_sure=False)


def _name_fixed_task(found: Noted) -> str | None:
    """The task that a definition spells out, if it has peers outside its own container."""
    value = found.literal.value if isinstance(found, Definition) else None
    if not isinstance(value, dict) or not isinstance(task := value.get("task"), dict):
        return None
    name = f"{task.get('type')}:{task.get('index')}"
    if not isinstance(jobs := make_comparable_jobs(value), dict):
        return None
    listed = [tasks for tasks in jobs.values() if isinstance(tasks, dict)]
    hosts = [split_address(str(address))[0] for tasks in listed for address in tasks.values()]
    has_peers = len(hosts) > 1 and not all(map(is_loopback, hosts))
    return name if has_peers and re.fullmatch(r"(?!evaluator:)\w+:\d+", name) else None


def _read_count(node: yaml.Node | None) -> int:
    """A number of replicas, or 1 if it is left out or is not spelled out."""
    return int(_get_text(node)) if re.fullmatch("[0-9]{1,9}", _get_text(node)) else 1


def _runs_bash(members: dict[str, yaml.Node]) -> bool:
    """Whether a container's command line starts with bash."""
    for key in ("entrypoint", "command", "args"):
        if isinstance(members.get(key), yaml.SequenceNode) and members[key].value:
            return _get_text(members[key].value[0]).endswith("bash")
    return False


def _rewrites_variable(container: dict[str, yaml.Node]) -> bool:
    """Whether a container's command makes a new TF_CONFIG of the one that it is given."""
    parts = [container.get(key) for key in ("entrypoint", "command", "args")]
    words = (_get_text(word) for part in parts for word in (part, *_get_items(part)))
    return any(re.search(REWRITING, word) for word in words)


def _has_ended(pod: dict[str, yaml.Node]) -> bool:
    """Whether a pod has finished, or is being deleted."""
    phase = _get_text(_get_members(pod.get("status")).get("phase"))
    deletion = _get_text(_get_members(pod.get("metadata")).get("deletionTimestamp"))
    return phase in ("Succeeded", "Failed") or deletion not in ("", "null")


def _get_items(node: yaml.Node | None) -> list[yaml.Node]:
    return list(node.value) if isinstance(node, yaml.SequenceNode) else []


def _get_members(node: yaml.Node | None) -> dict[str, yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else []
    return {_get_text(key): value for key, value in pairs}


def _get_text(node: yaml.Node | None) -> str:
    return node.value if isinstance(node, yaml.ScalarNode) else ""
