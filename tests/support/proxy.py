"""A proxy in front of a test's server that loses the replies it is told to."""

import socket
import threading
from contextlib import suppress


class LossyProxy:
    def __init__(self, server):
        self._server = server
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"
        self.lost = 0
        self.down = False
        self._mark, self._then_down = None, False
        threading.Thread(target=self._accept, daemon=True).start()

    def lose_reply_to(self, act, *, then_down=False):
        """The next such script runs, and its caller hears only the connection close."""
        self._mark, self._then_down = f'"act":"{act}"'.encode(), then_down

    def _accept(self):
        with suppress(OSError):
            while True:
                client = self._listener.accept()[0]
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        doomed = threading.Event()
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            if self.down:
                return
            server.connect(str(self._server.socket))
            threading.Thread(
                target=self._forward, args=(client, server, doomed), daemon=True
            ).start()
            while reply := server.recv(1 << 20):
                if doomed.is_set() and not reply.startswith(b"-NOSCRIPT"):
                    self._mark, self.down = None, self._then_down
                    self.lost += 1
                    client.shutdown(socket.SHUT_RDWR)
                    return
                client.sendall(reply)

    def _forward(self, client, server, doomed):
        with suppress(OSError):
            while request := client.recv(1 << 20):
                if self._mark and self._mark in request:
                    doomed.set()
                server.sendall(request)
            server.shutdown(socket.SHUT_RDWR)

    def close(self):
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()
