"""S3: permissions, odd keys, proxies, and how much is fetched."""

import random
from pathlib import Path

import pytest
from harness import EXAMPLES, tool
from servers import proxy_server, s3_server

from tfpbtool.errors import Inaccessible
from tfpbtool.files import places
from tfpbtool.files.source import Source

DATA = random.Random(0).randbytes(3_000_001)


@pytest.fixture(scope="module")
def running():
    with s3_server() as store:
        store.put("cluster.pb", (EXAMPLES / "cluster.pb").read_bytes())
        store.put("data", DATA)
        yield store


@pytest.fixture
def s3(running):
    running.requests, running.sent, running.refusal = [], 0, lambda request: None
    return running


def put_folder(s3, prefix, folder):
    for name in places.list_files_below(str(folder)):
        s3.put(f"{prefix}/{name}", (folder / name).read_bytes())


def test_one_object_needs_no_permission_to_list(s3):
    s3.refusal = lambda request: "list-type" in request.path and 403
    tool("show", "s3://bucket/cluster.pb")
    tool("verify", "s3://bucket/cluster.pb")
    assert not any("list-type" in path for path in s3.gets)


def test_a_folder_that_may_not_be_listed_is_not_empty_or_missing(s3):
    put_folder(s3, "closed", EXAMPLES / "dump")
    s3.refusal = lambda request: "list-type" in request.path and 403
    assert "permission denied" in tool("debug", "nan", "s3://bucket/closed", code=2).err


def test_a_busy_store_is_not_a_missing_file(s3):
    s3.refusal = lambda request: 503
    with pytest.raises(Inaccessible, match="Service Unavailable"):
        places.exists("s3://bucket/cluster.pb")


def test_folder_markers_are_not_files(s3):
    put_folder(s3, "model", EXAMPLES / "model")
    for marker in ("", "/", "/variables", "/variables/", "/assets/", "/assets_$folder$"):
        s3.put(f"model{marker}", b"")
    tool("arg-attrs", "clear", "s3://bucket/model", "--all", "-o", "copy")
    assert places.list_files_below("copy") == places.list_files_below(str(EXAMPLES / "model"))
    name = "variables/variables.index"
    assert Path("copy", name).read_bytes() == (EXAMPLES / "model" / name).read_bytes()


def test_keys_are_taken_as_they_are(s3):
    names = sorted(["a%2Cb", "a,b", "a b+c", "why?", "lr=1%2Cb=2/x"])
    for name in names:
        s3.put(f"odd%2C/{name}", name.encode())
    folder = "s3://bucket/odd%2C"
    assert places.list_files_below(folder) == names
    assert [Source(places.join(folder, name)).read().decode() for name in names] == names


def test_a_look_fetches_little(s3):
    source = Source("s3://bucket/data")
    assert source.read_head(3) == DATA[:3]
    assert (len(s3.gets), s3.sent) == (1, 1 << 16)
    assert next(source.read_chunks_from(2_000_000, 9)) == DATA[2_000_000:][:9]
    assert s3.sent == (1 << 16) + (1 << 14)
    assert source.read() == DATA
    assert s3.sent == len(DATA)


def test_two_versions_of_an_object_are_never_mixed(s3):
    s3.put("changing", DATA)
    source = Source("s3://bucket/changing")
    source.read_head(3)
    s3.put("changing", DATA[::-1])
    with pytest.raises(Inaccessible, match="no longer exists"):
        source.read()


def test_proxy_variables_are_used(s3, monkeypatch):
    forget_clients = pytest.importorskip("s3fs").S3FileSystem.clear_instance_cache
    with proxy_server(s3.server_port) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        forget_clients()
        tool("show", "s3://bucket/cluster.pb")
        forget_clients()
    assert len(proxy.requests) == len(s3.requests) > 0


@pytest.mark.parametrize("folder", ["run?lr=0.1", "a//b"])
def test_a_key_may_hold_a_question_mark_or_two_slashes(s3, folder):
    for file in (EXAMPLES / "job/checkpoints").iterdir():
        s3.put(f"odd{len(folder)}/{folder}/{file.name}", file.read_bytes())
    for place in (f"s3://bucket/odd{len(folder)}", f"s3://bucket/odd{len(folder)}/{folder}"):
        rows = tool("verify", place).rows
        assert len(rows) == 3 and all(f"/{folder}/" in row[0] for row in rows)


def test_a_listed_small_object_takes_one_request(s3):
    for number in range(5):
        s3.put(f"listed/part-{number}", (EXAMPLES / "job/data/train.tfrecord").read_bytes())
    assert len(tool("verify", "s3://bucket/listed/part-*").rows) == 5
    assert sum("/part-" in path for _, path in s3.requests) == 5


def test_an_archived_object_is_named_as_such(s3):
    s3.put("cold.pb", (EXAMPLES / "cluster.pb").read_bytes(), StorageClass="GLACIER")
    assert "archived" in tool("verify", "s3://bucket/cold.pb", code=2).err
