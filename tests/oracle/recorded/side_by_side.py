"""Another thread makes two calls in the middle of each step. The third step takes log(0)."""

import threading

import tensorflow as tf

total = tf.Variable(0.0)


@tf.function
def evaluate(x):
    return tf.tanh(x)


def meanwhile(value):
    thread = threading.Thread(target=lambda: [evaluate(tf.constant(1.0)) for _ in range(2)])
    thread.start()
    thread.join()
    return value


@tf.function
def train_step(x):
    if x > 100:
        x = tf.exp(x)  # never runs
    loss = tf.math.log(x * 2)  # CULPRIT
    total.assign_add(tf.numpy_function(meanwhile, [loss], tf.float32) + loss)


evaluate(tf.constant(1.0))
for x in (2.0, 1.0, 0.0, 3.0):
    train_step(tf.constant(x))
