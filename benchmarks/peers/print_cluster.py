"""Print a ClusterDef with TensorFlow."""

import sys
from pathlib import Path

import tensorflow as tf

cluster = tf.train.ClusterDef.FromString(Path(sys.argv[1]).read_bytes())
print(tf.train.ClusterSpec(cluster).as_dict())
