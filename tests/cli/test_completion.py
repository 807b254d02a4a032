"""Completion, down to pressing Tab in real shells."""

import os
import pty
import select
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import EXAMPLES, ROOT, tool

SHELLS = {
    "bash": (["bash", "--norc"], 'eval "$(tfpbtool completion bash)"'),
    "zsh": (
        ["zsh", "-f"],
        'autoload -U compinit; compinit -u -D; eval "$(tfpbtool completion zsh)"',
    ),
    "fish": (["fish", "--no-config", "--private"], "tfpbtool completion fish | source"),
}


@pytest.fixture(autouse=True)
def clone():
    shutil.copytree(EXAMPLES, "examples")


@pytest.mark.parametrize("shell", SHELLS)
def test_the_committed_script_is_the_printed_one(shell):
    assert tool("completion", shell).out == (ROOT / f"completions/tfpbtool.{shell}").read_text()


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("clu", ["cluster"]),
        ("cluster remove-job examples/cluster.pb ", ["chief", "ps", "worker"]),
        ("cluster remove-task examples/cluster.pb ps ", ["0", "1"]),
        ("cluster addresses examples/cluster.pb --job w", ["worker"]),
        ("sourcefile show examples/dump lo", ["log_zero.py"]),
        ("resource show examples/train.xplane.pb py", ["python"]),
        ("arg-attrs get examples/function.pb _u", ["_user_specified_name"]),
        (
            "arg-attrs list examples/model --function __inference__traced_s",
            ["__inference__traced_save_"],
        ),
        ("debug stack examples/dump Lo", ["Log"]),
        ("get examples/cluster.pb job[2].tasks[", [f"job[2].tasks[{n}]" for n in range(3)]),
        ("get examples/model meta_graphs[0].graph_def.lib", ["meta_graphs[0].graph_def.library."]),
        ("cluster tf-config examples/cluster.pb --host c", ["chief0.example"]),
        ("new ConfigProto gpu_options.allow_g", ["gpu_options.allow_growth"]),
        ("new Sourcef", ["SourceFile"]),
        ("cluster remove-job examples/absent.pb ", []),
    ],
)
def test_words(monkeypatch, line, expected):
    words = ["tfpbtool", *line.split(" ")]
    monkeypatch.setenv("_TFPBTOOL_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", " ".join(words))
    monkeypatch.setenv("COMP_CWORD", str(len(words) - 1))
    offered = [answer.removeprefix("plain,") for answer in tool().out.split()]
    assert len(offered) == len(expected), offered
    assert all(map(str.startswith, offered, expected)), offered


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_in_a_real_shell(shell, tmp_path):
    if not (shutil.which(shell) and shutil.which("setsid")):
        pytest.skip(f"needs {shell} and setsid")
    if shell == "bash" and subprocess.run(["bash", "-c", "((BASH_VERSINFO < 5))"]).returncode == 0:
        pytest.skip("bash is too old")
    command, setup = SHELLS[shell]
    keys = [
        setup,
        "tfpbtool cluster addresses examples/cluster.pbt\t --job chi\t > job",
        "tfpbtool cluster tf-config examples/cluster.pb --task chief:\t > task",
        "tfpbtool get examples/function.pb signa\tnam\t > path",
        "tfpbtool identify examples/train.xplane.pb --type=XSpa\t > type",
        "exit",
    ]
    screen, inner = pty.openpty()
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {
        **os.environ,
        "PATH": path,
        "TERM": "dumb" if shell == "fish" else "xterm",
        "HOME": str(tmp_path),
    }
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], inner)
    process = subprocess.Popen(["setsid", "-c", *command], env=environment, **streams)
    shown, give_up = b"", time.monotonic() + 120
    os.write(screen, "\n".join([*keys, ""]).encode())
    while process.poll() is None and time.monotonic() < give_up:
        if select.select([screen], [], [], 0.1)[0]:
            shown += os.read(screen, 65536)
    process.kill()
    os.close(inner)
    os.close(screen)
    assert Path("job").read_text() == "chief0.example:2222\n", shown
    assert "profiler.XSpace" in Path("type").read_text(), shown
    assert '"type": "chief"' in Path("task").read_text(), shown
    assert Path("path").read_text() == tool("get", "examples/function.pb", "signature.name").out, (
        shown
    )
