"""A shell script's tree, and the variables that it binds."""

import re
from collections.abc import Iterator
from functools import cache, partial

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from tfpbtool.errors import MAX_DEPTH
from tfpbtool.kinds.cluster.forms.syntax.traced import (
    Quoting,
    Traced,
    TracedPiece,
    explain_too_deep,
)
from tfpbtool.kinds.cluster.forms.syntax.words import (
    Variables,
    expand_braces,
    read_here_document,
    read_word,
)

_EXPANSIONS = ("expansion", "command_substitution", "arithmetic_expansion")
_BINDING_COMMANDS = ("read", "getopts", "mapfile", "readarray", "let", "eval", "unset", "printf")
# Arithmetic and `${name:=default}` bind a name too.
_OTHER_BINDING = r"(?:\+\+|--)(\w+)\s*\)\)|\b(\w+)(?:\+\+|--\s*[;)]|:=|\s+[-+*/]?=\s|[-*/]=)"
_CAT = re.compile(r"""(?:\$\(|`)\s*cat\s*(?:-\s*)?(?=<<-?[ \t]*['"\\]?[\w.-]+['"]?[ \t]*\n)""")
_READ_ALL = re.compile(r"""(?:IFS=\S* +)?read +(?:-r +)?-r?d *(?:''|"") +(\w+) *(?=<<[^<])""")


@cache
def _make_parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def _parse_tree(text: str) -> Node:
    """Parsed with one byte for each character, so that its offsets are those of the text."""
    # The grammar ends a word at some escapes, so it gets plain characters in their place.
    plain = re.sub(r"(?<!<<)(?<!<<-)\\[^'\n]", "%%", text)
    return _make_parser().parse(plain.encode("ascii", "replace") + b"\n").root_node


class Script(Variables):
    """A parsed shell script.

    `assignments`, `commands` and `here_documents` are in the order of the text.
    """

    def __init__(self, source: Traced, is_bash: bool) -> None:
        super().__init__(source)
        self._is_bash = is_bash
        self.assignments: list[Node] = []
        self.commands: list[Node] = []
        self.here_documents: list[Node] = []
        self.declared: set[int] = set()  # the starts of assignments after `export` and its like
        self._expansion_ends: dict[int, int] = {}
        self.first_error: int | None = None
        for node, parent in _walk_nodes(_parse_tree(source.text)):
            self._note(node, parent)
        for match in re.finditer(_OTHER_BINDING, source.text):
            self.forget(match[1] or match[2])

    def get_text(self, node: Node | None) -> str:
        return self.source.text[node.start_byte : node.end_byte] if node else ""

    def _note(self, node: Node, parent: Node) -> None:
        if (node.is_error or node.is_missing) and self.first_error is None:
            self.first_error = min(node.start_byte, len(self.source.text) - 1)
        elif node.type in _EXPANSIONS:
            written = self.get_text(node)
            start = node.start_byte + len(written) - len(written.lstrip())
            self._expansion_ends[start] = node.end_byte
        elif node.type == "variable_assignment":
            self._note_assignment(node, parent)
        elif node.type == "for_statement":
            self.forget(self.get_text(node.child_by_field_name("variable")))
        elif node.type in ("command", "unset_command", "declaration_command"):
            self._note_command(node)
        elif node.type == "heredoc_redirect":
            self.here_documents.append(parent)

    def _note_assignment(self, node: Node, parent: Node) -> None:
        self.assignments.append(node)
        if parent.type == "declaration_command":
            self.declared.add(node.start_byte)
        name, _, value = self.get_text(node).partition("=")
        lasts = parent.type not in ("command", "c_style_for_statement")
        if lasts and name.isidentifier() and not value.startswith("("):
            self.bind(name, node.end_byte, partial(self.trace_value, node))
        else:
            self.forget(re.split(r"\W", name)[0])

    def _note_command(self, node: Node) -> None:
        self.commands.append(node)
        name = self.get_text(node.child_by_field_name("name") or node.child(0))
        if read := self.match_read(node):
            self.bind(read[1], node.end_byte, partial(self.trace_text_read, read))
        elif name in _BINDING_COMMANDS:
            for word in re.findall(r"(?<![\w${])\w+", self.get_text(node)):
                self.forget(word)

    def match_read(self, command: Node) -> re.Match[str] | None:
        """A match for `read -r -d '' NAME <<END`, whose group is the name."""
        return _READ_ALL.match(self.source.text, command.start_byte)

    def trace_text_read(self, reading: re.Match[str]) -> Traced:
        body = read_here_document(self, reading.end())
        if body is None or ("\\" in body.text and " -r" not in reading[0]):
            return Traced(self.source, [self.mark_unknown(*reading.span(), Quoting())])
        return body

    def trace_value(self, assignment: Node) -> Traced:
        start = self.source.text.index("=", assignment.start_byte) + 1
        value = read_word(self, start).value
        return self.as_argument(value) if assignment.start_byte in self.declared else value

    def list_words(self, command: Node) -> list[Traced]:
        """The command's name and arguments."""
        words = []
        end = 0
        for node in command.children:
            is_word = not node.type.endswith(("_assignment", "_redirect"))
            if is_word and node.start_byte >= end:  # the tree splits a word at an escaped line end
                word, end = read_word(self, node.start_byte)
                words.append(self.as_argument(word))
        return words

    def as_argument(self, word: Traced) -> Traced:
        """Bash expands the braces of an argument, and the `sh` of most images does not."""
        return expand_braces(word) if self._is_bash else word

    def expand(self, start: int, quoting: Quoting) -> TracedPiece | None:
        end = self._expansion_ends.get(start)
        if end is None or re.fullmatch(r"\$\{\w+\}", self.source.text[start:end]):
            return super().expand(start, quoting)
        cat = _CAT.match(self.source.text, start)
        if cat and (body := read_here_document(self, cat.end())):
            return TracedPiece(body.text, start, end, quoting, is_computed=True, binding=body)
        return self.mark_unknown(start, end, quoting)


def _walk_nodes(root: Node) -> Iterator[tuple[Node, Node]]:
    """Each node with its parent, in the order of the text."""
    pending = [(root, root, 0)]
    while pending:
        node, parent, depth = pending.pop()
        if depth > MAX_DEPTH:
            raise explain_too_deep()
        yield node, parent
        # A chain of commands is as deep as it is long, and yet nests nothing.
        depth += node.type in ("subshell", "compound_statement", *_EXPANSIONS)
        pending += ((child, node, depth) for child in reversed(node.children))
