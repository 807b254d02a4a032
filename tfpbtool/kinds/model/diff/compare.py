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
from tfpbtool.kinds.checkpoint.checkpoint import Checkpoint
from tfpbtool.kinds.checkpoint.names import locate_beside
from tfpbtool.kinds.model import checks
from tfpbtool.kinds.model.diff.numbering import differ_only_in_order, renumber
from tfpbtool.kinds.model.diff.walk import NamedDifference, find_model_differences
from tfpbtool.kinds.model.types import is_model_file
from tfpbtool.message.path import extend_path

_ASSET_FOLDERS = ("assets", "assets.extra")
_KERAS_METADATA = "keras_metadata.pb"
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
    folders = _compare_folders(old, new)
    names = folders.weight_names or {}
    stored = [NamedDifference(difference, difference.path) for difference in folders.differences]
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
        folders.subject,
        {each.difference.path: each.named_path for each in rows},
        echoes,
        is_only_numbering=bool(rows) and not (beyond_numbering or stored_beyond),
        weight_names=names,
        not_seen=folders.not_seen,
    )


def _is_reordered_tree(row: NamedDifference, old: Document, new: Document) -> bool:
    if row.difference.path != extend_path("", "variables", object_graph.KEY):
        return False
    sides = (checks.open_variables(model.source.place) for model in (old, new))
    before, after = (side.serialised_graph if side else b"" for side in sides)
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


def _compare_folders(old: Document, new: Document) -> Comparison:
    """What lies beside the two graphs."""
    in_folders = [is_model_file(model.source.place) for model in (old, new)]
    if not any(in_folders) and any(checks.has_variables(model.message) for model in (old, new)):
        warn("only the graphs were compared, and not the values of their variables")
        return Comparison([], "graphs")
    comparison = _compare_variables(old, new)
    comparison.subject = "models"
    if all(in_folders):
        comparison.add_texts(_describe_assets(old), _describe_assets(new))
    return comparison


def _compare_variables(old: Document, new: Document) -> Comparison:
    before, after = (checks.open_variables(model.source.place) for model in (old, new))
    if before and after:
        return before.compare(after)
    not_seen = [
        f"{model.name}: only its graph was compared, and not the values of its variables"
        for model, variables in ((old, before), (new, after))
        if not variables and checks.has_variables(model.message)
    ]
    comparison = Comparison([], not_seen=list(dict.fromkeys(not_seen)))
    if not not_seen:
        comparison.add_texts(_describe_variables(before), _describe_variables(after))
    return comparison


def _describe_variables(variables: Checkpoint | None) -> dict[str, str]:
    weights = variables.inventory.weights if variables else []
    return {extend_path("", "variables", weight.key): weight.type_text for weight in weights}


def _describe_assets(model: Document) -> dict[str, str]:
    """The size and digest of each asset, and of what Keras 2 keeps beside the graph."""
    files = [_KERAS_METADATA]
    for name in _ASSET_FOLDERS:
        if places.exists(folder := locate_beside(model.source.place, name)):
            files += (f"{name}/{file}" for file in places.list_files_below(folder))
    located = {file: locate_beside(model.source.place, file) for file in files}
    return {
        extend_path("", "files", file): _compute_digest(Source(place))
        for file, place in located.items()
        if file != _KERAS_METADATA or places.exists(place)
    }


def _compute_digest(source: Source) -> str:
    digest, size = sha256(), 0
    for chunk in source.read_stored_chunks():
        digest.update(chunk)
        size += len(chunk)
    return f"{size:,} bytes, sha256 {digest.hexdigest()[:16]}"
