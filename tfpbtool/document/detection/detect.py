"""Finding a file's type and encoding: by the user's options, by its header, then by its content.

Among the candidates that the content allows, the highest `Rank` wins. A candidate takes part only
if its content speaks for it, or if it is clean and its type is expected: by --type, by the file's
name, or by the command. A tie between expected types goes to the first, and any other tie leaves
the file ambiguous.

A type that is neither expected nor told by the content is a guess. A guess stands only if it is
clean and no other known type is, and it never makes a file damaged.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from tfpbtool.document.detection import result
from tfpbtool.document.detection.candidates import CandidateReader
from tfpbtool.document.detection.result import (
    Detection,
    describe_ambiguous,
    describe_empty,
    describe_lookalike,
    describe_unknown_file,
    require_forced_type,
)
from tfpbtool.document.kind import Candidate, Catalog, Evidence, Lookalike
from tfpbtool.document.sample import Sample
from tfpbtool.encoding.encodings import BINARY, GENERAL_ENCODINGS, JSONL, TEXT, Encoding
from tfpbtool.errors import Trouble
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor, find_type, get_short_name, is_called, list_all_types
from tfpbtool.schema.reflect import get_value_field

_HEADER = r"(?:\s*#[^\n]*\n)*?\s*#\s*proto-message:[ \t]*([\w.]+)"


@dataclass(frozen=True)
class LoadOptions:
    """The kinds, together with --type (`forced_type`), --from (`encoding`) and --schema."""

    catalog: Catalog
    forced_type: Descriptor | None = None
    encoding: Encoding | None = None
    user_types: Sequence[Descriptor] = ()
    schemas: Sequence[str] = ()  # the files that have `user_types`

    def list_all_types(self) -> list[Descriptor]:
        """The user's types and then ours, of which theirs hide those of the same name."""
        hidden = {found.full_name for found in self.user_types}
        return [
            *self.user_types,
            *(ours for ours in list_all_types() if ours.full_name not in hidden),
        ]

    def find_type(self, name: str) -> Descriptor:
        """The type that a user names."""
        if any(is_called(found.full_name, name) for found in self.user_types):
            return find_type(name, self.user_types)
        try:
            return self.catalog.find_type(name)
        except Trouble:  # with the user's types among the suggestions
            return find_type(name, self.list_all_types())


class Rank(NamedTuple):
    """What speaks for a candidate, the weightiest first."""

    is_strong: bool
    is_expected: bool
    is_whole: bool
    is_plausible: bool
    is_clean: bool

    @property
    def is_guess(self) -> bool:
        return not (self.is_strong or self.is_expected)


