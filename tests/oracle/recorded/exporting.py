"""Saves a model with loops, branches and gradients, and tries one that asks for XLA."""

import sys

import tensorflow as tf


class Model(tf.Module):
    def __init__(self):
        self.weight = tf.Variable(2.0)

    @tf.function(input_signature=[tf.TensorSpec([None])])
    def __call__(self, x):
        for _ in tf.range(3):
            x = x * 2
        with tf.GradientTape() as tape:
            y = tf.cond(x[0] > 0, lambda: tf.sin(x * self.weight), lambda: x * self.weight)
        return tape.gradient(y, self.weight)


model = Model()
model(tf.ones([2]))
tf.saved_model.save(model, sys.argv[1])
model.compiled = tf.function(lambda x: tf.tanh(x), [tf.TensorSpec([2])], jit_compile=True)
try:
    tf.saved_model.save(model, f"{sys.argv[1]}-xla")
except RuntimeError as error:
    print(error)

with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    session.run(tf.Variable(3.0).initializer)
    tf.compat.v1.train.Saver().save(session, f"{sys.argv[1]}-v1/model")
