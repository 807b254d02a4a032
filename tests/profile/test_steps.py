"""Time is accounted for step by step: the training loop, its typical step, and what is rare."""

import pytest
from harness import SAMPLES, tool
from made_profiles import GPU, HOST, MS, STREAM, TPU, loop, profile, training

MARKER = {"step_num": ...}


def sample(name):
    return SAMPLES / f"profile/{name}.xplane.pb.gz"


def summary(file):
    return tool("profile", "summary", file, "--json").json


def gate(a, b, code):
    return tool("profile", "diff", a, b, "--step-threshold=10%", code=code).err


def list_rare(found):
    return [(r["name"], r["when"], round(r["time_ps"] / MS), r["steps"]) for r in found["rare"]]


def job(name, *steps):
    """A job on the CPU. A step is (marker, ms of compute), and then (event, ms) for each wait."""
    events, now, counts = [], 0, {}
    for marker, work, *waits in steps:
        start, number = now, counts.get(marker, 0)
        counts[marker] = number + 1
        for event, time in [("a:MatMul", work), *waits]:
            events.append((event, now, time))
            now += time
        events.append((marker, start, now - start, {"step_num": number}))
    return profile(name, {HOST: {"python": events}})


def programs(name, *runs):
    """A job on a TPU, of (program, ms) one after the other."""
    lines, now = {"XLA Modules": [], "XLA Ops": []}, 0
    for program, time in runs:
        lines["XLA Modules"].append((f"jit_{program}(1)", now, time))
        lines["XLA Ops"].append(("fusion", now, time))
        now += time
    return profile(name, {TPU: lines})


STEP = ("train", 10)
SAVING = ("train", 10, ("save", 100))
COMPILING = ("train", 10, ("backend_compile", 500))


@pytest.mark.parametrize(("case", "growth"), [("cold_step", "+50."), ("judges_eval", "+101.")])
def test_the_gate_fails_a_slower_training_step(case, growth):
    before, after = sample(f"{case}_before"), sample(f"{case}_after")
    gate(before, before, 0)
    said = gate(before, after, 1)
    assert "the markers `train`" in said
    assert growth in said


@pytest.mark.parametrize(
    ("name", "bound", "culprit", "rare"),
    [
        ("mixed_bottleneck", "input", "Generator", None),
        ("offload_called_compute", "transfer", None, None),
        ("python_tracer_advice", "host", None, None),
        (
            "outside_steps",
            "compute",
            "ynn_fusion.1",
            ("load_dataset (train.py:4)", "before", 2501, []),
        ),
        ("save_blamed_on_eager", "host", None, ("host code", "steps", 218, [3, 5, 7])),
        ("validation_in_window", "host", "one_step_on_data", ("validation", "validation", 375, [])),
        ("cold_step_before", "host", None, ("compiling train_step", "warm-up", 1094, [0])),
    ],
)
def test_recorded_jobs(name, bound, culprit, rare):
    found = summary(sample(name))
    assert (found["bound"], found["culprit"]) == (bound, culprit)
    assert next(iter(list_rare(found)), None) == rare
    assert sum(part["share"] for part in found["typical"]) == pytest.approx(1)
    assert "tf.function" not in found["advice"]
    assert "python_tracer_level" not in found["advice"]


def test_validation_is_no_part_of_a_step():
    times = summary(sample("validation_in_window"))["steps"]["times_ps"]
    assert len(times) == 6
    assert max(times) < 3 * MS


def test_people_see_the_typical_step_and_the_rare_work():
    shown = tool("profile", "summary", job("a", *[STEP] * 4, SAVING, STEP), "--pretty").out
    words = " ".join(shown.split())
    assert "`save` adds 100 ms once, in step 4. Otherwise the CPU works 100% of a typical" in words
    assert "save 100 ms in step 4" in words


@pytest.mark.parametrize(("pause", "stalls"), [(9, []), (11, [("log", "steps", 11, [2])])])
def test_a_stall_takes_over_twice_the_median(pause, stalls):
    assert list_rare(summary(job("a", STEP, STEP, (*STEP, ("log", pause)), STEP))) == stalls


def test_stalls_are_told_apart_and_advised_on():
    logging = (*STEP, ("log", 25))
    found = summary(job("a", *[STEP, STEP, STEP, STEP, logging] * 3, SAVING, *[STEP] * 4))
    assert list_rare(found) == [("save", "steps", 100, [15]), ("log", "steps", 75, [4, 9, 14])]
    assert found["bound"] == "compute"
    assert "For `save`" in found["advice"]
    assert "Only" not in found["advice"]


@pytest.mark.parametrize(
    ("wait", "bound", "is_named", "is_advised"),
    [
        (9, "compute", False, False),
        (11, "compute", True, False),
        (21, "compute", True, True),
        (51, "host", True, False),
    ],
)
def test_every_share_that_matters_is_given(wait, bound, is_named, is_advised):
    found = summary(job("a", *[("train", 100 - wait, ("augment", wait))] * 3))
    assert found["bound"] == bound
    assert ("augment" in found["reason"]) == is_named
    assert found["advice"].startswith("Only") != is_named
    assert ("For `augment`" in found["advice"]) == is_advised


