"""Where a Python program binds its names, where their values come from, and which it may change."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

# A name, with the scope that it belongs to. That of a builtin is None.
Variable: TypeAlias = tuple[ast.AST | None, str]

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)

# The keys that lead to a part of a value. The empty path is all of it.
Path: TypeAlias = tuple[object, ...]
# In a path, any key or index at all.
ANY_KEY = object()

# An attribute of any object, or the result of any function, goes by its name: ".name", "name()".
Holder: TypeAlias = ast.expr | Variable | str
Function: TypeAlias = ast.FunctionDef | ast.AsyncFunctionDef

# The items of their results are those of their arguments.
_PASSING_ON = ("copy", "deepcopy", "dict", "list", "items", "values", "enumerate", "zip", "sorted")

_CHANGING_METHODS = {"append", "extend", "insert", "remove", "clear", "sort", "reverse", "update"}
_KEYED_METHODS = {"pop", "setdefault"}
_ONLY_READING = re.compile(
    r"p?print|display|(safe_)?dumps?|write|log|debug|info|warn(ing)?|error|assert\w*"
    r"|ClusterSpec|Server|append|extend|update"
)
# Past this many, all of a value counts as changed: `a = a["next"]` makes paths without end.
_MAX_PATHS = 32


class Names:
    """Where a program binds its names.

    `nodes` has every node of the program, and `scope_of` the function or module around each.
    """

    def __init__(self, module: ast.Module) -> None:
        self.module = module
        self.nodes: list[ast.AST] = []
        self.scope_of: dict[ast.AST, ast.AST] = {}
        self._bindings: dict[Variable, list[ast.AST]] = defaultdict(list)
        self._assigned: dict[ast.AST, ast.expr] = {}  # by the name on the left
        self._shared: set[str] = set()  # by `global` or `nonlocal`
        pending: list[tuple[ast.AST, ast.AST]] = [(node, module) for node in module.body]
        while pending:
            node, scope = pending.pop()
            self.nodes.append(node)
            self.scope_of[node] = scope
            self._note_binding(node, scope)
            inner = node if isinstance(node, _SCOPES) else scope
            pending += ((child, inner) for child in ast.iter_child_nodes(node))

    def find_value(self, name: ast.Name) -> ast.expr | None:
        """What a name is bound to, if that happens once."""
        bindings = self._bindings.get(self.find_variable(name), [])
        if len(bindings) != 1 or name.id in self._shared:
            return None
        return self._assigned.get(bindings[0])

    def resolve(self, node: ast.expr) -> ast.expr:
        """The value of a name that is bound once, or else the node itself."""
        bound = self.find_value(node) if isinstance(node, ast.Name) else None
        return bound or node

    def find_variable(self, name: ast.Name) -> Variable:
        """The name in the innermost scope that binds it."""
        scope = self.scope_of.get(name)
        while scope is not None and (scope, name.id) not in self._bindings:
            scope = self.scope_of.get(scope)
        return scope, name.id

    def _note_binding(self, node: ast.AST, scope: ast.AST) -> None:
        match node:
            case ast.Assign(targets=targets, value=value):
                self._assigned.update(dict.fromkeys(targets, value))
            case ast.AnnAssign(target=target, value=ast.expr() as value):
                self._assigned[target] = value
            case ast.Global(names=names) | ast.Nonlocal(names=names):
                self._shared.update(names)
            case (
                ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.MatchAs(name=str(name))
            ):
                self._bindings[scope, name].append(node)
            case ast.alias(name=name, asname=other_name):
                self._bindings[scope, other_name or name].append(node)


def get_called_name(function: ast.expr) -> str:
    """What a call calls, without its module or object."""
    match function:
        case ast.Name(name) | ast.Attribute(_, name):
            return name
    return ""


class ValuePart(NamedTuple):
    """A part of a value, reached from its holder by a path of keys."""

    holder: Holder
    path: Path


class DataFlow:
    """Follows values back through names, calls and loops.

    Takes no account of the order of statements. `functions` are by name.
    """

    def __init__(self, names: Names) -> None:
        self._names = names
        self._given: dict[Holder, list[Holder]] = defaultdict(list)
        self._taken_from: dict[Holder, list[Holder]] = defaultdict(list)  # as one of its items
        self.functions: dict[str, list[Function]] = defaultdict(list)
        for node in names.nodes:
            if isinstance(node, Function):
                self.functions[node.name].append(node)
        self._in_classes = {
            statement
            for node in names.nodes
            if isinstance(node, ast.ClassDef)
            for statement in node.body
        }
        for node in names.nodes:
            self._note(node)

    def find_origins(self, part: ValuePart) -> Iterator[ValuePart]:
        """One step back: the same part, in each place that its holder may have got it from."""
        holder, path = part
        yield from (ValuePart(value, path) for value in self._given.get(holder, []))
        yield from (
            ValuePart(whole, (ANY_KEY, *path)) for whole in self._taken_from.get(holder, [])
        )
        for key, value in _list_members(holder):
            if len(path) > 1 and (ANY_KEY in (key, path[0]) or key == path[0]):
                yield ValuePart(value, path[1:])
        match holder:
            case ast.Name() | ast.Attribute():
                yield ValuePart(self._find_holder(holder), path)
            case ast.Subscript(whole, key) | ast.Call(
                ast.Attribute(whole, "get" | "setdefault"), [key, *_]
            ):
                yield get_member(whole, key, path)
            case ast.Call(function, arguments) if get_called_name(function) in _PASSING_ON:
                owners = [function.value] if isinstance(function, ast.Attribute) else []
                yield from (ValuePart(value, path) for value in arguments or owners)
            case ast.Call(function):
                yield ValuePart(f"{get_called_name(function)}()", path)
            case ast.IfExp(_, left, right) | ast.BinOp(left, ast.BitOr(), right):
                yield from (ValuePart(left, path), ValuePart(right, path))
            case ast.BoolOp(_, values):
                yield from (ValuePart(value, path) for value in values)
            case ast.Dict(keys, values):
                pairs = zip(keys, values, strict=True)
                yield from (ValuePart(value, path) for key, value in pairs if key is None)

    def find_sources(self, values: Iterable[ast.expr]) -> set[Holder]:
        """All that may become one of the values as it is: whole, or by its "cluster" key."""
        pending = [ValuePart(value, ()) for value in values]
        seen = set(pending)
        while pending:
            origins = set(self.find_origins(pending.pop())) - seen
            kept = [part for part in origins if part.path in ((), ("cluster",), (ANY_KEY,))]
            seen.update(kept)
            pending += kept
        items = (item for part in seen if part.path for _, item in _list_members(part.holder))
        return {part.holder for part in seen} | set(items)

    def _find_holder(self, target: ast.expr) -> Holder:
        match target:
            case ast.Name():
                return self._names.find_variable(target)
            case ast.Attribute(attr=word):
                return f".{word}"
        return target

    def _note(self, node: ast.AST) -> None:
        match node:
            case ast.Assign(targets, value):
                for target in targets:
                    self._note_assignment(node, target, value)
            case ast.AnnAssign(target, _, ast.expr() as value) | ast.NamedExpr(target, value):
                self._note_assignment(node, target, value)
            case ast.For(target, whole) | ast.comprehension(target, whole):
                self._note_items(target, whole)
            case ast.Return(ast.expr() as value):
                scope = self._names.scope_of[node]
                if isinstance(scope, Function):
                    self._given[f"{scope.name}()"].append(value)
            case ast.Call(called):
                for function in self.functions.get(get_called_name(called), []):
                    for parameter, argument in _match_arguments(function, node):
                        self._given[function, parameter].append(argument)

    def _note_assignment(self, statement: ast.AST, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Tuple | ast.List):
            self._note_items(target, value)
        else:
            self._given[self._find_holder(target)].append(value)
        if statement in self._in_classes and isinstance(target, ast.Name):
            self._given[f".{target.id}"].append(value)

    def _note_items(self, target: ast.expr, whole: ast.expr) -> None:
        for name in ast.walk(target):
            if isinstance(name, ast.Name):
                self._taken_from[self._find_holder(name)].append(whole)


def get_member(whole: ast.expr, key: ast.expr | None, path: Path = ()) -> ValuePart:
    """A part of `whole[key]`."""
    return ValuePart(whole, (_get_key(key), *path))


def _get_key(key: ast.expr | None) -> object:
    return key.value if isinstance(key, ast.Constant) else ANY_KEY


def _list_members(holder: Holder) -> list[tuple[object, ast.expr]]:
    """The keys and values of a list or dict that is written out."""
    match holder:
        case ast.List(items) | ast.Tuple(items):
            return [(ANY_KEY, item) for item in items]
        case ast.Dict(keys, values):
            return [(_get_key(key), value) for key, value in zip(keys, values, strict=True) if key]
        case ast.Call(ast.Name("dict"), _, keywords):
            return [(keyword.arg, keyword.value) for keyword in keywords]
    return []


def _match_arguments(function: Function, call: ast.Call) -> Iterator[tuple[str, ast.expr]]:
    """What a call gives each parameter."""
    parameters = [each.arg for each in (*function.args.posonlyargs, *function.args.args)]
    if parameters[:1] in (["self"], ["cls"]):
        del parameters[0]
    yield from zip(parameters, call.args, strict=False)
    yield from ((keyword.arg, keyword.value) for keyword in call.keywords if keyword.arg)


class Changes:
    """Which parts of its lists and dicts a program may change after it has made them.

    Each change is followed back to the expressions that may have made the changed value.
    """

    def __init__(self, names: Names) -> None:
        self._names = names
        self._flow = DataFlow(names)
        self._last_lines: dict[Variable, int] = defaultdict(int)
        self._parameters: set[Variable] = set()
        for node in names.nodes:
            if isinstance(node, ast.Name):
                variable = names.find_variable(node)
                self._last_lines[variable] = max(self._last_lines[variable], node.lineno)
            elif isinstance(node, ast.arg):
                self._parameters.add((names.scope_of[node], node.arg))
        self._paths: dict[Holder, set[Path]] = defaultdict(set)
        pending = [part for node in names.nodes for part in self._find_changed_by(node)]
        while pending:
            holder, path = pending.pop()
            if len(self._paths[holder]) >= _MAX_PATHS:
                path = (ANY_KEY,)
            if path not in self._paths[holder]:
                self._paths[holder].add(path)
                pending += self._flow.find_origins(ValuePart(holder, path))

    def find_changed_keys(self, container: ast.expr) -> set[object]:
        """The keys or indices at which a list or dict gets another value, or loses one."""
        return {path[0] for path in self._paths[container] if len(path) == 1}

    def _find_changed_by(self, node: ast.AST) -> Iterator[ValuePart]:
        match node:
            case ast.Subscript(whole, key, ast.Store() | ast.Del()):
                yield get_member(whole, key)
            case ast.AugAssign(target):
                yield ValuePart(target, (ANY_KEY,))
            case ast.Call(ast.Attribute(owner, method), [key, *_]) if method in _KEYED_METHODS:
                yield get_member(owner, key)
            case ast.Call(ast.Attribute(owner, method)):
                if method in _CHANGING_METHODS | _KEYED_METHODS:
                    yield ValuePart(owner, (ANY_KEY,))
            case ast.Expr(ast.Call() as call):
                yield from self._find_handed_over(call)
            case _:
                yield from _find_overridden(node)

    def _find_handed_over(self, call: ast.Call) -> Iterator[ValuePart]:
        """A function from elsewhere, whose result is dropped, may be there to fill its argument."""
        name = get_called_name(call.func)
        if name in self._flow.functions or _ONLY_READING.fullmatch(name):
            return
        for argument in (*call.args, *(keyword.value for keyword in call.keywords)):
            if self._is_used_after(argument, call):
                yield ValuePart(argument, (ANY_KEY,))

    def _is_used_after(self, value: ast.expr, call: ast.Call) -> bool:
        while isinstance(value, ast.Subscript):
            value = value.value
        if not isinstance(value, ast.Name):
            return isinstance(value, ast.Attribute)
        variable = self._names.find_variable(value)
        return variable in self._parameters or self._last_lines[variable] > (call.end_lineno or 0)


def _find_overridden(node: ast.AST) -> Iterator[ValuePart]:
    """The placeholders of a dict that is a template for another."""
    match node:
        case ast.Call(ast.Name("dict"), [template], keywords):
            yield from (ValuePart(template, (keyword.arg or ANY_KEY,)) for keyword in keywords)
        case ast.BinOp(template, ast.BitOr(), other):
            keys = other.keys if isinstance(other, ast.Dict) else [None]
            yield from (get_member(template, key) for key in keys)
        case ast.Dict([None, *keys], [template, *_]):
            yield from (get_member(template, key) for key in keys)
