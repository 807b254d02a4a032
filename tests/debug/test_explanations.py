"""What `debug nan` tells of faults as people report them. The values are model-labelled."""

import json
import struct

import pytest
from dumps import events_of, file_of, rewrite
from harness import EXAMPLES, SAMPLES, tool

from tfpbtool.encoding.records import tfrecord
from tfpbtool.kinds.debug.runs import find_runs
from tfpbtool.kinds.debug.sources.recorded import Libraries
from tfpbtool.kinds.debug.types import SUFFIXES
from tfpbtool.schema.generated.debug_event_pb2 import SourceFile

NAN = SAMPLES / "nan"
RECORD = "tfpbtool debug record -- python train.py"


def answer(dump):
    return tool("debug", "nan", dump, "--json", code=None).json


def shown(dump):
    return " ".join(tool("debug", "nan", dump, "--pretty", code=None).out.split())


def told(found, keys):
    said = {"verdict": found["verdict"], **next(iter(found["findings"]), {})}
    return {key: said.get(key) for key in keys}


def test_every_sample_gives_its_answer_and_so_does_its_redacted_copy(corpus):
    for name, expected in json.loads((corpus / "nan/expected.json").read_text()).items():
        del expected["note"]
        dump = corpus / "nan/dumps" / name
        assert told(answer(dump), expected) == expected, name
        tool("debug", "redact", dump, "-o", name)
        assert told(answer(name), expected) == expected, name


@pytest.mark.parametrize(
    ("name", "words", "expected"),
    [
        ("masked_pool_empty", "all padding", {"layer": "global_average_pooling1d", "step": 2}),
        ("loss_scale_stuck", "No step was applied", {"op_type": "SqrtGrad", "line": 11}),
        ("data_map_std", "call 7 of standardise", {"line": 12, "why": "zero-over-zero"}),
        ("lr_explodes_full", "in the loss", {"why": "overflow", "step": 5, "hit": "weights"}),
        ("retrace_count", "in call 6 of step", {"call": 6, "why": "zero-over-zero"}),
        ("where_grad", "leaks through the gradient", {"op_type": "Log", "line": 11}),
        ("tf1_xent", "in run 2 of that op in a TF1 session", {"why": "outside-domain"}),
        ("complex_division", "divided by zero", {"op_type": "RealDiv", "line": 7}),
        ("bad_checkpoint", "bad_checkpoint.py:12", {"layer": "embedding", "step": 2}),
        ("val_nan", "Only a metric", {"phase": "test", "step": 2, "component": 0}),
        ("attention_full_mask", "a whole row is masked", {"line": 12, "call": 3}),
        ("nan_into_log", "Either the data given to Log1p", {"why": None, "may_be_data": True}),
        ("legacy_fit", "step 1 of training", {"line": 7, "why": "gradient-at-zero"}),
    ],
)
def test_a_fault_is_told_in_the_users_terms(name, words, expected):
    found = answer(NAN / name)
    assert told(found, expected) == expected
    assert words in found["reason"]
    assert "one_step_on_data" not in found["reason"]
    assert "OptionalGetValue" not in found["reason"]
    assert (found["absorbed"], found["record_with"]) == ([], None)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("label_range", "never finished"),
        ("xla_fit", "never ran"),
        ("late_enable", "traced before recording began"),
    ],
)
def test_a_step_that_was_not_seen_is_unknown(name, words):
    found = answer(NAN / name)
    assert (found["verdict"], found["record_with"]) == ("unknown", None)
    assert words in found["reason"]
    assert RECORD in found["advice"]


def test_loss_scaling_that_recovers_is_clean_and_says_what_it_checked():
    found = answer(NAN / "loss_scale_benign")
    assert found["verdict"] == "clean"
    assert found["checked"] == [{"function": "one_step_on_data", "calls": 8}]
    assert "skipped 2 steps" in found["reason"]


def test_advice_leads_to_the_next_command():
    assert "verify --finite" in answer(NAN / "bad_checkpoint")["advice"]
    assert "verify --finite" in answer(NAN / "val_nan")["advice"]
    assert RECORD in tool("debug", "nan", EXAMPLES / "model", code=2).err


def test_an_overflow_shows_how_its_input_grew():
    growth = answer(NAN / "lr_explodes_full")["findings"][0]["growth"]
    assert [peak["call"] for peak in growth] == [1, 2, 3, 4, 5]
    assert growth[0]["largest"] < 1e4 < 1e22 < growth[-1]["largest"]


def test_a_missing_excerpt_is_explained():
    assert "notebook cell" in answer(NAN / "notebook")["findings"][0]["inferred"][0]


