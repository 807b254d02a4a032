"""An edit leaves nothing stale: a reference follows it, or the edit is refused."""

import json
from pathlib import Path

import pytest
from harness import tool

CLUSTER = """{
  job { name: "ps" tasks { value: "p:1" } tasks { key: 1 value: "q:1" } }
  job { name: "worker" tasks { value: "a:1" } }
}"""
SETTINGS = """
device_filters: "/job:ps/task:0"
device_filters: "/job:ps/replica:0/task:1/device:CPU:0"
device_filters: "/job:worker"
experimental {
  collective_group_leader: "/job:ps/replica:0/task:1"
  coordination_config {
    service_leader: "/job:ps/task:1"
    coordinated_job_list { name: "ps" num_tasks: 2 }
    recoverable_jobs: "ps"
  }
}
"""
SERVER = f"""cluster {CLUSTER}
job_name: "worker"
protocol: "grpc"
default_session_config {{{SETTINGS}}}
cluster_device_filters {{
  jobs {{
    name: "ps"
    tasks {{ key: 0 value {{ device_filters: "/job:ps/task:0" }} }}
    tasks {{ key: 1 value {{ device_filters: "/job:worker" }} }}
  }}
}}
"""


def edit(name, text, command, code=0):
    Path(name).write_text(text)
    verb, *arguments = command.split()
    return tool("cluster", verb, name, *arguments, code=code)


def as_json(text):
    return tool("show", "-", "--type", "ServerDef", "--json", stdin=text.encode()).json


@pytest.mark.parametrize("text", [SERVER, f"cluster_def {CLUSTER}{SETTINGS}"])
def test_settings_follow_a_new_name(text):
    wanted = text.replace('"ps"', '"params"').replace(":ps", ":params")
    assert edit("s.pbtxt", text, "rename-job ps params").out == wanted


def test_settings_follow_new_indices():
    server = as_json(edit("s.pbtxt", SERVER, "remove-task ps 0 --renumber").out)
    config = server["default_session_config"]
    assert config["device_filters"] == ["/job:ps/replica:0/task:0/device:CPU:0", "/job:worker"]
    assert config["experimental"] == {
        "collective_group_leader": "/job:ps/replica:0/task:0",
        "coordination_config": {
            "service_leader": "/job:ps/task:0",
            "coordinated_job_list": [{"name": "ps", "num_tasks": 1}],
            "recoverable_jobs": ["ps"],
        },
    }
    [job] = server["cluster_device_filters"]["jobs"]
    assert job["tasks"] == {"0": {"device_filters": ["/job:worker"]}}


def test_a_coordinated_job_grows():
    assert "num_tasks: 3" in edit("s.pbtxt", SERVER, "add-task ps r:1").out


def test_a_leader_is_not_removed_unless_by_force():
    assert "service_leader" in edit("s.pbtxt", SERVER, "remove-job ps", code=2).err
    forced = edit("s.pbtxt", SERVER, "remove-job ps --force")
    assert "service_leader" in forced.err
    assert ['leader: "' in line for line in forced.out.splitlines() if "ps" in line] == [True] * 2


def test_the_last_filter_is_not_dropped():
    text = f'cluster_def {CLUSTER}\ndevice_filters: "/job:ps"\n'
    assert "/job:ps" in edit("c.pbtxt", text, "remove-job ps", code=2).err


JOBS = {"ps": ["p.example:1"], "worker": ["a.example:1", "b.example:1", "node3:1"]}
FIRST_LINES = {
    "a.py": f"c = tf.train.ClusterSpec({JOBS})",
    "a.sh": f"export TF_CONFIG='{json.dumps({'cluster': JOBS})}'",
}
RENAME, RENUMBER = "rename-job ps params", "remove-task worker 0 --renumber"


@pytest.mark.parametrize(
    ("name", "line", "command"),
    [
        ("a.py", "Server(c, job_name='ps')", RENAME),
        ("a.py", "with tf.device('/job:ps/task:0'): pass", RENAME),
        ("a.py", "if job == 'ps': serve()", "remove-job ps"),
        ("a.sh", "python a.py --job_name=ps", RENAME),
        ("a.sh", "ROLE=ps python a.py", RENAME),
        ("a.py", "Server(c, job_name='worker', task_index=1)", RENUMBER),
        ("a.py", "Server(c, 'worker', 2)", "remove-task worker 2"),
        ("a.py", "ME = 1; Server(c, 'worker', ME)", RENUMBER),
        ("a.py", "Server(c, 'ps')", "add-task ps q.example:1"),
        ("a.py", "tf.device('/job:worker/task:2')", RENUMBER),
        ("a.sh", "python a.py --task_index 2", RENUMBER),
        ("a.sh", "for i in 0 1 2; do ./a $i; done", "remove-task worker 2"),
        ("a.sh", "ssh b.example ./a", "replace-host b.example x"),
        ("a.sh", "srun -w node3 ./a", "replace-host node3 x"),
        ("a.py", "tf.Session('grpc://b.example:1')", "set-task worker 1 b.example:2"),
    ],
)
def test_what_would_be_left_stale_refuses_the_edit(name, line, command):
    text = f"{FIRST_LINES[name]}\n{line}\n"
    assert "on line 2" in edit(name, text, command + " -i", code=2).err
    assert Path(name).read_text() == text
    forced = edit(name, text, command + " --force")
    assert "on line 2" in forced.err
    assert forced.out != text


@pytest.mark.parametrize(
    ("name", "line", "command"),
    [
        ("a.py", "# Server(c, job_name='ps')", RENAME),
        ("a.py", "steps = eps = ps = 1", RENAME),
        ("a.sh", "ps aux", RENAME),
        ("a.py", "Server(c, job_name='ps', task_index=0)", RENUMBER),
        ("a.py", "Server(c, job_name='worker', task_index=1)", "remove-task worker 2"),
        ("a.py", "node3 = 'b.example.org'", "replace-host node3 x"),
        ("a.sh", "ssh b.example ./a", "set-task worker 1 b.example:2"),
    ],
)
def test_other_words_do_not(name, line, command):
    result = edit(name, f"{FIRST_LINES[name]}\n{line}\n", command)
    assert (result.out.splitlines()[1], result.err) == (line, "")


def test_an_edit_is_held_to_the_rules_of_the_program_s_strategy():
    config = {"cluster": {"worker": ["a:1"]}, "task": {"type": "worker", "index": 0}}
    program = f"os.environ['TF_CONFIG'] = json.dumps({config})\nMultiWorkerMirroredStrategy()\n"
    assert "unknown-job" in edit("a.py", program, "rename-job worker trainer", code=2).err


def test_a_task_is_removed_by_its_address():
    text = json.dumps(JOBS)
    assert "gap" in edit("c.json", text, "remove-task worker b.example:1", code=2).err
    removed = edit("c.json", text, "remove-task worker B.example:1 --renumber")
    assert removed.json["worker"] == ["a.example:1", "node3:1"]
    assert "b.example:1" in edit("c.json", text, "remove-task worker b.example", code=2).err
    assert "0, 1" in edit("c.json", '{"w": ["a:1", "a:1"]}', "remove-task w a:1", code=2).err
