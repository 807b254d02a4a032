"""`repair`: writing what is intact of each file, and never over bytes that may hold more."""

import json
import re
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from tfpbtool.document.document import Document
from tfpbtool.document.editing.editor import Editor
from tfpbtool.document.editing.results import EncodedFile, Preview, get_suffix
from tfpbtool.document.inspection import Inspection, inspect
from tfpbtool.document.loading import Loader
from tfpbtool.encoding.damage import Damage
from tfpbtool.encoding.encodings import BINARY, DELIMITED, JSONL, TFRECORD
from tfpbtool.encoding.records import jsonl, tfrecord
from tfpbtool.encoding.records.framing import Record, Window
from tfpbtool.errors import Refused, Unreadable, plural, warn
from tfpbtool.files import atomic
from tfpbtool.files.checksum import read_length
from tfpbtool.files.compression import holds_member
from tfpbtool.files.source import Source
from tfpbtool.message.unknown import find_unknown_fields
from tfpbtool.schema.varints import WireError, read_varint

# A longer stretch of damage is not searched, and is taken to hold more.
_MAX_SEARCHED_BYTES = {TFRECORD: 1 << 26, JSONL: 1 << 26, DELIMITED: 1 << 20}
_MAX_OBJECTS_TRIED = 1000  # in one damaged line


def repair(editor: Editor, place: str) -> None:
    """Write the intact records or fields of a file, or of those that a directory stands for."""
    writer = editor.writer
    files = editor.catalog.find_files(place)
    logs = {file: log for file in files if (log := editor.catalog.find_loss_log(file))}
    other_logs = sorted({*logs.values()} - {*files}) if editor.destination.in_place else []
    with writer.lock_inputs(place, [*files, *other_logs]):
        atomic.require_at_rest([file for file in files if writer.will_replace(file)])
        inspections = [inspect(editor.loader, Source(file)) for file in files]
        _require_something_saved(inspections)
        hidden = _find_logs_of_hidden_losses(inspections, logs)
        inspections += [inspect(editor.loader, Source(log)) for log in other_logs if log in hidden]
        for inspection in inspections:
            inspection.ends_in_placeholder = inspection.stored.place in hidden
        repaired = [_encode_repaired(editor, inspection) for inspection in inspections]
        for inspection in inspections:
            if inspection.damage and writer.will_replace(inspection.stored.place):
                _require_not_whole_otherwise(editor.loader, inspection)
                _require_nothing_more_to_save(inspection)
        if not editor.destination.dry_run:
            for inspection in inspections:
                _warn_of_changes(editor, inspection)
        writer.save(repaired)


def _find_logs_of_hidden_losses(
    inspections: Sequence[Inspection], logs: Mapping[str, str]
) -> set[str]:
    """The log of each group of files in which no placeholder would show a loss of records."""
    logged = [(each, logs[each.stored.place]) for each in inspections if each.stored.place in logs]
    shown = {log for inspection, log in logged if inspection.has_placeholder}
    return {log for inspection, log in logged if inspection.has_lost_records} - shown


def _require_something_saved(inspections: Sequence[Inspection]) -> None:
    damaged = [inspection for inspection in inspections if inspection.damage]
    if damaged and not any(inspection.saved_bytes for inspection in inspections):
        cause = f"cannot repair: nothing in it is whole ({damaged[0].damage[0]})"
        raise Refused(cause, "Copy it again from its origin.", damaged[0].source.name)


def _require_not_whole_otherwise(loader: Loader, inspection: Inspection) -> None:
    """A wrong --from makes a healthy file look damaged."""
    if loader.encoding is None:
        return
    try:
        other = inspect(loader.drop_options(), inspection.stored)
    except Unreadable:
        return
    encoding = other.detection.encoding
    if encoding != loader.encoding and not other.damage:
        cause = f"as {encoding} the file is whole, and a repair as {loader.encoding} would cut it"
        raise Refused(cause, "Check --from, or name another file with -o.", other.source.name)


def _require_nothing_more_to_save(inspection: Inspection) -> None:
    """Refuse to replace a file of which other means could save more than this repair does."""
    for damage in _find_doubtful_damage(inspection):
        cause = f"more may be saved from the bytes that a repair would drop (at {damage})"
        remedy = "Keep this file, and write the repair to another with -o."
        raise Refused(cause, remedy, inspection.stored.name)


def _find_doubtful_damage(inspection: Inspection) -> Iterator[Damage]:
    yield from (damage for damage in inspection.damage if damage.may_hide_data)
    encoding = inspection.detection.encoding
    if inspection.stored.compression and _ends_in_plain_record(inspection):
        yield inspection.damage[-1]
    chunks = (
        each for each in inspection.source.read_chunks_and_breaks() if isinstance(each, bytes)
    )
    window = Window(jsonl.to_utf8(chunks) if encoding == JSONL else chunks)
    for damage in sorted(inspection.damage, key=lambda damage: damage.offset):
        drops_bytes = damage.length > 0 and damage.rescued is None and not damage.is_cut
        if drops_bytes and _may_hold_more(inspection, window, damage):
            yield damage


