"""`verify` and `repair`"""

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import command
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.cli.views.verification import VerificationView
from tfpbtool.document import repair as repairing
from tfpbtool.document import verify as verifying
from tfpbtool.document.editing.editor import Editor
from tfpbtool.document.loading import Loader


@command(
    "verify",
    "verify examples/dump examples/model",
    "verify examples/job/checkpoints/ckpt-1 --finite",
)
@click.argument("files", metavar="FILE...", type=PLACE, nargs=-1, required=True)
@click.option("--finite", is_flag=True, help="Find NaNs and infinities too, and exit 1 on one.")
@options.reports
def verify(loader: Loader, files: tuple[str, ...], finite: bool) -> VerificationView:
    """Look for damage, and say where it is. Exits 1 if there is any.

    Of a folder, every file of a known kind is checked, and a SavedModel or checkpoint as a whole.
    --finite names the variable, the feature and record, or the tag and step.
    """
    return VerificationView(verifying.verify(loader, files, finite))


@command("repair", "repair examples/dump -o repaired")
@options.file
@options.edits
def repair(editor: Editor, file: str) -> OutcomeView:
    """Save every intact record, including those after the damage.

    A lost record of a .source_files file leaves a placeholder, so that positions stay. Of a
    single binary message, the fields that are whole are kept.
    """
    repairing.repair(editor, file)
    return OutcomeView(editor.outcome)
