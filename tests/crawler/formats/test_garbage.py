import base64
import random
from pathlib import Path

import pytest

from crawler.formats.garbage import is_garbage

MEMO = (
    "The board has agreed to close the glazing plant before the autumn firing season. Kiln capacity will shift to the "
    "leased works by the harbour, and the freehold is to be sold to a builder. Staff should hear nothing of this until "
    "the buyer has signed, because the union would surely call a strike during the busiest weeks of the year. Finance "
    "expects savings of nearly two million, though the pension fund must first receive what it is owed."
)
IN_ORDER_OF_USE = {letter: chr(33 + number) for number, letter in enumerate(dict.fromkeys(MEMO.replace(" ", "")))}
RANDOM = random.Random(1)


@pytest.mark.parametrize(
    "glyph",
    [
        lambda letter: chr(ord(letter) - 29),
        lambda letter: chr(0xF000 + ord(letter)),
        lambda letter: f"(cid:{ord(letter)})",
        lambda letter: "\ufffd",
        lambda letter: "?",
        lambda letter: chr(0x100 + ord(letter) * 3 % 120),
        IN_ORDER_OF_USE.get,
    ],
    ids=["glyph numbers", "private use", "cid", "replaced", "question marks", "accents", "order of use"],
)
def test_what_broken_fonts_and_converters_give_is_garbage(glyph):
    assert is_garbage(" ".join("".join(map(glyph, word)) for word in MEMO.split()))


@pytest.mark.parametrize(
    "text",
    [
        MEMO,
        MEMO.upper(),
        MEMO.replace(". ", ". \uf0b7 "),
        "Zarząd postanowił zamknąć hutę szkła przed zimą, a wszystkie maszyny przewieźć w głąb kraju. " * 5,
        "董事会决定五月关闭陶瓷厂，并把四十名工人调往另一座城市。" * 5,
        Path(__file__).read_text(),
        "\n".join(f"{number}\tXK-{RANDOM.getrandbits(32):X}\t${RANDOM.random():.2f}" for number in range(200)),
        base64.encodebytes(RANDOM.randbytes(2000)).decode(),
    ],
    ids=["prose", "capitals", "bullets", "Polish", "Chinese", "code", "table", "key"],
)
def test_text_of_any_kind_is_not(text):
    assert not is_garbage(text)
