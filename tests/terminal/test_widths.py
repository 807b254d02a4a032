"""At any width, lines fit, no number loses digits, and no word breaks that could have moved."""

import contextlib
import io
import json
import os
import re
import shlex
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest import mock

import pytest
from harness import EXAMPLES, commands, example_copier, on_terminal, tool
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from tfpbtool.cli.main import run
from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.tables import Column

ENDLESS = 100_000
NUMBER = re.compile(r"\d+(?:\.\d+)?")
CONTROLS = {"\x1b", "\x07", "\x9b", "\u202e"}


def examples_of(command):
    """Without those that run a program of the user's, which differs from run to run."""
    lines = [example.partition(" > ")[0].removeprefix("tfpbtool ") for example in command.examples]
    return [line for line in lines if not line.startswith("debug record")]


def has_option(command, name):
    return any(name in parameter.opts for parameter in command.params)


EVERY_EXAMPLE = sorted({line for _, command in commands() for line in examples_of(command)})
REPORTS = sorted(
    {line for _, c in commands() if has_option(c, "--json") for line in examples_of(c)}
)
MISTAKES = [
    "get examples/cluster.pb jobs",
    "cluster add-task examples/cluster.pb ps ps2.example:2222",
    "cluster remove-job examples/cluster.pb evaluator",
    "profile trim examples/train.xplane.pb --window 1234567890.5",
    "show examples/hosts.txt",
]


class Terminal(io.TextIOWrapper):
    def __init__(self):
        super().__init__(io.BytesIO(), "utf-8", "backslashreplace", write_through=True)

    def isatty(self):
        return True

    @property
    def shown(self):
        return self.buffer.getvalue().decode()


@contextlib.contextmanager
def terminals(columns):
    with (
        mock.patch.dict(os.environ, COLUMNS=str(columns), NO_COLOR="1"),
        mock.patch("tfpbtool.cli.output.messages._DELAY_SECONDS", 3600),
        contextlib.redirect_stdout(Terminal()) as out,
        contextlib.redirect_stderr(Terminal()) as err,
    ):
        yield out, err


@pytest.fixture
def fresh_clone(monkeypatch, tmp_path):
    """Moves to a new copy of the examples, since a command may change them."""
    monkeypatch.setenv("EDITOR", "true")
    with example_copier() as copy_examples:

        def move():
            monkeypatch.chdir(tempfile.mkdtemp(dir=tmp_path))
            copy_examples()

        yield move


def shown_at(columns, line):
    with terminals(columns) as (out, err):
        code = run(shlex.split(line))
    return code, out.shown, err.shown


def assert_whole(narrow, wide, columns):
    words = Counter(word for word in wide.split() if re.search(r"\w", word))
    movable = Counter({word: n for word, n in words.items() if cell_len(word) <= columns})
    assert not movable - Counter(narrow.split()), narrow
    numbers = Counter(number for number in NUMBER.findall(wide) if len(number) <= columns)
    assert not numbers - Counter(NUMBER.findall(narrow)), narrow
    letters = Counter(re.findall(r"\w", wide))
    assert not letters - Counter(narrow), narrow


@pytest.mark.parametrize("line", EVERY_EXAMPLE + MISTAKES)
def test_an_example_fits_narrow_terminals(line, fresh_clone):
    fresh_clone()
    data = set(tool(*shlex.split(line), code=None).data.decode(errors="replace").splitlines())
    fresh_clone()
    code, wide_out, wide_err = shown_at(ENDLESS, line)
    assert (code == 2) == (line in MISTAKES) or "terminal" in wide_err, wide_err
    for columns in (40, 80):
        fresh_clone()
        narrow_code, out, err = shown_at(columns, line)
        assert narrow_code == code
        # What a pipe gets too is data, such as a TF_CONFIG, and stays on its line to be copied.
        laid_out = [] if "--json" in line else [row for row in out.splitlines() if row not in data]
        assert [row for row in laid_out if cell_len(row) > columns] == []
        assert [row for row in err.splitlines() if cell_len(row) > columns and " " in row] == []
        if not line.startswith("cluster probe"):  # whose times differ from run to run
            assert_whole(out, wide_out, columns)
        assert_whole(err, wide_err, columns)


@pytest.mark.parametrize("words", [words for words, _ in commands()], ids=" ".join)
def test_help_fits_a_narrow_terminal(words):
    line = shlex.join([*words, "--help"])
    text = shown_at(40, line)[1].partition("\nExamples:\n")[0]
    assert max(map(len, text.splitlines())) <= 40
    assert_whole(text, shown_at(80, line)[1].partition("\nExamples:\n")[0], 40)


def test_every_command_with_json_has_pretty():
    for words, command in commands():
        assert has_option(command, "--json") == has_option(command, "--pretty"), words


