"""Profile TensorFlow loops, each with one planted reason to be slow: with_tensorflow.py FOLDER"""

import contextlib
import sys
import time

import keras
import recipes
import tensorflow as tf

small, large = tf.ones([16, 16]), tf.ones([700, 700])


@tf.function
def project(rows, factor=1.0):
    with tf.name_scope("tower"):
        return tf.reduce_sum(tf.tanh(rows @ rows)) * factor


def decode(rows):
    time.sleep(0.03)
    return rows


def fetch_rows():
    with tf.profiler.experimental.Trace("fetch_rows"):
        time.sleep(0.03)
    return small


def slow_rows():
    rows = tf.data.Dataset.from_tensors(small).repeat()
    decoded = rows.map(lambda each: tf.py_function(decode, [each], tf.float32))
    return decoded.map(lambda each: tf.ensure_shape(each, [16, 16]))


batches = iter(slow_rows())


def heavy(number):
    project(large).numpy()


def eager(number):
    (large @ large).numpy()


def pipeline(number):
    project(next(batches)).numpy()


def loader(number):
    project(fetch_rows()).numpy()


def retraced(number):
    project(small, float(number)).numpy()


def unnamed(number):
    time.sleep(0.03)
    project(small).numpy()


@tf.function
def with_callback(rows):
    return tf.py_function(decode, [rows], tf.float32) @ rows


def callback(number):
    with_callback(small).numpy()


def profiling(name):
    return tf.profiler.experimental.Profile(f"{sys.argv[1]}/{name}")


def no_marker(name, **stats):
    return contextlib.nullcontext()


def record(name, step, marker=tf.profiler.experimental.Trace):
    step(0)
    with profiling(name):
        for number in range(10, 16):
            with marker("round", step_num=number, _r=1):
                step(number)


for case in (heavy, eager, pipeline, loader, unnamed, retraced, callback):
    record(case.__name__, case)
for case in (heavy, pipeline, loader):
    record(f"{case.__name__}_unmarked", case, no_marker)


class Uploader(keras.callbacks.Callback):
    def on_train_batch_end(self, batch, logs=None):
        time.sleep(0.05)


def fit(name, rows, callbacks):
    model = keras.Sequential([keras.Input([16]), keras.layers.Dense(16)])
    model.compile("sgd", "mse", jit_compile=False)
    pairs = rows.map(lambda each: (each, each)).take(6)
    model.fit(pairs, verbose=0, shuffle=False)
    with profiling(name):
        model.fit(pairs, verbose=0, shuffle=False, callbacks=callbacks)


fit("keras_pipeline", slow_rows(), [])
fit("keras_callback", tf.data.Dataset.from_tensors(small).repeat(), [Uploader()])


def make_pairs(count, pause):
    def generate():
        for _ in range(count):
            time.sleep(pause)
            yield small, small

    return tf.data.Dataset.from_generator(generate, output_signature=(tf.TensorSpec([16, 16]),) * 2)


def make_model():
    model = keras.Sequential([keras.Input([16]), keras.layers.Dense(16)])
    model.compile("sgd", "mse", jit_compile=False)
    return model


def fit_and_validate(name, training_pause, validation_pause):
    """From the cold start, and without markers."""
    model, validation = make_model(), make_pairs(6, validation_pause)
    with profiling(name):
        pairs = make_pairs(5, training_pause)
        model.fit(pairs, epochs=2, validation_data=validation, verbose=0, shuffle=False)


fit_and_validate("validates", 0.06, 0.02)
fit_and_validate("validates_slowly", 0.06, 0.2)
fit_and_validate("trains_slowly", 0.2, 0.02)

pairs = make_pairs(25, 0.03)
recipes.run("Keras", tf=tf, model=make_model(), dataset=pairs)
recipes.run("A custom loop", tf=tf, train_step=lambda pair: project(pair[0]), dataset=pairs)
