"""Reading every form, and the rules of `cluster check`."""

import gzip
import json
import re
from pathlib import Path

import pytest
from harness import EXAMPLES, SAMPLES, on_terminal, tool

from tfpbtool.kinds.cluster.rules import RULES

CASES = SAMPLES / "cluster" / "cases"
EXPECTED = json.loads((SAMPLES / "cluster" / "expected.json").read_text())
PLACE = ["line", "column"]
STRATEGIES = ["", "multi-worker", "parameter-server"]


def check(content, *options, strategy=""):
    """The (code, severity) of each finding. The exit code must agree with them."""
    if not isinstance(content, Path):
        text = content if isinstance(content, str) else json.dumps(content)
        content = Path("input")
        content.write_text(text, "utf-8")
    options += ("--strategy", strategy) if strategy else ()
    result = tool("cluster", "check", content, "--json", *options, code=None)
    found = result.json["findings"]
    assert result.code == any(finding["severity"] == "error" for finding in found)
    for finding in found:
        assert list(finding) == ["file", "severity", "code", "where", "message", "fix", *PLACE]
        assert all(value for key, value in finding.items() if key not in PLACE)
    return [(finding["code"], finding["severity"]) for finding in found]


def config(jobs=None, task=("worker", 0), **more):
    own = {"task": {"type": task[0], "index": task[1]}} if task else {}
    return {"cluster": {"worker": ["w:1"], **(jobs or {})}, **own, **more}


def beside(address):
    return config({"worker": ["w:1", address]})


@pytest.mark.parametrize("name", EXPECTED)
def test_sample(name):
    expected = EXPECTED[name]
    if expected["jobs"] is None:
        assert name in tool("cluster", "show", CASES / name, code=2).err
    else:
        shown = tool("cluster", "show", CASES / name, "--json").json
        assert shown == {"jobs": expected["jobs"], "task": expected["task"]}
    for strategy in STRATEGIES:
        suffix = "_" + strategy.replace("-", "_") if strategy else ""
        if worst := expected.get("check" + suffix):
            wanted = set() if worst == "ok" else {(expected["code" + suffix], worst)}
            assert set(check(CASES / name, strategy=strategy)) == wanted


SERVER = 'cluster { job { name: "a" tasks { value: "a:1" } } }'
# code: (severity when plain, multi-worker and parameter-server; an input that breaks the rule)
TABLE = {
    "bad-syntax": ("EEE", '{"cluster": '),
    "wrong-type": ("EEE", beside(2222)),
    "missing-cluster": ("EEE", {"task": {"type": "worker", "index": 0}}),
    "bad-job-name": ("EEE", config({"_a": ["a:1"]})),
    "negative-index": ("EEE", config({"worker": {"-1": "a:1", "0": "b:1"}})),
    "duplicate-job": ("EEE", '{"worker": ["a:1"], "worker": ["b:1"]}'),
    "duplicate-index": ("EEE", '{"worker": {"0": "a:1", "0": "b:1"}}'),
    "duplicate-address": ("EEE", config({"chief": ["w:1"]})),
    "address-whitespace": ("EEE", beside("a:1\n")),
    "address-scheme": ("EEE", beside("grpc://a:1")),
    "comma-in-address": ("WWW", beside("a:1,b:1")),
    "user-in-address": ("EEE", beside("me@a:1")),
    "missing-port": ("EEE", beside("a:")),
    "empty-host": ("EEE", beside(":1")),
    "port-range": ("EEE", beside("a:65536")),
    "port-zero": ("EEE", beside("a:0")),
    "unbracketed-ipv6": ("WWW", beside("2001:db8::1:1")),
    "bad-host": ("EEE", beside("<ip>:1")),
    "wildcard-host": ("WWW", beside("0.0.0.0:1")),
    "bad-server": ("EEE", f'{SERVER} job_name: "a"'),
    "mixed-loopback": ("WWW", beside("127.1.2.3:1")),
    "task-not-in-cluster": ("EEE", config(task=("chief", 0))),
    "rpc-layer": ("WWW", config(rpc_layer="grpc+verbs")),
    "evaluator-with-ps": ("WWW", config({"ps": ["a:1"], "evaluator": ["b:1"]})),
    "suspect-job-name": ("WEE", config({"PS": ["a:1"]})),
    "multiple-chiefs": ("WEE", config({"chief": ["a:1", "b:1"]})),
    "multiple-evaluators": ("WEE", config({"evaluator": ["a:1", "b:1"]})),
    "sparse-indices": ("WEE", config({"worker": {"0": "a:1", "2": "b:1"}})),
    "empty-job": ("WEE", config({"chief": []})),
    "unknown-job": ("-EE", config({"learner": ["a:1"]})),
    "unexpected-ps": ("-E-", config({"ps": ["a:1"]})),
    "unlisted-evaluator": ("-E-", config(task=("evaluator", 0))),
    "missing-task": ("-E-", config(task=None)),
    "missing-ps": ("--E", config()),
    "missing-worker": ("--E", {"ps": ["a:1"]}),
}


