"""A webhook's receiving end, on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Request(NamedTuple):
    path: str
    headers: dict
    body: bytes
    at: float

    @property
    def json(self):
        return json.loads(self.body)


class Receiver:
    """`answer(request)` gives the status, or the status and headers. Clear `awake` to hang."""

    def __init__(self):
        self.requests, self.taken = [], []
        self.answer = lambda request: 204
        self.awake = threading.Event()
        self.awake.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["content-length"]))
                receiver._serve(self, Request(self.path, self.headers, body, time.monotonic()))

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *args: None  # A killed worker hangs up.
        self.url = f"http://127.0.0.1:{self._server.server_port}/hook/private-path"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def _serve(self, handler, request):
        answer = self.answer(request)
        status, headers = answer if isinstance(answer, tuple) else (answer, {})
        self.requests.append(request)
        if not self.awake.is_set():
            self.awake.wait()
            return
        if status < 300:
            self.taken.append(request.json)
        handler.send_response(status)
        for name, value in headers.items():
            handler.send_header(name, value)
        handler.end_headers()

    @property
    def news(self):
        return [(body["type"], body["ref"]) for body in self.taken]

    def close(self):
        self.awake.set()
        self._server.shutdown()
        self._server.server_close()
