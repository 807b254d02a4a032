"""Checkpoints, Examples, event files and models that TensorFlow writes, and what it reads there."""

import gzip
import math
import shutil
import zlib
from pathlib import Path
from tempfile import mkdtemp

import numpy as np
import pytest
import tensorflow as tf
from harness import EXAMPLES, tool
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from tensorflow.python.ops import summary_ops_v2

v1 = tf.compat.v1
NUMERIC = [
    *("float16", "bfloat16", "float32", "float64", "complex64", "complex128", "bool"),
    *("int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
]


@st.composite
def tensors(draw):
    shape = draw(arrays.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=4))
    dtype = draw(st.sampled_from([*NUMERIC, "string"]))
    count = math.prod(shape)
    if dtype == "string":
        texts = st.binary(max_size=5) | st.integers(120, 20000).map(bytes)
        return tf.constant(draw(st.lists(texts, min_size=count, max_size=count)), tf.string, shape)
    if dtype == "bool":
        return tf.constant(draw(arrays.arrays(bool, shape)))
    wide = "float32" if dtype == "bfloat16" else dtype
    return tf.cast(draw(arrays.arrays(wide, shape)), dtype)


NAMES = st.text("abc/é_.", min_size=1, max_size=12)
VARIABLES = st.dictionaries(NAMES, tensors(), min_size=1, max_size=6)


def save(variables, shards=1):
    """Write the tensors over some shards, and give the prefix."""
    prefix, names = f"{mkdtemp(dir='.')}/ckpt", list(variables)
    parts = {f"{prefix}_{n}": names[n::shards] for n in range(min(shards, len(names)))}
    for part, own in parts.items():
        values = [variables[name] for name in own]
        tf.raw_ops.SaveV2(
            prefix=part, tensor_names=own, shape_and_slices=[""] * len(own), tensors=values
        )
    tf.raw_ops.MergeV2Checkpoints(
        checkpoint_prefixes=list(parts), destination_prefix=prefix, delete_old_dirs=False
    )
    return prefix


def is_finite(tensor):
    if not (tensor.dtype.is_floating or tensor.dtype.is_complex):
        return True
    return np.isfinite(tensor.numpy().astype(complex)).all()


def restores(prefix, name, dtype):
    try:
        tf.raw_ops.RestoreV2(
            prefix=prefix, tensor_names=[name], shape_and_slices=[""], dtypes=[dtype]
        )
    except tf.errors.OpError:
        return False
    return True


@given(VARIABLES, st.integers(1, 3))
def test_random_variables_read_as_tensorflow_reads_them(variables, shards):
    prefix = save(variables, shards)
    reader = tf.train.load_checkpoint(prefix)
    shapes, dtypes = reader.get_variable_to_shape_map(), reader.get_variable_to_dtype_map()
    listed = tool("show", prefix, "--summary", "--json").json["variables"]
    assert {row["name"]: (row["dtype"], row["shape"]) for row in listed} == {
        name: (dtypes[name].name, shapes[name]) for name in shapes
    }
    bad = {name for name, tensor in variables.items() if not is_finite(tensor)}
    (row,) = tool("verify", prefix, "--finite", "--json", code=int(bool(bad))).json
    assert (row["damage"], {found["name"] for found in row["not_finite"]}) == ([], bad)
    tool("diff", prefix, save(variables))


@given(VARIABLES, st.integers(0, 10**6))
def test_a_flipped_bit_loses_the_variables_that_tensorflow_loses(variables, place):
    prefix = save(variables)
    shard = Path(f"{prefix}.data-00000-of-00001")
    data = bytearray(shard.read_bytes())
    if data:
        data[place % len(data)] ^= 1
    shard.write_bytes(data)
    lost = [name for name in variables if not restores(prefix, name, variables[name].dtype)]
    (row,) = tool("verify", prefix, "--json", code=int(bool(lost))).json
    assert [damage["fault"].split("'")[1] for damage in row["damage"]] == lost


@given(VARIABLES, VARIABLES)
def test_diff_names_the_variables_whose_bits_differ(old, changes):
    def bits(tensor):
        return None if tensor is None else tf.io.serialize_tensor(tensor).numpy()

    new = old | changes | {name: tf.reverse(t, [0]) for name, t in old.items() if t.shape.rank}
    differing = [name for name in sorted(new) if bits(old.get(name)) != bits(new[name])]
    rows = tool("diff", save(old), save(new), "--json", code=int(bool(differing))).json
    assert [row["path"][len("variables[") : -1].strip('"') for row in rows] == differing


