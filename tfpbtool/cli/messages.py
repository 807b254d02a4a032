"""What the commands for any message share."""

from collections.abc import Iterator
from typing import Any

import click

from tfpbtool.cli.completing import from_file
from tfpbtool.cli.options import settings
from tfpbtool.document.loading import load
from tfpbtool.document.model import Document
from tfpbtool.errors import Trouble
from tfpbtool.fields.suggest import continuations
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.schema.names import find_type
from tfpbtool.schema.pool import class_of


def open_any(source: Source) -> Document:
    return load(source, settings.overrides)


@from_file
def field_paths(file: str, _: dict[str, Any], typed: str) -> Iterator[str]:
    _position, message = next(open_any(Source(layout.single_file(file))).messages())
    return continuations(message, typed)


def new_paths(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        blank = class_of(find_type(context.params["name"]))()
        return [path for path in continuations(blank, typed) if path.startswith(typed)]
    except (Trouble, AttributeError, StopIteration):  # not a type, or a path into no message
        return []
