"""Files made to exhaust or confuse a reader."""

import contextlib
import gzip
import random
import struct
import subprocess
import sys
import traceback
import zlib
from pathlib import Path

import pytest

from crawler.formats import Unreadable, limits, read, read_table
from crawler.formats.limits import MIB
from tests.support.files import docx, needs_ocr, pdf, picture, saved, zip_of

UNDER_A_MEMORY_CAP = """
import resource, sys
from crawler.formats import Unreadable, read
data = sys.stdin.buffer.read()
resource.setrlimit(resource.RLIMIT_AS, (512 << 20, 512 << 20))
try:
    reading = read(data)
    print("read", len(reading.text), *reading.skipped[-1:])
except Unreadable as error:
    print(error)
"""
SEEDS = [
    *(path.read_bytes() for path in sorted((Path(__file__).parent / "samples").glob("[mp]*")) if path.suffix != ".xz"),
    pdf("A page", "Another"),
    zip_of({"a.txt": "Some text", "b.docx": docx("More")}),
    gzip.compress(b"Some text " * 50, mtime=0),
    b'<html><table><tr><td>a<td><a href="/x">b</a></table><script type="text/json">{"a":["<b>c</b>",1]}</script>',
    '<?xml version="1.0" encoding="cp1251"?><r a="1"><b><![CDATA[<p>да</p>]]></b><!-- c --></r>'.encode("cp1251"),
    b'{"a": [1, {"b": "\\ud83d\\ude00 \\n"}]}\n{"a": null}',
    rb"{\rtf1\ansi{\header a}\u-10179?\u-8704?\'e9 b\cell\row}",
    b"MIME-Version: 1.0\nSubject: =?utf-8?b?w6k=?=\nContent-Type: multipart/alternative; boundary=b\n\n"
    b"--b\n\nhi\n--b--",
    "term;weight\r\nZoë;0,5\r\n".encode("utf-16"),
]


def gzip_bomb(mebibytes):
    return gzip.compress(b" " * MIB) * mebibytes


def claiming(archive, size):
    """The archive, with its last member's unpacked size rewritten."""
    archive = bytearray(archive)
    struct.pack_into("<I", archive, archive.rindex(b"PK\x01\x02") + 24, size)
    return bytes(archive)


def nested(depth):
    return b"the secret" if depth == 0 else zip_of({"inner": nested(depth - 1)})


def vast_png(side):
    chunks = (b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0), b"IDAT", b"IEND")
    body = b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + body


def entity_bomb():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    return f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e0 "ha">{entities}]><r>&e10;</r>'.encode()


def repeated_cells():
    cell = '<t:table-cell t:number-columns-repeated="999999999"><p>x</p></t:table-cell>'
    row = f'<t:table-row t:number-rows-repeated="999999999">{cell}</t:table-row>'
    content = f'<r xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0">{row}</r>'
    return zip_of({"content.xml": content, "META-INF/manifest.xml": ""})


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize(
    ("build", "outcome"),
    [
        pytest.param(lambda: bytes(limits.MAX_BYTES + 1), "larger than 100 MiB", id="size"),
        pytest.param(lambda: gzip_bomb(4_000), "unpacks to a file larger than 100 MiB", id="gzip bomb"),
        pytest.param(
            lambda: zip_of({str(number): gzip_bomb(200) for number in range(20)}),
            "unpacks to more than 300 MiB",
            id="many bombs share one budget",
        ),
        pytest.param(lambda: claiming(zip_of({"a": "x"}), 2**31), "larger than 100 MiB", id="huge member"),
        pytest.param(lambda: claiming(zip_of({"a": " " * 20 * MIB}), 9), "damaged", id="member understates its size"),
        pytest.param(lambda: claiming(docx("x"), 2**31), "unpacks to more than 300 MiB", id="Word bomb"),
        pytest.param(lambda: zip_of(dict.fromkeys(map(str, range(20_001)), "")), "20,000 files", id="members"),
        pytest.param(lambda: nested(limits.MAX_DEPTH), "read 10\n", id="deepest allowed"),
        pytest.param(lambda: nested(limits.MAX_DEPTH + 1), "nested more than 6 levels", id="too deep"),
        pytest.param(lambda: b"<html>" + b"<p>" * 3_000_000, "2,000,000 tags", id="tags"),
        pytest.param(lambda: b"<html>" + b"x" * 33 * MIB, "32 MiB of HTML", id="HTML"),
        pytest.param(lambda: b"<html><table><td>" + b"x" * MIB + b"<tr><td>a<td>b" * 9_999, "read 1", id="table"),
        pytest.param(lambda: rb"{\rtf1{\fonttbl" + rb"\f1\fcharset0 " * 9_999 + b"}leak}", "read 4\n", id="fonts"),
        pytest.param(entity_bomb, "read ", id="entities"),
        pytest.param(repeated_cells, "read 19\n", id="repeated cells"),
        pytest.param(lambda: vast_png(10_000), "80 megapixels", id="pixels", marks=needs_ocr),
        pytest.param(lambda: vast_png(99_000), "80 megapixels", id="many more pixels", marks=needs_ocr),
    ],
)
def test_limits_hold_in_half_a_gibibyte(build, outcome):
    done = subprocess.run([sys.executable, "-c", UNDER_A_MEMORY_CAP], input=build(), capture_output=True, check=True)
    assert outcome in done.stdout.decode()


