"""Model.fit is given a NaN. No op is at fault, and the line is that of the call."""

import numpy as np
import tensorflow as tf

x, y = np.random.rand(12, 3), np.random.rand(12, 1)
x[9, 1] = np.nan
model = tf.keras.Sequential([tf.keras.Input([3]), tf.keras.layers.Dense(1)])
model.compile(optimizer="sgd", loss="mse", jit_compile=False)
model.fit(x, y, batch_size=4, shuffle=False, verbose=0)  # CULPRIT
