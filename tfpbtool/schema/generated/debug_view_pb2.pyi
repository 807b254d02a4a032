from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TraceValues(_message.Message):
    __slots__ = ("wall_time", "graph_execution_trace")
    class Tensor(_message.Message):
        __slots__ = ("dtype", "tensor_content")
        DTYPE_FIELD_NUMBER: _ClassVar[int]
        TENSOR_CONTENT_FIELD_NUMBER: _ClassVar[int]
        dtype: _containers.RepeatedScalarFieldContainer[int]
        tensor_content: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, dtype: _Optional[_Iterable[int]] = ..., tensor_content: _Optional[_Iterable[bytes]] = ...) -> None: ...
    class Trace(_message.Message):
        __slots__ = ("tensor_debug_mode", "tensor_proto")
        TENSOR_DEBUG_MODE_FIELD_NUMBER: _ClassVar[int]
        TENSOR_PROTO_FIELD_NUMBER: _ClassVar[int]
        tensor_debug_mode: _containers.RepeatedScalarFieldContainer[int]
        tensor_proto: TraceValues.Tensor
        def __init__(self, tensor_debug_mode: _Optional[_Iterable[int]] = ..., tensor_proto: _Optional[_Union[TraceValues.Tensor, _Mapping]] = ...) -> None: ...
    WALL_TIME_FIELD_NUMBER: _ClassVar[int]
    GRAPH_EXECUTION_TRACE_FIELD_NUMBER: _ClassVar[int]
    wall_time: _containers.RepeatedScalarFieldContainer[float]
    graph_execution_trace: TraceValues.Trace
    def __init__(self, wall_time: _Optional[_Iterable[float]] = ..., graph_execution_trace: _Optional[_Union[TraceValues.Trace, _Mapping]] = ...) -> None: ...

class TraceNames(_message.Message):
    __slots__ = ("graph_execution_trace",)
    class Trace(_message.Message):
        __slots__ = ("tfdbg_context_id", "op_name", "output_slot")
        TFDBG_CONTEXT_ID_FIELD_NUMBER: _ClassVar[int]
        OP_NAME_FIELD_NUMBER: _ClassVar[int]
        OUTPUT_SLOT_FIELD_NUMBER: _ClassVar[int]
        tfdbg_context_id: _containers.RepeatedScalarFieldContainer[str]
        op_name: _containers.RepeatedScalarFieldContainer[str]
        output_slot: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, tfdbg_context_id: _Optional[_Iterable[str]] = ..., op_name: _Optional[_Iterable[str]] = ..., output_slot: _Optional[_Iterable[int]] = ...) -> None: ...
    GRAPH_EXECUTION_TRACE_FIELD_NUMBER: _ClassVar[int]
    graph_execution_trace: TraceNames.Trace
    def __init__(self, graph_execution_trace: _Optional[_Union[TraceNames.Trace, _Mapping]] = ...) -> None: ...