@pytest.mark.parametrize("code", TABLE)
def test_rule(code):
    severities, content = TABLE[code]
    for strategy, letter in zip(STRATEGIES, severities, strict=True):
        found = dict(check(content, strategy=strategy))
        assert found.get(code) == {"E": "error", "W": "warning", "-": None}[letter]
        assert strategy or set(found) <= {code}


def test_every_rule_has_a_case():
    elsewhere = {"not-plain-json", "cluster-mismatch", "duplicate-task", "unclaimed-task"}
    elsewhere |= {
        "not-exported",
        "never-delivered",
        "set-too-late",
        "defined-too-late",
        "same-index",
    }
    assert {rule.code for rule in RULES} == {*TABLE, *elsewhere}


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (beside("grpc://a b"), "address-whitespace"),
        (beside("grpc://me@a,b"), "address-scheme"),
        (beside("me@a,b"), "comma-in-address"),
        (beside("me@a"), "user-in-address"),
        (beside(""), "missing-port"),
        (beside("[2001:db8::1]"), "missing-port"),
        (beside("a:٢٢"), "missing-port"),
        (beside(":0"), "empty-host"),
        (beside("a:" + "9" * 5000), "port-range"),
        (beside("a:00"), "port-zero"),
        (beside("[::1]:1"), "mixed-loopback"),
        (config({"worker\n": ["a:1"]}), "bad-job-name"),
        (config({"evaluator": ["a:1"]}, ("evaluator", 1)), "task-not-in-cluster"),
        (config(task=("worker", -1)), "task-not-in-cluster"),
        (config(task=("worker", 0.5)), "wrong-type"),
        (config(task=("worker", True)), "wrong-type"),
        (config({"ps": None}), "wrong-type"),
        (config({"ps": {"one": "a:1"}}), "wrong-type"),
        ({"cluster": ["a:1"]}, "wrong-type"),
        ({"worker": [{"host": "a"}]}, "wrong-type"),
        ({"learner": "a:1"}, "wrong-type"),
        ({"sparseCluster": {"a-b": []}, "rpc_layer": "x"}, "missing-cluster"),
        ("{'worker': {0: 'a:1', 0: 'b:1'}}", "duplicate-index"),
        ('{"worker": {"0": "a:1", "00": "b:1"}}', "duplicate-index"),
        ('job { name: "a" tasks { value: "a:1" } tasks { value: "b:1" } }', "duplicate-index"),
        (f'{SERVER} job_name: "a" protocol: "mpi"', "rpc-layer"),
        (f'{SERVER} job_name: "b" protocol: "grpc"', "task-not-in-cluster"),
        (f'{SERVER} protocol: "grpc"', "bad-server"),
        (beside("$H0:1"), "bad-host"),
        (beside("n[01-04]:1"), "bad-host"),
        (beside("192.0.2.300:1"), "bad-host"),
        (beside("[node]:1"), "bad-host"),
        (beside("a..b:1"), "bad-host"),
        (beside("[::]:1"), "wildcard-host"),
        ({"worker": ["localhost:1", "127.0.0.1:1"]}, "duplicate-address"),
        ({"worker": ["LOCALHOST:1", "[::1]:1"]}, "duplicate-address"),
        ({"cluster": {"worker": ["a:1"]}, "task": None}, "wrong-type"),
        ("", "bad-syntax"),
        ("[1, 2]", "bad-syntax"),
        ("{'cluster': {}, (1, 2): 3}", "bad-syntax"),
    ],
    ids=lambda value: str(value)[:60],
)
def test_one_finding(content, code):
    assert [found for found, _ in check(content)] == [code]


