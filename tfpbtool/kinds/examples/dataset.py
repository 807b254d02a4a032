"""`dataset`: what a set of Example shards holds, which records are odd, and what was not read."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from heapq import nsmallest
from itertools import groupby
from typing import NamedTuple

from tfpbtool.document.batches import TfRecordScan
from tfpbtool.document.detection.result import Detection, find_stand_in
from tfpbtool.document.document import Document, ParsedRecord
from tfpbtool.document.inspection import find_early_stop
from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import SERIAL, Parallelism, Task, run_tasks
from tfpbtool.document.sample import HEAD_BYTES
from tfpbtool.document.survey import (
    Entry,
    find_shard_pattern,
    find_shard_sets,
    get_place,
    is_regular,
    is_sidecar,
    survey,
)
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import TFRECORD
from tfpbtool.encoding.records.framing import number_records
from tfpbtool.errors import Trouble, Unreadable, listing, plural
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.examples.kind import EXAMPLE, SEQUENCE_EXAMPLE
from tfpbtool.kinds.examples.oddness import FeatureReport, judge_feature
from tfpbtool.kinds.examples.tally import MAX_LISTED, DatasetTally
from tfpbtool.kinds.examples.uses import UseTable
from tfpbtool.schema.generated.example_view_pb2 import MergedRecords

_TYPES = (EXAMPLE.name, SEQUENCE_EXAMPLE.name)
_DATA_NAME = re.compile(r".*\.(tf_?rec(ords?)?|tfr|records?)(-\d+(-of-\d+)?)?", re.S | re.I)
_BARE_SHARD_NAME = re.compile(r".*-\d+-of-\d+", re.S)
_RECORDS_PER_FILE = 1 << 40  # a record's number in the whole set is its file's times this, and more


class OddRecord(NamedTuple):
    """A record, counted from 0 in its file, that does something rare with a feature.

    `problem` is not_finite, huge, missing, length or kind. `detail` is for people: "length 7".
    """

    file: str
    record: int
    feature: str
    problem: str
    detail: str


class OddGroup(NamedTuple):
    """All records that have one problem with one feature: their count, and the first of them."""

    feature: FeatureReport
    problem: str
    records: int
    first: list[OddRecord]


class ShardFault(NamedTuple):
    """What is wrong with a file or a set of shards, or why it was not read."""

    file: str
    fault: str


class DatasetReport(NamedTuple):
    """What a data set holds. It is all of it only without `damage`, `not_seen` and `troubles`."""

    files: list[str]
    records: int
    features: list[FeatureReport]
    odd: list[OddRecord]  # the first MAX_LISTED
    odd_groups: list[OddGroup]
    damage: list[ShardFault]
    not_seen: list[ShardFault]
    troubles: list[Trouble]
    passed_over: list[str]  # files that were named, but are no data

    @property
    def odd_count(self) -> int:
        return sum(group.records for group in self.odd_groups)


def examine_dataset(
    loader: Loader,
    named: Sequence[str],
    parallelism: Parallelism = SERIAL,
    *,
    allow_partial: bool = False,
) -> DatasetReport:
    """Read the Examples in these files, folders and globs as one data set.

    In a folder, files of other kinds are passed over, so the report may have no files. An input
    that fails is among its `troubles`. With `allow_partial`, a set of shards may lack some.
    """
    examination = _DatasetExamination(loader, parallelism)
    examination.read(named)
    is_one_file = list(examination.inputs) == list(named[:1])  # which is all that was asked about
    examination.check_sets(may_lack_shards=allow_partial or is_one_file)
    return examination.make_report()


def require_examples(report: DatasetReport, named: Sequence[str]) -> None:
    """Raise if the places held nothing to report on."""
    if not (report.files or report.damage or report.not_seen):
        cause = f"no Examples or SequenceExamples in {listing(map(places.show_location, named))}"
        remedy = "`tfpbtool show` tells what a file or a folder holds."
        raise report.troubles[0] if report.troubles else Unreadable(cause, remedy)


class _Shard(NamedTuple):
    """What one file gave. One that holds no Examples has no tally, and `note` says what it is."""

    tally: DatasetTally | None
    faults: Sequence[str] = ()
    storage: str = "plain"  # its compression, and its encoding if that is not tfrecord
    note: str = ""
    is_data: bool = False  # it is TFRecords of no known type, or is named as TFRecords
    is_lost: bool = False  # it is named as data, and its content is destroyed
    is_empty: bool = False


class _DatasetExamination:
    """Adds up the shards as they are read, and then holds them to each other."""

    def __init__(self, loader: Loader, parallelism: Parallelism) -> None:
        self._loader = loader
        self._parallelism = parallelism
        self.inputs: dict[str, bool] = {}  # each file, and whether it was found in a folder
        self._tally = DatasetTally()
        self._files: list[str] = []
        self._storages: dict[str | None, Counter[str]] = defaultdict(Counter)  # by set
        self._others: dict[str, _Shard] = {}
        self._damage: list[ShardFault] = []
        self._not_seen: list[ShardFault] = []
        self._troubles: list[Trouble] = []
        self._passed_over: list[str] = []

    def read(self, named: Sequence[str]) -> None:
        for pattern in named:
            try:
                self._find_inputs(pattern, is_alone=len(named) == 1)
            except Trouble as trouble:
                self._troubles.append(trouble)
        if list(self.inputs) == list(named) and len(named) == 1:
            self._read_files(_read_only_file, list(named))
            return
        for in_folder, files in groupby(self.inputs, self.inputs.__getitem__):
            self._read_files(partial(_read_shard, in_folder), list(files))

    def _read_files(self, task: Task[_Shard], files: list[str]) -> None:
        results = run_tasks(task, self._loader, files, self._parallelism, "Reading")
        for shard, file in zip(results, files, strict=True):
            if isinstance(shard, Trouble):
                self._troubles.append(shard)
            elif shard.tally is None:
                self._others[file] = shard
            else:
                self._add(file, shard, shard.tally)

    def _find_inputs(self, pattern: str, is_alone: bool) -> None:
        for place, is_folder in places.expand(pattern):
            if is_folder:
                found = survey(self._loader.catalog, place)
                self._troubles += found.unseen
                files = (entry for entry in found.entries if isinstance(entry, str))
                self.inputs.update(dict.fromkeys(filter(is_regular, files), True))
            elif not is_sidecar(place) or (is_alone and place == pattern):
                self.inputs[place] = False

    def _add(self, file: str, shard: _Shard, tally: DatasetTally) -> None:
        self._tally.merge(tally, len(self._files) * _RECORDS_PER_FILE)
        self._files.append(Source(file).name)
        self._damage += (ShardFault(self._files[-1], fault) for fault in shard.faults)
        if not shard.is_empty:
            self._storages[find_shard_pattern(file)][shard.storage] += 1

    def check_sets(self, may_lack_shards: bool) -> None:
        self._storages.pop(None, None)
        for file, shard in self._others.items():
            self._check_other(file, shard)
        for pattern, counts in self._storages.items():
            if len(counts) > 1:
                found = " and ".join(plural(n, f"{how} file") for how, n in counts.most_common())
                fault = f"TensorFlow reads a whole set in one way, but it has {found}"
                self._damage.append(ShardFault(str(pattern), fault))
        if not may_lack_shards:
            self._damage += self._find_missing_shards()
        if not (self._tally.records.count or self._damage):
            self._not_seen += (ShardFault(file, "it holds no records") for file in self._files)

    def _check_other(self, file: str, shard: _Shard) -> None:
        """Judge a file without Examples, if it stands where some should be."""
        is_in_set = find_shard_pattern(file) in self._storages
        fault = ShardFault(places.show_location(file), f"no Examples were read: {shard.note}")
        if is_in_set and shard.is_empty:  # a writer with more shards than records leaves some empty
            self._add(file, shard, DatasetTally())
        elif shard.is_lost or (is_in_set and (shard.is_data or find_shard_sets([file]))):
            self._damage.append(fault)
        elif shard.is_data:
            self._not_seen.append(fault)
        elif not self.inputs[file]:
            self._passed_over.append(fault.file)

    def _find_missing_shards(self) -> Iterator[ShardFault]:
        # A choice among the shards of a whole set is no fault, so their neighbours count.
        files = list(self.inputs)
        lacking = [each for each in find_shard_sets(files) if each.first_missing is not None]
        samples = (next(iter(each.files.values())) for each in lacking)
        for folder in {places.get_parent(file) for file in samples if not self.inputs[file]}:
            with suppress(Trouble):
                names = places.list_files_below(folder, recursive=False)
                files += (places.join(folder, name) for name in names)
        for shards in find_shard_sets(files):
            if shards.pattern in self._storages and shards.first_missing is not None:
                fault = shards.describe_missing()
                yield ShardFault(shards.pattern, fault)

    def make_report(self) -> DatasetReport:
        features, groups = [], []
        numbered: list[tuple[int, OddRecord]] = []
        for key in sorted(self._tally.features):
            feature, departures = judge_feature(key, self._tally.features[key])
            features.append(feature)
            for problem, count, first in departures:
                odd = {n: self._name_record(n, key.name, problem, detail) for n, detail in first}
                numbered = nsmallest(MAX_LISTED, [*numbered, *odd.items()])
                groups.append(OddGroup(feature, problem, count, list(odd.values())))
        return DatasetReport(
            self._files,
            self._tally.records.count,
            features,
            [record for _, record in numbered],
            groups,
            self._damage,
            self._not_seen,
            self._troubles,
            self._passed_over,
        )

    def _name_record(self, number: int, feature: str, problem: str, detail: str) -> OddRecord:
        file, record = divmod(number, _RECORDS_PER_FILE)
        return OddRecord(self._files[file], record, feature, problem, detail)


def _read_only_file(loader: Loader, entry: Entry) -> _Shard:
    """Tally the one file that was named, which must hold Examples."""
    source = Source(get_place(entry))
    detection = loader.identify(source, _TYPES)
    stand_in = _find_stand_in(source, detection)
    return stand_in or _read_examples(loader.accept(source, detection, _TYPES))


def _read_shard(in_folder: bool, loader: Loader, entry: Entry) -> _Shard:
    """Tally a file if it holds Examples. In a folder only TFRecords are data."""
    source = Source(get_place(entry))
    is_data = _DATA_NAME.fullmatch(source.plain_name) is not None
    try:
        head = source.read_head(HEAD_BYTES)
        if in_folder and not (is_data or b"\0" in head or find_shard_pattern(source.place)):
            return _Shard(None)  # text, which takes long to identify
        detection = loader.identify(source, _TYPES)
    except Unreadable as error:  # broken compression
        return _Shard(None, note=error.cause, is_lost=_is_named_as_data(source))
    if stand_in := _find_stand_in(source, detection):
        return stand_in
    document = detection.document
    are_tfrecords = detection.encoding == TFRECORD
    if document is None or detection.fault:
        is_data = bool(head) and (is_data or are_tfrecords)
        return _Shard(None, note=str(detection.note), is_data=is_data, is_empty=not head)
    if document.descriptor.name in _TYPES and (are_tfrecords or not in_folder):
        return _read_examples(document)
    note = f"it is {document.descriptor.name}, as {document.encoding}"
    return _Shard(None, note=note, is_data=is_data)


def _is_named_as_data(source: Source) -> bool:
    return any(name.fullmatch(source.plain_name) for name in (_DATA_NAME, _BARE_SHARD_NAME))


def _find_stand_in(source: Source, detection: Detection) -> _Shard | None:
    """Describe what a failed copy has left, such as zeros, which would read as empty Examples."""
    if detection.document and detection.encoding == TFRECORD:
        return None
    found = find_stand_in(source.read_head(HEAD_BYTES))
    return _Shard(None, note=f"it is {found}", is_lost=_is_named_as_data(source)) if found else None


def _read_examples(document: Document) -> _Shard:
    damage: list[Damage] = []
    tally = _count_records(_read_payloads(document, damage))
    faults = [str(each) if each.offset or each.length else each.fault for each in damage]
    storage = str(document.source.compression or "plain")
    if document.encoding != TFRECORD:
        storage += f" {document.encoding}"
    return _Shard(tally, faults, storage, is_empty=not (tally.records.count or damage))


def _count_records(batches: Iterator[tuple[int, list[bytes]]]) -> DatasetTally:
    tally, table = DatasetTally(), UseTable()
    for position, payloads in batches:
        table.add(position, payloads)
        if table.is_full():
            tally.add(table)
            table = UseTable()
    if table.size:
        tally.add(table)
    return tally


def _read_payloads(document: Document, damage: list[Damage]) -> Iterator[tuple[int, list[bytes]]]:
    """Yield the intact records in batches, each with its position, and add the rest to `damage`."""
    if document.encoding.is_binary and document.is_stream:
        # Any Example reads as a SequenceExample, and a later record may have lists.
        document = document.read_as(SEQUENCE_EXAMPLE.descriptor)
        document.is_type_stated = True  # a record that is neither would stop a parser
    if document.encoding == TFRECORD:
        scan = TfRecordScan(document, MergedRecords.DESCRIPTOR)
        yield from ((batch.position, batch.payloads) for batch in scan.read_batches())
        damage += scan.damage + find_early_stop(document.source)
    elif document.is_stream:
        for position, parsed in number_records(_note_damage(document, damage)):
            yield position, [parsed.message.SerializeToString()]
    else:
        yield 0, [document.message.SerializeToString()]


def _note_damage(document: Document, damage: list[Damage]) -> Iterator[ParsedRecord | Damage]:
    for item in document.scan():
        if isinstance(item, Damage):
            damage.append(item)
        yield item
