"""The one way to edit: lock, load, change, check for loss, then preview or write."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from tfpbtool.cli import delivery
from tfpbtool.cli.options import settings
from tfpbtool.cli.views import changes
from tfpbtool.document import writing
from tfpbtool.document.model import Document
from tfpbtool.encoding import table
from tfpbtool.encoding.codec import Written
from tfpbtool.errors import NotFound, Refused, about, listing, warn
from tfpbtool.files import layout, places
from tfpbtool.files.source import Source
from tfpbtool.schema.pool import Descriptor

Opener = Callable[[Source], Document]


@dataclass
class Edit:
    """A command changes `draft`, which starts as a copy of the document's messages."""

    document: Document
    draft: list[Any]
    json_means: str = "json"
    canonical: bool = False
    typed_text: bytes | None = None  # the draft as the user wrote it in an editor
    previews: bool = True  # False where a diff would be too long to read
    size: int = 0  # of the result, once it is made

    @classmethod
    def of(cls, document: Document) -> "Edit":
        return cls(document, document.draft())

    @property
    def message(self) -> Any:
        if len(self.draft) != 1:
            raise Refused(f"a stream of {len(self.draft)} records, where one message is needed")
        return self.draft[0]


@contextmanager
def editing(place: str, opener: Opener) -> Iterator[Edit]:
    with editing_all(place, [layout.single_file(place)], opener) as edits:
        yield edits[0]


@contextmanager
def editing_all(place: str, files: Sequence[str], opener: Opener) -> Iterator[list[Edit]]:
    """`files` are `place` itself or lie below it. All are checked before any is written."""
    folder = delivery.output_folder(place, files)
    with ExitStack() as locks:
        for file in {os.path.realpath(file): file for file in sorted(files)}.values():
            locks.enter_context(delivery.turn_at(file))
        edits = [Edit.of(opener(Source(file))) for file in files]
        with about("<stdin>" if place == "-" else place), _no_is_trouble():
            yield edits
        _finish(edits, place, folder)


@contextmanager
def creating(
    descriptor: Descriptor, encoding: str = "text", view: Descriptor | None = None
) -> Iterator[Edit]:
    edit = Edit.of(Document(Source("<new>", b""), descriptor, encoding, view=view))
    with _no_is_trouble():
        yield edit
    _finish([edit], "", None)


@contextmanager
def _no_is_trouble() -> Iterator[None]:
    try:
        yield
    except NotFound as error:
        raise Refused(error.cause, error.remedy, error.file) from error


def _finish(edits: list[Edit], place: str, folder: str | None) -> None:
    results = [(edit, *_result(edit, folder)) for edit in edits]
    for edit, encoding, data in results:
        _warn_of_stale_fingerprint(edit.document, encoding, data)
    if folder and not settings.dry_run:
        replaced = {edit.document.source.place: [data] for edit, _, data in results}
        delivery.copy_folder(place, folder, replaced)
        return
    for edit, encoding, data in results:
        preview = partial(changes.preview, edit.document, edit.draft, encoding, data)
        delivery.deliver(
            edit.document.source, data, encoding, preview if edit.previews else lambda: None
        )


def _result(edit: Edit, folder: str | None) -> tuple[str, bytes]:
    document = edit.document
    by_suffix = table.by_suffix(settings.output or "") if not folder else None
    encoding = settings.to_encoding or _encoding_for(edit, by_suffix)
    if encoding != document.encoding and (folder or settings.in_place):
        _check_name(document, encoding)
    if edit.typed_text is not None and encoding == document.encoding:
        written = Written(edit.typed_text, [])
    else:
        written = writing.written(document, edit.draft, encoding, edit.canonical)
    if settings.to_encoding in table.CLUSTER_FORMS or (by_suffix and not _same_suffix(document)):
        plain = table.codec(encoding).plain(written.data)
        written = Written(plain.data, written.losses + plain.losses)
    if written.losses and not settings.allow_loss:
        remedy = "Use" if encoding == document.encoding else "Choose another encoding, or use"
        raise Refused(
            f"writing {encoding} would lose {listing(dict.fromkeys(written.losses), 5)}",
            f"{remedy} --allow-loss.",
            document.name,
        )
    edit.size = len(written.data)
    return encoding, written.data


def _check_name(document: Document, encoding: str) -> None:
    """The file is about to keep its name and change its encoding."""
    name = document.source.plain_name
    if table.by_suffix(name) == encoding:
        return
    if name.startswith("saved_model.") or layout.is_dump_file(name):
        cause = f"TensorFlow goes by this file's name, and could not read it as {encoding}"
        raise Refused(cause, "Name a new file with -o.", document.name)
    if table.by_suffix(name) and encoding not in (*table.CLUSTER_FORMS, "delimited"):
        warn(f"{document.name} will hold {encoding}, which its name does not say")


def _same_suffix(document: Document) -> bool:
    return table.by_suffix(document.source.plain_name) == table.by_suffix(settings.output or "")


def _encoding_for(edit: Edit, by_suffix: str | None) -> str:
    own = edit.document.encoding
    if by_suffix == "json":
        return own if own in ("json", *table.CLUSTER_FORMS) else edit.json_means
    if by_suffix == "binary" and own in table.BINARY and len(edit.draft) != 1:
        return own  # binary streams have no suffix of their own
    return by_suffix or own


def _warn_of_stale_fingerprint(document: Document, encoding: str, data: bytes) -> None:
    source = document.source
    changed = document.descriptor.name == "SavedModel" and data != source.read()
    if changed and source.is_local_file and encoding == document.encoding:
        fingerprint = places.join(places.parent(source.place), "fingerprint.pb")
        if os.path.exists(fingerprint):
            warn(f"{fingerprint} goes stale with this edit. Loading the model does not check it.")
