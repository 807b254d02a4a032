"""A loop variable overflows in a later iteration, and only then becomes NaN outside."""

import tensorflow as tf

total = tf.Variable(0.0)


@tf.function
def grow(start, rounds):
    def body(i, value, other):
        shifted = value + 1.0
        bigger = tf.square(shifted)  # CULPRIT
        return i + 1, bigger, other * 0.5

    _, value, other = tf.while_loop(lambda i, *_: i < rounds, body, (0, start, start))
    total.assign_add(value - value + other)


for rounds in (2, 3, 12):
    grow(tf.constant(2.0), tf.constant(rounds))
