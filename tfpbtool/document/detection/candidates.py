"""Trying to read a file as one type in one encoding."""

from collections.abc import Sequence
from typing import NamedTuple

from google.protobuf.message import DecodeError, Message
from google.protobuf.unknown_fields import UnknownFieldSet

from tfpbtool.document.document import Document
from tfpbtool.document.kind import Catalog, Evidence, Reading, are_words
from tfpbtool.document.sample import HEAD_BYTES, Sample
from tfpbtool.encoding.binary.codec import before_cut, damaged, parses, salvage
from tfpbtool.encoding.binary.wire import overruled_field
from tfpbtool.encoding.encodings import BINARY, DELIMITED, TEXT, Encoding
from tfpbtool.encoding.names import field_named, reserved_names
from tfpbtool.encoding.text.spans import Entry
from tfpbtool.errors import UNKNOWN_NAME, Unreadable
from tfpbtool.message.unknown import unknown_fields
from tfpbtool.schema.pool import Descriptor, class_of
from tfpbtool.schema.reflect import is_repeated


class _Fit(NamedTuple):
    """How well one message's bytes fit a type."""

    message: Message
    evidence: Evidence
    is_clean: bool


class Reader:
    """Makes the readings of one file. Each method gives None if the file cannot be that."""

    def __init__(self, sample: Sample, catalog: Catalog, stated: Sequence[Descriptor] = ()) -> None:
        """`stated` are the types that the user has named, or given the schema of."""
        self._stated = stated
        self._sample = sample
        self._source = sample.source
        self._catalog = catalog

    def read(self, descriptor: Descriptor, encoding: Encoding) -> Reading | None:
        if encoding.is_stream:
            return self._stream(descriptor, encoding)
        if encoding == BINARY:
            return self._binary(descriptor)
        return self._with_names(descriptor, encoding)

    def read_as_ordered(self, descriptor: Descriptor, encoding: Encoding) -> Document | None:
        """The file as the user says that it is, unless that finds nothing or does not parse."""
        document = Document(self._source, descriptor, encoding)
        if encoding.is_stream:
            payloads, _ = self._sample.first_records(encoding)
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
        reading = self.read(descriptor, encoding)
        if reading is None or not reading.is_clean:
            return False
        message = reading.document.parsed
        return message is None or _opaque_bytes(message) * 2 < message.ByteSize()

    def read_damaged(self, descriptor: Descriptor, is_stated: bool) -> Reading | None:
        """A binary message that does not parse, where its start leaves no doubt of its type.

        With `is_stated`, the user or the file's name has said that it is of this type.
        """
        start, damage = salvage(self._sample.head, descriptor)
        fit = self._fit_of_start(start, descriptor)
        if fit is None or not fit.is_clean or not damage:
            return None
        is_only_cut = all(each.is_cut for each in damage)
        is_mostly_whole = is_only_cut or len(start) * 2 >= len(self._sample.head)
        if is_stated:
            first_field = descriptor.fields_by_number.get(self._sample.head[0] >> 3)
            is_certain = bool(fit.evidence) or (is_only_cut and first_field is not None)
        else:
            is_certain = fit.evidence == Evidence.TELLING and is_mostly_whole
        if not is_certain or parses(self._source.read(), descriptor):
            return None
        document = Document(self._source, descriptor, BINARY)
        return Reading(document, fit.evidence, fault=damaged(self._source.read(), descriptor))

    def _is_judged_by_start(self, descriptor: Descriptor) -> bool:
        """Whether the file is too big to parse for a guess.

        A stated type is no guess. It gets a parse if the start, which may be the beginning of one
        huge field, neither speaks for it nor against it.
        """
        if not self._sample.is_too_big_to_try or descriptor not in self._stated:
            return self._sample.is_too_big_to_try
        by_start = self._by_start(descriptor)
        return by_start is None or by_start.evidence == Evidence.TELLING

    def _binary(self, descriptor: Descriptor) -> Reading | None:
        if self._is_judged_by_start(descriptor):
            return self._by_start(descriptor)
        fit = self._fit(self._source.read(), descriptor, BINARY)
        if fit is None:
            return None
        document = Document(self._source, descriptor, BINARY, parsed=fit.message)
        return Reading(document, fit.evidence, fit.is_clean)

    def _by_start(self, descriptor: Descriptor) -> Reading | None:
        """A message that is too big to try. It is clean only if its start is telling."""
        start, damage = salvage(self._sample.head, descriptor)
        fit = self._fit_of_start(start, descriptor)
        if fit is None or not all(each.is_cut for each in damage):
            return None
        is_clean = fit.is_clean and fit.evidence == Evidence.TELLING
        return Reading(Document(self._source, descriptor, BINARY), fit.evidence, is_clean)

    def _fit_of_start(self, start: bytes, descriptor: Descriptor) -> _Fit | None:
        """An element that is cut in two, such as a node without its op, speaks against no type."""
        fit = self._fit(start, descriptor, BINARY)
        if fit is None or fit.evidence == Evidence.TELLING:
            return fit
        whole = self._fit(before_cut(self._sample.head, descriptor), descriptor, BINARY)
        return fit._replace(evidence=max(fit.evidence, whole.evidence)) if whole else fit

    def _stream(self, descriptor: Descriptor, encoding: Encoding) -> Reading | None:
        payloads, is_torn = self._sample.first_records(encoding)
        tried = [self._fit(payload, descriptor, encoding) for payload in payloads]
        fits = [fit for fit in tried if fit]
        misfits = len(tried) - len(fits)
        if not fits or misfits > len(fits):
            return None
        evidence = max(fit.evidence for fit in fits)
        # Anything splits into a few lengths and payloads, so that alone proves nothing.
        is_doubtful = encoding == DELIMITED and (is_torn or misfits > 0)
        if is_doubtful and (evidence < Evidence.TELLING or misfits == len(fits)):
            return None
        is_clean = not is_doubtful and all(fit.is_clean for fit in fits)
        return Reading(Document(self._source, descriptor, encoding), evidence, is_clean)

    def _with_names(self, descriptor: Descriptor, encoding: Encoding) -> Reading | None:
        """Text or JSON. They name their fields, which rules out most types without a parse."""
        names = self._sample.text_field_names if encoding == TEXT else self._sample.json_keys
        fields = {name for field in descriptor.fields for name in (field.name, field.json_name)}
        fields |= {name for name in names - fields if field_named(descriptor, name)}
        if names & fields and names - fields:
            fields |= reserved_names(descriptor)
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
            return Reading(document, by_names, is_clean, fault)
        return Reading(document, max(self._catalog.evidence_of(document.parsed), by_names))

    def _parse(self, data: bytes, descriptor: Descriptor, encoding: Encoding) -> Message | None:
        try:
            if encoding.is_binary:  # not through the codec, which would look for the damage
                return class_of(descriptor).FromString(data)
            return encoding.new_codec().parse(data, descriptor)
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
        evidence = self._catalog.evidence_of(message) if has_known_fields else Evidence.NONE
        is_clean = not numbers
        # A big message with telling content is no accident, so spare it the search at every depth.
        if evidence < Evidence.TELLING or len(data) <= HEAD_BYTES:
            try:
                for field in unknown_fields(message):
                    if field.number in field.owner.DESCRIPTOR.fields_by_number:
                        return None
                    is_clean = False
            except Unreadable:
                return None
        if encoding.is_binary and (repeat := overruled_field(data, descriptor)):
            # Joined files repeat a submessage, but only a list of another type repeats a value.
            is_list = repeat.containing_type == descriptor and repeat.message_type is None
            return _Fit(message, min(evidence, Evidence.PLAUSIBLE) if is_list else evidence, False)
        return _Fit(message, evidence, is_clean)


def _opaque_bytes(message: Message) -> int:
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
