"""`diagnose`, on the folders of real training and on curves that test each rule."""

import json
import os
import shutil
import struct
from math import inf, nan
from pathlib import Path

import numpy as np
import pytest
from checkpoints import write_checkpoint, write_floats
from fastcrc.crc32 import iscsi as crc32c
from harness import EXAMPLES, SAMPLES, tool
from logs import make_scalar, write_events, write_log
from servers import web_server

import tfpbtool
from tfpbtool.files.checksum import mask

RUNS = SAMPLES / "runs"
EXIT_CODES = {"healthy": 0, "diverged": 1, "damaged": 1, "unknown": 3}
FALL = np.geomspace(2.3, 0.1, 100).tolist()
NOISE = np.random.default_rng(1).lognormal(0, 1, 100)


def diagnose(folder=".", *options):
    result = tool("diagnose", folder, "--json", *options, code=None)
    assert result.code == EXIT_CODES[result.json["verdict"]], result.err
    return result.json


def get_states(found):
    return [save["state"] for save in found["checkpoints"]]


def write_kernel(prefix, value, size=2):
    Path(prefix).parent.mkdir(parents=True, exist_ok=True)
    write_floats(prefix, np.full((size, size), value))


def test_a_bad_record_is_found():
    found = diagnose(RUNS / "diverged-by-a-bad-record")
    assert found["verdict"] == "diverged"
    assert found["loss"] == {"run": "logs/train", "tag": "loss", "left_range": 75, "not_finite": 75}
    assert found["restart_from"] == "checkpoints/ckpt-3"
    assert get_states(found) == ["good"] * 3 + ["not_finite"] * 3
    (cause,) = found["causes"]
    expected = ["bad_record", "data/train-00002-of-00004.tfrecord", 57, "y", None]
    assert list(cause.values())[:5] == expected
    assert "latest_checkpoint() gives checkpoints/ckpt-6, which is ruined" in found["notes"]
    assert tfpbtool.diagnose(RUNS / "diverged-by-a-bad-record") == found


@pytest.mark.parametrize("without", [None, "logs"])
def test_finite_weights_from_after_an_explosion_are_not_recommended(copy, without):
    folder = copy("runs/diverged-by-learning-rate")
    if without:
        shutil.rmtree(folder / without)  # which leaves the CSVLogger's file
    found = diagnose(folder)
    assert (found["loss"]["left_range"], found["loss"]["not_finite"]) == (3, 5)
    assert found["restart_from"] == "checkpoints/epoch-03.weights.h5"
    assert get_states(found) == ["good"] * 3 + ["exploded"] * 4
    assert [(each["cause"], each["step"]) for each in found["causes"]] == [("learning_rate", 3)]
    assert found["notes"][0].endswith("at epoch 2, in checkpoints/epoch-03.weights.h5")


def test_one_file_that_each_epoch_overwrites_is_judged_by_its_weights(copy):
    folder = copy("runs/diverged-by-learning-rate")
    shutil.copy(folder / "checkpoints/epoch-02.weights.h5", folder / "best.weights.h5")
    shutil.copy(folder / "checkpoints/epoch-05.weights.h5", folder / "last.weights.h5")
    shutil.rmtree(folder / "checkpoints")
    assert diagnose(folder)["restart_from"] == "best.weights.h5"  # which the validation log places
    shutil.rmtree(folder / "logs")
    found = diagnose(folder)
    assert (found["restart_from"], get_states(found)) == (None, [None, "exploded"])


def test_skipped_steps_and_an_infinite_best_are_healthy():
    found = diagnose(RUNS / "healthy-with-noisy-loss")
    assert (found["verdict"], found["restart_from"]) == ("healthy", "checkpoints/ckpt-4")
    assert [save["step"] for save in found["checkpoints"]] == [100, 150, 200]
    assert found["causes"] == found["notes"] == found["not_seen"] == []


def test_the_verdict_is_about_the_latest_attempt():
    found = diagnose(RUNS / "resumed-with-step-going-back")
    assert (found["verdict"], found["restart_from"]) == ("healthy", "checkpoints/ckpt-120")
    assert found["restarts"] == [{"run": "logs/train", "tag": "loss", "from": 90, "to": 41}]


@pytest.mark.parametrize("reached", [50, 70])
@pytest.mark.parametrize("left_over", [nan, 1e12])
def test_what_an_abandoned_attempt_left_is_neither_blamed_nor_recommended(reached, left_over):
    write_log(".", 1, 1000, loss=FALL[:50] + [1e9] * 5 + [nan] * 35)
    write_log(".", 41, 2000, loss=FALL[40:reached])
    for step, value in ((40, 1), (60, left_over), (80, nan)):
        write_kernel(f"ckpt-{step}", value)
    found = diagnose()
    assert (found["verdict"], found["restart_from"]) == ("healthy", "ckpt-40")


