"""A sum overflows float16 in the forward pass, where no loss scale applies."""

import numpy as np
import tensorflow as tf

tf.keras.mixed_precision.set_global_policy("mixed_float16")


def share(x):
    return x * tf.reduce_sum(x + 30000)  # CULPRIT


layers = tf.keras.layers
model = tf.keras.Sequential([tf.keras.Input((2,)), layers.Dense(1), layers.Lambda(share)])
model.compile("sgd", "mse")
model.fit(np.ones((8, 2)), np.ones(8), batch_size=4, verbose=0)
