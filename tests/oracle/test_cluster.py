"""TensorFlow reads the clusters that we write, and agrees on what each form means."""

import ast
import json
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
import tensorflow as tf
from google.protobuf import json_format, text_format
from harness import COMMAND, EXAMPLES, SAMPLES, tool

CASES = SAMPLES / "cluster" / "cases"
EXPECTED = json.loads((SAMPLES / "cluster" / "expected.json").read_text())
Resolver = tf.distribute.cluster_resolver.TFConfigClusterResolver


def jobs_of(cluster):
    spec = tf.train.ClusterSpec(cluster)
    return {
        job: {str(index): spec.task_address(job, index) for index in spec.task_indices(job)}
        for job in spec.jobs
    }


def shown(file):
    return tool("cluster", "show", file, "--json").json


@pytest.fixture
def resolved(monkeypatch):
    """What TensorFlow makes of a TF_CONFIG, in the shape of `cluster show --json`."""

    def resolve(text):
        monkeypatch.setenv("TF_CONFIG", text)
        found = Resolver()
        task = found.task_type and {"type": found.task_type, "index": found.task_id}
        return {"jobs": jobs_of(found.cluster_spec()), "task": task}

    return resolve


def from_shell(file):
    command = ["sh", "-c", '. "$1"; printf %s "$TF_CONFIG"', "sh", file.resolve()]
    return subprocess.run(command, capture_output=True, check=True, text=True).stdout


@pytest.mark.parametrize("name", [name for name in EXPECTED if name.endswith(".json")])
def test_json_means_the_same(resolved, name):
    data = (CASES / name).read_bytes()
    if EXPECTED[name]["jobs"] is None:
        with pytest.raises((TypeError, ValueError)):
            resolved(data.decode())
        return
    value = json.loads(data)
    value = json.loads(value) if isinstance(value, str) else value
    if name == "proto3.json":
        theirs = {"jobs": jobs_of(json_format.Parse(data, tf.train.ClusterDef())), "task": None}
    elif value.keys() & {"cluster", "task"}:
        theirs = resolved(json.dumps(value))
    else:
        theirs = {"jobs": jobs_of(value), "task": None}
    assert shown(CASES / name) == theirs


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("cluster-def.pbtxt", lambda text: text_format.Parse(text, tf.train.ClusterDef())),
        ("duplicate-job.pbtxt", lambda text: text_format.Parse(text, tf.train.ClusterDef())),
        ("server-def.pbtxt", lambda text: text_format.Parse(text, tf.train.ServerDef()).cluster),
        ("python-literal.txt", ast.literal_eval),
    ],
)
def test_other_forms_mean_the_same_after_an_edit(copy, name, read):
    file = copy(CASES / name)
    assert shown(file)["jobs"] == jobs_of(read(file.read_text()))
    tool("cluster", "set-task", file, "worker", 5, "new.example:1", "-i")
    assert shown(file)["jobs"] == jobs_of(read(file.read_text()))
    assert shown(file)["jobs"]["worker"]["5"] == "new.example:1"


def test_we_read_what_tensorflow_writes():
    spec = tf.train.ClusterSpec({"worker": {3: "a:1", 0: "b:1"}, "ps": ["c:1"]})
    config = tf.compat.v1.ConfigProto(cluster_def=spec.as_cluster_def())
    for data in (repr(spec).encode(), str(config).encode(), config.SerializeToString()):
        assert tool("cluster", "show", "-", "--json", stdin=data).json["jobs"] == jobs_of(spec)


def test_tensorflow_reads_what_we_write(resolved):
    edit = ["cluster", "remove-task", EXAMPLES / "cluster.pb", "worker", 1, "--to"]
    wanted = shown(EXAMPLES / "cluster.pb")["jobs"]
    del wanted["worker"]["1"]
    assert jobs_of(tf.train.ClusterDef.FromString(tool(*edit, "binary").data)) == wanted
    assert jobs_of(text_format.Parse(tool(*edit, "text").out, tf.train.ClusterDef())) == wanted
    assert jobs_of(json_format.Parse(tool(*edit, "json").out, tf.train.ClusterDef())) == wanted
    assert jobs_of(tool(*edit, "cluster-spec").json) == wanted
    assert resolved(tool(*edit, "tf-config").out)["jobs"] == wanted


def test_an_edited_script_keeps_its_task(copy, resolved):
    script = copy(CASES / "export-line.sh")
    tool("cluster", "rename-job", script, "worker", "chief", "-i")
    assert resolved(from_shell(script)) == shown(script)
    assert shown(script)["task"] == {"type": "chief", "index": 0}


