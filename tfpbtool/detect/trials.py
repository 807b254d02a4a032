"""Trying to read a file as one type in one encoding."""

import re
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from tfpbtool.detect.evidence import Evidence, evidence_of
from tfpbtool.encoding import charset, table, text_spans
from tfpbtool.encoding.binary import damaged
from tfpbtool.encoding.compare import unknown_fields
from tfpbtool.encoding.records import Record
from tfpbtool.encoding.salvage import parses, salvage
from tfpbtool.errors import Unreadable
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor, class_of

HEAD_BYTES = 1 << 16
_PARSE_WHOLE_BYTES = 16 << 20
_SAMPLE_RECORDS = 8


class Guess(NamedTuple):
    descriptor: Descriptor
    encoding: str
    evidence: Evidence
    clean: bool = True  # no unknown fields
    fault: Unreadable | None = None
    message: Message | None = None  # if all of the file was parsed

    @property
    def rank(self) -> tuple[int, bool, bool]:
        return self.evidence, self.fault is None, self.clean


class Trials:
    def __init__(self, source: Source) -> None:
        self.source = source
        try:
            self.head = source.head(HEAD_BYTES)
        except Unreadable:  # broken gzip data, of which a record stream can use the start
            self.head = next(source.chunks(HEAD_BYTES))
        self.text = charset.text_start(self.head)
        self._records: dict[str, tuple[list[bytes], bool]] = {}

    def encodings(self) -> list[str]:
        """The encodings worth trying, the likeliest first."""
        if self.text is None:
            return ["tfrecord"] if self._is_tfrecord() else ["binary", "delimited"]
        start = self.text.lstrip()
        is_jsonl = self.source.plain_name.endswith(".jsonl") and start.startswith("{")
        if is_jsonl or re.match(r"\{.*\}[ \t\r]*\n\s*\{", start):
            return ["jsonl"]
        if re.match(r"((#|//|```).*\n\s*)*\{", start):  # so that the error is one about JSON
            return ["tf-config", "json"]
        if re.match(r'["\[]|[\w.]*ClusterSpec\(', start) or re.search(r"TF_CONFIG\s*=", start):
            return ["tf-config", "text", "binary"]
        return ["text", "binary"]  # a short binary message can be all printable

    def _is_tfrecord(self) -> bool:
        if layout.is_dump_file(self.source.plain_name):
            return True
        if b"\0\0\0\0" not in self.head:
            return False
        from tfpbtool.encoding import tfrecord

        if tfrecord.length_in(self.head[: tfrecord.HEADER]) is not None:
            return True
        # A stream whose first header is damaged is nearly all intact records.
        found = tfrecord.split([self.head], None)
        return sum(item.length for item in found if isinstance(item, Record)) * 2 > len(self.head)

    def attempt(self, descriptor: Descriptor, encoding: str) -> Guess | None:
        """None if the file cannot be that."""
        if encoding in table.STREAMS:
            return self._stream(descriptor, encoding)
        if encoding in table.CLUSTER_FORMS:
            return self._cluster_form(descriptor)
        return (
            self._binary(descriptor) if encoding == "binary" else self._named(descriptor, encoding)
        )

    def attempt_damaged(self, descriptor: Descriptor) -> Guess | None:
        """Whether what can be saved of the file's start is this type."""
        guess = self._by_start(descriptor)
        if not (guess and guess.clean and guess.evidence) or parses(self.source.read(), descriptor):
            return None
        return guess._replace(fault=damaged(self.source.read(), descriptor))

    def _by_start(self, descriptor: Descriptor) -> Guess | None:
        guess = _judged(salvage(self.head, descriptor)[0], descriptor, "binary")
        return guess and guess._replace(message=None)

    def _binary(self, descriptor: Descriptor) -> Guess | None:
        data = self.source.read()
        small = len(data) <= _PARSE_WHOLE_BYTES
        return _judged(data, descriptor, "binary") if small else self._by_start(descriptor)

    def _stream(self, descriptor: Descriptor, encoding: str) -> Guess | None:
        payloads, torn = self._sample(encoding)
        guesses = [_judged(payload, descriptor, encoding) for payload in payloads]
        fitting = [guess for guess in guesses if guess]
        evidence = max((guess.evidence for guess in fitting), default=Evidence.NONE)
        misfits = len(guesses) - len(fitting)
        if not fitting or misfits > len(fitting):
            return None
        # Anything splits into a few lengths and payloads, so that alone proves nothing.
        doubtful = encoding == "delimited" and (torn or misfits > 0)
        if doubtful and (evidence < Evidence.TELLING or misfits == len(fitting)):
            return None
        clean = not doubtful and all(guess.clean for guess in fitting)
        return Guess(descriptor, encoding, evidence, clean)

    def _sample(self, encoding: str) -> tuple[list[bytes], bool]:
        if encoding not in self._records:
            with closing(self.source.chunks(HEAD_BYTES)) as chunks:
                found = table.framing(encoding).split(chunks, self.source.size)
                items = list(islice(found, _SAMPLE_RECORDS))
            payloads = [item.payload for item in items if isinstance(item, Record)]
            self._records[encoding] = payloads, len(payloads) < len(items)
        return self._records[encoding]

    def _cluster_form(self, descriptor: Descriptor) -> Guess | None:
        from tfpbtool.encoding.cluster_json import CLUSTER_FIELDS, read_form

        if descriptor.name not in CLUSTER_FIELDS:
            return None
        data, encoding = self.source.read(), "cluster-spec"
        try:
            encoding = "tf-config" if read_form(data).is_tf_config else encoding
            message = table.codec(encoding).parse(data, descriptor)
        except Unreadable as fault:
            if re.search(
                r'"job"\s*:\s*\[\s*\{', self.text or ""
            ):  # proto3 JSON has the better error
                return None
            usual = re.search(r"""["'](cluster|task|worker|chief|ps)\\?["']""", self.text or "")
            return Guess(descriptor, encoding, Evidence(bool(usual)), fault=fault)
        evidence = Evidence.TELLING if encoding == "tf-config" else evidence_of(message)
        return Guess(descriptor, encoding, evidence, message=message)

    def _named(self, descriptor: Descriptor, encoding: str) -> Guess | None:
        """Text and JSON name their fields, which rules out most types without a parse."""
        names = self._text_names if encoding == "text" else self._json_names
        fields = {name for field in descriptor.fields for name in (field.name, field.json_name)}
        if len(names & fields) * 2 < len(names):
            return None
        try:
            message = table.codec(encoding).parse(self.source.read(), descriptor)
        except Unreadable as fault:
            return Guess(descriptor, encoding, Evidence(bool(names)), names <= fields, fault)
        evidence = max(evidence_of(message), Evidence(bool(names)))
        return Guess(descriptor, encoding, evidence, message=message)

    @cached_property
    def _text_names(self) -> set[str]:
        found = text_spans.entries((self.text or "")[:8192])
        return {entry.name for entry in found[:-1] or found}  # the last one may be cut

    @cached_property
    def _json_names(self) -> set[str]:
        names, depth, previous = set(), 0, ""
        for token in text_spans.tokens(self.text or ""):
            depth += (token[0] in "{[") - (token[0] in "}]")
            if token[0] == ":" and depth == 1:
                names.add(previous.strip('"'))
            previous = token[0]
        return names


def _judged(data: bytes, descriptor: Descriptor, encoding: str) -> Guess | None:
    try:
        if encoding == "jsonl":
            message = table.codec(encoding).parse(data, descriptor)
        else:
            message = class_of(descriptor).FromString(data)
    except (DecodeError, UnicodeDecodeError, Unreadable):
        return None
    evidence = evidence_of(message) if message.ListFields() else Evidence.NONE
    unknown: Any = UnknownFieldSet(message)
    numbers = {field.field_number for field in unknown}
    # A newer schema adds numbers. It never gives a known number another wire type.
    if numbers and (not message.ListFields() or numbers & {*descriptor.fields_by_number}):
        return None
    clean = not numbers
    # A big message with telling content is no accident, so spare it the search at every depth.
    if evidence < Evidence.TELLING or len(data) <= HEAD_BYTES:
        for _, owner, span in unknown_fields(message):
            if span.number in owner.DESCRIPTOR.fields_by_number:
                return None
            clean = False
    return Guess(descriptor, encoding, evidence, clean, message=message)
