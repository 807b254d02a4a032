import os
import subprocess
import sys

import pytest
from google.protobuf import descriptor_pb2, descriptor_pool
from harness import COMMAND, EXAMPLES, tool

from tfpbtool.schema.pool import find_type, list_all_types
from tfpbtool.schema.reflect import get_type_name, is_repeated


def outline(descriptor):
    return {
        field.number: (
            (field.name, field.json_name, field.type, get_type_name(field), is_repeated(field)),
            (field.has_presence, field.containing_oneof and field.containing_oneof.name),
            field.is_packed if hasattr(field, "is_packed") else None,
            field.enum_type and {value.name: value.number for value in field.enum_type.values},
        )
        for field in descriptor.fields
    }


def test_every_message_equals_tensorflows_own(corpus):
    theirs = descriptor_pool.DescriptorPool()
    for name in ("tensorflow.desc", "job/job.desc"):
        for file in descriptor_pb2.FileDescriptorSet.FromString((corpus / name).read_bytes()).file:
            theirs.Add(file)
    assert len(list_all_types()) > 100
    for ours in list_all_types():
        if ours.file != find_type("Trace").file:  # which TensorFlow no longer ships
            assert outline(ours) == outline(theirs.FindMessageTypeByName(ours.full_name))


def test_the_schema_needs_neither_tensorflow_nor_the_default_pool():
    program = """
import sys
from google.protobuf import descriptor_pool
from tfpbtool.schema.pool import list_all_types
assert list_all_types() and "tensorflow" not in sys.modules
descriptor_pool.Default().FindMessageTypeByName("tensorflow.ClusterDef")
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stderr.splitlines()[-1].startswith("KeyError")


@pytest.mark.parametrize(
    "words",
    [
        ["types"],
        ["arg-attrs", "list", EXAMPLES / "model", "--json"],
        ["set", EXAMPLES / "function.pb", "arg_attr[0].attr[_x].i=1", "--to", "json"],
        ["set", EXAMPLES / "cluster.pb", "job[0].tasks[7]=a:1"],
    ],
)
def test_pure_python_protobuf_gives_the_same(words):
    environment = {**os.environ, "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION": "python"}
    assert subprocess.check_output([*COMMAND, *words], env=environment) == tool(*words).data


@pytest.mark.parametrize(
    ("name", "full_name"),
    [
        ("clusterdef", "tensorflow.ClusterDef"),
        ("ArgAttrs", "tensorflow.FunctionDef.ArgAttrs"),
        ("tsl.profiler.Resource", "tensorflow.profiler.Resource"),
        ("org.platanios.tensorflow.proto.FunctionDef$ArgAttrs", "tensorflow.FunctionDef.ArgAttrs"),
        ("tensorflow.AttrValue", "tensorflow.AttrValue"),
    ],
)
def test_type_names(name, full_name):
    assert find_type(name).full_name == full_name


def test_types_lists_messages_and_fields():
    assert ["tensorflow.ClusterDef", "1"] in tool("types").rows
    assert tool("types", "JobDef").rows[1] == ["tasks", "2", "map<int32, string>", ""]
    assert tool("types", "AttrValue", "--json").json[0]["oneof"] == "value"
    assert "Did you mean 'ClusterDef'?" in tool("types", "ClustrDef", code=2).err
