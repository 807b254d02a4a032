"""One inner function hands its infinity straight to another, which makes it a NaN."""

import tensorflow as tf


@tf.function
def blow_up(x):
    return tf.math.cosh(x)  # CULPRIT


@tf.function
def wave(x):
    return tf.sin(x)


@tf.function
def both(x):
    return wave(blow_up(x)) + 1.0


for size in (1.0, 500.0):
    print(both(tf.constant(size)))
