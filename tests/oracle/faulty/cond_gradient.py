"""The gradient of a square root inside a branch is infinite."""

import tensorflow as tf

x = tf.Variable([0.0, 1.0])


@tf.function
def step(flag):
    with tf.GradientTape() as tape:
        value = x * 1.0
        if flag:
            value = tf.sqrt(value)  # CULPRIT
        loss = tf.reduce_sum(value)
    x.assign_sub(0.0 * tape.gradient(loss, x))


for flag in (False, True):
    step(tf.constant(flag))
