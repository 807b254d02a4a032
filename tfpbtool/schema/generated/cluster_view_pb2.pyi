from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class TaskEntry(_message.Message):
    __slots__ = ("key", "value")
    KEY_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    key: int
    value: str
    def __init__(self, key: _Optional[int] = ..., value: _Optional[str] = ...) -> None: ...

class JobView(_message.Message):
    __slots__ = ("name", "tasks")
    NAME_FIELD_NUMBER: _ClassVar[int]
    TASKS_FIELD_NUMBER: _ClassVar[int]
    name: str
    tasks: _containers.RepeatedCompositeFieldContainer[TaskEntry]
    def __init__(self, name: _Optional[str] = ..., tasks: _Optional[_Iterable[_Union[TaskEntry, _Mapping]]] = ...) -> None: ...

class ClusterView(_message.Message):
    __slots__ = ("job",)
    JOB_FIELD_NUMBER: _ClassVar[int]
    job: _containers.RepeatedCompositeFieldContainer[JobView]
    def __init__(self, job: _Optional[_Iterable[_Union[JobView, _Mapping]]] = ...) -> None: ...

class ServerView(_message.Message):
    __slots__ = ("cluster",)
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    cluster: ClusterView
    def __init__(self, cluster: _Optional[_Union[ClusterView, _Mapping]] = ...) -> None: ...

class ConfigView(_message.Message):
    __slots__ = ("cluster_def",)
    CLUSTER_DEF_FIELD_NUMBER: _ClassVar[int]
    cluster_def: ClusterView
    def __init__(self, cluster_def: _Optional[_Union[ClusterView, _Mapping]] = ...) -> None: ...
