"""Run the commands that the README shows, and save their real output as pictures."""

import io
import os
import subprocess
import sys

from generated_files import ROOT, sync
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

PICTURES = {
    "cluster-check.svg": "cluster check examples/broken_config.json",
    "debug-nan.svg": "debug nan examples/dump",
}
# rich's own template would load a font from the web.
TEMPLATE = """\
<svg viewBox="0 0 {width} {height}" xmlns="http://www.w3.org/2000/svg" xml:space="preserve">
<style>
.{unique_id}-matrix {{ font: {char_height}px "DejaVu Sans Mono", Menlo, Consolas, monospace }}
{styles}
</style>
<defs>{lines}</defs>
{chrome}
<g transform="translate({terminal_x}, {terminal_y})">
{backgrounds}<g class="{unique_id}-matrix">{matrix}</g>
</g>
</svg>
"""


def picture(arguments: str) -> str:
    command = [sys.executable, "-m", "tfpbtool", *arguments.split(), "--color", "always"]
    environment = {**os.environ, "COLUMNS": "80"}
    output = subprocess.run(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE).stdout
    console = Console(record=True, width=80, file=io.StringIO())
    console.print(
        Text(f"$ tfpbtool {arguments}", "bold"), Text.from_ansi(output.decode().rstrip()), sep="\n"
    )
    return console.export_svg(title="", theme=MONOKAI, code_format=TEMPLATE, unique_id="t")


if __name__ == "__main__":
    pictures = {name: picture(arguments) for name, arguments in PICTURES.items()}
    sys.exit(sync(ROOT / "docs" / "pictures", pictures, owns_folder=True))
