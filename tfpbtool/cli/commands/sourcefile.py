"""`sourcefile`"""

import re
from collections.abc import Iterable, Iterator

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import group
from tfpbtool.cli.commands import dump_options
from tfpbtool.cli.completion import LOADER, complete_from_file
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.cli.views.sourcefile import (
    ExcerptView,
    ExtractedView,
    MatchingLinesView,
    SourceComparisonView,
    SourceListView,
)
from tfpbtool.document.editing.editor import Editor
from tfpbtool.document.loading import Loader
from tfpbtool.errors import about
from tfpbtool.files.source import Source
from tfpbtool.kinds.debug.runs import is_dump
from tfpbtool.kinds.debug.sources.compare import compare_with_runs, compare_with_tree
from tfpbtool.kinds.debug.sources.edits import change_lines, edit_sources, pack
from tfpbtool.kinds.debug.sources.extract import extract
from tfpbtool.kinds.debug.sources.recorded import (
    SourceReader,
    cut_excerpt,
    list_sources,
    load_sources,
    search,
)
from tfpbtool.message.values import set_strings


def _list_endings(file: str, *_: object) -> Iterator[str]:
    files = sorted(load_sources(LOADER, file), key=lambda recorded: not recorded.is_user)
    yield from (recorded.path.rpartition("/")[2] for recorded in files if recorded.is_user)
    yield from (recorded.path for recorded in files)


_name = click.argument("name", required=False, shell_complete=complete_from_file(_list_endings))
_user = click.option("--user", is_flag=True, help="Leave out library files.")
_labels = options.combine(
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
@dump_options.path
@_user
@dump_options.run
@options.reports
def list_(loader: Loader, path: str, user: bool, run: str | None) -> SourceListView:
    """List the recorded files."""
    return SourceListView(list_sources(SourceReader(loader, path, run, user)))


@sourcefile.command(examples=["sourcefile show examples/dump log_zero.py --lines 8:16"])
@dump_options.path
@_name
@click.option("--lines", "span", type=options.LINES, help="Only these lines, counted from 1.")
@dump_options.run
@options.reports
def show(
    loader: Loader, path: str, name: str | None, span: slice | None, run: str | None
) -> ExcerptView:
    """Print a file as it ran."""
    with about(path):
        return ExcerptView(cut_excerpt(load_sources(loader, path, run), name, span or slice(None)))


@sourcefile.command(examples=["sourcefile dump examples/dump out --user"])
@dump_options.path
@click.argument("folder", metavar="DIR", type=PLACE)
@_user
@click.option("--force", is_flag=True, help="Overwrite files that have other content.")
@dump_options.run
@options.reports
def dump(
    loader: Loader, path: str, folder: str, user: bool, force: bool, run: str | None
) -> ExtractedView:
    """Write the files to DIR/<host>/<recorded path>."""
    return ExtractedView(extract(load_sources(loader, path, run, user), folder, force))


@sourcefile.command(examples=["sourcefile grep examples/dump 'math\\.log' --user"])
@dump_options.path
@click.argument("pattern", type=options.REGEX)
@_user
@click.option("-i", "--ignore-case", is_flag=True, help="Match in any letter case.")
@dump_options.run
@options.reports
def grep(
    loader: Loader,
    path: str,
    pattern: re.Pattern[str],
    user: bool,
    ignore_case: bool,
    run: str | None,
) -> MatchingLinesView:
    """Search the files for a regular expression.

    Exits 1 if no line matches, and 3 if none does but some text is lost or was not recorded.
    """
    if ignore_case:
        pattern = re.compile(pattern.pattern, re.I)
    return MatchingLinesView(search(SourceReader(loader, path, run, user), pattern))


@sourcefile.command(examples=["sourcefile diff examples/dump examples/dump"])
@dump_options.path
@click.argument("other", type=PLACE, required=False)
@click.option("--root", type=PLACE, metavar="DIR", help="Compare the user's files with this tree.")
@_user
@dump_options.run
@options.reports
def diff(
    loader: Loader, path: str, other: str | None, root: str | None, user: bool, run: str | None
) -> SourceComparisonView:
    """Compare what ran with another run or a working tree.

    Exits 1 if they differ, and 3 if not, but some text is lost or was not recorded.
    """
    if root is not None and other is None:
        ours = SourceReader(loader, path, run, only_user=is_dump(path))
        return SourceComparisonView(compare_with_tree(ours, root))
    if other is not None and root is None:
        ours = SourceReader(loader, path, run, user)
        theirs = SourceReader(loader, other, only_user=user)
        return SourceComparisonView(compare_with_runs(ours, theirs))
    raise click.UsageError("give either OTHER or --root.")


@sourcefile.command(
    examples=["sourcefile new examples/hosts.txt --host-name trainer-0 -o hosts.pb"]
)
@options.file
@_labels
@options.creates
def new(editor: Editor, file: str, file_path: str | None, host_name: str | None) -> OutcomeView:
    """Pack a text file into a SourceFile, as TensorFlow would."""
    pack(editor, Source(file), {"file_path": file_path, "host_name": host_name})
    return OutcomeView(editor.outcome)


@sourcefile.command(
    "set", examples=["sourcefile set examples/dump log_zero.py --line 1 '# checked' --dry-run"]
)
@dump_options.path
@_name
@_labels
@click.option(
    "--line", "lines", type=(int, str), multiple=True, metavar="N TEXT", help="Replace line N."
)
@click.option("--append", "appended", multiple=True, metavar="TEXT", help="Add a line at the end.")
@click.option("--clear-lines", is_flag=True, help="First remove all lines.")
@dump_options.run
@options.every
@options.edits
def set_(
    editor: Editor,
    path: str,
    name: str | None,
    file_path: str | None,
    host_name: str | None,
    lines: Iterable[tuple[int, str]],
    appended: Iterable[str],
    clear_lines: bool,
    run: str | None,
    every: bool,
) -> OutcomeView:
    """Change a recorded file. It keeps its position, so stacks stay right."""
    with edit_sources(editor, path, name, run, every) as files:
        for file in files:
            set_strings(file.message, {"file_path": file_path, "host_name": host_name})
            change_lines(file, clear_lines, lines, appended)
    return OutcomeView(editor.outcome)
