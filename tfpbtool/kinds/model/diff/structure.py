"""Whether one model can stand in for another: in its requests, and in its weights."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tfpbtool.document.document import Document
from tfpbtool.document.results import Effect, StructureChange, StructureReport
from tfpbtool.errors import plural
from tfpbtool.kinds.model import checks
from tfpbtool.kinds.model.arguments import list_graphs, list_meta_graphs
from tfpbtool.kinds.model.summary import Tensor, describe_node, describe_signature_tensor
from tfpbtool.message.path import extend_path
from tfpbtool.schema.generated.meta_graph_pb2 import MetaGraphDef, SignatureDef

_INTERNAL_SIGNATURE = "__saved_model"


class _Interface(NamedTuple):
    """What a request holds and gets back."""

    inputs: Mapping[str, Tensor]
    outputs: Mapping[str, Tensor]
    optional: frozenset[str]  # the inputs that have a default


def judge_models(old: Document, new: Document) -> StructureReport:
    before, after = _list_interfaces(old), _list_interfaces(new)
    changes = list(_compare_interfaces(before, after))
    sides = [(model, checks.open_variables(model.source.place)) for model in (old, new)]
    not_seen = [
        f"{model.name}: its variables are not beside it, so whether they restore is not known"
        for model, variables in sides
        if not variables and checks.has_variables(model.message)
    ]
    (_, saved), (_, wanted) = sides
    if saved and wanted:
        restore = saved.compare_structure(wanted)
        changes += restore.changes
        has_weights = saved.inventory.parameters or wanted.inventory.parameters
        # A model that only computes has an empty checkpoint, and lacks nothing.
        not_seen += restore.not_seen if has_weights or not before else []
    elif (alone := saved or wanted) and alone.inventory.parameters and not not_seen:
        extent = plural(alone.inventory.parameters, "parameter")
        old_text, new_text = (extent, None) if saved else (None, extent)
        changes.append(StructureChange("variables", old_text, new_text, "not-restored"))
    elif not (before or not_seen):
        not_seen.append(f"{old.name} has no signatures, inputs or variables to judge by")
    return StructureReport(changes, not_seen, bool(saved and wanted), bool(before))


def _list_interfaces(model: Document) -> dict[str, _Interface]:
    """Each signature by its path. A graph without any is fed and fetched by the names of nodes."""
    found = {
        extend_path(_locate(meta), "signature_def", name): _describe_signature(meta, signature)
        for meta in list_meta_graphs(model.message)
        for name, signature in sorted(meta.signature_def.items())
        if not name.startswith(_INTERNAL_SIGNATURE)
    }
    if found or checks.has_variables(model.message):
        return found
    for graph in list_graphs(model.message):
        fed = checks.find_inputs(graph)
        found["graph"] = _Interface(
            {node.name: describe_node(node) for node in fed},
            {node.name: describe_node(node) for node in checks.find_outputs(graph)},
            frozenset(node.name for node in fed if node.op == "PlaceholderWithDefault"),
        )
    return found


def _locate(meta: MetaGraphDef) -> str:
    """A server picks a meta graph by its tags. The usual one needs no mention."""
    tags = ",".join(sorted(meta.meta_info_def.tags))
    return "" if tags in ("", "serve") else extend_path("", "meta_graphs", tags)


def _describe_signature(meta: MetaGraphDef, signature: SignatureDef) -> _Interface:
    inputs, outputs = (
        {key: describe_signature_tensor(key, tensors[key]) for key in sorted(tensors)}
        for tensors in (signature.inputs, signature.outputs)
    )
    return _Interface(inputs, outputs, frozenset(signature.defaults))


def _compare_interfaces(
    old: Mapping[str, _Interface], new: Mapping[str, _Interface]
) -> Iterator[StructureChange]:
    renames = _pair_leftovers(*({k: _summarise(v) for k, v in s.items()} for s in (old, new)))
    for path in {**old, **new}:
        other_name = renames.get(path)
        if path not in new:
            yield StructureChange(
                path, _summarise(old[path]), None, "requests-fail", None, other_name
            )
        elif path not in old:
            yield StructureChange(path, None, _summarise(new[path]), None, None, other_name)
        else:
            yield from _compare_tensors(path, "inputs", old[path], new[path])
            yield from _compare_tensors(path, "outputs", old[path], new[path])


def _summarise(interface: _Interface) -> str:
    return f"({', '.join(interface.inputs)}) -> ({', '.join(interface.outputs)})"


def _compare_tensors(
    path: str, side: str, before: _Interface, after: _Interface
) -> Iterator[StructureChange]:
    is_input = side == "inputs"
    old, new = (each.inputs if is_input else each.outputs for each in (before, after))
    old_types, new_types = ({key: t.type_text for key, t in each.items()} for each in (old, new))
    renames = _pair_leftovers(old_types, new_types)
    for key in {**old, **new}:
        if key not in new:
            fails = True
        elif key not in old:
            fails = is_input and key not in after.optional
        else:
            has_lost_default = key in before.optional - after.optional
            fails = is_input and (has_lost_default or not _accepts(new[key], old[key]))
        effect: Effect | None = "requests-fail" if fails else None
        if fails or old_types.get(key) != new_types.get(key):
            texts = old_types.get(key), new_types.get(key)
            yield StructureChange(
                extend_path(path, side, key), *texts, effect, None, renames.get(key)
            )


def _accepts(new: Tensor, old: Tensor) -> bool:
    """Whether `new` takes every value that `old` did."""
    if (new.layout, new.dtype) != (old.layout, old.dtype):
        return False
    if new.shape is None or old.shape is None:
        return new.shape is None
    sizes = zip(new.shape, old.shape, strict=False)
    return len(new.shape) == len(old.shape) and all(size in (-1, was) for size, was in sizes)


def _pair_leftovers(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str]:
    """For each name that one side lacks, the name there of something with the same description."""
    added = [name for name in new if name not in old]
    renames = {}
    for name in old:
        if name not in new and (alike := [each for each in added if new[each] == old[name]]):
            added.remove(alike[0])
            renames[name], renames[alike[0]] = alike[0], name
    return renames
