"""Comparing two models: their signatures, then their variables and assets, then their graphs."""

import re
from collections.abc import Iterator
from hashlib import sha256

from tfpbtool.document.document import Document
from tfpbtool.document.results import Comparison
from tfpbtool.errors import warn
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.kinds.checkpoint import object_graph
from tfpbtool.kinds.checkpoint.index import Index
from tfpbtool.kinds.checkpoint.names import locate_beside
from tfpbtool.kinds.model import checks
from tfpbtool.kinds.model.diff.numbering import differ_only_in_order, renumber
from tfpbtool.kinds.model.diff.walk import NamedDifference, find_model_differences
from tfpbtool.kinds.model.types import VARIABLES_INDEX, is_model_file
from tfpbtool.message.differences import Difference
from tfpbtool.message.path import extend_path

_ASSET_FOLDERS = ("assets", "assets.extra")
_NOT_COMPARED = "keras_metadata.pb"
_SIGNATURE = re.compile(r"(meta_graphs\[\d+\]\.)?signature_def\[")
# Shapes that TensorFlow works out and notes down, for each node and argument that they pass.
_NOTED_SHAPE = re.compile(
    r"attr\[_(output|input)_shapes\]|\.handle_data\[|concrete_functions\[.*\]\.output_signature"
)


def compare_models(old: Document, new: Document, ignore_numbering: bool) -> Comparison:
    found = list(find_model_differences(old.message, new.message))
    beyond_numbering = found
    if found:
        beyond_numbering = list(
            find_model_differences(renumber(old.message, new.message), new.message)
        )
    stored = [
        NamedDifference(difference, difference.path) for difference in _compare_folders(old, new)
    ]
    stored_beyond = [each for each in stored if not _is_reordered_tree(each, old, new)]
    shown = beyond_numbering if ignore_numbering else found
    signatures = [each for each in shown if _SIGNATURE.match(each.difference.path)]
    others = [each for each in shown if not _SIGNATURE.match(each.difference.path)]
    echoes: dict[str, list[str]] = {}
    rows = signatures + (stored_beyond if ignore_numbering else stored) + others
    if ignore_numbering:
        rows = list(_drop_echoes(rows, echoes))
    return Comparison(
        [each.difference for each in rows],
        "models",
        {each.difference.path: each.named_path for each in rows},
        echoes,
        is_only_numbering=bool(rows) and not (beyond_numbering or stored_beyond),
    )


def _is_reordered_tree(row: NamedDifference, old: Document, new: Document) -> bool:
    if row.difference.path != extend_path("", "variables", object_graph.KEY):
        return False
    indexes = [checks.open_index_beside(old), checks.open_index_beside(new)]
    before, after = (
        object_graph.read_serialised_tree(index) if index else b"" for index in indexes
    )
    return differ_only_in_order(before, after)


def _drop_echoes(
    rows: list[NamedDifference], echoes: dict[str, list[str]]
) -> Iterator[NamedDifference]:
    """A size that changes is noted at every node that it passes. Only its first note is a row."""
    firsts: dict[tuple[object, object], str] = {}
    for row in rows:
        path, _, old, new = row.difference
        is_noted_size = path.endswith(".size") and _NOTED_SHAPE.search(path)
        if is_noted_size and firsts.setdefault((old, new), path) != path:
            echoes.setdefault(firsts[old, new], []).append(row.named_path)
        else:
            yield row


def _compare_folders(old: Document, new: Document) -> Iterator[Difference]:
    if not (is_model_file(old.source.place) and is_model_file(new.source.place)):
        if checks.has_variables(old.message) or checks.has_variables(new.message):
            warn("only the graphs were compared, and not the values of their variables")
        return
    yield from _compare_variables(old, new)
    before, after = _describe_assets(old), _describe_assets(new)
    for name in sorted(before | after):
        if before.get(name) != after.get(name):
            yield Difference(
                extend_path("", "files", name), None, before.get(name), after.get(name)
            )
    if any(places.exists(locate_beside(each.source.place, _NOT_COMPARED)) for each in (old, new)):
        warn(f"{_NOT_COMPARED} was not compared")


def _compare_variables(old: Document, new: Document) -> Iterator[Difference]:
    before, after = checks.open_index_beside(old), checks.open_index_beside(new)
    for model, index in ((old, before), (new, after)):
        if index is None and checks.has_variables(model.message):
            warn(f"{model.name}: no values were compared, as there is no {VARIABLES_INDEX}")
    if before or after:
        from tfpbtool.kinds.checkpoint.comparison import compare_variables  # loads NumPy

        nothing = Index("", 0, "little", [])
        yield from compare_variables(before or nothing, after or nothing)


def _describe_assets(model: Document) -> dict[str, str]:
    """The size and digest of each asset."""
    found = {}
    for name in _ASSET_FOLDERS:
        place = locate_beside(model.source.place, name)
        if places.exists(place):
            for file in places.list_files_below(place):
                found[f"{name}/{file}"] = _compute_digest(Source(places.join(place, file)))
    return found


def _compute_digest(source: Source) -> str:
    digest, size = sha256(), 0
    for chunk in source.read_stored_chunks():
        digest.update(chunk)
        size += len(chunk)
    return f"{size:,} bytes, sha256 {digest.hexdigest()[:16]}"
