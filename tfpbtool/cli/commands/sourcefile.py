"""`sourcefile`"""

import re
import socket
from collections.abc import Iterable, Iterator
from typing import Any

import click

from tfpbtool.cli import dumps, options, report, terminal, units
from tfpbtool.cli.base import group
from tfpbtool.cli.completing import from_file
from tfpbtool.cli.editing import creating
from tfpbtool.cli.main import NO
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.cli.report import Column
from tfpbtool.cli.views import changes
from tfpbtool.cli.views import source as view
from tfpbtool.debug import source_diff, sources
from tfpbtool.debug.extract import extract
from tfpbtool.debug.runs import is_dump
from tfpbtool.debug.sources import Recorded
from tfpbtool.encoding import charset
from tfpbtool.errors import NotFound, Trouble, Unreadable, about, listing, plural, require_one, warn
from tfpbtool.fields.values import valid_string
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.schema.names import file_type


def _read(path: str, run: str | None = None, user: bool = False) -> list[Recorded]:
    if is_dump(path):
        runs = dumps.runs(path, run)
        if not any("source_files" in found.files for found in runs):
            warn(f"{path}: no source text is recorded without a .source_files file")
        files = [file for found in runs for file in sources.of_run(found)]
    else:
        files = sources.of_events(None, dumps.open_message(Source(path), "SourceFile").messages())
    return [file for file in files if file.is_user or not user]


def _endings(file: str, *_: Any) -> Iterator[str]:
    files = sorted(_read(file), key=lambda recorded: not recorded.is_user)
    yield from (recorded.path.rpartition("/")[2] for recorded in files if recorded.is_user)
    yield from (recorded.path for recorded in files)


_name = click.argument("name", required=False, shell_complete=from_file(_endings))
_user = click.option("--user", is_flag=True, help="Leave out library files.")
_labels = options.together(
    click.option("--file-path", metavar="P", help="The path to record."),
    click.option("--host-name", metavar="H", help="The host to record."),
)


@group(
    "sourcefile",
    "sourcefile list examples/dump --user",
    "sourcefile show examples/dump log_zero.py",
)
def sourcefile() -> None:
    """Read, extract and edit the source files in a debugger dump.

    PATH is a dump directory, any one file of a run, or a bare SourceFile. NAME is a recorded
    path, a unique ending of one, or an index.
    """


@sourcefile.command("list", examples=["sourcefile list examples/dump --user"])
@dumps.path
@_user
@dumps.run
@options.reports
def list_(path: str, user: bool, run: str | None) -> None:
    """List the recorded files."""
    files = _read(path, run, user)
    rows = [
        {
            "run": file.run,
            "index": file.position,
            "host_name": file.message.host_name,
            "file_path": file.path,
            "line_count": len(file.message.lines),
            "user": file.is_user,
        }
        for file in files
    ]
    several_runs = len({file.run for file in files}) > 1
    columns = [
        *([Column("run", lambda row: layout.short_run_name(row["run"]))] if several_runs else []),
        Column("index", "index", right=True),
        Column("lines", "line_count", right=True),
        Column(
            "path", lambda row: (row["file_path"], "cyan" if row["user"] else "dim"), folds=True
        ),
    ]
    report.rows(rows, columns, empty="No source files.")


@sourcefile.command(examples=["sourcefile show examples/dump log_zero.py --lines 8:16"])
@dumps.path
@_name
@click.option("--lines", "span", type=units.LINES, help="Only these lines, counted from 1.")
@dumps.run
@options.reports
def show(path: str, name: str | None, span: slice | None, run: str | None) -> None:
    """Print a file as it ran."""
    with about(path):
        file, *others = sources.named(_read(path, run), name)
        if any((other.path, other.text) != (file.path, file.text) for other in others):
            cause = f"{plural(len(others) + 1, 'file')} match: {listing([file, *others], 4)}"
            raise Trouble(cause, "Give more of the path as NAME, or choose with --run.")
        lines, span = file.message.lines, span or slice(None)
        if span.start and span.start >= len(lines):
            raise NotFound(f"{file.path} has only {plural(len(lines), 'line')}")
    if not lines:
        warn(f"no text was recorded for {file.path}")
    if settings.json:
        report.as_json(
            {"file_path": file.path, "host_name": file.message.host_name, "lines": lines[span]}
        )
    elif terminal.is_fancy():
        view.titled(file.message, span)
    else:
        is_cut = span.stop is not None and span.stop < len(lines)
        terminal.write("\n".join(lines[span]) + "\n" * is_cut)


@sourcefile.command(examples=["sourcefile dump examples/dump out --user"])
@dumps.path
@click.argument("folder", metavar="DIR", type=PLACE)
@_user
@click.option("--force", is_flag=True, help="Overwrite files that have other content.")
@dumps.run
@options.reports
def dump(path: str, folder: str, user: bool, force: bool, run: str | None) -> None:
    """Write the files to DIR/<host>/<recorded path>."""
    files = _read(path, run, user)
    written = extract(files, folder, force)
    rows = [{"path": str(target), "bytes": len(content)} for target, content in written]
    report.rows(rows, [Column("written", "path", folds=True), Column("bytes", "bytes", right=True)])
    if empty := sum(not file.message.lines for file in files):
        terminal.note(f"Left out {plural(empty, 'file')} for which no text was recorded.")


