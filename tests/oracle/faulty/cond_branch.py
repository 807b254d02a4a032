"""Only one branch of a tf.cond is faulty, and it is taken in the third call."""

import tensorflow as tf

state = tf.Variable([1.0, 1.0])


@tf.function
def update(x, flag):
    def usual():
        return x * 2.0, x + 1.0

    def rare():
        return x + 2.0, tf.math.acos(x * 3.0)  # CULPRIT

    first, second = tf.cond(flag > 1, rare, usual)
    state.assign(first * second)


for flag in range(4):
    update(tf.constant([0.5, 0.9]), tf.constant(flag))
