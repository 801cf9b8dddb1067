"""Text in pictures, read by the tesseract program through pipes, so that nothing touches the disk."""

import io
import os
import shutil
import subprocess
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from crawler.formats.extracted import Unreadable
from crawler.formats.rawfile import RawFile

if TYPE_CHECKING:
    from PIL.Image import Image

_SECONDS_AN_IMAGE = 45
_FIND_ORIENTATION = ("--psm", "1")


def is_installed() -> bool:
    return bool(shutil.which("tesseract") and find_spec("PIL"))


def require(what: str, file: RawFile) -> None:
    """Counts one picture against the budget. Raises Unreadable if that is spent, or OCR is not installed."""
    if not is_installed():
        raise Unreadable(f"{what} needs OCR, which is not installed (the ocr extra and the tesseract program)")
    file.budget.spend_ocr_image()


def recognise(picture: "Image") -> str:
    # Always a bitmap of our own making: tesseract takes input that is no image for a list of files to open.
    bitmap = io.BytesIO()
    picture.convert("L").save(bitmap, "PPM")
    return _tesseract("stdin", "stdout", "-l", _languages(), *_FIND_ORIENTATION, stdin=bitmap.getvalue()).strip()


@cache
def _languages() -> str:
    """Every language pack that the operator has installed."""
    return "+".join(name for name in _tesseract("--list-langs").splitlines()[1:] if name != "osd")


def _tesseract(*arguments: str, stdin: bytes = b"") -> str:
    try:
        done = subprocess.run(
            ["tesseract", *arguments],
            input=stdin,
            capture_output=True,
            check=True,
            timeout=_SECONDS_AN_IMAGE,
            env={**os.environ, "OMP_THREAD_LIMIT": "1"},  # the workers already fill the cores
        )
    except subprocess.TimeoutExpired:
        raise Unreadable(f"OCR took more than {_SECONDS_AN_IMAGE} seconds") from None
    except subprocess.CalledProcessError as error:
        raise Unreadable(f"OCR failed (tesseract ended with status {error.returncode})") from None
    return done.stdout.decode("utf-8", "replace")
