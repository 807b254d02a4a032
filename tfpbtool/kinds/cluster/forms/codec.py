"""TF_CONFIG and the dict of jobs as encodings of a ClusterDef, or with the task, a ServerDef."""

import json
from typing import TYPE_CHECKING

from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.encodings import Codec, Written
from tfpbtool.encoding.json.literal import BadSyntax, Json
from tfpbtool.encoding.text import spans
from tfpbtool.errors import plural
from tfpbtool.kinds.cluster.cluster import get_cluster
from tfpbtool.kinds.cluster.forms import shapes
from tfpbtool.kinds.cluster.forms.literal import WrappedLiteral, read_literal
from tfpbtool.schema.pool import Descriptor

if TYPE_CHECKING:
    from tfpbtool.encoding.delta import Pairing


class LiteralCodec(Codec):
    """Reads either shape. It remembers the first literal that it read, which is its document's."""

    def __init__(self, known: tuple[bytes, WrappedLiteral] | None = None) -> None:
        self._known = known

    def read_literal(self, data: bytes) -> WrappedLiteral:
        if self._known and self._known[0] == data:
            return self._known[1]
        found = read_literal(charset.decode(data))
        self._known = self._known or (data, found)
        return found

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        found = self.read_literal(data)
        if not isinstance(found.value, dict):
            raise BadSyntax(found.text, 0, "a cluster is an object, and this is another value")
        return shapes.make_message(found.value, descriptor)

    def splice(self, data: bytes, old: Message, new: Message, pairing: "Pairing") -> bytes:
        if old == new:
            return data
        found = self.read_literal(data)
        jobs = shapes.get_jobs(found.value)
        # A renamed job is written as it was under its old name.
        pairs = zip(get_cluster(old).job, get_cluster(new).job, strict=False)
        like = {after.name: jobs[before.name] for before, after in pairs} | jobs
        value = shapes.make_job_dict(get_cluster(new), like)
        if shapes.is_tf_config(found.value):
            value = shapes.replace_task(new, old, {**found.value, "cluster": value})
        return charset.encode_like(data, found.replace_value(value))

    def list_extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        return (
            shapes.list_extra_keys(self.read_literal(data).value, descriptor)
            + self.make_plain(data).losses
        )

    def make_plain(self, data: bytes) -> Written:
        found = self.read_literal(data)
        if found.is_plain_json:
            return Written(found.text.encode(), [])  # TensorFlow takes no BOM and no UTF-16
        notes = spans.find_comments(found.text)
        return Written(
            _format_json_line(found.value), [plural(len(notes), "comment")] if notes else []
        )


class DefinitionCodec(Codec):
    """A codec of one `value` in a larger file. `embedded` has it, and is loaded only for such."""

    value: Json


class JobDictCodec(LiteralCodec):
    """The codec of a dict of jobs, such as `{"worker": [...]}`."""

    def render(self, message: Message) -> bytes:
        return _format_json_line(shapes.make_job_dict(get_cluster(message)))


class TfConfigCodec(LiteralCodec):
    """The codec of TF_CONFIG."""

    def render(self, message: Message) -> bytes:
        config = {"cluster": shapes.make_job_dict(get_cluster(message))}
        return _format_json_line(shapes.replace_task(message, type(message)(), config))

    def read_other_values(self, data: bytes) -> dict[str, str]:
        return shapes.read_other_values(self.read_literal(data).value)


def _format_json_line(value: Json) -> bytes:
    return (json.dumps(value, ensure_ascii=False) + "\n").encode()
