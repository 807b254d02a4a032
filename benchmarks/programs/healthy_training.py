"""Train without a fault: healthy_training.py (small | wide | eager) FILE

FILE gets the CPU seconds of the median step.
"""

import sys
import time
from pathlib import Path

import numpy as np
import tensorflow as tf

SHAPES = {"small": (32, 32, 2000), "wide": (1024, 512, 30), "eager": (32, 32, 60)}

shape = sys.argv[1]
width, batch, steps = SHAPES[shape]
tf.keras.utils.set_random_seed(0)
layers = tf.keras.layers
mask = np.where(np.arange(width) % 2, 0, -np.inf).astype("float32")
model = tf.keras.Sequential(
    [
        tf.keras.Input((width,)),
        *(layers.Dense(width, activation="relu") for _ in range(3)),
        # So that each step has bad values, which the watch must follow to their harmless end.
        layers.Lambda(lambda scores: tf.nn.softmax(scores + mask)),
        layers.Dense(1),
    ]
)
model.compile("adam", "mse", run_eagerly=shape == "eager")
examples = tf.data.Dataset.from_tensors((tf.random.normal([batch, width]), tf.ones([batch, 1])))
ends = []
clock = tf.keras.callbacks.LambdaCallback(
    on_train_batch_end=lambda batch, logs=None: ends.append(time.process_time())
)
model.fit(examples.repeat(steps), shuffle=False, verbose=0, callbacks=[clock])
Path(sys.argv[2]).write_text(str(np.median(np.diff(ends))))
