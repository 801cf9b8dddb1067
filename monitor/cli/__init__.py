"""The command line: one module for each group of commands, each a thin caller of the service.

A command imports its work when it runs, so that `seepage --help` stays quick.
"""

import gc
import os
import sys
from io import TextIOWrapper

import typer

from monitor.cli.app import app
from monitor.cli.output import ExitStatus, note
from monitor.errors import SeepageError, describe_crash


def main() -> None:
    # Work is spread over processes. Threads in each would fight for the same cores, and make forking unsafe.
    for library in ("OMP", "OPENBLAS"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # the default of 700 spends a fifth of a short command on objects that all live on
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="seepage")
    except SystemExit as ending:
        # Typer ends with 1 after a closed pipe or an abandoned prompt, and here 1 means a finding.
        sys.exit(ExitStatus.ERROR if isinstance(ending.__context__, BrokenPipeError | typer.Abort) else ending.code)
    except Exception as error:  # noqa: BLE001 - so would Python's own status for a crash
        note(f"Error: {_explain(error)}")
        sys.exit(ExitStatus.ERROR)


def _explain(error: Exception) -> str:
    from sqlalchemy.exc import DatabaseError, OperationalError

    from monitor.store.engines import describe_outage

    if isinstance(error, SeepageError):
        return str(error)
    # Other database errors are faults in a statement, and their messages can quote values.
    if isinstance(error, OperationalError) or type(error) is DatabaseError:
        return describe_outage(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return f"Seepage failed, which is a fault of its own. Please report this: {describe_crash(error)}"
