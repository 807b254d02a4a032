"""Showing, getting and verifying weights, in each format."""

import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import EXAMPLES, SAMPLES, tool
from servers import web_server

from tfpbtool import Trouble, load_weights
from tfpbtool.document.survey import survey
from tfpbtool.kinds import CATALOG

KERAS, LAYERS = SAMPLES / "weights/keras", SAMPLES / "weights/layers"
FORMATS = [".keras", ".weights.h5", "_sharded.weights.json", ".h5"]
NAMES = [f"price/{layer}/{weight}" for layer in ("hidden", "head") for weight in ("kernel", "bias")]


def summarise(place, **settings):
    return tool("show", place, "--summary", "--json", **settings).json


def list_model_names(place):
    return [row["weight"] for row in summarise(place)["variables"] if row["role"] == "model"]


def fault(place):
    (row,) = tool("verify", place, "--json", code=1).json
    return row["damage"][0]["fault"]


@pytest.mark.parametrize("suffix", FORMATS)
def test_each_format_has_the_users_names_the_count_and_the_step(suffix):
    place = KERAS / f"healthy{suffix}"
    summary = summarise(place)
    assert (summary["parameters"], summary["step"], summary["optimizer"]) == (26, 1, "sgd")
    assert list_model_names(place) == NAMES
    assert [(layer["name"], layer["parameters"]) for layer in summary["layers"]] == [
        ("hidden", 16),
        ("head", 10),
    ]
    assert tool("identify", place).rows[0][1].startswith("Keras")
    tool("verify", place, "--finite")


@pytest.mark.parametrize("keras", ["keras2", "keras3"])
@pytest.mark.parametrize("suffix", [".keras", ".h5", ".index"])
def test_nested_and_wrapped_layers_have_the_names_that_keras_gives(keras, suffix):
    place = LAYERS / f"{keras}{suffix}"
    summary, names = summarise(place), list_model_names(place)
    assert (summary["parameters"], summary["step"], len(set(names))) == (251, 2, 25)
    expected = {"bi/backward_lstm/lstm_cell/recurrent_kernel", "att/attention_output/bias"}
    assert {*expected, "gru/gru_cell/bias", "emb/embeddings"} <= set(names)
    assert tool("get", place, "bn/moving_variance", "--count").out == "3\n"


def test_a_weight_keeps_its_number_unless_its_name_is_sure():
    """Without the config, three weights of a BatchNormalization may lack gamma or beta."""
    zipfile.ZipFile(LAYERS / "keras3.keras").extract("model.weights.h5")
    assert {"inner/bn/0", "inner/d1/kernel"} <= set(list_model_names("model.weights.h5"))
    tool("diff", "model.weights.h5", LAYERS / "keras3.h5")
    zipfile.ZipFile(LAYERS / "keras2.keras").extract("model.weights.h5")
    assert set(list_model_names("model.weights.h5")) == {None}


def test_a_checkpoint_names_the_models_weights_though_their_keys_are_the_optimizers():
    prefix = SAMPLES / "weights/weight-names/ckpt-4"
    key = "optimizer/_trainable_variables/0/.ATTRIBUTES/VARIABLE_VALUE"
    (row,) = (row for row in summarise(prefix)["variables"] if row["name"] == key)
    assert (row["weight"], row["role"]) == ("mlp/hidden/kernel", "model")
    assert "'mlp/hidden/kernel'" in tool("verify", prefix, "--finite", "--pretty", code=1).out


def test_a_name_that_several_variables_share_gives_way_to_their_paths():
    names = list_model_names(SAMPLES / "weights/restore-mismatch/old")
    assert {"model/encoder/_kernel", "model/head/_kernel"} <= set(names)


def test_a_saved_model_has_weights_too():
    assert summarise(EXAMPLES / "model")["parameters"] == 3
    ((name, values),) = load_weights(EXAMPLES / "model").items()
    for place in (EXAMPLES / "model", EXAMPLES / "model/saved_model.pb"):
        assert tool("get", place, name, "--json").json["values"] == values.tolist()
    assert "meta_graphs" in tool("get", EXAMPLES / "model", "meta_graph", code=2).err


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_nan_is_found_under_its_name(suffix):
    shown = tool("verify", KERAS / f"nan{suffix}", "--finite", "--pretty", code=1).out
    assert "'price/head/kernel': 3 of 8 values" in shown
    tool("verify", KERAS / f"nan{suffix}")


