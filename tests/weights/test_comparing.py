"""`diff` and `diff --structure` of weights. The oracle tests prove each effect."""

import json
import shutil
import zipfile
from itertools import combinations
from pathlib import Path

import pytest
from checkpoints import write_checkpoint
from harness import EXAMPLES, SAMPLES, tool

from tfpbtool import load_message

WEIGHTS = SAMPLES / "weights"
KERAS, LAYERS = WEIGHTS / "keras", WEIGHTS / "layers"
FORMATS = [".keras", ".weights.h5", "_sharded.weights.json", ".h5"]


def judge(old, new, code):
    return tool("diff", old, new, "--structure", "--json", code=code).json


@pytest.mark.parametrize(("first", "second"), list(combinations(FORMATS, 2)))
def test_any_two_formats_of_one_model(first, second):
    healthy = KERAS / f"healthy{first}"
    tool("diff", healthy, KERAS / f"healthy{second}")
    (row,) = tool("diff", healthy, KERAS / f"nan{second}", "--json", code=1).json
    assert row["weight"] == "price/head/kernel" and "3 of 8 values changed" in row["new"]
    assert judge(healthy, KERAS / f"nan{second}", code=0) == []


@pytest.mark.parametrize("keras", ["keras2", "keras3"])
def test_inner_layers_pair_across_layouts_that_order_them_differently(keras):
    tool("diff", LAYERS / f"{keras}.keras", LAYERS / f"{keras}.h5")
    tool("diff", LAYERS / f"{keras}.h5", LAYERS / f"{keras}.keras")


def test_what_cannot_be_paired_is_not_called_the_same():
    sides = LAYERS / "keras3.keras", LAYERS / "keras3.index"
    result = tool("diff", *sides, "--json", code=3)
    assert [row["change"] for row in result.json] == ["not-seen"]
    assert "optimizer/vars/0" in result.json[0]["not_seen"] and "no way to pair" in result.err
    assert "same" not in tool("diff", *sides, "--pretty", code=3).out
    assert [row["change"] for row in judge(*sides, code=3)] == ["not-seen"]


def test_whole_models_differ_in_their_configs_and_assets_too():
    with zipfile.ZipFile(KERAS / "healthy.keras") as archive:
        archive.extractall("model")
    config = Path("model/config.json")
    config.write_text(json.dumps(json.loads(config.read_text().replace('"tanh"', '"relu"'))))
    Path("model/assets").mkdir()
    Path("model/assets/words.txt").write_text("a")
    activation, asset = tool("diff", KERAS / "healthy.keras", "model", code=1).rows
    assert activation[0].endswith(".activation") and activation[2:4] == ['"tanh"', '"relu"']
    assert asset[:2] == ["files[assets/words.txt]", "added"]
    assert judge(KERAS / "healthy.keras", "model", code=0) == []


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_new_shape_raises_and_a_rename_is_harmless_to_keras(suffix):
    rows = judge(KERAS / f"healthy{suffix}", KERAS / f"changed{suffix}", code=1)
    assert [
        (row["weight"], row["old"], row["new"], row["effect"], row["slots"]) for row in rows
    ] == [
        ("price/head/kernel", "float32[4,2]", "float32[4,3]", "raises", 1),
        ("price/head/bias", "float32[2]", "float32[3]", "raises", 1),
        (None, "hidden", "encoder", None, 0),
    ]


def test_a_checkpoint_passes_over_a_renamed_attribute_in_silence():
    rows = judge(WEIGHTS / "restore-mismatch/old", WEIGHTS / "restore-mismatch/new", code=1)
    assert {(row["weight"], row["change"], row["effect"], row["other_name"]) for row in rows} == {
        ("model/head/_kernel", "changed", "raises", None),
        ("model/head/bias", "changed", "raises", None),
        ("model/encoder/_kernel", "removed", "not-restored", "model/backbone/_kernel"),
        ("model/encoder/bias", "removed", "not-restored", "model/backbone/bias"),
        ("model/backbone/_kernel", "added", "not-restored", "model/encoder/_kernel"),
        ("model/backbone/bias", "added", "not-restored", "model/encoder/bias"),
    }


def test_checkpoints_pair_by_their_graphs_and_not_by_their_keys():
    train, serve = (WEIGHTS / f"checkpoint-pairing/{name}/ckpt" for name in ("train", "serve"))
    rows = tool("diff", train, serve, "--json", code=1).json
    assert {row["change"] for row in rows if "GRAPH" not in row["path"]} == {"removed"}
    assert not [row for row in rows if (row["weight"] or "").endswith(("/kernel", "/bias"))]
    for sides in ((train, serve), (serve, train)):
        assert [(row["path"], row["effect"]) for row in judge(*sides, code=0)] == [
            ("optimizer", None)
        ]


def test_a_saver_of_tensorflow_1_insists_on_each_variable():
    write_checkpoint("one", bytes(4), {"a": {}})
    write_checkpoint("two", bytes(4), {"a": {}, "b": {}})
    write_checkpoint("slot", bytes(4), {"a": {}, "a/Adam": {}})
    assert [row["effect"] for row in judge("one", "two", code=1)] == ["raises"]
    assert [row["effect"] for row in judge("two", "one", code=1)] == ["not-restored"]
    assert [row["effect"] for row in judge("one", "slot", code=1)] == ["raises"]
    assert [row["effect"] for row in judge("slot", "one", code=0)] == [None]


def test_structure_reads_no_values(copy):
    model = copy(KERAS / "healthy.keras")
    value = tool("get", model, "head/kernel", "--raw").data[-32:]
    model.write_bytes(model.read_bytes().replace(value, bytes(32)))
    tool("verify", model, code=1)
    assert judge(KERAS / "healthy.keras", model, code=0) == []


def test_a_renamed_input_fails_old_requests():
    rows = judge(WEIGHTS / "signature-mismatch/1", WEIGHTS / "signature-mismatch/2", code=1)
    assert {row["effect"] for row in rows} == {"requests-fail"}
    (gone,) = (
        row for row in rows if row["path"] == "signature_def[serving_default].inputs[features]"
    )
    assert (gone["change"], gone["other_name"]) == ("removed", "keras_tensor")


def test_a_wider_input_still_serves_and_a_narrower_one_does_not():
    shutil.copytree(EXAMPLES / "model", "wider", copy_function=shutil.copyfile)
    model = load_message("wider")
    inputs = model.meta_graphs[0].signature_def["serving_default"].inputs
    inputs["features"].tensor_shape.dim[1].size = -1
    Path("wider/saved_model.pb").write_bytes(model.SerializeToString())
    assert [row["effect"] for row in judge(EXAMPLES / "model", "wider", code=0)] == [None]
    assert [row["effect"] for row in judge("wider", EXAMPLES / "model", code=1)] == [
        "requests-fail"
    ]
    shutil.rmtree("wider/variables")
    assert judge(EXAMPLES / "model", "wider", code=3)[-1]["change"] == "not-seen"


def test_structure_is_no_question_for_other_messages():
    cluster = EXAMPLES / "cluster.pb"
    assert "weights and models" in tool("diff", cluster, cluster, "--structure", code=2).err
