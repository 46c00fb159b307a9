"""A link to a test's server that passes every request on, and can lose the replies."""

import random
import select
import socket
import threading
from contextlib import suppress


def _mark_of(act):
    return f'"act":"{act}"'.encode()


class LossyProxy:
    """Listens on a loopback port, or on the Unix socket `path`."""

    def __init__(self, server, path=None, seed=0):
        if path:
            self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
            self.url = f"unix://{path}"
        else:
            self._listener = socket.create_server(("127.0.0.1", 0))
            self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"
        self._server = str(server.socket)
        self._random = random.Random(seed)
        self.lost = 0
        self.mend()
        threading.Thread(target=self._accept, daemon=True).start()

    def mend(self):
        self.down = False
        self.loss = 0
        """The share of replies that are lost at random."""
        self._mark, self._then_down = None, False
        self._cut_ins = {}

    def cut_in_before(self, act, action):
        """Runs `action` while the next such script is on its way to the server."""
        self._cut_ins[_mark_of(act)] = action

    def lose_reply_to(self, act, *, then_down=False):
        """The next such script runs, and its caller hears only the connection close."""
        self._mark, self._then_down = _mark_of(act), then_down

    def close(self):
        self.down = True
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(self._server)
            request, marked, silent = b"", False, False
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 20)
                if not data or self.down:
                    return
                if source is client:
                    marked |= bool((mark := self._mark) and mark in data)
                    for due in [mark for mark in self._cut_ins if mark in data]:
                        self._cut_ins.pop(due)()
                    server.sendall(request := data)
                elif marked and self._mark and not data.startswith(b"-NOSCRIPT"):
                    self._mark, self.down = None, self._then_down
                    self.lost += 1
                    return
                elif self._random.random() < self.loss:
                    self.lost += 1
                    # A waiter would sit out a silence, and so be late through no fault of its own.
                    is_waiting = b"XREAD" in request or _mark_of("look") in request
                    silent = not is_waiting and self._random.random() < 0.05
                    if not silent:
                        return
                elif not silent:
                    client.sendall(data)
