"""`scalars` gives what TensorBoard's own reader does."""

import os

import numpy as np
import pytest
import tensorflow as tf
from harness import SAMPLES
from tensorboard.backend.event_processing.plugin_event_multiplexer import EventMultiplexer
from tensorboard.util.tensor_util import make_ndarray

import tfpbtool


def read_with_tensorboard(folder):
    runs = EventMultiplexer(tensor_size_guidance={"scalars": 0}, purge_orphaned_data=False)
    runs.AddRunsFromDirectory(str(folder)).Reload()
    return sorted(
        (run, tag, event.step, event.wall_time, repr(float(make_ndarray(event.tensor_proto))))
        for run, tags in runs.PluginRunToTagToContent("scalars").items()
        for tag in tags
        for event in runs.Tensors(run, tag)
    )


def assert_same(folder):
    rows = tfpbtool.load_scalars(folder, all_attempts=True)
    ours = sorted((r["run"], r["tag"], r["step"], r["wall_time"], repr(r["value"])) for r in rows)
    assert ours == read_with_tensorboard(folder)


def test_the_sample_runs():
    assert_same(SAMPLES / "runs")


@pytest.mark.filterwarnings("ignore:.*cut off")
def test_public_runs(corpus):
    assert_same(corpus / "logs")


def test_both_of_tensorflows_writers_among_other_summaries():
    values = [0, -1.5, np.nan, np.inf, 1e-30]
    with (writer := tf.summary.create_file_writer("two")).as_default():
        for step, value in enumerate(values):
            tf.summary.scalar("a/b é", value, step << 40)
            tf.summary.scalar("count", step, step)
            tf.summary.histogram("spread", [step, 1], step)
            tf.summary.text("words", "hello", step)
    writer.close()
    with tf.Graph().as_default(), tf.compat.v1.summary.FileWriter("one") as writer:
        for step, value in enumerate(values):
            both = [{"tag": tag, "simple_value": value} for tag in "xy"]
            writer.add_summary(tf.compat.v1.Summary(value=both), step)
    assert_same(os.curdir)
