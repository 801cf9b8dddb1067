"""Fetching and verifying the models."""

import hashlib
import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from monitor.errors import SeepageError
from monitor.models import checksums, loading
from monitor.models.fetching import ENGLISH, fetch_models
from monitor.settings import load_settings
from scoring.multilingual.model import FILES, LEXICON_FILE
from tests.support.models import install_models, multilingual


def junk(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"0123456789")


def test_ten_junk_bytes_are_no_model(seepage):
    junk(loading.model_folder(settings := load_settings()), loading.ENGLISH_FILES)
    junk(loading.multilingual_folder(settings), [*FILES, loading.MANIFEST_FILE])
    assert loading.load_models(settings).present == (False, False)
    assert seepage("doctor").out.count("is damaged") == 2


def test_one_changed_byte_of_the_multilingual_model_is_noticed():
    (folder := loading.multilingual_folder(settings := load_settings())).mkdir(parents=True)
    for name in {*FILES, loading.MANIFEST_FILE} - {LEXICON_FILE}:
        (folder / name).symlink_to(multilingual().folder / name)
    shutil.copy(multilingual().folder / LEXICON_FILE, folder)
    assert loading.load_multilingual(settings)
    before = (folder / LEXICON_FILE).stat()
    with (folder / LEXICON_FILE).open("r+b") as file:
        file.write(b"x")
    os.utime(folder / LEXICON_FILE, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "damaged" in loading.translation_note(settings)


def test_a_file_that_passed_is_not_read_again_by_the_next_process(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    (path := tmp_path / "file").write_bytes(b"weights")
    digest = hashlib.sha256(b"weights").hexdigest()
    assert checksums.has_sha256(path, digest)
    again = "import sys, pathlib; from monitor.models import checksums as c; c.sha256_of = None"
    again += "; assert c.has_sha256(pathlib.Path(sys.argv[1]), sys.argv[2])"
    subprocess.run([sys.executable, "-c", again, path, digest], check=True)


@pytest.fixture
def hub(monkeypatch):
    """What the hub sends for each file of a small model."""
    sent = {"weights": b"right"}
    digests = {"weights": hashlib.sha256(b"right").hexdigest()}

    def download(repository, name, *, revision, local_dir):
        if name not in sent:
            raise OSError("no route to the hub")
        (local_dir / name).write_bytes(sent[name])

    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    monkeypatch.setattr("monitor.models.loading.ENGLISH_FILES", digests)
    monkeypatch.setattr("monitor.models.fetching.ENGLISH", replace(ENGLISH, digests=digests))
    monkeypatch.setenv("SEEPAGE_TRANSLATIONS", "false")
    return sent


def test_fetch_replaces_a_damaged_file_and_leaves_out_what_is_not_wanted(hub, seepage):
    junk(folder := loading.model_folder(load_settings()), ["weights"])
    run = seepage("model", "fetch")
    assert (run.status, (folder / "weights").read_bytes()) == (0, b"right")
    assert "SEEPAGE_TRANSLATIONS is false" in run.err
    assert not (folder / "multilingual").exists()


@pytest.mark.parametrize(("sent", "cause"), [({"weights": b"wrong"}, "wrong SHA-256"), ({}, "no route to the hub")])
def test_a_failed_download_names_its_cause_and_leaves_no_model(hub, sent, cause):
    hub.clear()
    hub.update(sent)
    with pytest.raises(SeepageError, match=cause):
        fetch_models(settings := load_settings(), print)
    assert not (loading.model_folder(settings) / "weights").exists()


def test_fetch_needs_no_hub_once_the_models_are_there(monkeypatch, seepage):
    install_models(monkeypatch)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    run = seepage("model", "fetch")
    assert (run.status, run.err) == (0, "")
