"""Eager logits hold NaN. A slice of them is finite, but the prediction is made from all."""

import tensorflow as tf

logits = tf.sqrt(tf.ones([2]) * [1, -1])  # CULPRIT
print(logits[0], tf.argmax(logits))
