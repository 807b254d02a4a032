"""Dumps that real TensorFlow records, and real TensorFlow reading what we wrote."""

import functools
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
from harness import SAMPLES, tool
from tensorflow.python.debug.lib.debug_events_reader import DebugDataReader

HERE = Path(__file__).parent
PROGRAMS = sorted((HERE / "faulty").glob("*.py"))
HEALTHY = sorted((HERE / "healthy").glob("*.py"))
# What the first finding says besides its line. Its cause is "op" unless it is given.
FINDINGS = {
    "bad_sample_weights": {"cause": "input", "step": 2, "component": 2},
    "custom_loop": {"cause": "input", "call": 3, "phase": None, "component": 0},
    "custom_step": {"why": "outside-domain", "phase": "train", "step": 1, "hit": "weights"},
    "eager_argmax": {"harm": "read by ArgMax, which does not mend it"},
    "eager_steps": {"op_type": "Log", "step": 4, "phase": None},
    "forward_overflow": {"advice": "Compute this part in float32, or use bfloat16."},
    "half_adam": {"advice": "Keep the weights in float32, as the policy mixed_float16 does."},
    "impossible_label": {"op_type": "CTCLoss", "may_be_data": False, "advice": None},
    "only_accuracy": {"harm": "read by ArgMax, which does not mend it", "call": 3},
    "eager_fit": {"why": "outside-domain", "phase": "train", "step": 2},
    "eager_power": {"why": "outside-domain", "may_be_data": False},
    "generator_data": {"cause": "input", "step": 3, "component": 0},
    "keras_bad_data": {"cause": "input", "step": 3, "component": 0},
    "keras_layer": {"layer": "log_activation"},
    "keras_mixed_float16": {"layer": "energy", "why": "overflow"},
    "map_log": {"function": "prepare", "step": 3},
    "masked_and_bad": {"op_type": "Sqrt", "why": "outside-domain"},
    "nested_layers": {"layer": "block/scale", "phase": "test", "step": 3, "hit": "metric"},
    "norm_gradient": {"why": "gradient-at-zero"},
    "own_step_layer": {"layer": "sampler"},
    "result_and_update": {"harm": "written to a variable by AssignAddVariableOp"},
    "scale_dies": {"layer": "lambda", "step": 5, "why": "gradient-at-zero"},
    "several_steps": {"cause": "input", "step": 3, "component": 1},
    "two_inputs": {"cause": "input", "step": 3, "component": 0},
}
WORDS = {
    "eager_where": "leaks through the gradient",
    "loss_and_gradients": "went back to Python, and a bad value also hit the weights",
    "masked_label": "a label is a masked class",
    "masked_row": "a whole row is masked",
    "scale_dies": "No step was applied after step 4",
    "skips_for_good": "No step was applied after step 2: the last 6 were all skipped",
    "where_gradient": "leaks through the gradient",
}


@functools.cache
def recorder(legacy_keras):
    """The process that forks for each program. Keras 2 needs one of its own."""
    return subprocess.Popen(
        [sys.executable, HERE / "record_server.py"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "TF_USE_LEGACY_KERAS": legacy_keras},
        text=True,
    )


def recorded(program, mode="FULL_HEALTH", buffer=-1, op_regex=None):
    process = recorder(os.environ.get("TF_USE_LEGACY_KERAS", "0"))
    request = [[str(program), os.path.abspath("dump"), mode, str(buffer)], op_regex]
    print(json.dumps(request), file=process.stdin, flush=True)
    assert process.stdout.readline() == "0\n", Path("dump.log").read_text()
    return "dump"


