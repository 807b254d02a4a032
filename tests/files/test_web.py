"""Web servers: failures, listings, proxies, signed URLs, and how much is fetched."""

import gzip
import io
import os
import random
import shutil
import time
import traceback
from pathlib import Path

import pytest
from harness import EXAMPLES, tool
from servers import Files, proxy_server, web_server

from tfpbtool.encoding.records import tfrecord
from tfpbtool.errors import Inaccessible
from tfpbtool.files import places
from tfpbtool.files.source import Source
from tfpbtool.schema.generated.debug_event_pb2 import DebugEvent, SourceFile

DATA = random.Random(0).randbytes(3_000_001)
QUERY = "?sp=r&sig=SECRET%2Fa%2Cb%3D%7e+"
METADATA = next((EXAMPLES / "dump").glob("*.metadata")).name


@pytest.fixture
def web():
    shutil.copytree(EXAMPLES / "dump", "www/job/w0")
    shutil.copytree(EXAMPLES / "dump", "www/job/w1")
    shutil.copytree(EXAMPLES / "model", "www/model")
    shutil.copy(EXAMPLES / "cluster.pb", "www")
    Path("www/data").write_bytes(DATA)
    with web_server(Path("www").resolve()) as server:
        yield server


@pytest.mark.parametrize("status", [403, 404, 500, 503])
def test_a_folder_that_fails_to_list_is_named(web, status):
    web.refusal = lambda request: request.path == "/job/w1/" and status
    result = tool("verify", f"{web.url}/job", code=None)
    assert result.code != 0 and "/job/w1/: cannot be listed" in result.err


@pytest.mark.parametrize("place", ["job/w0", f"job/w0/{METADATA}"])
def test_a_busy_server_is_not_a_missing_file(web, place):
    web.refusal = lambda request: request.path.endswith(".execution") and 503
    said = tool("debug", "nan", f"{web.url}/{place}", code=2).err
    assert "503" in said and "missing" not in said and "no such" not in said


@pytest.mark.parametrize("path", ["/job/w1/", f"/job/w1/{METADATA}"])
@pytest.mark.parametrize("words", ["verify", "debug nan", "repair -o out"])
def test_a_page_to_log_in_is_neither_a_file_nor_an_empty_folder(web, path, words):
    web.refusal = lambda request: request.path == path and 200
    said = tool(*words.split(), f"{web.url}/job", code=2).err
    assert "such as one to log in" in said and not Path("out").exists()


def test_an_empty_folder_and_a_web_page_are_no_trouble(web):
    Path("www/job/a & b").mkdir()
    Path("www/job/notes.html").write_text("<p>Notes")
    assert "notes.html" in tool("verify", f"{web.url}/job").err


def test_a_folder_with_a_dot_is_found_without_its_slash(web):
    Path("www/job/w1").rename("www/job/worker.1")
    Path("www/job/index.html").write_text('<a href="worker.1">1</a>')
    assert tool("debug", "nan", f"{web.url}/job/", "--json", code=1).json["verdict"] == "found"


def test_a_refusal_is_not_a_silent_no(web):
    web.refusal = lambda request: 403
    with pytest.warns(UserWarning, match="cannot tell whether it exists.*403"):
        assert not places.seems_to_exist(f"{web.url}/cluster.pb")
    with pytest.raises(Inaccessible, match="403"):
        places.exists(f"{web.url}/cluster.pb")


def test_a_broken_connection_is_not_a_damaged_file(web):
    web.cut_at = 100
    result = tool("verify", f"{web.url}/model/saved_model.pb", code=2)
    assert "the connection broke" in result.err and not result.out


def test_a_page_lists_only_what_is_below_it(web):
    links = ["?C=N;O=D", "../", "/", "#top", "./cluster.pb", "/model/", "job", "mailto:a@b.example"]
    Path("www/index.html").write_text("".join(f'<A HREF="{link}">x</A>' for link in links))
    expected = [
        name for name in places.list_files_below("www") if name not in ("data", "index.html")
    ]
    assert places.list_files_below(web.url) == expected


