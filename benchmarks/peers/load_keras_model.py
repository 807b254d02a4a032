"""Load a model with Keras: load_keras_model.py FILE"""

import sys

import keras

print(keras.saving.load_model(sys.argv[1]).count_params())
