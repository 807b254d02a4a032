"""`dataset`"""

from typing import TYPE_CHECKING

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.options import PLACE
from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import Parallelism

if TYPE_CHECKING:
    from tfpbtool.cli.views.dataset import DatasetView


@command("dataset", "dataset examples/job/data", "dataset 'examples/job/data/train*' --spec")
@click.argument("paths", metavar="PATH...", type=PLACE, nargs=-1, required=True)
@click.option("--spec", is_flag=True, help="Print a dict of tf.io features that fits the data.")
@click.option("--strict", is_flag=True, help="Exit 1 if a record is odd.")
@click.option("--partial", is_flag=True, help="Allow a set of shards to lack some.")
@options.shares_work
@options.reports
def dataset(
    loader: Loader,
    parallelism: Parallelism,
    paths: tuple[str, ...],
    spec: bool,
    strict: bool,
    partial: bool,
) -> "DatasetView":
    """Sum up a set of Example shards, and find its odd records.

    A record is odd if it does what nearly no other does: it lacks a feature, or has another length
    or kind, a NaN, an infinity or a huge value. A PATH is a file, a folder or a quoted glob. Exits
    1 on a damaged or missing shard, and 3 if some data could not be read.
    """
    from tfpbtool.cli.views.dataset import DatasetView, SpecView  # here, since they load numpy
    from tfpbtool.kinds.examples.dataset import examine_dataset, require_examples

    report = examine_dataset(loader, paths, parallelism, allow_partial=partial)
    require_examples(report, paths)
    return (SpecView if spec else DatasetView)(report, strict)
