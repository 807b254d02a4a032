"""The edit commands, on every form."""

import codecs
import json
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, tool

CASES = SAMPLES / "cluster" / "cases"
JOBS = {"ps": ["p.example:1"], "worker": ["a.example:1", "b.example:1", "c.example:1"]}
CONFIG = {"zone": "é", "task": {"index": 1, "trial": "7", "type": "worker"}, "cluster": JOBS}
LINE = json.dumps(CONFIG, ensure_ascii=False)
SPREAD = json.dumps(CONFIG, indent=3) + "\n"
TIGHT = json.dumps(CONFIG, separators=(",", ":"))
ESCAPED = LINE.replace('"', '\\"')
TEXT = """\
# servers
job { name: 'ps' tasks { value: "p.example:1" } }
job {
    name: "worker"  # these train
    tasks { value: "a.example:1" }
    tasks {
        key: 1
        value: "b.example:1"
    }
    tasks {
        key: 2
        value: "c.example:1"
    }
}
"""
PYTHON = """\
{  # the whole cluster
    'ps': ('p.example:1',),
    'worker': [
        'a.example:1',  # fast
        'b.example:1',
        'c.example:1',
    ],
}
"""
PROTO3 = {"job": [{"name": job, "tasks": dict(enumerate(tasks))} for job, tasks in JOBS.items()]}
FORMS = {
    "line": LINE,
    "tight": TIGHT,
    "spread": SPREAD,
    "tabs": json.dumps(CONFIG, indent="\t"),
    "string-index": LINE.replace('"index": 1', '"index": "1"'),
    "bom-crlf": codecs.BOM_UTF8 + SPREAD.replace("\n", "\r\n").encode(),
    "utf-16-le": codecs.BOM_UTF16_LE + SPREAD.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": codecs.BOM_UTF16_BE + LINE.encode("utf-16-be"),
    "job-dict": json.dumps(JOBS),
    "index-maps": json.dumps({job: dict(enumerate(tasks)) for job, tasks in JOBS.items()}),
    "python": PYTHON,
    "python-config": repr(CONFIG),
    "python-maps": repr({job: dict(enumerate(tasks)) for job, tasks in JOBS.items()}),
    "repr": f"ClusterSpec({JOBS!r})\n",
    "twice": json.dumps(LINE) + "\n",
    "env": f"# it's mine\r\nA=1\r\nTF_CONFIG={TIGHT} # note\r\nB='2'",
    "export": f"#!/bin/sh\nexport TF_CONFIG='{SPREAD}'\nexec train \"$@\"\n",
    "apostrophe": "TF_CONFIG='" + LINE.replace("é", "it'\\''s") + "'\n",
    "double-quoted": f'export TF_CONFIG="{ESCAPED}"\n',
    "expansions": 'TF_CONFIG="' + ESCAPED.replace("é", r"$A ${B:-x} $(id) `id` \$C \u00e9") + '"\n',
    "text": TEXT,
    "server": f'cluster {{\n{TEXT}}}\njob_name: "worker"  # me\ntask_index: 1\n',
    "config": f"allow_soft_placement: true\ncluster_def {{\n{TEXT}}}\n",
    "proto3": json.dumps(PROTO3, indent=1),
    "binary": b"\n\x15\n\x02ps\x12\x0f\x08\0\x12\x0bp.example:1\n\x3b\n\x06worker"
    + b"".join(b"\x12\x0f\x08%c\x12\x0b%c.example:1" % (n, 97 + n) for n in range(3))
    + b"\xf8\x07\x05",  # an unknown field
}
FILE = Path("cluster")


def saved(content):
    FILE.write_bytes(content if isinstance(content, bytes) else content.encode())
    return FILE.read_bytes()


def edit(command, *more, code=0):
    name, *arguments = command.split()
    return tool("cluster", name, FILE, "-i", *arguments, *more, code=code)


def shown(file=FILE):
    found = tool("cluster", "show", file, "--json").json
    return {job: list(tasks.values()) for job, tasks in found["jobs"].items()}, found["task"]


