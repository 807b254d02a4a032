"""Turns recording on inside the user's program. Python imports this first, through PYTHONPATH.

It runs in the program's own Python, which may be as old as 3.6 and need not have tfpbtool. It talks
to `debug record` through small files, which ../folder.py describes.
"""

import atexit
import faulthandler
import glob
import os
import re
import select
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType, SimpleNamespace
from typing import Any

FOLDER = os.environ.get("TFPBTOOL_RECORD_FOLDER", "")
MODE = os.environ.get("TFPBTOOL_RECORD_MODE", "")
SUPERVISOR = int(os.environ.get("TFPBTOOL_RECORD_PID", "0"))
NOTES = os.path.join(FOLDER, ".recording")
STEP_ENDS = ("__inference_", "Assign", "ResourceApply")
# Keras compiles grouped and channels-first convolutions in these, as a CPU has no other kernel.
NEED_XLA = ("_conv_xla", "_run_conv", "_jit_compiled_convolution_op")
RECORDING_OPS = ("DebugIdentityV2", "DebugNumericSummaryV2")
STATELESS = {
    "StatefulPartitionedCall": "PartitionedCall",
    "If": "StatelessIf",
    "Case": "StatelessCase",
    "While": "StatelessWhile",
}


def note(name: str, text: str = "") -> None:
    draft = os.path.join(NOTES, f"draft-{os.urandom(8).hex()}")
    with suppress(OSError):  # the program may outlive the notes
        with open(draft, "w") as file:
            file.write(text)
        os.replace(draft, os.path.join(NOTES, name))


def note_start(metadata: str) -> None:
    """TensorFlow has written its one record by now, and writes no more to that file."""
    with suppress(OSError), open(os.path.join(NOTES, "start"), "rb") as start:
        record = start.read()
        with open(metadata, "ab") as file:
            file.write(record)


def is_supervisor_there() -> bool:
    with suppress(OSError):
        os.kill(SUPERVISOR, 0)
        return True
    return False


def claim_name() -> str:
    """Runs that start in the same second get the same file names, so each needs its own folder."""
    with suppress(OSError):
        os.mkdir(os.path.join(NOTES, "first"))
        return ""
    return f"process-{os.getpid()}-{os.urandom(2).hex()}"


def release_sigterm() -> None:
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        faulthandler.unregister(signal.SIGTERM)


def compile_alone(outputs: object) -> None:
    """Have XLA compile one op and its gradient, but not the ops that record them."""
    tf = sys.modules["tensorflow"]
    op, value = tf.nest.flatten(outputs)[0].op, tf.compat.v1.AttrValue
    op._set_attr("_XlaCompile", value(b=True))
    op._set_attr("_XlaSeparateCompiledGradients", value(b=True))
    op._set_attr("_XlaScope", value(s=b"convolution"))


class ProcessRecording:
    """What one process records, with a thread that keeps it flushed until the process ends."""

    def __init__(self, name: str, flushes: "list[Callable[[], None]]") -> None:
        self.name, self.flushes = name, flushes
        (self.executions,) = glob.glob(glob.escape(os.path.join(FOLDER, name, "")) + "*.execution")
        note_start(os.path.splitext(self.executions)[0] + ".metadata")
        self.is_stopping = self.is_overdue = False
        self.parked = threading.Event()
        self.is_supervised = is_supervisor_there()  # not so on another host
        self.sigterm, wake = os.pipe()
        if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
            # A handler in Python would wait for the main thread, which may never leave TensorFlow.
            faulthandler.register(signal.SIGTERM, wake, all_threads=False)
        self.flush()
        threading.Thread(target=self.keep_flushed, name="tfpbtool", daemon=True).start()

    def flush(self) -> None:
        with suppress(Exception):  # such as a full disk, which the report shows as damage
            size = os.path.getsize(self.executions)
            for flush in self.flushes:
                flush()
            note(f"flushed-{self.name}", str(size))

    def close(self, has_failed: bool = False) -> None:
        self.flush()
        note(f"closed-{self.name}", "failed" if has_failed else "")

    def keep_flushed(self) -> None:
        pause, poller = 0.25, select.poll()
        poller.register(self.sigterm, select.POLLIN)
        while not poller.poll(1000 * pause):
            is_orphan = self.is_supervised and not is_supervisor_there()
            if is_orphan or os.path.exists(os.path.join(NOTES, "stop")):
                self.park(seconds=3)
                time.sleep(2)  # so that `debug record` can end the launcher first
                os.kill(os.getpid(), signal.SIGKILL)
            started = time.monotonic()
            self.flush()
            # A flush waits for the disk, and holds up the program meanwhile.
            pause = min(max(50 * (time.monotonic() - started), 0.25), 2)
        self.park(seconds=0.5)
        release_sigterm()
        os.kill(os.getpid(), signal.SIGTERM)

    def park(self, seconds: float) -> None:
        """Halt the program between two steps, where no mask still waits to be absorbed."""
        self.is_stopping = True
        self.parked.wait(seconds)
        self.is_overdue = True  # it takes no steps, so any op with finite results will do
        self.parked.wait(0.5)
        for stream in (sys.stdout, sys.stderr):
            with suppress(Exception):
                stream.flush()
        self.close()


