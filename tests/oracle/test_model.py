"""TensorFlow loads a model whose argument attributes we edited."""

import pytest
import tensorflow as tf
from harness import EXAMPLES, tool
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

FUNCTION = "__inference_score_14"
FEATURES = ["--function", FUNCTION, "--arg", "features", "-i"]


def predictions(folder):
    model = tf.saved_model.load(str(folder))
    features = tf.constant([[1.0, 1, 1], [1, 2, 3]])
    score = model.signatures["serving_default"](features=features, offset=tf.constant(0.5))
    weight = model.signatures["lookup"](ids=tf.constant([2, 0]))
    return score["score"].numpy().tolist(), weight["weight"].numpy().tolist()


@pytest.mark.parametrize(
    ("key", "option", "read", "wanted"),
    [
        ("_note", "--string=é", lambda value: value.s.decode(), "é"),
        ("_count", "--int=-3", lambda value: value.i, -3),
        ("_kind", "--dtype=bfloat16", lambda value: tf.as_dtype(value.type), tf.bfloat16),
        ("_user_specified_name", "--string=rows", lambda value: value.s, b"rows"),
        ("_output_shapes", "--shapes=-1,-1", lambda value: value.list.shape[0].dim[1].size, -1),
    ],
)
def test_an_edited_model_predicts_the_same(copy, key, option, read, wanted):
    model = copy("model")
    tool("arg-attrs", "set", model, key, option, *FEATURES)
    graph = SavedModel.FromString((model / "saved_model.pb").read_bytes()).meta_graphs[0].graph_def
    (function,) = (f for f in graph.library.function if f.signature.name == FUNCTION)
    assert read(function.arg_attr[0].attr[key]) == wanted
    assert predictions(model) == predictions(EXAMPLES / "model") == ([6.5, 14.5], [3, 1])


@pytest.mark.parametrize("option", ["--shape=", "--shapes=-2,3", "--value=list {}"])
def test_the_shapes_that_we_refuse_do_stop_the_model_loading(copy, option):
    model = copy("model")
    edit = ["arg-attrs", "set", model, "_output_shapes", option, *FEATURES]
    tool(*edit, code=2)
    tool(*edit, "--force")
    with pytest.raises((ValueError, IndexError)):
        predictions(model)
