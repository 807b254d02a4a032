"""Completion: each shell's script, and words that are read from the file on the command line.

Bash inserts a completion as it is, whereas zsh and fish quote for themselves.
"""

import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.resources import files

import click
from google.protobuf.message import Message

from tfpbtool.cli.output.process import Exit
from tfpbtool.document.loading import Loader
from tfpbtool.errors import Trouble
from tfpbtool.files import places
from tfpbtool.kinds import CATALOG
from tfpbtool.schema.pool import get_class

_SPECIAL_OUTSIDE_QUOTES = re.compile(r"[^\w@%+=:./-]")
_SPECIAL_IN_DOUBLE_QUOTES = re.compile(r'[\\$`"]')
_ESCAPED_IN_DOUBLE_QUOTES = '\\$`"!'

SHELLS = ("bash", "zsh", "fish")

Completer = Callable[[click.Context, click.Parameter, str], list[str]]


# --type and --from are not applied while a line is half typed.
LOADER = Loader(CATALOG)


@dataclass
class TypedWord:
    """A word of a half-typed shell line, and the quote that is still open in it."""

    text: str = ""  # without its quotes and escapes
    quote: str = ""  # the one that is open at its end
    expands: bool = False  # it starts something with rules of its own, such as $' or "$(


def split(line: str) -> list[TypedWord]:
    """The words of a line. The last is the one being typed, and may be empty."""
    words = [TypedWord()]
    is_started = False
    characters = iter(line)
    for character in characters:
        word = words[-1]
        if character in " \t\n" and not word.quote:
            if is_started:
                words.append(TypedWord())
            is_started = False
            continue
        is_started = True
        if character == word.quote:
            word.quote = ""
        elif word.quote == "'":
            word.text += character
        elif character in "'\"" and not word.quote:
            word.quote = character
        elif character == "\\":
            word.text += _unescape(next(characters, ""), word.quote)
        else:
            word.text += character
            word.expands |= character in "$`"
    return words


def _unescape(character: str, quote: str) -> str:
    if character == "\n":
        return ""
    if quote and character not in _ESCAPED_IN_DOUBLE_QUOTES:
        return "\\" + character
    return character


def quote_for_bash(text: str, quote: str) -> str:
    """What to insert after the open `quote`, so that bash reads it as `text`."""
    if not quote:
        return _SPECIAL_OUTSIDE_QUOTES.sub(r"\\\g<0>", text)
    if quote == "'":
        inside = text.replace("'", r"'\''")
    else:
        # In double quotes, a backslash stops the history expansion of ! but then stays.
        inside = _SPECIAL_IN_DOUBLE_QUOTES.sub(r"\\\g<0>", text).replace("!", r'"\!"')
    # readline takes a quote at either end for the word's own, so there it must have one more.
    before = quote if inside.startswith(quote) else ""
    after = quote if inside.endswith(quote) else ""
    return before + inside + after


def read_script(shell: str) -> str:
    return (files("tfpbtool.cli") / "shells" / f"tfpbtool.{shell}").read_text("utf-8")


def complete(cli: click.Command, variable: str) -> int:
    """Answer a completion script, with one `kind,word` a line as in click's protocol for bash.

    COMP_WORDS is the line up to the cursor. Bash adds COMP_REPLACED, the end of it that a word
    will replace, and gets words that are quoted for that place.
    """
    from click.shell_completion import BashComplete

    shell, _, instruction = os.environ[variable].partition("_")
    if instruction == "source" and shell in SHELLS:  # click's own script for bash quotes nothing
        click.echo(read_script(shell), nl=False)
        return Exit.YES
    if (shell, instruction) != ("bash", "complete"):
        raise Trouble(f"{variable} is set to something unknown", "See `tfpbtool completion -h`.")
    warnings.simplefilter("ignore")
    line = os.environ.get("COMP_WORDS", "")
    *words, typed = (word.text for word in split(line))
    for item in BashComplete(cli, {}, "tfpbtool", variable).get_completions(words[1:], typed):
        word: str | None = str(item.value)
        if item.type == "plain" and "COMP_REPLACED" in os.environ:
            word = _for_bash(str(item.value), line, os.environ["COMP_REPLACED"])
        if word is not None and word.isprintable():
            click.echo(f"{item.type},{word}")
    return Exit.YES


def _for_bash(word: str, line: str, replaced: str) -> str | None:
    """What completes `word`, or None where it cannot be told how bash would read it."""

    kept = split(line.removesuffix(replaced))[-1]
    start = re.sub(r"^--[\w-]+=", "", kept.text)
    if not line.endswith(replaced) or kept.expands or not word.startswith(start):
        return None
    return quote_for_bash(word.removeprefix(start), kept.quote)


def complete_from_file(words: Callable[[str, dict[str, str], str], Iterable[object]]) -> Completer:
    """Make a completer that reads the file on the command line.

    `words` gets the file, the other parameters so far, and what has been typed of this one.
    """

    def completer(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
        given = {k: v for k, v in context.params.items() if isinstance(v, str)}
        # While an option's value is missing, click leaves the arguments unparsed.
        named = [given.get("file") or given.get("path") or "", *context.args]
        paths = (os.path.expanduser(name) for name in named if not places.is_url(name))
        file = next((path for path in paths if os.path.isfile(path) or os.path.isdir(path)), None)
        try:
            found = list(dict.fromkeys(map(str, words(file, given, typed)))) if file else []
        except Exception:  # whatever is wrong with the file, Tab is not the time to say so
            return []
        return [word for word in found if word.startswith(typed)]

    return completer


@complete_from_file
def complete_field_paths(file: str, _: dict[str, str], typed: str) -> Iterator[str]:
    _position, message = next(LOADER.load_one(file).read_messages())
    return _continue_path(message, typed)


def complete_new_paths(context: click.Context, _: click.Parameter, typed: str) -> list[str]:
    try:
        blank = get_class(LOADER.catalog.find_type(context.params["name"]))()
        return [path for path in _continue_path(blank, typed) if path.startswith(typed)]
    except (Trouble, AttributeError, StopIteration):  # not a type, or a path into no message
        return []


def _continue_path(message: Message, typed: str) -> Iterator[str]:
    from tfpbtool.message.query import list_continuations  # here, since every command loads this

    return list_continuations(message, typed)