@pytest.mark.parametrize(
    "content",
    [
        config(task=("worker", "0")),
        config({"learner": ["a:1"], "job": ["b:1"]}),
        config(environment="cloud", job={"args": [1]}, rpc_layer="grpc"),
        {"cluster": {"worker": ["a:1"]}, "task": {"type": "worker", "index": 0, "trial": "3"}},
        {"worker": ["/bns/cell/0", "/bns/cell/1"]},
        {"worker": {"2": "a:1", "0": "b:1", "1": "c:1"}},
        {"worker": ["a:1", "a:2", "a:65535", "[2001:db8::1]:1", "localhost.example:1"]},
        {"worker": ["localhost:1", "127.0.0.2:1", "[::1]:2"]},
        {"worker": ["a:0"]},
        {"job": ["a:1"]},
        config(task=("worker", 0.0)),
        {"cluster": {}, "task": {}},
        {"worker": ["0.0.0.0:1", "localhost:2"]},
        {"worker": ["3com.example.:1", "my_host:1", "192.0.2.255:1", "[fe80::1%eth0]:1"]},
    ],
    ids=str,
)
def test_never_flagged(content):
    assert check(content, "--strict") == []


def test_strict_fails_on_a_warning():
    row = tool("cluster", "check", CASES / "two-chiefs.json", "--strict", code=1).rows[0]
    assert row[1:4] == ["warning", "multiple-chiefs", "chief"]


@pytest.mark.parametrize(
    ("text", "where"),
    [
        ('{\n  "worker": ["a:1" "b:1"}\n}', "line 2, column 20"),
        ("A=1\nTF_CONFIG='{\"worker\": [}'\n", "line 2, column 24"),
        ('A=1\nexport TF_CONFIG=\'{"worker": []}\n', "line 2, column 18"),
        ('job {\n  name: "a"\n  task { }\n}', "line 3, column 3"),
        ("Dear colleague, no cluster here.", "line 1, column 1"),
    ],
)
def test_bad_syntax_says_where(text, where):
    row = tool("cluster", "check", "-", stdin=text.encode(), code=1).rows[0]
    assert row[2:4] == ["bad-syntax", where]


@pytest.mark.parametrize("command", ["check", "show"])
@pytest.mark.parametrize("wrap", ["%s", "ClusterSpec(%s)", 'TF_CONFIG="%s"'])
@pytest.mark.parametrize("brackets", ["[]", "()"])
def test_deep_python_literal_is_refused(command, wrap, brackets):
    deep = "{'cluster': {}, 'x': " + brackets[0] * 101 + brackets[1] * 101 + "}"
    assert "100 levels" in tool("cluster", command, "-", stdin=(wrap % deep).encode(), code=2).err


def test_python_is_never_run():
    assert check("{'worker': [open('ran', 'w').name]}") == [("bad-syntax", "error")]
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("value", "codes"),
    [
        (json.dumps(config()), []),
        (str(config()), ["not-plain-json"]),
        (json.dumps(json.dumps(config())), ["not-plain-json"]),
        ("\ufeff" + json.dumps(config()), ["not-plain-json"]),
        ('job { name: "a" tasks { value: "a:1" } }', ["not-plain-json"]),
        ('{"worker": ["a:1"]}', ["missing-cluster"]),
        ('{"job": [{"name": "a", "tasks": {"0": "a:1"}}]}', ["missing-cluster"]),
        ("{}", []),
        ('{"cluster": ', ["bad-syntax"]),
    ],
)
def test_variable(monkeypatch, value, codes):
    monkeypatch.setenv("TF_CONFIG", value)
    rows = tool("cluster", "check", code=bool(codes)).rows
    assert [row[:3] for row in rows] == [["$TF_CONFIG", "error", code] for code in codes]