def test_links_on_the_server_do_not_loop_or_vanish(web):
    os.symlink(".", "www/job/again")
    os.symlink("gone", "www/job/w2")
    found = places.list_folder(f"{web.url}/job")
    assert found.files == places.list_folder("www/job").files
    assert [link.file for link in found.unseen] == [f"{web.url}/job/again/"]
    assert "job/w2: no such file" in tool("verify", f"{web.url}/job", code=2).err


def test_odd_names_are_listed_and_read(web):
    names = sorted(["a%2Cb.pb", "a,b.pb", "a b+c.pb", "50%.pb", "q?#&.pb", "é/x:y.pb"])
    os.makedirs("www/odd/é")
    for name in names:
        Path("www/odd", name).write_text(name)
    folder = f"{web.url}/odd{QUERY}"
    assert places.list_files_below(folder) == names
    assert [Source(places.join(folder, name)).read().decode() for name in names] == names


def test_only_silence_ends_a_download(web, monkeypatch):
    monkeypatch.setattr("tfpbtool.files.remote.http.PATIENCE_SECONDS", 0.5)
    short = pytest.importorskip("aiohttp").ClientTimeout(total=0.5)
    monkeypatch.setattr("aiohttp.client.DEFAULT_TIMEOUT", short)
    type(pytest.importorskip("fsspec").filesystem("http")).clear_instance_cache()
    web.pause, web.ranges = 0.005, False
    assert Source(f"{web.url}/data").read() == DATA
    web.pause = 1
    assert "sent nothing for 0.5 seconds" in tool("show", f"{web.url}/cluster.pb", code=2).err


def test_proxy_variables_are_used(web, monkeypatch):
    with proxy_server(web.server_port) as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.replace("//", "//me:SECRET@"))
        proxy.refusal = lambda request: "Proxy-Authorization" not in request.headers and 407
        tool("cluster", "show", f"{web.url}/cluster.pb")
        assert len(proxy.requests) == len(web.requests) > 0
        proxy.requests.clear()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        tool("cluster", "show", f"{web.url}/cluster.pb")
        assert not proxy.requests


def test_headers_from_fsspecs_configuration_are_sent(web, monkeypatch):
    conf = pytest.importorskip("fsspec.config").conf
    monkeypatch.setitem(conf, "http", {"headers": {"X-Token": "t"}})
    web.refusal = lambda request: request.headers["X-Token"] != "t" and 401
    tool("cluster", "show", f"{web.url}/cluster.pb")


@pytest.mark.parametrize(
    "line",
    [
        "cluster show /cluster.pb",
        "identify /cluster.pb",
        "verify /job",
        "debug nan /job",
        f"debug nan /job/w0/{METADATA}",
        "arg-attrs list /model/",
    ],
)
def test_a_signed_url_is_sent_as_typed_and_never_printed(web, line):
    *command, path = line.split()
    plain = tool(*command, web.url + path, "--json", code=None)

    def refusal(request):
        is_signed = request.command == "GET" and request.path.endswith(QUERY)
        return not (is_signed and request.headers["Authorization"] == "Basic bWU6U0VDUkVU") and 403

    web.refusal = refusal
    url = web.url.replace("//", "//me:SECRET@") + path + QUERY
    signed = tool(*command, url, "--json", code=None)
    assert signed == plain and plain.code < 2


@pytest.mark.parametrize("status", [403, 404, 503])
def test_an_error_holds_no_secret(web, status):
    web.refusal = lambda request: status
    url = web.url.replace("//", "//me:SECRET@") + "/cluster.pb" + QUERY
    said = tool("show", url, code=2).err
    assert f"{web.url}/cluster.pb: " in said and "SECRET" not in said
    with pytest.raises(Inaccessible) as caught:
        Source(url).read()
    assert "SECRET" not in "".join(traceback.format_exception(caught.value))


