"""Runs `handsoff` as a sandbox would: no sockets, and no writes outside the working folder."""

import errno
import os
import sys

from handsoff.__main__ import main

_WRITES = os.O_WRONLY | os.O_RDWR | os.O_CREAT


def deny(event, arguments):
    if event == "socket.connect":
        raise OSError(errno.EPERM, os.strerror(errno.EPERM))
    if event == "os.mkdir" or (event == "open" and arguments[2] & _WRITES):
        path = arguments[0]
        if not isinstance(path, int) and not os.path.abspath(path).startswith(WRITABLE):
            raise OSError(errno.EROFS, os.strerror(errno.EROFS))


WRITABLE = (os.environ["WRITABLE"], os.devnull)
os.environ["HANDSOFF_WARM"] = "0"
del sys.argv[0]
sys.addaudithook(deny)
sys.exit(main())
