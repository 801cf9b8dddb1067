"""Text in pictures, read by the tesseract program through pipes, so that nothing touches the disk."""

import io
import os
import shutil
import subprocess
import time
from collections import defaultdict
from functools import cache
from importlib.util import find_spec
from statistics import fmean
from typing import TYPE_CHECKING

from crawler.formats.extracted import ExtractedText, Unreadable
from crawler.formats.rawfile import RawFile

if TYPE_CHECKING:
    from PIL.Image import Image

_SECONDS_AN_IMAGE = 45
_FIND_ORIENTATION, _UPRIGHT = "1", "3"  # page segmentation modes
# Text in a script that no installed language has comes out as nonsense, of which tesseract is unsure.
_SURE = 70  # per cent, on average over the letters
_HALF_SURE = 50  # as of a blurred photograph, in which half of the words are still right
_VERY_SURE = 85
_FEW_LETTERS = 60  # as are seen in the specks of any photograph
_ILLEGIBLE = "OCR could not make out the text (is it sharp, and is its language's tesseract package installed?)"

_Word = tuple[str, float]  # with tesseract's confidence in it
_Paragraph = list[list[_Word]]


def is_installed() -> bool:
    return bool(shutil.which("tesseract") and find_spec("PIL"))


def require(what: str, file: RawFile) -> None:
    """Counts one picture against the budget. Raises Unreadable if that is spent, or OCR is not installed."""
    if not is_installed():
        raise Unreadable(f"{what} needs OCR, which is not installed (the ocr extra and the tesseract program)")
    file.budget.spend_ocr_image()


def recognise(picture: "Image", file: RawFile) -> ExtractedText:
    """The picture's text. If much is illegible that is noted, and if most is, only the legible lines are kept."""
    # Always a bitmap of our own making: tesseract takes input that is no image for a list of files to open.
    bitmap = io.BytesIO()
    picture.convert("L").save(bitmap, "PPM")
    confidence, paragraphs = _attempt(bitmap.getvalue(), _FIND_ORIENTATION, file)
    if confidence < _HALF_SURE and file.budget.ocr_seconds > 0:  # light letters are often taken to be upside down
        upright = _attempt(bitmap.getvalue(), _UPRIGHT, file)
        if upright[0] > _SURE:  # and not merely for want of letters
            confidence, paragraphs = upright
    if confidence < _HALF_SURE:
        legible = [line for lines in paragraphs for line in lines if len(line) > 2 and _confidence(line) >= _VERY_SURE]
        if not legible:
            raise Unreadable(_ILLEGIBLE)
        paragraphs = [legible]
    skipped = (f"part of a picture: {_ILLEGIBLE}",) if confidence < _SURE else ()
    return ExtractedText("\n\n".join(map(_joined, paragraphs)), "image", skipped=skipped)


def _attempt(bitmap: bytes, mode: str, file: RawFile) -> tuple[float, list[_Paragraph]]:
    """What tesseract reads, after how sure it is of that."""
    begun = time.monotonic()
    try:
        table = _tesseract("stdin", "stdout", "-l", _languages(), "--psm", mode, "tsv", stdin=bitmap)
    finally:
        file.budget.ocr_seconds -= time.monotonic() - begun
    paragraphs = _paragraphs(table)
    words = [word for lines in paragraphs for line in lines for word in line]
    return _confidence(words) if sum(len(text) for text, _ in words) >= _FEW_LETTERS else _SURE, paragraphs


def _paragraphs(table: str) -> list[_Paragraph]:
    """The lines of each paragraph, from tesseract's table of words."""
    paragraphs: dict[tuple[str, str], dict[str, list[_Word]]] = defaultdict(lambda: defaultdict(list))
    for row in table.split("\n")[1:-1]:
        _, _, block, paragraph, line, *_, confidence, word = row.split("\t")
        if word.strip():
            paragraphs[block, paragraph][line].append((word.strip(), float(confidence)))
    return [list(lines.values()) for lines in paragraphs.values()]


def _confidence(words: list[_Word]) -> float:
    return fmean([confidence for _, confidence in words], [len(text) for text, _ in words])


def _joined(lines: _Paragraph) -> str:
    return "\n".join(" ".join(text for text, _ in line) for line in lines)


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
