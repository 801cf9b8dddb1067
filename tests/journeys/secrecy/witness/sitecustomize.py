"""With this folder on PYTHONPATH, every Python process records the programs, files and addresses that it uses."""

import json
import os
import sys

_LOG = os.open(os.environ["SEEPAGE_TEST_WITNESS"], os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def _witness(event, details):
    if event in ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system"):
        seen = ("program", repr(details))
    elif event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR) and not isinstance(details[0], int):
        seen = ("file", os.fsdecode(details[0]))
    elif event in ("socket.connect", "socket.sendto") and isinstance(details[1], tuple):
        seen = ("host", details[1][0])
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        seen = ("host", str(details[0]))
    else:
        return
    os.write(_LOG, json.dumps(seen).encode() + b"\n")


sys.addaudithook(_witness)
