"""The real embedding models, from the user's cache. A test that needs one is skipped without it."""

import os
from functools import cache

import pytest

from monitor.models.loading import load_multilingual, model_folder
from monitor.settings import Settings

_INSTALLED = Settings(model_folder=os.environ.get("SEEPAGE_MODEL_FOLDER"), translations=True)


@cache
def multilingual():
    return load_multilingual(_INSTALLED) or pytest.skip("needs the multilingual model: seepage model fetch")


def install_models(monkeypatch):
    multilingual()
    monkeypatch.setenv("SEEPAGE_MODEL_FOLDER", str(folder := model_folder(_INSTALLED)))
    return folder
