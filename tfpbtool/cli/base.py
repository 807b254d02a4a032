"""Commands and groups, and the layout of their --help, which ends with examples."""

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import click

from tfpbtool.cli import options
from tfpbtool.cli.output.process import count_columns
from tfpbtool.cli.output.text import join_spans, wrap
from tfpbtool.errors import did_you_mean

_WIDEST = 78  # columns, so that help fits a terminal of 80
_GAP = 2
_STACKED_INDENT = 4


class HelpPage(click.HelpFormatter):
    """The layout of --help. click's own breaks words, and is slow to load."""

    def __init__(self, width: int | None = None, max_width: int | None = None) -> None:
        super().__init__(
            width=width or min(count_columns(sys.stdout), _WIDEST), max_width=max_width
        )

    def write_usage(self, prog: str, args: str = "", prefix: str | None = None) -> None:
        start = f"{prefix or 'Usage: '}{prog} "
        self._wrap(start + args, hang=len(start))

    def write_text(self, text: str) -> None:
        """A paragraph that starts with a backspace keeps its lines, as in click."""
        for number, paragraph in enumerate(text.split("\n\n")):
            if number:
                self.write("\n")
            if paragraph.startswith("\b\n"):
                for line in paragraph.splitlines()[1:]:
                    self._wrap(line, hang=_GAP)
            else:
                self._wrap(" ".join(paragraph.split()))

    def write_dl(
        self, rows: Iterable[tuple[str, str]], col_max: int = 30, col_spacing: int = _GAP
    ) -> None:
        """Terms with their meanings beside them, or where there is no room, under them."""
        rows = list(rows)
        start = min(max(len(term) for term, _ in rows), col_max) + col_spacing
        if self.current_indent + start > self.width // 2:
            start = _STACKED_INDENT
        for term, meaning in rows:
            text = meaning.replace("\n", " ")
            if len(term) + col_spacing <= start:
                self._wrap(term.ljust(start) + text, hang=start)
                continue
            self._wrap(term, hang=_GAP)
            if text:
                self._wrap(" " * start + text, hang=start)

    def _wrap(self, text: str, hang: int = 0) -> None:
        indent = self.current_indent
        for line in wrap([(text, "")], self.width, indent, indent + hang):
            self.write(join_spans(line) + "\n")


class Context(click.Context):
    """click's context, with our layout of --help."""

    formatter_class = HelpPage


class Command(click.Command):
    """A command with examples. Its callback returns a view. An example lacks the leading
    `tfpbtool`.
    """

    context_class = Context

    def __init__(self, *args: Any, examples: Sequence[str] = (), **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.examples = [f"tfpbtool {example}" for example in examples]
        options.color(self)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """List the command's own options, and only name those that nearly every command has."""
        own, common = [], []
        for option in self.get_params(ctx):
            if isinstance(option, click.Option) and (row := option.get_help_record(ctx)):
                if option.name in options.COMMON_NAMES:
                    common.append(option.opts[-1])
                else:
                    own.append(row)
        with formatter.section("Options"):
            formatter.write_dl(own)
            if not isinstance(self, click.Group):
                formatter.write_text(f"Also {', '.join(common)}: see `tfpbtool --help`.")

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Examples"):
            formatter.write("".join(f"  {example}\n" for example in self.examples))


class Group(Command, click.Group):
    """A group of commands, which lists them in their written order and suggests a misspelt one."""

    command_class = Command

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        super().format_options(ctx, formatter)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def list_sections(self) -> Mapping[str, Iterable[str]]:
        """The names of the commands, under the titles that --help gives them."""
        return {"Commands": self.commands}

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Each command with its first sentence, which click would cut to the line."""
        for title, names in self.list_sections().items():
            found = filter(None, (self.get_command(ctx, name) for name in names))
            rows = [(str(each.name), each.get_short_help_str(sys.maxsize)) for each in found]
            with formatter.section(title):
                formatter.write_dl(rows)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if not args and not ctx.resilient_parsing:
            click.echo(ctx.get_help(), err=True)
            ctx.exit(2)
        return super().parse_args(ctx, args)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        known = self.list_commands(ctx)
        if args[0] not in known and not args[0].startswith("-") and not ctx.resilient_parsing:
            ctx.fail(f"there is no command '{args[0]}'. {did_you_mean(args[0], known)}")
        return super().resolve_command(ctx, args)


def command(name: str, *examples: str) -> Callable[[Callable[..., object]], Command]:
    return click.command(name, cls=Command, examples=examples)


def group(name: str, *examples: str) -> Callable[[Callable[..., object]], Group]:
    return click.group(name, cls=Group, examples=examples)
