"""Trying to read a file as one type in one encoding."""

from collections.abc import Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from tfpbtool.document.document import Document
from tfpbtool.document.kind import Candidate, Catalog, Evidence, are_words
from tfpbtool.document.sample import HEAD_BYTES, Sample
from tfpbtool.encoding.binary.codec import explain_damage, keep_before_cut, parses, salvage
from tfpbtool.encoding.binary.wire import find_overruled_field
from tfpbtool.encoding.encodings import BINARY, DELIMITED, TEXT, Encoding
from tfpbtool.encoding.names import find_field, list_reserved_names
from tfpbtool.encoding.text.spans import Entry
from tfpbtool.errors import UNKNOWN_NAME, Unreadable
from tfpbtool.message.unknown import find_unknown_fields
from tfpbtool.schema.pool import Descriptor, get_class
from tfpbtool.schema.reflect import is_repeated


class _Fit(NamedTuple):
    """How well one message's bytes fit a type."""

    message: Message
    evidence: Evidence
    is_clean: bool


class CandidateReader:
    """Makes the candidates of one file. Each method gives None if the file cannot be that."""

    def __init__(self, sample: Sample, catalog: Catalog, stated: Sequence[Descriptor] = ()) -> None:
        """`stated` are the types that the user has named, or given the schema of."""
        self._stated = stated
        self._sample = sample
        self._source = sample.source
        self._catalog = catalog

    def read(self, descriptor: Descriptor, encoding: Encoding) -> Candidate | None:
        if encoding.is_stream:
            return self._read_stream(descriptor, encoding)
        if encoding == BINARY:
            return self._read_binary(descriptor)
        return self._read_with_names(descriptor, encoding)

    def read_as_ordered(self, descriptor: Descriptor, encoding: Encoding) -> Document | None:
        """The file as the user says that it is, unless that finds nothing or does not parse."""
        document = Document(self._source, descriptor, encoding)
        if encoding.is_stream:
            payloads, _ = self._sample.read_first_records(encoding)
        elif encoding == BINARY and self._is_judged_by_start(descriptor):
            payloads = [salvage(self._sample.head, descriptor)[0]]
        else:
            parsed = document.parsed = self._parse(self._source.read(), descriptor, encoding)
            is_found = parsed is not None and (parsed.ListFields() or not encoding.is_binary)
            return document if is_found else None
        messages = (self._parse(payload, descriptor, encoding) for payload in payloads)
        return (
            document if any(each is not None and each.ListFields() for each in messages) else None
        )

    def is_clean(self, descriptor: Descriptor, encoding: Encoding) -> bool:
        """Whether the type reads it without a fault or an unknown field, and not just as bytes."""
        if encoding == BINARY and self._sample.is_too_big_to_try:
            return False
        candidate = self.read(descriptor, encoding)
        if candidate is None or not candidate.is_clean:
            return False
        message = candidate.document.parsed
        return message is None or _count_opaque_bytes(message) * 2 < message.ByteSize()

    def read_damaged(self, descriptor: Descriptor, is_stated: bool) -> Candidate | None:
        """A binary message that does not parse, where its start leaves no doubt of its type.

        With `is_stated`, the user or the file's name has said that it is of this type.
        """
        start, damage = salvage(self._sample.head, descriptor)
        fit = self._fit_start(start, descriptor)
        if fit is None or not fit.is_clean or not damage:
            return None
        is_only_cut = all(each.is_cut for each in damage)
        is_mostly_whole = is_only_cut or len(start) * 2 >= len(self._sample.head)
        if is_stated:
            first_field = descriptor.fields_by_number.get(self._sample.head[0] >> 3)
            is_certain = bool(fit.evidence) or (is_only_cut and first_field is not None)
        else:
            is_certain = fit.evidence == Evidence.STRONG and is_mostly_whole
        if not is_certain or parses(self._source.read(), descriptor):
            return None
        document = Document(self._source, descriptor, BINARY)
        return Candidate(
            document, fit.evidence, fault=explain_damage(self._source.read(), descriptor)
        )

    def _is_judged_by_start(self, descriptor: Descriptor) -> bool:
        """Whether the file is too big to parse for a guess.

        A stated type is no guess. It gets a parse if the start, which may be the beginning of one
        huge field, neither speaks for it nor against it.
        """
        if not self._sample.is_too_big_to_try or descriptor not in self._stated:
            return self._sample.is_too_big_to_try
        by_start = self._read_by_start(descriptor)
        return by_start is None or by_start.evidence == Evidence.STRONG

    def _read_binary(self, descriptor: Descriptor) -> Candidate | None:
        if self._is_judged_by_start(descriptor):
            return self._read_by_start(descriptor)
        fit = self._fit(self._source.read(), descriptor, BINARY)
        if fit is None:
            return None
        document = Document(self._source, descriptor, BINARY, parsed=fit.message)
        return Candidate(document, fit.evidence, fit.is_clean)

    def _read_by_start(self, descriptor: Descriptor) -> Candidate | None:
        """A message that is too big to try. It is clean only if its start is strong evidence."""
        start, damage = salvage(self._sample.head, descriptor)
        fit = self._fit_start(start, descriptor)
        if fit is None or not all(each.is_cut for each in damage):
            return None
        is_clean = fit.is_clean and fit.evidence == Evidence.STRONG
        return Candidate(Document(self._source, descriptor, BINARY), fit.evidence, is_clean)

    def _fit_start(self, start: bytes, descriptor: Descriptor) -> _Fit | None:
        """An element that is cut in two, such as a node without its op, speaks against no type."""
        fit = self._fit(start, descriptor, BINARY)
        if fit is None or fit.evidence == Evidence.STRONG:
            return fit
        whole = self._fit(keep_before_cut(self._sample.head, descriptor), descriptor, BINARY)
        return fit._replace(evidence=max(fit.evidence, whole.evidence)) if whole else fit

    def _read_stream(self, descriptor: Descriptor, encoding: Encoding) -> Candidate | None:
        payloads, is_torn = self._sample.read_first_records(encoding)
        tried = [self._fit(payload, descriptor, encoding) for payload in payloads]
        fits = [fit for fit in tried if fit]
        misfits = len(tried) - len(fits)
        if not fits or misfits > len(fits):
            return None
        evidence = max(fit.evidence for fit in fits)
        # Anything splits into a few lengths and payloads, so that alone proves nothing.
        is_doubtful = encoding == DELIMITED and (is_torn or misfits > 0)
        if is_doubtful and (evidence < Evidence.STRONG or misfits == len(fits)):
            return None
        is_clean = not is_doubtful and all(fit.is_clean for fit in fits)
        return Candidate(Document(self._source, descriptor, encoding), evidence, is_clean)

    def _read_with_names(self, descriptor: Descriptor, encoding: Encoding) -> Candidate | None:
        """Text or JSON. They name their fields, which rules out most types without a parse."""
        names = self._sample.text_field_names if encoding == TEXT else self._sample.json_keys
        fields = {name for field in descriptor.fields for name in (field.name, field.json_name)}
        fields |= {name for name in names - fields if find_field(descriptor, name)}
        if names & fields and names - fields:
            fields |= list_reserved_names(descriptor)
        if len(names & fields) * 2 < len(names):
            return None
        entries = self._sample.text_entries if encoding == TEXT else []
        # Only the first is sure to be a field: what follows a mistake can pass for any other.
        if entries and _is_block_for_value(entries[0], descriptor):
            return None
        by_names = Evidence.PLAUSIBLE if names else Evidence.NONE
        document = Document(self._source, descriptor, encoding)
        try:
            document.parsed = document.parse(self._source.read())
        except Unreadable as fault:
            is_clean = names <= fields and fault.code != UNKNOWN_NAME
            if is_clean and encoding == TEXT:
                is_clean = _has_shape_of(self._sample.text_entries, descriptor)
            return Candidate(document, by_names, is_clean, fault)
        return Candidate(document, max(self._catalog.weigh(document.parsed), by_names))

    def _parse(self, data: bytes, descriptor: Descriptor, encoding: Encoding) -> Message | None:
        try:
            if encoding.is_binary:  # not through the codec, which would look for the damage
                return get_class(descriptor).FromString(data)
            return encoding.make_codec().parse(data, descriptor)
        except (DecodeError, UnicodeDecodeError, Unreadable):
            return None

    def _fit(self, data: bytes, descriptor: Descriptor, encoding: Encoding) -> _Fit | None:
        message = self._parse(data, descriptor, encoding)
        if message is None:
            return None
        has_known_fields = bool(message.ListFields())
        unknown = UnknownFieldSet(message)
        numbers = {unknown[index].field_number for index in range(len(unknown))}
        # A newer schema adds numbers. It never gives a known number another wire type.
        if numbers and (not has_known_fields or numbers & {*descriptor.fields_by_number}):
            return None
        evidence = self._catalog.weigh(message) if has_known_fields else Evidence.NONE
        is_clean = not numbers
        # A big message with strong evidence is no accident, so spare it the search at every depth.
        if evidence < Evidence.STRONG or len(data) <= HEAD_BYTES:
            try:
                for field in find_unknown_fields(message):
                    if field.number in field.owner.DESCRIPTOR.fields_by_number:
                        return None
                    is_clean = False
            except Unreadable:
                return None
        if encoding.is_binary and (repeat := find_overruled_field(data, descriptor)):
            # Joined files repeat a submessage, but only a list of another type repeats a value.
            is_list = repeat.containing_type == descriptor and repeat.message_type is None
            return _Fit(message, min(evidence, Evidence.PLAUSIBLE) if is_list else evidence, False)
        return _Fit(message, evidence, is_clean)


def _count_opaque_bytes(message: Message) -> int:
    """How much of a message lies in its own fields as bytes, or as strings that are no text."""
    size = 0
    for field, held in message.ListFields():
        if field.cpp_type == field.CPPTYPE_STRING:
            values = held if is_repeated(field) else [held]
            size += sum(len(value) for value in values if not _is_text(value))
    return size


def _is_text(value: str | bytes) -> bool:
    return isinstance(value, str) and are_words(*value.split())


def _is_block_for_value(entry: Entry, descriptor: Descriptor) -> bool:
    field = descriptor.fields_by_name.get(entry.name)
    return field is not None and field.message_type is None and bool(entry.children)


def _has_shape_of(entries: Sequence[Entry], descriptor: Descriptor) -> bool:
    """Whether no field of the text has a block where the type has a plain value."""
    for entry in entries:
        if _is_block_for_value(entry, descriptor):
            return False
        field = descriptor.fields_by_name.get(entry.name)
        if field and field.message_type and not _has_shape_of(entry.children, field.message_type):
            return False
    return True
