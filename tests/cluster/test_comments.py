"""A comment is never lost in an edit, and stays beside what it is about."""

from pathlib import Path

import pytest
from harness import tool

LITERAL = (
    "{\n  'w': [\n    'a:1',  # flaky\n    'b:1'  # good\n  ],  # workers\n  'ps': ['p:1'],\n}\n"
)


@pytest.mark.parametrize(
    ("edit", "beside"),
    [
        ("add-task w c:1", "'b:1',  # good\n    'c:1'\n"),
        ("remove-task w 0 --renumber", "'b:1'  # good\n"),
        ("remove-task w 0 --force", "},  # workers\n"),
        ("remove-job w", "'ps': ['p:1'],\n"),
        ("remove-job ps", "],  # workers\n"),
    ],
)
def test_in_a_python_literal(edit, beside):
    Path("c.py").write_text(LITERAL)
    command, *arguments = edit.split()
    edited = tool("cluster", command, "c.py", *arguments).out
    assert beside in edited
    assert all(edited.count(comment) == 1 for comment in ("# flaky", "# good", "# workers"))


def test_renumbering_text_changes_the_keys():
    tasks = '  tasks { value: "a:1" }  # flaky\n  tasks { key: 1 value: "b:1" }  # good\n'
    Path("c.pbtxt").write_text(f'job {{\n  name: "w"\n{tasks}}}\n')
    edited = tool("cluster", "remove-task", "c.pbtxt", "w", 0, "--renumber").out
    assert '  # flaky\n  tasks { key: 0 value: "b:1" }  # good\n' in edited
