"""Maxima by class start at -inf, and one class never comes."""

import math

import tensorflow as tf

top, best = tf.Variable(tf.fill([4], -math.inf)), tf.Variable(math.inf)


@tf.function
def track(x, label):
    top.assign(tf.maximum(top, tf.where(tf.range(4) == label, tf.reduce_max(x), -math.inf)))
    if tf.reduce_mean(x) < best:
        best.assign(tf.reduce_mean(x))


for label in range(3):
    track(tf.random.normal([5]), tf.constant(label))
print(top.numpy(), best.numpy())