def set_file_time(prefix, seconds):
    os.utime(f"{prefix}.index", (seconds, seconds))


@pytest.mark.parametrize("left_over", [nan, 1e12, 5])
@pytest.mark.parametrize("keeps_first_log", [True, False])
def test_a_left_over_beyond_the_log_is_known_by_its_age(keeps_first_log, left_over):
    if keeps_first_log:
        write_log(".", 1, 1000, loss=FALL[:50] + [1e9] * 29)
    write_log(".", 1, 2000, loss=FALL[:50])
    for step, value, written in ((40, 1, 2040), (80, left_over, 1080)):
        write_kernel(f"ckpt-{step}", value)
        set_file_time(f"ckpt-{step}", written)
    found = diagnose()
    assert (found["verdict"], found["restart_from"]) == ("healthy", "ckpt-40")


@pytest.mark.parametrize(("value", "verdict"), [(nan, "diverged"), (1e12, "unknown")])
def test_a_checkpoint_that_is_only_ahead_of_its_log_counts(value, verdict):
    write_log(".", 1, 2000, loss=FALL[:50])
    for step, held in ((40, 1), (80, value)):
        write_kernel(f"ckpt-{step}", held)
        set_file_time(f"ckpt-{step}", 0)  # as an archive without times leaves it
    found = diagnose()
    assert (found["verdict"], found["restart_from"]) == (verdict, "ckpt-40")


@pytest.mark.parametrize(("end", "verdict"), [(3, "unknown"), (1e6, "diverged")])
def test_a_steady_rise_is_followed_back_to_its_foot(end, verdict):
    write_log(".", loss=FALL + [0.1] * 150 + list(np.geomspace(0.1, end, 150)))
    for step in range(50, 401, 100):
        write_kernel(f"ckpt-{step}", 1)
    found = diagnose()
    assert (found["verdict"], found["restart_from"]) == (verdict, "ckpt-250")


def test_a_restart_that_restored_nothing_gets_a_note():
    write_log("steps", 1, 1000, loss=FALL)
    write_log("steps", 1, 2000, loss=FALL[:30])
    assert diagnose("steps")["notes"] == ["attempt 2 began from scratch, at step 1"]
    write_log("loss", 1, 1000, loss=FALL)
    write_log("loss", 81, 2000, loss=FALL)
    assert "may have begun from scratch" in diagnose("loss")["notes"][0]


def test_a_cut_checkpoint_is_damage_unless_it_is_being_written(copy):
    folder = copy("runs/crashed-mid-save")
    found = diagnose(folder)
    assert (found["verdict"], found["restart_from"]) == ("damaged", "checkpoints/model-03.keras")
    if not Path("/proc/self/fd").exists():
        pytest.skip("this system does not show who has a file open")
    with open(folder / "checkpoints/model-04.keras", "ab"):
        found = diagnose(folder)
    assert (found["verdict"], get_states(found)[-1]) == ("healthy", "unfinished")


def test_shards_without_an_index_are_unfinished_until_the_state_file_names_them(copy):
    saves = copy("runs/healthy-with-noisy-loss") / "checkpoints"
    (saves / "ckpt-5_temp").mkdir()
    (saves / "ckpt-5_temp/part-00000-of-00001.data-00000-of-00001").write_bytes(b"half")
    (saves / "ckpt-5.data-00000-of-00001").write_bytes(b"half")
    found = diagnose(saves.parent)
    assert (found["verdict"], found["restart_from"]) == ("healthy", "checkpoints/ckpt-4")
    assert get_states(found).count("unfinished") == 2
    (saves / "ckpt-4.index").unlink()
    os.utime(saves / "ckpt-4.data-00000-of-00001", (0, 0))
    found = diagnose(saves.parent)
    assert (found["verdict"], found["restart_from"]) == ("damaged", "checkpoints/ckpt-3")


