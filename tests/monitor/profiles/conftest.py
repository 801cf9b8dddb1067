import pytest

from monitor.profiles.catalogue import create_profile
from monitor.profiles.registration import ProfileAdditions, register
from tests.monitor.profiles.texts import MERGER, RECALL


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "secret"
    folder.mkdir()
    (folder / "merger.txt").write_text(MERGER)
    (folder / "recall.txt").write_text(RECALL)
    return folder


@pytest.fixture
def profile_id(store, folder):
    profile_id = create_profile(store, "Board").id
    register(store, profile_id, ProfileAdditions(documents=[folder]))
    return profile_id
