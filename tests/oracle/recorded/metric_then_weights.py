"""A metric and a sum go bad in step 2, and hurt nothing. The weights follow seconds later."""

import itertools
import time

import tensorflow as tf

weights, total, recall = tf.Variable([0.5, -0.2]), tf.Variable(0.0), tf.keras.metrics.Mean()


@tf.function
def step(x, y):
    ratio = tf.reduce_sum(y * y) / tf.reduce_sum(y)
    total.assign_add(ratio)
    recall.update_state(ratio)
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean((tf.sqrt(x) * weights - y) ** 2)  # CULPRIT
    weights.assign_sub(0.1 * tape.gradient(loss, weights))
    return ratio


for number in itertools.count(1):
    step(tf.fill([2], -1.0 if number == 35 else 1.0), tf.fill([2], float(number % 5 != 2)))
    time.sleep(0.1)
