"""`debug record` around real programs. TFPBTOOL_RECORD_PYTHON names another TensorFlow's Python."""

import importlib.util
import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import tensorflow as tf
from harness import COMMAND, EXAMPLES, tool
from tensorflow.python.debug.lib.debug_events_reader import DebugDataReader

PROGRAMS = Path(__file__).parent / "recorded"
PYTHON = os.environ.get("TFPBTOOL_RECORD_PYTHON", sys.executable)


def start(*arguments):
    return subprocess.Popen(
        [*COMMAND, "debug", "record", "--json", "-o", "dump", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def finish(process, code):
    """The report and the messages. A dump that was flushed has no damage."""
    try:
        out, err = process.communicate(timeout=180)
    finally:
        process.kill()
    assert process.returncode == code, out[:500] + err
    tool("verify", "dump")
    return json.loads(out), err


def assert_names_the_planted_line(answer, program):
    lines = program.read_text().splitlines()
    (planted,) = [number for number, line in enumerate(lines, 1) if "# CULPRIT" in line]
    first = answer["findings"][0]
    assert (first["file_path"], first["line"]) == (str(program), planted)


@pytest.mark.parametrize(
    "name", ["endless_loop", "endless_metric", "endless_session", "subclassed_layer"]
)
def test_an_endless_program_is_stopped(name):
    program = PROGRAMS / f"{name}.py"
    answer, _ = finish(start(PYTHON, program), code=1)
    assert_names_the_planted_line(answer, program)
    assert (answer["stopped"], answer["exit_status"]) == ("harm", None)


@pytest.mark.parametrize(
    ("name", "runs"), [("two_threads", 1), ("worker_processes", 3), ("own_recording", 1)]
)
def test_every_thread_and_process_is_recorded(name, runs):
    program = PROGRAMS / f"{name}.py"
    answer, _ = finish(start("--keep-going", PYTHON, program), code=1)
    assert_names_the_planted_line(answer, program)
    assert (len(answer["runs"]), answer["exit_status"]) == (runs, 0)
    assert os.listdir() == ["dump"]


def test_harm_is_followed_through_an_eager_copy_to_the_weights():
    program = PROGRAMS / "clipped_gradient.py"
    answer, _ = finish(start("--keep-going", PYTHON, program), code=1)
    assert_names_the_planted_line(answer, program)
    assert answer["findings"][0]["harm"].startswith("written to a variable")


def test_it_goes_on_after_a_bad_metric_and_names_what_ruins_the_weights():
    program = PROGRAMS / "metric_then_weights.py"
    answer, _ = finish(start(PYTHON, program), code=1)
    assert_names_the_planted_line(answer, program)
    assert [(f["op_type"], f["call"]) for f in answer["findings"]] == [("Sqrt", 35), ("RealDiv", 2)]


def test_ops_are_counted_to_the_call_of_their_own_thread():
    program = PROGRAMS / "side_by_side.py"
    answer, _ = finish(start("--keep-going", PYTHON, program), code=1)
    assert_names_the_planted_line(answer, program)
    first = answer["findings"][0]
    assert (first["function"], first["call"], first["why"]) == ("train_step", 3, "outside-domain")
    assert first["harm"].startswith("written to a variable")
    rows = tool("debug", "history", "dump", "Log", "--json").json
    assert [(row["function"], row["call"]) for row in rows] == [
        ("train_step", n) for n in (1, 2, 3, 4)
    ]
    for op, has_run in (("Log", True), ("Exp", False)):
        frames = tool("debug", "stack", "dump", op, "--json").json
        assert {frame["seen_running"] for frame in frames} == {has_run}


def test_an_export_is_as_from_a_plain_run_or_is_refused():
    program = PROGRAMS / "exporting.py"
    subprocess.run([PYTHON, program, "plain"], check=True)
    _, err = finish(start(PYTHON, program, "recorded"), code=0)
    plain, recorded = (
        tool("show", name, "--summary", "--json").json for name in ("plain", "recorded")
    )
    assert (recorded["ops"], recorded["signatures"]) == (plain["ops"], plain["signatures"])
    for file in ("recorded/saved_model.pb", "recorded-v1/model.meta"):
        assert os.path.abspath("dump").encode() not in Path(file).read_bytes()
    results = (tf.saved_model.load(name)(tf.ones([2])) for name in ("plain", "recorded"))
    assert len(set(map(float, results))) == 1
    assert "Export it from a plain run" in err
    assert (Path("plain-xla").exists(), Path("recorded-xla").exists()) == (True, False)


def test_a_launcher_script_is_followed_and_stopped():
    program = PROGRAMS / "endless_loop.py"
    answer, err = finish(start("sh", "-c", '"$0" "$1"; touch went-on', PYTHON, program), code=1)
    assert_names_the_planted_line(answer, program)
    assert "XLA is off" in err
    assert not Path("went-on").exists()


@pytest.mark.parametrize(
    "name",
    [
        "best_so_far",
        "healthy_attention",
        "mixed_precision",
        "eager_loss_scale",
        "grouped_convolution",
    ],
)
def test_a_healthy_program_runs_to_its_end(name):
    answer, _ = finish(start(PYTHON, PROGRAMS / f"{name}.py", "3"), code=0)
    assert (answer["stopped"], answer["exit_status"]) == (None, 0)


@pytest.mark.skipif(not importlib.util.find_spec("tf_keras"), reason="tf-keras is not installed")
@pytest.mark.parametrize("name", ["eager_loss_scale", "scaled_by_hand"])
def test_loss_scaling_of_keras_2_is_no_fault(name, monkeypatch):
    monkeypatch.setenv("TF_USE_LEGACY_KERAS", "1")
    test_a_healthy_program_runs_to_its_end(name)


@pytest.mark.skipif(not importlib.util.find_spec("tf_keras"), reason="tf-keras is not installed")
def test_a_stuck_scale_is_put_down_to_the_fault_that_lasts(monkeypatch):
    monkeypatch.setenv("TF_USE_LEGACY_KERAS", "1")
    answer, _ = finish(start(PYTHON, PROGRAMS / "scaled_by_hand.py", "stuck"), code=1)
    assert answer["reason"].startswith("No step was applied")
    assert answer["findings"][0]["op_type"] == "SqrtGrad"


@pytest.mark.parametrize("name", ["xla_fit", "late_nan"])
def test_the_programs_of_the_corpus(name, corpus):
    program = corpus / f"nan/programs/{name}.py"
    assert_names_the_planted_line(finish(start(PYTHON, program), code=1)[0], program)


def test_a_crash_is_unknown_with_its_status():
    answer, err = finish(start(PYTHON, PROGRAMS / "crashing.py"), code=3)
    assert answer["reason"].startswith("The program exited with status 1.")
    assert "Traceback" in err
    assert tool("debug", "nan", "dump", "--json", code=3).json["reason"] == answer["reason"]
    with DebugDataReader("dump") as reader:
        reader.update()
        assert reader.num_executions() > 0


@pytest.mark.parametrize(("number", "code"), [(signal.SIGINT, 130), (signal.SIGTERM, 3)])
def test_a_signal_loses_no_step(number, code):
    process = start(PYTHON, "-u", PROGRAMS / "healthy_attention.py", "1000000000")
    next(line for line in process.stderr if line.startswith("loss"))
    process.send_signal(number)
    rest = process.stderr.read()
    answer, _ = finish(process, code)
    assert (answer["verdict"], answer["exit_status"]) == ("unknown", -number)
    events = tool("debug", "events", "dump", "--op", "^Softmax$").rows
    assert len(events) >= 1 + rest.count("loss ")


def test_the_examples_in_help(monkeypatch):
    shutil.copytree(EXAMPLES, "examples")
    monkeypatch.setenv("PATH", str(Path(PYTHON).parent), prepend=os.pathsep)
    lines = (tool("debug", "--help").out + tool("debug", "record", "--help").out).splitlines()
    examples = {line.strip() for line in lines if line.startswith("  tfpbtool debug record")}
    assert examples
    for example in examples:
        assert "train.py:8" in tool(*shlex.split(example)[1:], code=1).rows[0][1]


def test_the_lines_for_a_notebook():
    page = (EXAMPLES.parent / "docs/recording.md").read_text().partition("## In a notebook")[2]
    first, last = (block.partition("```")[0] for block in page.split("```text\n")[1:3])
    cells = f"{first}\ntf.Variable(1.0).assign(tf.math.log(0.0))\n{last.partition('!')[0]}"
    subprocess.run([PYTHON, "-c", cells + "import os; os._exit(0)"], check=True)
    assert tool("debug", "nan", "dump", "--json", code=1).json["findings"][0]["op_type"] == "Log"
