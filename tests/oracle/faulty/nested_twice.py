"""One inner function is called twice, and the fault lies between the calls."""

import tensorflow as tf


@tf.function
def halve(x):
    return x * 0.5


@tf.function
def outer(x):
    first = halve(x)
    ratio = 1.0 / (first - 1.0)  # CULPRIT
    return halve(ratio) + first


for value in (6.0, 4.0, 2.0):
    print(outer(tf.constant([value])))
