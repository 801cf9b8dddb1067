"""`seepage backup`, `restore`, `key` and `doctor`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from monitor.cli.common import AsJson, open_existing_store
from monitor.cli.output import ExitStatus, finish, print_json, progress_bar, say

key = typer.Typer(no_args_is_help=True, help="The key that encrypts the database.")


def backup(file: Annotated[Path, typer.Argument(help="The file to write.")]) -> None:
    """Copy the database into one file, still encrypted. The service can go on running."""
    from monitor.store.backups import back_up

    with open_existing_store() as store, progress_bar() as progress:
        back_up(store, file, progress)
    say(f"Wrote {file}. It is useless without {store.keyring.path}, so keep a copy of that, in another place.")


def restore(
    file: Annotated[Path, typer.Argument(help="A backup, or the seepage.db of a SQLite home.")],
    key_file: Annotated[Path | None, typer.Option("--key", metavar="FILE", help="Its key, if not this home's.")] = None,
) -> None:
    """Fill a new home, or an empty PostgreSQL database, from a backup."""
    from monitor.settings import load_settings
    from monitor.store import backups

    with progress_bar() as progress:
        backups.restore(load_settings(), file, key_file, progress)
    say(f"Restored {file}. Settings are not part of a backup: `seepage doctor` tells what is lacking.")


@key.command()
def rotate() -> None:
    """Encrypt everything with a new key. The service can go on running."""
    from monitor.store.rotation import rotate_key

    with open_existing_store() as store, progress_bar() as progress:
        retired = rotate_key(store, progress)
    say(f"The new key is in {store.keyring.path}. Keep a copy, and put it on any other machine that runs Seepage.")
    say(f"Earlier backups need {retired}. Delete it when you have deleted them.")


def doctor(as_json: AsJson = False) -> None:
    """Check the installation, and say what to mend. It sends nothing. Exit status: 2 for a fault, 3 for a warning."""
    from monitor.doctor import DiagnosisLevel, diagnose

    checks = list(diagnose())
    for check in checks:
        if as_json:
            print_json(asdict(check))
        else:
            say(f"{check.state:8} {check.subject:10} {check.message}")
    states = {check.state for check in checks}
    if DiagnosisLevel.FAULT in states:
        raise typer.Exit(ExitStatus.ERROR)
    finish(found=False, partial=DiagnosisLevel.WARNING in states)
