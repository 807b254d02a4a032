"""`diagnose` and `scalars`"""

import re

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.options import PLACE, REGEX
from tfpbtool.cli.output.view import AnyView
from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import Parallelism


@command("diagnose", "diagnose examples/job", "diagnose examples/job --loss loss --json")
@click.argument("folder", metavar="DIR", type=PLACE)
@click.option("--loss", "loss_tag", metavar="TAG", help="The loss, if it is not to be detected.")
@click.option("--data", type=PLACE, multiple=True, help="The Examples, if they are not in DIR.")
@options.shares_work
@options.reports
def diagnose(
    loader: Loader,
    parallelism: Parallelism,
    folder: str,
    loss_tag: str | None,
    data: tuple[str, ...],
) -> AnyView:
    """Say what happened to a training run, and where to restart.

    It joins the logs, the checkpoints, the data and a debugger dump below DIR, and only reads. A
    folder of several runs gets a line for each. Exits 0 if it is healthy, 1 if it diverged or its
    newest checkpoint is damaged, and 3 if the files do not tell.
    """
    # Here, so that --help does not wait for NumPy.
    from tfpbtool.cli.views.diagnosis import DiagnosisView
    from tfpbtool.diagnosis import report

    return DiagnosisView(report.diagnose(loader, folder, loss_tag, data, parallelism))


@command("scalars", "scalars examples/job", "scalars examples/job --tag loss --csv")
@click.argument("paths", metavar="PATH...", type=PLACE, nargs=-1, required=True)
@click.option("--tag", type=REGEX, help="Only the tags that match.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, with a header.")
@click.option("--all-attempts", is_flag=True, help="Keep the values that a restart replaced.")
@options.shares_work
@options.reports
def scalars(
    loader: Loader,
    parallelism: Parallelism,
    paths: tuple[str, ...],
    tag: re.Pattern[str] | None,
    as_csv: bool,
    all_attempts: bool,
) -> AnyView:
    """Give every logged number, of one run or several.

    A PATH is an event file, a CSVLogger's file, a folder or a quoted glob. A run is a folder of
    event files, and where its steps go back, a new attempt begins. A terminal gets each tag's
    course; a pipe, --csv and --json get each value. Exits 1 if there is no such scalar.
    """
    # Here, so that --help does not wait for NumPy.
    from tfpbtool.cli.views.scalars import ScalarsCsvView, ScalarsView
    from tfpbtool.kinds.events.scalars import load_scalars

    if as_csv and click.get_current_context().ensure_object(options.Choices).json:
        raise click.UsageError("--csv and --json cannot be used together.")
    view = ScalarsCsvView if as_csv else ScalarsView
    return view(load_scalars(loader, paths, tag, parallelism), all_attempts)
