"""From an edit to the bytes of a file: choosing the encoding, and the checks before a write."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.editing.checked import choose_codec, render, splice
from tfpbtool.document.editing.records import (
    RecordChange,
    RecordEdit,
    RecordWriter,
    compare_with_draft,
)
from tfpbtool.document.editing.results import (
    ENCODING_SUFFIXES,
    Destination,
    EncodedFile,
    Preview,
    get_suffix,
)
from tfpbtool.document.kind import Catalog, PendingWrite
from tfpbtool.encoding import charset
from tfpbtool.encoding.binary.wire import find_overruled_field
from tfpbtool.encoding.delta import BY_CONTENT, Pairing
from tfpbtool.encoding.encodings import BINARY, JSON, Encoding, Written
from tfpbtool.errors import Refused, about, listing, plural, warn
from tfpbtool.files.source import Source
from tfpbtool.message.differences import find_differences
from tfpbtool.message.partial import PartialMessage
from tfpbtool.schema.pool import find_missing_required, has_required_fields

_POSITIONS = "record positions, to which other files refer"


class EditOptions(NamedTuple):
    """What a kind can say about its edit."""

    # By a type's name, the paths to all that the edit reads or changes, in a binary message of
    # which the rest then stays bytes. The edit must move no element of a list on those paths.
    needed_paths: Mapping[str, Sequence[str]] = MappingProxyType({})
    json_encoding: Encoding = JSON  # for an output that is named *.json
    rewrite_above: int | None = None  # a binary message of more bytes is written from scratch
    has_preview: bool = True  # False where a diff would be too long to read


class EditedPart(NamedTuple):
    """The part of a binary message that an edit needs, and the same as a document."""

    message: PartialMessage
    document: Document


@dataclass
class Edit:
    """An edit of messages in memory. The caller changes `draft`, which starts as the file's."""

    document: Document
    draft: list[Message]
    rewrite: bool = False  # write it from scratch, without a splice
    pairing: Pairing = BY_CONTENT
    part: EditedPart | None = None  # if only that is drafted
    typed_text: bytes | None = None  # the draft as the user wrote it in an editor
    size: int = 0  # of the result, once it is made

    @property
    def message(self) -> Message:
        """The draft's only message."""
        if len(self.draft) != 1:
            raise Refused(f"a stream of {len(self.draft)} records, where one message is needed")
        return self.draft[0]

    @property
    def original(self) -> Document:
        """What the draft started as."""
        return self.part.document if self.part else self.document


