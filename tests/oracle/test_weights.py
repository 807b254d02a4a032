"""The effects of `diff --structure`, and the names of weights, against TensorFlow and Keras."""

import warnings
from functools import partial
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from harness import tool
from keras import layers

from tfpbtool import load_weights
from tfpbtool.kinds.model.fingerprint import compute_fingerprint

v1 = tf.compat.v1
# Keras's own, about NumPy 2.
pytestmark = pytest.mark.filterwarnings("ignore:__array__ implementation")


class Wide(layers.Dense):
    """Dense under another class's name."""


def dense(units, name, **settings):
    return layers.Dense(units, name=name, bias_initializer="random_normal", **settings)


STACKS = {
    "retrained": lambda: [dense(4, "a"), dense(2, "b")],
    "reshaped": lambda: [dense(4, "a"), dense(3, "b")],
    "renamed": lambda: [dense(4, "c"), dense(2, "b")],
    "names swapped": lambda: [dense(4, "b"), dense(2, "a")],
    "dropout inserted": lambda: [dense(4, "a"), layers.Dropout(0.1), dense(2, "b")],
    "subclass": lambda: [dense(4, "a"), Wide(2, name="b")],
    "last removed": lambda: [dense(4, "a")],
    "one more": lambda: [dense(4, "a"), dense(2, "b"), dense(5, "c")],
    "bias removed": lambda: [dense(4, "a"), dense(2, "b", use_bias=False)],
    "other dtype": lambda: [dense(4, "a"), dense(2, "b", dtype="float64")],
}
KERAS_FORMATS = [".keras", ".weights.h5", ".weights.json", ".h5"]


def build(change="retrained", optimizer=None):
    model = keras.Sequential([keras.Input((3,)), *STACKS[change]()], name="m")
    if optimizer:
        model.compile(optimizer, "mse")
        model.optimizer.build(model.trainable_variables)
        for variable in model.optimizer.variables[2:]:
            variable.assign(np.random.rand(*variable.shape))
    return model


def save(model, name):
    """Give the place that the loader takes."""
    if name.endswith(".ckpt"):
        return tf.train.Checkpoint(model=model).write(name)
    if name.endswith(".json"):
        model.save_weights(name, max_shard_size=100 / 2**30)
    elif name.endswith(".weights.h5"):
        model.save_weights(name)
    else:
        model.save(name)
    return name


def load(model, place):
    if place.endswith(".ckpt"):
        tf.train.Checkpoint(model=model).read(place).expect_partial()
    else:
        model.load_weights(place)


