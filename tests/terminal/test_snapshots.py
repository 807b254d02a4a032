"""The main views on a terminal of 80 columns. TFPBTOOL_UPDATE_SNAPSHOTS=1 rewrites them."""

import os
import shlex
from pathlib import Path

import pytest
from harness import ROOT, on_terminal

SNAPSHOTS = Path(__file__).parent / "snapshots"
UPDATE = os.environ.get("TFPBTOOL_UPDATE_SNAPSHOTS") == "1"
SERVING = "tests/samples/job/serving"
VIEWS = {
    "arg-attrs-list": "arg-attrs list examples/function.pb",
    "cluster-check": "cluster check examples/broken_config.json",
    "cluster-check-directory": "cluster check examples/deploy",
    "cluster-check-not-judged": "cluster check tests/samples/scripts/cases/computed.py",
    "cluster-check-quoting": "cluster check tests/samples/scripts/cases/dq.sh",
    "cluster-check-script": "cluster check examples/broken_launch.sh",
    "cluster-diff": "cluster diff examples/cluster.pb examples/tf_config.json",
    "cluster-show": "cluster show examples/tf_config.json",
    "debug-events": "debug events examples/dump --bad --limit 5",
    "debug-history": "debug history examples/dump Log",
    "debug-meta-show": "debug-meta show examples/dump",
    "debug-nan": "debug nan examples/dump",
    "debug-nan-clean": "debug nan tests/samples/debug/mask_only",
    "debug-stack": "debug stack examples/dump Log",
    "debug-summary": "debug summary examples/dump",
    "debug-tensor": "debug tensor examples/dump Log --call 4",
    "diagnose": "diagnose examples/job",
    "diagnose-explosion": "diagnose tests/samples/runs/diverged-by-learning-rate",
    "diagnose-runs": "diagnose tests/samples/runs",
    "diff": "diff examples/cluster.pb examples/tf_config.json",
    "diff-models": f"diff {SERVING}/1 {SERVING}/4 --ignore-numbering",
    "diff-structure": "diff examples/keras/price.keras examples/keras/price-v2.keras --structure",
    "dry-run": "cluster set-task examples/cluster.pbtxt worker 1 spare.example:2222 --dry-run",
    "error": "get examples/cluster.pb jobs",
    "identify": "identify examples/cluster.pb examples/model examples/hosts.txt",
    "profile-diff": "profile diff examples/train.xplane.pb examples/train_slow.xplane.pb --limit 5",
    "profile-ops": "profile ops examples/train.xplane.pb --by layer",
    "profile-summary-cpu": "profile summary examples/train_slow.xplane.pb",
    "profile-summary-gpu": "profile summary tests/samples/profile/slow_input.xplane.pb",
    "profile-top": "profile top examples/train.xplane.pb --limit 5",
    "resource-list": "resource list examples/train.xplane.pb --sort busy",
    "resource-show": "resource show examples/train.xplane.pb python --limit 5",
    "scalars": "scalars tests/samples/runs/resumed-with-step-going-back",
    "show-checkpoints": "show examples/job/checkpoints",
    "show-events": "show examples/job/logs/events.out.tfevents.1798200000.trainer-0",
    "show-examples": "show examples/job/data/train.tfrecord",
    "show-folder": "show examples/job",
    "show-keras": "show examples/keras/price.keras",
    "show-frozen": "show tests/samples/job/session/frozen.pb",
    "show-message": "show examples/attrs.pbtxt",
    "show-model": "show examples/model",
    "show-raw": "show --raw tests/samples/graph/cluster_def.pb",
    "sourcefile-list": "sourcefile list examples/dump --user",
    "sourcefile-show": "sourcefile show examples/dump log_zero.py --lines 8:16",
    "types": "types JobDef",
    "verify": "verify examples/dump",
    "dataset": "dataset examples/job/data",
}


@pytest.mark.parametrize("name", VIEWS)
def test_the_view_looks_as_recorded(name, monkeypatch):
    pytest.importorskip("pty")
    monkeypatch.chdir(ROOT)
    result = on_terminal(*shlex.split(VIEWS[name]), env={"NO_COLOR": "1", "PYTHONUTF8": "1"})
    lines = [f"$ tfpbtool {VIEWS[name]}", *result.out.splitlines()]
    shown = "".join(line.rstrip() + "\n" for line in lines)
    snapshot = SNAPSHOTS / f"{name}.txt"
    if UPDATE:
        snapshot.write_text(shown, "utf-8")
    assert shown == snapshot.read_text("utf-8")


def test_every_snapshot_has_a_view():
    assert {file.stem for file in SNAPSHOTS.iterdir()} <= VIEWS.keys()