class Encoder(NamedTuple):
    """Encodes edits for one destination. With `is_in_copy`, they go into a copy of a folder."""

    catalog: Catalog
    destination: Destination
    options: EditOptions = EditOptions()
    is_in_copy: bool = False

    def choose_encoding(self, document: Document, is_one_message: bool = True) -> Encoding:
        """Give the encoding of --to, or else of the suffix of -o, or else the document's own."""
        own, by_suffix = document.encoding, self._encoding_by_suffix
        if self.destination.encoding:
            return self.destination.encoding
        if by_suffix == JSON:
            return own if own in (JSON, *self.catalog.forms) else self.options.json_encoding
        if by_suffix == BINARY and own.is_binary and not is_one_message:
            return own  # binary streams have no suffix of their own
        return by_suffix or own

    def encode_edit(self, edit: Edit) -> EncodedFile:
        """Encode a draft. Raises Refused if the result would lose something."""
        document = edit.document
        if document.is_stream:
            changes = list(compare_with_draft(document, edit.draft))
            return self.encode_records(RecordEdit(document, partial(iter, changes), edit.rewrite))
        encoding = self.choose_encoding(document)
        if has_required_fields(document.descriptor):
            old = None if document.source.is_new else edit.original.message
            self._require_complete(document, old, edit.message)
        with about(document.name):
            written = _encode_message(edit, encoding)
        file = self._finish_message(document, encoding, written)
        edit.size = sum(map(len, file.chunks))
        if not self.options.has_preview:
            return file
        return file._replace(preview=partial(_preview, edit, file))

    def encode_records(self, edit: RecordEdit) -> EncodedFile:
        """Encode an edit of a stream. A refusal may come only when the last chunk is taken."""
        document = edit.document
        is_one_message = self._encoding_by_suffix == BINARY and edit.has_one_result()
        encoding = self.choose_encoding(document, is_one_message)
        preview = partial(edit.preview, encoding)
        if not encoding.is_stream:
            return self._encode_only_record(edit, encoding)._replace(preview=preview)
        do_positions_matter = self.catalog.make_placeholder(document.source.plain_name) is not None
        if do_positions_matter and edit.shifts_positions():
            self._refuse_losses(document, encoding, [_POSITIONS])
        self._check_write(document, encoding, b"")
        writer = RecordWriter(document, encoding, edit.rewrite)

        def make_chunks() -> Iterator[bytes]:
            yield from writer.write(self._check_records(document, edit.changes()))
            self._refuse_losses(document, encoding, writer.losses)

        return EncodedFile(
            document.source,
            make_chunks(),
            encoding,
            preview,
            partial(edit.is_unchanged, encoding),
            document.descriptor.full_name,
            is_converted=encoding != document.encoding,
        )

    @property
    def _encoding_by_suffix(self) -> Encoding | None:
        if self.is_in_copy:
            return None
        return self.catalog.find_encoding_by_suffix(self.destination.output or "")

    def _encode_only_record(self, edit: RecordEdit, encoding: Encoding) -> EncodedFile:
        document = edit.document
        if not edit.has_one_result():
            count = sum(1 for _ in edit.iter_results())
            raise Refused(
                f"{encoding} holds one message, and there are {plural(count, 'record')}",
                "Use --to jsonl, delimited or tfrecord, or take one record with `get FILE '[0]'`.",
                document.name,
            )
        changes = self._check_records(document, edit.changes())
        (message,) = (change.new for change in changes if change.new is not None)
        with about(document.name):
            written = render(choose_codec(document, encoding), message)
        return self._finish_message(document, encoding, written)

    def _finish_message(
        self, document: Document, encoding: Encoding, written: Written
    ) -> EncodedFile:
        data, losses = written
        own_suffix = self.catalog.find_encoding_by_suffix(document.source.plain_name)
        gets_new_suffix = self._encoding_by_suffix not in (None, own_suffix)
        if self.destination.encoding in self.catalog.forms or gets_new_suffix:
            codec = document.codec if encoding == document.encoding else encoding.make_codec()
            data, plain_losses = codec.make_plain(data)
            losses = losses + plain_losses
        self._refuse_losses(document, encoding, losses)
        self._check_write(document, encoding, data)
        return EncodedFile(
            document.source,
            [data],
            encoding,
            None,
            lambda: data == document.source.read(),
            document.descriptor.full_name,
            is_converted=encoding != document.encoding,
        )

    def _check_records(
        self, document: Document, changes: Iterable[RecordChange]
    ) -> Iterator[RecordChange]:
        has_required = has_required_fields(document.descriptor)
        for change in changes:
            if has_required and change.is_change and change.new is not None:
                self._require_complete(document, change.old, change.new)
            yield change

    def _require_complete(self, document: Document, old: Message | None, new: Message) -> None:
        """Refuse a message that lacks a required field, unless it did so before the edit."""

        def count_missing(message: Message | None) -> Counter[str]:
            # Without subscripts, since an old fault moves when an element before it is removed.
            paths = [] if message is None else find_missing_required(message)
            return Counter(re.sub(r"\[.*?\](?=\.)", "[*]", path) for path in paths)

        if not self.destination.allow_loss and (
            new_faults := count_missing(new) - count_missing(old)
        ):
            cause = f"protobuf could not read the result: the required {listing(new_faults, 5)}"
            remedy = "Give it a value, or use --allow-loss."
            raise Refused(f"{cause} would be missing", remedy, document.name)

    def _refuse_losses(self, document: Document, encoding: Encoding, losses: Sequence[str]) -> None:
        if losses and not self.destination.allow_loss:
            remedy = "Use" if encoding == document.encoding else "Choose another encoding, or use"
            cause = f"writing {encoding} would lose {listing(dict.fromkeys(losses), 5)}"
            raise Refused(cause, f"{remedy} --allow-loss.", document.name)

    def _check_write(self, document: Document, encoding: Encoding, data: bytes) -> None:
        """Hold the result to the name that it gets, and let each kind object."""
        if not (self.destination.encoding or self.is_in_copy):
            self._require_fitting_name(document, encoding)
        keeps_name = self.is_in_copy or self.destination.in_place
        for kind in self.catalog.kinds:
            kind.check_write(PendingWrite(document, encoding, data, keeps_name))
        by_name = self.catalog.find_encoding_by_suffix(document.source.plain_name)
        belies_name = by_name not in (None, encoding) and bool(encoding.suffixes)
        if keeps_name and encoding != document.encoding and belies_name:
            warn(f"{document.name} will hold {encoding}, which its name does not say")

    def _require_fitting_name(self, document: Document, encoding: Encoding) -> None:
        allowed = {*ENCODING_SUFFIXES, get_suffix(document.source.plain_name)}
        if not encoding.is_binary:
            allowed.add(".txt")
        if encoding in (JSON, *self.catalog.forms):  # JSON is YAML, and a form may lie in YAML
            allowed |= {".yaml", ".yml"}
        remedy = f"tfpbtool writes {listing(self.catalog.encodings)}. Choose one with --to."
        self.destination.require_fitting_name(str(encoding), allowed, remedy)


