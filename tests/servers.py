"""Loopback servers for the tests of URLs: the web, a proxy and S3. Each counts what it does."""

import io
import os
import re
import sys
import threading
import time
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import pytest


class Server(ThreadingHTTPServer):
    """`refusal` gives the status with which a request fails, if it does."""

    request_queue_size = 64

    def __init__(self, handler, **settings):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.sent = [], 0
        self.refusal = lambda request: None
        vars(self).update(settings)

    def handle_error(self, request, address):
        if not isinstance(sys.exc_info()[1], ConnectionError):  # a client may hang up
            super().handle_error(request, address)

    @property
    def gets(self):
        return [path for method, path in self.requests if method == "GET"]


@contextmanager
def running(server):
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


class Counting(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def is_refused(self):
        self.server.requests.append((self.command, self.path))
        if status := self.server.refusal(self):
            self.send_error(status)
        return bool(status)


class Files(Counting, SimpleHTTPRequestHandler):
    def __init__(self, request, address, server):
        super().__init__(request, address, server, directory=server.root)

    def send_head(self):
        if self.is_refused():
            return None
        file, settings = Path(self.translate_path(self.path)), self.server
        if not file.is_file():
            return super().send_head()
        data = file.read_bytes()
        asked = settings.ranges and re.match(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not asked:
            self.send_response(200)
        elif (start := int(asked[1])) >= len(data):
            self.send_response(416)
            self.send_header("Content-Range", f"bytes */{len(data)}")
            data = b""
        else:
            part = data[start : int(asked[2] or len(data)) + 1][: settings.longest_range]
            self.send_response(206)
            self.send_header("Content-Range", f"bytes {start}-{start + len(part) - 1}/{len(data)}")
            data = part
        if settings.lengths:
            self.send_header("Content-Length", len(data))
        self.send_header("ETag", f'"{file.stat().st_mtime_ns}"')
        self.end_headers()
        return io.BytesIO(data[: settings.cut_at])

    def copyfile(self, source, target):
        while piece := source.read(1 << 14):
            time.sleep(self.server.pause)
            self.server.sent += len(piece)
            target.write(piece)


@contextmanager
def web_server(root, handler=Files, **settings):
    pytest.importorskip("aiohttp")
    usual = {"ranges": True, "lengths": True, "longest_range": None, "cut_at": None, "pause": 0}
    with (
        mock.patch("tfpbtool.files.remote.http.RETRY_SECONDS", (0, 0, 0)),
        running(Server(handler, root=os.fspath(root), **{**usual, **settings})) as server,
    ):
        yield server


class Relay(Counting):
    """Passes every request to the one port behind it, whatever host the request names."""

    def do_GET(self):
        if self.is_refused():
            return
        path = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        with closing(HTTPConnection("127.0.0.1", self.server.behind)) as connection:
            connection.request(self.command, path, headers=dict(self.headers))
            answer = connection.getresponse()
            body = answer.read()
        self.send_response_only(answer.status)
        for name, value in answer.getheaders():
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.server.sent += len(body)
        with suppress(ConnectionError):
            self.wfile.write(body)

    do_HEAD = do_GET


def proxy_server(port):
    return running(Server(Relay, behind=port))


@contextmanager
def s3_server():
    """A store with an empty `bucket`, behind a relay that counts. `put` goes round the relay."""
    s3fs, moto = pytest.importorskip("s3fs"), pytest.importorskip("moto.server")
    backend = moto.ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    backend.start()
    port = backend.get_host_and_port()[1]
    with closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("POST", "/moto-api/reset")  # all servers of a process share buckets
        connection.getresponse()
    with proxy_server(port) as front, pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        for name, value in {
            "ACCESS_KEY_ID": "dummy",
            "SECRET_ACCESS_KEY": "dummy",
            "DEFAULT_REGION": "us-east-1",
            "EC2_METADATA_DISABLED": "true",
            "ENDPOINT_URL": front.url,
            "CONFIG_FILE": os.devnull,
            "SHARED_CREDENTIALS_FILE": os.devnull,
            "MAX_ATTEMPTS": "1",
        }.items():
            patch.setenv(f"AWS_{name}", value)
        patch.setitem(sys.modules["fsspec.config"].conf, "s3", {"endpoint_url": front.url})
        patch.setattr(s3fs.S3FileSystem, "retries", 1)
        client = pytest.importorskip("boto3").client("s3", endpoint_url=f"http://127.0.0.1:{port}")
        client.create_bucket(Bucket="bucket")
        front.put = lambda key, data, **more: client.put_object(
            Bucket="bucket", Key=key, Body=data, **more
        )
        try:
            yield front
        finally:
            s3fs.S3FileSystem.clear_instance_cache()
            backend.stop()
