"""Profile JAX loops on the CPU, each with one planted reason to be slow: with_jax.py FOLDER"""

import contextlib
import json
import sys
import time

import core
import jax
import jax.numpy as jnp
import numpy as np
import recipes


def descend(table, rows):
    def error(table):
        return jnp.mean(jnp.tanh(rows @ table) ** 2)

    return table - 0.1 * jax.grad(error)(table)


compiled = jax.jit(descend)
small, large = jnp.ones((16, 16)), jnp.ones((700, 700))
ragged = [jnp.ones((17 + n, 16)) for n in range(6)]
DOCUMENT = json.dumps(list(range(200_000)))
PIXELS = np.ones((3000, 3000), np.float32).T
corner = jax.jit(lambda pixels: pixels[:16, :16])


def parse_records():
    json.loads(DOCUMENT)
    return small


def report_metrics(number):
    if number == 13:
        time.sleep(0.5)


def heavy(number):
    compiled(large, large).block_until_ready()


def ahead(number):
    return compiled(large, large)


def loader(number):
    compiled(small, parse_records()).block_until_ready()


def stall(number):
    compiled(small, small).block_until_ready()
    report_metrics(number)


def shapes(number):
    compiled(small, ragged[number % 10]).block_until_ready()


def unjitted(number):
    table = small
    for _ in range(4):
        table = descend(table, small)
    table.block_until_ready()


def upload(number):
    corner(jax.device_put(PIXELS)).block_until_ready()


@jax.jit
def with_callback(table):
    return jax.pure_callback(np_pause, table, table) @ table


def np_pause(table):
    time.sleep(0.03)
    return table


def callback(number):
    with_callback(small).block_until_ready()


def namesake(number):
    compiled(small, core.read_rows(small)).block_until_ready()


def no_marker(name, **stats):
    return contextlib.nullcontext()


def record(name, step, numbers=range(10, 16), is_marked=True):
    marker = jax.profiler.StepTraceAnnotation if is_marked else no_marker
    jax.block_until_ready(step(0))
    with jax.profiler.trace(f"{sys.argv[1]}/{name}"):
        for number in numbers:
            with marker("round", step_num=number):
                result = step(number)
        jax.block_until_ready(result)


for case in (heavy, ahead, loader, stall, shapes, unjitted, upload, callback, namesake):
    record(case.__name__, case)
for case in (heavy, loader, unjitted):
    record(f"{case.__name__}_unmarked", case, is_marked=False)


def pause_then(result, seconds):
    time.sleep(seconds)
    return result


# From the cold start, with a load before the first step and an evaluation after the fourth.
train_step = jax.jit(lambda table: descend(table, small))
with jax.profiler.trace(f"{sys.argv[1]}/whole_job"):
    table = pause_then(small + 1, 1)
    for number in range(8):
        with jax.profiler.StepTraceAnnotation("train", step_num=number):
            train_step(core.read_rows(table)).block_until_ready()
        for batch in range(12 * (number == 3)):
            with jax.profiler.StepTraceAnnotation("eval", step_num=batch):
                compiled(small, pause_then(small, 0.05)).block_until_ready()

batches = (core.read_rows(small) for _ in range(25))
recipes.run("JAX", jax=jax, train_step=compiled, state=small, batches=batches)
