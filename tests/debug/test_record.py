"""`debug record` around programs that need no TensorFlow. tests/oracle/ has those that do."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from dumps import events_of, file_of, rewrite
from harness import COMMAND, EXAMPLES, SAMPLES, on_terminal, tool

pytestmark = pytest.mark.skipif(os.name != "posix", reason="recording needs process groups")

HEALTHY, FAULTY = SAMPLES / "debug/mask_only", EXAMPLES / "dump"
# Stands in for a program under TensorFlow: it puts a sample in place as if it had recorded it.
REPLAY = """
import os, pathlib, shutil, signal, sys, time
folder = pathlib.Path(os.environ["TFPBTOOL_RECORD_FOLDER"])
shutil.copytree(sys.argv[1], folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
def note(name, text=""):
    (folder / ".recording/draft").write_text(text)
    (folder / ".recording/draft").rename(folder / ".recording" / name)
with next(folder.glob("*.metadata")).open("ab") as metadata:
    metadata.write((folder / ".recording/start").read_bytes())
note("closed-")
note("flushed-", str(next(folder.glob("*.execution")).stat().st_size))
"""


def replay(sample, then="pass"):
    return ["--", sys.executable, "-c", REPLAY + then, sample]


def record(*arguments, code):
    return tool("debug", "record", *arguments, code=code)


def test_the_program_gets_what_it_would_get_alone(monkeypatch):
    Path("site").mkdir()
    Path("site/sitecustomize.py").write_text("MARK = 'own'")
    Path("train.py").write_text(
        "import sitecustomize, sys\n"
        "print(__name__, sys.argv, sys.stdin.read(), sitecustomize.MARK, sys.path)"
    )
    monkeypatch.setenv("PYTHONPATH", "site", prepend=os.pathsep)
    program = [sys.executable, "train.py", "--json", "a b", "--", "-o"]
    alone, recorded = (
        subprocess.run(command, input="typed", capture_output=True, text=True)
        for command in (program, [*COMMAND, "debug", "record", "--", *program])
    )
    assert "typed own" in alone.stdout
    assert recorded.stderr.startswith(alone.stdout)
    assert recorded.stdout == ""


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["no-such-command"], "no-such-command: there is no such command"),
        ([EXAMPLES / "train.py"], "cannot be run: permission denied. Give the whole command"),
        (["true"], "true: this is no Python program: it exited with status 0"),
        ([sys.executable, "-I", "-c", "pass"], "leave out -E, -I and -S"),
        ([sys.executable, "-c", "pass"], "never imported TensorFlow"),
    ],
)
def test_a_command_that_cannot_be_recorded_is_named_and_leaves_nothing(command, message):
    assert message in record("--", *command, code=2).err
    assert os.listdir() == []


def test_a_tensorflow_without_the_debugger_still_lets_the_program_run():
    Path("tensorflow.py").write_text("__version__ = '1.15.0'")
    result = record(sys.executable, "-c", "import tensorflow; open('ran', 'w')", code=2)
    assert "TensorFlow 1.15.0 cannot be recorded" in result.err
    assert Path("ran").exists()


def test_a_program_that_fails_before_any_op_is_unknown():
    answer = record("--json", sys.executable, "-c", "exit(7)", code=3).json
    assert [answer[key] for key in ("verdict", "exit_status", "dump")] == ["unknown", 7, None]
    assert "exited with status 7. It never imported TensorFlow" in answer["reason"]


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("dump", "already holds a dump"),
        (".", "already holds other files"),
        ("hosts.txt", "this is a file"),
        ("memory://dump", "a local folder"),
    ],
)
def test_a_place_that_holds_other_work_is_refused(place, cause, copy):
    copy("dump"), copy("hosts.txt")
    before = sorted(Path().rglob("*"))
    assert cause in record("-o", place, "touch", "ran", code=2).err
    assert sorted(Path().rglob("*")) == before


def test_each_recording_gets_a_folder_of_its_own_with_the_dump_alone():
    folders = [record("--json", *replay(HEALTHY), code=0).json["dump"] for _ in range(2)]
    assert folders == ["tfdbg-dump", "tfdbg-dump-2"]
    assert sorted(os.listdir("tfdbg-dump")) == sorted(os.listdir(HEALTHY))


def test_the_report_is_that_of_nan_and_one_more_row():
    *rows, last = record("-o", "out", "--keep-going", *replay(FAULTY), code=1).rows
    size = sum(file.stat().st_size for file in Path("out").iterdir())
    assert rows == tool("debug", "nan", "out", code=1).rows
    assert last == ["recording", "out", str(size), "0", ""]


@pytest.mark.parametrize(
    ("then", "status", "words"),
    [
        ("exit(5)", 5, "exited with status 5"),
        ("os.kill(os.getpid(), 9)", -9, "was ended by signal 9"),
        ("note('closed-', 'failed')", 0, "1 of its processes failed"),
        ("(folder / '.recording/closed-').unlink()", 0, "1 of its processes failed"),
    ],
)
def test_a_program_that_failed_is_never_clean(then, status, words):
    answer = record("--json", *replay(HEALTHY, then), code=3).json
    assert (answer["verdict"], answer["exit_status"]) == ("unknown", status)
    assert words in answer["reason"]
    tool("debug", "redact", "tfdbg-dump", "-o", "redacted")
    tool("repair", "tfdbg-dump", "-o", "repaired")
    for dump in ("tfdbg-dump", "redacted", "repaired"):
        assert tool("debug", "nan", dump, "--json", code=3).json["reason"] == answer["reason"]


def test_a_run_that_ended_well_is_clean_later_but_not_without_its_ending():
    record("-o", "dump", *replay(HEALTHY), code=0)
    tool("debug", "nan", "dump")
    tool("debug-meta", "check", "dump")
    file = file_of(Path("dump"), "metadata")
    *events, ending = events_of(file)
    rewrite(file, events)
    assert "has no end" in tool("debug", "nan", "dump", code=3).out
    ending.source_file.lines[0] = json.dumps({"version": 2, "ended": True})
    rewrite(file, [*events, ending])
    assert "Upgrade tfpbtool" in tool("debug", "nan", "dump", code=3).out


def test_harm_stops_the_program_and_its_launcher():
    launcher = ["sh", "-c", '"$@"; touch went-on', "sh"]
    answer = record("--json", *launcher, *replay(FAULTY, "time.sleep(60)")[1:], code=1).json
    assert (answer["stopped"], answer["exit_status"]) == ("harm", None)
    assert not Path("went-on").exists()


def test_half_a_record_is_dropped_after_a_stop_but_not_after_a_crash():
    tear = "next(folder.glob('*.graph_execution_traces')).open('ab', 0).write(b'half'); "
    record("-o", "stopped", *replay(FAULTY, tear + "time.sleep(60)"), code=1)
    record("-o", "crashed", "--keep-going", *replay(FAULTY, tear + "exit(1)"), code=1)
    tool("verify", "stopped")
    tool("verify", "crashed", code=1)


def test_keep_going_lets_it_end():
    answer = record("--json", "--keep-going", *replay(FAULTY, "time.sleep(1)"), code=1).json
    assert (answer["stopped"], answer["exit_status"]) == (None, 0)


def test_the_size_is_shown_and_can_be_limited():
    result = record("--json", "--max-gb", "1e-6", *replay(HEALTHY, "time.sleep(60)"), code=3)
    assert result.json["stopped"] == "size"
    assert "Recording into tfdbg-dump, " in result.err


def test_it_stops_before_the_disk_is_full(monkeypatch):
    real = shutil.disk_usage(".")

    def usage(_):
        return real._replace(total=10**12, free=10**8 if Path("filled").exists() else 10**11)

    monkeypatch.setattr(shutil, "disk_usage", usage)
    program = replay(HEALTHY, "open('filled', 'w'); time.sleep(60)")
    assert "because the disk is nearly full" in record(*program, code=3).out
    assert "the disk is nearly full" in record(*program, code=2).err


def wait_for(name):
    deadline = time.monotonic() + 30
    while not Path(name).exists():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize(
    ("number", "code", "stopped"),
    [(signal.SIGINT, 130, "interrupt"), (signal.SIGTERM, 3, "signal")],
)
def test_a_signal_reaches_the_program_and_a_second_stops_it(number, code, stopped):
    then = f"signal.signal({number:d}, lambda *_: open('handled', 'w')); open('ready', 'w')"
    command = [*COMMAND, "debug", "record", "--json", *replay(HEALTHY, f"{then}; time.sleep(60)")]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as process:
        for name in ("ready", "handled"):
            wait_for(name)
            process.send_signal(number)
        answer = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, answer["verdict"], answer["stopped"]) == (code, "unknown", stopped)


def test_on_a_terminal_the_report_ends_with_the_ending_and_the_folder():
    arguments = ["debug", "record", *replay(FAULTY, "time.sleep(60)")]
    *_, ending, folder = on_terminal(*arguments, env={"NO_COLOR": "1"}).out.splitlines()
    assert ending == "The program was stopped after a bad value. --keep-going lets it run on."
    assert folder.startswith("The dump is in tfdbg-dump (")
