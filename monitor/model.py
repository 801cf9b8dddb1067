"""Locates, downloads and loads the embedding model."""

import os
from pathlib import Path

import platformdirs

from monitor.errors import SeepageError
from monitor.settings import Settings
from scoring.matching.rewording.encoder import MODEL_FILE, TOKENIZER_FILE, Encoder, OnnxEncoder

MODEL = "Xenova/all-MiniLM-L6-v2"
ABSENT = "The embedding model is not installed, so fewer rewordings are found. Run `seepage model fetch`."


def model_folder(settings: Settings) -> Path:
    return settings.model_folder or platformdirs.user_cache_path("seepage") / "all-MiniLM-L6-v2"


def has_model(settings: Settings) -> bool:
    return all((model_folder(settings) / name).is_file() for name in (TOKENIZER_FILE, MODEL_FILE))


def load_encoder(settings: Settings) -> Encoder | None:
    return OnnxEncoder(model_folder(settings)) if has_model(settings) else None


def fetch_model(settings: Settings) -> Path:
    folder = model_folder(settings)
    if not has_model(settings):
        os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # read on import
        from huggingface_hub import hf_hub_download

        try:
            for name in (TOKENIZER_FILE, MODEL_FILE):
                hf_hub_download(MODEL, name, local_dir=folder)
        except OSError as error:
            raise SeepageError(
                f"Could not download {MODEL}: {error}\nCopy its {TOKENIZER_FILE} and {MODEL_FILE} into {folder}."
            ) from None
    return folder