A, B, C = JOBS["worker"]
# An edit, the jobs after it, and its undo.
EDITS = [
    ("add-job chief x:1", {**JOBS, "chief": ["x:1"]}, "remove-job chief"),
    ("add-task chief x:1", {**JOBS, "chief": ["x:1"]}, "remove-job chief"),
    ("add-task worker x:1", {**JOBS, "worker": [A, B, C, "x:1"]}, "remove-task worker 3"),
    ("add-task ps x:1", {**JOBS, "ps": ["p.example:1", "x:1"]}, "remove-task ps 1 --renumber"),
    ("set-task worker 0 x:1", {**JOBS, "worker": ["x:1", B, C]}, f"set-task worker 0 {A}"),
    ("replace-host b.example x", {**JOBS, "worker": [A, "x:1", C]}, "replace-host x b.example"),
    ("rename-job worker w", {"ps": JOBS["ps"], "w": [A, B, C]}, "rename-job w worker"),
    ("remove-task worker 2", {**JOBS, "worker": [A, B]}, f"add-task worker {C}"),
]


@pytest.mark.parametrize("form", FORMS)
def test_edit_then_undo(form):
    for command, jobs, undo in EDITS:
        original = saved(FORMS[form])
        edit(command)
        assert list(shown()[0].items()) == list(jobs.items()), command
        edit(undo)
        assert FILE.read_bytes() == original, command


@pytest.mark.parametrize("form", FORMS)
def test_only_the_edited_words_change(form):
    original = saved(FORMS[form])
    edit("replace-host c.example z.example")
    edit("rename-job worker runner")
    encoding = form if form.startswith("utf") else "ascii"
    for old, new in [("c.example", "z.example"), ("worker", "runner")]:
        original = original.replace(old.encode(encoding), new.encode(encoding))
    assert FILE.read_bytes() == original


@pytest.mark.parametrize("form", FORMS)
def test_own_task_follows(form):
    saved(FORMS[form])
    has_task = shown()[1]
    edit("remove-task worker 0 --renumber")
    edit("remove-job ps")
    edit("rename-job worker trainer")
    assert shown() == ({"trainer": [B, C]}, has_task and {"type": "trainer", "index": 0})


@pytest.mark.parametrize("form", [form for form in FORMS if form != "env"])
def test_odd_characters_survive_the_quoting(form):
    saved(FORMS[form])
    odd = "x'\"\\$A$(id)`id` }) #é:1"
    edit("set-task worker 0", odd, "--force")
    assert shown()[0]["worker"] == [odd, B, C]


def test_a_forced_gap_turns_a_list_into_an_index_map():
    saved(LINE)
    assert "--renumber" in edit("remove-task worker 0", code=2).err
    assert FILE.read_text("utf-8") == LINE
    edit("remove-task worker 0 --force")
    edit("add-task worker x:1")
    worker = {"1": B, "2": C, "3": "x:1"}
    assert json.loads(FILE.read_bytes()) == {**CONFIG, "cluster": {**JOBS, "worker": worker}}


def test_a_job_dict_stays_one_when_it_is_emptied():
    original = saved('{"ps": ["a:1"]}\n')
    edit("remove-job ps")
    edit("add-job ps a:1")
    assert FILE.read_bytes() == original


def test_every_assignment_is_edited():
    text = "# TF_CONFIG={0}\nTF_CONFIG={1}\nTF_CONFIG={1}\nOLD_TF_CONFIG={0}\n"
    saved(text.format(TIGHT, TIGHT))
    edit("replace-host a.example x")
    changed = TIGHT.replace("a.example", "x")
    assert FILE.read_text() == text.format(TIGHT, changed)


@pytest.mark.parametrize(
    ("old", "new", "after"),
    [
        ("A", "b", ["b:1", "b:2", "aa:1", "[fd00::1]:1"]),
        ("a:2", "b:9", ["a:1", "b:9", "aa:1", "[fd00::1]:1"]),
        ("aa", "fd00::2", ["a:1", "a:2", "[fd00::2]:1", "[fd00::1]:1"]),
        ("fd00::1", "b", ["a:1", "a:2", "aa:1", "b:1"]),
    ],
)
def test_replace_host(old, new, after):
    saved('{"worker": ["a:1", "a:2", "aa:1", "[fd00::1]:1"]}')
    edit("replace-host", old, new)
    assert shown()[0] == {"worker": after}


