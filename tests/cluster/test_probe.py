"""`cluster probe`, against listeners of our own on loopback."""

import json
import socket
import subprocess
import threading
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import COMMAND, EXAMPLES, tool

LOOPBACK = "127.0.0.1"


@pytest.fixture(autouse=True)
def lookups(monkeypatch):
    """Stands in for DNS. Maps a name to a function that says whether it resolves, to loopback."""
    names = {LOOPBACK: lambda: True}

    def getaddrinfo(host, *_, **__):
        if not names.get(host, bool)():
            raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (LOOPBACK, 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    return names


@pytest.fixture
def server():
    """Makes a socket on a free port. Without a backlog it holds the port, and refuses."""
    with ExitStack() as stack:

        def make(backlog=8):
            made = stack.enter_context(socket.socket())
            made.bind((LOOPBACK, 0))
            if backlog is not None:
                made.listen(backlog)
            return made

        yield make


def at(server, host=LOOPBACK):
    return f"{host}:{server.getsockname()[1]}"


def probe(addresses, *options, code):
    Path("c.json").write_text(json.dumps({"worker": addresses}))
    return tool("cluster", "probe", "c.json", *options, code=code)


def test_each_outcome(server):
    addresses = [at(server()), at(server(None)), at(server(), "gone.invalid"), "no-port.invalid"]
    rows = probe(addresses, "--json", code=1).json
    assert [row["address"] for row in rows] == addresses
    assert [row["status"] for row in rows] == ["ok", "refused", "unresolved", "invalid"]
    assert probe(addresses[:1], code=0).rows[0][:4] == ["worker", "0", addresses[0], "ok"]


def test_one_listener_does_not_answer_for_two_tasks(server):
    assert [row[3] for row in probe([at(server())] * 2, code=1).rows] == ["ok", "invalid"]


def test_time_out(server):
    full = server(0)
    for waiting in [server(None) for _ in range(4)]:
        waiting.setblocking(False)
        waiting.connect_ex(full.getsockname())
    assert probe([at(full)], "--timeout", 0.2, code=1).rows[0][3] == "timeout"


def test_a_stuck_lookup_does_not_hold_up_the_answer(server, lookups):
    released = threading.Event()
    lookups["slow.invalid"] = released.wait
    try:
        result = probe([at(server(), "slow.invalid")], "--timeout", 0.1, code=1)
    finally:
        released.set()
    assert result.rows[0][3] == "unresolved"


def test_wait_outlasts_a_late_name_and_a_late_server(server, lookups):
    late, answers = server(None), iter([False, True])
    lookups["late.invalid"] = lambda: next(answers)
    starter = threading.Timer(0.4, late.listen)
    starter.start()
    assert probe([at(late, "late.invalid")], "--wait", 60, code=0).rows[0][3] == "ok"
    starter.join()


def test_wait_gives_up(server):
    rows = probe([at(server()), at(server(None))], "--wait", 0.3, code=1).rows
    assert [row[3] for row in rows] == ["ok", "refused"]


@pytest.mark.parametrize("option", ["--wait=nan", "--timeout=nan", "--timeout=0", "--wait=-1"])
def test_bad_seconds(server, option):
    assert option.partition("=")[0] in probe([at(server())], option, code=2).err


def test_nothing_to_probe():
    assert "no tasks" in probe([], code=2).err


@pytest.mark.parametrize("limit", [1024, 128])
def test_a_thousand_tasks_within_the_open_file_limit(server, limit):
    resource = pytest.importorskip("resource")
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2048), hard))  # for the listeners
    Path("c.json").write_text(json.dumps({"worker": [at(server()) for _ in range(1000)]}))
    limited = ["sh", "-c", f'ulimit -n {limit} && exec "$@"', "sh", *COMMAND]
    command = [*limited, "cluster", "probe", "c.json", "--timeout", "60", "--json"]
    rows = json.loads(subprocess.run(command, capture_output=True).stdout)
    assert [row["status"] for row in rows] == ["ok"] * 1000


@pytest.mark.parametrize(
    ("variables", "warns"),
    [
        ("", False),
        ("http_proxy", True),
        ("grpc_proxy", True),
        ("HTTPS_PROXY", False),
        ("https_proxy NO_PROXY=127.0.0.1", True),
        ("https_proxy no_proxy=other.invalid,127.0.0.1", False),
        ("https_proxy no_proxy=127.0.0.0/8", False),
        ("https_proxy no_grpc_proxy=127.0.0.1", False),
        ("https_proxy no_proxy=other.invalid", True),
    ],
)
def test_proxy_warning(server, monkeypatch, variables, warns):
    for name, _, value in (variable.partition("=") for variable in variables.split()):
        monkeypatch.setenv(name, value or f"http://{at(server(None))}")
    assert ("no_proxy" in probe([at(server())], code=0).err) == warns


@pytest.mark.parametrize("command", ["show", "check", "addresses"])
def test_only_probe_uses_the_network(monkeypatch, command):
    for name in ("socket", "getaddrinfo"):
        monkeypatch.setattr(socket, name, lambda *_, **__: pytest.fail("used the network"))
    tool("cluster", command, EXAMPLES / "cluster.pb")


def test_a_worker_waits_for_its_peers_only(server):
    jobs = {"ps": [at(server(None))], "worker": [at(server(None)), at(server())]}
    Path("c.json").write_text(json.dumps({"cluster": jobs, "task": {"type": "worker", "index": 0}}))
    rows = tool("cluster", "probe", "c.json", "--job", "worker", "--skip-self").rows
    assert [row[:2] for row in rows] == [["worker", "1"]]
    assert len(tool("cluster", "probe", "c.json", "--skip-self", code=1).rows) == 2
    assert "'worker'" in tool("cluster", "probe", "c.json", "--job", "wroker", code=2).err
    assert "task of its own" in probe([at(server())], "--skip-self", code=2).err


def test_a_task_that_is_alone_has_nobody_to_wait_for(server):
    config = {"cluster": {"worker": [at(server(None))]}, "task": {"type": "worker", "index": 0}}
    assert tool("cluster", "probe", "-", "--skip-self", stdin=json.dumps(config).encode()).out == ""