@pytest.mark.parametrize("command", ["show", "addresses", "check"])
def test_variable_is_named_or_missed(monkeypatch, command):
    assert "$TF_CONFIG is not set" in tool("cluster", command, code=2).err
    monkeypatch.setenv("TF_CONFIG", "")
    assert "$TF_CONFIG is empty" in tool("cluster", command, code=2).err
    monkeypatch.setenv("TF_CONFIG", json.dumps(config()))
    assert "$TF_CONFIG" in tool("cluster", command).err


def test_together():
    for name, second, index in [("a", "x:1", 0), ("b", "w:2", 1), ("c", "w:2", 1), ("d", "w:2", 0)]:
        Path(name).write_text(json.dumps(config({"worker": ["w:1", second]}, ("worker", index))))
    assert tool("cluster", "check", *"abcd").rows == []
    assert tool("cluster", "check", *"bd", "--together").rows == []
    rows = tool("cluster", "check", *"abc", "--together", code=1).rows
    assert [row[:4] for row in rows] == [
        ["a", "error", "cluster-mismatch", "worker:1"],
        ["c", "error", "duplicate-task", "task"],
    ]
    rows = tool("cluster", "check", "b", CASES / "truncated.json", "--together", code=1).rows
    assert [row[2] for row in rows] == ["bad-syntax"]


def test_binary_samples():
    server = tool("cluster", "show", SAMPLES / "cluster/server.pb", "--json").json
    assert server["task"] == {"type": "worker", "index": 1}
    assert server["jobs"] == tool("cluster", "show", EXAMPLES / "cluster.pb", "--json").json["jobs"]
    rows = tool("cluster", "show", SAMPLES / "cluster/sparse.pb").rows
    assert [index for job, index, _ in rows if job == "worker"] == ["0", "2", "7"]


def test_addresses():
    packed = gzip.compress((EXAMPLES / "cluster.pb").read_bytes())
    found = tool("cluster", "addresses", "-", "--job", "ps", stdin=packed).out
    assert found == "ps0.example:2222\nps1.example:2222\n"
    missed = tool("cluster", "addresses", "-", "--job", "wroker", stdin=packed, code=1)
    assert "'worker'" in missed.err


@pytest.mark.parametrize(
    ("command", "file", "cause"),
    [
        ("check", "absent.json", "no such file"),
        ("show", EXAMPLES / "train.xplane.pb", "XSpace"),
        ("check", EXAMPLES / "train.xplane.pb", "XSpace"),
        ("show", CASES / "truncated.json", "cut off"),
    ],
)
def test_trouble(command, file, cause):
    assert cause in tool("cluster", command, file, code=2).err


@pytest.mark.parametrize("command", ["show", "check"])
def test_terminal_shows_names_as_text(command):
    Path("c.json").write_text(json.dumps({"[red]a": ["\x1b[2J:smile:"]}))
    shown = on_terminal("cluster", command, "c.json", "--color", "never").out
    assert "[red]a" in shown
    assert ":smile:" in shown
    assert not re.search("\x1b\\[2J", shown)


def test_diff():
    assert tool("cluster", "diff", EXAMPLES / "cluster.pb", EXAMPLES / "cluster.pbtxt").out == ""
    assert tool("cluster", "diff", EXAMPLES / "cluster.pb", SAMPLES / "cluster/server.pb").out == ""
    Path("a").write_text(json.dumps(config({"worker": ["a:1", "b:1"], "ps": []})))
    Path("b").write_text(str(config({"worker": {1: "c:1", 2: "d:1"}}, ("worker", 1))))
    assert tool("cluster", "diff", "a", "b", code=1).rows == [
        ["removed", "worker", "0", "a:1", ""],
        ["changed", "worker", "1", "b:1", "c:1"],
        ["added", "worker", "2", "", "d:1"],
        ["removed", "ps", "", "(no tasks)", ""],
        ["changed", "(own task)", "", "worker:0", "worker:1"],
    ]


