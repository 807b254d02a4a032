"""`arg-attrs`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from tfpbtool.cli import options
from tfpbtool.cli.base import group
from tfpbtool.cli.completion import LOADER, complete_from_file
from tfpbtool.cli.options import PLACE
from tfpbtool.cli.views.arg_attrs import ArgumentsView, AttributeView, HasAttributeView
from tfpbtool.cli.views.outcome import OutcomeView
from tfpbtool.document.loading import Loader
from tfpbtool.errors import listing
from tfpbtool.kinds.model import attr_values
from tfpbtool.kinds.model.arguments import (
    ArgumentList,
    HasAttribute,
    find_attribute,
    load_arguments,
    require_only_argument,
)

if TYPE_CHECKING:
    from tfpbtool.document.editing.editor import Editor

_functions = complete_from_file(
    lambda file, *_: (a.function for a in load_arguments(LOADER, file, None, None) if a.function)
)
_args = complete_from_file(
    lambda file, given, _: (
        a.name for a in load_arguments(LOADER, file, given.get("function"), None) if a.name
    )
)
_keys = complete_from_file(
    lambda file, given, _: sorted(
        key
        for a in load_arguments(LOADER, file, given.get("function"), given.get("arg"))
        for key in a.attrs
    )
)
_choose = options.combine(
    click.option("--function", metavar="NAME", shell_complete=_functions, help="In this function."),
    click.option("--arg", metavar="NAME|INDEX", shell_complete=_args, help="Of this argument."),
)
_key = click.argument("key", shell_complete=_keys)
_edits = options.combine(_choose, options.every, options.edits)
_PICK = "examples/function.pb --arg 0"


@group("arg-attrs", "arg-attrs list examples/model")
def arg_attrs() -> None:
    """Show and edit the attributes of function arguments.

    FILE is a SavedModel, MetaGraphDef, GraphDef, FunctionDefLibrary, FunctionDef or a bare
    ArgAttrs. --function and --arg are needed only where there is a choice.
    """


@arg_attrs.command(
    "list", examples=["arg-attrs list examples/model", "arg-attrs list examples/function.pb --json"]
)
@options.file
@_choose
@options.reports
def list_(loader: Loader, file: str, function: str | None, arg: str | None) -> ArgumentsView:
    """List the arguments that have attributes."""
    chosen = load_arguments(loader, file, function, arg)
    return ArgumentsView(ArgumentList([argument for argument in chosen if argument.has_entry]))


@arg_attrs.command(examples=[f"arg-attrs get {_PICK} _user_specified_name"])
@options.file
@_key
@click.option("--default", metavar="VALUE", help="Print this if the key is missing.")
@_choose
@options.reports
def get(
    loader: Loader, file: str, key: str, default: str | None, function: str | None, arg: str | None
) -> AttributeView:
    """Print one attribute. Exits 1 if it is missing."""
    argument = require_only_argument(load_arguments(loader, file, function, arg), file)
    return AttributeView(find_attribute(argument, key, default, file))


@arg_attrs.command(examples=[f"arg-attrs has {_PICK} _output_shapes"])
@options.file
@_key
@_choose
@options.reports
def has(
    loader: Loader, file: str, key: str, function: str | None, arg: str | None
) -> HasAttributeView:
    """Exit 0 if the attribute is there, and 1 if not."""
    argument = require_only_argument(load_arguments(loader, file, function, arg), file)
    return HasAttributeView(HasAttribute(key in argument.attrs))


@arg_attrs.command(
    "set",
    examples=[
        f"arg-attrs set {_PICK} _note --string checked -o noted.pb",
        f"arg-attrs set {_PICK} _output_shapes --shapes -1,3 --dry-run",
    ],
)
@options.file
@_key
@click.option("--string", metavar="S", help="A string.")
@click.option("--int", metavar="N", help="An integer.")
@click.option("--float", metavar="X", help="A float32.")
@click.option("--bool", metavar="B", help="true or false.")
@click.option("--dtype", metavar="T", help="A dtype, such as float32.")
@click.option("--shape", metavar="DIMS", help="A shape, such as -1,28,28.")
@click.option("--shapes", metavar="DIMS", multiple=True, help="A list of shapes; give it for each.")
@click.option(
    "--value", metavar="TEXT_OR_JSON", help="Any AttrValue, such as 'list { i: 1 i: 2 }'."
)
@options.force
@_edits
def set_(
    editor: Editor,
    file: str,
    key: str,
    function: str | None,
    arg: str | None,
    every: bool,
    force: bool,
    **kinds: str | tuple[str, ...] | None,
) -> OutcomeView:
    """Set one attribute."""
    from tfpbtool.kinds.model import edits  # here, so that the reports start sooner

    given = {kind: text for kind, text in kinds.items() if text is not None and text != ()}
    if len(given) != 1:
        raise click.UsageError(f"give exactly one of {listing(f'--{kind}' for kind in kinds)}.")
    kind, text = given.popitem()
    with edits.edit_arguments(editor, file, function, arg, every) as chosen:
        value = attr_values.build(kind, [text] if isinstance(text, str) else text)
        for argument in chosen:
            edits.put_all(argument, {key: value}, force)
    return OutcomeView(editor.outcome)


@arg_attrs.command(examples=[f"arg-attrs remove {_PICK} _output_shapes --dry-run"])
@options.file
@click.argument("keys", metavar="KEY...", nargs=-1, required=True, shell_complete=_keys)
@_edits
def remove(
    editor: Editor,
    file: str,
    keys: tuple[str, ...],
    function: str | None,
    arg: str | None,
    every: bool,
) -> OutcomeView:
    """Remove attributes."""
    from tfpbtool.kinds.model import edits  # here, so that the reports start sooner

    with edits.edit_arguments(editor, file, function, arg, every) as chosen:
        edits.remove(chosen, keys)
    return OutcomeView(editor.outcome)


@arg_attrs.command(examples=["arg-attrs clear examples/function.pb --all -o bare.pb"])
@options.file
@_edits
def clear(
    editor: Editor, file: str, function: str | None, arg: str | None, every: bool
) -> OutcomeView:
    """Remove all of an argument's attributes."""
    from tfpbtool.kinds.model import edits  # here, so that the reports start sooner

    with edits.edit_arguments(editor, file, function, arg, every) as chosen:
        for argument in chosen:
            edits.clear(argument)
    return OutcomeView(editor.outcome)


@arg_attrs.command(examples=[f"arg-attrs merge {_PICK} examples/attrs.pbtxt --dry-run"])
@options.file
@click.argument("other", type=PLACE)
@options.force
@_edits
def merge(
    editor: Editor,
    file: str,
    other: str,
    function: str | None,
    arg: str | None,
    every: bool,
    force: bool,
) -> OutcomeView:
    """Put in all attributes of OTHER, an ArgAttrs or a stream of them."""
    from tfpbtool.kinds.model import edits  # here, so that the reports start sooner

    others = edits.load_attrs(editor.loader.drop_options(), other)
    with edits.edit_arguments(editor, file, function, arg, every) as chosen:
        for argument in chosen:
            for attrs in others:
                edits.merge(argument, attrs, force)
    return OutcomeView(editor.outcome)
