"""Python programs: what is stored as TF_CONFIG, given to ClusterSpec, or written like either."""

import ast
from collections.abc import Iterator

from tfpbtool.kinds.cluster.forms.shapes import is_surely_tf_config
from tfpbtool.kinds.cluster.forms.syntax.definition import (
    Definition,
    Found,
    NotJudged,
    Role,
    define_python_value,
    define_variable,
)
from tfpbtool.kinds.cluster.forms.syntax.python_flow import get_called_name
from tfpbtool.kinds.cluster.forms.syntax.python_values import LiteralTracer, PythonSource
from tfpbtool.kinds.cluster.forms.syntax.traced import (
    Traced,
    explain_too_deep,
    refuse_deep_brackets,
)

_SETTERS = ("setdefault", "putenv", "setenv")


def find_definitions(source: Traced) -> Iterator[Found]:
    try:
        program = PythonSource(source)
    except (SyntaxError, ValueError) as error:
        refuse_deep_brackets(source.text)
        yield describe_rejection(source, error)
        return
    except MemoryError as error:  # which is how the parser's stack overflows
        raise explain_too_deep() from error
    finder = _Finder(program)
    nodes = program.names.nodes
    found = [each for node in nodes for each in finder.find_by_use(node)]
    found += [each for node in nodes for each in finder.find_by_shape(node)]
    yield from sorted(found, key=lambda each: each.offset)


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


class _Finder:
    """Finds the definitions at each node of one program."""

    def __init__(self, program: PythonSource) -> None:
        self._program = program
        self._values = LiteralTracer(program)

    def find_by_use(self, node: ast.AST) -> Iterator[Found]:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    if isinstance(target, ast.Subscript) and self._is_variable(target.slice):
                        is_environment = "environ" in self._program.get_written(target.value)
                        yield self._define_stored(target, value, is_environment)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if key and self._is_variable(key):
                        yield self._define_stored(key, value)
            case ast.keyword("TF_CONFIG", value):
                yield self._define_stored(value, value)
            case ast.Call(function, [key, value]) if get_called_name(function) in _SETTERS:
                if self._is_variable(key):
                    yield self._define_stored(node, value)
            case ast.Call(function, [jobs]) | ast.Call(
                function, [], [ast.keyword("cluster", jobs)]
            ):
                if get_called_name(function) == "ClusterSpec":
                    yield self._define_value(node, Role.VALUE, jobs)

    def find_by_shape(self, node: ast.AST) -> Iterator[Found]:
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
            if isinstance(found, Definition) and is_surely_tf_config(found.literal.value):
                yield found

    def _is_variable(self, key: ast.expr) -> bool:
        bound = self._resolve(key)
        return isinstance(bound, ast.Constant) and bound.value == "TF_CONFIG"

    def _resolve(self, node: ast.expr) -> ast.expr:
        bound = self._program.names.find_value(node) if isinstance(node, ast.Name) else None
        return bound or node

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
