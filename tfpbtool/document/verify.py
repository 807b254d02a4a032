"""`verify`: whether each file is whole, and on request, whether its values are finite."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tfpbtool.document.batches import MessageBatch, TfRecordScan, iter_single_batches
from tfpbtool.document.detection.result import Detection
from tfpbtool.document.document import Document
from tfpbtool.document.inspection import inspect
from tfpbtool.document.kind import RequiredFormat
from tfpbtool.document.loading import Loader
from tfpbtool.document.results import FileSet, NotFinite, VerifyResult, make_whole_file_damage
from tfpbtool.document.survey import (
    ShardSet,
    find_shard_sets,
    is_known,
    is_regular,
    make_sort_key,
    survey,
)
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.errors import Trouble, Unreadable, about, listing, warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import find_missing_required, has_required_fields


@dataclass
class Verification:
    """All that one `verify` command found.

    `troubles` are the inputs that could not be judged, and `passed_over` the files of no known kind
    in the folders.
    """

    looks_at_values: bool = False
    verdicts: list[VerifyResult] = field(default_factory=list)
    troubles: list[Trouble] = field(default_factory=list)
    passed_over: list[str] = field(default_factory=list)


def verify(loader: Loader, named: Sequence[str], finite: bool = False) -> Verification:
    """Judge each of these files, and every known file below each of these directories."""
    verifier = _Verifier(loader, finite)
    for place in named:
        try:
            verifier.add(place)
        except Trouble as trouble:
            verifier.result.troubles.append(trouble)
    return verifier.result


class _Verifier:
    """Verifies files and folders one after another, and gathers the results."""

    def __init__(self, loader: Loader, finite: bool) -> None:
        self._loader = loader
        self._catalog = loader.catalog
        self._finite = finite
        self._record_files: set[str] = set()
        self.result = Verification(finite)

    def add(self, place: str) -> None:
        if places.is_directory(place):
            self._add_folder(place)
            return
        source = Source(place)
        file_set = None if self._loader.forced_type else self._catalog.find_file_set(source)
        if file_set is None or file_set.pointer:
            self._add_file(source, in_folder=False)
        if file_set:
            self.result.verdicts.append(file_set.verify(self._finite))

    def _add_folder(self, folder: str) -> None:
        result = self.result
        found = survey(self._catalog, folder)
        start = len(result.verdicts)
        answers_before = start + len(result.troubles)
        result.troubles += found.unseen
        for entry in found.track_entries("Verifying"):
            try:
                if isinstance(entry, FileSet):
                    result.verdicts.append(entry.verify(self._finite))
                elif is_regular(entry):
                    self._add_file(Source(entry), in_folder=True)
                else:
                    result.passed_over.append(entry)
            except Trouble as trouble:
                result.troubles.append(trouble)
        for shards in find_shard_sets(found.files):
            if not self._record_files.isdisjoint(shards.files.values()):
                self._add_rest_of(shards)
        result.verdicts[start:] = sorted(
            result.verdicts[start:], key=lambda verdict: make_sort_key(verdict.file)
        )
        for kind in self._catalog.kinds:
            result.verdicts += map(VerifyResult.missing, kind.find_missing_files(found.files))
        if len(result.verdicts) + len(result.troubles) == answers_before:
            raise Unreadable(
                "the directory holds no file of a known kind", file=places.show_location(folder)
            )

    def _add_rest_of(self, shards: ShardSet) -> None:
        """Judge the shards that were passed over, as others in their set hold TFRecords."""
        if shards.first_missing is not None:  # a part of a data set is often copied on purpose
            warn(
                f"{shards.pattern}: only {len(shards.files):,} of {shards.total:,} shards are "
                f"there; the first that is missing is number {shards.first_missing}"
            )
        passed_over = set(self.result.passed_over)
        for source in map(Source, filter(is_regular, shards.files.values())):
            if source.name in passed_over:
                self.result.passed_over.remove(source.name)
                fault = "it does not begin as TFRecords do, unlike other shards of its set"
                damage = [make_whole_file_damage(fault)] if source.read_head(1) else []
                self.result.verdicts.append(VerifyResult(source.name, 0, damage, not_finite=[]))

    def _add_file(self, source: Source, in_folder: bool) -> None:
        try:
            detection = self._loader.identify(source)
        except Unreadable:  # broken compression, which an inspection reads up to
            self.result.verdicts.append(self._inspect(source))
            return
        if detection.encoding == TFRECORD:
            self._record_files.add(source.place)
        required = (
            None if self._loader.forced_type else self._catalog.find_required_format(source.place)
        )
        if required and (fault := _describe_wrong_format(required, source, detection)):
            self.result.verdicts.append(
                VerifyResult(source.name, 0, [make_whole_file_damage(fault)], [])
            )
        elif in_folder and not (
            required or is_known(detection) or self._is_named_as_records(source)
        ):
            self.result.passed_over.append(source.name)
        elif detection.document:
            self.result.verdicts.append(self._verify_document(detection.document, in_folder))
        else:
            self.result.verdicts.append(self._inspect(source))

    def _is_named_as_records(self, source: Source) -> bool:
        named = (each for each in self._catalog.types.values() if each.encoding == TFRECORD)
        return any(file_type.is_named_by(source.plain_name) for file_type in named)

    def _inspect(self, source: Source) -> VerifyResult:
        inspection = inspect(self._loader, source)
        return VerifyResult(source.name, inspection.records, inspection.damage)

    def _verify_document(self, document: Document, in_folder: bool) -> VerifyResult:
        verdict = self._read_through(document, in_folder)
        if verdict.damage or not has_required_fields(document.descriptor):
            return verdict
        return verdict._replace(damage=list(_find_incomplete_messages(document)))

    def _read_through(self, document: Document, in_folder: bool) -> VerifyResult:
        kind = self._catalog.find_kind(document.descriptor)
        if document.encoding == TFRECORD:
            scan = TfRecordScan(document, kind.get_merged_schema())
            batches = scan.read_batches()
            not_finite = self._find_not_finite(document, batches)
            deque(batches, maxlen=0)  # whatever the kind has left unread
            return VerifyResult(document.name, scan.records, scan.damage, not_finite)
        if document.parsed is None:
            verdict = self._inspect(document.source)
            if verdict.damage:
                return verdict
        else:
            verdict = VerifyResult(document.name, 1, [])
        faults = [] if document.is_stream else kind.find_faults(document, in_folder)
        return verdict._replace(
            damage=list(map(make_whole_file_damage, faults)),
            not_finite=self._find_not_finite(document, iter_single_batches(document)),
        )

    def _find_not_finite(
        self, document: Document, batches: Iterable[MessageBatch]
    ) -> list[NotFinite] | None:
        if not self._finite:
            return None
        with about(document.name):
            return self._catalog.find_kind(document.descriptor).find_not_finite(batches)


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
    """How a file is not what its name says. One that is merely damaged is left to say where."""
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