@pytest.mark.parametrize(
    ("program", "mode"),
    [
        *((program, "FULL_HEALTH") for program in PROGRAMS),
        (HERE / "faulty/nested_loops.py", "CURT_HEALTH"),
        (HERE / "faulty/map_fn.py", "FULL_TENSOR"),
    ],
    ids=lambda value: getattr(value, "stem", value),
)
def test_the_planted_line_is_named(program, mode):
    lines = program.read_text().splitlines()
    (planted,) = [number for number, line in enumerate(lines, 1) if "# CULPRIT" in line]
    answer = tool("debug", "nan", recorded(program, mode), "--json", code=1).json
    expected = {"file_path": str(program), "line": planted, "cause": "op"}
    expected |= FINDINGS.get(program.stem, {})
    assert {key: answer["findings"][0][key] for key in expected} == expected
    assert WORDS.get(program.stem, "") in answer["reason"]
    if program.stem.endswith("nan_logits"):
        assert "tf.where" not in answer["reason"]
    assert tool("sourcefile", "show", "dump", program).data == program.read_bytes()


@pytest.mark.skipif(not importlib.util.find_spec("tf_keras"), reason="tf-keras is not installed")
@pytest.mark.parametrize("name", ["nested_layers", "scale_dies", "several_steps", "two_inputs"])
def test_keras_2_gives_the_same_answers(name, monkeypatch):
    monkeypatch.setenv("TF_USE_LEGACY_KERAS", "1")
    test_the_planted_line_is_named(HERE / f"faulty/{name}.py", "FULL_HEALTH")


@pytest.mark.parametrize("program", HEALTHY, ids=lambda program: program.stem)
def test_a_healthy_program_is_clean(program):
    reason = tool("debug", "nan", recorded(program), "--json").json["reason"]
    assert "filter" not in reason
    assert ("skipped" in reason) == (program.stem == "scaled_loop")


MASKED = "logp = tf.nn.log_softmax(tf.where([True, False], tf.ones([2, 2]), -np.inf))"
GAPS = (
    "(y,) = tf.data.Dataset.from_tensors([1.0, np.nan]); tf.boolean_mask(y, tf.math.is_finite(y))"
)
GRADIENT = """w = tf.Variable(1.0)
for x in (1.0, 0.0, 1.0):
 with tf.GradientTape() as t: y = tf.sqrt(w * x)"""


@pytest.mark.parametrize(
    ("setup", "last_line", "verdict"),
    [
        (MASKED, "print(-logp[0, 1] < 9)", "found"),
        (MASKED, "tf.function(lambda v: v.assign(-logp[0, 1]) > 0)(tf.Variable(0.0))", "found"),
        (MASKED, "print(logp[0, 1])", "unknown"),
        (MASKED, "print(-tf.gather(logp, [0, 1], batch_dims=1))", "unknown"),
        (MASKED, "print(tf.argsort(logp), tf.sort(logp), logp[0, 1] > -9)", "clean"),
        ("best = tf.Variable(np.inf)", "print(best - 1)", "unknown"),
        ("best = tf.Variable(np.inf)", "print(tf.function(lambda: best + 1)())", "unknown"),
        ("best = tf.Variable(np.inf)", "tf.Variable(1.0).assign(best * 2)", "found"),
        (GAPS, "print(np.nanmean(tf.abs(y - 1)))", "unknown"),
        (GAPS, "print(tf.reduce_mean(y - 1))", "found"),
        (GRADIENT, " print(tf.math.is_finite(t.gradient(y, w)))", "found"),
    ],
)
def test_what_python_is_handed_decides_the_verdict(setup, last_line, verdict):
    lines = ["import numpy as np, tensorflow as tf", *setup.splitlines(), last_line]
    Path("program.py").write_text("\n".join(lines))
    answer = tool("debug", "nan", recorded(Path("program.py").resolve()), "--json", code=None).json
    assert answer["verdict"] == verdict
    if verdict == "unknown":
        assert f"program.py:{len(lines)}. " in answer["reason"]


def test_a_mode_that_does_not_tell_nan_from_a_mask_cannot_clear_an_argmax():
    dump = recorded(HERE / "faulty/only_accuracy.py", "CURT_HEALTH")
    assert "does not tell a NaN" in tool("debug", "nan", dump, code=3).out


