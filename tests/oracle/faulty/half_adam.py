"""Weights of float16, in which Adam's epsilon is zero."""

import numpy as np
import tensorflow as tf

model = tf.keras.Sequential([tf.keras.Input((2,)), tf.keras.layers.Dense(1, dtype="float16")])
model.compile(tf.keras.optimizers.Adam(epsilon=1e-8), "mse")
model.fit(np.zeros((4, 2)), np.ones(4), verbose=0)  # CULPRIT
