"""Locates, verifies and loads the two embedding models, and says what goes unfound without them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import platformdirs

from monitor.models.checksums import has_sha256
from monitor.settings import Settings
from scoring.matching.rewording.encoder import MODEL_FILE, TOKENIZER_FILE, Encoder, OnnxEncoder
from scoring.multilingual.model import FILES, VERSION, MultilingualModel

ENGLISH_FILES = {
    TOKENIZER_FILE: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    MODEL_FILE: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
# The multilingual model's files are made here, and differ by processor. This one lists their digests.
MANIFEST_FILE = f"sha256-{VERSION}.json"

_REMEDY = "Run `seepage model fetch`."
ABSENT = f"The embedding model is not installed, so fewer rewordings are found. {_REMEDY}"
DAMAGED = f"The embedding model is damaged, so fewer rewordings are found. {_REMEDY}"
NO_TRANSLATIONS = "Translations are not looked for"


@dataclass(frozen=True)
class Models:
    """Those that are installed, intact and wanted."""

    encoder: Encoder | None = None
    multilingual: MultilingualModel | None = None

    @property
    def present(self) -> tuple[bool, bool]:
        """All that scores depend on."""
        return self.encoder is not None, self.multilingual is not None


def model_folder(settings: Settings) -> Path:
    return settings.model_folder or platformdirs.user_cache_path("seepage") / "all-MiniLM-L6-v2"


def multilingual_folder(settings: Settings) -> Path:
    return model_folder(settings) / "multilingual"


def load_models(settings: Settings) -> Models:
    """Quick, since a model reads its files only when it is first used."""
    return Models(load_encoder(settings), load_multilingual(settings))


def load_encoder(settings: Settings) -> Encoder | None:
    folder = model_folder(settings)
    return OnnxEncoder(folder) if _is_intact(folder, ENGLISH_FILES) else None


def load_multilingual(settings: Settings) -> MultilingualModel | None:
    if not settings.translations:
        return None
    folder = multilingual_folder(settings)
    try:
        listed = json.loads((folder / MANIFEST_FILE).read_bytes())
        digests = {name: str(listed[name]) for name in FILES}
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return MultilingualModel(folder) if _is_intact(folder, digests) else None


def model_notes(settings: Settings) -> list[str]:
    """Returns a note for each model that is not in use: what goes unfound, and why."""
    return [note for note in (rewording_note(settings), translation_note(settings)) if note]


def rewording_note(settings: Settings) -> str | None:
    if load_encoder(settings):
        return None
    return DAMAGED if all((model_folder(settings) / name).exists() for name in ENGLISH_FILES) else ABSENT


def translation_note(settings: Settings) -> str | None:
    if not settings.translations:
        return f"{NO_TRANSLATIONS}, since SEEPAGE_TRANSLATIONS is false."
    if load_multilingual(settings):
        return None
    state = "damaged" if (multilingual_folder(settings) / MANIFEST_FILE).exists() else "not installed"
    return f"{NO_TRANSLATIONS}, since the multilingual model is {state}. {_REMEDY}"


def multilingual_installed_at(settings: Settings) -> datetime:
    return datetime.fromtimestamp((multilingual_folder(settings) / MANIFEST_FILE).stat().st_mtime, UTC)


def _is_intact(folder: Path, digests: Mapping[str, str]) -> bool:
    return all(has_sha256(folder / name, digest) for name, digest in digests.items())