def test_the_sum_over_replicas_is_no_origin():
    answer = tool("debug", "nan", recorded(HERE / "faulty/mirrored_fit.py"), "--json", code=1).json
    assert {finding["op_type"] for finding in answer["findings"]} == {"RealDiv"}


def test_an_op_that_a_filter_hides_is_named_as_inferred():
    dump = recorded(HERE / "faulty/mirrored.py", op_regex="Mul|AssignVariableOp")
    found = tool("debug", "nan", dump, "--json", code=1).json
    assert [found["findings"][0][key] for key in ("op_type", "line", "hidden")] == [
        "RealDiv",
        14,
        True,
    ]
    assert found["record_with"]


def test_a_small_buffer_loses_the_origin():
    dump = recorded(HERE / "faulty/mirrored.py", buffer=20)
    first = tool("debug", "nan", dump, "--json", code=1).json["findings"][0]
    assert first["cause"] == "before_recording"


def test_tensorflow_reads_an_edited_and_a_redacted_dump(copy):
    dump = copy("dump")
    tool("debug-meta", "set", dump, "--tensorflow-version", "2.99.0", "--run-id", "cafe", "-i")
    tool("sourcefile", "set", dump, "log_zero.py", "--line", 1, "# edited", "-i")
    tool("debug", "redact", dump, "-o", "redacted")
    with DebugDataReader(str(dump)) as reader, DebugDataReader("redacted") as redacted:
        reader.update()
        redacted.update()
        assert (reader.tensorflow_version(), reader.tfdbg_run_id()) == ("2.99.0", "cafe")
        assert reader.source_lines("trainer-0", "/srv/train/log_zero.py")[0] == "# edited"
        assert redacted.num_graph_execution_traces() == reader.num_graph_execution_traces() > 0


def test_tensorflow_reads_a_dump_whose_torn_ends_were_repaired(copy):
    dump = copy("dump")
    for file in dump.iterdir():
        file.write_bytes(file.read_bytes() + b"half")
    tool("repair", dump, "-o", "all")
    with DebugDataReader("all") as reader:
        reader.update()
        assert reader.executions()[-1].op_type == "<lost to damage>"


def assert_saved_equal(expected, *arguments):
    tool("debug", "tensor", *arguments, "-o", "value.npy")
    expected, ours = np.asarray(expected), np.load("value.npy")
    if expected.dtype.name in ("bfloat16", "object"):
        expected = expected.astype(bytes if expected.dtype == object else np.float32)
    assert (ours.dtype, ours.shape) == (expected.dtype, expected.shape), arguments
    np.testing.assert_array_equal(ours, expected)
    return expected.dtype.kind


def test_every_tensor_equals_what_tensorflow_reads():
    dump, calls, kinds = SAMPLES / "debug/odd_dtypes_full_tensor", {}, set()
    with DebugDataReader(str(dump)) as reader:
        reader.update()
        for digest in reader.graph_execution_traces(digest=True):
            function, op = (
                reader.graph_by_id(digest.graph_id).name,
                f"{digest.op_name}:{digest.output_slot}",
            )
            call = calls[function, op] = calls.get((function, op), 0) + 1
            # The reader's own decoding fails on strings, so TensorFlow's kernel does it.
            event = reader._reader.read_graph_execution_traces_event(digest.locator)
            tensor = event.graph_execution_trace.tensor_proto
            value = tf.io.parse_tensor(tensor.SerializeToString(), tensor.dtype).numpy()
            kinds.add(assert_saved_equal(value, dump, op, "--function", function, "--call", call))
        for digest in reader.executions(digest=True):
            call = calls[digest.op_type] = calls.get(digest.op_type, 0) + 1
            for slot, value in enumerate(reader.execution_to_tensor_values(digest)):
                op = f"{digest.op_type}:{slot}"
                kinds.add(
                    assert_saved_equal(value, dump, op, "--function", "eager", "--call", call)
                )
    assert kinds >= set("fiubcS")
