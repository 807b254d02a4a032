"""Recorded source files: listed, shown, searched, extracted and compared."""

from collections.abc import Iterator
from itertools import chain

from tfpbtool.cli.output.messages import Messages
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.streams import JsonStream, Stream
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.view import Row, View
from tfpbtool.errors import listing, plural
from tfpbtool.kinds.debug.sources.compare import SourceComparison
from tfpbtool.kinds.debug.sources.extract import Extracted, Extraction
from tfpbtool.kinds.debug.sources.recorded import (
    Excerpt,
    ListedFile,
    MatchingLine,
    MatchingLines,
    SourceList,
)
from tfpbtool.kinds.debug.types import shorten_run_name


class SourceListView(View[SourceList]):
    """The output of `sourcefile list`: the recorded files."""

    def iter_rows(self) -> Iterator[Row]:
        return (file._asdict() for file in self.result.files)

    def for_people(self, screen: Screen) -> None:
        files = self.result.files
        columns: list[Column[ListedFile]] = [
            Column("index", lambda file: file.index, right=True),
            Column("lines", lambda file: file.line_count, right=True),
            Column("path", lambda f: (f.file_path, "cyan" if f.user else "dim"), folds=True),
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

    def for_json(self, out: JsonStream) -> None:
        empty = dict.fromkeys(MatchingLine._fields)
        unseen = ({**empty, "not_seen": words} for words in self.result.not_seen)
        out.print_array(chain(self.iter_rows(), unseen))

    def print_afterword(self, messages: Messages) -> None:
        if self.result.not_seen:
            messages.warning(f"No line matches, but {_describe_unseen(self.result.not_seen)}")

    def is_negative(self) -> bool:
        return not (self.result.has_match or self.result.not_seen)

    def has_unseen(self) -> bool:
        return bool(self.result.not_seen)


def _describe_unseen(not_seen: list[str]) -> str:
    return f"not all text was seen: {listing(not_seen, 3)}."


class SourceComparisonView(View[SourceComparison]):
    """The output of `sourcefile diff`: a diff of each file that changed."""

    def for_pipe(self, pipe: Stream) -> None:
        pipe.print_diff(line for _, lines in self.result.differing for line in lines)
        if not (self.result.differing or self.result.not_seen):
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
        empty: Row = {"file_path": None, "other": None, "change": None, "diff": []}
        out.print_value([*rows, *({**empty, "not_seen": words} for words in self.result.not_seen)])

    def print_afterword(self, messages: Messages) -> None:
        if self.result.not_seen:
            messages.warning(f"There may be changes, as {_describe_unseen(self.result.not_seen)}")

    def has_unseen(self) -> bool:
        return bool(self.result.not_seen)

    def is_negative(self) -> bool:
        return bool(self.result.differing)
