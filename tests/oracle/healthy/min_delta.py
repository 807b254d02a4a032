"""The best figure so far starts at infinity, and a new one must beat it by a margin."""

import math

import tensorflow as tf

lowest, highest, loss = tf.Variable(math.inf), tf.Variable(-math.inf), tf.square(2.0)
assert loss < lowest - 1e-4
assert loss < lowest * 0.99
assert tf.abs(lowest - loss) > 1e-4
assert loss - highest > 1e-4
assert math.inf - loss > 1e-4
assert tf.function(lambda: lowest - loss)() > 1e-4