class Recorder:
    """Records the ops of every thread.

    One callback for all threads. With one each, every thread would number its files from 0.
    """

    def __init__(self, dumping: ModuleType) -> None:
        self.dumping, self.enable = dumping, dumping.enable_dump_debug_info
        self.lock = threading.RLock()
        self.run: ProcessRecording | None = None

    def on_op(self, op_type: str, *arguments: object, **options: object) -> object:
        run = self.run or self.begin()
        if options.get("graph") and is_only_for_saving(options.get("op_name")):
            return None
        if getattr(options.get("graph"), "name", None) in NEED_XLA and "Conv" in op_type:
            compile_alone(arguments[2])
        replaced = self.dump.callback(op_type, *arguments, **options)
        # A summary is taken in the middle of recording another op.
        if run.is_stopping and not options.get("graph") and op_type != "DebugNumericSummaryV2":
            ends_step = str(op_type).startswith(STEP_ENDS)
            if ends_step or (run.is_overdue and self.are_finite(arguments[2])):
                run.parked.set()
                threading.Event().wait()
        return replaced

    def are_finite(self, outputs: object) -> bool:
        tensors = import_module("tensorflow").nest.flatten(outputs)
        floats = (tensor.numpy() for tensor in tensors if tensor.dtype.is_floating)
        return all(import_module("numpy").isfinite(values).all() for values in floats)

    def begin(self) -> ProcessRecording:
        """At the first op, so that a process which only imports TensorFlow leaves no run."""
        with self.lock:
            if self.run is None:
                name = claim_name()
                self.open_dump(os.path.normpath(os.path.join(FOLDER, name)))
                writer = self.dump.get_writer()
                self.run = ProcessRecording(
                    name, [writer.FlushNonExecutionFiles, writer.FlushExecutionFiles]
                )
            return self.run

    def open_dump(self, folder: str) -> None:
        if not hasattr(self, "dump"):
            try:
                self.enable(folder, MODE, -1)
            except NotImplementedError:  # TensorFlow 2.1
                note("mode")
                self.enable(folder, "FULL_TENSOR", -1)
            self.dump = vars(self.dumping._state).pop("dumping_callback")
            self.dumping.op_callbacks.remove_op_callback(self.dump.callback)
        else:  # after a fork, when TensorFlow still holds the parent's
            self.dump.__init__(folder, self.dump.tensor_debug_mode, -1, None, None)

    def flush(self) -> None:
        if self.run:
            self.run.flush()

    def close(self, status: int = 0) -> None:
        if self.run:
            self.run.close(has_failed=status != 0 or hasattr(sys, "last_value"))

    def forget_parent(self) -> None:
        self.run, self.lock = None, threading.RLock()
        release_sigterm()


def record_every_thread(recorder: Recorder) -> None:
    """Callbacks are per thread. Each op looks up that state, in threads that C++ started too."""
    on_op = recorder.on_op

    def with_callback(context: object) -> object:
        state = vars(context)["_thread_local_data"]
        if on_op not in state.op_callbacks:
            state.op_callbacks.append(on_op)
        return state

    def keep(context: object, state: object) -> None:
        vars(context)["_thread_local_data"] = state

    callbacks = recorder.dumping.op_callbacks
    callbacks.context.Context._thread_local_data = property(with_callback, keep)
    callbacks.execute.execute = callbacks.execute.execute_with_callbacks


