"""Runs the manual's recipes for recording a profile, each in a folder of its title."""

import os
import sys
from pathlib import Path

PAGE = (Path(__file__).resolve().parents[3] / "docs/profiles.md").read_text("utf-8")


def run(title, **names):
    """`names` are what the recipe takes the user's program to have."""
    code = PAGE.partition(f"**{title}**")[2].partition("```py\n")[2].partition("```")[0]
    assert code
    folder = Path(sys.argv[1], title)
    folder.mkdir(parents=True)
    os.chdir(folder)
    exec(code, names)
