"""One inner function makes a harmless mask, and the fault is in what reads the other."""

import tensorflow as tf


@tf.function
def mask(keep):
    return tf.math.log(keep)


@tf.function
def centre(x):
    return x - tf.reduce_mean(x)


@tf.function
def attend(x):
    weights = tf.nn.softmax(x + mask(tf.constant([1.0, 1.0, 0.0])))
    spread = tf.math.reciprocal(centre(x))  # CULPRIT
    return weights * spread


for last in (9.0, 3.0):
    print(attend(tf.constant([1.0, 2.0, last])))
