"""A SavedModel as a whole: its summary, its verdict, and how it differs from another."""

import gzip
import shutil
from pathlib import Path

import pytest
from checkpoints import crc32c, mask, write_checkpoint
from harness import EXAMPLES, SAMPLES, tool

from tfpbtool import load_message
from tfpbtool.schema.generated.saved_model_pb2 import SavedModel
from tfpbtool.schema.generated.trackable_object_graph_pb2 import TrackableObjectGraph

SERVING = SAMPLES / "job/serving"
FROZEN = SAMPLES / "job/session/frozen.pb"


def test_the_summary_counts_ops_in_functions_and_names_tensors():
    summary = tool("show", SERVING / "1", "--summary", "--json").json
    assert summary["ops"]["MatMul"] == 2
    assert summary["signatures"]["serve"]["inputs"]["features"]["tensors"] == ["serve_features:0"]
    assert [4, 8] in [variable["shape"] for variable in summary["variables"]]


def test_a_frozen_graph_has_inputs_and_outputs():
    assert tool("show", FROZEN).rows[0][-2:] == ["x: float32[?,4]", "y: float32[*]"]


def test_ragged_and_sparse_inputs():
    _, signature = tool("show", SAMPLES / "job/sparse_signature.pbtxt").rows
    assert signature[2] == "rg: ragged int32[*]; sp: sparse int64[?,9]; x: float32[?]"
    assert signature[4] == "r:0; v:0; in_7:0"


def replace_model(change):
    def spoil(folder):
        file = folder / "saved_model.pb"
        file.write_bytes(change(file.read_bytes()))

    return spoil


def edit(assignment):
    return lambda folder: tool("set", folder, f"meta_graphs[0].graph_def.{assignment}", "-i")


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: shutil.rmtree(folder / "variables"), "variables are missing"),
        (lambda folder: (folder / "saved_model.pb").unlink(), "the file is missing"),
        (replace_model(lambda data: data[:9000]), "cut off"),
        (replace_model(lambda data: b""), "empty"),
        (replace_model(gzip.compress), "compressed with gzip"),
        (replace_model(lambda data: FROZEN.read_bytes()), "it is a GraphDef"),
        (replace_model(lambda data: b"version https://git-lfs.example/spec"), "LFS pointer"),
        (replace_model(lambda data: tool("convert", "-", "--to=text", stdin=data).data), "is text"),
        (edit("node[1].input[0]=nowhere:0"), "missing input: 'nowhere:0'"),
        (edit("node[1].name=head/bias"), "repeats a node name: 'head/bias'"),
        (edit("library.function[0].node_def[2].input[0]=gone"), "function '__inference_"),
        (
            lambda folder: shutil.copytree(
                SERVING / "4/variables", folder / "variables", dirs_exist_ok=True
            ),
            "those of another model",
        ),
    ],
)
def test_a_model_that_cannot_be_served_fails_with_its_cause(copy, spoil, cause):
    folder = copy("job/serving/1")
    tool("verify", folder)
    spoil(folder)
    assert cause in tool("verify", folder, code=1).out
    assert cause in tool("verify", ".", code=1).out


def test_the_main_file_stands_for_its_variables_too(copy):
    model = copy("job/serving/1") / "saved_model.pb"
    assert not tool("verify", model).err
    shard = model.parent / "variables/variables.data-00000-of-00001"
    shard.write_bytes(shard.read_bytes()[::-1])
    assert "fails its checksum" in tool("verify", model, code=1).out
    shutil.rmtree(model.parent / "variables")
    assert "its variables are missing" in tool("verify", model, code=1).out


def test_variables_from_another_export_than_the_fingerprints():
    tool("verify", SAMPLES / "weights/fingerprint/whole")
    assert "another export" in tool("verify", SAMPLES / "weights/fingerprint/mixed", code=1).out


@pytest.mark.parametrize(
    ("value", "ops", "code"),
    [
        ("nan", ["RealDiv"], 1),
        ("nan", ["Identity", "Mul", "Relu"], 1),
        ("nan", ["SelectV2"], 0),
        ("nan", ["Fill", "Mul", "Select", "Relu"], 0),
        ("-inf", ["Maximum"], 0),
    ],
)
def test_a_scalar_nan_counts_unless_it_is_a_filler(value, ops, code):
    tensor = f"tensor {{ dtype: DT_FLOAT tensor_shape {{}} float_val: {value} }}"
    nodes = [f'node {{ name: "n0" op: "Const" attr {{ key: "value" value {{ {tensor} }} }} }}']
    nodes += (f'node {{ name: "n{n + 1}" op: "{op}" input: "n{n}" }}' for n, op in enumerate(ops))
    Path("graph.pbtxt").write_text("\n".join(nodes))
    (row,) = tool("verify", "graph.pbtxt", "--finite", "--json", code=code).json
    assert [found["name"] for found in row["not_finite"]] == ["n0"] * code


def test_a_frozen_graphs_weights_are_looked_at():
    tool("verify", FROZEN, "--finite")
    graph = load_message(FROZEN)
    (node, *_) = (node for node in graph.node if node.op == "Const")
    tensor = node.attr["value"].tensor
    tensor.tensor_content = b"\xff" * len(tensor.tensor_content)
    (row,) = tool("verify", "-", "--finite", "--json", stdin=graph.SerializeToString(), code=1).json
    assert row["not_finite"] == [{"name": node.name, "at": None}]


