import shutil
from contextlib import closing

import pytest

from monitor.errors import SeepageError
from monitor.profiles import catalogue
from monitor.store import backups
from monitor.store.backups import back_up, restore
from monitor.store.database import Store, is_set_up
from monitor.store.keys import WrongKeyError, new_key
from tests.support.contents import contents
from tests.support.databases import only_sqlite
from tests.support.scene import copy_sample_home, settings_for

pytestmark = pytest.mark.both_databases


@pytest.fixture
def scanned_store(tmp_path_factory, tmp_path, monkeypatch):
    """The sample home on SQLite, whichever database the test has."""
    with monkeypatch.context() as environment:
        environment.delenv("SEEPAGE_DATABASE_URL", raising=False)
        store = copy_sample_home(tmp_path_factory, tmp_path / "sample-home")
    yield store
    store.close()


def test_a_running_home_moves_to_either_database_and_back_whole(database, scanned_store, tmp_path):
    catalogue.delete_profile(scanned_store, deleted := catalogue.create_profile(scanned_store, "deleted").id)
    moved = settings_for(tmp_path / "moved")

    restore(moved, scanned_store.settings.home / "seepage.db", scanned_store.keyring.path)
    with closing(Store(moved)) as store:
        assert store.engine.dialect.name == database
        assert contents(store) == contents(scanned_store)
        back_up(store, tmp_path / "backup")
        assert catalogue.create_profile(store, "new").id > deleted
    restore(back := settings_for(tmp_path / "back", database_url=None), tmp_path / "backup", scanned_store.keyring.path)

    with closing(Store(back)) as store:
        assert contents(store) == contents(scanned_store)
        assert catalogue.create_profile(store, "new").id > deleted


def test_a_backup_is_of_one_moment_and_holds_up_no_writer(store, tmp_path):
    catalogue.create_profile(store, "before")
    expected = contents(store)
    names = iter(range(1000))

    back_up(store, tmp_path / "backup", lambda *_: catalogue.create_profile(store, f"during {next(names)}"))
    restore(copy := settings_for(tmp_path / "copy", database_url=None), tmp_path / "backup", store.keyring.path)

    assert len(catalogue.list_profiles(store)) > 1
    with closing(Store(copy)) as restored:
        assert contents(restored) == expected


def test_a_restore_that_is_refused_or_cut_short_leaves_the_database_empty(
    database, scanned_store, tmp_path, monkeypatch
):
    back_up(scanned_store, backup := tmp_path / "backup")
    settings = settings_for(tmp_path / "new")
    (wrong := tmp_path / "wrong.key").write_text(new_key().encoded)
    (cut := tmp_path / "cut").write_bytes(backup.read_bytes()[:100_000])

    with pytest.raises(SeepageError, match="--key"):
        restore(settings, backup)
    with pytest.raises(WrongKeyError):
        restore(settings, backup, wrong)
    for other in (cut, wrong):
        with pytest.raises(SeepageError, match="not a backup"):
            restore(settings, other, scanned_store.keyring.path)
    monkeypatch.setattr(backups, "_set_last_id", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        restore(settings, backup, scanned_store.keyring.path)

    assert not is_set_up(settings)


@only_sqlite
def test_the_commands_overwrite_nothing_and_make_no_home_to_back_up(database, seepage, tmp_path):
    backup, home = tmp_path / "backup", tmp_path / "home"
    assert "no database" in seepage("backup", backup).err
    seepage("profile", "add", "merger", "--term", "halden freight")

    assert seepage("backup", backup).status == 0
    assert backup.stat().st_mode & 0o777 == 0o600
    assert "exists already" in seepage("backup", backup).err
    assert "never overwrites" in seepage("restore", backup).err

    shutil.move(home, tmp_path / "lost")
    assert seepage("restore", backup, "--key", tmp_path / "lost/seepage.key").status == 0
    assert [profile["name"] for profile in seepage("profile", "list", "--json").records] == ["merger"]
