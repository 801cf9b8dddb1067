"""Starts and ends the process that drives Chromium, with a folder that lasts no longer than it does."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from multiprocessing.connection import Connection

from crawler.browser.chromium import playwright_folder
from crawler.policy import MEBIBYTE

START_SECONDS = 90
STOP_SECONDS = 10
_MEMORY_FOLDER = "/dev/shm"
_ROOM = 512 * MEBIBYTE
# Not the whole environment, which can hold keys and name a proxy.
_INHERITED = ("PATH", "PYTHONPATH", "LD_LIBRARY_PATH", "FONTCONFIG_FILE", "FONTCONFIG_PATH")


class BrowserProcess:
    def __init__(self) -> None:
        self._folder = tempfile.mkdtemp(prefix="seepage-", dir=_MEMORY_FOLDER if _has_room(_MEMORY_FOLDER) else None)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= {"HOME": self._folder, "TMPDIR": self._folder, "PLAYWRIGHT_BROWSERS_PATH": playwright_folder()}
        near_end, far_end = socket.socketpair()
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", "crawler.browser.child", self._folder],
                stdin=far_end.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        self.connection = Connection(near_end.detach())

    def wait_until_ready(self) -> bool:
        with suppress(EOFError, OSError):
            return self.connection.poll(START_SECONDS) and self.connection.recv() is None
        return False

    def stop(self) -> None:
        """The process closes Chromium when its connection ends. If it is killed, Chromium ends for want of its pipe."""
        self.connection.close()
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)


def _has_room(folder: str) -> bool:
    return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free >= _ROOM
