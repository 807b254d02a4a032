"""The gradient of a square root inside a loop is infinite."""

import tensorflow as tf

x = tf.Variable([0.0, 1.0])


@tf.function
def step():
    with tf.GradientTape() as tape:
        value = x * 1.0
        for _ in tf.range(2):
            value = tf.sqrt(value)  # CULPRIT
        loss = tf.reduce_sum(value)
    x.assign_sub(tape.gradient(loss, x))


step()
