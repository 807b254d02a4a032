"""`debug-meta`"""

from typing import Any

import click

from tfpbtool.cli import dumps, options, report, terminal
from tfpbtool.cli.base import group
from tfpbtool.cli.editing import creating
from tfpbtool.cli.main import NO
from tfpbtool.debug.metadata import FILE_VERSION, Metadata, problems
from tfpbtool.debug.runs import is_dump
from tfpbtool.errors import Refused, Unreadable, require_one
from tfpbtool.fields.values import valid_string
from tfpbtool.files.source import Source
from tfpbtool.schema.names import file_type

_fields = options.together(
    click.option("--tensorflow-version", metavar="V", help="Such as 2.15.0."),
    click.option("--file-version", metavar="V", help=f"TensorFlow writes {FILE_VERSION}."),
    click.option("--run-id", "tfdbg_run_id", metavar="ID", help="The run's id."),
)


@group("debug-meta", "debug-meta show examples/dump")
def debug_meta() -> None:
    """Show, check and edit the metadata of debugger runs.

    PATH is a dump directory, any one file of a run, or a bare DebugMetadata.
    """


def _holds_metadata(message: Any) -> bool:
    return bool(message.DESCRIPTOR.name == "DebugMetadata" or message.HasField("debug_metadata"))


def _read(path: str, run: str | None) -> list[Metadata]:
    if is_dump(path):
        return [Metadata.of(found.name, found.metadata_event) for found in dumps.runs(path, run)]
    document = dumps.open_message(Source(path), "DebugMetadata")
    if found := [Metadata.of(None, m) for _, m in document.messages() if _holds_metadata(m)]:
        return found
    raise Unreadable("no event in it holds DebugMetadata", file=document.name)


@debug_meta.command(examples=["debug-meta show examples/dump --json"])
@dumps.path
@dumps.run
@options.reports
def show(path: str, run: str | None) -> None:
    """Show each run's TensorFlow version, file version and id."""
    found = _read(path, run)
    if not terminal.is_fancy():
        report.rows([metadata._asdict() for metadata in found], [])
        return
    for number, metadata in enumerate(found):
        terminal.say_lines([[]] * bool(number) + [[(metadata.run or path, "bold")]])
        facts = {
            "TensorFlow": metadata.tensorflow_version,
            "file version": metadata.file_version,
            "run id": metadata.tfdbg_run_id,
            **({"started": report.moment(metadata.wall_time)} if metadata.wall_time else {}),
        }
        report.facts((name, value or ("none", "dim")) for name, value in facts.items())


@debug_meta.command(examples=["debug-meta check examples/dump --tensorflow '>=2.15,<3'"])
@dumps.path
@click.option(
    "--tensorflow", "specifier", metavar="SPECIFIER", help="Require a version: '>=2.15,<3'."
)
@dumps.run
@options.reports
def check(path: str, specifier: str | None, run: str | None) -> int:
    """Check the versions. Exits 1 if one is wrong."""
    rows: list[dict[str, Any]] = [
        {
            "run": metadata.run,
            "ok": not (found := list(problems(metadata, specifier))),
            "problems": found,
        }
        for metadata in _read(path, run)
    ]
    if terminal.is_fancy():
        for row in rows:
            terminal.say(
                ("ok", "bold green") if row["ok"] else ("failed", "bold red"),
                f"  {row['run'] or path}",
            )
            for problem in row["problems"]:
                terminal.say(problem, indent=2)
    else:
        report.rows(rows, [])
    return 0 if all(row["ok"] for row in rows) else NO


def _assign(message: Any, fields: dict[str, str | None]) -> None:
    for name, value in fields.items():
        if value is not None:
            setattr(getattr(message, "debug_metadata", message), name, valid_string(value))


@debug_meta.command(examples=["debug-meta new --tensorflow-version 2.15.0 --run-id 5ca1ab1e"])
@_fields
@options.creates
def new(**fields: str | None) -> None:
    """Make a bare DebugMetadata."""
    with creating(file_type("DebugMetadata")) as edit:
        edit.message.file_version = FILE_VERSION
        _assign(edit.message, fields)


@debug_meta.command("set", examples=["debug-meta set examples/dump --run-id 5ca1ab1e --dry-run"])
@dumps.path
@_fields
@dumps.run
@options.every
@options.edits
def set_(path: str, run: str | None, every: bool, **fields: str | None) -> None:
    """Change the metadata."""
    if all(value is None for value in fields.values()):
        raise click.UsageError("give --tensorflow-version, --file-version or --run-id.")
    with dumps.editing_runs(path, run, "metadata", "DebugMetadata") as edits:
        found = [(name, m) for name, edit in edits for m in edit.draft if _holds_metadata(m)]
        if not found:
            raise Refused("there is no metadata record to change")
        require_one([name or "a record" for name, _ in found], "run", every, "--run")
        for _, message in found:
            _assign(message, fields)
