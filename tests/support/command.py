"""Runs the command line in this process, as the `seepage` fixture of tests/monitor."""

import io
import json
from dataclasses import dataclass

import pytest

from monitor.cli import main


@dataclass
class CommandResult:
    status: int
    out: str
    err: str

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def seepage(monkeypatch, capsys):
    def run(*arguments, answer=""):
        monkeypatch.setattr("sys.argv", ["seepage", *map(str, arguments)])
        monkeypatch.setattr("sys.stdin", io.StringIO(answer))
        with pytest.raises(SystemExit) as ending:
            main()
        return CommandResult(ending.value.code, *capsys.readouterr())

    return run
