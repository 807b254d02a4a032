"""Writing generated files, or with --check, telling whether the committed ones have drifted."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def sync(folder: Path, files: dict[str, str], owns_folder: bool = False) -> int:
    """Make `folder` hold `files`, and return an exit code."""
    present = {path.name: path.read_text("utf-8") for path in folder.glob("*.*") if path.is_file()}
    stale = [name for name, text in files.items() if present.get(name) != text]
    extra = sorted(present.keys() - files.keys()) if owns_folder else []
    if "--check" in sys.argv:
        for name in stale + extra:
            print(f"{(folder / name).relative_to(ROOT)} is out of date; run `make generate`")
        return 1 if stale or extra else 0
    folder.mkdir(parents=True, exist_ok=True)
    for name in stale:
        (folder / name).write_text(files[name], "utf-8")
    for name in extra:
        (folder / name).unlink()
    return 0
