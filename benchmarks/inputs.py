"""The big inputs. Each is made once, and kept in a folder that git ignores."""

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent


@dataclass
class Inputs:
    folder: Path
    peer_python: Path

    def made(self, name: str, make: Callable[[Path], object]) -> Path:
        target, partial = self.folder / name, self.folder / f"partial-{name}"
        if not target.exists():
            print(f"Making {name}", file=sys.stderr)
            self.folder.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(partial, ignore_errors=True)
            make(partial)
            partial.rename(target)
        return target

    def _tensorflow(self, *arguments: str | Path) -> None:
        subprocess.run([self.peer_python, *arguments], check=True, capture_output=True)

    def cluster(self, tasks: int, suffix: str) -> Path:
        def make(path: Path) -> None:
            workers = [f"node{n}.example:2222" for n in range(tasks)]
            config = json.dumps({"cluster": {"worker": workers}}).encode()
            convert = [sys.executable, "-m", "tfpbtool", "convert", "-", "-o", str(path)]
            subprocess.run(convert, input=config, check=True)

        return self.made(f"cluster-{tasks}{suffix}", make)

    def model(self) -> Path:
        return self.made("model", lambda out: self._tensorflow(_sample("graph", "big_model"), out))

    def profile(self) -> Path:
        program = ("profile", "long_profile")
        folder = self.made("profile", lambda out: self._tensorflow(_sample(*program), out))
        return next(folder.rglob("*.xplane.pb"))

    def dump(self, shape: str) -> Path:
        def make(out: Path) -> None:
            own = HERE / "programs" / "shaped_run.py"
            program, *arguments = (
                [_sample("debug", "long_run")] if shape == "long" else [own, shape]
            )
            record = HERE.parent / "tests" / "oracle" / "record.py"
            self._tensorflow(record, program, out, "FULL_HEALTH", "-1", *arguments)

        return self.made(f"dump-{shape}", make)

    def tenfold(self, original: Path) -> Path:
        """Made in a process of its own, since a child's peak memory starts from its parent's."""
        command = [sys.executable, HERE / "tenfold.py", original]
        return self.made(
            f"tenfold-{original.name}", lambda out: subprocess.run([*command, out], check=True)
        )


def _sample(kind: str, name: str) -> Path:
    if "TFPBTOOL_SAMPLES" not in os.environ:
        raise SystemExit(f"Set TFPBTOOL_SAMPLES to the sample corpus, which has {name}.py.")
    return Path(os.environ["TFPBTOOL_SAMPLES"], kind, "programs", f"{name}.py").resolve()
