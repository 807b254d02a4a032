"""Recorded source files: listed, shown, searched, extracted and compared."""

from collections.abc import Iterator

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.view import Row, View
from tfpbtool.errors import plural
from tfpbtool.kinds.debug.sources.compare import SourceComparison
from tfpbtool.kinds.debug.sources.extract import Extracted, Extraction
from tfpbtool.kinds.debug.sources.recorded import Excerpt, MatchingLines, Recorded, SourceList
from tfpbtool.kinds.debug.types import shorten_run_name


class SourceListView(View[SourceList]):
    """The output of `sourcefile list`: the recorded files."""

    def iter_rows(self) -> Iterator[Row]:
        for file in self.result.files:
            yield {
                "run": file.run,
                "index": file.position,
                "host_name": file.message.host_name,
                "file_path": file.path,
                "line_count": len(file.message.lines),
                "user": file.is_user,
            }

    def for_people(self, screen: Screen) -> None:
        files = self.result.files
        columns: list[Column[Recorded]] = [
            Column("index", lambda file: file.position, right=True),
            Column("lines", lambda file: len(file.message.lines), right=True),
            Column("path", lambda file: (file.path, "cyan" if file.is_user else "dim"), folds=True),
        ]
        if len({file.run for file in files}) > 1:
            columns.insert(0, Column("run", lambda file: shorten_run_name(file.run or "")))
        screen.print_table(files, columns, empty="No source files.")


class ExcerptView(View[Excerpt]):
    """The output of `sourcefile show`: a file's lines."""

    def for_people(self, screen: Screen) -> None:
        message = self.result.file.message
        host = f" on {message.host_name}" if message.host_name else ""
        count = plural(len(message.lines), "line")
        screen.say((message.file_path, "bold"), (f"{host}, {count}", "dim"))
        screen.print_code(message.file_path, message.lines, self.result.span)

    def for_pipe(self, pipe: Stream) -> None:
        lines, span = self.result.file.message.lines, self.result.span
        is_cut = span.stop is not None and span.stop < len(lines)
        pipe.write("\n".join(lines[span]) + ("\n" if is_cut else ""))

    def for_json(self, out: JsonStream) -> None:
        message = self.result.file.message
        lines = message.lines[self.result.span]
        out.print_value(
            {"file_path": message.file_path, "host_name": message.host_name, "lines": lines}
        )


class ExtractedView(View[Extracted]):
    """The output of `sourcefile dump`: the files that were written."""

    def iter_rows(self) -> Iterator[Row]:
        for target, content in self.result.files:
            yield {"path": str(target), "bytes": len(content)}

    def for_people(self, screen: Screen) -> None:
        columns: list[Column[Extraction]] = [
            Column("written", lambda file: str(file.target), folds=True),
            Column("bytes", lambda file: len(file.content), right=True),
        ]
        screen.print_table(self.result.files, columns)

    def print_afterword(self, messages: Messages) -> None:
        if count := self.result.without_text:
            messages.note(f"Left out {plural(count, 'file')} for which no text was recorded.")


class MatchingLinesView(View[MatchingLines]):
    """The output of `sourcefile grep`: the lines that match."""

    def iter_rows(self) -> Iterator[Row]:
        return (line._asdict() for line in self.result.lines)

    def for_people(self, screen: Screen) -> None:
        screen.print_lines(
            [(found.file_path, "cyan"), (f":{found.line}: ", "dim"), found.text.strip()]
            for found in self.result.lines
        )

    def is_negative(self) -> bool:
        return not self.result.lines


class SourceComparisonView(View[SourceComparison]):
    """The output of `sourcefile diff`: a diff of each file that changed."""

    def for_pipe(self, pipe: Stream) -> None:
        pipe.print_diff(line for _, lines in self.result.differing for line in lines)
        if not self.result.differing:
            pipe.messages.note("The source files are the same.")

    def for_json(self, out: JsonStream) -> None:
        rows = [
            {
                "file_path": pair.old_name,
                "other": pair.new_name,
                "change": pair.change,
                "diff": diff,
            }
            for pair, diff in self.result.differing
        ]
        out.print_value(rows)

    def is_negative(self) -> bool:
        return bool(self.result.differing)