class Detector:
    """Gathers candidates in rounds, the cheap and likely first, until one cannot be beaten."""

    def __init__(self, sample: Sample, options: LoadOptions, expected: Sequence[str] = ()) -> None:
        self._sample = sample
        self._catalog = options.catalog
        self._forced_type = options.forced_type
        self._ordered_encoding = options.encoding
        name = sample.source.plain_name
        named = [found for found in self._catalog.types.values() if found.is_named_by(name)]
        # What a command expects helps to read a file, but is no ground to call it damaged.
        self._stated = (
            [get_short_name(options.forced_type)]
            if options.forced_type
            else [t.name for t in named]
        )
        self._expected = self._stated if options.forced_type else [*self._stated, *expected]
        self._reader = CandidateReader(
            sample, self._catalog, [options.forced_type] if options.forced_type else []
        )
        self._candidates: list[Candidate] = []
        self._tried: set[str] = set()
        by_name = [found.encoding for found in named if found.encoding and sample.text is None]
        likely = list(dict.fromkeys(by_name)) or sample.list_likely_encodings()
        self._encodings = [options.encoding] if options.encoding else likely

    def decide(self) -> Detection:
        for candidate in self._read_likely():
            self._candidates.append(candidate)
            if self._is_unbeatable(candidate):
                return Detection.of(candidate)
        file_types = [found.descriptor for found in self._catalog.types.values()]
        self._candidates += self._read(file_types, self._encodings)
        if not any(candidate.evidence == Evidence.STRONG for candidate in self._candidates):
            if BINARY in self._encodings and result.is_mangled(self._sample.head):
                return describe_lookalike(result.MANGLED)
            self._candidates += self._try_last_resorts(file_types)
        return self._choose_winner()

    def _read_likely(self) -> Iterator[Candidate]:
        """One by one, so that the usual case loads no other schema."""
        yield from self._read_own_forms()
        yield from self._read(self._iter_claimed_types(), self._encodings)
        for file_type in self._catalog.types.values():
            is_big_one = file_type.is_often_big and self._sample.is_big_binary
            if is_big_one or file_type.encoding in self._encodings:
                yield from self._read([file_type.descriptor], self._encodings)

    def _iter_claimed_types(self) -> Iterator[Descriptor]:
        for name in self._expected:
            yield self._forced_type or self._catalog.types[name].descriptor

    def _read_own_forms(self) -> Iterator[Candidate]:
        ordered = self._ordered_encoding
        is_free = ordered is None and self._sample.text is not None and JSONL not in self._encodings
        for kind in self._catalog.kinds:
            if is_free or ordered in kind.forms:
                candidate = kind.read_form(self._sample, self._forced_type, is_ordered=not is_free)
                yield from [candidate] if candidate else []

    def _read(self, types: Iterable[Descriptor], encodings: list[Encoding]) -> Iterator[Candidate]:
        general = [encoding for encoding in encodings if encoding in GENERAL_ENCODINGS]
        for descriptor in types:
            if get_short_name(descriptor) not in self._tried:
                self._tried.add(get_short_name(descriptor))
                yield from filter(None, (self._reader.read(descriptor, each) for each in general))

    def _try_last_resorts(self, file_types: list[Descriptor]) -> Iterable[Candidate]:
        """Binary that is damaged, or text of a type that is seldom a file."""
        if BINARY in self._encodings and self._sample.text is None:
            types = dict.fromkeys([*self._iter_claimed_types(), *file_types])
            read = self._reader.read_damaged
            damaged = [read(each, get_short_name(each) in self._stated) for each in types]
            if not any(damaged) or self._find_clean_types(BINARY):
                return []
            return filter(None, damaged)
        if any(candidate.fault is None for candidate in self._candidates):
            return []
        with_names = [encoding for encoding in self._encodings if not encoding.is_binary]
        return (
            candidate
            for candidate in self._read(list_all_types(), with_names)
            if not candidate.fault
        )

    def _find_clean_types(self, encoding: Encoding) -> list[str]:
        """Every known type that reads all of the file, and finds nothing that it does not know."""
        return [
            found.full_name for found in list_all_types() if self._reader.is_clean(found, encoding)
        ]

    def _rank(self, candidate: Candidate) -> Rank:
        descriptor = candidate.document.descriptor
        is_whole = candidate.fault is None
        # --type is as good as strong evidence, unless the content speaks against it.
        is_vouched_for = descriptor == self._forced_type and is_whole and candidate.is_clean
        is_plausible = candidate.evidence >= Evidence.PLAUSIBLE
        return Rank(
            is_strong=candidate.evidence == Evidence.STRONG or (is_vouched_for and is_plausible),
            is_expected=get_short_name(descriptor) in self._expected,
            is_whole=is_whole,
            is_plausible=is_plausible,
            is_clean=candidate.is_clean,
        )

    def _is_unbeatable(self, candidate: Candidate) -> bool:
        rank = self._rank(candidate)
        # Of the likely candidates, only an expected type could beat one that lacks nothing else.
        return all(rank._replace(is_expected=rank.is_expected or self._tried >= {*self._expected}))

    def _takes_part(self, candidate: Candidate) -> bool:
        rank = self._rank(candidate)
        if rank.is_guess and candidate.document.encoding.is_binary:
            return rank.is_plausible and rank.is_clean and rank.is_whole
        return rank.is_plausible or (rank.is_expected and rank.is_clean)

    def _choose_winner(self) -> Detection:
        candidates = list(filter(self._takes_part, self._candidates))
        if not candidates:
            return describe_unknown_file(self._sample, self._encodings[0])
        best = max(map(self._rank, candidates))
        leaders = [candidate for candidate in candidates if self._rank(candidate) == best]
        first, encoding = leaders[0], leaders[0].document.encoding
        types = list(
            dict.fromkeys(candidate.document.descriptor.full_name for candidate in leaders)
        )
        if len(types) == 1 and best.is_guess and encoding.is_binary:
            types = list(dict.fromkeys([*types, *self._find_clean_types(encoding)]))
        if best.is_expected or len(types) == 1:
            return Detection.of(first)
        if best.is_whole:
            return describe_ambiguous(types, encoding)
        # Text that has the same mistake whatever its type is best told about that mistake.
        if len({str(candidate.fault) for candidate in leaders}) == 1 and self._sample.text:
            return Detection(None, encoding, first.fault, is_foreign=not best.is_clean)
        return describe_unknown_file(self._sample, self._encodings[0])


