"""Weighing the trials against one another."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.detect import lookalikes
from tfpbtool.detect.evidence import Evidence
from tfpbtool.detect.trials import HEAD_BYTES, Guess, Trials
from tfpbtool.encoding import table, wire
from tfpbtool.errors import Unreadable, listing
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.schema.names import FILE_TYPES, all_types, file_type, short_name
from tfpbtool.schema.pool import Descriptor

_CHOOSE = "Name the type with --type."
_USUALLY_BIG = ("SavedModel", "GraphDef", "MetaGraphDef", "profiler.XSpace")
_TYPE_BY_NAME = {
    "saved_model.pb": "SavedModel",
    "saved_model.pbtxt": "SavedModel",
    "fingerprint.pb": "FingerprintDef",
    ".meta": "MetaGraphDef",
    ".xplane.pb": "profiler.XSpace",
    ".trace": "profiler.Trace",
}


class Identity(NamedTuple):
    """`fault` says why there is no type, or what is wrong with a file whose type is known."""

    descriptor: Descriptor | None
    encoding: str | None
    fault: Unreadable | None = None
    candidates: Sequence[str] = ()
    message: Message | None = None
    foreign: bool = False  # the file may well be whole, but it is something else
    evidence: Evidence = Evidence.NONE


def identify(
    source: Source,
    wanted: Descriptor | None = None,
    encoding: str | None = None,
    expected: Sequence[str] = (),
) -> Identity:
    """`wanted` and `encoding` are orders. `expected` types win unless the content says not."""
    trials = Trials(source)
    if not trials.head:
        return _empty(source, wanted, encoding)
    if found := lookalikes.by_first_bytes(trials.head, trials.text):
        return _lookalike(found)
    encodings = [encoding] if encoding else trials.encodings()
    if wanted:
        return _as_ordered(trials, wanted, encodings, insisted=encoding is not None)

    # The likely types first, one by one, so that the usual case loads no other schema.
    named = [name for end, name in _TYPE_BY_NAME.items() if source.plain_name.endswith(end)]
    named += ["DebugEvent"] if encodings == ["tfrecord"] else []
    likely: list[Guess] = []
    by_size = _USUALLY_BIG if len(trials.head) == HEAD_BYTES and trials.text is None else ()
    for name in dict.fromkeys([*named, *expected, *by_size]):
        for guess in _attempts(trials, [file_type(name)], encodings):
            if guess.rank == (Evidence.TELLING, True, True):
                return _identity(guess)
            likely.append(guess)
    own = [guess for guess in likely if short_name(guess.descriptor) in (*named, *expected)]
    return _weighed(trials, own, encodings, [*named, *expected])


def _attempts(trials: Trials, types: Iterable[Descriptor], encodings: list[str]) -> Iterable[Guess]:
    for descriptor in types:
        for encoding in encodings:
            if encoding in table.CLUSTER_FORMS and descriptor.name != "ClusterDef":
                continue
            if guess := trials.attempt(descriptor, encoding):
                yield guess


def _weighed(
    trials: Trials, likely: list[Guess], encodings: list[str], names: list[str]
) -> Identity:
    types = [file_type(name) for name in FILE_TYPES]
    others = [file_type(name) for name in FILE_TYPES if name not in names]
    guesses = [*likely, *_attempts(trials, others, encodings)]
    if not any(guess.evidence == Evidence.TELLING for guess in guesses):
        if "binary" in encodings and (found := lookalikes.mangled(trials.head)):
            return _lookalike(found)
        if "binary" in encodings and trials.text is None:
            guesses += filter(None, map(trials.attempt_damaged, types))
        elif not any(guess.fault is None for guess in guesses):
            rare = [descriptor for descriptor in all_types() if descriptor not in types]
            named = [name for name in encodings if name in ("text", "json", "jsonl")]
            guesses += [guess for guess in _attempts(trials, rare, named) if guess.fault is None]

    best = max((guess.rank for guess in guesses), default=(Evidence.NONE, False, False))
    preferred = [file_type(name) for name in names]
    own = [g for g in guesses if g.descriptor in preferred and (g.clean or g.evidence)]
    own = [g for g in own if g.rank == best or best[0] < Evidence.TELLING]
    if own:
        return _identity(max(own, key=lambda guess: (guess.fault is None, guess.rank)))
    leaders = [guess for guess in guesses if guess.rank == best]
    candidates = list(dict.fromkeys(guess.descriptor.full_name for guess in leaders))
    if best[0] == Evidence.NONE:
        return _unknown(trials, encodings)
    if best[0] < Evidence.TELLING and not best[1] and candidates[1:]:
        # Text that has the same mistake whatever its type is best told about that mistake.
        first, causes = leaders[0], {str(guess.fault) for guess in leaders}
        agreed = len(causes) == 1 and first.encoding != "binary"
        return (
            Identity(None, first.encoding, first.fault) if agreed else _unknown(trials, encodings)
        )
    if len(candidates) == 1:
        return _identity(leaders[0])
    cause = f"the content fits several types: {listing(candidates)}"
    return Identity(None, leaders[0].encoding, Unreadable(cause, _CHOOSE), candidates)


def _as_ordered(
    trials: Trials, wanted: Descriptor, encodings: list[str], insisted: bool
) -> Identity:
    guesses = [guess for encoding in encodings if (guess := trials.attempt(wanted, encoding))]
    best = max(guesses, key=lambda guess: (guess.fault is None, guess.rank), default=None)
    fits = best and best.fault is None and (best.clean or best.evidence == Evidence.TELLING)
    if best and fits and (best.evidence or insisted):
        return _identity(best)
    actual = identify(trials.source, encoding=encodings[0] if len(encodings) == 1 else None)
    if actual.descriptor == wanted:
        return actual
    # Wrong types often parse, so one that makes no sense gives way to one that clearly does.
    if best and not best.fault and (fits or insisted) and actual.evidence < Evidence.TELLING:
        return _identity(best)
    if actual.descriptor and not actual.fault:
        name = actual.descriptor.full_name
        fault = Unreadable(f"this is a {name}, not a {wanted.full_name}", f"Try --type {name}.")
        return Identity(None, actual.encoding, fault, [name], foreign=True)
    if best is None and "binary" in encodings and not lookalikes.mangled(trials.head):
        best = trials.attempt_damaged(wanted)
    if best:
        return _identity(best)
    reason = f" ({actual.fault.cause})" if actual.fault else ""
    fault = Unreadable(f"this is not a {wanted.full_name}{reason}", "Check --type and --from.")
    return Identity(None, actual.encoding, fault, actual.candidates, foreign=True)


def _identity(guess: Guess) -> Identity:
    descriptor, encoding, evidence, _, fault, message = guess
    return Identity(descriptor, encoding, fault, message=message, evidence=evidence)


def _lookalike(found: lookalikes.Lookalike) -> Identity:
    fault = Unreadable(f"this is {found.name}", found.remedy)
    return Identity(None, found.encoding, fault, foreign=found is not lookalikes.MANGLED)


def _empty(source: Source, wanted: Descriptor | None, encoding: str | None) -> Identity:
    if layout.is_dump_file(source.plain_name):
        return Identity(wanted or file_type("DebugEvent"), encoding or "tfrecord")
    encoding = encoding or table.by_suffix(source.plain_name) or "binary"
    if wanted:
        return Identity(wanted, encoding)
    remedy = "To read it as a default message, name the type with --type."
    return Identity(None, encoding, Unreadable("the file is empty", remedy), foreign=True)


def _unknown(trials: Trials, encodings: list[str]) -> Identity:
    raw = "`tfpbtool show --raw` decodes it without a schema."
    if encodings[0] in table.STREAMS:
        return Identity(None, encodings[0], Unreadable("records of an unknown type", raw))
    if "json" in encodings:
        from tfpbtool.encoding.cluster_json import read_form

        try:
            read_form(trials.source.read())
        except Unreadable as syntax:
            return Identity(None, "json", syntax)
        return Identity(
            None, "json", Unreadable("JSON, but of no known type", _CHOOSE), foreign=True
        )
    if trials.text is not None and re.match(r"\s*\[\s*\{", trials.text):
        fault = Unreadable("line 1, column 1: a JSON array", "Put one object on each line.")
        return Identity(None, "json", fault, foreign=True)
    if trials.text is not None and encodings != ["binary"]:
        cause = "line 1, column 1: text, but not a known message or cluster"
        return Identity(None, "text", Unreadable(cause), foreign=True)
    try:
        list(wire.scan(trials.source.read()))
    except wire.WireError as error:
        error.cause = f"not a whole protobuf message ({error.cause})"
        return Identity(None, "binary", error)
    return Identity(
        None, "binary", Unreadable("a protobuf message of an unknown type", raw), foreign=True
    )
