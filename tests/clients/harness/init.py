"""The first process of a box. It hands the test a loopback listener, and lives while the test does.

When it exits, the kernel kills everything else in the box.
"""

import signal
import socket
import subprocess

subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # orphans come here, and must not stay as zombies
test = socket.socket(fileno=0)
with socket.create_server(("127.0.0.1", 0)) as listener:
    socket.send_fds(test, [b"1"], [listener.fileno()])
test.recv(1)
