"""TensorFlow parses data with the spec that `dataset` prints, and fails on the odd records."""

from math import nan

import pytest
import tensorflow as tf
from harness import tool
from hypothesis import given
from hypothesis import strategies as st

Feature = tf.train.Feature
FIELDS = {"float_list": 1.5, "int64_list": 7, "bytes_list": b"a"}
FEATURES = st.just(Feature()) | st.builds(
    lambda field, length: Feature(**{field: {"value": [FIELDS[field]] * length}}),
    st.sampled_from(list(FIELDS)),
    st.integers(0, 2),
)
NAMES = st.sampled_from(["a", "b/é'"])
CONTEXTS = st.dictionaries(NAMES, FEATURES).map(
    lambda features: {"feature": {"id": Feature(int64_list={"value": [1]}), **features}}
)
EXAMPLES = st.builds(tf.train.Example, features=CONTEXTS)
LISTS = st.builds(tf.train.FeatureList, feature=st.lists(FEATURES, max_size=2))
SEQUENCES = st.builds(
    tf.train.SequenceExample,
    context=CONTEXTS,
    feature_lists=st.dictionaries(NAMES, LISTS).map(lambda lists: {"feature_list": lists}),
)


def list_refused(records, compression):
    """Write two shards. Give the odd records, and those that TensorFlow refuses under the spec."""
    files = [f"train-0000{n}-of-00002" for n in range(2)]
    for file, part in zip(files, (records[:30], records[30:]), strict=True):
        with tf.io.TFRecordWriter(file, compression) as writer:
            for record in part:
                writer.write(record.SerializeToString())
    spec = eval(tool("dataset", *files, "--spec").out, {"tf": tf})
    found = tool("dataset", *files, "--json").json["odd"]
    odd = {30 * files.index(each["file"]) + each["record"]: each["problem"] for each in found}
    refused = set()
    payloads = list(tf.data.TFRecordDataset(files, compression).batch(1000).get_single_element())
    for payload in {each.numpy() for each in payloads}:
        try:
            if "sequence_features" in spec:
                tf.io.parse_single_sequence_example(payload, **spec)
            else:
                tf.io.parse_single_example(payload, spec)
        except tf.errors.InvalidArgumentError:
            refused |= {n for n, each in enumerate(payloads) if each.numpy() == payload}
    return odd, refused


@pytest.mark.parametrize("messages", [EXAMPLES, SEQUENCES], ids=["Example", "SequenceExample"])
@given(data=st.data(), compression=st.sampled_from(["", "GZIP", "ZLIB"]))
def test_the_spec_parses_every_record_that_is_not_odd(messages, data, compression):
    usual, often, rare = (data.draw(messages) for _ in range(3))
    records = [usual] * 40 + [often] * data.draw(st.sampled_from([0, 20])) + [rare]
    odd, refused = list_refused(records, compression)
    assert refused <= odd.keys()


def test_the_spec_is_no_looser_than_the_data():
    def make(**features):
        return tf.train.Example(features={"feature": features})

    pair = Feature(float_list={"value": [1, 2]})
    others = [
        make(x=pair),
        make(x=pair, y=Feature(float_list={"value": [1]})),
        make(x=Feature(int64_list={"value": [1, 2]}), y=pair),
        make(x=pair, y=Feature(float_list={"value": [1, nan]})),
    ]
    odd, refused = list_refused([make(x=pair, y=pair)] * 50 + others, "GZIP")
    assert odd == {50: "missing", 51: "length", 52: "kind", 53: "not_finite"}
    assert refused == {50, 51, 52}
