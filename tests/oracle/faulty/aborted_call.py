"""check_numerics raises, so the call never finishes."""

import contextlib

import tensorflow as tf


@tf.function
def checked(x):
    root = tf.sqrt(x - 1.0)  # CULPRIT
    return tf.debugging.check_numerics(root, "root") > 0.0


with contextlib.suppress(tf.errors.InvalidArgumentError):
    for value in (2.0, 0.0):
        checked(tf.constant(value))
