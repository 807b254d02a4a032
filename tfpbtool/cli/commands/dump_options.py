"""What the three debugger groups share."""

import click

from tfpbtool.cli.completion import complete_from_file
from tfpbtool.cli.options import PLACE
from tfpbtool.kinds.debug.runs import find_runs

path = click.argument("path", type=PLACE)
run = click.option(
    "--run",
    metavar="TEXT",
    shell_complete=complete_from_file(lambda file, *_: (run.name for run in find_runs(file))),
    help="Only the runs whose prefix or id contains this.",
)