def identify(source: Source, options: LoadOptions, expected: Sequence[str] = ()) -> Detection:
    """The file's type and encoding. `expected` are the types that the command works on."""
    sample, catalog, forced_type = Sample(source), options.catalog, options.forced_type
    named = [found for found in catalog.types.values() if found.is_named_by(source.plain_name)]
    if not sample.head:
        detection = describe_empty(source, catalog, named, forced_type, options.encoding)
    else:
        detection = _detect_by_options(sample, options) or _detect_by_content(
            sample, options, expected
        )
    if document := detection.document:
        is_named_so = len(named) == 1 and named[0].descriptor == document.descriptor
        document.is_type_stated = is_named_so or forced_type is not None
    return detection


def _detect_by_options(sample: Sample, options: LoadOptions) -> Detection | None:
    """--type with --from wins, wherever something can be read that way."""
    if options.forced_type is None or options.encoding not in GENERAL_ENCODINGS:
        return None
    reader = CandidateReader(sample, options.catalog, [options.forced_type])
    document = reader.read_as_ordered(options.forced_type, options.encoding)
    return Detection(document, document.encoding) if document else None


def _detect_by_content(sample: Sample, options: LoadOptions, expected: Sequence[str]) -> Detection:
    text = sample.text or ""
    header = re.match(_HEADER, text) if "proto-message" in text else None
    if header and not options.forced_type and options.encoding in (None, TEXT):
        return _detect_by_header(sample, options, header[1])
    is_ordered = options.forced_type and options.encoding
    lookalike = None if is_ordered else result.find_lookalike(sample, options.catalog)
    if lookalike:
        detection = describe_lookalike(lookalike)
    else:
        detection = Detector(sample, options, expected).decide()
    if options.forced_type:
        is_users = options.forced_type in options.user_types
        return (is_users and _detect_by_user_types(sample, options)) or require_forced_type(
            detection, options.forced_type
        )
    if options.user_types and not expected:
        return _detect_by_user_types(sample, options, detection) or detection
    return detection


def _detect_by_header(sample: Sample, options: LoadOptions, name: str) -> Detection:
    """Text that names its own type."""
    # Inside Google, TensorFlow's types have longer packages.
    name = re.sub(r"^.*\btensorflow\.", "tensorflow.", name)
    try:
        descriptor = options.find_type(name)
    except Trouble:
        what = f"a {name} by its header, which is not a known type"
        return describe_lookalike(Lookalike(b"", TEXT, what, "Give its schema with --schema."))
    stated = replace(options, forced_type=descriptor, encoding=TEXT)
    return _detect_by_options(sample, stated) or require_forced_type(
        Detector(sample, stated).decide(), descriptor
    )


def _detect_by_user_types(
    sample: Sample, options: LoadOptions, otherwise: Detection | None = None
) -> Detection | None:
    """A type of the user's that fits, which goes before any of ours."""
    types = [options.forced_type] if options.forced_type else options.user_types
    if otherwise and (ours := otherwise.document):
        types = [found for found in types if found.full_name == ours.descriptor.full_name] or types
    reader = CandidateReader(sample, options.catalog, types)
    for encoding in [options.encoding] if options.encoding else sample.list_likely_encodings():
        tried = (reader.read(found, encoding) for found in types)
        candidates = [candidate for candidate in tried if candidate and candidate.evidence]
        whole = [
            candidate for candidate in candidates if candidate.is_clean and not candidate.fault
        ]
        if not whole and not (otherwise and otherwise.document):
            whole = candidates
        parts = {get_value_field(field).message_type for found in types for field in found.fields}
        outermost = [candidate for candidate in whole if candidate.document.descriptor not in parts]
        best = outermost or whole
        if len(best) == 1:
            return Detection.of(best[0])
        if best:
            names = [candidate.document.descriptor.full_name for candidate in best]
            return describe_ambiguous(names, encoding)
    return None
