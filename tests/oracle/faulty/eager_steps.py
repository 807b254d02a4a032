"""An eager loop with two logs in each step, of which one meets zero in step 4."""

import tensorflow as tf

scale = tf.Variable(1.0)
optimizer = tf.keras.optimizers.Adam()
for step in range(1, 7):
    with tf.GradientTape() as tape:
        prior = tf.math.log(scale + 1)
        loss = prior - tf.math.log(scale * float(step != 4))  # CULPRIT
    optimizer.apply_gradients([(tape.gradient(loss, scale), scale)])