def record_eager_copies(tf: ModuleType, dumping: ModuleType) -> None:
    """TensorFlow leaves out an eager Identity, and with it the link from a value to its copy."""
    if not hasattr(dumping, "op_callbacks_common"):  # an early TensorFlow
        return
    skipped = dumping.op_callbacks_common.OP_CALLBACK_SKIP_OPS

    class Skipped:
        def __contains__(self, op_type: bytes) -> bool:
            return op_type in skipped and not (op_type == b"Identity" and tf.executing_eagerly())

    vars(dumping)["op_callbacks_common"] = SimpleNamespace(OP_CALLBACK_SKIP_OPS=Skipped())


def flush_at_every_end(recorder: Recorder) -> None:
    exit_at_once = os._exit

    def close_and_exit(status: int) -> None:
        recorder.close(status)
        exit_at_once(status)

    atexit.register(recorder.close)
    vars(os)["_exit"] = close_and_exit  # as the children of multiprocessing end
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(before=recorder.flush, after_in_child=recorder.forget_parent)


def turn_off_xla(uncompiled: "set[str]") -> None:
    """XLA cannot compile the ops that record. `uncompiled` gets the functions that ask for it."""

    def ignore(function: object, is_wanted: bool) -> None:
        if not is_wanted:
            return
        uncompiled.add(getattr(vars(function).get("_python_function"), "__name__", "function"))
        if not os.path.exists(os.path.join(NOTES, "xla")):
            note("xla")

    function = import_module("tensorflow.python.eager.def_function").Function
    function._jit_compile = function._experimental_compile = property(lambda _: None, ignore)


def is_saving_model() -> bool:
    saving = sys.modules.get("tensorflow.python.saved_model.save_context")
    return saving is not None and saving.in_save_context()


def is_only_for_saving(op_name: object) -> bool:
    """Whether an op is of a SavedModel's own graph, or is how a TF1 Saver knows a variable."""
    if sys.modules["tensorflow"].compat.v1.executing_eagerly_outside_functions():
        return False
    return is_saving_model() or str(op_name).endswith("/Read/ReadVariableOp")


def export_plainly(tf: ModuleType, uncompiled: "set[str]") -> None:
    """Keep recording out of SavedModels, frozen graphs and the like, which all start here."""
    serialize = tf.Graph._as_graph_def

    def serialize_plainly(source: Any, *arguments: object, **options: object) -> object:
        graph, version = serialize(source, *arguments, **options)
        require_no_lost_xla(graph, uncompiled)
        # In this mode, a TF1 program holds the recording op's result in place of its own op's.
        may_be_fetched = MODE == "FULL_TENSOR" and not source.building_function
        remove_recording(graph.node, {n.name: n.name for n in graph.node if may_be_fetched}, {})
        for function in graph.library.function:
            remove_recording(function.node_def, function.ret, function.control_ret)
            names = function.signature.control_output
            names[:] = [name for name in names if name in function.control_ret]
        restore_statelessness(graph)
        return graph, version

    tf.Graph._as_graph_def = serialize_plainly


# The messages below are of TensorFlow's own classes, which have no types here.
def require_no_lost_xla(graph: Any, uncompiled: "set[str]") -> None:
    """Refuse to save a model that a plain run would have saved with jit_compile=True."""
    if not is_saving_model():
        return
    traced = {re.sub(r"\W|_\d+$", "", each.signature.name) for each in graph.library.function}
    for name in uncompiled:
        if re.sub(r"\W", "", f"__inference_{name}") in traced:
            raise RuntimeError(
                f"tfpbtool: `debug record` runs {name} without XLA, so a model that holds it "
                "would not be saved as it was written. Export it from a plain run."
            )


def get_maker(tensor: str) -> str:
    return tensor.lstrip("^").partition(":")[0]


def remove_recording(nodes: Any, results: Any, side_effects: Any) -> None:
    """Take the recording ops out of one graph or function, and keep the order of all others."""
    recording = {node.name: node for node in nodes if node.op in RECORDING_OPS}
    if not recording:
        return
    for node in nodes:
        only_waits = node.op == "NoOp" and node.input
        if only_waits and all(get_maker(name) in recording for name in node.input):
            recording[node.name] = node
    for name in [name for name, node in side_effects.items() if node in recording]:
        del side_effects[name]
    others = [node for node in nodes if node.name not in recording]
    waits: dict[str, list[str]] = {}
    for node in [*recording.values(), *others]:  # each comes after those that it waits for
        data = [name for name in node.input if not name.startswith("^")]
        controls = (waits.get(name[1:], [name]) for name in node.input[len(data) :])
        waits_for = list(dict.fromkeys(name for names in controls for name in names))
        if node.name in recording:
            waits[node.name] = waits_for
        node.input[:] = data + waits_for
    read = {get_maker(name) for node in others for name in node.input}
    read.update(map(get_maker, results.values()))
    for node in reversed(list(recording.values())):
        if node.name in read:
            make_inert(node)
            read.update(map(get_maker, node.input))
    unread = recording.keys() - read
    for index in reversed(range(len(nodes))):
        if nodes[index].name in unread:
            del nodes[index]


