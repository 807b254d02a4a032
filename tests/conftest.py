import os
import shutil
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("TFPBTOOL_FUZZ_ROUNDS", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def clean_environment(monkeypatch, tmp_path):
    """Each test runs in an empty directory, and an internal error is a failure."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TFPBTOOL_TRACEBACK", "1")
    for name in list(os.environ):
        if name in ("TF_CONFIG", "NO_COLOR", "VISUAL") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def corpus():
    """The whole sample corpus, which is not part of the project."""
    if not os.environ.get("TFPBTOOL_SAMPLES"):
        pytest.skip("TFPBTOOL_SAMPLES is not set")
    return Path(os.environ["TFPBTOOL_SAMPLES"])


@pytest.fixture
def copy(tmp_path):
    """A writable copy of a file or directory in examples/ or tests/samples/, or at a full path."""

    def make(name):
        original = EXAMPLES / name if (EXAMPLES / name).exists() else SAMPLES / name
        target = tmp_path / original.name
        if original.is_dir():
            shutil.copytree(original, target, copy_function=shutil.copyfile)
            for folder in [target, *filter(Path.is_dir, target.rglob("*"))]:
                folder.chmod(0o755)
        else:
            shutil.copyfile(original, target)
        return target

    return make
