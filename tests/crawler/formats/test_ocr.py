import base64

import pytest

from crawler.formats import Unreadable, ocr, read
from crawler.formats.extracted import LiveOptions
from crawler.formats.live import read_live
from crawler.formats.rawfile import RawFile
from tests.support.files import docx, needs_ocr, pdf, picture, png, saved, zip_of

WORDS = "The board will close the northern plant before the end of the year"


@needs_ocr
@pytest.mark.parametrize(
    "build",
    [
        lambda: png(WORDS),
        lambda: saved(picture(WORDS, "#202124", "#e8eaed"), "JPEG"),
        lambda: saved(picture(WORDS, (0, 0, 0, 0), mode="RGBA"), "WEBP", lossless=True),
        lambda: saved(picture(f"{WORDS}. " * 5).rotate(90, expand=True), "PNG"),
        lambda: docx("See below", members={"word/media/image1.png": png(WORDS)}),
    ],
    ids=["screenshot", "dark", "transparent", "sideways", "pasted into Word"],
)
def test_pictures_of_text_are_read(build):
    assert WORDS in " ".join(read(build()).text.split())


@needs_ocr
@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_a_scan_says_which_page(format):
    scan = saved(picture("A cover sheet"), format, save_all=True, append_images=[picture(WORDS)], resolution=150)
    extracted = read(scan)
    assert extracted.where(extracted.text.index("northern plant")) == "page 2"


@needs_ocr
def test_a_damaged_image_is_refused():
    with pytest.raises(Unreadable, match="a damaged image"):
        read(png(WORDS)[:500])


@needs_ocr
def test_without_ocr_pictures_are_unreadable_and_text_is_not(monkeypatch):
    screenshot, scan = png(WORDS), saved(picture(WORDS), "PDF")
    monkeypatch.setenv("PATH", "")
    assert not ocr.is_installed()
    for data in (screenshot, scan):
        with pytest.raises(Unreadable, match="needs OCR, which is not installed"):
            read(data)
    extracted = read(zip_of({"a.png": screenshot, "b.pdf": pdf("Typed")}))
    assert extracted.text == "Typed"
    assert extracted.skipped[0].startswith("a.png: an image needs OCR")


def page_holding(image, tag='<img src="{}">'):
    return f"<html><body><p>See below</p>{tag.format('data:image/png;base64,' + base64.b64encode(image).decode())}"


@needs_ocr
def test_a_picture_inside_a_saved_page_is_read():
    extracted = read(page_holding(png(f"{WORDS}. " * 3)).encode())
    assert extracted.text.startswith("See below")
    assert extracted.where(extracted.text.index("northern plant")) == "picture 1"


@needs_ocr
@pytest.mark.parametrize("tag", ['<img src="{}">', "<IMG alt='A memo'\nSRC = '{}'/>", '<img data-src="{}" src="">'])
def test_without_ocr_a_picture_inside_a_page_is_named_once_and_a_logo_is_not(monkeypatch, tag):
    monkeypatch.setenv("PATH", "")
    page = page_holding(png(f"{WORDS}. " * 3), tag).encode()
    for extracted in (read(page), read_live(RawFile(page, url="http://a.test/"), LiveOptions())):
        [unread] = extracted.skipped
        assert unread.startswith("picture 1: an image needs OCR")
    assert not read(page_holding(png("Brindlow Ceramics, makers of fine tiles"), tag).encode()).skipped
