"""The forward pass is finite, but the gradient of a power at zero is not."""

import tensorflow as tf

weights = tf.Variable([1.0, 2.0])


@tf.function
def step(target):
    with tf.GradientTape() as tape:
        gap = tf.square(weights - target)
        root = tf.pow(gap, 0.25)  # CULPRIT
        loss = tf.reduce_sum(root)
    weights.assign_sub(0.0 * tape.gradient(loss, weights))


for target in (0.0, 0.5, 1.0):
    step(tf.constant(target))
