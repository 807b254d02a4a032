"""NaN that a comparison masks, or that tf.where replaces, and a sample from log(0)."""

import tensorflow as tf


def mean_ratio(part, whole):
    ratio = part / whole
    valid = tf.boolean_mask(ratio, ratio > 0)
    return tf.reduce_mean(valid) + tf.reduce_mean(tf.where(tf.math.is_nan(ratio), 1.0, ratio))


def act(chances):
    return tf.random.categorical(tf.math.log(chances), 1), tf.argmax(tf.math.log(chances), 1)


@tf.function
def to_labels(y):
    return tf.where(tf.math.is_nan(y / y), 0, tf.cast(y / y, tf.int32))


to_labels(tf.constant([1.0, 0.0]))
for wrap in (tf.function, lambda function: function):
    wrap(mean_ratio)(tf.constant([1.0, 0.0]), tf.constant([2.0, 0.0]))
    wrap(act)(tf.constant([[0.5, 0.0, 0.5]]))
