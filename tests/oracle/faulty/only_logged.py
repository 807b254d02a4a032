"""A NaN goes nowhere but to the terminal."""

import tensorflow as tf


@tf.function
def log(error):
    tf.print(tf.reduce_mean(error**2) / tf.reduce_max(error))  # CULPRIT


for level in (1.0, 0.0):
    log(tf.fill([4], level))
