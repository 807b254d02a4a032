"""TF_CONFIG and the dict of jobs as encodings of a ClusterDef, or with the task, a ServerDef."""

import json
from typing import TYPE_CHECKING

from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.encodings import Codec, Written
from tfpbtool.encoding.json.literal import BadSyntax, Json
from tfpbtool.encoding.text import spans
from tfpbtool.errors import plural
from tfpbtool.kinds.cluster.cluster import cluster_of
from tfpbtool.kinds.cluster.forms import shapes
from tfpbtool.kinds.cluster.forms.literal import WrappedLiteral, read_literal
from tfpbtool.schema.pool import Descriptor

if TYPE_CHECKING:
    from tfpbtool.encoding.delta import Pairing


class LiteralCodec(Codec):
    """Reads either shape. It remembers the first literal that it read, which is its document's."""

    def __init__(self, known: tuple[bytes, WrappedLiteral] | None = None) -> None:
        self._known = known

    def literal(self, data: bytes) -> WrappedLiteral:
        if self._known and self._known[0] == data:
            return self._known[1]
        found = read_literal(charset.decode(data))
        self._known = self._known or (data, found)
        return found

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        found = self.literal(data)
        if not isinstance(found.value, dict):
            raise BadSyntax(found.text, 0, "a cluster is an object, and this is another value")
        return shapes.message_of(found.value, descriptor)

    def splice(self, data: bytes, old: Message, new: Message, pairing: "Pairing") -> bytes:
        if old == new:
            return data
        found = self.literal(data)
        jobs = shapes.jobs_in(found.value)
        # A renamed job is written as it was under its old name.
        pairs = zip(cluster_of(old).job, cluster_of(new).job, strict=False)
        like = {after.name: jobs[before.name] for before, after in pairs} | jobs
        value = shapes.job_dict(cluster_of(new), like)
        if shapes.is_tf_config(found.value):
            value = shapes.with_task_of(new, old, {**found.value, "cluster": value})
        return charset.encode_like(data, found.with_value(value))

    def extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        return shapes.extra_keys(self.literal(data).value, descriptor) + self.plain(data).losses

    def plain(self, data: bytes) -> Written:
        found = self.literal(data)
        if found.is_plain_json:
            return Written(found.text.encode(), [])  # TensorFlow takes no BOM and no UTF-16
        notes = spans.comments(found.text)
        return Written(_json_line(found.value), [plural(len(notes), "comment")] if notes else [])


class DefinitionCodec(Codec):
    """A codec of one `value` in a larger file. `embedded` has it, and is loaded only for such."""

    value: Json


class JobDictCodec(LiteralCodec):
    def render(self, message: Message) -> bytes:
        return _json_line(shapes.job_dict(cluster_of(message)))


class TfConfigCodec(LiteralCodec):
    def render(self, message: Message) -> bytes:
        config = {"cluster": shapes.job_dict(cluster_of(message))}
        return _json_line(shapes.with_task_of(message, type(message)(), config))

    def other_values(self, data: bytes) -> dict[str, str]:
        return shapes.other_values(self.literal(data).value)


def _json_line(value: Json) -> bytes:
    return (json.dumps(value, ensure_ascii=False) + "\n").encode()
