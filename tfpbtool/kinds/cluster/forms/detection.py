"""Knowing a cluster's own forms, and reading one for detection."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from tfpbtool.document.document import Document
from tfpbtool.document.kind import Candidate, Evidence, grade
from tfpbtool.document.sample import HEAD_BYTES, Sample
from tfpbtool.encoding import charset
from tfpbtool.errors import Trouble, Unreadable, about, warn
from tfpbtool.files.source import Source
from tfpbtool.kinds.cluster.cluster import CLUSTER_FIELDS, get_cluster
from tfpbtool.kinds.cluster.forms.codec import JobDictCodec, TfConfigCodec
from tfpbtool.kinds.cluster.forms.literal import read_literal
from tfpbtool.kinds.cluster.forms.shapes import is_tf_config, make_message
from tfpbtool.kinds.cluster.forms.syntax.choice import choose_syntax
from tfpbtool.kinds.cluster.types import JOB_DICT, TF_CONFIG, judge_cluster
from tfpbtool.schema.pool import Descriptor, list_all_types

if TYPE_CHECKING:
    from tfpbtool.kinds.cluster.forms.container import Container


_SNIFFED_BYTES = 4096

_START = re.compile(r"""\s*(((#|//|```).*\n\s*)*\{|["\[]|[\w.]*ClusterSpec\()""")
_PROTO3_JOBS = r'"job"\s*:\s*\[\s*\{'
_FIRST_JOB = r'\s*\{\s*"\w+"\s*:\s*(\[\s*["\]]|\{\s*"\d+"\s*:\s*")'
_USUAL_KEY = r"""["'](cluster|task|worker|chief|ps)\\?["']"""


def read_text(source: Source) -> str | None:
    """The text, or None for binary. A stray byte in a comment does not keep it from being read."""
    if charset.decode_start(source.read_head(_SNIFFED_BYTES)) is None:
        return None
    data = source.read()
    text = data.decode(charset.charset_of(data), "replace")
    return text if "\n" in text else text.replace("\r", "\n")


def looks_like_form(sample: Sample) -> bool:
    """Whether a file with this start is worth reading whole, as a literal."""
    text = sample.text or ""
    if _START.match(text):
        return not _is_big_json_of_another_type(sample)
    return re.search(r"TF_CONFIG\s*=", text) is not None


def _is_big_json_of_another_type(sample: Sample) -> bool:
    """A job can have any name, even that of a field, so its value must speak against it too."""
    if len(sample.head) < HEAD_BYTES or re.match(_FIRST_JOB, sample.text or ""):
        return False
    keys = sample.json_keys
    if not keys or keys & {"cluster", "task", "job"}:
        return False
    return any(
        keys <= {name for field in each.fields for name in (field.name, field.json_name)}
        for each in list_all_types()
    )


def read_form(sample: Sample, descriptor: Descriptor) -> Candidate | None:
    """The file as a TF_CONFIG or a dict of jobs, whichever its shape is."""
    if descriptor.name not in CLUSTER_FIELDS:
        return None
    source, text = sample.source, sample.text or ""
    if not _START.match(text) and choose_syntax(source.plain_name, text):
        return _read_embedded(source, descriptor)
    document = Document(source, descriptor, JOB_DICT)
    try:
        data = source.read()
        found = read_literal(charset.decode(data))
        if is_tf_config(found.value):
            document = Document(source, descriptor, TF_CONFIG, codec=TfConfigCodec((data, found)))
        else:
            document = Document(source, descriptor, JOB_DICT, codec=JobDictCodec((data, found)))
        document.parsed = document.parse(data)
    except Unreadable as fault:
        if re.search(_PROTO3_JOBS, text):  # proto3 JSON has the better error
            return None
        return Candidate(document, grade(re.search(_USUAL_KEY, text), False), fault=fault)
    if document.encoding == TF_CONFIG:
        return Candidate(document, Evidence.STRONG)
    return Candidate(document, judge_cluster(get_cluster(document.parsed)))


def open_container(source: Source) -> "Container | None":
    """The file as a script, manifest or program, if it is one."""
    text = read_text(source)
    syntax = choose_syntax(source.plain_name, text) if text else None
    if text is None or syntax is None:
        return None
    from tfpbtool.kinds.cluster.forms.container import Container

    with about(source.name):
        return Container(syntax, text)


def open_embedded_document(
    source: Source, container: "Container", number: int, descriptor: Descriptor
) -> Document:
    """One definition of a container."""
    from tfpbtool.kinds.cluster.forms.embedded import EmbeddedCodec

    codec = EmbeddedCodec(container, number)
    value = codec.definition.literal.value
    encoding = TF_CONFIG if is_tf_config(value) else JOB_DICT
    return Document(
        source, descriptor, encoding, parsed=make_message(value, descriptor), codec=codec
    )


def _read_embedded(source: Source, descriptor: Descriptor) -> Candidate | None:
    """The last definition, for the commands that read any message. All of it must be known."""
    with suppress(Trouble):
        if container := open_container(source):
            number = container.choose(None)
            if not container.get_definition(number).unknowns:
                document = open_embedded_document(source, container, number, descriptor)
                if len(container.found) > 1:
                    warn(f"{source.name}: of its several definitions, the last is read")
                return Candidate(document, Evidence.STRONG)
    return None