@pytest.mark.parametrize("columns", [40, 80])
@pytest.mark.parametrize("line", REPORTS)
def test_pretty_is_the_terminal_without_colour(line, columns, fresh_clone, monkeypatch):
    fresh_clone()
    code, out, _ = shown_at(columns, line)
    fresh_clone()
    monkeypatch.setenv("COLUMNS", str(columns))
    monkeypatch.setenv("FORCE_COLOR", "1")
    piped = tool(*shlex.split(line), "--pretty", code=code).out
    if line.startswith("cluster probe"):  # whose times differ from run to run
        piped, out = (re.findall(r"[a-z]+", text) for text in (piped, out))
    assert piped == out


@pytest.mark.parametrize(
    "line",
    [
        "cluster show c.json",
        "cluster addresses c.json",
        "cluster check c.json",
        "show c.json --to text",
        "get c.json job[0].name",
    ],
)
def test_pretty_keeps_control_characters_out_of_a_log(line):
    jobs = {"w\x1b[2J\x9b\u202e": ["\x1b]0;x\x07:1"]}
    Path("c.json").write_text(json.dumps({"cluster": jobs}))
    result = tool(*line.split(), "--pretty", code=None)
    assert result.out
    assert not CONTROLS & set(result.out + result.err)


def test_pretty_is_80_wide_where_there_is_no_terminal(monkeypatch):
    monkeypatch.delenv("COLUMNS", raising=False)
    rows = tool("resource", "list", EXAMPLES / "train.xplane.pb", "--pretty").out.splitlines()
    assert max(map(len, rows)) == 80


def test_a_real_terminal_gets_the_same_and_colour_changes_no_layout():
    arguments = ["debug", "nan", str(EXAMPLES / "dump")]
    colored = on_terminal(*arguments, columns=40).out
    assert "\x1b[" in colored
    assert re.sub(r"\x1b\[[\d;]*m", "", colored) == shown_at(40, shlex.join(arguments))[1]


def test_an_error_is_wrapped_only_for_a_terminal(monkeypatch):
    arguments = ["get", EXAMPLES / "cluster.pb", "jobs"]
    monkeypatch.setenv("COLUMNS", "40")
    logged = tool(*arguments, "--pretty", code=None).err
    shown = on_terminal(*arguments, columns=40, env={"NO_COLOR": "1"}).out
    assert logged.count("\n") == 1 < shown.count("\n")
    assert shown.split() == logged.split()


WORDS = st.one_of(
    st.text("abc_/:-界", min_size=1, max_size=100),
    st.integers(-(2**64), 2**64).map(str),
    st.tuples(st.text("ab/", max_size=60), st.integers(0, 2**64)).map("{0[0]}{0[1]}".format),
)
TEXTS = st.lists(WORDS, max_size=5).map(" ".join)
COLUMN_KINDS = st.lists(st.sampled_from([{}, {"folds": True}, {"right": True}]), min_size=1)


@given(st.integers(40, 130), COLUMN_KINDS, st.lists(st.lists(TEXTS, min_size=5, max_size=5)))
def test_any_text_fits_any_width(columns, kinds, rows):
    table = [Column("t", lambda row, n=n: row[n], **kind) for n, kind in enumerate(kinds[:5])]

    def laid_out(width):
        with terminals(width) as (out, _):
            screen = Screen(Messages(lambda: "never"), is_colored=False)
            screen.print_table(rows, table)
            for row in rows:
                screen.say(row[0], " ", (row[1], "bold"), indent=6)
                screen.print_facts([(row[2], row[3])])
                screen.print_lines([[" " * 50, row[4]]])
                screen.print_code("a.py", row, slice(None))
        return out.shown

    narrow = laid_out(columns)
    assert max(map(cell_len, narrow.splitlines()), default=0) <= columns
    assert_whole(narrow, laid_out(ENDLESS).replace("t", ""), columns)


def test_a_table_of_many_rows_fits_too(monkeypatch):
    tool("cluster", "new", "--nodelist", "a-long-name-of-a-node-[1-10001]", "-o", "c.pb")
    monkeypatch.setenv("COLUMNS", "40")
    shown = tool("cluster", "show", "c.pb", "--pretty").out
    assert max(map(len, shown.splitlines())) <= 40
    assert len(re.findall(r"a-long-name-of-a-node-\d+:2222", shown)) == 10001


def test_a_long_name_leaves_progress_its_percentage():
    with terminals(40) as (_, err), mock.patch.dict(os.environ, TERM="xterm"):
        with (
            mock.patch("tfpbtool.cli.output.messages._DELAY_SECONDS", 0),
            Messages(lambda: "never").task("Reading " + "long/" * 40, 100),
        ):
            give_up = time.monotonic() + 30
            while "%" not in err.shown and time.monotonic() < give_up:
                time.sleep(0.01)
        assert " 0%" in err.shown
