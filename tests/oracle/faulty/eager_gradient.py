"""A gradient goes infinite with no graph at all."""

import tensorflow as tf

x = tf.Variable([0.0, 4.0])
with tf.GradientTape() as tape:
    root = tf.sqrt(x)  # CULPRIT
    loss = tf.reduce_sum(root)
x.assign_sub(tape.gradient(loss, x))
