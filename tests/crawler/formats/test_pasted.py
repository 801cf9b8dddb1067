import base64
import gzip
import json

import pytest

from crawler.formats import read
from tests.support.files import docx, pdf
from tests.support.scene import PRICE

SURROUNDINGS = ["{}", "Here it is:\n{}\nEnjoy it", "<html><pre>{}</pre><p>Posted today"]


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
@pytest.mark.parametrize("pack", [docx, pdf, lambda text: gzip.compress(text.encode(), mtime=0)])
def test_a_file_pasted_as_base64_is_read_wherever_its_last_line_ends(pack, encode):
    for padding in range(60):
        block = encode(pack(PRICE + " " + PRICE[::-1][:padding])).decode()
        for paste in [json.dumps({"file": block}), *(around.format(block) for around in SURROUNDINGS)]:
            extracted = read(paste.encode())
            assert extracted.where(extracted.text.index("Halden Freight")).startswith("Base64 file 1")
            assert not extracted.skipped


def test_the_text_around_a_damaged_file_is_kept_as_it_is():
    paste = f"{PRICE}\n{base64.encodebytes(docx(PRICE)[:300]).decode()}"
    extracted = read(paste.encode())
    assert (extracted.text, extracted.skipped) == (
        paste,
        ("Base64 file 1: a damaged or incomplete ZIP or Office file",),
    )
