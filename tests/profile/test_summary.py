"""`profile summary`."""

import json
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool
from made_profiles import GPU, HOST, MS, STREAM, TPU, loop, profile, training

SLOW_INPUT = SAMPLES / "profile/slow_input.xplane.pb"
MARKER = {"step_num": ...}


def summary(file):
    return tool("profile", "summary", file, "--json").json


def test_a_slow_loader_is_named_for_people_and_pipes():
    reason = (
        "Waiting for the host: the GPU works 0.2% of each 31.2 ms step; "
        "`load_batch` (jax_gpu.py:45) takes the rest."
    )
    rows = tool("profile", "summary", SLOW_INPUT).rows
    assert rows[:3] == [["bound", "host"], ["reason", reason], ["culprit", "load_batch"]]
    for command in (["profile", "summary"], ["show"]):
        assert " ".join(tool(*command, SLOW_INPUT, "--pretty").out.split()).startswith(reason)


def test_planted_causes_of_the_corpus(corpus):
    for name, expected in json.loads((corpus / "gpu/expected.json").read_text()).items():
        file = corpus / "gpu" / name
        found = summary(file)
        steps, top = found["steps"], tool("profile", "ops", file, "--by=kernel", "--json").json[0]
        found |= found["devices"][0] | {"steps": steps["count"], "slowest": steps["slowest"]}
        found |= {"top_kernel_ps": top["total_ps"]}
        assert steps["mean_ps"] == pytest.approx(
            expected.pop("mean_step_ps", steps["mean_ps"]), 0.01
        )
        assert {key: found[key] for key in expected} == expected, name


def test_figures_of_xprof(corpus):
    worker, tpu, attention = (
        summary(corpus / f"profile/public/{name}.xplane.pb")
        for name in ("gpu_multi_worker", "tpu_inference", "gpu_te_attention")
    )
    assert (worker["steps"]["count"], round(worker["steps"]["mean_ps"] / MS, 1)) == (1, 21.3)
    last = worker["devices"][-1]
    assert round(last["compute_ps"] / last["window_ps"], 3) == 0.698
    assert (tpu["bound"], tpu["devices"][0]["peak_bytes"]) == ("transfer", 21_492_569_216)
    assert round(attention["devices"][0]["window_ps"] / MS, 2) == 12.96
    train = summary(EXAMPLES / "train.xplane.pb")
    assert train["steps"]["mean_ps"] == pytest.approx(1.675 * MS, 0.005)
    waited = next(row["idle_ps"] for row in train["idle"] if "tf.data" in row["name"])
    assert waited / train["devices"][0]["window_ps"] == pytest.approx(0.046, abs=0.001)


@pytest.mark.parametrize(
    ("events", "bound", "culprit"),
    [
        ([("IteratorGetNextOp::DoCompute", 2, 15)], "input", None),
        ([("PjitFunction(f)", 2, 16), ("backend_compile", 9, 3)], "compile", "f"),
        ([("$a.py:3 feed", 2, 16), ("DevicePut", 3, 14)], "transfer", "feed"),
        (
            [("$a.py:1 epoch", 2, 17), ("$b.py:3 read", 3, 15), ("$time sleep", 3, 14)],
            "host",
            "read",
        ),
        (
            [("$a.py:1 read", 2, 16), ("$__init__.py:9 loads", 3, 14), ("$x.py:2 scan", 4, 12)],
            "host",
            "read",
        ),
        ([("$traceback_utils.py:1 handle", 2, 17), ("$mine.py:5 on_end", 3, 15)], "host", "on_end"),
        ([("$a.py:1 epoch", 2, 17), ("$core.py:3 read", 3, 15)], "host", "read"),
        ([("$core.py:1 epoch", 2, 17), ("$core.py:3 read", 3, 15)], "host", "read"),
        ([("$a.py:1 log", 2, 17), ("$array.py:3 _value", 3, 15)], "host", "log"),
        ([("$a.py:1 log", 2, 17), ("$api.py:3 try_to_block", 3, 15)], "host", "log"),
        (
            [("$a.py:1 log", 2, 17), ("$tree.py:3 map", 3, 15), ("$tree_util.py:3 f", 4, 1)],
            "host",
            "log",
        ),
        ([("tokenize", 2, 15)], "host", "tokenize"),
        ([], "host", None),
    ],
)
def test_what_an_idle_gpu_waits_for(events, bound, culprit):
    found = summary(training("a", kernel=1, period=20, host_events=events))
    assert (found["bound"], found["culprit"]) == (bound, culprit)
    assert sum(row["idle_ps"] for row in found["idle"]) == 10 * 19 * MS


