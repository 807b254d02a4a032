"""Python programs: what is stored as TF_CONFIG, given to ClusterSpec, or written like either."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from tfpbtool.kinds.cluster.cluster import mark_unknown_text
from tfpbtool.kinds.cluster.forms.shapes import is_surely_tf_config
from tfpbtool.kinds.cluster.forms.syntax.definition import (
    CHANGED_BEFORE_USE,
    Definition,
    Found,
    Misuse,
    Noted,
    NotJudged,
    Role,
    ServerCall,
    define_python_value,
    define_variable,
)
from tfpbtool.kinds.cluster.forms.syntax.python_flow import DataFlow, get_called_name
from tfpbtool.kinds.cluster.forms.syntax.python_order import Timeline, get_argument, name_strategy
from tfpbtool.kinds.cluster.forms.syntax.python_values import LiteralTracer, PythonSource
from tfpbtool.kinds.cluster.forms.syntax.traced import (
    Traced,
    explain_too_deep,
    refuse_deep_brackets,
)

_SETTERS = ("setdefault", "putenv", "setenv")
# Calls that cannot put their argument in the environment.
_KEEPING = ("print", "dumps", "len")


def find_definitions(source: Traced) -> Iterator[Noted]:
    try:
        program = PythonSource(source)
    except (SyntaxError, ValueError) as error:
        refuse_deep_brackets(source.text)
        yield describe_rejection(source, error)
        return
    except MemoryError as error:  # which is how the parser's stack overflows
        raise explain_too_deep() from error
    yield from sorted(_Finder(program).find_all(), key=lambda each: each.offset)


def is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError, MemoryError):
        return False
    return True


def describe_rejection(source: Traced, error: Exception) -> NotJudged:
    line = (error.lineno or 1) if isinstance(error, SyntaxError) else 1
    index = sum(len(text) + 1 for text in source.text.split("\n")[: line - 1])
    return NotJudged(source.find_offset(index), "it does not parse as Python 3")


def _is_known(found: Found) -> bool:
    return isinstance(found, Definition) and not found.unknowns


class _Finder:
    """Finds the definitions of one program, and what the program does with them."""

    def __init__(self, program: PythonSource) -> None:
        self._program = program
        self._names = program.names
        self._resolve = program.names.resolve
        self._values = LiteralTracer(program)
        self._calls = [node for node in program.names.nodes if isinstance(node, ast.Call)]

    def find_all(self) -> Iterator[Noted]:
        by_use = dict(pair for node in self._names.nodes for pair in self._find_by_use(node))
        by_shape = dict(pair for node in self._names.nodes for pair in self._find_by_shape(node))
        self._add_servers(by_use)
        # An Estimator reads the variable itself, later, and by other rules.
        if not self._list_calls("RunConfig"):
            self._add_resolved_strategies(by_use)
            yield from self._follow_stores(by_use)
        if not by_use:
            yield from self._find_never_stored(by_shape)
        if by_shape and not all(map(_is_known, (*by_use.values(), *by_shape.values()))):
            self._set_ingredients_aside(by_shape, by_use)
        yield from by_use.values()
        yield from by_shape.values()

    def _find_by_use(self, node: ast.AST) -> Iterator[tuple[ast.expr, Found]]:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    if isinstance(target, ast.Subscript) and self._is_variable(target.slice):
                        is_environment = "environ" in self._program.get_written(target.value)
                        yield target, self._define_stored(target, value, is_environment)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if key and self._is_variable(key):
                        yield key, self._define_stored(key, value)
            case ast.keyword("TF_CONFIG", value):
                yield value, self._define_stored(value, value)
            case ast.Call(function, [key, value]) if get_called_name(function) in _SETTERS:
                if self._is_variable(key):
                    yield node, self._define_stored(node, value)
            case ast.Call(function) if get_called_name(function) == "ClusterSpec":
                if jobs := get_argument(node, 0, "cluster"):
                    yield node, self._define_value(node, Role.VALUE, jobs)
            case ast.Call() if jobs := self._get_served_cluster(node):
                if isinstance(self._resolve(jobs), ast.Dict):
                    yield self._resolve(jobs), self._define_value(jobs, Role.VALUE, jobs)

    def _find_by_shape(self, node: ast.AST) -> Iterator[tuple[ast.expr, Found]]:
        """A dict with a `cluster` of jobs, unless it has been found by its use."""
        match node:
            case ast.Dict(keys) if node not in self._values.used:
                names = [key.value for key in keys if isinstance(key, ast.Constant)]
            case ast.Call(ast.Name("dict"), [], keywords) if node not in self._values.used:
                names = [keyword.arg for keyword in keywords]
            case _:
                return
        if "cluster" in names:
            found = self._define_value(node, Role.VALUE, node)
            if (isinstance(found, Definition) and is_surely_tf_config(found.literal.value)) or (
                isinstance(found, NotJudged) and "task" in names
            ):
                yield node, found

    def _set_ingredients_aside(
        self, by_shape: dict[ast.expr, Found], by_use: dict[ast.expr, Found]
    ) -> None:
        """Where a cluster is computed, a dict that is never used whole may be its raw material."""
        users = self._list_calls("dumps", "dump", "ClusterSpec")
        final = DataFlow(self._names).find_sources(call.args[0] for call in users if call.args)
        for node, found in by_shape.items():
            others = (each for each in (*by_use.values(), *by_shape.values()) if each is not found)
            is_spare = isinstance(found, Definition) and node not in final
            if is_spare and not all(map(_is_known, others)):
                by_shape[node] = NotJudged(found.offset, CHANGED_BEFORE_USE)

    def _find_never_stored(self, by_shape: dict[ast.expr, Found]) -> Iterator[Misuse]:
        """A dict that the program keeps to itself, though its strategy reads the variable."""
        strategies = filter(name_strategy, self._calls)
        if all(get_argument(call, 0, "cluster_resolver") for call in strategies):
            return
        if any(
            isinstance(node, ast.Constant) and self._is_variable(node) for node in self._names.nodes
        ):
            return
        takers = (call for call in self._calls if get_called_name(call.func) not in _KEEPING)
        given = (
            value for call in takers for value in (*call.args, *(k.value for k in call.keywords))
        )
        handed_on = {part for value in given for part in ast.walk(self._resolve(value))}
        handed_on |= {self._resolve(part) for part in handed_on if isinstance(part, ast.Name)}
        for node, found in by_shape.items():
            if node not in handed_on:
                fault = "this value is never stored in os.environ, which the strategy reads"
                yield Misuse(found.offset, "never-delivered", fault, is_sure=False)

    def _add_servers(self, by_use: dict[ast.expr, Found]) -> None:
        for call in self._calls:
            if cluster := self._get_served_cluster(call):
                node = self._resolve(cluster)
                if isinstance(found := by_use.get(node), Definition):
                    job = self._read_argument(call, 1, "job_name")
                    index = self._read_argument(call, 2, "task_index")
                    name = None if job is None else str(job)
                    server = ServerCall(self._find_offset(call), name, index)
                    by_use[node] = replace(found, servers=(*found.servers, server))

    def _get_served_cluster(self, call: ast.Call) -> ast.expr | None:
        """The cluster that a call of TensorFlow's Server is given."""
        if get_called_name(call.func) != "Server":
            return None
        cluster = get_argument(call, 0, "server_or_cluster_def")
        if converted := self._match_call(cluster, "as_cluster_def"):
            cluster = converted.func.value if isinstance(converted.func, ast.Attribute) else None
        is_named = re.search(r"(train|distribute|server_lib)\.", ast.unparse(call.func))
        return cluster if is_named or self._match_call(cluster, "ClusterSpec") else None

    def _read_argument(self, call: ast.Call, position: int, name: str) -> str | int | None:
        argument = get_argument(call, position, name)
        match argument and self._resolve(argument):
            case None:
                return None
            case ast.Constant(str() | int() | None as value):
                return value
        return mark_unknown_text(name)

    def _add_resolved_strategies(self, by_use: dict[ast.expr, Found]) -> None:
        """Note the strategy that gets a ClusterSpec through a SimpleClusterResolver."""
        for call in filter(name_strategy, self._calls):
            given = get_argument(call, 0, "cluster_resolver")
            if resolver := self._match_call(given, "SimpleClusterResolver"):
                spec = self._match_call(get_argument(resolver, 0, "cluster_spec"), "ClusterSpec")
                if spec and isinstance(found := by_use.get(spec), Definition):
                    by_use[spec] = replace(found, strategy=name_strategy(call))

    def _follow_stores(self, by_use: dict[ast.expr, Found]) -> Iterator[Misuse]:
        """Note what becomes of each value that the program puts in its own environment."""
        stores = self._list_stores(by_use)
        if not stores:
            return
        timeline = Timeline(self._names, stores)
        for store in stores:
            found = by_use[store]
            strategy = timeline.find_strategy(store)
            rewrite = timeline.find_rewrite(store)
            early = timeline.find_early_build(store)
            if early and not (isinstance(found, Definition) and found.literal.value == {}):
                fault = "the strategy is built before TF_CONFIG is set"
                yield Misuse(self._find_offset(early.node), "set-too-late", fault, early.is_sure)
            elif strategy and self._match_call(store, "putenv") and len(stores) == 1:
                fault = "putenv does not change os.environ, which the strategy reads"
                yield Misuse(found.offset, "never-delivered", fault)
            if isinstance(found, Definition) and rewrite and not _is_known(by_use[rewrite]):
                by_use[store] = NotJudged(found.offset, CHANGED_BEFORE_USE)
            elif isinstance(found, Definition) and strategy:
                by_use[store] = replace(found, strategy=name_strategy(strategy))

    def _list_stores(self, by_use: dict[ast.expr, Found]) -> list[ast.expr]:
        """Those of the places that set the variable for this process, and not for a child."""
        updates = (call for call in self._list_calls("update") if self._is_on_environment(call))
        updated = {node for call in updates for node in ast.walk(call)}
        return [node for node in by_use if node in updated or self._is_on_environment(node)]

    def _is_on_environment(self, node: ast.expr) -> bool:
        match node:
            case ast.Subscript(owner) | ast.Call(ast.Attribute(owner, "setdefault" | "update")):
                return get_called_name(owner) == "environ"
        return self._match_call(node, "putenv") is not None

    def _list_calls(self, *names: str) -> list[ast.Call]:
        return [call for call in self._calls if get_called_name(call.func) in names]

    def _match_call(self, node: ast.expr | None, name: str) -> ast.Call | None:
        """The call of `name` that a node is, or stands for."""
        call = node and self._resolve(node)
        return call if isinstance(call, ast.Call) and get_called_name(call.func) == name else None

    def _is_variable(self, key: ast.expr) -> bool:
        bound = self._resolve(key)
        return isinstance(bound, ast.Constant) and bound.value == "TF_CONFIG"

    def _define_stored(self, at: ast.expr, value: ast.expr, is_environment: bool = False) -> Found:
        if text := self._program.trace_string(value):
            return define_variable(self._find_offset(at), text)
        match self._resolve(value):
            case ast.Call(function, [argument]) if get_called_name(function) == "dumps":
                match self._resolve(argument):
                    case ast.Call(inner, [config]) if get_called_name(inner) in ("dumps", "str"):
                        return self._define_value(at, Role.NOT_DUMPED, config)
                return self._define_value(at, Role.DUMPED, argument)
            case ast.Call(ast.Name("str" | "repr"), [argument]):
                return self._define_value(at, Role.NOT_DUMPED, argument)
        return self._define_value(at, Role.NOT_DUMPED if is_environment else Role.VALUE, value)

    def _define_value(self, at: ast.expr, role: Role, value: ast.expr) -> Found:
        return define_python_value(self._find_offset(at), role, self._values.trace_literal(value))

    def _find_offset(self, node: ast.expr) -> int:
        return self._program.source.find_offset(self._program.find_span(node)[0])
