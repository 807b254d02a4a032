"""tf.where hides a forward infinity, which still ruins the gradient."""

import tensorflow as tf

x = tf.Variable([0.0, 2.0])


@tf.function
def step():
    with tf.GradientTape() as tape:
        logs = tf.math.log(x)  # CULPRIT
        loss = tf.reduce_sum(tf.where(x > 0.0, logs, 0.0))
    x.assign_sub(0.1 * tape.gradient(loss, x))


step()
