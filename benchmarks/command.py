"""Runs the installed `seepage` command at its default settings, in a home of its own, confined to loopback."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from monitor.cli.output import ExitStatus

ALARMS = ("copied", "reworded")
_CONFINED = {"public_web": "false", "allow_networks": "127.0.0.0/8", "polite_delay": "0"}
# A child's peak memory starts from its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys, time
began = time.monotonic()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(status, time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    processor_seconds: float  # of all its processes
    peak_mib: float  # of its largest process

    def figures(self) -> dict[str, float]:
        return {name.replace("_", "-"): round(value, 2) for name, value in vars(self).items()}


class Usage(NamedTuple):
    processor_seconds: float
    mib: float  # the proportional set size, in which shared memory counts once


def usage(pid: int) -> Usage:
    """Of a running process and all its descendants. Linux only."""
    process = Path(f"/proc/{pid}")
    try:
        ticks = sum(map(int, (process / "stat").read_text().rpartition(")")[2].split()[11:15]))
        sizes = [line.split() for line in (process / "smaps_rollup").read_text().splitlines()]
        children = [int(child) for listing in process.glob("task/*/children") for child in listing.read_text().split()]
    except OSError:
        return Usage(0, 0)
    own = Usage(ticks / os.sysconf("SC_CLK_TCK"), sum(int(size[1]) for size in sizes if size[0] == "Pss:") / 1024)
    return Usage(*map(sum, zip(own, *map(usage, children), strict=True)))


class Seepage:
    def __init__(self, home: Path, **settings: str) -> None:
        self._program = Path(sys.executable).with_name("seepage")
        self._environment = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith("SEEPAGE_") or name == "SEEPAGE_MODEL_FOLDER"
        }
        for name, value in (_CONFINED | settings | {"home": str(home)}).items():
            self._environment[f"SEEPAGE_{name.upper()}"] = value

    def start(self, *arguments: str | Path) -> subprocess.Popen[bytes]:
        command = [self._program, *arguments]
        return subprocess.Popen(command, env=self._environment, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def run(self, *arguments: str | Path) -> str:
        done = subprocess.run([self._program, *arguments], env=self._environment, capture_output=True, text=True)
        if done.returncode < 0 or done.returncode == ExitStatus.ERROR:
            sys.exit(f"seepage {arguments[0]} exited with {done.returncode}: {done.stderr}")
        return done.stdout

    def measure(self, *arguments: str | Path) -> tuple[int, Cost]:
        """With the exit status. Linux only."""
        metered = [sys.executable, "-c", _METER, self._program, *arguments]
        status, *figures = subprocess.check_output(metered, env=self._environment).split()
        return int(status), Cost(*map(float, figures))

    def check(self, *pages: str | Path) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.run("check", *pages, "--json").splitlines()]