def save_partitioned(values, parts, axis):
    with tf.Graph().as_default(), v1.Session() as session:
        partitioner = v1.fixed_size_partitioner(parts, axis) if parts > 1 else None

        def initial(shape, dtype=None, partition_info=None):
            start = partition_info.var_offset if partition_info else [0] * len(shape)
            return tf.slice(values, start, shape)

        dtype = tf.constant(values).dtype
        v1.get_variable("table", values.shape, dtype, initial, None, False, partitioner=partitioner)
        session.run(v1.global_variables_initializer())
        return v1.train.Saver().save(session, f"{mkdtemp(dir='.')}/ckpt")


@pytest.mark.parametrize("as_text", [False, True])
def test_partitioned_variables_compare_by_their_values(as_text):
    values = np.arange(27000.0).reshape(9000, 3)
    changed = values.copy()
    changed[8500, 2] = -1
    if as_text:
        values, changed = values.astype("S"), changed.astype("S")
    whole, by_rows, by_columns = (
        save_partitioned(values, *how) for how in [(1, 0), (70, 0), (3, 1)]
    )
    tool("verify", whole, by_rows, by_columns)
    tool("diff", whole, by_rows)
    tool("diff", by_columns, by_rows)
    assert "[8500,2] = " in tool("diff", whole, save_partitioned(changed, 3, 1), code=1).out
    assert len(tool("diff", by_rows, save_partitioned(changed, 70, 0), code=1).rows) == 1


def test_an_iterator_is_stored_as_variants():
    iterator = iter(tf.data.Dataset.range(500).shuffle(300))
    next(iterator)
    prefix = tf.train.Checkpoint(iterator=iterator).write("ckpt")
    assert "variant" in tool("show", prefix).out
    tool("verify", prefix, "--finite")
    shard = Path(f"{prefix}.data-00000-of-00001")
    data = bytearray(shard.read_bytes())
    data[len(data) // 3] ^= 1
    shard.write_bytes(data)
    assert "iterator" in tool("verify", prefix, code=1).out


def test_an_index_of_many_blocks():
    variables = {f"{n:05}" * 20: tf.constant(n) for n in range(6000)}
    prefix = save(variables)
    assert Path(f"{prefix}.index").stat().st_size > 2 * 256 * 1024
    assert [row[0] for row in tool("show", prefix).rows] == list(variables)


@pytest.mark.parametrize("compression", ["", "GZIP", "ZLIB"])
def test_examples_sum_up_as_tensorflow_parses_them(compression):
    random = np.random.default_rng(0)
    with tf.io.TFRecordWriter("part-0", compression) as writer:
        for n in range(3000):
            values = random.normal(size=random.integers(1, 9))
            values[-1] = {2100: np.inf, 2500: np.nan}.get(n, 0)
            feature = {"x": {"float_list": {"value": values}}} if n % 7 else {}
            feature["id"] = {"int64_list": {"value": [n]}}
            writer.write(tf.train.Example(features={"feature": feature}).SerializeToString())
    records = next(iter(tf.data.TFRecordDataset("part-0", compression).batch(5000)))
    rows = tf.io.parse_example(records, {"x": tf.io.RaggedFeature(tf.float32)})["x"].to_list()
    lengths = [len(row) for row in rows if row]
    summary = tool("show", "part-0", "--summary", "--json").json
    _, x = summary["features"]
    assert (summary["records"], x["records"]) == (len(rows), len(lengths))
    assert (x["min_length"], x["max_length"]) == (min(lengths), max(lengths))
    first = next(n for n, row in enumerate(rows) if not np.isfinite(row).all())
    (row,) = tool("verify", "part-0", "--finite", "--json", code=1).json
    assert row["not_finite"] == [{"name": "x", "at": first}]


def test_scalars_of_any_dtype_are_those_that_tensorflow_reads():
    metadata = v1.SummaryMetadata(plugin_data={"plugin_name": "scalars"})
    writer = tf.summary.create_file_writer("logs")
    with writer.as_default():
        for step in range(9):
            for dtype in ("float16", "bfloat16", "float32", "float64", "int32", "int64"):
                summary_ops_v2.write(dtype, tf.cast(step * (5.3 - step), dtype), step, metadata)
    writer.close()
    (file,) = Path("logs").iterdir()
    theirs = {}
    for event in v1.train.summary_iterator(str(file)):
        for value in event.summary.value:
            theirs.setdefault(value.tag, []).append(float(tf.make_ndarray(value.tensor)))
    ours = tool("show", file, "--summary", "--json").json["scalars"]
    assert {row["tag"]: (row["count"], row["last"], row["min"], row["max"]) for row in ours} == {
        tag: (len(values), values[-1], min(values), max(values)) for tag, values in theirs.items()
    }


@tf.custom_gradient
def clipped(x):
    return tf.identity(x), lambda upstream: tf.clip_by_value(upstream, -1, 1)


def export(folder, units=3, activation=tf.tanh):
    """A model with loops, branches, gradients, a table, an asset and composite tensors."""
    Path("words.txt").write_text("a\nb\n")
    root = tf.Module()
    root.kernel = tf.Variable(tf.ones([units, units]))
    initializer = tf.lookup.TextFileInitializer("words.txt", tf.string, -2, tf.int64, -1)
    root.table = tf.lookup.StaticHashTable(initializer, -1)
    root.seen = tf.lookup.experimental.MutableHashTable(tf.string, tf.int64, 0)
    inner = tf.function(lambda x: clipped(activation(x @ root.kernel)))

    @tf.function(input_signature=[tf.TensorSpec([None, units])])
    def train(x):
        with tf.GradientTape() as tape:
            for _ in tf.range(3):
                x = inner(x) if tf.reduce_sum(x) > 0 else -x
        return tape.gradient(x, root.kernel)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def encode(text):
        ids = tf.ragged.map_flat_values(root.table.lookup, tf.strings.split(text))
        return {"ids": ids, "seen": tf.sparse.from_dense(root.seen.lookup(text))}

    root.train, root.encode = train, encode
    tf.saved_model.save(root, folder, {"train": train, "encode": encode})
    return Path(folder)


def test_two_exports_differ_only_in_their_numbering():
    first, second = export("1"), export("2")
    tool("verify", first, second, "--finite")
    assert tool("diff", first, second, "--ignore-numbering").out == ""
    assert "only in the numbering" in tool("diff", first, second, code=1).err
    rows = tool("diff", first, export("3", activation=tf.sin), "--ignore-numbering", code=1)
    assert "Sin" in rows.out


def test_composite_outputs_have_tensorflows_types():
    signature = tool("show", export("m"), "--summary", "--json").json["signatures"]["encode"]
    theirs = tf.saved_model.load("m").signatures["encode"](tf.constant(["a b"]))
    layouts = {tf.RaggedTensor: "ragged", tf.SparseTensor: "sparse"}
    assert {
        key: (ours["layout"], ours["dtype"], len(ours["shape"]))
        for key, ours in signature["outputs"].items()
    } == {key: (layouts[type(t)], t.dtype.name, t.shape.rank) for key, t in theirs.items()}


def take_variables_of(other, model):
    shutil.copytree(other / "variables", model / "variables", dirs_exist_ok=True)


def bare_module(folder):
    root = tf.Module()
    root.other = tf.Variable(1.0)
    tf.saved_model.save(root, folder)
    return Path(folder)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda model: shutil.rmtree(model / "assets"), "assets/words.txt"),
        (lambda model: shutil.rmtree(model / "variables"), "variables are missing"),
        (lambda model: take_variables_of(export("wide", 4), model), "[4,4], not float32[3,3]"),
        (lambda model: take_variables_of(bare_module("bare"), model), "lacks a variable"),
    ],
)
def test_a_model_that_we_call_damaged_does_not_serve(spoil, cause):
    model = export("m")
    spoil(model)
    assert cause in tool("verify", model, code=1).out
    with pytest.raises((OSError, ValueError, AssertionError, IndexError, tf.errors.OpError)):
        tf.saved_model.load("m").train(tf.ones([1, 3]))


