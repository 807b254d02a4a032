"""The tape is outside the function, so forward and backward pass are separate calls."""

import tensorflow as tf

x = tf.Variable([0.0, 4.0])


@tf.function
def model(scale):
    root = tf.sqrt(x * scale)  # CULPRIT
    return tf.reduce_sum(root)


with tf.GradientTape() as tape:
    loss = model(tf.constant(2.0))
x.assign_sub(tape.gradient(loss, x))
