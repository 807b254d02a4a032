"""Under Keras's mixed_float16 policy, a layer overflows half precision."""

import numpy as np
import tensorflow as tf


class Energy(tf.keras.layers.Layer):
    def call(self, inputs):
        return tf.exp(inputs)  # CULPRIT


tf.keras.mixed_precision.set_global_policy("mixed_float16")
model = tf.keras.Sequential([tf.keras.Input([2]), Energy(), tf.keras.layers.Dense(1)])
model.compile(optimizer="sgd", loss="mae", jit_compile=False, auto_scale_loss=False)
x = np.array([[0.1, 0.2]] * 4 + [[20.0, 0.2]] * 4)
model.fit(x, np.zeros((8, 1)), batch_size=4, shuffle=False, verbose=0)
