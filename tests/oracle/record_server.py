"""Run record.py for many programs, each in a fork of one process that has imported TensorFlow.

Each line of standard input is a request in JSON, and the answer is a line with the exit status.
The parent runs no op, since TensorFlow's threads would not survive a fork.
"""

import json
import os
import runpy
import sys
import traceback

import tensorflow as tf


def record_and_exit(arguments, op_regex):
    log = os.open(arguments[1] + ".log", os.O_WRONLY | os.O_CREAT)
    os.dup2(log, 1)
    os.dup2(log, 2)
    if op_regex:
        os.environ["OP_REGEX"] = op_regex
    sys.argv[1:] = arguments
    try:
        runpy.run_path(os.path.join(os.path.dirname(__file__), "record.py"))
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


assert tf.keras.Model  # Keras loads when it is first used
for line in sys.stdin:
    if not (child := os.fork()):
        record_and_exit(*json.loads(line))
    print(os.waitpid(child, 0)[1], flush=True)
