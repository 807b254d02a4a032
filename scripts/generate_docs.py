"""Write the generated docs and completions/. With --check, fail if they are out of date."""

import sys
from collections.abc import Iterator

import click
from generated_files import ROOT, sync

from tfpbtool.cli.base import Context
from tfpbtool.cli.completion import SHELLS, read_script
from tfpbtool.cli.root import cli
from tfpbtool.kinds.cluster.rules import RULES

NOTICE = "<!-- Made by `make generate`. Change the source, not this page. -->"
RULES_INTRO = """\
# The rules of `cluster check`

MW is `--strategy multi-worker`, and PS is `--strategy parameter-server`. An address gets only the
first finding that fits, from `address-whitespace` to `bad-host`. The effects are those of
TensorFlow 2.22; "probably" and "may" mark one that is inferred.
"""


def contexts(context: click.Context) -> Iterator[click.Context]:
    yield context
    if isinstance(group := context.command, click.Group):
        for name in group.list_commands(context):
            if command := group.get_command(context, name):
                yield from contexts(Context(command, context, name))


def command_reference() -> str:
    root = Context(cli, info_name="tfpbtool", terminal_width=80, **cli.context_settings)
    sections = (
        f"{'###' if context.parent and context.parent.parent else '##'} {context.command_path}\n\n"
        f"```text\n{context.get_help()}\n```\n"
        for context in contexts(root)
    )
    intro = "The `--help` of every command. The examples run from the root of a clone."
    return "\n".join([f"{NOTICE}\n# Command reference\n\n{intro}\n", *sections])


def cluster_rules() -> str:
    rows = (
        [
            f"`{rule.code}`",
            rule.condition,
            *(s or "ok" for s in rule.severities),
            rule.effect,
            rule.fix,
        ]
        for rule in RULES
    )
    return "\n".join(
        [
            NOTICE,
            RULES_INTRO,
            "| Code | When | Plain | MW | PS | Left in | Fix |",
            "| --- " * 7 + "|",
            *(f"| {' | '.join(row)} |" for row in rows),
            "",
        ]
    )


if __name__ == "__main__":
    docs = {"commands.md": command_reference(), "cluster-rules.md": cluster_rules()}
    scripts = {f"tfpbtool.{shell}": read_script(shell) for shell in SHELLS}
    sys.exit(sync(ROOT / "docs", docs) | sync(ROOT / "completions", scripts, owns_folder=True))
