"""`arg-attrs`"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from tfpbtool.cli import options, report, terminal
from tfpbtool.cli.base import group
from tfpbtool.cli.completing import from_file
from tfpbtool.cli.main import NO
from tfpbtool.cli.options import PLACE, settings
from tfpbtool.cli.views import graph as view
from tfpbtool.document.loading import Overrides, load
from tfpbtool.document.model import Document
from tfpbtool.encoding.proto_json import to_value
from tfpbtool.errors import NotFound, Trouble, about, did_you_mean, listing, plural
from tfpbtool.files import layout
from tfpbtool.files.source import Source
from tfpbtool.graph import attr_values, edits
from tfpbtool.graph.arguments import CONTAINERS, Argument, arguments

_BARE = CONTAINERS[0]


def _chosen(file: str, function: str | None, arg: str | None) -> list[Argument]:
    document = load(Source(layout.single_file(file)), settings.overrides, CONTAINERS)
    with about(document.name):
        return arguments((message for _, message in document.messages()), function, arg)


_functions = from_file(
    lambda file, *_: (a.function for a in _chosen(file, None, None) if a.function)
)
_args = from_file(
    lambda file, given, _: (a.name for a in _chosen(file, given.get("function"), None) if a.name)
)
_keys = from_file(
    lambda file, given, _: sorted(
        key for a in _chosen(file, given.get("function"), given.get("arg")) for key in a.attrs
    )
)
_choose = options.together(
    click.option("--function", metavar="NAME", shell_complete=_functions, help="In this function."),
    click.option("--arg", metavar="NAME|INDEX", shell_complete=_args, help="Of this argument."),
)
_key = click.argument("key", shell_complete=_keys)
_edits = options.together(_choose, options.every, options.edits)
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
def list_(file: str, function: str | None, arg: str | None) -> None:
    """List the arguments that have attributes."""
    view.arg_attrs([argument for argument in _chosen(file, function, arg) if argument.has_entry])


def _only(file: str, function: str | None, arg: str | None) -> Argument:
    chosen = _chosen(file, function, arg)
    if len(chosen) > 1 and any(
        a.attrs != chosen[0].attrs or str(a) != str(chosen[0]) for a in chosen
    ):
        cause = f"there are {plural(len(chosen), 'argument')}: {listing(chosen)}"
        raise Trouble(cause, "Choose one with --function and --arg.", file)
    if not chosen:
        raise NotFound("there is no function with arguments", file=file)
    return chosen[0]


@arg_attrs.command(examples=[f"arg-attrs get {_PICK} _user_specified_name"])
@options.file
@_key
@click.option("--default", metavar="VALUE", help="Print this if the key is missing.")
@_choose
@options.reports
def get(file: str, key: str, default: str | None, function: str | None, arg: str | None) -> None:
    """Print one attribute. Exits 1 if it is missing."""
    argument = _only(file, function, arg)
    value = argument.attrs.get(key)
    if value is None and default is None:
        raise NotFound(f"{argument} has no '{key}'", did_you_mean(key, argument.attrs), file)
    if settings.json:
        report.as_json(default if value is None else to_value(value))
    else:
        report.piped([[default if value is None else view.attr_text(argument, key, quote=False)]])


@arg_attrs.command(examples=[f"arg-attrs has {_PICK} _output_shapes"])
@options.file
@_key
@_choose
@options.reports
def has(file: str, key: str, function: str | None, arg: str | None) -> int:
    """Exit 0 if the attribute is there, and 1 if not."""
    found = key in _only(file, function, arg).attrs
    if settings.json:
        report.as_json(found)
    terminal.note("yes" if found else "no")
    return 0 if found else NO


def _open(source: Source) -> Document:
    return load(source, settings.overrides, CONTAINERS, if_empty=_BARE)


@contextmanager
def _editing(
    file: str, function: str | None, arg: str | None, every: bool
) -> Iterator[list[Argument]]:
    from tfpbtool.cli.editing import editing  # here, so that reading starts sooner

    with editing(file, _open) as edit:
        chosen = edits.targets(arguments(edit.draft, function, arg), every)
        with edits.watching_names(edit.document.descriptor.name, chosen):
            yield chosen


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
    file: str,
    key: str,
    function: str | None,
    arg: str | None,
    every: bool,
    force: bool,
    **kinds: Any,
) -> None:
    """Set one attribute."""
    given = [(kind, text) for kind, text in kinds.items() if text not in (None, ())]
    if len(given) != 1:
        raise click.UsageError(f"give exactly one of {listing(f'--{kind}' for kind in kinds)}.")
    with _editing(file, function, arg, every) as chosen:
        for argument in chosen:
            edits.put_all(argument, {key: attr_values.build(*given[0])}, force)


@arg_attrs.command(examples=[f"arg-attrs remove {_PICK} _output_shapes --dry-run"])
@options.file
@click.argument("keys", metavar="KEY...", nargs=-1, required=True, shell_complete=_keys)
@_edits
def remove(
    file: str, keys: tuple[str, ...], function: str | None, arg: str | None, every: bool
) -> None:
    """Remove attributes."""
    with _editing(file, function, arg, every) as chosen:
        edits.remove(chosen, keys)


@arg_attrs.command(examples=["arg-attrs clear examples/function.pb --all -o bare.pb"])
@options.file
@_edits
def clear(file: str, function: str | None, arg: str | None, every: bool) -> None:
    """Remove all of an argument's attributes."""
    with _editing(file, function, arg, every) as chosen:
        for argument in chosen:
            edits.clear(argument)


@arg_attrs.command(examples=[f"arg-attrs merge {_PICK} examples/attrs.pbtxt --dry-run"])
@options.file
@click.argument("other", type=PLACE)
@options.force
@_edits
def merge(
    file: str, other: str, function: str | None, arg: str | None, every: bool, force: bool
) -> None:
    """Put in all attributes of OTHER, an ArgAttrs or a stream of them."""
    others = load(Source(other), Overrides(), [_BARE], if_empty=_BARE).originals
    with _editing(file, function, arg, every) as chosen:
        for argument in chosen:
            for message in others:
                edits.merge(argument, message, force)