CURVES = {
    "noise": (list(NOISE * FALL), "healthy", None),
    "a spike that recovers": ([*FALL[:50], 1e8, 1e5, nan, 50, *FALL[54:]], "healthy", None),
    "one high last batch": ([*FALL, 5], "healthy", None),
    "negative": ([0.5 - n / 10 for n in range(100)], "healthy", None),
    "zeros first": ([0] * 50 + FALL, "healthy", None),
    "zeros last": (FALL + [0] * 50, "healthy", None),
    "a warm restart": (FALL + FALL, "healthy", None),
    "NaN": ([*FALL, nan], "diverged", 101),
    "NaN throughout": ([nan] * 3, "diverged", 1),
    "a high batch by chance": ([*FALL[:98], 0.3, 0.5, nan], "diverged", 101),
    "a rise to infinity": ([*FALL, 1, 30, 900, inf], "diverged", 101),
    "a finite explosion": ([2, 1, 0.5, 5e14], "diverged", 4),
    "doubling from the start": ([2.0**n for n in range(15)], "diverged", 2),
    "back at chance": (FALL + [2.3] * 20, "diverged", 101),
    "back at chance, and then NaN": (FALL + [2.3] * 90 + [nan], "diverged", 101),
    "briefly back at chance": (FALL + [2.3] * 3, "unknown", None),
    "on the way down again": ([*FALL, 90, 60, 40, 20, 10, 5], "unknown", None),
    "infinite now and then": ([*FALL[:50], inf, *FALL[50:], inf], "unknown", None),
    "a drift": (list(np.linspace(0.1, 2, 100)), "unknown", None),
    "down without end": (list(-np.geomspace(1, 1e12, 100)), "unknown", None),
}


@pytest.mark.parametrize("name", CURVES)
def test_the_course_of_a_loss(name):
    values, verdict, left = CURVES[name]
    write_log(".", loss=values)
    found = diagnose()
    assert (found["verdict"], found["loss"]["left_range"]) == (verdict, left)
    assert tool("diagnose", ".", "--pretty", code=None).out.startswith(verdict.title())


@pytest.mark.parametrize(
    ("tags", "chosen"),
    [
        (["reg_loss", "Loss_val", "train_loss", "Loss", "loss_scale"], "train_loss"),
        (["val/loss", "METRICS/MSE_1", "accuracy"], "METRICS/MSE_1"),
        (["batch_loss", "epoch_loss"], "epoch_loss"),
    ],
)
def test_the_training_loss_is_chosen_by_its_name(tags, chosen):
    write_log(".", **dict.fromkeys(tags, FALL))
    assert diagnose()["loss"]["tag"] == chosen
    assert diagnose(".", "--loss", tags[0])["loss"]["tag"] == tags[0]
    assert "no log has the tag" in tool("diagnose", ".", "--loss", "x", code=2).err


def test_either_of_two_equal_losses_can_diverge():
    write_log(".", d_loss=FALL, g_loss=[*FALL[:-1], nan])
    assert diagnose()["reason"] == "The loss is NaN from step 100."


def test_a_cause_needs_evidence():
    warm_up = list(np.linspace(0.01, 1, 101))
    write_log("rise", loss=[*FALL, 1e9], lr=warm_up)
    assert [each["cause"] for each in diagnose("rise")["causes"]] == ["learning_rate"]
    write_log("sudden", loss=[*FALL, nan], lr=warm_up)
    assert diagnose("sudden")["causes"] == []
    assert "debug record" in diagnose("sudden")["advice"]
    data = ("--data", EXAMPLES / "job/data")
    assert [each["record"] for each in diagnose("sudden", *data)["causes"]] == [33]
    assert len(diagnose("rise", *data)["causes"]) == 1  # a NaN in the data makes no rise
    shutil.copytree(EXAMPLES / "dump", "sudden/dump")
    assert "Log at log_zero.py:16" in diagnose("sudden")["causes"][0]["evidence"]


@pytest.mark.parametrize(
    ("value", "verdict"), [(1, "healthy"), (nan, "diverged"), (inf, "diverged"), (1e9, "unknown")]
)
def test_weights_without_a_log(value, verdict):
    write_kernel("ckpt-9", 0.5)
    write_kernel("ckpt-10", value)
    found = diagnose()
    assert (found["verdict"], found["loss"]) == (verdict, None)
    assert found["restart_from"] == ("ckpt-10" if verdict == "healthy" else "ckpt-9")


def test_a_mask_of_minus_infinity_is_healthy_and_a_frozen_layer_gets_a_note():
    mask = np.array([[0, -inf], [0, 0]], "<f4")
    for prefix in ("ckpt-1", "ckpt-2"):
        write_checkpoint(prefix, mask.tobytes(), {"attention/mask": {"shape": mask.shape}})
    found = diagnose()
    assert found["verdict"] == "healthy"
    assert found["notes"] == ["the weights of attention never changed since ckpt-1"]


