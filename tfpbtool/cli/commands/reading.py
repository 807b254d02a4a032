"""Commands that read any message: `show`, `identify`, `get`, `diff` and `types`."""

from math import prod

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.completion import complete_field_paths
from tfpbtool.cli.options import PLACE, Choices
from tfpbtool.cli.output.view import AnyView
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.cli.views.questions import (
    ComparisonView,
    CountView,
    ExistenceView,
    FieldsView,
    IdentificationView,
    TypesView,
    ValuesView,
)
from tfpbtool.cli.views.show import ShownView
from tfpbtool.document.editing.results import Destination, Outcome, StdoutContent
from tfpbtool.document.loading import Loader
from tfpbtool.document.questions import show as showing
from tfpbtool.document.questions.diff import compare, compare_structure
from tfpbtool.document.questions.get import Count, Values, encode_npy, find_existence, select
from tfpbtool.document.questions.identify import identify_all
from tfpbtool.document.questions.show import ShowOptions
from tfpbtool.document.results import StoredArray
from tfpbtool.schema.pool import FieldList, TypeList


@command(
    "show",
    "show examples/model",
    "show examples/job",
    "show examples/job/checkpoints/ckpt-2 --summary --json",
    "show examples/cluster.pb --to text",
    "show --raw examples/function.pb",
)
@options.file
@click.option("--raw", is_flag=True, help="Decode by field number, without a schema.")
@click.option("--summary", is_flag=True, help="Sum it up, with --json too, or list a folder.")
@options.to
@options.reports
@click.pass_obj
def show(
    choices: Choices, loader: Loader, destination: Destination, file: str, raw: bool, summary: bool
) -> ShownView:
    """Show a file or a folder in the best way for what it holds.

    A model, weights, Examples and an event file each get a summary, and a job's folder a
    list of what is there. --to text prints every field, and so does --json without --summary.
    """
    asked = ShowOptions(destination.encoding, choices.json, raw, summary)
    if summary and asked.is_every_field:
        raise click.UsageError("--summary cannot be used with --raw or --to.")
    return ShownView(showing.show(loader, file, asked))


@command("identify", "identify examples/cluster.pb examples/model examples/train.xplane.pb")
@click.argument("files", metavar="FILE...", type=PLACE, nargs=-1, required=True)
@options.reports
def identify(loader: Loader, files: tuple[str, ...]) -> IdentificationView:
    """Name each file's type and encoding. Exits 1 if one has none."""
    return IdentificationView(identify_all(loader, files))


@command(
    "get",
    "get examples/cluster.pb 'job[name=worker].tasks[2]'",
    "get examples/cluster.pb 'job[*].name'",
    "get examples/model 'meta_graphs[0].graph_def.node' --count",
    "get examples/job/checkpoints/ckpt-1 kernel -o kernel.npy",
)
@options.file
@click.argument("path_text", metavar="PATH", shell_complete=complete_field_paths)
@click.option("--count", is_flag=True, help="Print how many values there are.")
@click.option("--exists", is_flag=True, help="Print nothing, and exit 0 if it is set, or else 1.")
@click.option("--verbatim", is_flag=True, help="Leave tabs, newlines and backslashes unescaped.")
@click.option("--raw", is_flag=True, help="Write one bytes value as it is, such as an image.")
@options.output
@options.reports
@click.pass_obj
def get(
    choices: Choices,
    loader: Loader,
    destination: Destination,
    file: str,
    path_text: str,
    count: bool,
    exists: bool,
    verbatim: bool,
    raw: bool,
) -> AnyView:
    """Print the values at a path, or a weight. Exits 1 if there is no such key or index.

    \b
    job[0].name             a field of a list's element; -1 is the last
    job[name=worker].tasks  the elements that have this value
    job[*].name             every element
    attr[T], attr["a]b"].s  a map's key, bare or quoted
    [3].source_file         record 3 of a stream
    .                       the whole message
    head/kernel             a weight, by its name, an ending of that, or its key

    --raw, which -o implies, writes the bytes of one value with nothing added, or a weight as .npy.
    """
    if count and exists:
        raise click.UsageError("--count and --exists cannot be used together.")
    is_raw = raw or destination.output is not None
    if is_raw and (count or exists or choices.json):
        raise click.UsageError("--raw and -o cannot be used with --count, --exists or --json.")
    if exists:
        return ExistenceView(find_existence(loader, file, path_text))
    selected = select(loader, file, path_text)
    if isinstance(selected, StoredArray):
        return _get_weight(loader, destination, selected, count, is_raw)
    if is_raw:
        return OutcomeView(_write_bytes(loader, destination, selected.read_only_bytes()))
    if count:
        return CountView(Count(selected.count()))
    return ValuesView(Values(selected, verbatim))


def _get_weight(
    loader: Loader, destination: Destination, stored: StoredArray, count: bool, is_raw: bool
) -> AnyView:
    if is_raw:
        destination.require_fitting_name("a NumPy array", [".npy"], "Name it *.npy.")
        return OutcomeView(_write_bytes(loader, destination, encode_npy(stored)))
    if count:
        return CountView(Count(prod(stored.shape)))
    from tfpbtool.cli.views.weights import StoredArrayView

    return StoredArrayView(stored)


def _write_bytes(loader: Loader, destination: Destination, content: bytes) -> Outcome:
    from tfpbtool.document.editing.save import OutputWriter  # here, so that reading starts sooner

    writer = OutputWriter(loader.catalog, destination._replace(compression_name="none"))
    writer.send(StdoutContent([content], is_binary=True))
    return writer.outcome


@command(
    "diff",
    "diff examples/cluster.pb examples/cluster.pbtxt",
    "diff examples/model examples/model --ignore-numbering",
    "diff examples/job/checkpoints/ckpt-1 examples/job/checkpoints/ckpt-2 --structure",
)
@click.argument("a", type=PLACE)
@click.argument("b", type=PLACE)
@click.option(
    "--ignore-numbering",
    is_flag=True,
    help="In models, pass over the numbers that each export hands out anew.",
)
@click.option(
    "--structure",
    is_flag=True,
    help="Ask only whether A's weights restore into B, and B serves A's requests.",
)
@options.reports
def diff(loader: Loader, a: str, b: str, ignore_numbering: bool, structure: bool) -> AnyView:
    """Compare two files by field, in any encodings. Exits 1 if they differ.

    Weights are paired as their loader would, and compared by value, those of SavedModels too.
    With --structure, it exits 1 only on a change that breaks a restore or a request. It exits 3
    if it found no difference, but could not compare everything.
    """
    if not structure:
        return ComparisonView(compare(loader, a, b, ignore_numbering))
    from tfpbtool.cli.views.weights import StructureView

    return StructureView(compare_structure(loader, a, b))


@command("types", "types", "types ClusterDef")
@click.argument("name", required=False, shell_complete=options.complete_type_names)
@options.as_json
@options.knows_types
def types(loader: Loader, name: str | None) -> TypesView | FieldsView:
    """List the known message types, or the fields of one."""
    if name is None:
        return TypesView(TypeList(loader.list_all_types()))
    return FieldsView(FieldList(loader.find_type(name).fields))
