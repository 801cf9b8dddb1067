"""A process that is killed while it registers."""

import signal
import subprocess
import sys

import pytest

from monitor.accounts import users
from monitor.profiles import catalogue, interruptions
from monitor.profiles.ingest import add_uploads
from monitor.reports.building import make_report
from monitor.reports.views import get_report
from tests.monitor.web.client import Client
from tests.support.scene import MEMO

KILLED = """
import os, signal
from monitor.profiles.registration import ProfileAdditions, register_new
from monitor.settings import load_settings
from monitor.store.database import Store

files = ProfileAdditions(uploaded_documents=[("memo.txt", b"A memo")])
register_new(Store(load_settings()), "Merger", files, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
"""


def interrupt(*_):
    raise KeyboardInterrupt


def test_an_empty_profile_is_gone_after_a_restart_but_not_while_it_is_being_filled(store):
    assert subprocess.run([sys.executable, "-c", KILLED], check=False).returncode == -signal.SIGKILL
    catalogue.create_profile(store, "Emptied by its owner")
    with interruptions.registering(store, catalogue.create_profile(store, "In progress").id):
        assert len(catalogue.list_profiles(store)) == 3
        Client(store)
        assert [profile.name for profile in catalogue.list_profiles(store)] == ["Emptied by its owner", "In progress"]


def test_an_incomplete_profile_is_kept_and_says_so_until_its_files_are_added_again(store):
    profile_id, files = catalogue.create_profile(store, "Merger").id, [("a.txt", MEMO.encode()), ("b.txt", b"A note")]
    add_uploads(store, profile_id, files[:1])
    with pytest.raises(KeyboardInterrupt):
        add_uploads(store, profile_id, files, progress=interrupt)
    client = Client(store).signed_in(users.add(store, "analyst"))
    assert "was cut short" in client.read(f"/profiles/{profile_id}")
    assert "was cut short" in str(get_report(store, [profile_id], make_report(store)).troubles)
    add_uploads(store, profile_id, files)
    assert "was cut short" not in client.read(f"/profiles/{profile_id}")
