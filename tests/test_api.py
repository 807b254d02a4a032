import pytest
from dumps import file_of
from harness import EXAMPLES, tool

import tfpbtool


def test_the_promised_names():
    names = [
        "Trouble",
        "diagnose",
        "load_cluster",
        "load_dump",
        "load_message",
        "load_profile",
        "load_scalars",
        "load_weights",
    ]
    assert tfpbtool.__all__ == names
    assert all(callable(getattr(tfpbtool, name)) for name in names)


def test_messages_and_streams():
    assert (
        tfpbtool.load_message(EXAMPLES / "cluster.pbtxt").job[2].tasks[1] == "worker1.example:2222"
    )
    (event,) = tfpbtool.load_message(file_of(EXAMPLES / "dump", "metadata"))
    assert event.debug_metadata.file_version == "debug.Event:1"
    with pytest.raises(tfpbtool.Trouble, match="this is a tensorflow.FunctionDef"):  # noqa: RUF043
        tfpbtool.load_message(EXAMPLES / "function.pb", type="ClusterDef")


def test_results_are_those_of_the_commands():
    file = EXAMPLES / "broken_config.json"
    cluster = tfpbtool.load_cluster(file)
    assert (cluster.task, cluster.jobs["master"]) == (("worker", 2), {0: "node0.example:2222"})
    assert cluster.check() == tool("cluster", "check", file, "--json", code=1).json["findings"]

    dump = tfpbtool.load_dump(file := EXAMPLES / "dump")
    assert dump.nan() == tool("debug", "nan", file, "--json", code=1).json
    assert dump.summary() == tool("debug", "summary", file, "--json").json
    assert (
        dump.sources()["/srv/train/log_zero.py"]
        == tool("sourcefile", "show", file, "log_zero.py").out
    )

    profile = tfpbtool.load_profile(file := EXAMPLES / "train.xplane.pb")
    assert profile.resources() == tool("resource", "list", file, "--json").json
    assert profile.top(device=701) == tool("profile", "top", file, "--json").json
