"""What TensorFlow, JAX and XLA call their own events. All that is known by name is here."""

import re

# What people call their loops. A word may stand anywhere in a name, but `retrieval` is no `eval`.
TRAINING = re.compile(r"^(?!.*(?i:epoch)).*(?:(?<![a-zA-Z])(?i:(pre)?train)|Train)")
VALIDATION = re.compile(
    r"(?<![a-zA-Z])(?i:eval|valid|test|predict|val(?![a-z]))|Eval|Valid|Test|Predict"
)

# The host's part
JAX_CALL = re.compile(r"^PjitFunction\((.*)\)$")
DISPATCH = re.compile(r"^(PjitFunction\(|EagerExecute$)")
STARTING_OPS = re.compile(r"^(PjitFunction\(|Eager|TFE_Py_\w*Execute)")
RUNTIME = re.compile(r"^(PjitFunction\(|Eager|TFE_)|::")
GPU_PROGRAM = re.compile(r":XLA GPU module$")
# Outside jit, JAX runs each op as a program of its name. These are the ops that are heavy enough
# to pass for a step. A jitted function of one such op looks the same, except for its name.
ONE_OP = re.compile(r"^jit_+(dot|dot_general|matmul|einsum|conv_general_dilated|gather|sort|psum)$")
COMPILING = re.compile(
    r"^(backend_compile|lower_sharding_computation|PJRT_Client_Compile|XlaCompil|HLO Transforms"
    r"|\w*(Client|Compiler|Service)::(Compile|RunHloPasses|RunBackend)"
    r"|\$\S+ backend_compile)"
)
NEXT_BATCH = re.compile(r"^IteratorGetNext\w*Op::DoCompute")
INPUT_WAIT = re.compile(r"^(IteratorGetNext\w*Op::DoCompute|MakeIterator::RootDataset)")
NEW_ITERATOR = re.compile(r"^MakeIterator::RootDataset")
RELEASING = re.compile(r"^TFE_DeleteTensorHandle$")
GRAPH_RUN = re.compile(r"^EagerLocalExecute: __inference_")
INPUT_STAGE = re.compile(r"^Iterator::")
INPUT_THREAD = re.compile(r"^tf_data_")
INPUT_CONSUMER_THREAD = re.compile(r"^tf_data_iterator_get_next")
# Anchored as a whole, since trying every alternative at every character is several times slower.
STAGING = re.compile(
    r"^(Transpose::Execute|Memcpy(H2D|D2H)|(H2D|D2H|PCIe/Memcpy) Dispatch|DevicePut"
    r"|.*BufferFromHostBuffer|.*Delinearize|.*Linearize|.*Transfer(To|From)Device)"
)
BLOCKING = re.compile(r"^(block_until_ready|np\.asarray\(jax\.Array\)|device_get)$")
THREAD_WAIT = re.compile(r"^\$(threading|queue|connection)\.py:\d+ (wait|get|join|poll|recv)$")
PROFILER = re.compile(r"^\$\S*profiler\w*\.py:\d+ (start|stop)(_trace)?$")
LOST_EVENTS = re.compile(r"(?i)\bdropped\b")  # in a warning of the profiler
PYTHON_FRAME = re.compile(r"^\$(?:.*[/\\])?([^/\\]+):(\d+) (.+)$")

# The work
TF_OP = re.compile(r"^([^\s:]+):(_?[A-Z]\w*)$")
GRADIENT_OP = re.compile(r"gradient(_tape|s(_\d+)?)/")
TF_WRAPPER = re.compile(r":(Stateful|Stateless)?(PartitionedCall|While|If|Case)$")
TF_XLA_LAUNCH = re.compile(r":(XlaLaunch|_XlaRun|_XlaCompile)$")
TF_INPUT_OP = re.compile(r": ?(\w*(Iterator|Dataset)\w*|Optional\w+)$")
EAGER_OP = re.compile(r"^EagerLocalExecute: ([A-Z]\w*)$")
HLO_END = re.compile(r"^end: ")
HLO_WRAPPER = re.compile(r"^(while|call|conditional|cond)([._]\d+)*(\.clone)*$")
PYTHON_OP = re.compile(r"(^|:)(Eager)?PyFunc(Stateless)?$|^(pure|io|debug)_callback(\.\d+)?$")
FILE_OP = re.compile(r"(^|:)(SaveV2|RestoreV2|MergeV2Checkpoints|ReadFile|WriteFile)$")
INFEED = re.compile(r"(?i)^%?infeed")
CUDA_GRAPH = re.compile(r"^command_buffer")
COLLECTIVE = re.compile(
    r"^(void )?[nr]ccl|:(Collective|Nccl|Horovod)\w+$"
    r"|^%?(ragged-)?(all-reduce|all-gather|all-to-all|reduce-scatter|collective-|async-collective)"
    r"|^%?(psum|pmax|pmin|ppermute|all_gather|all_to_all|reduce_scatter)(_invariant)?(\.\d+)?\b"
)
HOST_COPY = re.compile(
    r"(?i)^(mem)?co?py.?(H2D|D2H|HtoD|DtoH|HostToDevice|DeviceToHost)|^%?(infeed|outfeed)"
    r"|^%?copy(-start|-done)?(\.\d+)? = .*S\(5\)"  # XLA's memory space 5 is the host's
)
DEVICE_COPY = re.compile(r"(?i)^(memcpy|CopyDeviceToDevice|%?copy(-start|-done)?(\.\d+)?( =|$))")
GPU_ALLOCATOR = re.compile(r"(?i)^gpu_(?:async_)?(\d+)")