@sourcefile.command(examples=["sourcefile grep examples/dump 'math\\.log' --user"])
@dumps.path
@click.argument("pattern", type=units.REGEX)
@_user
@click.option("-i", "--ignore-case", is_flag=True, help="Match in any letter case.")
@dumps.run
@options.reports
def grep(
    path: str, pattern: re.Pattern[str], user: bool, ignore_case: bool, run: str | None
) -> int:
    """Search the files for a regular expression. Exits 1 if no line matches."""
    pattern = re.compile(pattern.pattern, re.I if ignore_case else 0)
    rows: list[dict[str, Any]] = [
        {"run": file.run, "file_path": file.path, "line": number, "text": line}
        for file in _read(path, run, user)
        for number, line in enumerate(file.message.lines, 1)
        if pattern.search(line.removesuffix("\r").removeprefix("\ufeff"))
    ]
    if terminal.is_fancy():
        terminal.say_lines(
            [(row["file_path"], "cyan"), (f":{row['line']}: ", "dim"), row["text"].strip()]
            for row in rows
        )
    else:
        report.rows(rows, [])
    return 0 if rows else NO


@sourcefile.command(examples=["sourcefile diff examples/dump examples/dump"])
@dumps.path
@click.argument("other", type=PLACE, required=False)
@click.option("--root", type=PLACE, metavar="DIR", help="Compare the user's files with this tree.")
@_user
@dumps.run
@options.reports
def diff(path: str, other: str | None, root: str | None, user: bool, run: str | None) -> int:
    """Compare what ran with another run or a working tree. Exits 1 if they differ."""
    if (other is None) == (root is None):
        raise click.UsageError("give either OTHER or --root.")
    if root is not None:
        pairs = source_diff.against_tree(_read(path, run, user=is_dump(path)), root)
    else:
        pairs = source_diff.against_files(_read(path, run, user), _read(str(other), None, user))
    found = [(pair, _diff_of(pair, str(root or other))) for pair in pairs if pair.old != pair.new]
    if settings.json:
        report.as_json(
            [
                {"file_path": p.old_name, "other": p.new_name, "change": p.change, "diff": d}
                for p, d in found
            ]
        )
    else:
        report.diff_lines(line for _, lines in found for line in lines)
        if not found:
            terminal.note("The source files are the same.")
    return NO if found else 0


def _diff_of(pair: source_diff.Pair, other: str) -> list[str]:
    if pair.old is None or pair.new is None:
        return [f"{'Only in' if pair.old is None else 'Not in'} {other}: {pair.old_name}"]
    return changes.unified(pair.old.split("\n"), pair.new.split("\n"), pair.old_name, pair.new_name)


def _label(message: Any, file_path: str | None, host_name: str | None) -> None:
    for field, value in (("file_path", file_path), ("host_name", host_name)):
        if value is not None:
            setattr(message, field, valid_string(value))


@sourcefile.command(
    examples=["sourcefile new examples/hosts.txt --host-name trainer-0 -o hosts.pb"]
)
@options.file
@_labels
@options.creates
def new(file: str, file_path: str | None, host_name: str | None) -> None:
    """Pack a text file into a SourceFile, as TensorFlow would."""
    source = Source(file)
    with about(source.name), creating(file_type("SourceFile")) as edit:
        data = source.read()
        bom, encoding = charset.charset_of(data)
        text = "\ufeff" * bool(bom and encoding == "utf-8") + charset.decode_exactly(data)
        if "\0" in text:
            raise Unreadable("this is not a text file")
        _label(edit.message, source.name, socket.gethostname())
        _label(edit.message, file_path, host_name)
        edit.message.lines.extend(text.split("\n"))


@sourcefile.command(
    "set", examples=["sourcefile set examples/dump log_zero.py --line 1 '# checked' --dry-run"]
)
@dumps.path
@_name
@_labels
@click.option(
    "--line", "lines", type=(int, str), multiple=True, metavar="N TEXT", help="Replace line N."
)
@click.option("--append", "appended", multiple=True, metavar="TEXT", help="Add a line at the end.")
@click.option("--clear-lines", is_flag=True, help="First remove all lines.")
@dumps.run
@options.every
@options.edits
def set_(
    path: str,
    name: str | None,
    file_path: str | None,
    host_name: str | None,
    lines: Iterable[tuple[int, str]],
    appended: Iterable[str],
    clear_lines: bool,
    run: str | None,
    every: bool,
) -> None:
    """Change a recorded file. It keeps its position, so stacks stay right."""
    with dumps.editing_runs(path, run, "source_files", "SourceFile") as edits:
        files = [
            f for label, edit in edits for f in sources.of_events(label, enumerate(edit.draft))
        ]
        chosen = sources.named(files, name)
        require_one(list(map(str, chosen)), "file", every, "NAME and --run")
        for file in chosen:
            _label(file.message, file_path, host_name)
            sources.change_lines(file, clear_lines, lines, appended)
