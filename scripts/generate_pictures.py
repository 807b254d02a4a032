"""Run the commands that the README shows, and save their real output as pictures."""

import io
import os
import shutil
import subprocess
import sys
import tempfile

from generated_files import ROOT, sync
from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

PICTURES = {
    "cluster-show.svg": [
        "cluster show examples/tf_config.json",
        "cluster add-task examples/cluster.pbtxt worker w3:2222 --dry-run",
    ],
    "diagnose.svg": ["diagnose examples/job"],
    "cluster-check.svg": ["cluster check examples/broken_launch.sh examples/deploy"],
    "debug-nan.svg": ["debug nan examples/dump"],
    "sourcefile-dump.svg": ["sourcefile dump examples/dump out --user"],
    "profile-summary.svg": ["profile summary examples/train.xplane.pb"],
    "verify.svg": ["verify examples/job --finite"],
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


def output_of(arguments: str) -> Text:
    """What a command shows on a terminal. It runs beside a copy of examples/."""
    command = [sys.executable, "-m", "tfpbtool", *arguments.split(), "--color", "always"]
    environment = {**os.environ, "COLUMNS": "80"}
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", os.path.join(folder, "examples"))
        done = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE)
    return Text.from_ansi(done.stdout.decode().rstrip())


def picture(commands: list[str]) -> str:
    console = Console(record=True, width=80, file=io.StringIO())
    for arguments in commands:
        console.print(Text(f"$ tfpbtool {arguments}", "bold"), output_of(arguments), sep="\n")
    return console.export_svg(title="", theme=MONOKAI, code_format=TEMPLATE, unique_id="t")


if __name__ == "__main__":
    pictures = {name: picture(commands) for name, commands in PICTURES.items()}
    sys.exit(sync(ROOT / "docs" / "pictures", pictures, owns_folder=True))
