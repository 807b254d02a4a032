"""Verifying one file, or one set of files. It is ok only if TensorFlow will read all of it."""

import math
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.batches import MessageBatch, TfRecordScan, iter_single_batches
from tfpbtool.document.detection.result import Detection, find_stand_in
from tfpbtool.document.document import Document
from tfpbtool.document.inspection import find_early_stop, inspect
from tfpbtool.document.kind import RequiredFormat
from tfpbtool.document.loading import Loader
from tfpbtool.document.results import FileSet, NotFinite, VerifyResult, make_whole_file_damage
from tfpbtool.document.sample import HEAD_BYTES
from tfpbtool.document.survey import Entry, is_known, is_regular
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import BINARY, TFRECORD
from tfpbtool.errors import Unreadable, about, listing, warn
from tfpbtool.files import places
from tfpbtool.files.compression import split_suffix
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import find_missing_required, has_required_fields
from tfpbtool.schema.reflect import is_map, is_repeated

# Names that people give to TFRecords, though other programs use them too.
_LIKELY_RECORDS = re.compile(r".*\.(records?|tfrec|tfr|tf_?records?)(-\d+(-of-\d+)?)?", re.S)
_BARE_SHARD = re.compile(r".*-\d+-of-\d+", re.S)


class Checked(NamedTuple):
    """What one entry gave. A file that the question does not cover has no results."""

    results: list[VerifyResult]
    holds_tfrecords: bool = False
    compression: str | None = None
    is_empty: bool = False
    other_encoding: str | None = None  # of a known message that is not in TFRecords


class FileVerifier(NamedTuple):
    """The task of `verify`. With `in_folder`, a file of no known kind is passed over."""

    finite: bool
    in_folder: bool

    def check(self, loader: Loader, entry: Entry) -> Checked:
        if isinstance(entry, FileSet):
            return Checked([entry.verify(self.finite)])
        source = Source(entry)
        if self.in_folder:
            return self._check_file(loader, source) if is_regular(entry) else Checked([])
        file_set = None if loader.forced_type else loader.catalog.find_file_set(source)
        if file_set is None:
            return self._check_file(loader, source)
        own = self._check_file(loader, source).results if file_set.pointer else []
        of_set = file_set.verify(self.finite)
        return Checked([_join(own[0], of_set)] if own and file_set.is_attached else [*own, of_set])

    def _check_file(self, loader: Loader, source: Source) -> Checked:
        try:
            detection = loader.identify(source)
        except Unreadable:  # broken compression, which an inspection reads up to
            return Checked([_inspect(loader, source)])
        is_empty = not source.read_head(1)
        holds_tfrecords = detection.encoding == TFRECORD
        if is_empty and holds_tfrecords:
            warn(f"{source.name} holds no records")
        result = self._judge(loader, source, detection)
        compression = str(source.compression) if source.compression else None
        other = str(detection.encoding) if result and result.is_ok and not holds_tfrecords else None
        return Checked([result] if result else [], holds_tfrecords, compression, is_empty, other)

    def _judge(self, loader: Loader, source: Source, detection: Detection) -> VerifyResult | None:
        required = None if loader.forced_type else loader.catalog.find_required_format(source.place)
        if required and (fault := _describe_wrong_format(required, source, detection)):
            return VerifyResult.unusable(source.name, fault)
        is_misnamed = detection.encoding != TFRECORD and _must_be_records(loader, source)
        is_stated = loader.forced_type or loader.encoding
        goes_by_name = not (required or is_stated) and (is_misnamed or not is_known(detection))
        if goes_by_name and (by_name := _judge_by_name(loader, source, detection)):
            return by_name
        if self.in_folder and not (required or is_known(detection) or is_misnamed):
            return None
        if detection.document is None:
            return _inspect(loader, source)
        document = detection.document
        result = self._read_through(loader, document)
        if not result.damage and has_required_fields(document.descriptor):
            return result._replace(damage=list(_find_incomplete_messages(document)))
        return result

    def _read_through(self, loader: Loader, document: Document) -> VerifyResult:
        kind = loader.catalog.find_kind(document.descriptor)
        if document.encoding == TFRECORD:
            scan = TfRecordScan(document, kind.get_merged_schema())
            batches = scan.read_batches()
            not_finite = self._find_not_finite(loader, document, batches)
            deque(batches, maxlen=0)  # whatever the kind has left unread
            damage = scan.damage + find_early_stop(document.source)
            # With `.gz` in its name, it is an archived copy.
            is_named_plain = not split_suffix(places.get_base_name(document.source.place))[1]
            if document.source.compression and is_named_plain and not kind.may_be_compressed:
                damage.append(make_whole_file_damage("TensorFlow cannot read it compressed"))
            result = VerifyResult(document.name, scan.records, damage, not_finite)
        else:
            result = VerifyResult(document.name, 1, [])
            if document.parsed is None:
                result = _inspect(loader, document.source)
            if result.damage:
                return result
            faults = [] if document.is_stream else kind.find_faults(document)
            not_finite = self._find_not_finite(loader, document, iter_single_batches(document))
            damage = list(map(make_whole_file_damage, faults))
            not_seen = [] if document.is_stream else kind.find_unseen(document)
            result = result._replace(damage=damage, not_finite=not_finite, not_seen=not_seen)
        if self.finite and (unseen := kind.describe_unread_values(document)):
            return result._replace(not_seen=[*result.not_seen, unseen])
        return result

    def _find_not_finite(
        self, loader: Loader, document: Document, batches: Iterable[MessageBatch]
    ) -> list[NotFinite] | None:
        if not self.finite:
            return None
        with about(document.name):
            found = loader.catalog.find_kind(document.descriptor).find_not_finite(batches)
            is_users = document.descriptor in loader.user_types
            return _find_bad_floats(batches) if found is None and is_users else found