@pytest.mark.parametrize("form", ["line", "server"])
@pytest.mark.parametrize(
    ("command", "words", "forceable"),
    [
        ("add-job my-job x:1", "bad-job-name", True),
        ("rename-job ps 2ps", "bad-job-name", True),
        ("add-task worker x", "missing-port", True),
        (f"add-task ps {A}", "duplicate-address", True),
        ("replace-host a.example b.example", "duplicate-address", True),
        ("set-task ps 0 x:70000", "port-range", True),
        ("remove-task worker 1", "own task", True),
        ("remove-task worker 1 --renumber", "own task", True),
        ("remove-job worker", "own task", True),
        ("add-job ps x:1", "exists", False),
        ("rename-job ps worker", "exists", False),
        ("remove-job wroker", "Did you mean 'worker'", False),
        ("set-task wroker 0 x:1", "Did you mean 'worker'", False),
        ("remove-task worker 9", "no task 9", False),
        ("set-task ps 4294967296 x:1", "32 bits", False),
        ("replace-host d.example x", "no task is on", False),
        ("add-task ps \udcff:1", "", False),
    ],
    ids=ascii,
)
def test_refusal(form, command, words, forceable):
    original = saved(FORMS[form])
    assert words in edit(command, code=2).err
    assert FILE.read_bytes() == original
    edit(command, "--force", code=0 if forceable else 2)
    assert (FILE.read_bytes() != original) == forceable


def test_old_errors_never_block_and_never_excuse():
    saved('{"a-b": ["x:1", "y", "x:1"], "worker": ["z:1"]}')
    edit("remove-task a-b 0 --renumber")
    edit("rename-job a-b c-d")
    edit("add-task worker z:2")
    assert "missing-port" in edit("add-task worker w", code=2).err
    assert shown()[0] == {"c-d": ["y", "x:1"], "worker": ["z:1", "z:2"]}


def test_dry_run_and_no_change():
    original = saved(SPREAD)
    assert "x:1" in tool("cluster", "add-task", FILE, "ps", "x:1", "--dry-run").out
    assert tool("cluster", "set-task", FILE, "worker", 0, A).data == original == FILE.read_bytes()


@pytest.mark.parametrize(
    ("name", "start"), [("a.pb", b"\n"), ("a.pbtxt", b"job {"), ("a.json", b'{"cluster": {')]
)
def test_an_empty_file_is_an_empty_cluster(name, start):
    Path(name).touch()
    tool("cluster", "add-task", name, "worker", "a:1", "-i")
    assert Path(name).read_bytes().startswith(start)
    assert shown(name)[0] == {"worker": ["a:1"]}


@pytest.mark.parametrize("to", ["binary", "text", "json", "tf-config", "cluster-spec"])
@pytest.mark.parametrize("form", ["job-dict", "index-maps", "repr", "proto3"])
def test_conversion_keeps_jobs_and_their_order(form, to):
    saved(FORMS[form])
    edit("rename-job ps zoo")
    tool("convert", FILE, "--to", to, "-o", "out")
    assert list(shown("out")[0].items()) == [("zoo", JOBS["ps"]), ("worker", JOBS["worker"])]


@pytest.mark.parametrize(
    ("form", "to", "lost"),
    [
        ("line", "text", "zone"),
        ("line", "binary", "task"),
        ("line", "cluster-spec", "task"),
        ("env", "tf-config", "other line"),
        ("python", "cluster-spec", "comment"),
        ("text", "tf-config", "comment"),
        ("server", "cluster-spec", "job_name"),
        ("config", "tf-config", "allow_soft_placement"),
        ("binary", "tf-config", "unknown"),
    ],
)
@pytest.mark.parametrize(
    "command", [["convert", FILE], ["cluster", "rename-job", FILE, "ps", "ps"]]
)
def test_a_loss_needs_consent(command, form, to, lost):
    saved(FORMS[form])
    assert lost in tool(*command, "--to", to, "-o", "out", code=2).err
    assert not Path("out").exists()
    tool(*command, "--to", to, "-o", "out", "--allow-loss")
    assert shown("out")[0] == JOBS


@pytest.mark.parametrize(
    "form", ["twice", "double-quoted", "python-config", "utf-16-be", "bom-crlf"]
)
def test_to_tf_config_gives_what_the_variable_needs(form):
    saved(FORMS[form])
    assert json.loads(tool("convert", FILE, "--to", "tf-config").out) == CONFIG


def test_a_server_keeps_its_task_as_tf_config():
    saved(FORMS["server"])
    found = tool("convert", FILE, "--to", "tf-config", "--allow-loss").json
    assert found == {"cluster": JOBS, "task": {"type": "worker", "index": 1}}


def test_json_suffix_means_tf_config_only_under_cluster():
    tool("cluster", "remove-job", EXAMPLES / "cluster.pb", "ps", "-o", "a.json")
    tool("convert", EXAMPLES / "cluster.pb", "-o", "b.json")
    tool("cluster", "remove-job", CASES / "proto3.json", "ps", "-o", "c.json")
    keys = [list(json.loads(Path(f"{name}.json").read_text())) for name in "abc"]
    assert keys == [["cluster"], ["job"], ["job"]]
