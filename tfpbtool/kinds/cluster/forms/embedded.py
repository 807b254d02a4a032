"""A cluster inside a script, manifest or program, as an encoding of a ClusterDef."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import takewhile

from google.protobuf.message import Message

from tfpbtool.encoding import charset
from tfpbtool.encoding.delta import Pairing, apply_patches
from tfpbtool.encoding.encodings import Written
from tfpbtool.encoding.json.literal import Json
from tfpbtool.encoding.text.spans import STRING
from tfpbtool.errors import Position, Refused, Trouble, listing, plural
from tfpbtool.kinds.cluster.cluster import as_written, get_cluster, has_unknown
from tfpbtool.kinds.cluster.forms import shapes
from tfpbtool.kinds.cluster.forms.codec import DefinitionCodec
from tfpbtool.kinds.cluster.forms.container import Container
from tfpbtool.kinds.cluster.forms.syntax.definition import Definition, Found
from tfpbtool.kinds.cluster.forms.syntax.traced import Patch
from tfpbtool.schema.generated.cluster_pb2 import ClusterDef
from tfpbtool.schema.pool import Descriptor

_BY_HAND = "Make the change in an editor."

Jobs = dict[str, dict[int, str]]

# A host, a port and the mark of an unknown value each change as a whole.
_WORD = r"(?s)[⟦⟪]\w*[⟧⟫]|[\w.-]+|."


def replace_jobs(value: Json, old: ClusterDef, new: ClusterDef) -> Json:
    """Give `value`, which holds the jobs of `old` in either shape, the jobs of `new`."""
    before, after = _get_jobs(old), _get_jobs(new)
    new_names = _find_new_names(before, after)
    written = shapes.get_jobs(value)
    like = {new_names[name]: tasks for name, tasks in written.items() if name in new_names}
    jobs = shapes.make_job_dict(new, {n: t for n, t in like.items() if not shapes.is_open_ended(t)})
    for name, new_name in new_names.items():
        if before[name] == after[new_name]:
            jobs[new_name] = written[name]
        elif shapes.is_open_ended(written[name]):
            raise Refused(f"only the run will know the tasks of '{name}'", _BY_HAND)
    jobs = {name: jobs[name] for name in (*like, *jobs)}
    if not shapes.is_tf_config(value):
        return jobs
    config = {**value, "cluster": jobs}
    if isinstance(value.get("task"), dict):
        config["task"] = _follow_task(value["task"], before, after, new_names)
    return config


def _get_jobs(cluster: ClusterDef) -> Jobs:
    return {job.name: dict(sorted(job.tasks.items())) for job in cluster.job}


def _find_new_names(before: Jobs, after: Jobs) -> dict[str, str]:
    """For each job that is still there, its name now."""
    if len(before) == len(after):
        return dict(zip(before, after, strict=True))
    return {name: name for name in before if name in after}


def _follow_task(
    task: dict[str, Json], before: Jobs, after: Jobs, new_names: dict[str, str]
) -> Json:
    job, index = task.get("type"), task.get("index")
    if has_unknown(job) and any(name != new_name for name, new_name in new_names.items()):
        raise Refused(f"the task's type is {as_written(str(job))}, which cannot follow", _BY_HAND)
    if not isinstance(job, str) or job not in new_names:
        return task
    task = {**task, "type": new_names[job]}
    if index is None or has_unknown(index):
        return task
    old_index = shapes.read_index(index, "task")
    new_index = _follow_index(old_index, before[job], after[new_names[job]])
    return task if new_index == old_index else {**task, "index": type(index)(new_index)}


def _follow_index(index: int, before: dict[int, str], after: dict[int, str]) -> int:
    """A task's index after another was removed and the rest numbered again."""
    if index not in before or len(after) >= len(before) or after.get(index) == before[index]:
        return index
    return next((moved for moved, address in after.items() if address == before[index]), index)


def find_patches(old: str, new: str) -> Iterator[Patch]:
    """Linear, since it pairs only the strings that both have equally often, as they come."""
    old_done = new_done = 0
    for (old_start, old_end), (new_start, new_end) in _find_common_strings(old, new):
        if old_start >= old_done and new_start >= new_done:
            if old[old_done:old_start] != new[new_done:new_start]:
                yield _trim(old_done, old[old_done:old_start], new[new_done:new_start])
            old_done, new_done = old_end, new_end


