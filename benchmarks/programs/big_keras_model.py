"""Save a Keras model of 1 GB, half of it in one weight: big_keras_model.py FOLDER"""

import os
import sys

import keras
from keras import layers

blocks = (layers.Dense(1024) for _ in range(120))
model = keras.Sequential([keras.Input((8,)), layers.Embedding(500_000, 256), *blocks])
os.mkdir(sys.argv[1])
model.save(f"{sys.argv[1]}/model.keras")