@pytest.mark.parametrize(("feeding", "bound"), [(3, "compute"), (10, "input")])
def test_input_sets_the_pace_if_it_is_busier_than_the_device(feeding, bound):
    step = [("train", 0, 10, MARKER), ("IteratorGetNextOp::DoCompute", 0, 3), ("a:MatMul", 3, 7)]
    lines = {"python": loop(4, 10, *step), "tf_data_1": loop(4, 10, ("Iterator::Map", 0, feeding))}
    found = summary(profile("a", {HOST: lines}))
    assert found["bound"] == bound
    assert "tf.data" in found["reason"]


def test_copies_within_a_device_are_not_compute():
    found = summary(profile("a", {TPU: {"XLA Ops": [("fusion", 0, 1), ("copy.3", 1, 9)]}}))
    assert (found["bound"], found["culprit"]) == ("transfer", "copy.3")


def test_the_frameworks_own_calls_are_no_culprit():
    found = summary(job("a", *[("train", 1, ("TFE_DeleteTensorHandle", 9))] * 3))
    assert (found["bound"], found["culprit"]) == ("host", None)
    assert "larger batches" not in found["advice"]


def test_closing_an_iterator_is_a_wait_for_input():
    waits = [("MakeIterator::RootDataset", 1), ("TFE_DeleteTensorHandle", 200)]
    found = summary(job("a", STEP, STEP, (*STEP, *waits), STEP))
    assert found["bound"] == "input"
    assert "epoch" in found["advice"]


def test_the_python_tracer_is_offered_to_jax():
    file = training("a", kernel=1, period=20, host_events=[("PjitFunction(f)", 0, 0.1)])
    assert "python_tracer_level" in summary(file)["advice"]


@pytest.mark.parametrize(("count", "is_told"), [(20, False), (21, True)])
def test_many_dispatches(count, is_told):
    found = summary(job("a", *[("train", 1, *[("EagerExecute", 1)] * count)] * 3))
    assert ("`tf.function`" in found["advice"]) == is_told


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ([STEP] * 6, [COMPILING, *[STEP] * 6], 0),
        ([STEP] * 6, [SAVING, *[STEP] * 6], 0),  # a slow first step is the warm-up
        ([STEP] * 6, [STEP, STEP, COMPILING, STEP], 0),
        ([STEP] * 6, [STEP, STEP, COMPILING] * 2, 3),
        ([COMPILING] * 6, [COMPILING] * 6, 3),
        ([STEP] * 6, [STEP, STEP, SAVING, STEP], 3),
        ([STEP] * 6, [STEP, STEP, SAVING] * 2, 1),
        ([*[STEP] * 20, SAVING, STEP], [STEP, STEP, SAVING, STEP], 0),
        ([STEP, STEP, SAVING] * 2, [("train", 20)] * 6, 1),
        ([STEP, STEP, ("train", 21)] * 2, [STEP, STEP, ("train", 19)] * 2, 0),
        ([STEP] * 6, [STEP, STEP, ("train", 19)] * 2, 1),
        ([STEP] * 6, [STEP, STEP, *[("eval", 50)] * 9] * 3, 0),
        ([STEP] * 6, [STEP, ("val", 50)] * 6, 0),
        ([STEP] * 6, [("eval", 5)] * 6, 3),
        ([("eval", 5)] * 6, [("eval", 6)] * 6, 1),
        ([STEP] * 6, [*[STEP] * 6, *[("sample", 50)] * 9], 0),
        ([STEP] * 6, [*[("a", 10)] * 6, *[("b", 50)] * 9], 3),
        ([STEP] * 6, [*[("a", 10)] * 6, *[("retrieval", 50)] * 9], 3),
        ([("a", 4), ("b", 6)] * 20, [("a", 8), ("b", 6)] * 20, 1),  # two markers of one loop
    ],
)
def test_the_step_gate(old, new, code):
    gate(job("a", *old), job("b", *new), code)


def test_a_load_between_the_markers_does_not_speed_up_a_short_capture():
    short, long = (
        profile(f"n{n}", {HOST: {"python": loop(n, 50, ("train", 0, 10, MARKER))}}) for n in (4, 40)
    )
    gate(short, long, 0)


def test_steps_win_over_the_epochs_around_them():
    events = loop(3, 100, ("train_epoch", 0, 100, MARKER)) + loop(6, 50, ("batch", 1, 9, MARKER))
    found = summary(profile("a", {HOST: {"python": events}}))
    assert found["steps"]["source"] == "the markers `batch`"
    assert "unclear" not in " ".join(found["missing"])


def test_kernels_of_validation_belong_to_no_step():
    host, kernels, now = [], [], 0
    for n, name in enumerate(["train", "train", "eval", "eval", "train", "train"]):
        host += [(name, now, 1, {"step_num": n}), ("launch", now, 0.5, {"correlation_id": n + 1})]
        kernels.append(("gemm", now + 1, 9, {"correlation_id": n + 1}))
        now += 10
    found = summary(profile("a", {GPU: {STREAM: kernels}, HOST: {"python": host}}))
    assert found["steps"]["times_ps"] == [10 * MS] * 4
    assert list_rare(found) == [("validation", "validation", 20, [])]


