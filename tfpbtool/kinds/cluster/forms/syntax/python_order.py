"""The order in which a Python program sets TF_CONFIG and builds its distribution strategy."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from tfpbtool.kinds.cluster.forms.syntax.python_flow import Function, Names, get_called_name

_STRATEGY_OF_CLASS = {
    "MultiWorkerMirroredStrategy": "multi-worker",
    "ParameterServerStrategy": "parameter-server",
}
# A child process reads the variable afresh. `magic` stands for a notebook's shell command.
_LAUNCHERS = re.compile(
    r"(.*\.)?(Popen|Process|Pool|ProcessPoolExecutor|check_call|check_output|magic)"
    r"|(subprocess|sp)\.\w+|(os\.)?(system|popen|fork|(exec|spawn)[lv]\w*)|run|call"
)
# Functions that each call the one before twice would otherwise fill the memory.
_MAX_ACTIONS = 200

# A branching statement, and which of its branches is taken.
Branch = tuple[ast.AST, int]


class Verb(Enum):
    """What a program does that bears on TF_CONFIG."""

    SET = auto()
    UNSET = auto()
    READ = auto()
    BUILD = auto()  # a strategy that reads the variable
    HAND_ON = auto()  # to another process or a resolver, which may read it


class Action(NamedTuple):
    """One thing that the program does at `node`, if it takes all of `branches`."""

    verb: Verb
    node: ast.expr
    branches: frozenset[Branch] = frozenset()

    def can_run_with(self, other: "Action") -> bool:
        """Whether one run of the program can do both."""
        taken = dict(self.branches)
        return all(taken.get(statement, arm) == arm for statement, arm in other.branches)


class EarlyBuild(NamedTuple):
    """A strategy that is built before the variable is set.

    That is no sure fault under a condition, or if the program expects a value from outside.
    """

    node: ast.expr
    is_sure: bool


def get_argument(call: ast.Call, position: int, name: str) -> ast.expr | None:
    """The argument that is given by position or by name, or else a `*` or `**` that may hold it."""
    for number, argument in enumerate(call.args):
        if number == position or isinstance(argument, ast.Starred):
            return argument
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    return given.get(name) or given.get(None)


def name_strategy(call: ast.Call) -> str | None:
    """The strategy that a call builds, unless it is TensorFlow 1's, which has other rules."""
    strategy = _STRATEGY_OF_CLASS.get(get_called_name(call.func))
    if strategy is None or re.search(r"\b(v1|contrib)\.", ast.unparse(call.func)):
        return None
    is_old = strategy == "parameter-server" and not get_argument(call, 0, "cluster_resolver")
    return None if is_old else strategy