def test_a_nan_in_the_optimizer_or_in_bfloat16():
    shown = tool("verify", KERAS / "nan_optimizer.keras", "--finite", "--pretty", code=1).out
    assert "'optimizer/vars/4' of the optimizer: 1 of 8 values" in shown
    place = KERAS / "nan_bfloat16.keras"
    assert "half/kernel': 2 of 6" in tool("verify", place, "--finite", "--pretty", code=1).out
    values = tool("get", place, "kernel", "--json").json
    assert (values["dtype"], values["values"][0]) == ("bfloat16", ["NaN", "NaN"])


@pytest.mark.parametrize("suffix", FORMATS)
def test_get_gives_what_is_stored(suffix):
    with h5py.File(KERAS / "healthy.weights.h5") as file:
        stored = file["layers/dense_1/vars/0"][()]
    place = KERAS / f"healthy{suffix}"
    assert np.array_equal(np.float32(tool("get", place, "head/kernel").rows), stored)
    tool("get", place, "price/head/kernel", "-o", "kernel.npy")
    assert np.array_equal(np.load("kernel.npy"), stored)
    weights = load_weights(place)
    assert list(weights)[:4] == NAMES and (weights.parameters, weights.step) == (26, 1)
    assert np.array_equal(weights["head/kernel"], stored)


def test_get_explains_a_name_that_does_not_fit():
    place = KERAS / "healthy.keras"
    assert tool("get", place, "layers/dense_1/vars/1").out == tool("get", place, "head/bias").out
    assert "Did you mean 'price/head/kernel'" in tool("get", place, "price/hed/kernel", code=1).err
    assert "price/head/bias, price/hidden/bias" in tool("get", place, "bias", code=2).err
    tool("get", place, "head/bias", "--exists")
    tool("get", place, "tail/bias", "--exists", code=1)
    assert ".npy" in tool("get", place, "head/bias", "-o", "bias.csv", code=2).err
    weights = load_weights(place)
    assert "tail/bias" not in weights and weights.get("bias") is None
    with pytest.raises(Trouble, match="no weights"):
        load_weights(EXAMPLES / "cluster.pb")


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize("keep", [0, 5, -1])
def test_a_cut_file_fails_its_folder(copy, suffix, keep):
    for file in sorted(KERAS.glob("healthy_*" if "json" in suffix else f"healthy{suffix}")):
        last = copy(file)
    last.write_bytes(last.read_bytes()[:keep])
    assert any(word in fault(".") for word in ("cut off", "empty", "neither HDF5"))
    assert "healthy" in tool("show", f"healthy{suffix}", code=2).err


def test_only_an_archive_can_tell_that_a_value_changed(copy):
    value = load_weights(KERAS / "healthy.keras")["head/kernel"].tobytes()
    for name in ("healthy.keras", "healthy.h5"):
        file = copy(KERAS / name)
        file.write_bytes(file.read_bytes().replace(value, value[::-1]))
    assert fault("healthy.keras") == "model.weights.h5: it fails its checksum"
    assert "checksum" in tool("get", "healthy.keras", "head/kernel", code=2).err
    assert "checksum" in tool("diff", KERAS / "healthy.keras", "healthy.keras", code=2).err
    results = [found.verify(False) for found in survey(CATALOG, ".").entries]
    assert [(each.is_ok, each.has_checksums) for each in results] == [(True, False), (False, True)]


def test_every_member_of_an_archive_is_checked():
    before, _, after = (KERAS / "healthy.keras").read_bytes().rpartition(b"metadata.json")
    Path("m.keras").write_bytes(before + b"Metadata.json" + after)
    assert fault("m.keras") == "Metadata.json: its entry in the archive is damaged"


def test_shards_are_one_thing_and_must_all_be_there(copy):
    index, first, second = map(copy, sorted(KERAS.glob("healthy_sharded*")))
    assert [Path(row[0]).name for row in tool("verify", ".", second).rows] == [index.name] * 2
    second.write_bytes((KERAS / "changed_sharded_00001.weights.h5").read_bytes())
    assert "from another save" in fault(index)
    index.rename("elsewhere")
    assert "are missing" in fault(second)
    Path("elsewhere").rename(index)
    first.unlink()
    assert fault(index) == f"{first.name}: the file is missing"


