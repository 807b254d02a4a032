"""Finding a file's type and encoding: by the user's options, by its header, then by its content.

Among the candidates that the content allows, the highest `Rank` wins.

A reading takes part only if its content speaks for it, or if it is clean and its type is claimed.
A type is claimed by --type, by the file's name, or by the command that expects it. A tie between
claimed types goes to the first, and any other tie leaves the file ambiguous.

A type that is neither claimed nor told by the content is a guess. A guess stands only if it is
clean and no other known type is, and it never makes a file damaged.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tfpbtool.document.detection import result
from tfpbtool.document.detection.candidates import Reader
from tfpbtool.document.detection.result import (
    Identity,
    as_wanted,
    identity_of_ambiguous,
    identity_of_empty,
    identity_of_lookalike,
    identity_of_unknown,
)
from tfpbtool.document.kind import Catalog, Evidence, Lookalike, Reading
from tfpbtool.document.sample import Sample
from tfpbtool.encoding.encodings import BINARY, GENERAL_ENCODINGS, JSONL, TEXT, Encoding
from tfpbtool.errors import Trouble
from tfpbtool.files.source import Source
from tfpbtool.schema.names import all_types, find_type, is_called, short_name
from tfpbtool.schema.pool import Descriptor
from tfpbtool.schema.reflect import value_field

_HEADER = r"(?:\s*#[^\n]*\n)*?\s*#\s*proto-message:[ \t]*([\w.]+)"


@dataclass(frozen=True)
class Orders:
    """The kinds, together with --type (`wanted`), --from (`encoding`) and --schema."""

    catalog: Catalog
    wanted: Descriptor | None = None
    encoding: Encoding | None = None
    user_types: Sequence[Descriptor] = ()

    def all_types(self) -> list[Descriptor]:
        """The user's types and then ours, of which theirs hide those of the same name."""
        hidden = {found.full_name for found in self.user_types}
        return [*self.user_types, *(ours for ours in all_types() if ours.full_name not in hidden)]

    def find_type(self, name: str) -> Descriptor:
        """The type that a user names."""
        if any(is_called(found.full_name, name) for found in self.user_types):
            return find_type(name, self.user_types)
        try:
            return self.catalog.find_type(name)
        except Trouble:  # with the user's types among the suggestions
            return find_type(name, self.all_types())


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
            if BINARY in self._encodings and result.is_mangled(self._sample.head):
                return identity_of_lookalike(result.MANGLED)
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


def identify(source: Source, orders: Orders, expected: Sequence[str] = ()) -> Identity:
    """The file's type and encoding. `expected` are the types that the command works on."""
    sample, catalog, wanted = Sample(source), orders.catalog, orders.wanted
    named = [found for found in catalog.types.values() if found.is_named_by(source.plain_name)]
    if not sample.head:
        identity = identity_of_empty(source, catalog, named, wanted, orders.encoding)
    else:
        identity = _by_orders(sample, orders) or _by_content(sample, orders, expected)
    if document := identity.document:
        is_named_so = len(named) == 1 and named[0].descriptor == document.descriptor
        document.is_type_stated = is_named_so or wanted is not None
    return identity


def _by_orders(sample: Sample, orders: Orders) -> Identity | None:
    """--type with --from wins, wherever something can be read that way."""
    if orders.wanted is None or orders.encoding not in GENERAL_ENCODINGS:
        return None
    reader = Reader(sample, orders.catalog, [orders.wanted])
    document = reader.read_as_ordered(orders.wanted, orders.encoding)
    return Identity(document, document.encoding) if document else None


def _by_content(sample: Sample, orders: Orders, expected: Sequence[str]) -> Identity:
    text = sample.text or ""
    header = re.match(_HEADER, text) if "proto-message" in text else None
    if header and not orders.wanted and orders.encoding in (None, TEXT):
        return _by_header(sample, orders, header[1])
    is_ordered = orders.wanted and orders.encoding
    lookalike = None if is_ordered else result.by_first_bytes(sample, orders.catalog)
    if lookalike:
        identity = identity_of_lookalike(lookalike)
    else:
        identity = Contest(sample, orders, expected).decide()
    if orders.wanted:
        is_users = orders.wanted in orders.user_types
        return (is_users and _by_user_types(sample, orders)) or as_wanted(identity, orders.wanted)
    if orders.user_types and not expected:
        return _by_user_types(sample, orders, identity) or identity
    return identity


def _by_header(sample: Sample, orders: Orders, name: str) -> Identity:
    """Text that names its own type."""
    # Inside Google, TensorFlow's types have longer packages.
    name = re.sub(r"^.*\btensorflow\.", "tensorflow.", name)
    try:
        descriptor = orders.find_type(name)
    except Trouble:
        what = f"a {name} by its header, which is not a known type"
        return identity_of_lookalike(Lookalike(b"", TEXT, what, "Give its schema with --schema."))
    stated = replace(orders, wanted=descriptor, encoding=TEXT)
    return _by_orders(sample, stated) or as_wanted(Contest(sample, stated).decide(), descriptor)


def _by_user_types(
    sample: Sample, orders: Orders, otherwise: Identity | None = None
) -> Identity | None:
    """A type of the user's that fits, which goes before any of ours."""
    types = [orders.wanted] if orders.wanted else orders.user_types
    if otherwise and (ours := otherwise.document):
        types = [found for found in types if found.full_name == ours.descriptor.full_name] or types
    reader = Reader(sample, orders.catalog, types)
    for encoding in [orders.encoding] if orders.encoding else sample.likely_encodings():
        tried = (reader.read(found, encoding) for found in types)
        readings = [reading for reading in tried if reading and reading.evidence]
        whole = [reading for reading in readings if reading.is_clean and not reading.fault]
        if not whole and not (otherwise and otherwise.document):
            whole = readings
        parts = {value_field(field).message_type for found in types for field in found.fields}
        outermost = [reading for reading in whole if reading.document.descriptor not in parts]
        best = outermost or whole
        if len(best) == 1:
            return Identity.of(best[0])
        if best:
            names = [reading.document.descriptor.full_name for reading in best]
            return identity_of_ambiguous(names, encoding)
    return None
