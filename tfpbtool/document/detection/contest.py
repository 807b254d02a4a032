"""Choosing among the readings of a file, by one rule: the highest `Rank` wins.

A reading takes part only if its content speaks for it, or if it is clean and its type is claimed.
A type is claimed by --type, by the file's name, or by the command that expects it. A tie between
claimed types goes to the first, and any other tie leaves the file ambiguous.

A type that is neither claimed nor told by the content is a guess. A guess stands only if it is
clean and no other known type is, and it never makes a file damaged.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from tfpbtool.document.detection import lookalikes
from tfpbtool.document.detection.identity import (
    Identity,
    identity_of_ambiguous,
    identity_of_lookalike,
    identity_of_unknown,
)
from tfpbtool.document.detection.readings import Reader, Reading
from tfpbtool.document.detection.sample import Sample
from tfpbtool.document.kind import Evidence
from tfpbtool.document.orders import Orders
from tfpbtool.encoding.encodings import BINARY, GENERAL_ENCODINGS, JSONL, Encoding
from tfpbtool.schema.names import all_types, short_name
from tfpbtool.schema.pool import Descriptor


class Rank(NamedTuple):
    """What speaks for a reading, the weightiest first."""

    is_telling: bool
    is_claimed: bool
    is_whole: bool
    is_plausible: bool
    is_clean: bool

    @property
    def is_guess(self) -> bool:
        return not (self.is_telling or self.is_claimed)


class Contest:
    """Gathers readings in rounds, the cheap and likely first, until one cannot be beaten."""

    def __init__(self, sample: Sample, orders: Orders, expected: Sequence[str] = ()) -> None:
        self._sample = sample
        self._catalog = orders.catalog
        self._wanted = orders.wanted
        self._ordered_encoding = orders.encoding
        name = sample.source.plain_name
        named = [found for found in self._catalog.types.values() if found.is_named_by(name)]
        # What a command expects helps to read a file, but is no ground to call it damaged.
        self._stated = [short_name(orders.wanted)] if orders.wanted else [t.name for t in named]
        self._claimed = self._stated if orders.wanted else [*self._stated, *expected]
        self._reader = Reader(sample, self._catalog, [orders.wanted] if orders.wanted else [])
        self._readings: list[Reading] = []
        self._tried: set[str] = set()
        by_name = [found.encoding for found in named if found.encoding and sample.text is None]
        likely = list(dict.fromkeys(by_name)) or sample.likely_encodings()
        self._encodings = [orders.encoding] if orders.encoding else likely

    def decide(self) -> Identity:
        for reading in self._likely_readings():
            self._readings.append(reading)
            if self._is_unbeatable(reading):
                return Identity.of(reading)
        file_types = [found.descriptor for found in self._catalog.types.values()]
        self._readings += self._read(file_types, self._encodings)
        if not any(reading.evidence == Evidence.TELLING for reading in self._readings):
            if BINARY in self._encodings and lookalikes.is_mangled(self._sample.head):
                return identity_of_lookalike(lookalikes.MANGLED)
            self._readings += self._last_resorts(file_types)
        return self._winner()

    def _likely_readings(self) -> Iterator[Reading]:
        """One by one, so that the usual case loads no other schema."""
        yield from self._own_forms()
        yield from self._read(self._claimed_types(), self._encodings)
        for file_type in self._catalog.types.values():
            is_big_one = file_type.is_often_big and self._sample.is_big_binary
            if is_big_one or file_type.encoding in self._encodings:
                yield from self._read([file_type.descriptor], self._encodings)

    def _claimed_types(self) -> Iterator[Descriptor]:
        for name in self._claimed:
            yield self._wanted or self._catalog.types[name].descriptor

    def _own_forms(self) -> Iterator[Reading]:
        ordered = self._ordered_encoding
        is_free = ordered is None and self._sample.text is not None and JSONL not in self._encodings
        for kind in self._catalog.kinds:
            if is_free or ordered in kind.forms:
                reading = kind.read_form(self._sample, self._wanted, is_ordered=not is_free)
                yield from [reading] if reading else []

    def _read(self, types: Iterable[Descriptor], encodings: list[Encoding]) -> Iterator[Reading]:
        general = [encoding for encoding in encodings if encoding in GENERAL_ENCODINGS]
        for descriptor in types:
            if short_name(descriptor) not in self._tried:
                self._tried.add(short_name(descriptor))
                yield from filter(None, (self._reader.read(descriptor, each) for each in general))

    def _last_resorts(self, file_types: list[Descriptor]) -> Iterable[Reading]:
        """Binary that is damaged, or text of a type that is seldom a file."""
        if BINARY in self._encodings and self._sample.text is None:
            types = dict.fromkeys([*self._claimed_types(), *file_types])
            read = self._reader.read_damaged
            damaged = [read(each, short_name(each) in self._stated) for each in types]
            if not any(damaged) or self._clean_types(BINARY):
                return []
            return filter(None, damaged)
        if any(reading.fault is None for reading in self._readings):
            return []
        with_names = [encoding for encoding in self._encodings if not encoding.is_binary]
        return (reading for reading in self._read(all_types(), with_names) if not reading.fault)

    def _clean_types(self, encoding: Encoding) -> list[str]:
        """Every known type that reads all of the file, and finds nothing that it does not know."""
        return [found.full_name for found in all_types() if self._reader.is_clean(found, encoding)]

    def _rank(self, reading: Reading) -> Rank:
        descriptor = reading.document.descriptor
        is_whole = reading.fault is None
        # --type is as good as telling content, unless the content speaks against it.
        is_vouched_for = descriptor == self._wanted and is_whole and reading.is_clean
        is_plausible = reading.evidence >= Evidence.PLAUSIBLE
        return Rank(
            is_telling=reading.evidence == Evidence.TELLING or (is_vouched_for and is_plausible),
            is_claimed=short_name(descriptor) in self._claimed,
            is_whole=is_whole,
            is_plausible=is_plausible,
            is_clean=reading.is_clean,
        )

    def _is_unbeatable(self, reading: Reading) -> bool:
        rank = self._rank(reading)
        # Of the likely readings, only a claimed type could beat one that lacks nothing else.
        return all(rank._replace(is_claimed=rank.is_claimed or self._tried >= {*self._claimed}))

    def _takes_part(self, reading: Reading) -> bool:
        rank = self._rank(reading)
        if rank.is_guess and reading.document.encoding.is_binary:
            return rank.is_plausible and rank.is_clean and rank.is_whole
        return rank.is_plausible or (rank.is_claimed and rank.is_clean)

    def _winner(self) -> Identity:
        readings = list(filter(self._takes_part, self._readings))
        if not readings:
            return identity_of_unknown(self._sample, self._encodings[0])
        best = max(map(self._rank, readings))
        leaders = [reading for reading in readings if self._rank(reading) == best]
        first, encoding = leaders[0], leaders[0].document.encoding
        types = list(dict.fromkeys(reading.document.descriptor.full_name for reading in leaders))
        if len(types) == 1 and best.is_guess and encoding.is_binary:
            types = list(dict.fromkeys([*types, *self._clean_types(encoding)]))
        if best.is_claimed or len(types) == 1:
            return Identity.of(first)
        if best.is_whole:
            return identity_of_ambiguous(types, encoding)
        # Text that has the same mistake whatever its type is best told about that mistake.
        if len({str(reading.fault) for reading in leaders}) == 1 and self._sample.text:
            return Identity(None, encoding, first.fault, is_foreign=not best.is_clean)
        return identity_of_unknown(self._sample, self._encodings[0])