def _join(whole: VerifyResult, part: VerifyResult) -> VerifyResult:
    """Make one result of a file's own, and that of other files which belong to it."""
    name = places.get_base_name(part.file)
    damage = [each._replace(fault=f"{name}: {each.fault}") for each in part.damage]
    not_finite = [*(whole.not_finite or []), *(part.not_finite or [])]
    return whole._replace(
        damage=whole.damage + damage,
        not_finite=not_finite or whole.not_finite,
        not_seen=[*whole.not_seen, *part.not_seen],
    )


def _inspect(loader: Loader, source: Source) -> VerifyResult:
    inspection = inspect(loader, source)
    return VerifyResult(source.name, inspection.records, inspection.damage)


def _must_be_records(loader: Loader, source: Source) -> bool:
    of_records = (each for each in loader.catalog.types.values() if each.encoding == TFRECORD)
    return any(file_type.is_named_by(source.plain_name) for file_type in of_records)


def _judge_by_name(loader: Loader, source: Source, detection: Detection) -> VerifyResult | None:
    """Judge a file whose content is of no known kind, where its name promises one."""
    name = source.plain_name
    named = [each for each in loader.catalog.types.values() if each.is_named_by(name)]
    may_be_records = _LIKELY_RECORDS.fullmatch(name) is not None
    may_be_ours = (
        _BARE_SHARD.fullmatch(name) or loader.catalog.find_encoding_by_suffix(name) == BINARY
    )
    if not (named or may_be_records or may_be_ours):
        return None
    head = source.read_head(HEAD_BYTES)
    # Any program may have a `.bin` of zeros, or one that is left in Git LFS.
    if (stand_in := find_stand_in(head)) and not name.endswith(".bin"):
        return VerifyResult.unusable(source.name, f"in place of its content, it is {stand_in}")
    found = detection.note or f"it is {detection.encoding}"
    if _must_be_records(loader, source):
        return VerifyResult.unusable(source.name, f"it is named as TFRecords, but is none: {found}")
    if may_be_records and head and detection.document is None:
        unseen = f"it is named like TFRecords, but is none: {found}"
        return VerifyResult(source.name, 0, [], [], not_seen=[unseen])
    return None


def _find_bad_floats(batches: Iterable[MessageBatch]) -> list[NotFinite]:
    """Find the first record in which each float field of a user's own type is not finite."""
    found: dict[str, NotFinite] = {}
    for batch in batches:
        for position, message in enumerate(batch.messages, batch.position):
            for path in _find_bad_fields(message, ""):
                sentence = f"field '{path}': first in record {position}"
                found.setdefault(path, NotFinite(path, position, sentence))
    return list(found.values())


def _find_bad_fields(message: Message, prefix: str) -> Iterator[str]:
    for field, held in message.ListFields():
        values = held.values() if is_map(field) else held if is_repeated(field) else [held]
        for value in values:
            if isinstance(value, Message):
                yield from _find_bad_fields(value, f"{prefix}{field.name}.")
            elif isinstance(value, float) and not math.isfinite(value):
                yield prefix + field.name


def _find_incomplete_messages(document: Document) -> Iterator[Damage]:
    """Yield the damage of each message that lacks a required field, which protobuf refuses."""
    if document.is_stream:
        records = (item for item in document.scan() if not isinstance(item, Damage))
        located = ((record.offset, record.length, message) for record, message in records)
    else:
        located = ((0, 0, message) for message in [document.message])
    for offset, length, message in located:
        if missing := find_missing_required(message):
            yield Damage(offset, length, f"the required {listing(missing, 5)} is missing")


def _describe_wrong_format(
    required: RequiredFormat, source: Source, detection: Detection
) -> str | None:
    """Say how a file is not what its name says. One that is merely damaged is left to say where."""
    document = detection.document
    if document is None:
        found = detection.note or listing(detection.candidates)
    elif document.descriptor != required.file_type.descriptor:
        found = f"it is a {document.descriptor.name}"
    elif document.encoding != required.encoding:
        found = f"it is {document.encoding}"
    elif source.compression:
        found = f"it is compressed with {source.compression}"
    else:
        return None
    return f"a file of this name must be a {required.encoding} {required.file_type.name}: {found}"
