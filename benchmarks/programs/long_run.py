"""Write a job's folder with TensorFlow: long_run.py FOLDER STEPS CHECKPOINTS

It logs five tags at each step, and its loss is NaN in the last third.
"""

import sys

import tensorflow as tf

folder, steps, saves = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
step, kernel = tf.Variable(0, dtype=tf.int64), tf.Variable(tf.random.normal([256, 256], seed=1))
state = tf.train.Checkpoint(step=step, kernel=kernel)
manager = tf.train.CheckpointManager(state, f"{folder}/checkpoints", max_to_keep=None)
writer = tf.summary.create_file_writer(f"{folder}/logs", max_queue=10_000)


@tf.function
def train(count):
    for _ in tf.range(count):
        step.assign_add(1)
        loss = tf.random.uniform([], 1, 2) / tf.sqrt(tf.cast(step, tf.float32))
        with writer.as_default(step=step):
            tf.summary.scalar("loss", tf.where(3 * step > 2 * steps, float("nan"), loss))
            for tag in ("accuracy", "grad_norm", "learning_rate", "seconds"):
                tf.summary.scalar(tag, tf.random.uniform([]))


for _ in range(saves):
    train(tf.constant(steps // saves))
    manager.save()
writer.close()