def test_a_lost_stretch_of_the_log_is_no_yes_but_a_cut_end_is():
    file = write_log(".", loss=FALL)
    whole = file.read_bytes()
    file.write_bytes(whole[:-3])
    assert diagnose()["verdict"] == "healthy"
    file.write_bytes(whole[:-400] + bytes(400))
    found = diagnose()
    assert found["verdict"] == "unknown"
    assert found["not_seen"][0].startswith(file.name)


def test_nothing_to_judge_says_what_was_looked_for():
    assert "tfevents" in diagnose()["not_seen"][0]
    write_log(".", hp_metric=[-1])
    assert "hp_metric" in diagnose()["not_seen"][0]
    assert "no such file" in tool("diagnose", "nowhere", code=2).err
    assert "no directory" in tool("diagnose", EXAMPLES / "cluster.pb", code=2).err


def test_several_runs_get_a_line_each():
    found = diagnose(RUNS)
    assert found["reason"] == "5 runs: 2 diverged, 1 damaged, 2 healthy."
    assert [each["run"] for each in found["runs"]] == sorted(os.listdir(RUNS))
    assert len(tool("diagnose", RUNS, code=1).rows) == 5


def test_logs_and_checkpoints_in_separate_trees_are_paired_by_name():
    for name, last in (("a", 0.1), ("b", nan)):
        for tag in ("mse", "rmse"):  # as `add_scalars` lays them out
            write_log(f"logs/{name}/loss/{tag}/Train", **{f"loss/{tag}": [*FALL, last]})
        write_kernel(f"saved/{name}/ckpt-90", 1)
    found = [(run["run"], run["verdict"], run["restart_from"]) for run in diagnose()["runs"]]
    assert found == [
        ("logs/a", "healthy", "saved/a/ckpt-90"),
        ("logs/b", "diverged", "saved/b/ckpt-90"),
    ]


def test_a_url_gives_the_same():
    with web_server(RUNS) as server:
        for name in ("diverged-by-a-bad-record", "crashed-mid-save"):
            assert diagnose(f"{server.url}/{name}/") == diagnose(RUNS / name)


def test_only_what_the_answer_needs_is_read():
    write_log(".", loss=FALL)
    for step in range(10, 101, 10):
        write_kernel(f"ckpt-{step}", step, size=800)
    shutil.copytree(EXAMPLES / "job/data", "data")
    with web_server(".") as server:
        found = diagnose(server.url + "/")
    assert get_states(found) == [None] * 9 + ["good"]
    assert {path for path in server.gets if ".data-" in path or "tfrecord" in path} == {
        "/ckpt-100.data-00000-of-00001"
    }


def test_public_runs(corpus):
    expected = json.loads((corpus / "logs/expected.json").read_text())
    verdicts = {"restarted": "healthy", "no loss": "unknown"}
    for name, run in expected.items():
        found = diagnose(corpus / "logs/public" / name)
        assert found["verdict"] == verdicts.get(run["reading"], run["reading"]), name
        assert (found["loss"] or {}).get("tag") == run["loss"], name
        assert bool(found["restarts"]) == (run["reading"] == "restarted"), name


@pytest.mark.parametrize("scale", [1, 32])
def test_a_log_that_counts_otherwise_than_the_checkpoints_recommends_no_exploded_one(scale):
    values = [*FALL[:50], *[1e9] * 50]
    write_events(".", [make_scalar("loss", n * scale, v) for n, v in enumerate(values, 1)])
    for step in (20, 40, 60, 80, 100):
        entries = {"w": {"shape": (1, 1), "size": 4}, "global_step": {"offset": 4, "size": 8}}
        kernel, counter = struct.pack("<f", 1 if step < 50 else 1e7), struct.pack("<q", step)
        entries["w"]["crc32c"] = mask(crc32c(kernel))
        entries["global_step"].update(dtype="DT_INT64", crc32c=mask(crc32c(counter)))
        write_checkpoint(f"model.ckpt-{step}", kernel + counter, entries)
    assert diagnose()["restart_from"] == "model.ckpt-40"


def test_rows_that_a_table_loses_are_no_yes():
    Path("log.csv").write_text("epoch,loss\n0,2\n1,1\n2,0.5,nan\n3,0.5,nan\n")
    assert diagnose()["not_seen"][0] == "log.csv: row 4: it does not fit the header"
    assert diagnose()["verdict"] == "unknown"
    Path("log.csv").write_text("epoch,loss\n0,2\n1,one\n")
    assert "row 3: loss is no number" in tool("scalars", "log.csv").err
