"""One machine's link to the server. It passes every request on, and can lose the replies."""

import random
import select
import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, path, server, seed):
        self.url = f"unix://{path}"
        self.loss = 0
        """The share of replies that are lost."""
        self.cuts_after = None
        """The link goes down as the reply to this act comes back."""
        self.down = False
        self.lost = 0
        self._server = str(server.socket)
        self._random = random.Random(seed)
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(self._server)
            request, silent = b"", False
            while True:
                source = select.select([client, server], [], [])[0][0]
                data = source.recv(1 << 20)
                if not data or self.down:
                    return
                if source is client:
                    server.sendall(request := data)
                elif self._loses_reply_to(request):
                    self.lost += 1
                    # A waiter would sit out a silence, and so be late through no fault of its own.
                    is_waiting = b"XREAD" in request or b'"act":"look"' in request
                    silent = not is_waiting and self._random.random() < 0.05
                    if not silent:
                        return
                elif not silent:
                    client.sendall(data)

    def _loses_reply_to(self, request):
        act = self.cuts_after
        if act and f'"act":"{act}"'.encode() in request:
            self.down = True
            return True
        return self._random.random() < self.loss

    def mend(self):
        self.loss, self.cuts_after, self.down = 0, None, False

    def close(self):
        self.down = True
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
