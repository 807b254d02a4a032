"""A custom layer under Model.fit takes the logarithm of a ReLU."""

import numpy as np
import tensorflow as tf


class LogActivation(tf.keras.layers.Layer):
    def call(self, inputs):
        return tf.math.log(inputs)  # CULPRIT


tf.keras.utils.set_random_seed(1)
layers = tf.keras.layers
model = tf.keras.Sequential(
    [tf.keras.Input([3]), layers.Dense(8, activation="relu"), LogActivation(), layers.Dense(1)]
)
model.compile(optimizer="adam", loss="mse", jit_compile=False)
model.fit(np.random.rand(8, 3), np.random.rand(8, 1), batch_size=4, verbose=0)
