"""A `.keras` file of 1 GB, beside Keras's `load_model` with its import."""

import os
import re
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from inputs import PEERS, PROGRAMS, Inputs
from measure import Row, faster, medians, memory_cap, once, tfpbtool

MOST_MEGABYTES_READ = 5


def rows(inputs: Inputs) -> Iterator[Row]:
    folder = inputs.made("keras", lambda to: inputs.run_peer(PROGRAMS / "big_keras_model.py", to))
    model = folder / "model.keras"
    peer, shown, verified = medians(
        [inputs.peer_python, PEERS / "load_keras_model.py", model],
        tfpbtool("show", model),
        tfpbtool("verify", model, "--finite"),
        rounds=3,
    )
    yield faster("`show` on a 1 GB `.keras` file", shown, peer, 15)
    megabytes = measure_download(model) / 1e6
    target = f"under {MOST_MEGABYTES_READ} MB"
    yield Row(
        "the same over a URL", f"{megabytes:.2f} MB read", target, megabytes < MOST_MEGABYTES_READ
    )
    yield faster("`verify --finite` on it", verified, peer, 4)
    yield memory_cap("the same", verified, 200)


def measure_download(file: Path) -> int:
    """The bytes that `show` asks a web server for."""
    size, asked = os.path.getsize(file), []

    class Ranges(BaseHTTPRequestHandler):
        def do_HEAD(self) -> None:
            self.answer(range(size), 200)

        def do_GET(self) -> None:
            start, last = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers["Range"]).groups()
            span = range(int(start), min(int(last or size) + 1, size))
            if self.answer(span, 206):
                asked.append(len(span))
                with file.open("rb") as stream:
                    stream.seek(span.start)
                    self.wfile.write(stream.read(len(span)))

        def answer(self, span: range, status: int) -> bool:
            if self.path != f"/{file.name}":
                self.send_error(404)
                return False
            self.send_response(status)
            self.send_header("Content-Length", str(len(span)))
            self.send_header("Content-Range", f"bytes {span.start}-{span.stop - 1}/{size}")
            self.end_headers()
            return True

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Ranges) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        once(tfpbtool("show", f"http://127.0.0.1:{server.server_port}/{file.name}"))
        server.shutdown()
    return sum(asked)
