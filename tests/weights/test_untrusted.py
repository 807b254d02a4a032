"""A model file is untrusted: whatever it holds gets a quick answer, and nothing is followed."""

import json
import os
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import SAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st

from tfpbtool.errors import Unreadable
from tfpbtool.files.cursor import Spool
from tfpbtool.kinds.keras import isolation

KERAS = SAMPLES / "weights/keras"
PLACE = "model.weights.h5"


def link_out(file):
    file["vars/0"] = h5py.ExternalLink("secret.h5", "/value")


def link_inside(file):
    file["vars/0"] = h5py.SoftLink("/vars")


def loop(file):
    file["vars/0"] = file["vars"]


def store_outside(file):
    file.create_dataset("vars/0", (1,), "f8", external=[("secret.h5", 0, 8)])


def map_outside(file):
    layout = h5py.VirtualLayout((1,), "f8")
    layout[:] = h5py.VirtualSource("secret.h5", "value", (1,))
    file.create_virtual_dataset("vars/0", layout)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (link_out, "is a link"),
        (link_inside, "is a link"),
        (loop, "form a loop"),
        (store_outside, "in another file"),
        (map_outside, "in another file"),
        (lambda file: file.create_dataset("vars/0", (2**40,), "f4"), "lacks its values"),
        (
            lambda file: file.create_dataset("vars/0", (2**40,), "f4", chunks=(8,)),
            "lacks its values",
        ),
        (lambda file: file.create_group("a/" * 200), "nest too deep"),
        (lambda file: file.attrs.create("layer_names", ["dense"]), "lists the layer 'dense'"),
    ],
)
def test_what_keras_never_writes_is_damage(spoil, cause):
    with h5py.File("secret.h5", "w") as file:
        file["value"] = [1.0]
    with h5py.File(PLACE, "w") as file:
        file.create_group("vars")
        spoil(file)
    assert cause in tool("verify", PLACE, "--finite", code=1).out
    for command in (["show", PLACE], ["get", PLACE, "vars/0"], ["diff", PLACE, PLACE]):
        assert cause in tool(*command, code=2).err


def test_a_filter_plugin_is_not_loaded():
    with h5py.File(PLACE, "w") as file:
        file.create_dataset("vars/0", data=[1.0], compression=32001, allow_unknown_filter=True)
    tool("verify", PLACE, code=3)
    assert "filter plugin" in tool("show", PLACE, code=2).err


@pytest.mark.parametrize("shard", ["../a.weights.h5", "/a.weights.h5", "http://a/b.h5", 7])
def test_a_shard_must_lie_beside_its_map(shard):
    content = {"metadata": {"total_size": 4}, "weight_map": {"/vars": shard}}
    Path("m.weights.json").write_text(json.dumps(content))
    assert "is not opened" in tool("verify", "m.weights.json", code=1).out


def write_archive(**replaced):
    with zipfile.ZipFile(KERAS / "healthy.keras") as original:
        members = {name: original.read(name) for name in original.namelist()}
    with zipfile.ZipFile("m.keras", "w") as archive:
        for name, content in (members | replaced).items():
            archive.writestr(name, content)


def test_nothing_is_extracted():
    write_archive(**{"assets/../../escaped": "a"})
    tool("verify", "m.keras")
    tool("diff", "m.keras", KERAS / "healthy.keras", code=1)
    assert os.listdir() == ["m.keras"] and not Path("../escaped").exists()


def test_a_member_that_would_inflate_absurdly_is_left_alone():
    with zipfile.ZipFile("m.keras", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(PLACE, bytes(1000))
        archive.getinfo(PLACE).file_size = 2**40
    assert "would inflate" in tool("show", "m.keras", code=2).err


def crash(_):
    yield os.abort()


def hang(_):
    while True:
        yield from ()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="the reader is isolated by a fork")
@pytest.mark.parametrize("read", [crash, hang])
def test_a_reader_that_crashes_or_hangs_gives_an_error(monkeypatch, read):
    monkeypatch.setattr(isolation, "_MAX_SECONDS", 0.05)
    with open(__file__, "rb") as file, pytest.raises(Unreadable, match="crashes or hangs"):
        list(isolation.run_isolated(read, Spool(file)))


@pytest.mark.fuzz
@given(st.sampled_from([".keras", ".weights.h5", ".h5"]), st.randoms(use_true_random=False))
def test_any_changed_bytes_get_an_answer(suffix, random):
    original = KERAS / f"healthy{suffix}"
    data = bytearray(original.read_bytes())
    for position in random.choices(np.flatnonzero(data), k=random.randint(1, 4)):
        data[position] ^= 1 << random.randrange(8)
    Path(f"m{suffix}").write_bytes(data)
    question = random.choice([["verify", "--finite"], ["show", "--pretty"], ["diff", original]])
    result = tool(*question, f"m{suffix}", code=None)
    assert result.out or result.code in (0, 3) or f"m{suffix}" in result.err


KEYS = st.sampled_from(["config", "layers", "layer", "cell", "name", "class_name", "use_bias"])
LEAVES = st.sampled_from([None, 0, "", "Dense", "Bidirectional", "\ud800", "a/b"])
CONFIGS = st.recursive(
    LEAVES, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=12
)


@pytest.mark.fuzz
@given(CONFIGS)
def test_any_config_gets_an_answer(config):
    write_archive(**{"config.json": json.dumps(config)})
    assert tool("show", "m.keras", "--summary", "--json").json["parameters"] == 26
