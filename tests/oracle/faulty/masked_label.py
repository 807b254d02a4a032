"""One label is a class that the mask rules out. The loss is infinite, and its gradient is not."""

import math

import tensorflow as tf


@tf.function
def loss_of(logits, label):
    masked = tf.where([True, True, False], logits, -math.inf)  # CULPRIT
    return -tf.nn.log_softmax(masked)[label]


for label in range(3):
    print(float(loss_of(tf.ones([3]), tf.constant(label))))