class Timeline:
    """What a program does, in order, with each call of its own functions followed.

    `stores` are the nodes that set the variable in the program's own environment.
    """

    def __init__(self, names: Names, stores: Collection[ast.expr]) -> None:
        self._names = names
        self._stores = stores
        self._actions_in: dict[Function, list[Action]] = {}
        self._functions: dict[str, list[Function]] = {}
        for node in names.nodes:
            if isinstance(node, Function):
                self._functions.setdefault(node.name, []).append(node)
            elif isinstance(node, ast.ClassDef):
                self._functions.setdefault(node.name, []).extend(_list_constructors(node))
        main = list(self._walk_block(names.module.body))
        # A function that the file does not call runs after the module's statements, if at all.
        uncalled = [n for n in names.nodes if isinstance(n, Function) and n not in self._actions_in]
        self._runs = [main]
        self._runs += (main + list(_put_under((f, 0), self._walk_function(f))) for f in uncalled)

    def find_strategy(self, store: ast.expr) -> ast.Call | None:
        """The call that is sure to build a strategy from what is stored at a node."""
        for _, action, after in self._split_runs(store):
            for later in after:
                if later.verb in (Verb.SET, Verb.UNSET):
                    break
                is_sure = later.verb is Verb.BUILD and later.branches <= action.branches
                if is_sure and isinstance(later.node, ast.Call):
                    return later.node
        return None

    def find_early_build(self, store: ast.expr) -> EarlyBuild | None:
        """The strategy that is built before the variable is first set, if none is built after."""
        builds: list[EarlyBuild] = []
        for before, action, after in self._split_runs(store):
            verbs = {each.verb for each in before}
            if Verb.SET in verbs or any(each.verb in (Verb.BUILD, Verb.HAND_ON) for each in after):
                return None
            builds += (
                EarlyBuild(each.node, each.branches <= action.branches and Verb.READ not in verbs)
                for each in before
                if each.verb is Verb.BUILD
            )
        return builds[0] if builds else None

    def find_rewrite(self, store: ast.expr) -> ast.expr | None:
        """The node that sets the variable anew, once the program has read back what it stored."""
        for _, _, after in self._split_runs(store):
            was_read = False
            for later in after:
                if later.verb is Verb.SET and was_read:
                    return later.node
                if later.verb is not Verb.READ:
                    break
                was_read = True
        return None

    def _split_runs(self, node: ast.expr) -> Iterator[tuple[list[Action], Action, list[Action]]]:
        """Each action at a node, between those that can come before it and after it."""
        for run in self._runs:
            for number, action in enumerate(run):
                if action.node is node:
                    before = list(filter(action.can_run_with, run[:number]))
                    yield before, action, list(filter(action.can_run_with, run[number + 1 :]))

    def _walk_function(self, function: Function) -> list[Action]:
        if function not in self._actions_in:
            self._actions_in[function] = []  # for a function that calls itself
            self._actions_in[function] = list(self._walk_block(function.body))[:_MAX_ACTIONS]
        return self._actions_in[function]

    def _walk_block(self, statements: Sequence[ast.AST]) -> Iterator[Action]:
        taken: set[Branch] = set()
        for statement in statements:
            for action in self._walk(statement):
                yield action._replace(branches=action.branches | taken)
            if isinstance(statement, ast.If) and _is_exit(statement.body[-1]):
                taken.add((statement, 1))

    def _walk(self, node: ast.AST) -> Iterator[Action]:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                return
            case ast.If(ast.Compare(ast.Name("__name__")), body):
                yield from self._walk_block(body)
            case ast.If(test, body, otherwise):
                yield from self._walk_branches(node, [test], [body, otherwise])
            case ast.IfExp(test, value, other):
                yield from self._walk_branches(node, [test], [[value], [other]])
            case ast.Match(subject, cases):
                yield from self._walk_branches(node, [subject], [case.body for case in cases])
            case ast.ExceptHandler(body=body):
                yield from self._walk_branches(node, [], [body])
            case ast.BinOp():  # a long sum is as deep as it is long
                yield from self._walk_block(_list_operands(node))
            case ast.Assign(targets, value):
                yield from self._walk_block([value, *targets])
            case _:
                yield from self._walk_block(list(ast.iter_child_nodes(node)))
        if isinstance(node, ast.expr):
            yield from self._find_own_actions(node)

    def _walk_branches(
        self, node: ast.AST, head: Sequence[ast.AST], arms: Sequence[Sequence[ast.AST]]
    ) -> Iterator[Action]:
        yield from self._walk_block(head)
        for number, arm in enumerate(arms):
            yield from _put_under((node, number), list(self._walk_block(arm)))

    def _find_own_actions(self, node: ast.expr) -> Iterator[Action]:
        match node:
            case _ if node in self._stores:
                yield Action(Verb.SET, node)
            case ast.Subscript(_, ast.Constant("TF_CONFIG"), ast.Del()) | ast.Call(
                ast.Attribute(_, "pop"), [ast.Constant("TF_CONFIG"), *_]
            ):
                yield Action(Verb.UNSET, node)
            case ast.Subscript(_, ast.Constant("TF_CONFIG"), ast.Load()) | ast.Call(
                _, [ast.Constant("TF_CONFIG"), *_]
            ):
                yield Action(Verb.READ, node)
            case ast.Call(ast.Attribute(_, "run"), [ast.Name(name)]) if name in self._functions:
                yield from self._follow_call(name)  # absl's app.run(main)
            case ast.Call(function) if get_called_name(function) in self._functions:
                yield from self._follow_call(get_called_name(function))
            case ast.Call() if name_strategy(node):
                yield Action(Verb.BUILD if self._reads_variable(node) else Verb.HAND_ON, node)
            case ast.Call(function) if _LAUNCHERS.fullmatch(_name_in_full(function)):
                yield Action(Verb.HAND_ON, node)

    def _follow_call(self, name: str) -> list[Action]:
        functions = self._functions[name]
        return self._walk_function(functions[0]) if len(functions) == 1 else []

    def _reads_variable(self, strategy: ast.Call) -> bool:
        resolver = get_argument(strategy, 0, "cluster_resolver")
        match resolver and self._names.resolve(resolver):
            case ast.Call(function):
                return get_called_name(function) == "TFConfigClusterResolver"
            case None | ast.Constant(None) | ast.Attribute(attr="NCCL" | "RING" | "AUTO"):
                return True  # the experimental class takes the kind of communication first
        return False


def _is_exit(statement: ast.stmt) -> bool:
    """Whether the function or the program ends there without an error."""
    match statement:
        case ast.Expr(ast.Call(function)):
            return get_called_name(function) == "exit"
    return isinstance(statement, ast.Return)


def _name_in_full(function: ast.expr) -> str:
    """What a call calls, with the name of its module or object."""
    owner = f"{get_called_name(function.value)}." if isinstance(function, ast.Attribute) else ""
    return owner + get_called_name(function)


def _list_operands(node: ast.expr) -> list[ast.expr]:
    operands = []
    while isinstance(node, ast.BinOp):
        operands.append(node.right)
        node = node.left
    return [node, *reversed(operands)]


def _list_constructors(definition: ast.ClassDef) -> list[Function]:
    methods = (each for each in definition.body if isinstance(each, Function))
    return [method for method in methods if method.name == "__init__"]


def _put_under(branch: Branch, actions: list[Action]) -> Iterator[Action]:
    return (action._replace(branches=action.branches | {branch}) for action in actions)
