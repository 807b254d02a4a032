"""The metadata of debugger runs."""

from collections.abc import Iterator

from tfpbtool.cli.output import figures
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.view import Row, View
from tfpbtool.kinds.debug.metadata import MetadataCheck, MetadataList


class MetadataView(View[MetadataList]):
    """The output of `debug-meta show`: each run's versions and id."""

    def iter_rows(self) -> Iterator[Row]:
        return (metadata._asdict() for metadata in self.result.runs)

    def for_people(self, screen: Screen) -> None:
        for metadata in screen.separate(self.result.runs):
            screen.print_lines([[(metadata.run or self.result.place, "bold")]])
            facts = {
                "TensorFlow": metadata.tensorflow_version,
                "file version": metadata.file_version,
                "run id": metadata.tfdbg_run_id,
            }
            if metadata.wall_time:
                facts["started"] = figures.format_moment(metadata.wall_time)
            screen.print_facts((name, value or ("none", "dim")) for name, value in facts.items())


class MetadataCheckView(View[MetadataCheck]):
    """The output of `debug-meta check`: what is wrong with each run's versions."""

    def iter_rows(self) -> Iterator[Row]:
        for run, problems in self.result.problems:
            yield {"run": run, "ok": not problems, "problems": problems}
        for words in self.result.not_seen:
            yield {"run": None, "ok": False, "problems": [], "not_seen": words}

    def for_people(self, screen: Screen) -> None:
        for run, problems in self.result.problems:
            label = ("failed", "bold red") if problems else ("ok", "bold green")
            screen.say(label, f"  {run or self.result.place}")
            for problem in problems:
                screen.say(problem, indent=2)
        for words in self.result.not_seen:
            screen.say(("not seen", "bold yellow"), f"  {words}")

    def is_negative(self) -> bool:
        return any(problems for _, problems in self.result.problems)

    def has_unseen(self) -> bool:
        return bool(self.result.not_seen)