def test_a_look_fetches_little(web):
    assert Source(f"{web.url}/data").read_head(3) == DATA[:3]
    assert (len(web.requests), web.sent) == (1, 1 << 16)
    assert next(Source(f"{web.url}/data").read_chunks_from(2_000_000, 9)) == DATA[2_000_000:][:9]
    with places.open_binary(f"{web.url}/data") as stream:
        stream.seek(-48, os.SEEK_END)
        assert stream.read() == DATA[-48:]
    assert web.sent <= 5 << 16


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("name", ["code.pb", "tfdbg_events.1.h.source_files"])
def test_verify_fetches_a_file_once(web, ranges, name):
    code = SourceFile(file_path="/a.py", host_name="h", lines=["x = 1"] * 100_000)
    record = tfrecord.frame(DebugEvent(wall_time=1.7e9, source_file=code).SerializeToString())
    data = code.SerializeToString() if name == "code.pb" else record * 40
    Path("www", name).write_bytes(data)
    web.ranges = ranges
    tool("verify", f"{web.url}/{name}")
    assert web.sent == len(data)
    assert len(web.gets) <= (10 if ranges else 1)


@pytest.mark.parametrize(
    "settings",
    [{}, {"ranges": False}, {"ranges": False, "lengths": False}, {"longest_range": 50_000}],
)
@pytest.mark.parametrize("size", [0, 5, 1 << 16, 1 << 17, 700_001])
def test_any_order_of_reads_gives_the_files_bytes(web, monkeypatch, settings, size):
    monkeypatch.setattr("tfpbtool.files.remote.blocks._MAX_BLOCKS_KEPT", 3)
    monkeypatch.setattr("tfpbtool.files.remote.blocks._MAX_BLOCKS_AT_ONCE", 2)
    vars(web).update(settings)
    Path("www/data").write_bytes(data := DATA[:size])
    chance = random.Random(size)
    for _ in range(3):
        with places.open_binary(f"{web.url}/data") as stream:
            for _ in range(6):
                start, count = chance.randrange(size + 100_000), chance.randrange(400_000)
                stream.seek(start)
                assert stream.read(count) == data[start : start + count]
            assert stream.seek(0, os.SEEK_END) == size
    assert Source(f"{web.url}/data").read() == data


def test_a_growing_file_is_read_as_it_was(web):
    source = Source(f"{web.url}/data")
    source.read_head(3)
    Path("www/data").write_bytes(DATA + b"more")
    assert source.read() == DATA


@pytest.mark.parametrize("new", [DATA[::-1], DATA[:9], b"other" + DATA], ids=len)
def test_two_versions_of_a_file_are_never_mixed(web, new):
    source = Source(f"{web.url}/data")
    source.read_head(3)
    Path("www/data").write_bytes(new)
    os.utime("www/data", (1, 1))
    with pytest.raises(Inaccessible, match="changed while it was read"):
        source.read()


def test_a_url_without_a_host_is_named():
    pytest.importorskip("aiohttp")
    assert "names no host" in tool("show", "http:///a.pb", code=2).err


@pytest.mark.parametrize(
    "line",
    [
        "verify /job/w0",
        "debug summary /job/w0",
        "debug stack /job/w1 NoSuchOp",
        "debug-meta set /job/w1 --run-id 5ca1ab1e",
        "debug-meta show /meta.pbtxt --pretty",
        "cluster remove-job /cluster.pb nobody",
    ],
)
def test_a_signature_changes_no_answer_or_message(web, line):
    next(Path("www/job/w0").glob("*.execution")).unlink()
    Path("www/meta.pbtxt").write_text('tensorflow_version: "2.16.1"\ntfdbg_run_id: "5ca1ab1e"\n')

    def answer(base, query):
        words = (base + word + query if word[0] == "/" else word for word in line.split())
        return tool(*words, code=None)

    assert answer(web.url.replace("//", "//me:SECRET@"), QUERY) == answer(web.url, "")


def test_a_busy_server_is_asked_again_but_not_for_ever(web):
    failures = iter([503, 429, 500])
    web.refusal = lambda request: request.command == "GET" and next(failures, None)
    tool("verify", f"{web.url}/cluster.pb")
    web.requests, web.refusal = [], lambda request: 503
    assert "503" in tool("verify", f"{web.url}/cluster.pb", code=2).err
    assert len(web.gets) == 4