def observe(restore, old, new):
    """What a restore does. It is whole if both lists of variables then have the same values."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            restore()
    except (ValueError, tf.errors.OpError):
        return "raises"
    before, after = (sorted(np.float32(v).tobytes() for v in side()) for side in (old, new))
    return None if before == after else "not-restored"


def predict(old, new):
    """The gravest effect that tfpbtool names."""
    result = tool("diff", old, new, "--structure", "--json", code=None)
    effects = {row["effect"] for row in result.json}
    effect = next(
        (each for each in ("raises", "not-restored", "requests-fail") if each in effects), None
    )
    assert result.code == (1 if effect else 0)
    return effect


@pytest.mark.parametrize("change", STACKS)
@pytest.mark.parametrize("suffix", [*KERAS_FORMATS, ".ckpt"])
def test_a_changed_model(suffix, change):
    old, new = build(), build(change)
    saved = save(old, f"old{suffix}")
    predicted = predict(saved, save(new, f"new{suffix}"))
    assert predicted == observe(lambda: load(new, saved), lambda: old.weights, lambda: new.weights)


@pytest.mark.parametrize("change", STACKS)
@pytest.mark.parametrize("suffixes", [(".h5", ".keras"), (".keras", ".h5")])
def test_a_changed_model_in_another_format(suffixes, change):
    old, new = build(), build(change)
    saved = save(old, f"old{suffixes[0]}")
    predicted = predict(saved, save(new, f"new{suffixes[1]}"))
    assert predicted == observe(lambda: load(new, saved), lambda: old.weights, lambda: new.weights)


@pytest.mark.parametrize("optimizer", ["adam", "rmsprop", None])
@pytest.mark.parametrize("suffix", [".keras", ".weights.h5", ".weights.json", ".ckpt"])
def test_a_changed_optimizer(suffix, optimizer):
    old, new = build(optimizer="adam"), build(optimizer=optimizer)
    saved = save(old, f"old{suffix}")

    def list_state(model):
        return lambda: model.weights + (model.optimizer.variables if optimizer else [])

    predicted = predict(saved, save(new, f"new{suffix}"))
    assert predicted == observe(lambda: load(new, saved), list_state(old), list_state(new))


def test_the_legacy_loader_leaves_the_optimizer_alone():
    old, new = build(optimizer="adam"), build(optimizer="rmsprop")
    assert predict(save(old, "old.h5"), save(new, "new.h5")) is None
    assert observe(lambda: load(new, "old.h5"), lambda: old.weights, lambda: new.weights) is None


@pytest.mark.parametrize(("suffix", "effect"), [(".h5", "not-restored"), (".weights.h5", None)])
def test_freezing_a_part_of_an_inner_model(suffix, effect):
    old, new = (
        keras.Sequential(
            [keras.Input((3,)), keras.Sequential([dense(3, "a"), dense(3, "b")], name="inner")],
            name="m",
        )
        for _ in range(2)
    )
    new.layers[0].layers[0].trainable = False
    assert predict(save(old, f"old{suffix}"), save(new, f"new{suffix}")) == effect
    load(new, f"old{suffix}")
    assert np.array_equal(old.weights[0], new.weights[0]) == (effect is None)


def has_own_values(old, new):
    """Whether each weight of `new` has the values of the one with its name."""
    values = {weight.path: weight.numpy() for weight in old.weights}
    return all(np.array_equal(values.get(w.path), w.numpy()) for w in new.weights)


def build_with_two_heads(names, order):
    features = keras.Input((3,))
    heads = [dense(3, name)(features) for name in names]
    return keras.Model(features, heads[::order])


@pytest.mark.parametrize("suffix", [*KERAS_FORMATS, ".ckpt"])
def test_layers_that_change_places(suffix):
    old, new = (build_with_two_heads(["mean", "spread"], order) for order in (1, -1))
    saved = save(old, f"old{suffix}")
    assert predict(saved, save(new, f"new{suffix}")) == "not-restored"
    load(new, saved)
    assert not has_own_values(old, new)


def test_numbered_layers_may_have_changed_places_only_if_they_kept_their_numbers():
    old = save(build_with_two_heads(["dense", "dense_1"], 1), "old.keras")
    swapped = save(build_with_two_heads(["dense", "dense_1"], -1), "swapped.keras")
    renumbered = save(build_with_two_heads(["dense_1", "dense_2"], 1), "renumbered.keras")
    assert "changed places" in tool("diff", old, swapped, "--structure", code=3).err
    assert predict(old, renumbered) is None


@pytest.mark.parametrize("suffix", [".keras", ".h5"])
def test_a_scale_that_goes_into_an_offset(suffix):
    old, new = (
        keras.Sequential([keras.Input((3,)), layers.BatchNormalization(**{dropped: False})])
        for dropped in ("center", "scale")
    )
    assert predict(save(old, f"old{suffix}"), save(new, f"new{suffix}")) == "not-restored"
    load(new, f"old{suffix}")
    assert np.all(new.layers[0].beta.numpy() == 1)


@pytest.mark.parametrize(("suffix", "effect"), [(".h5", "raises"), (".keras", None)])
def test_bfloat16(suffix, effect):
    old, new = (
        keras.Sequential([keras.Input((3,)), dense(2, "a", dtype="bfloat16")]) for _ in range(2)
    )
    saved = save(old, f"old{suffix}")
    assert predict(saved, saved) == effect
    assert observe(lambda: load(new, saved), lambda: old.weights, lambda: new.weights) == effect


def test_a_built_optimizer_puts_a_frozen_layer_into_the_next():
    old, new = (
        keras.Sequential([keras.Input((3,)), dense(3, "a", trainable=free), dense(3, "b")])
        for free in (True, False)
    )
    for model in (old, new):
        model.compile("adam", "mse")
        model.optimizer.build(model.trainable_variables)
    saved = save(old, "old.ckpt")
    report = tool("diff", saved, save(new, "new.ckpt"), "--structure", "--pretty", code=1).out
    assert f"{old.layers[0].kernel.path}: goes into {new.layers[1].kernel.path}" in report
    load(new, saved)
    assert np.array_equal(old.layers[0].kernel.numpy(), new.layers[1].kernel.numpy())


def test_a_restore_walks_an_object_once_for_each_path():
    """Keras 2 lists a layer twice, and one of its numbers moves when a Dropout is removed."""
    old, new = (tf.train.Checkpoint(w=tf.Variable(np.random.rand(2))) for _ in range(2))
    dropout = tf.train.Checkpoint()
    saved = tf.train.Checkpoint(layer_1=dropout, with_weights_0=old).write("old")
    model = tf.train.Checkpoint(layer_1=new, with_weights_0=new)
    assert predict(saved, model.write("new")) is None
    assert observe(lambda: model.read(saved), lambda: [old.w], lambda: [new.w]) is None


def test_a_checkpoint_without_weights_earns_no_yes():
    empty = tf.train.Checkpoint(model=tf.Module()).write("empty")
    assert "holds no weights" in tool("diff", empty, empty, "--structure", code=3).err


def test_an_optimizer_that_another_wraps_is_the_same_in_both_layouts():
    model = build(optimizer=keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam()))
    tool("diff", save(model, "m.keras"), save(model, "m.h5"))
    tool("diff", "m.h5", "m.keras")


@pytest.mark.parametrize("is_built", [False, True])
def test_a_built_optimizer_can_hide_that_a_checkpoint_misses_a_layer(is_built):
    old = build(optimizer="adam")
    saved = save(old, "old.ckpt")
    assert predict(saved, save(build("dropout inserted", "adam"), "new.ckpt")) == "not-restored"
    new = build("dropout inserted", "adam" if is_built else None)
    observed = observe(lambda: load(new, saved), lambda: old.weights, lambda: new.weights)
    assert observed == (None if is_built else "not-restored")


VARIABLES = {
    "retrained": {"a": ([2], "float32"), "b": ([3], "float32")},
    "reshaped": {"a": ([2], "float32"), "b": ([4], "float32")},
    "renamed": {"a": ([2], "float32"), "c": ([3], "float32")},
    "removed": {"a": ([2], "float32")},
    "one more": {"a": ([2], "float32"), "b": ([3], "float32"), "c": ([1], "float32")},
    "other dtype": {"a": ([2], "float32"), "b": ([3], "float64")},
}


def make_variables(change, make=tf.Variable):
    return {
        name: make(np.random.rand(*shape).astype(dtype), name=name)
        for name, (shape, dtype) in VARIABLES[change].items()
    }


@pytest.mark.parametrize("change", VARIABLES)
def test_plain_variables_by_their_attributes(change):
    old, new = make_variables("retrained"), make_variables(change)
    predicted = predict(
        tf.train.Checkpoint(**old).write("old"), tf.train.Checkpoint(**new).write("new")
    )
    assert predicted == observe(
        lambda: tf.train.Checkpoint(**new).read("old").expect_partial(), old.values, new.values
    )


@pytest.mark.parametrize("change", VARIABLES)
def test_tensorflow_1_by_names(change):
    old = make_variables("retrained")
    v1.train.Saver(old).save(None, "./old")
    with tf.Graph().as_default(), v1.Session() as session:
        new = make_variables(change, partial(v1.Variable, use_resource=False))
        session.run(v1.global_variables_initializer())
        saver = v1.train.Saver()
        predicted = predict("old", saver.save(session, "./new", write_meta_graph=False))
        saved = load_weights("old")
        observed = observe(
            lambda: saver.restore(session, "./old"), saved.values, lambda: session.run(new).values()
        )
    assert predicted == observed


def export(folder, name="serving_default", outputs=("y",), **inputs):
    module = tf.Module()
    module.scale = tf.Variable(np.random.rand())
    specs = {key: tf.TensorSpec(*spec, name=key) for key, spec in inputs.items()}

    @tf.function
    def function(**given):
        total = sum(tf.cast(tf.reduce_sum(tensor), "float32") for tensor in given.values())
        return dict.fromkeys(outputs, module.scale * total)

    tf.saved_model.save(module, folder, {name: function.get_concrete_function(**specs)})
    return folder


ROWS = ([None, 3], "float32")
SIGNATURES = {
    "retrained": {"x": ROWS},
    "input renamed": {"z": ROWS},
    "input added": {"x": ROWS, "z": ROWS},
    "other dtype": {"x": ([None, 3], "int32")},
    "narrower": {"x": ([1, 3], "float32")},
    "wider": {"x": ([None, None], "float32")},
    "output added": {"x": ROWS, "outputs": ("y", "z")},
    "output renamed": {"x": ROWS, "outputs": ("z",)},
    "signature renamed": {"x": ROWS, "name": "other"},
}


@pytest.mark.parametrize("change", SIGNATURES)
def test_an_old_request(change):
    """A session feeds and fetches by the signature, as a server does."""
    predicted = predict(export("old", x=ROWS), export("new", **SIGNATURES[change]))
    with tf.Graph().as_default(), v1.Session() as session:
        signatures = v1.saved_model.load(session, ["serve"], "new").signature_def
        try:
            signature = dict(signatures)["serving_default"]
            fed = session.graph.get_tensor_by_name(dict(signature.inputs)["x"].name)
            tf.debugging.assert_type(fed, tf.float32)  # which a server checks, and a session casts
            session.run(dict(signature.outputs)["y"].name, {fed: np.ones((2, 3), "float32")})
            observed = None
        except (KeyError, TypeError, ValueError, tf.errors.OpError):
            observed = "requests-fail"
    assert predicted == observed


def build_with_every_usual_layer():
    image = keras.Input((6, 6, 2))
    tokens = keras.Input((4,), dtype="int32")
    seen = image
    for layer in (
        layers.Conv2D(2, 1, use_bias=False),
        layers.DepthwiseConv2D(1),
        layers.SeparableConv2D(2, 1),
        layers.Conv2DTranspose(2, 1),
        layers.BatchNormalization(center=False),
        layers.GroupNormalization(2),
        layers.PReLU(),
        layers.Normalization(),
        layers.Reshape((6, 6, 2, 1)),
        layers.ConvLSTM2D(1, 1),
        layers.Flatten(),
    ):
        seen = layer(seen)
    read = layers.Embedding(5, 2, dtype="bfloat16")(tokens)
    read = layers.MultiHeadAttention(1, 2, use_bias=False)(read, read)
    for layer in (
        layers.LayerNormalization(scale=False),
        layers.TimeDistributed(layers.Dense(2)),
        layers.Bidirectional(layers.GRU(2, return_sequences=True)),
        layers.RNN(layers.LSTMCell(2), return_sequences=True),
        layers.SimpleRNN(2),
    ):
        read = layer(read)
    return keras.Model([image, tokens], [seen, read])


def test_names_counts_and_values_are_those_of_keras():
    model = build_with_every_usual_layer()
    model.save("folder", zipped=False)
    for place in (save(model, "m.keras"), "folder", save(model, "m.h5"), save(model, "m.ckpt")):
        weights = load_weights(place)
        assert weights.parameters == model.count_params()
        for variable in model.weights:
            assert np.array_equal(weights[variable.path], np.float32(variable.numpy()))


@pytest.mark.parametrize("suffix", [*KERAS_FORMATS, ".ckpt"])
def test_the_step_of_an_optimizer_that_another_wraps(suffix):
    model = build(optimizer=keras.optimizers.LossScaleOptimizer(keras.optimizers.SGD()))
    model.optimizer.inner_optimizer.iterations.assign(7)
    weights = load_weights(save(model, f"m{suffix}"))
    assert (weights.step, weights.parameters) == (7, 26)


def test_the_fingerprint_is_tensorflows():
    for length in (65, 127, 128, 129, 1000):
        data = np.random.bytes(length)
        assert compute_fingerprint(data).to_bytes(8, "little") == bytes(
            tf.fingerprint([data])[0].numpy()
        )


def test_the_last_line_of_a_state_file_that_names_the_latest_stands():
    manager = tf.train.CheckpointManager(tf.train.Checkpoint(a=tf.Variable(1.0)), ".", 2)
    first, _ = manager.save(), manager.save()
    with open("checkpoint", "a") as state:
        state.write('model_checkpoint_path: "ckpt-1"\n')
    assert tf.train.latest_checkpoint(".") == first
    assert not tool("verify", ".").err
    assert tool("get", "checkpoint", "model_checkpoint_path").out == "ckpt-1\n"
    tool("set", "checkpoint", "model_checkpoint_path=ckpt-2", "-i")
    assert tf.train.latest_checkpoint(".") == manager.latest_checkpoint


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("path", ["ckpt", "{here}/ckpt", "gone", "{here}/gone", "/old/ckpt"])
def test_a_state_file_passes_in_silence_only_if_tensorflow_follows_it(path, encoding):
    tf.train.Checkpoint(a=tf.Variable(1.0)).write("ckpt")
    text = f'model_checkpoint_path: "{path.format(here=Path.cwd())}"\r\n'
    Path("checkpoint").write_text(text, encoding)
    result = tool("verify", ".", code=None)
    assert (result.code == 0 and not result.err) == (tf.train.latest_checkpoint(".") is not None)
