"""Makes the home that tests/monitor/store/test_released_homes.py opens: `python -m tests.make_home`.

Run it once for each release, and never again after that release: later ones must open the home as it is.
"""

import lzma
import os
import sqlite3
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory

from monitor.accounts import access, users
from monitor.alerts.channels import add_channel
from monitor.findings import review
from monitor.profiles.queries.editing import strike_words
from monitor.profiles.seals import import_seal
from monitor.reports.building import make_report
from monitor.store.database import Store
from scoring.inputs import Document, Profile
from scoring.sealing.file import dump
from scoring.sealing.seal import SealedProfile
from tests.support.scene import FINANCING, build_sample_home, settings_for

HOMES = Path(__file__).with_name("homes")
PASSWORD = "the analyst's own password"


def fill(store):
    analyst = users.add(store, "analyst", PASSWORD, admin=True)
    access.restrict(store, 1, [analyst.id])
    add_channel(store, "json://127.0.0.1:9/never-called")
    strike_words(store, 1, ["spring"])
    review.confirm(store, {1, 2}, [1], analyst.name)
    review.add_note(store, {1, 2}, [1], analyst.name, "Reported to the host.")
    import_seal(
        store, dump(SealedProfile.of(Profile(0, "Sealed", documents=[Document(1, "document 1", FINANCING)]), []))
    )
    make_report(store)


def main():
    for name in [name for name in os.environ if name.startswith("SEEPAGE_")]:
        del os.environ[name]
    (folder := HOMES / version("seepage")).mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as temporary:
        build_sample_home(home := Path(temporary))
        with closing(Store(settings_for(home))) as store:
            fill(store)
        with closing(sqlite3.connect(home / "seepage.db", isolation_level=None)) as database:
            database.execute("VACUUM")
        (folder / "seepage.db.xz").write_bytes(lzma.compress((home / "seepage.db").read_bytes()))
        (folder / "seepage.key").write_bytes((home / "seepage.key").read_bytes())


if __name__ == "__main__":
    main()