def _ends_in_plain_record(inspection: Inspection) -> bool:
    """Whether records were appended as they are to compressed data, which takes them for noise."""
    document, encoding = inspection.detection.document, inspection.detection.encoding
    if encoding not in (TFRECORD, JSONL):
        return False
    tail = b"".join(deque(inspection.stored.read_stored_chunks(), maxlen=2))
    if encoding == JSONL:
        return _is_record(tail.rstrip().rpartition(b"\n")[2], document)
    return any(isinstance(last, Record) for last in deque(tfrecord.split([tail], None), maxlen=1))


def _may_hold_more(inspection: Inspection, window: Window, damage: Damage) -> bool:
    document, encoding = inspection.detection.document, inspection.detection.encoding
    while window.end < damage.offset and window.hold(window.end, 1):
        pass
    if damage.length > _MAX_SEARCHED_BYTES.get(encoding, 0):
        return not _is_all_zeros(window, damage)
    window.hold(damage.offset, damage.length)
    dropped = window.get_bytes(damage.offset, damage.length)
    if encoding == TFRECORD:
        is_whole_record = dropped == tfrecord.frame(dropped[tfrecord.HEADER : -tfrecord.FOOTER])
        is_one_record = read_length(dropped[: tfrecord.HEADER]) == len(dropped) - tfrecord.OVERHEAD
        return is_whole_record or (not is_one_record and holds_member(dropped))
    if encoding == JSONL:
        return _holds_json_record(dropped, document)
    return document is None or _ends_in_record(dropped, document)


def _is_all_zeros(window: Window, damage: Damage) -> bool:
    offset, end = damage.offset, damage.offset + damage.length
    while offset < end and window.hold(offset, 1):
        piece = window.get_bytes(offset, end - offset)
        if piece.strip(b"\0"):
            return False
        offset += len(piece)
    return True


def _holds_json_record(line: bytes, document: Document | None) -> bool:
    """Whether a bad line starts with whole JSON, or ends in a record that lost its line start."""
    try:
        json.JSONDecoder().raw_decode(line.decode(errors="replace").strip("\0 \t"))
    except (ValueError, RecursionError):
        starts = islice(re.finditer(rb"\{", line), _MAX_OBJECTS_TRIED)
        return any(_is_record(line[start.start() :], document) for start in starts)
    return True


def _ends_in_record(data: bytes, document: Document) -> bool:
    """Whether a length anywhere in the data leads, past a record, to the end or to one more."""

    def end_of_record(offset: int) -> int | None:
        try:
            length, start = read_varint(data, offset)
        except WireError:
            return None
        end = start + length
        return end if end <= len(data) and _is_record(data[start:end], document) else None

    ends = filter(None, map(end_of_record, range(len(data))))
    return any(end == len(data) or end_of_record(end) for end in ends)


def _is_record(payload: bytes, document: Document | None) -> bool:
    try:
        message = document.parse(payload) if document else None
    except Unreadable:
        return False
    return (
        message is not None and bool(message.ListFields()) and not any(find_unknown_fields(message))
    )


def _describe_change(damage: Damage) -> str:
    if damage.rescued is not None:
        return f"mended the record at {damage}"
    if damage.length:
        return f"dropped {plural(damage.length, 'byte')} at {damage}"
    if damage.may_hide_data:
        return f"what was kept may be incomplete or altered, because of the damage at {damage}"
    return f"kept all that inflates, around {damage}"


def _warn_of_changes(editor: Editor, inspection: Inspection) -> None:
    for damage in inspection.damage:
        warn(f"{inspection.stored.name}: {_describe_change(damage)}")
    if inspection.damage and (document := inspection.detection.document):
        editor.catalog.find_kind(document.descriptor).check_repair(document)


def _encode_repaired(editor: Editor, inspection: Inspection) -> EncodedFile:
    source = inspection.stored
    encoding = inspection.detection.encoding
    _require_repairable(inspection)
    remedy = "`repair` keeps the file's encoding. Run `convert` on the result."
    if editor.destination.encoding not in (None, encoding):
        raise Refused("`repair` keeps the file's encoding", "Run `convert` on the result.")
    if not (editor.destination.encoding or editor.writer.is_copying_folder):
        allowed = {*encoding.suffixes, get_suffix(source.plain_name)}
        allowed |= {*BINARY.suffixes} if encoding.is_binary else {".txt", ".json"}
        editor.destination.require_fitting_name(str(encoding), allowed, remedy)
    changes = [_describe_change(damage).removeprefix("dropped ") for damage in inspection.damage]
    lines = [f"- {source.name}: {change}" for change in changes]
    if inspection.ends_in_placeholder:
        lines.append(f"+ {source.name}: a record which says that others were lost")
    preview = Preview(source.name, lines)

    def pieces() -> Iterable[bytes]:
        return inspection.restart().iter_intact_pieces()

    return EncodedFile(
        source, pieces(), encoding, lambda: preview, lambda: not lines, remake=pieces
    )


def _require_repairable(inspection: Inspection) -> None:
    document, encoding, fault, *_ = inspection.detection
    if fault is None or encoding.is_stream or (document and encoding == BINARY):
        return
    by_hand = "Name the type with --type." if encoding == BINARY else "Mend it in an editor."
    raise Refused(f"cannot repair: {fault.cause}", fault.remedy or by_hand, inspection.source.name)
