"""The program sees that its loss is NaN, and stops before any variable is touched."""

import tensorflow as tf


@tf.function
def loss_of(x):
    return tf.reduce_sum(tf.math.asin(x))  # CULPRIT


for value in (0.5, 1.5, 0.5):
    if tf.math.is_nan(loss_of(tf.constant([value]))):
        break
