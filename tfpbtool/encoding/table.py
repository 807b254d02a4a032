"""The table of encodings. Each is loaded when it is first used."""

from functools import cache
from importlib import import_module

from tfpbtool.encoding.codec import Codec
from tfpbtool.encoding.records import Framing

# name: (module, codec class, its arguments). A record stream's codec is that of one record.
_CODECS = {
    "binary": ("binary", "Binary", ()),
    "text": ("text", "Text", ()),
    "json": ("proto_json", "Json", ()),
    "tfrecord": ("binary", "Binary", ()),
    "delimited": ("binary", "Binary", ()),
    "jsonl": ("proto_json", "Json", (None,)),
    "tf-config": ("cluster_json", "ClusterJson", (True,)),
    "cluster-spec": ("cluster_json", "ClusterJson", (False,)),
}
ENCODINGS = tuple(_CODECS)
STREAMS = ("tfrecord", "delimited", "jsonl")
BINARY = ("binary", "tfrecord", "delimited")
CLUSTER_FORMS = ("tf-config", "cluster-spec")

SUFFIXES = {
    **dict.fromkeys([".pb", ".bin", ".meta", ".trace"], "binary"),
    **dict.fromkeys([".pbtxt", ".txtpb", ".textproto"], "text"),
    **dict.fromkeys([".tfrecord", ".tfrecords"], "tfrecord"),
    ".json": "json",
    ".jsonl": "jsonl",
}


@cache
def codec(encoding: str) -> Codec:
    module, name, arguments = _CODECS[encoding]
    made: Codec = getattr(import_module(f"{__package__}.{module}"), name)(*arguments)
    return made


def framing(stream_encoding: str) -> Framing:
    found: Framing = import_module(f"{__package__}.{stream_encoding}").FRAMING
    return found


def by_suffix(name: str) -> str | None:
    return SUFFIXES.get("." + name.lower().removesuffix(".gz").rpartition(".")[2])