def test_a_step_dispatched_ahead_lasts_until_its_kernels_end():
    link = {"correlation_id": ...}
    host = loop(4, 0.2, ("train", 0, 0.2, MARKER), ("launch", 0.1, 0.05, link))
    evaluation = (
        [("launch", 50, 0.1, {"correlation_id": 9})],
        [("gemm", 51, 30, {"correlation_id": 9})],
    )
    kernels = loop(4, 5, ("gemm", 0.5, 5, link))
    planes = {GPU: {STREAM: kernels + evaluation[1]}, HOST: {"python": host + evaluation[0]}}
    steps = summary(profile("a", planes))["steps"]
    assert (steps["count"], steps["median_ps"], steps["max_ps"]) == (4, 5 * MS, 5.5 * MS)


@pytest.mark.parametrize("count", [3, 30])
def test_unmarked_steps_are_as_long_in_a_short_capture(count):
    lines = {
        "XLA Modules": loop(count, 10, ("jit_f(7)", 8, 2)),
        "XLA Ops": loop(count, 10, ("dot", 8, 2)),
    }
    found = summary(profile("a", {TPU: lines}))
    assert (found["steps"]["count"], found["steps"]["mean_ps"]) == (count, 10 * MS)
    assert found["bound"] == "unknown"  # no host thread says why


def test_single_ops_are_no_steps():
    lines = {
        "XLA Modules": loop(9, 1, ("jit_matmul(7)", 0, 1)),
        "XLA Ops": loop(9, 1, ("dot", 0, 1)),
    }
    found = summary(profile("a", {TPU: lines}))
    assert (found["bound"], found["steps"]) == ("compute", None)
    assert "No steps" in found["missing"][0]


def worker(name, compute):
    """Steps of 10 ms, of which the rest is spent in a collective."""
    kernels = loop(5, 10, ("gemm", 0, compute), ("ncclKernel_AllReduce", compute, 10 - compute))
    planes = {GPU: {STREAM: kernels}, HOST: {"python": loop(5, 10, ("train", 0, 10, MARKER))}}
    return profile(f"run/{name}", planes, host=name)


def test_the_straggler_is_the_host_that_the_others_wait_for():
    for name, compute in [("a", 4), ("b", 9), ("c", 4)]:
        worker(name, compute)
    tool("profile", "merge", "run", "-o", "all.xplane.pb")
    for place in ("run", "all.xplane.pb"):
        found = summary(place)
        assert found["straggler"] == "b"
        assert "straggler is b" in found["reason"]
        waits = {row["host"]: row["collective_ps"] for row in found["devices"]}
        assert waits == {"a": 30 * MS, "b": 5 * MS, "c": 30 * MS}
    worker("b", 4.1)
    assert summary("run")["straggler"] is None


def test_show_gives_people_one_summary_of_all_hosts():
    files = [worker("a", 4), worker("b", 9)]
    shown = tool("show", "run", "--pretty")
    assert shown.out == tool("profile", "summary", "run", "--pretty").out
    for options in ([], ["--json"]):
        each = [tool("show", file, *options).out for file in files]
        assert tool("show", "run", *options).out == "".join(each)


def test_hosts_of_one_name_go_by_their_files():
    training("run/first", kernel=5)
    training("run/second", kernel=9)
    assert summary("run")["straggler"] == "second"