class Patient(Files):
    """Asks for a wait, and notes when each request comes."""

    def send_head(self):
        self.server.times.append(time.monotonic())
        if len(self.server.times) > 1:
            return super().send_head()
        self.send_response(429)
        self.send_header("Retry-After", "1")
        self.end_headers()


def test_retry_after_is_honoured():
    with web_server(EXAMPLES, Patient, times=[]) as server:
        assert Source(f"{server.url}/cluster.pb").read() == (EXAMPLES / "cluster.pb").read_bytes()
    assert server.times[1] - server.times[0] >= 1


def test_a_broken_download_goes_on(web):
    cuts = iter([100])
    web.refusal = lambda request: setattr(web, "cut_at", next(cuts, None))
    assert Source(f"{web.url}/data").read() == DATA


def test_a_refused_shard_is_not_called_missing(web):
    web.refusal = lambda request: ".data-" in request.path and 403
    for place in ("model", "model/variables/variables"):
        result = tool("verify", f"{web.url}/{place}", code=2)
        assert "permission denied" in result.err and "missing" not in result.out


def test_a_listed_file_takes_one_request_and_a_glob_picks_files(web):
    Path("www/set").mkdir()
    for number in range(12):
        shutil.copy(EXAMPLES / "job/data/train.tfrecord", f"www/set/part-{number}")
    for command in ("verify", "show"):
        web.requests = []
        assert len(tool(command, f"{web.url}/set/").rows) == 12
        assert sum("/part-" in path for _, path in web.requests) == 12
    assert len(tool("verify", f"{web.url}/se*/part-1*").rows) == 3
    assert "nothing matches" in tool("verify", f"{web.url}/set/x*", code=2).err


class Gzipping(Files):
    """Compresses every answer, whatever the client accepts."""

    def send_head(self):
        path = Path(self.translate_path(self.path))
        if not path.is_file():
            return super().send_head()
        body = gzip.compress(path.read_bytes())
        self.send_response(200)
        self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", len(body))
        self.end_headers()
        return io.BytesIO(body)


def test_content_encoding_is_no_damage():
    with web_server(EXAMPLES, Gzipping) as server:
        rows = tool("verify", f"{server.url}/model/").rows
        assert tool("verify", f"{server.url}/job/data/test.tfrecord.gz").rows[0][2] == "10"
    assert [row[1:] for row in rows] == [row[1:] for row in tool("verify", EXAMPLES / "model").rows]


class Paged(Files):
    """Lists one file on each page."""

    def list_directory(self, path):
        names = sorted(os.listdir(path))
        number = int(self.path.partition("=")[2] or 0)
        page = f'<a href="{names[number]}">{names[number]}</a>'
        page += self.server.link.format(number + 1) * (number + 1 < len(names))
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        return io.BytesIO(page.encode())


@pytest.mark.parametrize(
    "link, code",
    [
        ('<a href="?page={}">Next &raquo;</a>', 0),
        ('<link rel="next" href="?page={}">', 0),
        ('<a href="?page={}">2</a>', 0),
        ('<a rel="next" href="/elsewhere/{}">2</a>', 2),
    ],
)
def test_a_listing_with_a_next_page_is_followed_or_not_vouched_for(link, code):
    with web_server(EXAMPLES, Paged, link=link) as server:
        assert len(tool("verify", f"{server.url}/job/data/", code=code).rows) == 2 - code


@pytest.mark.parametrize("content", [bytes(80), b'model_checkpoint_path: "ck'])
def test_a_state_file_gets_the_verdict_that_it_has_locally(copy, content):
    (copy("job") / "checkpoints/checkpoint").write_bytes(content)
    with web_server(Path.cwd()) as server:
        rows = tool("verify", f"{server.url}/job/", code=1).rows
    assert [row[1:3] for row in rows] == [row[1:3] for row in tool("verify", "job", code=1).rows]