@pytest.mark.parametrize("file", ["sparse.pb", "server.pb", "cases/powershell-utf16.json"])
def test_each_task_config(resolved, file):
    file = SAMPLES / "cluster" / file
    jobs = shown(file)["jobs"]
    tasks = [{"type": job, "index": int(index)} for job in jobs for index in jobs[job]]
    lines = tool("cluster", "tf-config", file, "--all").out.splitlines()
    assert list(map(resolved, lines)) == [{"jobs": jobs, "task": task} for task in tasks]


WORKER = """
import tensorflow as tf
strategy = tf.distribute.MultiWorkerMirroredStrategy()
own = 10.0 ** strategy.cluster_resolver.task_id
add = lambda: tf.distribute.get_replica_context().all_reduce("sum", tf.constant(own))
print(strategy.num_replicas_in_sync, float(strategy.run(add)), flush=True)
"""
LAUNCH = 'python=$1 program=$2; shift 2; eval "$("$@")" && exec "$python" -c "$program"'


def test_two_workers_all_reduce():
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        addresses = [f"127.0.0.1:{held.getsockname()[1]}" for held in (a, b)]
    tool("cluster", "new", "worker=" + ",".join(addresses), "-o", "job.pb")
    tool("cluster", "check", "job.pb", "--strategy", "multi-worker", "--strict")
    export = [*COMMAND, "cluster", "tf-config", "job.pb", "--export", "--rank"]
    with ExitStack() as stack:
        workers = []
        for rank in "01":
            command = ["sh", "-c", LAUNCH, "sh", sys.executable, WORKER, *export, rank]
            workers.append(stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE)))
            stack.callback(workers[-1].kill)
        assert [worker.communicate(timeout=300)[0] for worker in workers] == [b"2 11.0\n"] * 2


SCRIPTS = SAMPLES / "scripts" / "cases"


@pytest.mark.parametrize(
    "name", ["dq.sh", "unquoted.sh", "pyquote.sh", "heredoc.sh", "var_edit.sh", "var_splice.sh"]
)
def test_a_script_fails_the_check_if_tensorflow_cannot_read_what_it_sets(resolved, name):
    command = ["bash", "-c", '. "$1"; printenv TF_CONFIG', "bash", SCRIPTS / name]
    value = subprocess.check_output(command, text=True)
    if tool("cluster", "check", SCRIPTS / name, code=None).code:
        with pytest.raises(json.JSONDecodeError):
            resolved(value)
    else:
        assert resolved(value) == shown(SCRIPTS / name)


def test_a_null_task_raises_and_a_whole_float_is_an_index(resolved):
    config = '{"cluster": {"worker": ["a:1", "b:1"]}, "task": %s}'
    with pytest.raises(TypeError):
        resolved(config % "null")
    tool("cluster", "check", "-", stdin=(config % "null").encode(), code=1)
    Path("c.json").write_text(config % '{"type": "worker", "index": 1.0}')
    assert resolved(Path("c.json").read_text()) == shown("c.json")


ALONE = """
import json, os, tensorflow as tf
os.environ["TF_CONFIG"] = "{}"
print(tf.distribute.MultiWorkerMirroredStrategy().num_replicas_in_sync)
"""
LATE = """
import json, os, tensorflow as tf
strategy = tf.distribute.MultiWorkerMirroredStrategy()
jobs = {"worker": ["127.0.0.1:1", "127.0.0.1:2"]}
os.environ["TF_CONFIG"] = json.dumps({"cluster": jobs, "task": {"type": "worker", "index": 0}})
print(strategy.num_replicas_in_sync)
"""


@pytest.mark.parametrize(("program", "codes"), [(ALONE, []), (LATE, ["set-too-late"])])
def test_a_program_that_trains_alone_fails_only_if_it_has_peers(program, codes):
    Path("train.py").write_text(program)
    assert subprocess.check_output([sys.executable, "train.py"], timeout=300) == b"1\n"
    assert [row[2] for row in tool("cluster", "check", "train.py", code=bool(codes)).rows] == codes


@pytest.mark.parametrize("arguments", ["", "'worker'", "'worker', 2", "'chief', 0"])
def test_a_server_that_fails_the_check_raises(arguments):
    jobs = {"ps": ["127.0.0.1:1"], "worker": ["127.0.0.1:2", "127.0.0.1:3"]}
    program = f"import tensorflow as tf\ntf.distribute.Server({jobs}, {arguments})\n"
    with pytest.raises((ValueError, tf.errors.OpError)):
        exec(program)
    tool("cluster", "check", "-", stdin=program.encode(), code=1)