def make_inert(node: Any) -> None:
    """Replace a recording op whose result is read, as a branch's gradient reads every result."""
    tf = sys.modules["tensorflow"]
    if node.op == "DebugIdentityV2":
        node.op, kept = "Identity", {"T": tf.compat.v1.AttrValue(type=node.attr["T"].type)}
    else:
        zeros = tf.make_tensor_proto([0.0], tf.float64)
        dtype = tf.compat.v1.AttrValue(type=zeros.dtype)
        node.op, kept = "Const", {"dtype": dtype, "value": tf.compat.v1.AttrValue(tensor=zeros)}
        del node.input[:]
    node.ClearField("attr")
    for name, value in kept.items():
        node.attr[name].CopyFrom(value)


def restore_statelessness(graph: Any) -> None:
    """Recording made every function stateful, and so every call, branch and loop."""
    registry = import_module("tensorflow.python.framework.op_def_registry")
    functions = {function.signature.name: function for function in graph.library.function}
    known: dict[str, bool] = {}

    def has_state(name: str) -> bool:
        if name not in known:
            known[name] = True  # for one that calls itself
            function = functions[name]
            states = list(map(is_stateful, function.node_def))  # of all, as that mends each
            known[name] = any(states)
            function.signature.is_stateful &= known[name]
        return known[name]

    def is_stateful(node: Any) -> bool:
        if node.op in functions:
            return has_state(node.op)
        if node.op not in STATELESS:
            return getattr(registry.get(node.op), "is_stateful", True)
        called = (each for value in node.attr.values() for each in (value.func, *value.list.func))
        names = (each.name for each in called if each.name)
        if any(
            name not in functions or has_state(name) or not functions[name].ret for name in names
        ):
            return True
        node.op = STATELESS[node.op]
        return False

    for name in functions:
        has_state(name)
    for node in graph.node:
        is_stateful(node)


def ignore_own_recording(tf: ModuleType, dumping: ModuleType) -> None:
    """The program's own call would fail, or take the dump elsewhere."""
    for module in (dumping, tf.debugging.experimental, tf.compat.v1.debugging.experimental):
        vars(module)["enable_dump_debug_info"] = lambda *_, **__: note("own-call")


def prepare(tf: ModuleType) -> None:
    note("tensorflow", getattr(tf, "__version__", ""))
    try:
        dumping = import_module("tensorflow.python.debug.lib.dumping_callback")
        recorder = Recorder(dumping)
        ignore_own_recording(tf, dumping)
        uncompiled: set[str] = set()
        turn_off_xla(uncompiled)
        export_plainly(tf, uncompiled)
        flush_at_every_end(recorder)
        record_every_thread(recorder)
        record_eager_copies(tf, dumping)
    except Exception as error:
        note("failed", f"{type(error).__name__}: {error}")


class TensorFlowFinder:
    """Waits for the program's own import, before which it may still set TensorFlow's variables."""

    is_searching = False

    def find_spec(self, name: str, *_: object, **__: object) -> "ModuleSpec | None":
        if name != "tensorflow" or self.is_searching:
            return None
        self.is_searching = True
        try:
            spec = find_spec(name)
        finally:
            self.is_searching = False
        if spec and spec.loader and spec.origin:
            execute = spec.loader.exec_module

            def execute_and_prepare(module: ModuleType) -> None:
                execute(module)
                sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not self]
                prepare(sys.modules[name])

            vars(spec.loader)["exec_module"] = execute_and_prepare
        return spec


def hand_over() -> None:
    """Leave `sys.path`, and run the sitecustomize that this one hides."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    this = sys.modules.pop(__name__)
    try:
        if find_spec(__name__):
            import_module(__name__)
    finally:
        sys.modules.setdefault(__name__, this)


if __name__ == "sitecustomize":
    if os.path.isdir(NOTES) and FOLDER:
        note("python")
        sys.meta_path.insert(0, TensorFlowFinder())
    hand_over()