def _encode_message(edit: Edit, encoding: Encoding) -> Written:
    """Encode one message. In its own encoding only what changed is new, unless it is rewritten."""
    document = edit.original
    if encoding != document.encoding and document.view:
        # Only the real type can tell what another encoding would lose.
        data, losses = _encode_message(edit, document.encoding)
        real = Document(Source(document.name, data), document.descriptor, document.encoding)
        converted = _render_message(real, real.message, encoding)
        return Written(converted.data, losses + converted.losses)
    if edit.rewrite or encoding != document.encoding:
        return _render_message(document, edit.message, encoding)
    if edit.typed_text is not None:
        return Written(edit.typed_text, [])
    data, losses = splice(
        document, document.source.read(), document.message, edit.message, edit.pairing
    )
    if edit.part:
        data = edit.part.message.restore_skipped_fields(data)
        if losses:  # the splice gave way to a rewrite, which has yet to reach the skipped fields
            data = document.codec.render(document.parse(data))
    return Written(data, losses)


def _render_message(document: Document, message: Message, encoding: Encoding) -> Written:
    """Write a message from scratch, so that equal messages give equal bytes."""
    stored = document.source.read()
    losses = document.codec.list_extras(stored, document.descriptor) if stored else []
    if document.encoding == BINARY and (repeat := find_overruled_field(stored, message.DESCRIPTOR)):
        warn(f"{document.name} has several values for {repeat.name}, and only the last is kept")
    data, rendering_losses = render(choose_codec(document, encoding), message)
    framed = encoding.framing.frame(data) if encoding.is_stream else data
    return Written(framed, losses + rendering_losses)


def _preview(edit: Edit, file: EncodedFile) -> Preview:
    """Compare text that stays in its encoding by line, and anything else by field."""
    document = edit.original
    if file.encoding == document.encoding and not file.encoding.is_binary:
        old, new = charset.decode(document.source.read()), charset.decode(b"".join(file.chunks))
        return Preview.by_line(document.name, old, new)
    found = find_differences(document.message, edit.message, pairing=edit.pairing)
    return Preview.by_field(document.name, found)
