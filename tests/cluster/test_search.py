"""`cluster check DIRECTORY`, the formats for CI, and the pre-commit hook."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from harness import COMMAND, EXAMPLES, ROOT, SAMPLES, tool

SCRIPTS = SAMPLES / "scripts"
BROKEN = (EXAMPLES / "broken_launch.sh").read_text()
UNRELATED = {
    "package.json": '{"task": "build", "cluster": {"name": "prod"}}',
    "tasks.json": '{"worker": ["lint", "test"]}',
    "jobs.json": '{"job": [{"id": 1}]}',
    "cut.json": '{"cluster": "prod", ',
    "notes.md": BROKEN,
    "README": "Set TF_CONFIG=<your cluster> first.",
    "reader.py": "import os\nprint(os.environ['TF_CONFIG'])\n",
    "cluster.yaml": "cluster:\n  worker: [a]\n",
    "empty.pb": "",
}


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def judged(*arguments, code=None):
    found = tool("cluster", "check", *arguments, "--json", code=code).json
    return sorted({definition["file"] for definition in found["definitions"]})


def test_a_search_finds_every_sample():
    expected = json.loads((SCRIPTS / "expected.json").read_text())
    wanted = sorted(name for name, case in expected.items() if case["definitions"])
    assert [Path(file).name for file in judged(SCRIPTS / "cases", code=1)] == wanted


def test_a_search_finds_whole_files_among_others():
    names = {Path(file).name for file in judged(EXAMPLES, code=1)}
    assert names >= {"cluster.pb", "cluster.pbtxt", "tf_config.json", "loopback.json", "job.yaml"}
    assert not names & {"function.pb", "attrs.pbtxt", "saved_model.pb"}


def test_unrelated_files_are_passed_over():
    write(UNRELATED)
    shutil.copytree(SCRIPTS / "unrelated", "more")
    assert "no definition" in tool("cluster", "check", ".", code=3).err
    result = tool("cluster", "check", "--if-present", *UNRELATED, *Path("more").iterdir(), ".")
    assert result.out + result.err == ""
    tool("cluster", "check", "--if-present", "absent.sh", code=2)


def test_a_file_that_is_not_judged_is_named_and_fails_nothing():
    write({"old.py": "print 'a'\nClusterSpec(c)\n", "good.json": '{"worker": ["a:1"]}'})
    assert "not judged: old.py:1" in tool("cluster", "check", ".", "--strict").err


def test_what_git_ignores_is_left_out():
    names = [
        "a.sh",
        "x.log.sh",
        "keep.log.sh",
        "build/a.sh",
        "s/a.sh",
        "s/b.sh",
        "s/t/b.sh",
        "s/own.sh",
    ]
    subprocess.run(["git", "init", "-q"], check=True)
    write(dict.fromkeys([*names, ".git/hooks/a.sh", "s/y.log.sh"], BROKEN))
    write({".gitignore": "*.log.sh\n!keep*\nbuild/\n!\n", "s/.gitignore": "/b.sh\n"})
    write({".git/info/exclude": "own.sh\n"})
    listed = ["git", "ls-files", "--others", "--exclude-standard", "*.sh"]
    by_git = sorted(subprocess.check_output(listed, text=True).split())
    assert judged(".") == by_git == ["a.sh", "keep.log.sh", "s/a.sh", "s/t/b.sh"]
    assert judged("s") == ["s/a.sh", "s/t/b.sh"]
    assert judged("build") == ["build/a.sh"]


def test_what_git_tracks_is_searched_though_it_is_ignored(monkeypatch):
    tracked = ["repo/build/deep/a.sh", "repo/kept.sh"]
    write(dict.fromkeys([*tracked, "repo/build/b.sh", "repo/build2/a.sh", "repo/gone.sh"], BROKEN))
    write({"repo/.gitignore": "*.sh\nbuild/\n"})
    subprocess.run("git init -q && git add -f build/deep *.sh", shell=True, cwd="repo", check=True)
    Path("repo/gone.sh").unlink()
    assert judged("repo", code=1) == judged(".", code=1) == tracked
    monkeypatch.setenv("PATH", "")
    assert "git did not list" in tool("cluster", "check", "repo", code=3).err


GOOD = """export TF_CONFIG='{"cluster": {"worker": ["a:1"]}}'\n"""
UNREAD = {
    "flags.sh": "python a.py --worker_hosts=a:1,b",
    "both.sh": GOOD + "python a.py --ps-hosts p:1",
    "writes.sh": GOOD + "cat > a.yml <<END\n  TF_CONFIG: '{}'\nEND",
    "job.yaml": "apiVersion: kubeflow.org/v1\nkind: TFJob",
    "args.yaml": "args:\n- --worker_hosts=a:1",
    "job.jsonnet": "local job = {\n  kind: 'TFJob' };",
    "slurm.py": "import a\nr = tf.distribute.cluster_resolver.SlurmClusterResolver()",
    "command.py": "import a\nrun(f'TF_CONFIG={config} python a.py')",
    "Makefile": "A = 1\nexport TF_CONFIG := $(shell ./make-config)",
    "rule.mk": "A = 1\ntrain: export TF_CONFIG = {}",
    "run.bat": "@echo off\nset TF_CONFIG={}",
    "a.service": "[Service]\nEnvironment=TF_CONFIG={}",
    "Launch.java": 'class A {\n  void f() { env.put("TF_CONFIG", config); } }',
}
ONLY_READING = {
    "reads.py": '''"""Run with --worker_hosts, or TF_CONFIG={}."""
TF_CONFIG = json.loads(os.environ["TF_CONFIG"])
print("TF_CONFIG=", os.getenv("TF_CONFIG", "{}"))
resolver = TFConfigClusterResolver()
''',
    "reads.sh": '# ./a --ps_hosts=p:1\necho "TF_CONFIG=$TF_CONFIG"',
    "reads.go": 'c := os.Getenv("TF_CONFIG")',
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_each_place_that_is_not_read_is_named(encoding):
    for name, text in (UNREAD | ONLY_READING).items():
        Path(name).write_text(text + "\n", encoding)
    wanted = sorted((name, text.count("\n", 0, -4) + 1) for name, text in UNREAD.items())
    for arguments in (["."], ["--if-present", *UNREAD, *ONLY_READING]):
        places = tool("cluster", "check", *arguments, "--json").json["not_judged"]
        assert sorted((place["file"], place["line"]) for place in places) == wanted


def test_judge_all_fails_on_any_place_or_value_that_is_not_judged():
    write({"good.sh": GOOD})
    tool("cluster", "check", ".", "--judge-all")
    for text in (UNREAD["flags.sh"], GOOD.replace("a:1", "'$H':1")):
        write({"other.sh": text})
        tool("cluster", "check", ".")
        noted = tool("cluster", "check", ".", "--judge-all", "--format", "github", code=3)
        assert noted.out.startswith("::notice file=other.sh,line=1")
    write({"bad.sh": BROKEN})
    tool("cluster", "check", ".", "--judge-all", code=1)


def test_links_are_followed_once():
    write({"repo/real/a.sh": BROKEN, "outside/b.sh": BROKEN})
    for link, target in {"again": "real", "loop": ".", "out": "../outside", "x.sh": "none"}.items():
        Path("repo", link).symlink_to(target)
    assert judged("repo", code=1) == ["repo/out/b.sh", "repo/real/a.sh"]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() == 0, reason="root reads anything")
def test_an_unreadable_folder_is_trouble():
    write({"closed/a.sh": BROKEN, "good.json": '{"worker": ["a:1"]}'})
    Path("closed").chmod(0)
    assert "closed" in tool("cluster", "check", ".", code=2).err
    Path("closed").chmod(0o700)


def test_github_annotations_keep_text_as_text():
    write({"a,b.json": json.dumps({"worker": ["100%\n::error::x:1"]})})
    [line] = tool("cluster", "check", ".", "--format", "github", code=1).out.splitlines()
    start = (
        "::error file=a%2Cb.json,line=1,col=13,title=address-whitespace::'100%25%0A::error::x:1'"
    )
    assert line.startswith(start)


def test_sarif():
    write({"my job.sh": BROKEN, "old.py": "print 'TF_CONFIG'"})
    log = tool("cluster", "check", ".", "--format", "sarif", code=1).json
    [run] = log["runs"]
    assert log["version"] == "2.1.0"
    assert [rule["id"] for rule in run["tool"]["driver"]["rules"]] == ["missing-port", "bad-host"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "my%20job.sh"},
        "region": {"startLine": 4, "startColumn": 40},
    }
    assert len(run["invocations"][0]["toolExecutionNotifications"]) == 1
    assert tool("cluster", "check", EXAMPLES / "deploy", "--format", "sarif").json["runs"]


def test_sarif_describes_its_rules_and_has_no_placeholder():
    write({"c.json": '{"worker": ["{0}:1"]}'})
    [run] = tool("cluster", "check", "c.json", "--format", "sarif", code=1).json["runs"]
    assert run["results"][0]["message"]["text"].startswith("'{{0}}:1'")
    assert "cannot resolve" in run["tool"]["driver"]["rules"][0]["fullDescription"]["text"]


def test_the_hook_compares_a_changed_file_with_the_others():
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    entry = shlex.split(hook["entry"])[1:]
    write({"job/a/run.sh": GOOD, "job/b/run.sh": GOOD})
    tool(*entry, "--together", "job/b/run.sh")
    write({"other.sh": GOOD.replace("a:1", "b:1")})
    tool(*entry, "other.sh")
    assert "cluster-mismatch" in tool(*entry, "--together", "other.sh", code=1).out
    tool(*entry, "--together", "job", "other.sh")


def test_pre_commit_runs_the_hook(tmp_path, monkeypatch):
    """With this checkout as the program, since installing one would need a package index."""
    pytest.importorskip("pre_commit")
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "store"))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("repo").mkdir()
    monkeypatch.chdir("repo")

    def pre_commit(*arguments):
        subprocess.run(["git", "add", "."], check=True)
        command = [sys.executable, "-m", "pre_commit", *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=120)

    hooks = ROOT / ".pre-commit-hooks.yaml"
    [hook] = yaml.safe_load(hooks.read_text())
    hook |= {"language": "system", "entry": hook["entry"].replace("tfpbtool", shlex.join(COMMAND))}
    subprocess.run(["git", "init", "-q"], check=True)
    write(UNRELATED)
    write({".pre-commit-config.yaml": json.dumps({"repos": [{"repo": "local", "hooks": [hook]}]})})
    shutil.copytree(EXAMPLES / "deploy", "deploy")
    assert pre_commit("validate-manifest", hooks).returncode == 0
    assert "Passed" in pre_commit("run", "--all-files").stdout
    broken = [
        "dq.sh",
        "volcano.yaml",
        "docstring.py",
        "cells.ipynb",
        "alias.json",
        "sd_nojob.pbtxt",
    ]
    for name in broken:
        shutil.copyfile(SCRIPTS / "cases" / name, name)
    more = {"Dockerfile.gpu": "ENV TF_CONFIG={", ".env": "TF_CONFIG={", "bin/launch": BROKEN}
    write(more)
    result = pre_commit("run", "--all-files")
    assert result.returncode == 1
    assert [name for name in [*broken, *more] if name not in result.stdout] == []