def test_a_step_that_waits_for_the_work_of_those_before_it_is_no_stall():
    planes = {
        GPU: {STREAM: loop(8, 10, ("gemm", 0, 10))},
        HOST: {"python": loop(8, 1, ("train", 0, 1, MARKER))},
    }
    found = summary(profile("a", planes))
    assert (found["steps"]["typical_ps"], found["rare"]) == (10 * MS, [])


def test_numbered_steps_of_a_tpu_are_told_apart_by_their_programs():
    names = ["train_step"] * 3 + ["eval_step"] * 9 + ["train_step"] * 3
    lines = {
        "Steps": [(str(n), 10 * n, 10) for n in range(15)],
        "XLA Modules": [(f"jit_{name}(1)", 10 * n, 10) for n, name in enumerate(names)],
        "XLA Ops": loop(15, 10, ("fusion", 0, 10)),
    }
    assert summary(profile("a", {TPU: lines}))["steps"]["times_ps"] == [10 * MS] * 6


def test_unmarked_training_wins_over_marked_validation():
    call = {"tf_function_call": "notTraced-nonXla"}
    events = loop(5, 10, ("train_step", 0, 10, call), ("a:MatMul", 0, 10))
    events += loop(9, 20, ("eval", 50, 20, MARKER), ("b:MatMul", 50, 20))
    assert summary(profile("a", {HOST: {"python": events}}))["steps"]["times_ps"] == [10 * MS] * 5


@pytest.mark.parametrize(("op", "code"), [("gradient_tape/a:MatMul", 0), ("a:MatMul", 3)])
def test_only_gradients_say_which_graph_of_keras_trains(op, code):
    def run(graph, start, op):
        call = ("one_step", start, 10, {"tf_function_call": "notTraced-nonXla"})
        return loop(
            4, 10, call, (f"EagerLocalExecute: __inference_{graph}", start, 10), (op, start, 10)
        )

    events = [*run("one_step_1", 0, op), ("MakeIterator::RootDataset", 40, 1)]
    file = profile("a", {HOST: {"python": events + run("one_step_2", 41, "b:MatMul")}})
    assert summary(file)["steps"]["count"] == 4
    gate(file, file, code)


@pytest.mark.parametrize(
    ("runs", "main", "is_unclear"),
    [
        ([("f", 10)] * 4 + [("evaluate", 50)] * 9, "f", False),
        ([("train", 10)] * 4 + [("score", 50)] * 9, "train", False),
        ([("f", 10)] * 4 + [("score", 50)] * 9, "score", True),
        # Fewer than three runs are no loop, and runs under a tenth as long are no rival.
        ([("init", 99)] * 2 + [("f", 10)] * 4, "f", False),
        ([("init", 99)] * 3 + [("f", 10)] * 4, "init", True),
        ([("init", 0.9)] * 3 + [("f", 10)] * 4, "f", False),
        # Among over five runs for each of its own, a program needs 80% of the time.
        ([("f", 6), *[("add", 1)] * 4] * 4, "f", False),
        ([("f", 19), *[("add", 1)] * 5] * 4, None, False),
        ([("f", 21), *[("add", 1)] * 5] * 4, "f", False),
        ([("einsum", 10)] * 4, None, False),
        ([("einsum_layer", 10)] * 4, "einsum_layer", False),
    ],
)
def test_the_main_program(runs, main, is_unclear):
    found = summary(programs("a", *runs))
    assert (found["steps"] and found["steps"]["source"]) == (main and f"the runs of `jit_{main}`")
    assert ("unclear" in " ".join(found["missing"])) == is_unclear


def test_setting_up_a_validation_is_no_stall():
    def run(name, start):
        call = (name, start + 1, 9, {"tf_function_call": "notTraced-nonXla"})
        return loop(
            4, 10, ("IteratorGetNextOp::DoCompute", start, 1), call, ("a:Mul", start + 1, 9)
        )

    events = [*run("step", 0), ("b:Cast", 90, 1), *run("test_step", 100), *run("step", 140)]
    found = summary(profile("a", {HOST: {"python": events}}))
    assert found["steps"]["times_ps"] == [10 * MS] * 8
    assert list_rare(found) == [("validation", "validation", 100, [])]


@pytest.mark.parametrize("period", [5, 25])
def test_validation_on_another_thread_does_not_shorten_the_steps(period):
    lines = {
        "python": loop(6, 10, ("train", 0, 10, MARKER), ("a:MatMul", 0, 10)),
        "evaluator": loop(2, period, ("eval", 1, period - 2, MARKER)),
    }
    assert summary(profile("a", {HOST: lines}))["steps"]["times_ps"] == [10 * MS] * 6


def test_calls_that_overlap_give_no_negative_step():
    call = {"tf_function_call": "notTraced-nonXla"}
    lines = {"a": loop(3, 50, ("f", 0, 40, call)), "b": loop(3, 50, ("f", 5, 10, call))}
    assert min(summary(profile("a", {HOST: lines}))["steps"]["times_ps"]) >= 0
