"""A batch of one has no spread. Only an accuracy leaves the function, and that looks fine."""

import tensorflow as tf

weights = tf.Variable(tf.ones([4, 3]))


@tf.function
def accuracy(x, y):
    x = (x - tf.reduce_mean(x, 0)) / tf.math.reduce_std(x, 0)  # CULPRIT
    return tf.reduce_mean(tf.cast(tf.argmax(x @ weights, 1) == y, tf.float32))


for size in (8, 8, 1):
    accuracy(tf.random.normal([size, 4]), tf.zeros([size], tf.int64))
