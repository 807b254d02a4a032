"""`verify` and `repair`"""

from collections import deque
from itertools import groupby
from typing import Any

import click

from tfpbtool.cli import delivery, options, report, terminal
from tfpbtool.cli.base import command
from tfpbtool.cli.main import NO, TROUBLE
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.document.health import Health, examine
from tfpbtool.errors import Refused, Trouble, plural, warn
from tfpbtool.files import layout, places
from tfpbtool.files.source import Source


def _examined(file: str) -> Health:
    health = examine(Source(file), settings.overrides)
    deque(health.pieces(), maxlen=0)
    return health


@command("verify", "verify examples/dump examples/model")
@click.argument("files", metavar="FILE...", type=PLACE, nargs=-1, required=True)
@options.reports
def verify(files: tuple[str, ...]) -> int:
    """Look for damage, and say where it is. Exits 1 if there is any."""
    rows, failed = [], False
    for file in files:
        try:
            meant = layout.files_meant(file)
            rows += [_row(_examined(found)) for found in meant]
            rows += map(_missing, layout.missing_dump_files(meant) if meant != [file] else [])
        except Trouble as trouble:
            terminal.error(trouble)
            failed = True
    if terminal.is_fancy():
        for folder, alike in groupby(rows, lambda row: places.parent(row["file"])):
            terminal.say_lines([[(f"{folder}/", "bold")]] if folder != "." else [])
            terminal.say_lines(line for row in alike for line in _lines(row))
    else:
        report.rows(rows, [])
    return TROUBLE if failed else 0 if all(row["ok"] for row in rows) else NO


def _row(health: Health) -> dict[str, Any]:
    damage = [{"offset": d.offset, "length": d.length, "fault": d.fault} for d in health.damage]
    return {
        "file": health.source.name,
        "ok": not damage,
        "records": health.records,
        "damage": damage,
    }


def _missing(file: str) -> dict[str, Any]:
    damage = [{"offset": 0, "length": 0, "fault": "the file is missing"}]
    return {"file": file, "ok": False, "records": None, "damage": damage}


def _lines(row: dict[str, Any]) -> list[terminal.Line]:
    verdict = ("ok      ", "green") if row["ok"] else ("damaged ", "bold red")
    count = f"  {plural(row['records'], 'record')}" if (row["records"] or 0) > 1 else ""
    faults = [[f"        byte {d['offset']}: {d['fault']}"] for d in row["damage"]]
    return [[verdict, places.base_name(row["file"]), (count, "dim")], *faults]


@command("repair", "repair examples/dump -o repaired")
@options.file
@options.edits
def repair(file: str) -> None:
    """Save every intact record, including those after the damage.

    A lost record of a .source_files file leaves a placeholder, so that positions stay. Of a
    single binary message, the fields that are whole are kept.
    """
    files = layout.files_meant(file)
    folder = delivery.output_folder(file, files)
    repaired = {}
    for found in files:
        with delivery.turn_at(found):
            health = _examined(found)
            health.require_repairable()
            if not settings.dry_run:
                for damage in health.damage:
                    warn(
                        f"{health.source.name}: dropped {plural(damage.length, 'byte')} at {damage}"
                    )
            if health.damage and layout.is_dump_file(found) and not settings.dry_run:
                warn("`debug nan` cannot see what a repaired dump has lost, so ask it the original")
            if folder and not settings.dry_run:
                repaired[found] = _again(health).pieces()
            elif health.damage or not settings.in_place:
                _deliver(found, health)
    if folder and not settings.dry_run:
        delivery.copy_folder(file, folder, repaired)


def _again(health: Health) -> Health:
    return Health(health.source, health.identity)


def _deliver(file: str, health: Health) -> None:
    def preview() -> None:
        name = health.source.name
        report.diff_lines(f"- {name}: {plural(d.length, 'byte')} at {d}" for d in health.damage)

    encoding = str(health.identity.encoding)
    if settings.to_encoding not in (None, encoding):
        raise Refused("`repair` keeps the file's encoding", "Run `convert` on the result.")
    delivery.deliver(Source(file), _again(health).pieces(), encoding, preview)
