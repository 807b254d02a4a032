from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FeatureColumns(_message.Message):
    __slots__ = ("features", "feature_lists")
    class Entries(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: _containers.RepeatedScalarFieldContainer[bytes]
        value: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, key: _Optional[_Iterable[bytes]] = ..., value: _Optional[_Iterable[bytes]] = ...) -> None: ...
    class Map(_message.Message):
        __slots__ = ("entries",)
        ENTRIES_FIELD_NUMBER: _ClassVar[int]
        entries: FeatureColumns.Entries
        def __init__(self, entries: _Optional[_Union[FeatureColumns.Entries, _Mapping]] = ...) -> None: ...
    FEATURES_FIELD_NUMBER: _ClassVar[int]
    FEATURE_LISTS_FIELD_NUMBER: _ClassVar[int]
    features: FeatureColumns.Map
    feature_lists: FeatureColumns.Map
    def __init__(self, features: _Optional[_Union[FeatureColumns.Map, _Mapping]] = ..., feature_lists: _Optional[_Union[FeatureColumns.Map, _Mapping]] = ...) -> None: ...

class FeatureFloats(_message.Message):
    __slots__ = ("float_list",)
    class Floats(_message.Message):
        __slots__ = ("value",)
        VALUE_FIELD_NUMBER: _ClassVar[int]
        value: _containers.RepeatedScalarFieldContainer[float]
        def __init__(self, value: _Optional[_Iterable[float]] = ...) -> None: ...
    FLOAT_LIST_FIELD_NUMBER: _ClassVar[int]
    float_list: FeatureFloats.Floats
    def __init__(self, float_list: _Optional[_Union[FeatureFloats.Floats, _Mapping]] = ...) -> None: ...

class FeatureListFloats(_message.Message):
    __slots__ = ("feature",)
    FEATURE_FIELD_NUMBER: _ClassVar[int]
    feature: FeatureFloats
    def __init__(self, feature: _Optional[_Union[FeatureFloats, _Mapping]] = ...) -> None: ...

class MergedRecords(_message.Message):
    __slots__ = ("record", "padding")
    class Bytes(_message.Message):
        __slots__ = ("value",)
        VALUE_FIELD_NUMBER: _ClassVar[int]
        value: _containers.RepeatedScalarFieldContainer[bytes]
        def __init__(self, value: _Optional[_Iterable[bytes]] = ...) -> None: ...
    class Integers(_message.Message):
        __slots__ = ("value",)
        VALUE_FIELD_NUMBER: _ClassVar[int]
        value: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, value: _Optional[_Iterable[int]] = ...) -> None: ...
    class Feature(_message.Message):
        __slots__ = ("bytes_list", "float_list", "int64_list")
        BYTES_LIST_FIELD_NUMBER: _ClassVar[int]
        FLOAT_LIST_FIELD_NUMBER: _ClassVar[int]
        INT64_LIST_FIELD_NUMBER: _ClassVar[int]
        bytes_list: MergedRecords.Bytes
        float_list: FeatureFloats.Floats
        int64_list: MergedRecords.Integers
        def __init__(self, bytes_list: _Optional[_Union[MergedRecords.Bytes, _Mapping]] = ..., float_list: _Optional[_Union[FeatureFloats.Floats, _Mapping]] = ..., int64_list: _Optional[_Union[MergedRecords.Integers, _Mapping]] = ...) -> None: ...
    class FeatureEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: MergedRecords.Feature
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[MergedRecords.Feature, _Mapping]] = ...) -> None: ...
    class Features(_message.Message):
        __slots__ = ("entry",)
        ENTRY_FIELD_NUMBER: _ClassVar[int]
        entry: MergedRecords.FeatureEntry
        def __init__(self, entry: _Optional[_Union[MergedRecords.FeatureEntry, _Mapping]] = ...) -> None: ...
    class List(_message.Message):
        __slots__ = ("feature",)
        FEATURE_FIELD_NUMBER: _ClassVar[int]
        feature: MergedRecords.Feature
        def __init__(self, feature: _Optional[_Union[MergedRecords.Feature, _Mapping]] = ...) -> None: ...
    class ListEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: MergedRecords.List
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[MergedRecords.List, _Mapping]] = ...) -> None: ...
    class Lists(_message.Message):
        __slots__ = ("entry",)
        ENTRY_FIELD_NUMBER: _ClassVar[int]
        entry: MergedRecords.ListEntry
        def __init__(self, entry: _Optional[_Union[MergedRecords.ListEntry, _Mapping]] = ...) -> None: ...
    class Record(_message.Message):
        __slots__ = ("features", "feature_lists")
        FEATURES_FIELD_NUMBER: _ClassVar[int]
        FEATURE_LISTS_FIELD_NUMBER: _ClassVar[int]
        features: MergedRecords.Features
        feature_lists: MergedRecords.Lists
        def __init__(self, features: _Optional[_Union[MergedRecords.Features, _Mapping]] = ..., feature_lists: _Optional[_Union[MergedRecords.Lists, _Mapping]] = ...) -> None: ...
    RECORD_FIELD_NUMBER: _ClassVar[int]
    PADDING_FIELD_NUMBER: _ClassVar[int]
    record: MergedRecords.Record
    padding: int
    def __init__(self, record: _Optional[_Union[MergedRecords.Record, _Mapping]] = ..., padding: _Optional[int] = ...) -> None: ...

class FeatureValues(_message.Message):
    __slots__ = ("bytes_list", "float_list", "int64_list")
    class Bits(_message.Message):
        __slots__ = ("value",)
        VALUE_FIELD_NUMBER: _ClassVar[int]
        value: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, value: _Optional[_Iterable[int]] = ...) -> None: ...
    BYTES_LIST_FIELD_NUMBER: _ClassVar[int]
    FLOAT_LIST_FIELD_NUMBER: _ClassVar[int]
    INT64_LIST_FIELD_NUMBER: _ClassVar[int]
    bytes_list: MergedRecords.Bytes
    float_list: FeatureValues.Bits
    int64_list: MergedRecords.Integers
    def __init__(self, bytes_list: _Optional[_Union[MergedRecords.Bytes, _Mapping]] = ..., float_list: _Optional[_Union[FeatureValues.Bits, _Mapping]] = ..., int64_list: _Optional[_Union[MergedRecords.Integers, _Mapping]] = ...) -> None: ...
