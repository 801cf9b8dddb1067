"""Bodies, objects and pictures inside office files."""

import quopri
import struct
from pathlib import Path

import pytest

from crawler.formats import read
from tests.crawler.formats.compound import compound_file
from tests.support.files import docx, needs_ocr, pdf, picture, png, saved, xlsx, zip_of

WORDS = "The board will close the northern plant before the end of the year"
COVER = "This covering note is typed, and it says nothing much at all. " * 5
MHT = b"MIME-Version: 1.0\nContent-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n"
CHUNK = "http://schemas.openxmlformats.org/officeDocument/2006/relationships/aFChunk"


def with_chunk(name, content):
    relations = f'<Relationship Id="c" Type="{CHUNK}" Target="/word/{name}"/>'
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    members = {"word/_rels/document.xml.rels": f'<Relationships xmlns="{namespace}">{relations}</Relationships>'}
    return docx(COVER, body='<w:altChunk r:id="c"/>', members=members | {f"word/{name}": content})


def dragged_in(name, content):
    """The package in which Windows keeps a file that was dragged into a document."""
    return b"\x02\0%s\0C:\\%s\0\0\0\x03\0\x02\0\0\0t\0" % (name, name) + struct.pack("<I", len(content)) + content


def rtf_with_object(native):
    ole1 = struct.pack("<III8sIII", 0x501, 2, 8, b"Package", 0, 0, len(native)) + native
    return rf"{{\rtf1 {COVER}{{\object\objemb{{\*\objdata {ole1.hex()}}}}}}}".encode()


def odt(members):
    text = f'<document xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><p>{COVER}</p></document>'
    return zip_of({"content.xml": text, "META-INF/manifest.xml": "<manifest/>", **members})


def emf(text):
    """A metafile that draws the text letter by letter."""
    letters = (
        struct.pack("<II28xiiII20xIHxxI", 84, 84, 7 * place, 10, 1, 76, 80, ord(letter), 7)
        for place, letter in enumerate(text)
    )
    return struct.pack("<II32x4s44x", 1, 88, b" EMF") + b"".join(letters)


def with_object(streams):
    return docx(COVER, members={"word/embeddings/oleObject1.bin": compound_file(streams)})


BODIES = {
    "MHT chunk": lambda: with_chunk("a.mht", MHT + quopri.encodestring(f"<html><p>{WORDS}</p></html>".encode())),
    "HTML chunk": lambda: with_chunk("a.html", f"<html><p>{WORDS}"),
    "RTF chunk": lambda: with_chunk("a.rtf", rf"{{\rtf1 {WORDS}}}"),
    "text chunk": lambda: with_chunk("a.txt", WORDS),
    "Word chunk": lambda: with_chunk("a.docx", docx(WORDS)),
    "workbook": lambda: docx(COVER, members={"word/embeddings/a.xlsx": xlsx({"Plan": [[WORDS]]})}),
    "wrapped Word file": lambda: with_object({"Package": docx(WORDS)}),
    "wrapped PDF": lambda: with_object({"CONTENTS": pdf(WORDS)}),
    "dragged file": lambda: with_object({"\x01Ole10Native": bytes(4) + dragged_in(b"a.txt", WORDS.encode())}),
    "object in RTF": lambda: rtf_with_object(dragged_in(b"a.docx", docx(WORDS))),
    "object in ODT": lambda: odt({"Object 1": compound_file({"Package": docx(WORDS)})}),
    "metafile": lambda: docx(COVER, members={"word/media/image1.emf": emf(WORDS)}),
}
PICTURES = {
    "docx": lambda data: docx(COVER, members={"word/media/image1.png": data}),
    "odt": lambda data: odt({"Pictures/1.png": data}),
    "rtf": lambda data: rf"{{\rtf1 {COVER}{{\pict\pngblip\picw820 {data.hex()}}}}}".encode(),
}


@pytest.mark.parametrize("kind", BODIES)
def test_an_embedded_body_is_read_once(kind):
    extracted = read(BODIES[kind]())
    assert extracted.text.count(WORDS) == 1
    assert not extracted.skipped


@pytest.mark.parametrize("name", ["objects.doc.xz", "objects.xls.xz", "objects.ppt.xz"])
def test_old_formats_give_their_objects_and_name_their_pictures_without_ocr(name, monkeypatch):
    monkeypatch.setenv("PATH", "")
    extracted = read((Path(__file__).parent / "samples" / name).read_bytes())
    assert extracted.text.count("Embedded") == 1
    assert ("Boxed words here" in extracted.text) == ("xls" in name)
    assert any("needs OCR" in unread for unread in extracted.skipped)


def test_an_object_that_cannot_be_read_is_named():
    (unread,) = read(with_object({"VisioDocument": b"drawing"})).skipped
    assert unread.startswith("word/embeddings/oleObject1.bin: ")


@needs_ocr
def test_a_picture_beside_text_is_read():
    assert WORDS in read(PICTURES["rtf"](png(WORDS))).text


@needs_ocr
@pytest.mark.parametrize("format", PICTURES)
def test_without_ocr_a_picture_of_text_is_named_and_a_logo_or_a_photograph_is_not(format, monkeypatch):
    from PIL import Image, ImageFilter

    photograph = Image.effect_mandelbrot((640, 480), (-2, -1.5, 1, 1.5), 30).filter(ImageFilter.GaussianBlur(2))
    monkeypatch.setenv("PATH", "")
    (unread,) = read(PICTURES[format](png(WORDS))).skipped
    assert "needs OCR" in unread
    for image in (photograph, picture("Quillmere").crop((0, 0, 200, 70))):
        assert not read(PICTURES[format](saved(image, "PNG"))).skipped
