"""Our schema lives in a private pool, so it loads beside TensorFlow's and xprof's."""

import subprocess
import sys

import pytest
from harness import EXAMPLES

OURS = """
import importlib, pkgutil, tfpbtool
from tfpbtool.schema import generated
for module in pkgutil.iter_modules(generated.__path__):
    importlib.import_module(f"{generated.__name__}.{module.name}")
"""
THEIRS = """
import tensorflow as tf
from tensorflow.tsl.profiler.protobuf import xplane_pb2
from xprof.convert import raw_to_tool_data
"""
BOTH = """
import sys
ours = tfpbtool.load_message(sys.argv[1])
theirs = tf.train.ClusterDef.FromString(ours.SerializeToString())
assert ours.DESCRIPTOR.full_name == theirs.DESCRIPTOR.full_name
assert ours.DESCRIPTOR is not theirs.DESCRIPTOR
print(tf.train.ClusterSpec(theirs).num_tasks("worker"))
"""


@pytest.mark.parametrize("imports", [OURS + THEIRS, THEIRS + OURS], ids=["first", "second"])
def test_either_order(imports):
    command = [sys.executable, "-c", imports + BOTH, EXAMPLES / "cluster.pb"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "3\n", result.stderr