@needs_ocr
def test_images_past_the_ocr_limit_are_named():
    icon = saved(picture("").resize((8, 8)), "PNG")
    extracted = read(zip_of({"a.txt": "Kept"} | {f"{number}.png": icon for number in range(limits.MAX_OCR_IMAGES + 1)}))
    assert extracted.skipped == ("50.png: past the limit of 50 images or scanned pages in one file",)


def mutate(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 6)):
        at = chance.randrange(len(data))
        data[at : at + chance.choice([1, 1, 1, 4, 30])] = chance.randbytes(chance.choice([1, 1, 1, 4]))
    return bytes(data)


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_a_mutated_file_is_read_soundly_or_refused(seed):
    chance = random.Random(seed)
    for data in (mutate(SEEDS[seed], chance) for _ in range(40)):
        with contextlib.suppress(Unreadable):
            extracted = read(data, links=True, url="http://site.test/")
            "".join(
                [extracted.text, extracted.title, *extracted.skipped, *extracted.links]
            ).encode()  # no lone surrogates
            edges = [0, *(edge for span in extracted.spans for edge in (span.start, span.end)), len(extracted.text)]
            assert edges == sorted(edges)
        with contextlib.suppress(Unreadable):
            assert all(isinstance(cell, str) for row in read_table(data) for cell in row)


@pytest.mark.parametrize(("base", "count"), [(10, limits.MAX_LINKS), (2_000, 989)])
def test_a_page_of_endless_links_is_read_and_gives_only_so_many(base, count):
    links = "".join(f"<a href={number}></a>" for number in range(20_000))
    extracted = read(f"<html>leak{links}".encode(), url=f"http://site.test/{'a' * base}/", links=True)
    assert (extracted.text, len(extracted.links)) == ("leak", count)


def test_no_corner_of_xml_hides_text_and_no_geometry_splits_a_drawing():
    assert read(b'<?xml version="1.0"?><?note one?><a class="two">three</a>').text.split() == ["one", "two", "three"]
    lines = '<text x="1"><tspan x="1" y="2">one</tspan><tspan x="1" y="9">t<tspan>w</tspan>o</tspan></text>'
    assert read(f'<svg xmlns="http://www.w3.org/2000/svg">{lines}</svg>'.encode()).text.split() == ["one", "two"]


def test_a_parser_s_own_message_is_never_passed_on():
    content = (
        '<table-cell xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0" t:number-columns-repeated="secret"/>'
    )
    with pytest.raises(Unreadable, match="damaged or malformed") as refusal:
        read(zip_of({"content.xml": content, "META-INF/manifest.xml": ""}))
    assert "secret" not in "".join(traceback.format_exception(refusal.value.with_traceback(None)))


def test_plain_text_loads_no_parser():
    script = "import sys, crawler.formats; crawler.formats.read(b'text'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"turbohtml", "lxml", "bs4", "chardet", "pypdfium2", "office_oxide", "PIL"} & set(loaded)
