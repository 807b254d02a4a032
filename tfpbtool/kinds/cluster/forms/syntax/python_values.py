"""A Python expression as the text of a literal, as far as it can be known without running it."""

import ast
import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate

from tfpbtool.kinds.cluster.cluster import mark_unknown_text, mark_unknown_values
from tfpbtool.kinds.cluster.forms.syntax.python_flow import ANY_KEY, Changes, Names
from tfpbtool.kinds.cluster.forms.syntax.traced import Quoting, Traced, TracedPiece

_ESCAPES = {r"\\": "\\", r"\'": "'", r"\"": '"', r"\n": "\n", r"\t": "\t", "\\\n": ""}
_PERCENT_FIELD = r"%%|%(?:\(\w+\))?[-+ #0-9.]*[a-z]"
_FORMAT_FIELD = r"\{\{|\}\}|\{[^{}]*\}"


class PythonSource:
    """A parsed program, and what can be known of its strings.

    Raises SyntaxError or ValueError for what is not Python.
    """

    def __init__(self, source: Traced) -> None:
        self.source = source
        self.names = Names(ast.parse(source.text))
        self._lines = re.split(r"[\n\r]", source.text)
        self._line_starts = list(accumulate((len(line) + 1 for line in self._lines), initial=0))
        self._columns = cache(self._map_columns)
        self._strings: dict[ast.expr, Traced | None] = {}

    def find_span(self, node: ast.expr | ast.keyword) -> tuple[int, int]:
        start = self._find_index(node.lineno, node.col_offset)
        return start, self._find_index(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def get_written(self, node: ast.expr) -> str:
        start, end = self.find_span(node)
        return self.source.text[start:end]

    def _find_index(self, line: int, byte: int) -> int:
        column = byte if self._lines[line - 1].isascii() else self._columns(line)[byte]
        return self._line_starts[line - 1] + column

    def _map_columns(self, line: int) -> dict[int, int]:
        """The tree counts the bytes of a line, and the text its characters."""
        sizes = (len(character.encode()) for character in self._lines[line - 1])
        return {byte: column for column, byte in enumerate(accumulate(sizes, initial=0))}

    def trace_string(self, node: ast.expr) -> Traced | None:
        """The text of an expression, or None unless it is sure to be a string."""
        if node not in self._strings:
            self._strings[node] = None  # for a name that is bound to itself
            self._strings[node] = self._trace_string(node)
        return self._strings[node]

    def _trace_string(self, node: ast.expr) -> Traced | None:
        match node:
            case ast.Constant(value=str(value)):
                return self._trace_constant(node, value)
            case ast.Name():
                bound = self.names.find_value(node)
                return self.trace_string(bound) if bound else None
            case ast.JoinedStr(values=parts):
                return self._trace_computed(node, "".join(map(self._format_part, parts)))
            case ast.BinOp(left, ast.Add(), right) if self.trace_string(left) or self.trace_string(
                right
            ):
                return Traced(self.source, [self._trace_operand(left), self._trace_operand(right)])
            case ast.BinOp(left, ast.Mod(), right) if template := self.trace_string(left):
                return _fill(template, _PERCENT_FIELD, self.get_written(right))
            case ast.Call(ast.Attribute(owner, "format")) if template := self.trace_string(owner):
                arguments = self.source.text[self.find_span(owner)[1] : self.find_span(node)[1]]
                return _fill(template, _FORMAT_FIELD, arguments.lstrip("."))
        return None

    def _trace_constant(self, node: ast.expr, value: str) -> Traced:
        start, end = self.find_span(node)
        opening = re.match(r"""[rRuU]?('''|\"\"\"|'|")""", self.source.text[start : start + 4])
        if opening:
            quote = opening[1]
            special = r"\\" if len(quote) == 3 else rf"[\\{quote}]"
            quoting = Quoting(lambda text: re.sub(special, r"\\\g<0>", text))
            body = self.source.cut_part(start + opening.end(), end - len(quote))
            text = body.decode(r"(?s)\\.", lambda escape: _ESCAPES.get(escape, escape), quoting)
            for candidate in (text, body):
                if candidate.text == value:
                    return candidate
        return self._trace_computed(node, value)

    def _trace_computed(self, node: ast.expr, text: str) -> Traced:
        return Traced(self.source, [TracedPiece(text, *self.find_span(node), is_computed=True)])

    def _format_part(self, part: ast.expr) -> str:
        """A part of an f-string. Before Python 3.12, those have no positions of their own."""
        if isinstance(part, ast.Constant):
            return str(part.value)
        if isinstance(part, ast.FormattedValue) and part.conversion < 0 and not part.format_spec:
            value = self.names.find_value(part.value) if isinstance(part.value, ast.Name) else None
            if isinstance(value, ast.Constant):
                return str(value.value)
        return mark_unknown_text(ast.unparse(part))

    def _trace_operand(self, node: ast.expr) -> TracedPiece:
        text = self.trace_string(node)
        if text is None:
            return TracedPiece(
                mark_unknown_text(self.get_written(node)), *self.find_span(node), is_computed=True
            )
        return TracedPiece(text.text, *self.find_span(node), is_computed=True, binding=text)


def _fill(template: Traced, field: str, arguments: str) -> Traced:
    """A format string, with what its fields get as unknown."""

    def meaning(written: str) -> str:
        is_doubled = written in ("%%", "{{", "}}")
        return written[0] if is_doubled else mark_unknown_text(f"{written} of {arguments}")

    return template.decode(field, meaning, is_computed=True)


class LiteralTracer:
    """Turns an expression into the text of a literal, with names looked up and unknowns marked.

    `used` gathers the expressions that have been read as, or as a part of, a value.
    """

    def __init__(self, program: PythonSource) -> None:
        self._program = program
        self._changes = Changes(program.names)
        self._literals: dict[ast.expr, Traced | None] = {}
        self.used: set[ast.expr] = set()

    def trace_literal(self, node: ast.expr) -> Traced:
        if node not in self._literals:
            self._literals[node] = None  # for a value that holds itself
            self._literals[node] = Traced(self._program.source, self._trace_pieces(node))
        return self._literals[node] or Traced(self._program.source, [self._trace_unknown(node)])

    def _trace_pieces(self, node: ast.expr) -> Iterator[TracedPiece]:
        self.used.add(node)
        program = self._program
        changes = self._changes.find_changed_keys(node)
        match node:
            case ast.Dict() if ANY_KEY not in changes:
                yield from self._trace_around(node, list(self._trace_members(node, changes)))
            case ast.Call(ast.Name("dict"), []) if ANY_KEY not in changes:
                members = Traced(program.source, self._trace_keywords(node, changes))
                yield _make_computed(members.text, *program.find_span(node))._replace(
                    binding=members
                )
            case ast.Dict() | ast.Call(ast.Name("dict"), []) | ast.List() if changes:
                yield self._set_later(node)
            case ast.List(items) | ast.Tuple(items):
                yield from self._trace_around(
                    node, [p for item in items for p in self._trace_item(item)]
                )
            case ast.Constant(str() | int() | float() | None) | ast.UnaryOp(_, ast.Constant(int())):
                yield program.source.make_piece(*program.find_span(node))
            case ast.Name():
                yield self._trace_named(node)
            case _:
                text = program.trace_string(node)
                yield (
                    _make_computed(repr(text.text), *program.find_span(node))
                    if text
                    else self._trace_unknown(node)
                )

    def _trace_named(self, name: ast.Name) -> TracedPiece:
        bound = self._program.names.find_value(name)
        # An empty list or dict with a name is there to be filled, perhaps by a function.
        if bound is None or self._program.get_written(bound) in ("[]", "{}", "dict()"):
            return self._trace_unknown(name)
        value = self.trace_literal(bound)
        if value.text.startswith("'⟪"):
            return self._trace_unknown(name)
        binding = value if value.text.startswith(("[", "{", "(")) else None
        return _make_computed(value.text, *self._program.find_span(name))._replace(binding=binding)

    def _trace_item(self, node: ast.expr) -> Iterator[TracedPiece]:
        """An unknown item of a list is still exactly one, unless it is starred or `...`."""
        is_one = not isinstance(node, ast.Starred | ast.Constant)
        pieces = list(self._trace_pieces(node))
        if is_one and pieces[0].text.startswith("'⟪"):
            mark = mark_unknown_text(self._program.get_written(node))
            pieces = [_make_computed(repr(mark), *self._program.find_span(node))]
        yield from pieces

    def _trace_members(self, node: ast.Dict, changes: set[object]) -> Iterator[TracedPiece]:
        keys = set()
        for key, value in zip(node.keys, node.values, strict=True):
            if key is None:
                start, end = self._program.find_span(value)
                stars = self._program.source.text.rindex("**", 0, start)
                yield _make_computed(
                    _make_unknown_member(self._program.get_written(value)), stars, end
                )
                continue
            name = key.value if isinstance(key, ast.Constant) else None
            keys.add(name)
            yield from self._trace_pieces(key)
            yield from self._trace_member(value, name in changes)
        if changes - keys:
            start = self._program.find_span(node)[0] + 1
            yield _make_computed(
                _make_unknown_member("keys that the program adds later") + ",", start, start
            )

    def _trace_keywords(self, call: ast.Call, changes: set[object]) -> Iterator[TracedPiece]:
        """`dict(name=value)`, whose values can be edited where they are."""
        start, end = self._program.find_span(call)
        yield _make_computed("{", start, start)
        for keyword in call.keywords:
            start, stop = self._program.find_span(keyword)
            if keyword.arg is None:
                yield _make_computed(
                    _make_unknown_member(self._program.get_written(keyword.value)), start, stop
                )
            else:
                yield _make_computed(f"{keyword.arg!r}: ", start, start)
                yield from self._trace_member(keyword.value, keyword.arg in changes)
            yield _make_computed(", ", stop, stop)
        if changes - {keyword.arg for keyword in call.keywords}:
            yield _make_computed(_make_unknown_member("keys that the program adds later"), end, end)
        yield _make_computed("}", end - 1, end)

    def _trace_member(self, value: ast.expr, is_replaced: bool) -> Iterable[TracedPiece]:
        return [self._set_later(value)] if is_replaced else self._trace_pieces(value)

    def _set_later(self, node: ast.expr) -> TracedPiece:
        self.used.add(node)
        mark = mark_unknown_values("what the program sets later")
        return _make_computed(repr(mark), *self._program.find_span(node))

    def _trace_around(self, node: ast.expr, inner: list[TracedPiece]) -> Iterator[TracedPiece]:
        """The pieces of a container's items, with its brackets, commas and comments."""
        source = self._program.source
        done, end = self._program.find_span(node)
        for piece in sorted(inner, key=lambda piece: (piece.start, piece.end)):
            if done < piece.start:
                yield source.make_piece(done, piece.start)
            yield piece
            done = piece.end
        yield source.make_piece(done, end)

    def _trace_unknown(self, node: ast.expr) -> TracedPiece:
        mark = mark_unknown_values(self._program.get_written(node))
        return _make_computed(repr(mark), *self._program.find_span(node))


def _make_computed(text: str, start: int, end: int) -> TracedPiece:
    return TracedPiece(text, start, end, is_computed=True)


def _make_unknown_member(source: str) -> str:
    return f"{mark_unknown_values(source)!r}: {mark_unknown_values(source)!r}"
