"""`profile summary` finds the cause that was planted in programs recorded just now."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from harness import tool
from made_profiles import MS

# Each case's bound, its culprit if that is certain, and its number of steps.
CASES = {
    "jax/heavy": ("compute", None, 6),
    "jax/ahead": ("compute", None, 6),
    "jax/loader": ("host", "parse_records", 6),
    "jax/stall": ("host", "report_metrics", 6),
    "jax/shapes": ("compile", "descend", 6),
    "jax/unjitted": ("host", None, 6),
    "jax/upload": ("transfer", "upload", 6),
    "jax/callback": ("host", None, 6),
    "jax/namesake": ("host", "read_rows", 6),
    "jax/heavy_unmarked": ("compute", None, 6),
    "jax/loader_unmarked": ("host", "parse_records", 6),
    "jax/unjitted_unmarked": ("host", None, None),
    "jax/whole_job": ("host", "read_rows", 8),
    "jax/JAX": ("host", "read_rows", 10),
    "tensorflow/Keras": ("input", "Generator", 10),
    "tensorflow/A custom loop": ("input", "Generator", 10),
    "tensorflow/validates": ("input", "Generator", 10),
    "tensorflow/validates_slowly": ("input", "Generator", 10),
    "tensorflow/heavy": ("compute", "tower/matmul:MatMul", 6),
    "tensorflow/eager": ("compute", "MatMul", 6),
    "tensorflow/pipeline": ("input", "Map", 6),
    "tensorflow/loader": ("host", "fetch_rows", 6),
    "tensorflow/unnamed": ("host", None, 6),
    "tensorflow/retraced": ("compile", "project", 6),
    "tensorflow/callback": ("host", "EagerPyFunc:EagerPyFunc", 6),
    "tensorflow/heavy_unmarked": ("compute", "tower/matmul:MatMul", 6),
    "tensorflow/pipeline_unmarked": ("input", "Map", 6),
    "tensorflow/loader_unmarked": ("host", "fetch_rows", 6),
    "tensorflow/keras_pipeline": ("input", "Map", 6),
    "tensorflow/keras_callback": ("host", None, 6),
}


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slow")
    env = os.environ | {"TF_ENABLE_ONEDNN_OPTS": "0"}  # on some CPUs, oneDNN renames the ops
    for framework in ("jax", "tensorflow"):
        program = Path(__file__).parent / "slow" / f"with_{framework}.py"
        command = [sys.executable, program, folder / framework]
        subprocess.run(command, check=True, capture_output=True, timeout=600, env=env)
    return folder


def summary(folder):
    return tool("profile", "summary", folder, "--json").json


@pytest.mark.parametrize("case", CASES)
def test_the_planted_cause_is_found(recorded, case):
    bound, culprit, steps = CASES[case]
    found = summary(recorded / case)
    assert found["bound"] == bound, found["reason"]
    assert culprit in (None, found["culprit"])
    assert (found["steps"] and found["steps"]["count"]) == steps


def test_a_stall_is_placed_in_its_step(recorded):
    found = summary(recorded / "jax/stall")
    assert found["steps"]["slowest"] == 13
    assert found["culprit_at"].startswith("with_jax.py:")


def test_a_step_dispatched_ahead_lasts_until_its_work_has_ended(recorded):
    steps = summary(recorded / "jax/ahead")["steps"]
    assert steps["median_ps"] > steps["mean_ps"] / 3


@pytest.mark.parametrize("case", ["unjitted", "unjitted_unmarked"])
def test_a_step_outside_jit_is_told_so(recorded, case):
    assert "jax.jit" in summary(recorded / "jax" / case)["advice"]


def test_code_without_events_is_not_blamed_on_a_guess(recorded):
    assert summary(recorded / "tensorflow/unnamed")["culprit"] is None


def test_what_happens_once_is_listed_apart(recorded):
    rare = {each["when"]: each for each in summary(recorded / "jax/whole_job")["rare"]}
    assert rare["before"]["name"].startswith("pause_then")
    assert rare["warm-up"]["name"].startswith("compiling")
    assert rare["validation"]["time_ps"] > 12 * 50 * MS


def test_a_stall_neither_passes_the_step_gate_nor_hides_a_slower_step(recorded):
    steady, stalled = recorded / "tensorflow/unnamed", recorded / "jax/stall"
    assert tool("profile", "diff", steady, stalled, "--step-threshold=20%", code=None).code in (
        1,
        3,
    )
    tool("profile", "diff", stalled, steady, "--step-threshold", "20%", code=1)


@pytest.mark.parametrize(("case", "code"), [("validates_slowly", 0), ("trains_slowly", 1)])
def test_the_step_gate_judges_the_training_of_keras(recorded, case, code):
    runs = (recorded / "tensorflow" / name for name in ("validates", case))
    tool("profile", "diff", *runs, "--step-threshold", "80%", code=code)