def _find_common_strings(old: str, new: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The span of each in both texts, and then the ends of the texts."""
    in_old, in_new = list(re.finditer(STRING, old)), list(re.finditer(STRING, new))
    counts = Counter(string[0] for string in in_old)
    counts.subtract(string[0] for string in in_new)
    spans: dict[str, list[tuple[int, int]]] = {}
    for string in reversed(in_new):
        spans.setdefault(string[0], []).append(string.span())
    for string in in_old:
        if counts[string[0]] == 0:
            yield string.span(), spans[string[0]].pop()
    yield (len(old), len(old)), (len(new), len(new))


def _trim(start: int, old: str, new: str) -> Patch:
    old_words, new_words = re.findall(_WORD, old), re.findall(_WORD, new)
    head = _find_common_start(old_words, new_words)
    tail = _find_common_start(old_words[len(head) :][::-1], new_words[len(head) :][::-1])
    before, after = sum(map(len, head)), sum(map(len, tail))
    return Patch(start + before, start + len(old) - after, new[before : len(new) - after])


def _find_common_start(a: list[str], b: list[str]) -> list[str]:
    pairs = takewhile(lambda pair: pair[0] == pair[1], zip(a, b, strict=False))
    return [word for word, _ in pairs]


class EmbeddedCodec(DefinitionCodec):
    """Reads the definition with this `number`, and edits all that hold the same cluster."""

    def __init__(self, container: Container, number: int) -> None:
        self.container = container
        self.number = number
        self.definition = container.get_definition(number)
        self.value = self.definition.literal.value
        self._edited = container  # the last result of an edit, which is read again at once
        # Sees the changes to the file before they are made, and may refuse them.
        self.review: Callable[[list[Patch]], None] = lambda patches: None

    def find_same_cluster(self) -> dict[int, Definition]:
        """By their numbers, the definitions that an edit changes."""
        jobs = shapes.make_comparable_jobs(self.value)
        return {
            number: found
            for number, found in enumerate(self.container.found)
            if isinstance(found, Definition)
            and shapes.make_comparable_jobs(found.literal.value) == jobs
        }

    def _find_definition(self, data: bytes) -> Definition:
        text = charset.decode(data)
        for known in (self.container, self._edited):
            if known.text == text:
                return known.get_definition(self.number)
        return Container(self.container.syntax, text).get_definition(self.number)

    def parse(self, data: bytes, descriptor: Descriptor) -> Message:
        return shapes.make_message(self._find_definition(data).literal.value, descriptor)

    def render(self, message: Message) -> bytes:
        raise Refused("a script, manifest or program cannot be written afresh", "Use --to.")

    def splice(self, data: bytes, old: Message, new: Message, pairing: Pairing) -> bytes:
        if old == new:
            return data
        wanted = [_get_value(found) for found in self.container.found]
        patches: set[Patch] = set()  # definitions may share a name's value
        for number, definition in self.find_same_cluster().items():
            try:
                wanted[number] = replace_jobs(wanted[number], get_cluster(old), get_cluster(new))
                if number == self.number and shapes.is_tf_config(wanted[number]):
                    wanted[number] = shapes.replace_task(new, old, wanted[number])
                text = definition.literal.replace_value(wanted[number])
                patches.update(
                    map(definition.text.map_to_file, find_patches(definition.text.text, text))
                )
            except Refused as refusal:
                position = Position(self.container.find_line(definition))
                raise Refused(refusal.cause, refusal.remedy, position=position) from refusal
        edited = apply_patches(self.container.text, patches)
        self._require_reading(edited, wanted)
        self.review(sorted(patches))
        return charset.encode_like(data, edited)

    def _require_reading(self, text: str, wanted: list[Json]) -> None:
        """Every definition must read back as it should, those that were not edited too."""
        cause = "the change cannot be written in this file's quoting without changing more"
        refusal = Refused(cause, "Make it in an editor.")
        try:
            self._edited = Container(self.container.syntax, text)
        except Trouble as trouble:
            raise refusal from trouble
        if [_get_value(found) for found in self._edited.found] != wanted:
            raise refusal

    def list_extras(self, data: bytes, descriptor: Descriptor) -> list[str]:
        value = self._find_definition(data).literal.value
        return shapes.list_extra_keys(value, descriptor) + self.make_plain(data).losses

    def read_other_values(self, data: bytes) -> dict[str, str]:
        return shapes.read_other_values(self._find_definition(data).literal.value)

    def make_plain(self, data: bytes) -> Written:
        """The definition alone, as JSON."""
        definition = self._find_definition(data)
        if definition.unknowns:
            cause = f"only the run will know {listing(definition.unknowns, 3)}"
            raise Refused(f"{cause}, which no other encoding can hold")
        lines = charset.decode(data).split("\n")
        own_lines = definition.text.text.strip().count("\n") + 1
        other_lines = sum(bool(line.strip()) for line in lines) - own_lines
        losses = [plural(other_lines, "other line")] if other_lines > 0 else []
        line = json.dumps(definition.literal.value, ensure_ascii=False) + "\n"
        return Written(line.encode(), losses)


def _get_value(found: Found) -> Json:
    return found.literal.value if isinstance(found, Definition) else type(found)
