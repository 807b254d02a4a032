"""Run a program while Debugger V2 records: record.py PROGRAM DIRECTORY MODE BUFFER [ARG]..."""

import os
import runpy
import sys

import tensorflow as tf

program, directory, mode, buffer, *arguments = sys.argv[1:]
tf.debugging.experimental.enable_dump_debug_info(
    directory,
    tensor_debug_mode=mode,
    circular_buffer_size=int(buffer),
    op_regex=os.environ.get("OP_REGEX"),
)
sys.argv = [program, *arguments]
runpy.run_path(program, run_name="__main__")
tf.debugging.experimental.disable_dump_debug_info()
