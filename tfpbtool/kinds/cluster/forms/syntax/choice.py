"""Telling the syntax of a file that is more than a cluster, by its name or else its content."""

import json
import re
from enum import Enum

from tfpbtool.kinds.cluster.forms.shapes import is_tf_config


class FileSyntax(Enum):
    """A kind of file that holds clusters.

    Each value is the name of the module that reads it.
    """

    SHELL = "shell"
    ENV = "env"
    DOCKERFILE = "dockerfile"
    MAKEFILE = "makefile"
    MANIFEST = "manifest"
    PYTHON = "python"
    NOTEBOOK = "notebook"
    JSON_LINES = "json_lines"


_SUFFIXES = {
    FileSyntax.SHELL: "sh bash zsh ksh csh sbatch slurm sl pbs qsub sge lsf bsub job envrc",
    FileSyntax.ENV: "env ps1",
    FileSyntax.DOCKERFILE: "dockerfile containerfile",
    FileSyntax.MAKEFILE: "mk",
    FileSyntax.MANIFEST: "yaml yml",
    FileSyntax.PYTHON: "py pyw",
    FileSyntax.NOTEBOOK: "ipynb",
}
_BY_SUFFIX = {suffix: syntax for syntax, names in _SUFFIXES.items() for suffix in names.split()}
_TEMPLATE_SUFFIXES = {"j2", "jinja", "jinja2", "tpl", "tmpl", "template", "in", "example", "sample"}

# The first that is found decides.
_BY_CONTENT = [
    (FileSyntax.PYTHON, r"\A#!.*python"),
    (FileSyntax.SHELL, r"\A#!.*sh\b|^#(SBATCH|PBS|BSUB) "),
    (FileSyntax.MANIFEST, r"^(apiVersion: |kind: [A-Z]\w+\r?$|services:\s|---\r?$)"),
    (FileSyntax.DOCKERFILE, r"^(FROM \S+( [Aa][Ss] \S+)?\r?$|ENV +TF_CONFIG\b)"),
    (FileSyntax.PYTHON, r"^(import \w|from [\w.]+ import )|^[^#\n]*\bos\.environ\b"),
    (FileSyntax.PYTHON, r"^ *[a-z_]\w* = ([\w.]*ClusterSpec\(|\{)"),
    (FileSyntax.MANIFEST, r"""^[ -]*(name: ["']?TF_CONFIG|TF_CONFIG: |- ["']?TF_CONFIG=)"""),
    (FileSyntax.ENV, r"^[ \t]*\$env:TF_CONFIG"),
]
_ENV_LINE = r"""\s*(#.*|[\w.]+ *= *('[^']*'|"(\\.|[^"\\])*"|[^'"$].*|\$[^(]*|)\s*(#.*)?|)"""


def choose_syntax_by_name(name: str) -> FileSyntax | None:
    """Tell a file's syntax from its base name, which is in lower case."""
    first, *suffixes = name.split(".")
    while suffixes and suffixes[-1] in _TEMPLATE_SUFFIXES:
        suffixes.pop()
    if suffixes and suffixes[-1] in _BY_SUFFIX:
        return _BY_SUFFIX[suffixes[-1]]
    if first.startswith(("dockerfile", "containerfile")):
        return FileSyntax.DOCKERFILE
    if name in ("makefile", "gnumakefile"):
        return FileSyntax.MAKEFILE
    return FileSyntax.ENV if name.startswith(".env.") else None


def choose_syntax(name: str, text: str) -> FileSyntax | None:
    """The syntax around the clusters of a file, or None if the file is nothing but a cluster."""
    by_name = choose_syntax_by_name(name)
    if by_name is FileSyntax.NOTEBOOK:
        return by_name
    if re.match(r"\s*((#|//|```).*\n\s*)*\{(?![{%#]|\s*\w+\s)", text):
        return _choose_syntax_of_json(text)
    if by_name or name.endswith((".pbtxt", ".txtpb", ".textproto")):
        return by_name
    if re.match(r'\s*("(?!"")|[\w.]*ClusterSpec\(|(job|cluster|cluster_def)[ :]*\{)', text):
        return None
    return _choose_syntax_by_content(text)


def _choose_syntax_of_json(text: str) -> FileSyntax | None:
    start = text.lstrip()
    has_more_lines = re.match(r"\{.*\}[ \t\r]*\n\s*\{", start)
    if not has_more_lines and not any(word in text for word in ("TF_CONFIG", '"kind"', '"cells"')):
        return None
    try:
        first, _ = json.JSONDecoder().raw_decode(start)
    except (ValueError, RecursionError):
        return FileSyntax.MANIFEST if '"TF_CONFIG"' in text else None
    if is_tf_config(first):
        return FileSyntax.JSON_LINES if has_more_lines else None
    if "nbformat" in first:
        return FileSyntax.NOTEBOOK
    is_manifest = isinstance(first.get("kind"), str) or "TF_CONFIG" in text
    return FileSyntax.MANIFEST if is_manifest else None


def _choose_syntax_by_content(text: str) -> FileSyntax | None:
    for syntax, pattern in _BY_CONTENT:
        if re.search(pattern, text, re.M):
            return syntax
    if not re.search(r"^[^#\n]*\bTF_CONFIG *(=|<<)", text, re.M):
        return None
    is_env = all(re.fullmatch(_ENV_LINE, line) for line in text.splitlines())
    return FileSyntax.ENV if is_env else FileSyntax.SHELL