@pytest.mark.parametrize("suffix", ["graph_execution_traces", "execution", "source_files"])
def test_a_repaired_dump_is_not_clean(copy, suffix):
    dump = copy("debug/mask_only")
    file = file_of(dump, suffix)
    data = bytearray(file.read_bytes())
    records = list(tfrecord.split([bytes(data)], None))
    data[records[len(records) // 2].offset + tfrecord.HEADER] ^= 1
    file.write_bytes(data)
    tool("repair", dump, "-i")
    tool("verify", dump)
    assert "repaired" in tool("debug", "nan", dump, code=3).rows[0][1]


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("is_alone", [False, True])
def test_a_torn_end_stays_unknown_after_repair_and_redact(copy, suffix, is_alone):
    dump = copy("debug/mask_only")
    file = file_of(dump, suffix)
    file.write_bytes(file.read_bytes() + tfrecord.frame(b"a record that was cut off")[:20])
    tool("repair", file if is_alone else dump, "-i")
    tool("verify", dump)
    tool("debug", "redact", dump, "-o", "redacted")
    for place in (dump, "redacted"):
        assert "repaired" in tool("debug", "nan", place, code=3).rows[0][1]


@pytest.mark.parametrize("kept", [0, 150, 179])
def test_calls_that_have_lost_their_traces_are_not_clean(copy, kept):
    dump = copy("debug/mask_only")
    file = file_of(dump, "graph_execution_traces")
    rewrite(file, events_of(file)[:kept])
    assert answer(dump)["verdict"] == "unknown"


def test_the_faults_of_a_run_do_not_depend_on_what_was_read(copy):
    dump = copy("dump")
    for suffix in ("stack_frames", "graph_execution_traces"):
        file_of(dump, suffix).write_bytes(file_of(dump, suffix).read_bytes()[:-3])
    (fresh,), (used,) = find_runs(str(dump)), find_runs(str(dump))
    with pytest.warns(UserWarning, match="cut off"):
        list(used.read_events("graph_execution_traces"))
        assert fresh.find_faults() == used.find_faults()
    assert len(fresh.find_faults()) == 2


def test_threads_whose_tensor_ids_collide_are_told_apart_by_name(copy):
    dump = copy("debug/nested_overflow")
    before = answer(dump)
    for suffix in ("graphs", "graph_execution_traces"):
        events = events_of(file_of(dump, suffix))
        for event in events:
            if event.graph_op_creation.output_tensor_ids:
                event.graph_op_creation.output_tensor_ids[0] = 1
            elif event.HasField("graph_execution_trace"):
                tensor = event.graph_execution_trace.tensor_proto
                tensor.tensor_content = struct.pack("<d", 1) + tensor.tensor_content[8:]
        rewrite(file_of(dump, suffix), events)
    assert answer(dump) == before


def test_a_library_is_known_wherever_it_is_installed():
    is_user = {
        "/opt/extra/tf_keras/src/utils/traceback_utils.py": False,
        "/opt/extra/tf_keras/src/engine/training.py": False,
        "/opt/extra/tensorflow/python/ops/math_ops.py": False,
        "/opt/extra/train.py": True,
        "/home/me/keras/src/train.py": True,
        "/home/me/tfpbtool-demo/train.py": True,
        "/tmp/tfpbtool-x1/sitecustomize.py": False,
        "/tmp/tfpbtool-x1/hooks.py": False,
        "/src/tfpbtool/kinds/debug/recording/inside/sitecustomize.py": False,
    }
    libraries = Libraries(is_user)
    assert {path: libraries.is_user(SourceFile(file_path=path)) for path in is_user} == is_user


def test_a_mask_is_no_fault_in_a_call_that_ends_before_its_softmax(copy):
    dump = copy("debug/mask_only")
    file, executions = file_of(dump, "graph_execution_traces"), file_of(dump, "execution")
    traces = events_of(file)
    names = [event.graph_execution_trace.op_name for event in traces]
    rewrite(file, traces[: names.index("Softmax")])
    rewrite(executions, [e for e in events_of(executions) if e.wall_time < traces[0].wall_time])
    found = answer(dump)
    assert (found["verdict"], found["findings"]) == ("unknown", [])
    assert "never finished" in found["reason"]


def test_the_call_is_given_where_it_is_not_the_step():
    assert "call 4, which is how --call" in shown(NAN / "val_nan")
    assert "--call" not in shown(NAN / "masked_pool_empty")


def test_absorbed_data_is_not_named_after_the_op_that_fetched_it(corpus):
    result = tool("debug", "nan", corpus / "nan/dumps/healthy_nan_labels", "--pretty")
    assert "OptionalGetValue" not in result.out + result.err
    assert "a NaN in the data" in result.err
