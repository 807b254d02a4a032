"""From a Document and its changed messages to bytes, with an account of what would be lost."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from google.protobuf.message import Message

from tfpbtool.document.model import Document
from tfpbtool.encoding import charset, table
from tfpbtool.encoding.codec import Codec, Written
from tfpbtool.encoding.compare import describe_unknown, differences
from tfpbtool.encoding.delta import list_changes, patched
from tfpbtool.encoding.narrowing import narrowed
from tfpbtool.errors import Refused, Unreadable, about, plural
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.schema.reflect import canonical, copy_of


def written(
    document: Document, draft: Sequence[Message], encoding: str, afresh: bool = False
) -> Written:
    """The draft in `encoding`. In the document's own, only what changed is new, unless `afresh`."""
    with about(document.name):
        if document.view and encoding != document.encoding:
            # Only the real type can tell what another encoding would lose.
            data, losses = written(document, draft, document.encoding, afresh)
            real = Document(Source(document.name, data), document.descriptor, document.encoding)
            converted = written(real, real.originals, encoding)
            return Written(converted.data, losses + converted.losses)
        if afresh or encoding != document.encoding:
            return _rendered(document, draft, encoding)
        if document.is_stream:
            return _spliced_stream(document, draft)
        if document.snapshot is None:
            return _splice(document, document.source.read(), document.message, draft[0])
        part = narrowed(document.source.read(), document.snapshot, draft[0])
        old = document.codec.parse(part.data, part.new.DESCRIPTOR)
        data, losses = _splice(document, part.data, old, part.new)
        return Written(part.put_back(data), losses)


def _rendered(document: Document, messages: Sequence[Message], encoding: str) -> Written:
    """The messages written from scratch, so that equal messages give equal bytes."""
    data = b"" if document.is_stream else document.source.read()
    losses = document.codec.extras(data, document.descriptor) if data else []
    if encoding not in table.STREAMS and len(messages) != 1:
        raise Refused(
            f"{encoding} holds one message, and there are {plural(len(messages), 'record')}",
            "Use --to jsonl, delimited or tfrecord, or take one record with `get FILE '[0]'`.",
            document.name,
        )
    frame = table.framing(encoding).frame if encoding in table.STREAMS else bytes
    pieces = [_render(table.codec(encoding), message) for message in messages]
    losses += [loss for piece in pieces for loss in piece.losses]
    return Written(b"".join(frame(piece.data) for piece in pieces), losses)


def _render(codec: Codec, message: Message) -> Written:
    message, losses = _holdable(codec, message)
    data = codec.render(message)
    if codec.may_differ(data):
        back = codec.parse(data, message.DESCRIPTOR)
        if canonical(back) != canonical(message):
            paths = [found.path for found in islice(differences(message, back), 20)]
            losses += [f"the value of {path}" for path in paths] or ["the exact bits of a value"]
    return Written(data, losses)


def _holdable(codec: Codec, message: Message) -> tuple[Message, list[str]]:
    losses = [] if codec.keeps_unknown_fields else describe_unknown(message)
    if losses:
        message = copy_of(message)
        message.DiscardUnknownFields()
    return message, losses


def _splice(document: Document, data: bytes, old: Message, new: Message) -> Written:
    codec = document.codec
    if not data:
        return _render(codec, new)
    new, losses = _holdable(codec, new)
    spliced = codec.splice(data, old, new)
    with suppress(Unreadable):
        back = old if spliced == data else codec.parse(spliced, new.DESCRIPTOR)
        if canonical(back) == canonical(new):
            return Written(spliced, losses)
    # A splice that does not read back as the draft is never written.
    fresh = _render(codec, new)
    return Written(fresh.data, [*losses, *fresh.losses, "the file's own layout"])


def _spliced_stream(document: Document, draft: Sequence[Message]) -> Written:
    records = [record for record, _ in document.records]
    frame, original = table.framing(document.encoding).frame, document.source.read()
    data = original
    if document.encoding == "jsonl":  # whose offsets count in UTF-8
        data = charset.decode(original).encode()
    patches, losses = [], []
    for index, old, new in list_changes(document.originals, draft):
        start = records[index].offset if index < len(records) else len(data)
        end = start if old is None else start + records[index].length
        payload = b"" if old is None else records[index].payload
        piece = Written(b"", []) if new is None else _splice(document, payload, old, new)
        patches.append((start, end, b"" if new is None else frame(piece.data)))
        losses += piece.losses
        if (old is None or new is None) and _shifts_positions(document, index, len(records)):
            losses.append("record positions, to which stack frames refer")
    if document.encoding != "jsonl":
        return Written(patched(data, patches), losses)
    if data and not data.endswith(b"\n") and any(start == len(data) for start, _, _ in patches):
        patches.insert(0, (len(data), len(data), b"\n"))
    return Written(charset.encode_like(original, patched(data, patches).decode()), losses)


def _shifts_positions(document: Document, index: int, count: int) -> bool:
    return layout.holds_sources(document.source.plain_name) and index < count
