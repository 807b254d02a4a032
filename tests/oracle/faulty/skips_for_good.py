"""An eager loop skips each update whose gradient is bad, and from the third on, all are."""

import tensorflow as tf

w = tf.Variable(2.0)
for _ in range(8):
    with tf.GradientTape() as tape:
        loss = tf.sqrt(w * w)  # CULPRIT
    gradient = tape.gradient(loss, w)
    if tf.math.is_finite(gradient):
        w.assign_sub(tf.round(gradient))
