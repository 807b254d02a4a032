"""One function makes an infinity, an eager op passes it on, and another function stores it."""

import tensorflow as tf

store = tf.Variable([0.0, 0.0])


@tf.function
def make(x):
    fine = x + 1.0
    return fine, tf.math.sinh(x)  # CULPRIT


@tf.function
def keep(scale, value):
    store.assign(scale * value)


for size in (1.0, 200.0):
    fine, big = make(tf.constant([size, 1.0]))
    keep(fine, big * 2.0)
