"""A label needs five frames and has four. It is of integers, so it cannot have been infinite."""

import tensorflow as tf

logits = tf.Variable(tf.ones([4, 1, 5]))


@tf.function
def loss(label):
    return tf.compat.v1.nn.ctc_loss(tf.sparse.from_dense(label), logits, [4])  # CULPRIT


loss(tf.constant([[1, 1, 1]]))
