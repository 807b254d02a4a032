"""Editing a document as text in the user's editor."""

import re
from typing import Any

import click

from tfpbtool.cli.editing import Edit
from tfpbtool.encoding import charset
from tfpbtool.encoding.delta import list_changes
from tfpbtool.encoding.text import from_text, to_text
from tfpbtool.errors import OverLimit, Refused, Unreadable
from tfpbtool.fields.edits import transplant
from tfpbtool.fields.values import parse_text

_RECORD = "# record\n"
_COMPLAINT = "# tfpbtool: "


def edit_by_hand(edit: Edit) -> None:
    document = edit.document
    original = document.source.read()
    if document.encoding == "text":  # the file's own text, with its comments
        text, edit.draft = _until_valid(edit, charset.decode(original))
        edit.typed_text = charset.encode_like(original, text)
        return
    texts = [to_text(message) for message in edit.draft]
    shown = "".join(_RECORD + text for text in texts) if document.is_stream else texts[0]
    before, after = [from_text(t, document.descriptor) for t in texts], _until_valid(edit, shown)[1]
    # The draft keeps what text cannot show, such as unknown fields.
    for index, old, new in reversed(list_changes(before, after)):
        if old is not None and new is not None:
            transplant(edit.draft[index], old, new)
        else:
            edit.draft[index : index + (new is None)] = [] if new is None else [new]


def _until_valid(edit: Edit, text: str) -> tuple[str, list[Any]]:
    mistake = None
    while True:
        # The complaint goes last, so that its line number stays true.
        ending = "" if text.endswith("\n") else "\n"
        offered = f"{text}{ending}{_COMPLAINT}{mistake} {mistake.remedy}\n" if mistake else text
        answer = _run_editor(offered)
        if mistake and answer == offered:
            raise Refused(f"the edit was given up: {mistake}", f"Your text is in {_keep(text)}.")
        text = re.sub(rf"(?m)^{_COMPLAINT}.*\n?", "", answer)
        try:
            return text, _parse(edit, text)
        except (Unreadable, OverLimit) as error:
            mistake = error


def _run_editor(text: str) -> str:
    answer: Any = click.edit(text.encode(), extension=".pbtxt", require_save=False)  # type: ignore[call-overload,unused-ignore]
    return charset.decode(answer)


def _parse(edit: Edit, text: str) -> list[Any]:
    descriptor = edit.document.descriptor
    if not edit.document.is_stream:
        return [parse_text(descriptor, text)]
    lead, *records = re.split(r"(?m)^# record\b.*$", text)
    messages = []
    for number, record in enumerate([lead, *records] if lead.strip() else records):
        try:
            messages.append(parse_text(descriptor, record))
        except Unreadable as error:
            raise Unreadable(f"record {number}, {error.cause}", error.remedy) from error
    return messages


def _keep(text: str) -> str:
    import tempfile

    with tempfile.NamedTemporaryFile(prefix="tfpbtool-", suffix=".pbtxt", delete=False) as file:
        file.write(text.encode())
    return file.name
