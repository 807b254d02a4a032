"""What an edit did or made."""

from functools import partial

from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.view import View
from tfpbtool.document.editing.results import Outcome, Preview, StdoutContent


class OutcomeView(View[Outcome]):
    """The output of every edit: a preview, the content, or the names of the files written."""

    def for_pipe(self, pipe: Stream) -> None:
        for preview in self.result.previews:
            _show_preview(pipe, preview)
        for printout in self.result.printouts:
            pipe.print_content(
                printout.chunks, printout.is_binary, partial(_show_instead, pipe, printout)
            )
        for name in self.result.unchanged:
            pipe.messages.note(f"{name} is unchanged.")
        for name in self.result.saved:
            pipe.messages.note(f"Wrote {name}.")

    def for_json(self, out: JsonStream) -> None:
        self.for_pipe(out)


def _show_instead(stream: Stream, printout: StdoutContent) -> None:
    if printout.preview:
        _show_preview(stream, printout.preview())


def _show_preview(stream: Stream, preview: Preview) -> None:
    stream.print_diff(preview.lines)
    if not preview.lines:
        stream.messages.note(f"No field of {preview.name} changes.")
