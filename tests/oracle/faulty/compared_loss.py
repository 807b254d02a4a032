"""The validation loss is NaN, and is only compared with the best so far."""

import tensorflow as tf


@tf.function
def validate(x):
    return -tf.reduce_mean(x * tf.math.log(x * 2))  # CULPRIT


best = 1e9
for _ in range(2):
    if (loss := validate(tf.constant([0.5, 0.0]))) < best:
        best = loss
