"""xprof reads the profiles that we write, and its viewer agrees with our export."""

import json
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from harness import EXAMPLES, tool
from xprof.convert.raw_to_tool_data import xspace_to_tool_data
from xprof.profile_data import ProfileData

TRAIN, HOST1 = EXAMPLES / "train.xplane.pb", EXAMPLES / "train_host1.xplane.pb"
OUT = Path("out.xplane.pb")
OTHERS = [
    "public/gpu_te_attention",
    "public/rocm_jax08_conv",
    "public/tpu_inference",
    "own/jax_train",
]


@pytest.fixture(params=["train", *OTHERS])
def file(request):
    if request.param == "train":
        return TRAIN
    return request.getfixturevalue("corpus") / f"profile/{request.param}.xplane.pb"


def stored(file):
    """Each event's name, duration in nanoseconds and stats, as xprof reads them."""
    data = ProfileData.from_serialized_xspace(file.read_bytes())
    return Counter(
        (event.name, event.duration_ns, repr(list(event.stats)))
        for plane in data.planes
        for line in plane.lines
        for event in line.events
    )


def viewed(file):
    """From a copy in a fresh folder, since xprof leaves caches and answers from them."""
    copied = shutil.copyfile(file, Path(tempfile.mkdtemp(dir=".")).resolve() / "host.xplane.pb")
    text, _ = xspace_to_tool_data([str(copied)], "trace_viewer", {})
    return [entry for entry in json.loads(text)["traceEvents"] if entry]


def threads(entries):
    return {(e["pid"], e["tid"]): e["args"]["name"] for e in entries if e["name"] == "thread_name"}


def listed(file):
    rows = tool("resource", "list", file, "--json").json
    return {(row["device_id"], row["resource_id"]): row["name"] for row in rows}


def test_set():
    tool("resource", "set", TRAIN, "python", "--name", "main é", "--id", 7, "-o", OUT)
    assert threads(viewed(OUT)) == listed(OUT)
    assert listed(OUT)[701, 7] == "main é"
    assert stored(OUT) == stored(TRAIN)


def test_remove():
    tool("resource", "remove", TRAIN, "python", "-o", OUT)
    assert threads(viewed(OUT)) == {key: n for key, n in listed(TRAIN).items() if n != "python"}
    assert stored(OUT) <= stored(TRAIN)
    assert stored(OUT).total() == 1569 - 500


def test_trim(file):
    tool("profile", "trim", file, "--min-duration", "10us", "-o", OUT)
    assert stored(OUT) == {event: n for event, n in stored(file).items() if event[1] >= 10_000}
    assert all(entry["name"] for entry in viewed(OUT))


def test_merge(file):
    tool("profile", "merge", HOST1, file, "-o", OUT)
    assert stored(OUT) == stored(HOST1) + stored(file)


def test_the_viewer_shows_both_hosts_on_one_clock():
    tool("profile", "merge", TRAIN, HOST1, "-o", OUT)
    entries = viewed(OUT)
    assert threads(entries) == listed(OUT)
    steps = [entry for entry in entries if entry["name"] == "train_step"]
    hosts = [threads(entries)[e["pid"], e["tid"]] for e in sorted(steps, key=lambda e: e["ts"])]
    assert hosts == ["python (trainer-0)"] * 20 + ["python (trainer-1)"] * 20


def test_the_viewer_shows_the_devices_of_both_hosts(corpus):
    file = corpus / "profile/public/gpu_te_attention.xplane.pb"
    tool("profile", "merge", file, file, "-o", OUT)
    once, twice = (
        [e["pid"] for e in viewed(each) if e["name"] == "process_name" and e["pid"] < 500]
        for each in (file, OUT)
    )
    assert len(set(twice)) == 2 * len(once) > 0


def test_export_agrees_with_the_viewer():
    ours, theirs = tool("profile", "export", TRAIN).json["traceEvents"], viewed(TRAIN)

    def key(entry):
        # The viewer numbers the steps.
        name = "train" if entry["name"].startswith("train ") else entry["name"]
        times = (round(entry.get(field, 0) * 10**6) for field in ("ts", "dur"))
        return entry["ph"], entry["pid"], entry.get("tid"), name, *times

    theirs = [entry for entry in theirs if entry["name"] != "ThreadpoolListener::Region"]  # derived
    hidden = ("PrefetchProduce", "PrefetchConsume", "MemoryAllocation", "MemoryDeallocation")
    ours = [entry for entry in ours if entry["name"] not in hidden]
    assert Counter(map(key, ours)) == Counter(map(key, theirs))
    stats = {key(entry): entry.get("args", {}) for entry in theirs}
    for entry in ours:
        # It also adds stats, and hides those that only link events.
        shown = {name: text for name, text in entry["args"].items() if name in stats[key(entry)]}
        assert shown.items() <= stats[key(entry)].items()
        assert stats[key(entry)].keys() - shown.keys() <= {
            "group_id",
            "step_name",
            "is_eager",
            "flow",
        }
