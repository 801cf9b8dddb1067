"""A home made by any release opens whole. tests/make_home.py makes them."""

import lzma
from contextlib import closing
from datetime import datetime

import pytest

from monitor import clock
from monitor.accounts import logins
from monitor.profiles import catalogue
from monitor.settings import load_settings
from monitor.store.backups import restore
from monitor.store.database import Store
from tests.make_home import HOMES, PASSWORD
from tests.support.contents import contents
from tests.support.scene import FINANCING, TRIPWIRE

pytestmark = pytest.mark.both_databases


@pytest.mark.parametrize("release", sorted(folder.name for folder in HOMES.iterdir()))
def test_a_released_home_opens_whole(release, database, seepage, tmp_path):
    (home := tmp_path / "home").mkdir()
    (home / "seepage.key").write_bytes((HOMES / release / "seepage.key").read_bytes())
    (home / "seepage.db").write_bytes(lzma.decompress((HOMES / release / "seepage.db.xz").read_bytes()))
    if database == "postgresql":
        restore(load_settings(), home / "seepage.db")

    opened = clock.now().replace(microsecond=0)
    with closing(Store(load_settings())) as store:
        assert [profile.name for profile in catalogue.list_profiles(store)] == [
            "Battery research",
            "Halden merger",
            "Sealed",
        ]
        assert logins.log_in(store, "analyst", PASSWORD, "127.0.0.1").admin
        stored = contents(store)
    assert all(stored[table] for table in ("approvals", "ledger", "bodies", "channels", "watches", "struck_words"))
    assert {finding.verdict for finding in stored["findings"]} == {"copied", "reworded", "suspected"}
    assert all(seepage("findings", finding.id).status == 0 for finding in stored["findings"])
    assert "Reported to the host." in seepage("findings", 1).out
    assert "Halden merger" in seepage("report", 1).out
    assert min(datetime.fromisoformat(one["due"]) for one in seepage("watch", "list", "--json").records) >= opened

    (tmp_path / "page.txt").write_text(f"{TRIPWIRE}. {FINANCING}")
    [checked] = seepage("check", tmp_path / "page.txt", "--json").records
    assert len({match["profile"] for match in checked["matches"]}) == 3
