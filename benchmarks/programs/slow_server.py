"""Serve a folder on loopback, 50 ms away, and print the port: slow_server.py FOLDER"""

import sys
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer


class Slow(SimpleHTTPRequestHandler):
    def send_head(self):
        time.sleep(0.05)
        return super().send_head()

    def log_message(self, *_):
        pass


ThreadingHTTPServer.request_queue_size = 64
server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Slow, directory=sys.argv[1]))
print(server.server_port, flush=True)
server.serve_forever()