def test_a_model_as_a_folder_or_zipped_again():
    with zipfile.ZipFile(KERAS / "healthy.keras") as archive:
        archive.extractall("model")
    with zipfile.ZipFile("again.keras", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in Path("model").iterdir():
            archive.write(file, file.name)
    for place in ("model", "again.keras"):
        assert summarise(place)["parameters"] == 26
        assert not tool("verify", place, "--finite").err
        assert [row[1] for row in tool("identify", place).rows] == ["Keras model"]
        tool("diff", place, KERAS / "healthy.keras")
    Path("model/config.json").write_text("{")
    assert fault("model") == "config.json: it is not valid JSON"


def test_a_file_goes_by_its_content():
    for name, original in (
        ("old.keras", ".h5"),
        ("best", ".h5"),
        ("NEW.H5", ".keras"),
        ("model.zip", ".keras"),
    ):
        Path(name).write_bytes((KERAS / f"healthy{original}").read_bytes())
        assert summarise(name)["parameters"] == 26
        assert summarise("-", stdin=Path(name).read_bytes())["parameters"] == 26
    Path("._old.keras").write_bytes(b"\0\5\x16\7")
    with h5py.File("data.h5", "w") as file:
        file["images"] = np.full(3, np.nan)
    assert len(tool("verify", ".", "--finite").rows) == 4
    assert "without Keras's weights" in tool("show", "data.h5", code=2).err


def test_what_stands_in_for_a_model_is_named():
    Path("model.h5").write_text("version https://git-lfs.github.com/spec/v1\nsize 9\n")
    assert fault(".") == "this is a Git LFS pointer"
    assert tool("identify", "model.h5", "--json", code=1).json[0]["note"] == "a Git LFS pointer"
    with zipfile.ZipFile("torch.keras", "w") as archive:
        archive.writestr("archive/data.pkl", b"")
    assert "PyTorch" in tool("show", "torch.keras", code=2).err


def test_the_oldest_layouts_and_split_lists():
    with h5py.File("nameless.h5", "w") as file:
        file.attrs["nb_layers"] = 1
        file["layer_0/param_0"] = np.ones((2, 3), ">f4")
    assert tool("get", "nameless.h5", "layer_0/param_0").rows == [["1.0"] * 3] * 2
    with h5py.File("split.h5", "w") as file:
        for number, name in enumerate("ba"):
            file.attrs[f"layer_names{number}"] = np.array([name], "S")
            file[f"{name}/{name}_W:0"] = np.ones(2)
            file[name].attrs["weight_names"] = np.array([f"{name}_W:0"], "S")
    assert list_model_names("split.h5") == ["b_W", "a_W"]


def test_compressed_weights_and_strings():
    values = np.arange(600_000, dtype="f4").reshape(2, -1)
    for name, settings in (("plain", {}), ("packed", {"compression": "gzip", "shuffle": True})):
        with h5py.File(f"{name}.weights.h5", "w") as file:
            file.create_dataset("vars/0", data=values, **settings)
            file["vars/1"] = np.array([b"a", b"bc"], h5py.string_dtype())
    tool("diff", "plain.weights.h5", "packed.weights.h5")
    weights = load_weights("packed.weights.h5")
    assert np.array_equal(weights["vars/0"], values) and list(weights["vars/1"]) == [b"a", b"bc"]


@pytest.mark.parametrize("ranges", [True, False])
def test_over_a_url(ranges):
    with web_server(KERAS, ranges=ranges) as server:
        for suffix in FORMATS:
            assert list_model_names(f"{server.url}/healthy{suffix}") == NAMES
            result = tool("verify", f"{server.url}/nan{suffix}?token=secret", "--finite", code=1)
            assert "secret" not in result.out + result.err


def test_show_fetches_no_values():
    with h5py.File("big.weights.h5", "w") as file:
        file["vars/0"] = np.ones(1 << 21, "f4")
    with web_server(".") as server:
        assert summarise(f"{server.url}/big.weights.h5")["parameters"] == 1 << 21
    assert server.sent < 500_000


def test_what_a_folder_holds_can_be_sent_to_another_process():
    found = [each for each in survey(CATALOG, str(KERAS)).entries if "healthy" in each.place]
    assert [pickle.loads(pickle.dumps(each)).verify(True).is_ok for each in found] == [True] * 4


def test_h5py_loads_only_for_keras():
    program = "import sys; from tfpbtool.cli.main import run; run(sys.argv[1:])\n"
    program += "assert 'h5py' not in sys.modules"
    subprocess.run([sys.executable, "-c", program, "verify", EXAMPLES / "job"], check=True)


def test_the_corpus(corpus):
    expected = json.loads((corpus / "keras/expected.json").read_text())["files"]
    rows = tool("verify", corpus / "keras", "--finite", "--json", code=1).json
    assert {Path(row["file"]).name for row in rows} == set(expected)
    for row in rows:
        facts = expected[Path(row["file"]).name]
        assert bool(row["damage"]) == (facts["verdict"] == "damaged")
        assert [each["name"] for each in row["not_finite"]] == [
            f["path"] for f in facts["not_finite"]
        ]
        if not row["damage"]:
            assert summarise(row["file"])["parameters"] == facts["parameters"]
