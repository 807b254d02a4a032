"""The recipes that need a service, with a stand-in for it."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import yaml
from harness import COMMAND, EXAMPLES, ROOT, tool

PAGE = (ROOT / "docs/cluster-recipes.md").read_text("utf-8")
TOOL = f'tfpbtool() {{ {shlex.join(COMMAND)} "$@"; }}\n'


def block_under(heading):
    return re.search(rf"(?s)## {heading}\n.*?```\w+\n(.*?)```", PAGE)[1]


def test_the_github_workflow_annotates_a_broken_script():
    step = yaml.safe_load(block_under("GitHub Actions"))["jobs"]["clusters"]["steps"][-1]
    shutil.copy(EXAMPLES / "broken_launch.sh", "run.sh")
    done = subprocess.run(["bash", "-c", TOOL + step["run"]], capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stdout.startswith("::error file=run.sh,line=4,col=40,title=missing-port::")


def test_the_sarif_file_is_uploaded_though_the_check_fails():
    check, upload = yaml.safe_load(block_under("Code scanning"))
    shutil.copy(EXAMPLES / "broken_launch.sh", "run.sh")
    assert subprocess.run(["bash", "-c", TOOL + check["run"]], capture_output=True).returncode == 1
    assert json.loads(Path(upload["with"]["sarif_file"]).read_text())["runs"][0]["results"]
    assert upload["if"] == "always()"


def test_a_live_pod():
    configs = tool("cluster", "tf-config", EXAMPLES / "tf_config.json", "--all").out.splitlines()
    containers = [{"env": [{"name": "TF_CONFIG", "value": config}]} for config in configs]
    pods = [{"apiVersion": "v1", "kind": "Pod", "spec": {"containers": [c]}} for c in containers]
    Path("get-pod").write_text(yaml.safe_dump(pods[0]))
    Path("get-pods").write_text(json.dumps({"items": pods, "kind": "List"}, indent=4))
    Path("exec-a").write_text(configs[0] + "\n")
    script = f'POD=a; kubectl() {{ cat "$1-$2"; }}\n{TOOL}{block_under("A live pod")}'
    done = subprocess.run(["bash", "-e", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
