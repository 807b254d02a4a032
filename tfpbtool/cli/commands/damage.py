"""`verify` and `repair`"""

from typing import TYPE_CHECKING

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.cli.views.verification import VerificationView
from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import Parallelism
from tfpbtool.document.verify import Verification, VerifyOptions

if TYPE_CHECKING:
    from tfpbtool.document.editing.editor import Editor


@command(
    "verify",
    "verify examples/dump examples/model",
    "verify examples/job/checkpoints/ckpt-1 --finite",
)
@click.argument("files", metavar="FILE...", type=PLACE, nargs=-1, required=True)
@click.option("--finite", is_flag=True, help="Find NaNs and infinities too, and exit 1 on one.")
@click.option("--partial", is_flag=True, help="Allow a set of shards to lack some.")
@options.shares_work
@options.reports
def verify(
    loader: Loader, parallelism: Parallelism, files: tuple[str, ...], finite: bool, partial: bool
) -> VerificationView:
    """Check that TensorFlow will read all of it, and say where the damage is.

    Of a folder, every file of a known kind is checked, and a model, a checkpoint or a set of shards
    as a whole. A FILE may be a quoted glob. --finite names the variable, the feature and record, or
    the tag and step. Exits 1 on damage, and 3 if something could not be judged.
    """
    asked = VerifyOptions(finite, partial, parallelism)
    return VerificationView(Verification(loader, files, asked))


@command("repair", "repair examples/dump -o repaired")
@options.file
@options.edits
def repair(editor: "Editor", file: str) -> OutcomeView:
    """Save every intact record, including those after the damage.

    A lost record of a .source_files file leaves a placeholder, so that positions stay. Of a
    single binary message, the fields that are whole are kept.
    """
    from tfpbtool.document import repair as repairing  # here, so that `verify` starts sooner

    repairing.repair(editor, file)
    return OutcomeView(editor.outcome)