def test_a_task_without_an_index():
    config = b'{"cluster": {"worker": ["a:1"]}, "task": {"type": "worker", "idx": 0}}'
    assert tool("cluster", "check", "-", stdin=config, code=1).rows[0][2] == "task-not-in-cluster"


def test_a_missing_file_does_not_hide_the_findings_of_the_others():
    result = tool("cluster", "check", "absent.json", "-", stdin=b'{"worker": ["a"]}', code=2)
    assert "missing-port" in result.out
    assert "absent.json" in result.err


def test_an_empty_cluster_needs_no_task():
    assert check({"cluster": {}, "task": {}}, strategy="multi-worker") == []


def test_a_config_without_a_cluster_is_not_ok():
    result = tool("cluster", "check", "-", stdin=b"allow_soft_placement: true", code=3)
    assert "without a cluster" in result.err


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ('{"worker": [\n  "a:1",\n  "b"]}', ["3", "3"]),
        ("ClusterSpec({'worker': {\n  0: 'b'}})", ["2", "6"]),
        ('job {\n  name: "w"\n  tasks { value: "b" }\n}', ["3", "18"]),
        ('{"job": [{"name": "w",\n  "tasks": {"0": "b"}}]}', ["2", "18"]),
        ('{"worker": [\n  5]}', ["2", "3"]),
        ("\n\x0a\n\x01w\x12\x05\x08\0\x12\x01b", ["", ""]),
    ],
)
def test_a_finding_has_its_line_and_column(text, place):
    assert tool("cluster", "check", "-", stdin=text.encode(), code=1).rows[0][6:] == place


def test_ignore():
    file = EXAMPLES / "broken_config.json"
    ignoring = ["--ignore", "missing-port", "--ignore", "task-not-in-cluster"]
    assert [row[2] for row in tool("cluster", "check", file, *ignoring).rows] == [
        "suspect-job-name"
    ]
    assert "'missing-port'" in tool("cluster", "check", file, "--ignore", "mising-port", code=2).err


def test_together_reads_what_tf_config_prints():
    for export in ([], ["--export"]):
        lines = tool("cluster", "tf-config", EXAMPLES / "cluster.pb", "--all", *export).data
        found = tool("cluster", "check", "-", "--together", "--strict", "--json", stdin=lines).json
        assert [each["line"] for each in found["definitions"]] == [1, 2, 3, 4, 5, 6]
        rows = tool("cluster", "check", "-", "--together", stdin=lines.partition(b"\n")[2]).rows
        assert [row[1:4] for row in rows] == [["warning", "unclaimed-task", "chief:0"]]


@pytest.mark.parametrize(
    ("variables", "warns"),
    [
        ({"https_proxy": "http://proxy.invalid"}, True),
        ({"https_proxy": "https://proxy.invalid"}, False),
        ({"grpc_proxy": "", "http_proxy": "http://proxy.invalid"}, False),
        ({"http_proxy": "http://proxy.invalid", "no_proxy": "x, W"}, False),
        ({"http_proxy": "http://proxy.invalid", "no_proxy": "*"}, True),
        ({"http_proxy": "http://proxy.invalid", "no_proxy": "w", "no_grpc_proxy": ""}, True),
    ],
)
def test_the_variable_gets_the_proxy_warning(monkeypatch, variables, warns):
    for name, value in {**variables, "TF_CONFIG": json.dumps(config())}.items():
        monkeypatch.setenv(name, value)
    assert ("gRPC" in tool("cluster", "check", "--strict").err) == warns
    assert "gRPC" not in tool("cluster", "check", EXAMPLES / "tf_config.json").err
