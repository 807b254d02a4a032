"""Editing a file as text in the user's editor. What they typed is never thrown away."""

import re
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from google.protobuf.message import Message

from tfpbtool.document.document import Document
from tfpbtool.document.editing.editor import Edit, Editor
from tfpbtool.document.editing.results import EncodedFile, Preview
from tfpbtool.encoding import charset
from tfpbtool.encoding.encodings import TEXT
from tfpbtool.encoding.text.format import from_text, to_text
from tfpbtool.errors import OverLimit, Refused, Trouble, Unreadable, warn
from tfpbtool.files.source import Source
from tfpbtool.message.transplant import transplant_list
from tfpbtool.message.values import parse_text

# Shows text to the user, and gives what they made of it.
RunEditor = Callable[[bytes], bytes]
Parsed = TypeVar("Parsed")

_MAX_TURNS = 50  # an editor that is a script might never mend the text
_RECORD = "# record\n"
_COMPLAINT = "# tfpbtool: "


class _Typing:
    """The user's turns in the editor. `typed` is the last text that they changed."""

    def __init__(self, run_editor: RunEditor) -> None:
        self._run_editor = run_editor
        self.typed: bytes | None = None

    def ask_until_valid(
        self, text: str, parse: Callable[[str], Parsed], mistake: Trouble | None = None
    ) -> tuple[str, Parsed]:
        """Offer the text until it parses. To leave it as it is after a mistake gives up."""
        for _ in range(_MAX_TURNS):
            # The complaint goes last, so that its line number stays true.
            ending = "" if text.endswith("\n") else "\n"
            complaint = f"{ending}{_COMPLAINT}{mistake.cause} {mistake.remedy}\n" if mistake else ""
            offered = (text + complaint).encode()
            answer = self._run_editor(offered)
            if answer != offered:
                self.typed = answer
            elif mistake:
                raise Refused(f"the edit was given up: {mistake.cause}")
            try:
                text = re.sub(rf"(?m)^{_COMPLAINT}.*\n?", "", charset.decode(answer))
                return text, parse(text)
            except (Unreadable, OverLimit) as error:
                mistake = error
        raise Refused(f"the edit was given up after {_MAX_TURNS} tries")

    def keep(self) -> str:
        """Save what was typed, and say where."""
        import tempfile

        with tempfile.NamedTemporaryFile(prefix="tfpbtool-", suffix=".pbtxt", delete=False) as file:
            file.write(self.typed or b"")
        return f"Your text is in {file.name}."


def edit_by_hand(editor: Editor, place: str, run_editor: RunEditor) -> None:
    """Let the user change the file as text, until it parses or they give up."""
    typing = _Typing(run_editor)
    try:
        _edit(editor, place, typing)
    except Trouble as trouble:
        if typing.typed:
            trouble.remedy = f"{trouble.remedy} {typing.keep()}"
        raise
    except BaseException:
        if typing.typed:
            warn(typing.keep())
        raise


class _BrokenText(Unreadable):
    """A text file that does not parse."""


def _edit(editor: Editor, place: str, typing: _Typing) -> None:
    def load(source: Source) -> Document:
        detection = editor.loader.identify(source)
        fault = detection.fault
        if fault and fault.position and not detection.encoding.is_binary:
            raise _BrokenText(fault.cause, fault.remedy, source.place)
        return editor.loader.accept(source, detection)

    try:
        with editor.edit_file(place, load) as edit:
            _change_draft(edit, typing)
    except _BrokenText as broken:
        _mend(editor, place, broken, typing)


def _change_draft(edit: Edit, typing: _Typing) -> None:
    document = edit.document
    original = document.source.read()
    parse = partial(_parse, document)
    if document.encoding == TEXT:  # the file's own text, with its comments
        text, edit.draft = typing.ask_until_valid(charset.decode(original), parse)
        edit.typed_text = charset.encode_like(original, text)
        return
    texts = [to_text(message) for message in edit.draft]
    shown = "".join(_RECORD + text for text in texts) if document.is_stream else texts[0]
    before = [from_text(text, document.descriptor) for text in texts]
    _, after = typing.ask_until_valid(shown, parse)
    # The draft keeps what text cannot show, such as unknown fields.
    edit.draft = transplant_list(edit.draft, before, after)


def _parse(document: Document, text: str) -> list[Message]:
    if not document.is_stream:
        return [parse_text(document.descriptor, text)]
    lead, *records = re.split(r"(?m)^# record\b.*$", text)
    messages = []
    for number, record in enumerate([lead, *records] if lead.strip() else records):
        try:
            messages.append(parse_text(document.descriptor, record))
        except Unreadable as error:
            raise Unreadable(f"record {number}, {error.cause}", error.remedy) from error
    return messages


def _mend(editor: Editor, place: str, broken: _BrokenText, typing: _Typing) -> None:
    """Offer a broken text file as it is, and save it as it is typed once it loads."""
    source = Source(broken.file)
    with editor.writer.lock_inputs(place, [source.place]):
        original = source.read()
        old = charset.decode(original)

        def load(text: str) -> Document:
            return editor.loader.load(Source(source.place, charset.encode_like(original, text)))

        new, mended = typing.ask_until_valid(old, load, broken)
        if editor.destination.encoding not in (None, mended.encoding):
            raise Refused("a file is mended in its own encoding", "Run `convert` on the result.")
        preview = partial(Preview.by_line, source.name, old, new)
        file = EncodedFile(source, [mended.source.read()], mended.encoding, preview, lambda: False)
        editor.writer.save([file])
