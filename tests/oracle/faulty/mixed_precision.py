"""A value that float32 holds overflows when it is cast to float16."""

import tensorflow as tf

kernel = tf.Variable([[1.0], [1.0]])


@tf.function
def step(x):
    scaled = x * 1000.0
    half = tf.cast(scaled, tf.float16)  # CULPRIT
    out = tf.matmul(half, tf.cast(kernel, tf.float16))
    kernel.assign_sub(1e-9 * tf.cast(out, tf.float32) * kernel)


for size in (1.0, 10.0, 100.0):
    step(tf.constant([[size, 1.0]]))
