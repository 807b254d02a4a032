"""`completion`"""

import click

from tfpbtool.cli.base import command
from tfpbtool.cli.completion import SHELLS, read_script
from tfpbtool.cli.output.view import TextView


@command("completion", "completion bash > tfpbtool.bash")
@click.argument("shell", type=click.Choice(SHELLS, case_sensitive=False))
def completion(shell: str) -> TextView:
    """Print the completion script for a shell.

    \b
    bash, in ~/.bashrc:              eval "$(tfpbtool completion bash)"
    zsh, in ~/.zshrc after compinit: eval "$(tfpbtool completion zsh)"
    fish, in config.fish:            tfpbtool completion fish | source
    """
    return TextView(read_script(shell))
