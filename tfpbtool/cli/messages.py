"""What the commands for any message share."""

from collections.abc import Iterator
from typing import Any

from tfpbtool.cli.completing import from_file
from tfpbtool.cli.options import settings
from tfpbtool.document.loading import load
from tfpbtool.document.model import Document
from tfpbtool.fields.suggest import continuations
from tfpbtool.files import layout
from tfpbtool.files.source import Source


def open_any(source: Source) -> Document:
    return load(source, settings.overrides)


@from_file
def field_paths(file: str, _: dict[str, Any], typed: str) -> Iterator[str]:
    _position, message = next(open_any(Source(layout.single_file(file))).messages())
    return continuations(message, typed)
