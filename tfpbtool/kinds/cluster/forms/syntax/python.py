"""Python programs: what is stored as TF_CONFIG, given to ClusterSpec, or written like either."""

import ast
from collections.abc import Iterator

from tfpbtool.kinds.cluster.forms.shapes import is_surely_tf_config
from tfpbtool.kinds.cluster.forms.syntax.definition import (
    Definition,
    Found,
    NotJudged,
    Role,
    of_python_value,
    of_variable,
)
from tfpbtool.kinds.cluster.forms.syntax.python_flow import name_of
from tfpbtool.kinds.cluster.forms.syntax.python_values import Program, Values
from tfpbtool.kinds.cluster.forms.syntax.traced import Traced, refuse_deep_brackets, too_deep

_SETTERS = ("setdefault", "putenv", "setenv")


def definitions(source: Traced) -> Iterator[Found]:
    try:
        program = Program(source)
    except (SyntaxError, ValueError) as error:
        refuse_deep_brackets(source.text)
        yield rejection(source, error)
        return
    except MemoryError as error:  # which is how the parser's stack overflows
        raise too_deep() from error
    finder = _Finder(program)
    nodes = program.names.nodes
    found = [each for node in nodes for each in finder.by_use(node)]
    found += [each for node in nodes for each in finder.by_shape(node)]
    yield from sorted(found, key=lambda each: each.offset)


def is_python(text: str) -> bool:
    try:
        ast.parse(text)
    except (SyntaxError, ValueError, MemoryError):
        return False
    return True


def rejection(source: Traced, error: Exception) -> NotJudged:
    line = (error.lineno or 1) if isinstance(error, SyntaxError) else 1
    index = sum(len(text) + 1 for text in source.text.split("\n")[: line - 1])
    return NotJudged(source.offset(index), "it does not parse as Python 3")


class _Finder:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._values = Values(program)

    def by_use(self, node: ast.AST) -> Iterator[Found]:
        match node:
            case ast.Assign(targets=targets, value=value):
                for target in targets:
                    if isinstance(target, ast.Subscript) and self._is_variable(target.slice):
                        is_environment = "environ" in self._program.written(target.value)
                        yield self._stored(target, value, is_environment)
            case ast.Dict(keys, values):
                for key, value in zip(keys, values, strict=True):
                    if key and self._is_variable(key):
                        yield self._stored(key, value)
            case ast.keyword("TF_CONFIG", value):
                yield self._stored(value, value)
            case ast.Call(function, [key, value]) if name_of(function) in _SETTERS:
                if self._is_variable(key):
                    yield self._stored(node, value)
            case ast.Call(function, [jobs]) | ast.Call(
                function, [], [ast.keyword("cluster", jobs)]
            ):
                if name_of(function) == "ClusterSpec":
                    yield self._value(node, Role.VALUE, jobs)

    def by_shape(self, node: ast.AST) -> Iterator[Found]:
        """A dict with a `cluster` of jobs, unless it has been found by its use."""
        match node:
            case ast.Dict(keys) if node not in self._values.used:
                names = [key.value for key in keys if isinstance(key, ast.Constant)]
            case ast.Call(ast.Name("dict"), [], keywords) if node not in self._values.used:
                names = [keyword.arg for keyword in keywords]
            case _:
                return
        if "cluster" in names:
            found = self._value(node, Role.VALUE, node)
            if isinstance(found, Definition) and is_surely_tf_config(found.literal.value):
                yield found

    def _is_variable(self, key: ast.expr) -> bool:
        bound = self._resolved(key)
        return isinstance(bound, ast.Constant) and bound.value == "TF_CONFIG"

    def _resolved(self, node: ast.expr) -> ast.expr:
        bound = self._program.names.value_of(node) if isinstance(node, ast.Name) else None
        return bound or node

    def _stored(self, at: ast.expr, value: ast.expr, is_environment: bool = False) -> Found:
        if text := self._program.string(value):
            return of_variable(self._offset(at), text)
        match self._resolved(value):
            case ast.Call(function, [argument]) if name_of(function) == "dumps":
                match self._resolved(argument):
                    case ast.Call(inner, [config]) if name_of(inner) in ("dumps", "str"):
                        return self._value(at, Role.NOT_DUMPED, config)
                return self._value(at, Role.DUMPED, argument)
            case ast.Call(ast.Name("str" | "repr"), [argument]):
                return self._value(at, Role.NOT_DUMPED, argument)
        return self._value(at, Role.NOT_DUMPED if is_environment else Role.VALUE, value)

    def _value(self, at: ast.expr, role: Role, value: ast.expr) -> Found:
        return of_python_value(self._offset(at), role, self._values.literal(value))

    def _offset(self, node: ast.expr) -> int:
        return self._program.source.offset(self._program.span(node)[0])
