"""URLs, against servers of our own on loopback."""

import gzip
import shutil
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from harness import EXAMPLES, tool


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    root = tmp_path_factory.mktemp("served")
    for name in ("model", "dump"):
        shutil.copytree(EXAMPLES / name, root / name)
    shutil.copy(EXAMPLES / "cluster.pb", root)
    (root / "cluster.pb.gz").write_bytes(gzip.compress((root / "cluster.pb").read_bytes()))
    (run := root / "logs/plugins/profile/2024_01_01").mkdir(parents=True)
    shutil.copy(EXAMPLES / "train.xplane.pb", run / "host 0.xplane.pb")
    return root


def http(served):
    pytest.importorskip("aiohttp")
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=served)
    )
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield f"http://127.0.0.1:{server.server_port}"
    server.shutdown()
    server.server_close()


def s3(served):
    s3fs, moto = pytest.importorskip("s3fs"), pytest.importorskip("moto.server")
    server = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {
            "ACCESS_KEY_ID": "dummy",
            "SECRET_ACCESS_KEY": "dummy",
            "DEFAULT_REGION": "us-east-1",
            "EC2_METADATA_DISABLED": "true",
            "ENDPOINT_URL": endpoint,
            "ENDPOINT_URL_S3": endpoint,
            "CONFIG_FILE": str(served / "none"),
            "SHARED_CREDENTIALS_FILE": str(served / "none"),
        }.items():
            patch.setenv(f"AWS_{name}", value)
        patch.delenv("AWS_PROFILE", raising=False)
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setitem(sys.modules["fsspec.config"].conf, "s3", {"endpoint_url": endpoint})
        bucket = s3fs.S3FileSystem()
        bucket.mkdir("bucket")
        for file in filter(Path.is_file, served.rglob("*")):
            bucket.pipe(f"bucket/{file.relative_to(served).as_posix()}", file.read_bytes())
        yield "s3://bucket"
    server.stop()


@pytest.fixture(scope="module", params=[http, s3])
def url(request, served):
    pytest.importorskip("fsspec")
    yield from request.param(served)


@pytest.mark.parametrize(
    "line",
    [
        "cluster show {}/cluster.pb",
        "get {}/cluster.pb.gz job[*].name",
        "set {}/cluster.pb job[0].name=boss",
        "show {}/model",
        "arg-attrs list {}/model/",
        "verify {}/dump",
        "debug-meta show {}/dump",
        "sourcefile list {}/dump",
        "debug nan {}/dump --json",
        "resource list {}/logs",
        "profile top {}/logs",
    ],
)
def test_a_url_reads_like_a_path(url, served, line):
    local, remote = (
        tool(*(word.format(root) for word in line.split()), code=None) for root in (served, url)
    )
    assert local.code == remote.code < 2 and local.data, remote.err
    assert remote.data.replace(url.encode(), bytes(served)) == local.data


def test_a_remote_directory_is_edited_into_a_local_one(url):
    tool("arg-attrs", "clear", f"{url}/model", "--all", "-o", "copy")
    name = "variables/variables.index"
    assert Path("copy", name).read_bytes() == (EXAMPLES / "model" / name).read_bytes()


def test_remote_trouble(url):
    assert f"{url}/none.pb: no such file" in tool("show", f"{url}/none.pb", code=2).err
    assert "local file" in tool("set", f"{url}/cluster.pb", "job[0].name=x", "-i", code=2).err


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec.core", None)
    assert "[remote]" in tool("show", "memory://cluster.pb", code=2).err


def test_a_stored_name_cannot_lead_out_of_the_copy(monkeypatch):
    store = pytest.importorskip("fsspec").filesystem("memory")
    monkeypatch.setattr(type(store), "store", {})
    store.pipe("/model/saved_model.pb", (EXAMPLES / "model/saved_model.pb").read_bytes())
    store.pipe("/model/../outside", b"x")
    tool("arg-attrs", "clear", "memory://model", "--all", "-o", "copy")
    assert sorted(file.name for file in Path().rglob("*")) == ["copy", "saved_model.pb"]
