"""A cluster inside a script, manifest or program, as an encoding of a ClusterDef."""

import json

from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.codec import Written
from tfpbtool.encoding.delta import Pairing, patched
from tfpbtool.encoding.json.literal import Json
from tfpbtool.errors import Position, Refused, Trouble, listing, plural
from tfpbtool.kinds.cluster.forms import shapes
from tfpbtool.kinds.cluster.forms.codec import DefinitionCodec
from tfpbtool.kinds.cluster.forms.container import Container
from tfpbtool.kinds.cluster.forms.following import with_jobs_of
from tfpbtool.kinds.cluster.forms.patches import patches_between
from tfpbtool.kinds.cluster.forms.syntax.definition import Definition, Found
from tfpbtool.kinds.cluster.forms.syntax.traced import Patch
from tfpbtool.kinds.cluster.messages import cluster_of
from tfpbtool.schema.pool import Descriptor


class EmbeddedCodec(DefinitionCodec):
    """Reads the definition with this `number`, and edits all that hold the same cluster."""

    def __init__(self, container: Container, number: int) -> None:
        self.container = container
        self.number = number
        self.definition = container.definition(number)
        self.value = self.definition.literal.value
        self._edited = container  # the last result of an edit, which is read again at once

    def same_cluster(self) -> dict[int, Definition]:
        """By their numbers, the definitions that an edit changes."""
        jobs = shapes.comparable_jobs(self.value)
        return {
            number: found
            for number, found in enumerate(self.container.found)
            if isinstance(found, Definition) and shapes.comparable_jobs(found.literal.value) == jobs
        }

    def _definition_in(self, data: bytes) -> Definition:
        text = charset.decode(data)
        for known in (self.container, self._edited):
            if known.text == text:
                return known.definition(self.number)
        return Container(self.container.syntax, text).definition(self.number)

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        return shapes.message_of(self._definition_in(data).literal.value, descriptor)

    def render(self, message: Message) -> bytes:
        raise Refused("a script, manifest or program cannot be written afresh", "Use --to.")

    def splice(self, data: bytes, old: Message, new: Message, pairing: Pairing) -> bytes:
        if old == new:
            return data
        wanted = [_value_of(found) for found in self.container.found]
        patches: set[Patch] = set()  # definitions may share a name's value
        for number, definition in self.same_cluster().items():
            try:
                wanted[number] = with_jobs_of(wanted[number], cluster_of(old), cluster_of(new))
                if number == self.number and shapes.is_tf_config(wanted[number]):
                    wanted[number] = shapes.with_task_of(new, old, wanted[number])
                text = definition.literal.with_value(wanted[number])
                patches.update(
                    map(definition.text.in_file, patches_between(definition.text.text, text))
                )
            except Refused as refusal:
                position = Position(self.container.line_of(definition))
                raise Refused(refusal.cause, refusal.remedy, position=position) from refusal
        edited = patched(self.container.text, patches)
        self._require_reading(edited, wanted)
        return charset.encode_like(data, edited)

    def _require_reading(self, text: str, wanted: list[Json]) -> None:
        """Every definition must read back as it should, those that were not edited too."""
        cause = "the change cannot be written in this file's quoting without changing more"
        refusal = Refused(cause, "Make it in an editor.")
        try:
            self._edited = Container(self.container.syntax, text)
        except Trouble as trouble:
            raise refusal from trouble
        if [_value_of(found) for found in self._edited.found] != wanted:
            raise refusal

    def extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        value = self._definition_in(data).literal.value
        return shapes.extra_keys(value, descriptor) + self.plain(data).losses

    def other_values(self, data: bytes) -> dict[str, str]:
        return shapes.other_values(self._definition_in(data).literal.value)

    def plain(self, data: bytes) -> Written:
        """The definition alone, as JSON."""
        definition = self._definition_in(data)
        if definition.unknowns:
            cause = f"only the run will know {listing(definition.unknowns, 3)}"
            raise Refused(f"{cause}, which no other encoding can hold")
        lines = charset.decode(data).split("\n")
        own_lines = definition.text.text.strip().count("\n") + 1
        other_lines = sum(bool(line.strip()) for line in lines) - own_lines
        losses = [plural(other_lines, "other line")] if other_lines > 0 else []
        line = json.dumps(definition.literal.value, ensure_ascii=False) + "\n"
        return Written(line.encode(), losses)


def _value_of(found: Found) -> Json:
    return found.literal.value if isinstance(found, Definition) else type(found)
