"""`verify` over files and folders: the order of the rows, and the checks of sets of shards."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import islice
from typing import NamedTuple

from tfpbtool.document.loading import Loader
from tfpbtool.document.parallel import SERIAL, Parallelism, run_tasks
from tfpbtool.document.results import VerifyResult
from tfpbtool.document.survey import (
    Entry,
    Survey,
    find_shard_pattern,
    find_shard_sets,
    get_place,
    group_files,
    has_vanished,
    is_sidecar,
    list_parts,
    survey,
)
from tfpbtool.document.verify_file import Checked, FileVerifier
from tfpbtool.errors import Trouble, Unreadable, plural, warn
from tfpbtool.files import places

_MAX_SHARDS = 10**6  # that are held against a glob, since a name can state any number


class VerifyOptions(NamedTuple):
    """--finite, --partial, and where the work is done."""

    finite: bool = False
    partial: bool = False  # only a part of each data set was copied
    parallelism: Parallelism = SERIAL


class Verification:
    """One `verify` command. `iter_results` does the work, and fills in the two lists as it goes.

    `troubles` are the inputs that could not be judged, and `passed_over` the files of no known kind
    in the folders.
    """

    def __init__(self, loader: Loader, named: Sequence[str], options: VerifyOptions) -> None:
        self._loader = loader
        self._named = named
        self.options = options
        self.troubles: list[Trouble] = []
        self.passed_over: list[str] = []

    def iter_results(self) -> Iterator[VerifyResult]:
        """Judge each named file, and every known file below each named directory."""
        files: list[str] = []  # those in a row, which share one pool
        for named in self._named:
            try:
                found = places.expand(named)
            except Trouble as trouble:
                self.troubles.append(trouble)
                continue
            if found == [(named, False)]:
                files.append(named)
                continue
            yield from self._verify_files(files)
            files = []
            yield from self._require_results(named, self._verify_matches(named, found))
        yield from self._verify_files(files)

    def _require_results(
        self, named: str, results: Iterator[VerifyResult]
    ) -> Iterator[VerifyResult]:
        troubles_before, has_results = len(self.troubles), False
        for result in results:
            has_results = True
            yield result
        if not has_results and len(self.troubles) == troubles_before:
            cause = "the directory holds no file of a known kind"
            self.troubles.append(Unreadable(cause, file=places.show_location(named)))

    def _verify_matches(self, named: str, found: list[tuple[str, bool]]) -> Iterator[VerifyResult]:
        """Judge a directory, or what a glob matches as if a directory held just that."""
        matched = group_files(self._loader.catalog, [file for file, is_dir in found if not is_dir])
        # A glob may pick a part of a file set, which is then not judged as the whole.
        entries = [each for each in matched.entries if get_place(each) in list_parts(each)]
        yield from self._verify_survey(
            matched._replace(entries=entries), places.get_base_name(named)
        )
        for folder in (place for place, is_dir in found if is_dir):
            try:
                below = survey(self._loader.catalog, folder)
            except Trouble as trouble:
                self.troubles.append(trouble)
                continue
            yield from self._verify_survey(below)
            for kind in self._loader.catalog.kinds:
                yield from map(VerifyResult.missing, kind.find_missing_files(below.files))

    def _verify_files(self, files: list[str]) -> Iterator[VerifyResult]:
        # A shell's `*` also names the files that other tools keep beside the data.
        wanted = [file for file in files if not is_sidecar(file)] or files
        self.passed_over += map(places.show_location, sorted({*files} - {*wanted}))
        shards = _ShardChecks()
        for entry, checked in self._check(wanted, in_folder=False):
            shards.note(get_place(entry), checked)
            yield from checked.results
        yield from shards.find_mixed_compression()
        for lacking in shards.find_missing(wanted, "*") if len(wanted) > 1 else []:
            if not self.options.partial:  # the user may have named only some on purpose
                warn(f"{lacking.file}: not all of its shards were named")

    def _verify_survey(self, found: Survey, glob: str = "*") -> Iterator[VerifyResult]:
        """Judge what was listed. A shard counts as missing only if `glob` would have matched it."""
        self.troubles += found.unseen
        shards = _ShardChecks()
        unknown = []
        for entry, checked in self._check(found.entries, in_folder=True):
            yield from shards.note(get_place(entry), checked)
            yield from checked.results
            if not checked.results:
                unknown.append(get_place(entry))
        unknown = [file for file in unknown if not shards.is_in_data_set(file)]
        self.passed_over += map(places.show_location, unknown + found.sidecars)
        yield from shards.find_mixed_compression()
        if not self.options.partial:
            yield from shards.find_missing([*found.files, *(e.file for e in found.unseen)], glob)

    def _check(self, entries: Sequence[Entry], in_folder: bool) -> Iterator[tuple[Entry, Checked]]:
        task = FileVerifier(self.options.finite, in_folder).check
        results = run_tasks(task, self._loader, entries, self.options.parallelism, "Verifying")
        for checked, entry in zip(results, entries, strict=True):
            has_failed = isinstance(checked, Trouble) or any(
                not result.is_ok for result in checked.results
            )
            # A running job deletes old checkpoints. What is gone is no part of the folder now.
            if has_failed and in_folder and has_vanished(entry):
                warn(f"{places.show_location(get_place(entry))} was deleted meanwhile")
            elif isinstance(checked, Trouble):
                self.troubles.append(checked)
            else:
                yield entry, checked


class _ShardChecks:
    """Holds the files of a data set to each other, since TensorFlow reads them all alike."""

    def __init__(self) -> None:
        # By the pattern of a set: how its files of TFRecords are compressed, and its other files.
        self._compressions: dict[str, Counter[str]] = defaultdict(Counter)
        self._examples: dict[tuple[str, str], str] = {}
        self._others: dict[str, str] = {}
        self._strangers: dict[str, list[VerifyResult]] = defaultdict(list)

    def note(self, file: str, checked: Checked) -> list[VerifyResult]:
        """Note a file. Give the results of shards that are now known to have lost their records."""
        pattern = find_shard_pattern(file)
        if pattern is None:
            return []
        name = places.show_location(file)
        if checked.holds_tfrecords and not checked.is_empty:
            compression = checked.compression or "plain"
            self._compressions[pattern][compression] += 1
            self._examples.setdefault((pattern, compression), places.get_base_name(file))
        elif checked.other_encoding and find_shard_sets([file]):
            self._others[pattern] = f"{places.get_base_name(file)} is {checked.other_encoding}"
        elif not checked.results and find_shard_sets([file]):
            fault = "it does not begin as TFRecords do, unlike other shards of its set"
            empty = VerifyResult(name, 0, [], [])
            stranger = empty if checked.is_empty else VerifyResult.unusable(name, fault)
            self._strangers[pattern].append(stranger)
        return self._strangers.pop(pattern, []) if pattern in self._compressions else []

    def is_in_data_set(self, file: str) -> bool:
        """Whether a file is numbered as one of a set that holds TFRecords."""
        return find_shard_pattern(file) in self._compressions and bool(find_shard_sets([file]))

    def find_mixed_compression(self) -> Iterator[VerifyResult]:
        for pattern, counts in self._compressions.items():
            if other := self._others.get(pattern):
                yield VerifyResult.unusable(pattern, f"its shards hold TFRecords, but {other}")
            if len(counts) > 1:
                (usual, count), (odd, _) = counts.most_common(2)
                fault = (
                    f"TensorFlow takes one compression for a whole set, but "
                    f"{self._examples[pattern, odd]} is {odd}, "
                    f"beside {plural(count, usual + ' file')}"
                )
                yield VerifyResult.unusable(pattern, fault)

    def find_missing(self, files: Iterable[str], glob: str) -> Iterator[VerifyResult]:
        for shards in find_shard_sets(files):
            is_wanted = (fnmatchcase(name, glob) for name in shards.list_missing_names())
            if shards.pattern in self._compressions and any(islice(is_wanted, _MAX_SHARDS)):
                fault = shards.describe_missing()
                yield VerifyResult.unusable(shards.pattern, fault)._replace(records=None)
