"""The bad value is made inside tf.map_fn, and leaves the loop in a tensor list."""

import tensorflow as tf


def per_row(row):
    return tf.math.atanh(row)  # CULPRIT


@tf.function
def squash(rows):
    return tf.math.log(tf.reduce_sum(tf.map_fn(per_row, rows)))


for last in (0.5, 1.0):
    print(squash(tf.constant([[0.1], [last], [0.2]])))