@pytest.mark.parametrize("lost", [300, 1000, 1500, 4000, 9000])
def test_a_repaired_model_that_has_lost_functions_or_objects_does_not_serve(copy, lost):
    file = copy("job/serving/1") / "saved_model.pb"
    file.write_bytes(file.read_bytes()[:-lost])
    tool("repair", file, "-i")
    tool("verify", "1", code=1)
    with pytest.raises((LookupError, AttributeError, ValueError, TypeError, tf.errors.OpError)):
        tf.saved_model.load("1").signatures["serve"](features=tf.ones([1, 4]))


@pytest.mark.parametrize("compression", ["GZIP", "ZLIB"])
def test_joined_files_are_ok_exactly_if_tensorflow_reads_all_records(compression):
    pack = gzip.compress if compression == "GZIP" else zlib.compress
    parts = {"R": pack((EXAMPLES / "job/data/train.tfrecord").read_bytes()), "E": pack(b"")}
    for layout in ("R", "RR", "RE", "ER", "RER", "R0", "R0R", "RE0", "RRE"):
        Path(layout).write_bytes(b"".join(parts.get(letter, bytes(20)) for letter in layout))
        try:
            count = sum(1 for _ in tf.data.TFRecordDataset(layout, compression))
        except tf.errors.DataLossError:
            count = None
        is_ok = tool("verify", layout, code=None).code == 0
        assert is_ok == (count == 40 * layout.count("R")), layout
