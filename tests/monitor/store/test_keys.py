import threading
from contextlib import closing, suppress
from itertools import count

import pytest
from sqlalchemy import Enum, LargeBinary, String, TypeDecorator, text

from monitor.profiles import catalogue
from monitor.settings import load_settings
from monitor.store.backups import back_up, restore
from monitor.store.columns import TableBase
from monitor.store.database import Store
from monitor.store.keys import WrongKeyError, read_key_file
from monitor.store.rotation import rotate_key
from tests.support.contents import contents, exclude_passage
from tests.support.databases import only_sqlite
from tests.support.scene import MEMO, settings_for

pytestmark = pytest.mark.both_databases

# These hold only words of Seepage's own: the names of sources, formats, languages and the like, or a hash of them.
FIXED_VOCABULARY = {
    "action",
    "format",
    "kind",
    "language",
    "name",
    "period",
    "purpose",
    "scored_with",
    "source",
    "version",
}


def fill(store):
    profile_id = catalogue.create_profile(store, "merger").id
    for number in range(25):
        exclude_passage(store, profile_id, f"{number} {MEMO}")
    return profile_id


def reopened(store):
    with closing(Store(store.settings)) as again:
        return contents(again)


def test_no_plain_column_could_hold_a_confidential_word():
    plain = {
        (table.name, column.name)
        for table in TableBase.metadata.sorted_tables
        for column in table.columns
        if not isinstance(column.type, TypeDecorator | Enum)
        and (isinstance(column.type, String | LargeBinary) or column.type.python_type in (dict, list))
        and not column.name.endswith("digest")
    }

    assert {name for _, name in plain} <= FIXED_VOCABULARY
    assert {table for table, name in plain if name == "name"} == {"sources"}


def test_after_a_rotation_only_the_new_key_opens_the_data_and_only_the_old_a_backup(store, tmp_path):
    fill(store)
    before, old = contents(store), store.keyring.path.read_text()
    back_up(store, tmp_path / "backup")

    retired = rotate_key(store)

    assert len(read_key_file(store.keyring.path)) == 1
    assert reopened(store) == before
    restore(settings_for(tmp_path / "restored", database_url=None), tmp_path / "backup", retired)
    store.keyring.path.write_text(old)
    with pytest.raises(WrongKeyError):
        Store(store.settings)


@pytest.mark.parametrize("steps", [0, 3, 6])
def test_a_rotation_that_is_cut_short_loses_nothing_and_can_be_repeated(store, steps):
    fill(store)
    before, taken = contents(store), count()

    def interrupt(*_):
        if next(taken) == steps:
            raise KeyboardInterrupt

    with suppress(KeyboardInterrupt):
        rotate_key(store, interrupt)
    assert len(read_key_file(store.keyring.path)) == 2
    assert reopened(store) == before

    rotate_key(store)
    assert len(read_key_file(store.keyring.path)) == 1
    assert reopened(store) == before


def test_a_running_service_goes_on_writing_through_rotations(store):
    fill(store)
    done, written = threading.Event(), []

    def serve():
        while not done.wait(0.01):
            written.append(catalogue.create_profile(store, f"profile {len(written)}").name)

    (service := threading.Thread(target=serve)).start()
    with closing(Store(store.settings)) as command:
        rotate_key(command)
        rotate_key(command)
    assert service.is_alive()
    done.set()
    service.join()
    written.append(catalogue.create_profile(store, "last").name)

    assert [row.name for row in reopened(store)["profiles"]] == ["merger", *written]


def test_a_machine_with_only_the_old_key_writes_nothing(store, tmp_path):
    (copy := tmp_path / "copied.key").write_text(store.keyring.path.read_text())
    with closing(Store(settings_for(store.settings.home, key_file=copy))) as elsewhere:
        rotate_key(store)
        with pytest.raises(WrongKeyError):
            catalogue.create_profile(elsewhere, "lost")
        copy.write_text(store.keyring.path.read_text())
        catalogue.create_profile(elsewhere, "kept")

    assert [row.name for row in reopened(store)["profiles"]] == ["kept"]


@only_sqlite
def test_not_even_the_ciphertext_of_a_deleted_profile_stays_in_the_files(store):
    profile_id = fill(store)
    with store.read() as session:
        pieces = [stored[:24] for stored in session.scalars(text("SELECT text FROM documents"))]

    def still_there():
        files = b"".join(path.read_bytes() for path in store.settings.home.glob("seepage.db*"))
        return [piece for piece in pieces if piece in files]

    assert still_there()
    catalogue.delete_profile(store, profile_id)
    assert not still_there()


@only_sqlite
def test_a_home_made_by_hand_becomes_private(database, tmp_path):
    (home := tmp_path / "home").mkdir(mode=0o755)

    with closing(Store(load_settings())):
        assert {path.name: path.stat().st_mode & 0o077 for path in (home, *home.iterdir())} == dict.fromkeys(
            ["home", "seepage.key", "seepage.db", "seepage.db-wal", "seepage.db-shm"], 0
        )
