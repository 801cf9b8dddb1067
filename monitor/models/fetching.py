"""Downloads the embedding models from Hugging Face, each at a fixed revision and checked against its SHA-256."""

import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from monitor.errors import SeepageError
from monitor.models import loading
from monitor.models.checksums import has_sha256, sha256_of
from monitor.settings import Settings
from scoring.multilingual.model import FILES, VOCABULARY_FILE

WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class PublishedModel:
    repository: str
    revision: str
    digests: Mapping[str, str]  # by file
    megabytes: int


ENGLISH = PublishedModel(
    "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9", loading.ENGLISH_FILES, 24
)
MULTILINGUAL = PublishedModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    {
        VOCABULARY_FILE: "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865",
        WEIGHTS_FILE: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    },
    476,
)

Announce = Callable[[str], None]


def fetch_models(settings: Settings, announce: Announce) -> None:
    """Gets what is wanted, and missing or damaged. Of two commands that run at once, one waits for the other."""
    if not loading.load_encoder(settings):
        with _locked(folder := loading.model_folder(settings)):
            _download(ENGLISH, folder, announce)
    if settings.translations and not loading.load_multilingual(settings):
        with _locked(folder := loading.multilingual_folder(settings)):
            if not loading.load_multilingual(settings):
                _install_multilingual(folder, announce)


def _locked(folder: Path) -> FileLock:
    folder.mkdir(parents=True, exist_ok=True)
    return FileLock(folder / ".lock")


def _install_multilingual(folder: Path, announce: Announce) -> None:
    """The manifest is written last, so that a running server never takes up half a model."""
    from scoring.multilingual.conversion import convert

    manifest = folder / loading.MANIFEST_FILE
    manifest.unlink(missing_ok=True)
    _download(MULTILINGUAL, folder, announce)
    announce("Converting the multilingual model, which takes half a minute.")
    for name in set(FILES) - {VOCABULARY_FILE}:
        (folder / name).unlink(missing_ok=True)  # writing over a file would crash a process that has it mapped
    convert(folder / WEIGHTS_FILE, folder)
    manifest.write_text(json.dumps({name: sha256_of(folder / name) for name in FILES}, indent=2))
    (folder / WEIGHTS_FILE).unlink()


def _download(published: PublishedModel, folder: Path, announce: Announce) -> None:
    if not (wanted := [name for name, digest in published.digests.items() if not has_sha256(folder / name, digest)]):
        return
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
    from huggingface_hub import hf_hub_download

    announce(f"Downloading {published.repository} ({published.megabytes} MB).")
    by_hand = f"Copy its {' and '.join(wanted)} into {folder}, and run this again."
    for name in wanted:
        (folder / name).unlink(missing_ok=True)
        try:
            hf_hub_download(published.repository, name, revision=published.revision, local_dir=folder)
        except OSError as error:
            raise SeepageError(f"Could not download {published.repository}: {error}\n{by_hand}") from None
        if not has_sha256(folder / name, published.digests[name]):
            (folder / name).unlink()
            raise SeepageError(f"The {name} that came as {published.repository}'s has the wrong SHA-256.\n{by_hand}")