@pytest.mark.parametrize(
    ("op", "bound", "headline"),
    [
        ("a:EagerPyFunc", "host", "Bound by Python"),
        ("save/SaveV2:SaveV2", "host", "Bound by files"),
        ("a:Conv2D", "compute", "Bound by compute"),
    ],
)
def test_ops_that_compute_nothing_and_those_of_the_pipeline(op, bound, headline):
    lines = {
        "python": loop(3, 10, ("train", 0, 10, MARKER), (op, 0, 7), ("b:MatMul", 7, 2)),
        "tf_data_private_threadpool/1": loop(3, 10, ("c:PyFunc", 0, 10)),
    }
    found = summary(profile("a", {HOST: lines}))
    assert (found["bound"], found["culprit"]) == (bound, op)
    assert found["reason"].startswith(headline)
    assert found["reason"].endswith("takes 70%.")


@pytest.mark.parametrize(
    ("op", "headline"), [("all-reduce.1", "Bound by collectives"), ("infeed", "Waiting for input")]
)
def test_a_loop_on_a_tpu_does_not_hide_what_its_body_waits_for(op, headline):
    ops = loop(3, 10, ("while.3", 0, 10), ("fusion", 1, 1), (op, 2, 7))
    found = summary(profile("a", {TPU: {"XLA Ops": ops}}))
    assert found["reason"].startswith(headline)
    assert found["devices"][0]["compute_ps"] == 9 * MS


def test_a_loader_that_runs_in_the_background_is_not_sent_there():
    events = [("$a.py:1 next_rows", 2, 16), ("$queue.py:154 get", 3, 14)]
    found = summary(training("a", kernel=1, period=20, host_events=events))
    assert "another thread" in found["advice"]


def test_dropped_events_are_not_taken_for_idle_time():
    file = training("a", kernel=1, period=20)
    tool("append", file, "warnings", "Detected GPU events dropped on node", "-o", "b.xplane.pb")
    found = summary("b.xplane.pb")
    assert found["bound"] == "unknown"
    assert found["missing"] == ["The profiler reported: Detected GPU events dropped on node"]
    assert "dropped" in tool("profile", "diff", file, "b.xplane.pb", "--threshold=5%", code=3).err
    tool("profile", "diff", file, "b.xplane.pb", "--step-threshold=5%")


def test_overlapping_work_counts_once():
    lines = {
        STREAM: [("gemm", 0, 6)],
        "Stream #2": [("MemcpyH2D", 4, 4)],
        "XLA Ops": [("op", 0, 99)],
    }
    (device,) = summary(profile("a", {GPU: lines}))["devices"]
    assert [device[f"{key}_ps"] / MS for key in ("window", "busy", "compute", "copy")] == [
        8,
        8,
        6,
        2,
    ]


def test_launches_alone_are_not_taken_for_a_job_on_the_cpu():
    memory = {"allocator_name": "GPU_0_bfc", "bytes_allocated": 8}
    events = loop(
        3, 5, ("train", 0, 5, MARKER), ("a:MatMul", 0, 4), ("MemoryAllocation", 1, 0, memory)
    )
    found = summary(profile("a", {HOST: {"python": events}}))
    assert (found["bound"], found["devices"], found["steps"]["count"]) == ("unknown", [], 3)
    assert "accelerator" in found["reason"]


@pytest.mark.parametrize("planes", [{}, {HOST: {}}, {HOST: {"python": []}, GPU: {STREAM: []}}])
def test_a_profile_without_events(planes):
    file = profile("a", planes)
    found = summary(file)
    assert (found["bound"], found["steps"], found["devices"]) == ("unknown", None, [])
    assert "no events" in tool("profile", "summary", file, "--pretty").out
    assert "No kernels or ops" in tool("profile", "ops", file).err


@pytest.mark.parametrize("command", ["profile summary", "profile ops", "resource list"])
def test_an_empty_file_is_a_failed_capture(command):
    Path("a.xplane.pb").touch()
    assert "failed capture" in tool(*command.split(), "a.xplane.pb", code=2).err


def test_a_log_directory_names_its_run_and_a_split_capture(logs):
    said = tool("profile", "summary", logs).err
    assert "2026_01_31_09_00_00, and not 1 other" in said
    assert "warning" not in said
    training("logs/plugins/profile/2026_01_31_09_00_02/c")
    warning = tool("profile", "summary", logs).err.splitlines()[-1]
    assert "same capture" in warning
    assert "2026_01_31_09_00_00" in warning
