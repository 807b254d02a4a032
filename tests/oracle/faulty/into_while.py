"""An infinity is made before a loop and carried through it, past an innocent mask."""

import tensorflow as tf


@tf.function
def smooth(x):
    mask = tf.math.log(tf.constant([1.0, 0.0]) * tf.ones_like(x))
    weights = tf.nn.softmax(mask)
    scaled = tf.math.rsqrt(x)  # CULPRIT
    for _ in tf.range(3):
        scaled = scaled * 0.5 + weights
    return tf.reduce_sum(scaled)


for first in (4.0, 1.0, 0.0):
    print(smooth(tf.constant([first, 1.0])))
