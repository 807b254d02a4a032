"""`completion`"""

from importlib.resources import files

import click

from tfpbtool.cli import terminal
from tfpbtool.cli.base import command

SHELLS = ("bash", "zsh", "fish")


def script(shell: str) -> str:
    return (files("tfpbtool.cli") / "shells" / f"tfpbtool.{shell}").read_text("utf-8")


@command("completion", "completion bash > tfpbtool.bash")
@click.argument("shell", type=click.Choice(SHELLS, case_sensitive=False))
def completion(shell: str) -> None:
    """Print the completion script for a shell.

    \b
    bash, in ~/.bashrc:              eval "$(tfpbtool completion bash)"
    zsh, in ~/.zshrc after compinit: eval "$(tfpbtool completion zsh)"
    fish, in config.fish:            tfpbtool completion fish | source
    """
    terminal.write(script(shell))
