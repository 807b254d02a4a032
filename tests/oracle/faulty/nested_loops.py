"""A branch inside two loops of uneven length divides by zero once."""

import tensorflow as tf


@tf.function
def run(limit):
    total = tf.constant(0.0)
    for i in tf.range(limit):
        for j in tf.range(i + 1):
            gap = tf.cast(i + j, tf.float32) - 5.0
            if j > 1:  # noqa: SIM108
                step = 1.0 / gap  # CULPRIT
            else:
                step = tf.exp(tf.math.log(gap * 0.0))
            total = total + step
    return total


for limit in (2, 3, 5):
    print(run(tf.constant(limit)))
