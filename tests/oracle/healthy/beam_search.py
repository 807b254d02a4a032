"""Eager beam search, whose dead beams start at -inf, and a function that returns a top-k mask."""

import math

import tensorflow as tf


@tf.function
def keep_best(logits):
    return tf.where(logits < tf.math.top_k(logits, 3).values[:, -1:], -math.inf, logits)


scores = tf.constant([0.0, -math.inf, -math.inf])
for _ in range(3):
    total = scores[:, None] + tf.nn.log_softmax(keep_best(tf.random.normal([3, 6])))
    scores = tf.math.top_k(tf.reshape(total, [-1]), 3).values
print(keep_best(total) / 0.7)
