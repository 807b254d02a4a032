"""A Python expression as the text of a literal, as far as it can be known without running it."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

from tfpbtool.kinds.cluster.cluster import unknown_text, unknown_values
from tfpbtool.kinds.cluster.forms.syntax.python_flow import ANY_KEY, Changes, Names
from tfpbtool.kinds.cluster.forms.syntax.traced import Piece, Quoting, Traced

_ESCAPES = {r"\\": "\\", r"\'": "'", r"\"": '"', r"\n": "\n", r"\t": "\t", "\\\n": ""}
_PERCENT_FIELD = r"%%|%(?:\(\w+\))?[-+ #0-9.]*[a-z]"
_FORMAT_FIELD = r"\{\{|\}\}|\{[^{}]*\}"


class Program:
    """Raises SyntaxError or ValueError for what is not Python."""

    def __init__(self, source: Traced) -> None:
        self.source = source
        self.names = Names(ast.parse(source.text))
        self._lines = re.split(r"[\n\r]", source.text)
        self._line_starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))
        self._columns = cache(self._columns_of)
        self._strings: dict[ast.expr, Traced | None] = {}

    def span(self, node: ast.expr | ast.keyword) -> tuple[int, int]:
        start = self._index(node.lineno, node.col_offset)
        return start, self._index(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def written(self, node: ast.expr) -> str:
        start, end = self.span(node)
        return self.source.text[start:end]

    def _index(self, line: int, byte: int) -> int:
        column = byte if self._lines[line - 1].isascii() else self._columns(line)[byte]
        return self._line_starts[line - 1] + column

    def _columns_of(self, line: int) -> dict[int, int]:
        """The tree counts the bytes of a line, and the text its characters."""
        sizes = (len(character.encode()) for character in self._lines[line - 1])
        return {byte: column for column, byte in enumerate(accumulate(sizes, initial=0))}

    def string(self, node: ast.expr) -> Traced | None:
        """The text of an expression, or None unless it is sure to be a string."""
        if node not in self._strings:
            self._strings[node] = None  # for a name that is bound to itself
            self._strings[node] = self._string(node)
        return self._strings[node]

    def _string(self, node: ast.expr) -> Traced | None:
        match node:
            case ast.Constant(value=str(value)):
                return self._constant(node, value)
            case ast.Name():
                bound = self.names.value_of(node)
                return self.string(bound) if bound else None
            case ast.JoinedStr(values=parts):
                return self._computed(node, "".join(map(self._formatted, parts)))
            case ast.BinOp(left, ast.Add(), right) if self.string(left) or self.string(right):
                return Traced(self.source, [self._operand(left), self._operand(right)])
            case ast.BinOp(left, ast.Mod(), right) if template := self.string(left):
                return _filled(template, _PERCENT_FIELD, self.written(right))
            case ast.Call(ast.Attribute(owner, "format")) if template := self.string(owner):
                arguments = self.source.text[self.span(owner)[1] : self.span(node)[1]]
                return _filled(template, _FORMAT_FIELD, arguments.lstrip("."))
        return None

    def _constant(self, node: ast.expr, value: str) -> Traced:
        start, end = self.span(node)
        opening = re.match(r"""[rRuU]?('''|\"\"\"|'|")""", self.source.text[start : start + 4])
        if opening:
            quote = opening[1]
            special = r"\\" if len(quote) == 3 else rf"[\\{quote}]"
            quoting = Quoting(lambda text: re.sub(special, r"\\\g<0>", text))
            body = self.source.part(start + opening.end(), end - len(quote))
            text = body.decoded(r"(?s)\\.", lambda escape: _ESCAPES.get(escape, escape), quoting)
            for candidate in (text, body):
                if candidate.text == value:
                    return candidate
        return self._computed(node, value)

    def _computed(self, node: ast.expr, text: str) -> Traced:
        return Traced(self.source, [Piece(text, *self.span(node), is_computed=True)])

    def _formatted(self, part: ast.expr) -> str:
        """A part of an f-string. Before Python 3.12, those have no positions of their own."""
        if isinstance(part, ast.Constant):
            return str(part.value)
        if isinstance(part, ast.FormattedValue) and part.conversion < 0 and not part.format_spec:
            value = self.names.value_of(part.value) if isinstance(part.value, ast.Name) else None
            if isinstance(value, ast.Constant):
                return str(value.value)
        return unknown_text(ast.unparse(part))

    def _operand(self, node: ast.expr) -> Piece:
        text = self.string(node)
        if text is None:
            return Piece(unknown_text(self.written(node)), *self.span(node), is_computed=True)
        return Piece(text.text, *self.span(node), is_computed=True, binding=text)


def _filled(template: Traced, field: str, arguments: str) -> Traced:
    """A format string, with what its fields get as unknown."""

    def meaning(written: str) -> str:
        is_doubled = written in ("%%", "{{", "}}")
        return written[0] if is_doubled else unknown_text(f"{written} of {arguments}")

    return template.decoded(field, meaning, is_computed=True)


class Values:
    """`used` gathers the expressions that have been read as, or as a part of, a value."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._changes = Changes(program.names)
        self._literals: dict[ast.expr, Traced | None] = {}
        self.used: set[ast.expr] = set()

    def literal(self, node: ast.expr) -> Traced:
        if node not in self._literals:
            self._literals[node] = None  # for a value that holds itself
            self._literals[node] = Traced(self._program.source, self._pieces(node))
        return self._literals[node] or Traced(self._program.source, [self._unknown(node)])

    def _pieces(self, node: ast.expr) -> Iterator[Piece]:
        self.used.add(node)
        program = self._program
        changes = self._changes.keys_of(node)
        match node:
            case ast.Dict() if ANY_KEY not in changes:
                yield from self._around(node, list(self._members(node, changes)))
            case ast.Call(ast.Name("dict"), []) if ANY_KEY not in changes:
                members = Traced(program.source, self._keywords(node, changes))
                yield _computed(members.text, *program.span(node))._replace(binding=members)
            case ast.Dict() | ast.Call(ast.Name("dict"), []) | ast.List() if changes:
                yield self._set_later(node)
            case ast.List(items) | ast.Tuple(items):
                yield from self._around(node, [p for item in items for p in self._item(item)])
            case ast.Constant(str() | int() | float() | None) | ast.UnaryOp(_, ast.Constant(int())):
                yield program.source.piece(*program.span(node))
            case ast.Name():
                yield self._named(node)
            case _:
                text = program.string(node)
                yield (
                    _computed(repr(text.text), *program.span(node)) if text else self._unknown(node)
                )

    def _named(self, name: ast.Name) -> Piece:
        bound = self._program.names.value_of(name)
        # An empty list or dict with a name is there to be filled, perhaps by a function.
        if bound is None or self._program.written(bound) in ("[]", "{}", "dict()"):
            return self._unknown(name)
        value = self.literal(bound)
        if value.text.startswith("'⟪"):
            return self._unknown(name)
        binding = value if value.text.startswith(("[", "{", "(")) else None
        return _computed(value.text, *self._program.span(name))._replace(binding=binding)

    def _item(self, node: ast.expr) -> Iterator[Piece]:
        """An unknown item of a list is still exactly one, unless it is starred or `...`."""
        is_one = not isinstance(node, ast.Starred | ast.Constant)
        pieces = list(self._pieces(node))
        if is_one and pieces[0].text.startswith("'⟪"):
            mark = unknown_text(self._program.written(node))
            pieces = [_computed(repr(mark), *self._program.span(node))]
        yield from pieces

    def _members(self, node: ast.Dict, changes: set[object]) -> Iterator[Piece]:
        keys = set()
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                start, end = self._program.span(value)
                stars = self._program.source.text.rindex("**", 0, start)
                yield _computed(_unknown_member(self._program.written(value)), stars, end)
                continue
            name = key.value if isinstance(key, ast.Constant) else None
            keys.add(name)
            yield from self._pieces(key)
            yield from self._member(value, name in changes)
        if changes - keys:
            start = self._program.span(node)[0] + 1
            yield _computed(_unknown_member("keys that the program adds later") + ",", start, start)

    def _keywords(self, call: ast.Call, changes: set[object]) -> Iterator[Piece]:
        """`dict(name=value)`, whose values can be edited where they are."""
        start, end = self._program.span(call)
        yield _computed("{", start, start)
        for keyword in call.keywords:
            start, stop = self._program.span(keyword)
            if keyword.arg is None:
                yield _computed(_unknown_member(self._program.written(keyword.value)), start, stop)
            else:
                yield _computed(f"{keyword.arg!r}: ", start, start)
                yield from self._member(keyword.value, keyword.arg in changes)
            yield _computed(", ", stop, stop)
        if changes - {keyword.arg for keyword in call.keywords}:
            yield _computed(_unknown_member("keys that the program adds later"), end, end)
        yield _computed("}", end - 1, end)

    def _member(self, value: ast.expr, is_replaced: bool) -> Iterable[Piece]:
        return [self._set_later(value)] if is_replaced else self._pieces(value)

    def _set_later(self, node: ast.expr) -> Piece:
        self.used.add(node)
        mark = unknown_values("what the program sets later")
        return _computed(repr(mark), *self._program.span(node))

    def _around(self, node: ast.expr, inner: list[Piece]) -> Iterator[Piece]:
        """The pieces of a container's items, with its brackets, commas and comments."""
        source = self._program.source
        done, end = self._program.span(node)
        for piece in sorted(inner, key=lambda piece: (piece.start, piece.end)):
            if done < piece.start:
                yield source.piece(done, piece.start)
            yield piece
            done = piece.end
        yield source.piece(done, end)

    def _unknown(self, node: ast.expr) -> Piece:
        mark = unknown_values(self._program.written(node))
        return _computed(repr(mark), *self._program.span(node))


def _computed(text: str, start: int, end: int) -> Piece:
    return Piece(text, start, end, is_computed=True)


def _unknown_member(source: str) -> str:
    return f"{unknown_values(source)!r}: {unknown_values(source)!r}"
