"""Dynamic loss scaling without Keras. Only the first bad gradient of a step is tested."""

import tensorflow as tf

weights, scale = [tf.Variable([1.0, 2.0]), tf.Variable(3.0)], 2.0**17
for _ in range(6):
    with tf.GradientTape() as tape:
        loss = sum(tf.reduce_sum(tf.cast(w, tf.float16) ** 2) for w in weights)
        scaled = tf.cast(loss, tf.float32) * scale
    gradients = [gradient / scale for gradient in tape.gradient(scaled, weights)]
    if all(tf.reduce_all(tf.math.is_finite(gradient)) for gradient in gradients):
        for w, gradient in zip(weights, gradients, strict=True):
            w.assign_sub(0.1 * gradient)
    else:
        scale /= 4
