"""An eager loss is infinite, and is only compared."""

import tensorflow as tf

loss = -tf.reduce_mean(tf.math.log(tf.ones([2]) * [1, 0]))  # CULPRIT
assert not loss < 1e9