def test_a_repaired_model_says_that_it_cannot_load(copy):
    folder = copy("job/serving/1")
    replace_model(lambda data: data[:9000])(folder)
    assert "cannot load" in tool("repair", folder, "-i").err
    tool("verify", folder, code=1)
    Path("cut.pb").write_bytes((SAMPLES / "graph/graph.pb").read_bytes()[:1000])
    assert "cannot load" in tool("repair", "cut.pb", "-i").err
    assert "cannot load" not in tool("repair", EXAMPLES / "model", "-o", "whole").err


def test_two_exports_differ_only_in_numbering():
    assert tool("diff", SERVING / "1", SERVING / "2", "--ignore-numbering").out == ""
    assert "only in the numbering" in tool("diff", SERVING / "1", SERVING / "2", code=1).err


def test_other_weights_are_a_difference():
    (row,) = tool("diff", SERVING / "1", SERVING / "3", "--ignore-numbering", code=1).rows
    assert row[0] == "variables[variables/3/.ATTRIBUTES/VARIABLE_VALUE]"
    assert "numbering" not in tool("diff", SERVING / "1", SERVING / "3", code=1).err


def test_a_wider_layer_is_a_few_rows_with_signatures_first():
    rows = tool("diff", SERVING / "1", SERVING / "4", "--ignore-numbering", "--json", code=1).json
    assert ["signature_def" in row["path"] for row in rows] == [True] * 2 + [False] * 8
    assert sum(len(row["also_at"]) for row in rows) == 32


def test_order_means_nothing_and_a_named_path_can_be_asked_for():
    graph = load_message(FROZEN)
    graph.node.reverse()
    tool("diff", FROZEN, "-", stdin=graph.SerializeToString())
    graph.node[0].op = "Relu"
    (row,) = tool("diff", FROZEN, "-", "--json", stdin=graph.SerializeToString(), code=1).json
    assert row["named_path"] == "node[name=y].op"
    assert tool("get", FROZEN, row["named_path"]).out == tool("get", FROZEN, row["path"]).out


def test_a_call_to_another_function_of_the_same_stem_is_no_numbering():
    def graph(first, second, called):
        functions = "".join(
            f'function {{ signature {{ name: "f_{n}" }} }}' for n in (first, second)
        )
        return f'node {{ name: "call" op: "f_{called}" }} library {{ {functions} }}'

    Path("a.pbtxt").write_text(graph(8, 9, called=8))
    for called, code in ((99, 0), (100, 1)):
        Path("b.pbtxt").write_text(graph(100, 99, called))
        tool("diff", "a.pbtxt", "b.pbtxt", "--ignore-numbering", code=code)


def test_diff_reads_the_weights_and_assets_or_says_that_it_did_not(copy):
    folder = copy("job/serving/1")
    (folder / "assets").mkdir()
    (folder / "assets/words.txt").write_text("a")
    assert tool("diff", SERVING / "1", folder, code=1).rows[0][0] == "files[assets/words.txt]"
    shard = folder / "variables/variables.data-00000-of-00001"
    shard.write_bytes(shard.read_bytes()[::-1])
    assert "fails its checksum" in tool("diff", SERVING / "1", folder, code=2).err
    shutil.copy(folder / "saved_model.pb", "alone.pb")
    (row,) = tool("diff", folder, "alone.pb", "--json", code=3).json
    assert "not the values of its variables" in row["not_seen"]
    alone = tool("diff", "alone.pb", "alone.pb", "--pretty")
    assert alone.out == "The graphs are the same.\n" and "not the values" in alone.err


def test_a_summary_still_finds_an_unknown_field_beside_weights():
    graph = load_message(FROZEN)
    node = next(node for node in graph.node if node.op == "Const")
    node.attr["value"].tensor.MergeFromString(b"\xf8\x07\x01")
    Path("graph.pb").write_bytes(graph.SerializeToString())
    kind, where, field = tool("show", "graph.pb").rows[-1]
    assert (kind, field) == ("unknown", "127: 1")
    assert where.endswith("attr[value].tensor")


def write_export(folder, all_variables):
    """A model with Keras's list, in the three places that have it."""
    members = [{"node_id": node, "local_name": str(i)} for i, node in enumerate(all_variables)]
    nodes = [{"children": [{"node_id": 1, "local_name": "_all_variables"}]}, {"children": members}]
    tree = TrackableObjectGraph(nodes=nodes).SerializeToString()
    model = SavedModel(meta_graphs=[{"object_graph_def": {"nodes": nodes}}])
    constant = model.meta_graphs[0].graph_def.node.add(name="Const", op="Const")
    constant.attr["value"].tensor.string_val.append(tree)
    Path(folder, "variables").mkdir(parents=True)
    Path(folder, "saved_model.pb").write_bytes(model.SerializeToString())
    length = len(tree).to_bytes(4, "little")
    rest = mask(crc32c(length)).to_bytes(4, "little") + tree
    entry = {"dtype": "DT_STRING", "crc32c": mask(crc32c(length + rest))}
    stored = bytes([len(tree)]) + rest
    write_checkpoint(
        f"{folder}/variables/variables", stored, {"_CHECKPOINTABLE_OBJECT_GRAPH": entry}
    )


def test_the_order_of_all_variables_is_numbering_but_its_members_are_not():
    for folder, members in {"a": [2, 3], "b": [3, 2], "c": [2, 4]}.items():
        write_export(folder, members)
    assert len(tool("diff", "a", "b", code=1).rows) == 4
    assert tool("diff", "a", "b", "--ignore-numbering").rows == []
    assert len(tool("diff", "a", "c", "--ignore-numbering", code=1).rows) == 3
