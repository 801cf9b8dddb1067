"""PDFs whose text layer is useless, wrong or only part of what the page shows."""

import io
import textwrap

import pypdfium2 as pdfium
import pytest

from crawler.formats import Unreadable, read
from tests.support.files import needs_ocr, pdf, picture

WORDS = "The board will close the northern plant before the end of the year and sell its kilns to a rival"
FOOTER = "Scanned at the front office, and filed under the reference that is printed on the cover. " * 4


def one_page(content, to_unicode=None):
    """A small page that draws this content in Courier. `to_unicode` is {a letter drawn: what the font says it is}."""
    pairs = [f"<{ord(drawn):02x}> <{said.encode('utf-16-be').hex()}>" for drawn, said in (to_unicode or {}).items()]
    cmap = f"1 begincodespacerange <00> <ff> endcodespacerange {len(pairs)} beginbfchar {' '.join(pairs)} endbfchar"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 500 120]/Resources<</Font<</F 4 0 R>>>>/Contents 5 0 R>>",
        f"<</Type/Font/Subtype/Type1/BaseFont/Courier{'/ToUnicode 6 0 R' if pairs else ''}>>",
        *(f"<</Length {len(s)}>>\nstream\n{s}\nendstream" for s in (f"BT /F 11 Tf 16 TL 20 90 Td {content} ET", cmap)),
    ]
    body = "".join(f"{number} 0 obj\n{source}\nendobj\n" for number, source in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF\n".encode()


def lines(text):
    return " ".join(f"({line}) Tj T*" for line in textwrap.wrap(text, 40))


def with_picture(data, image, scale=0.6):
    document = pdfium.PdfDocument(data)
    page, placed = document[0], pdfium.PdfImage.new(document)
    placed.set_bitmap(pdfium.PdfBitmap.from_pil(image))
    placed.set_matrix(pdfium.PdfMatrix().scale(image.width * scale, image.height * scale).translate(40, 300))
    page.insert_obj(placed)
    page.gen_content()
    document.save(file := io.BytesIO())
    return file.getvalue()


def words_of(data):
    return " ".join(read(data).text.split())


UNMAPPED = one_page(lines(WORDS), {letter: chr(0xE000 + ord(letter)) for letter in set(WORDS) - {" "}})


@pytest.mark.parametrize(
    "content",
    [
        f"4 Tc {lines(WORDS)}",
        " ".join(f"[{' -350 '.join(f'({letter})' for letter in line)}] TJ T*" for line in textwrap.wrap(WORDS, 40)),
        " ".join(f"({' '.join(line)}) Tj T*" for line in textwrap.wrap(WORDS, 35)),
    ],
    ids=["tracked", "placed one by one", "typed with spaces"],
)
def test_letters_that_are_spaced_out_are_joined(content):
    assert words_of(one_page(content)) == WORDS


@pytest.mark.parametrize("text", ["המפעל ייסגר בשנת 2031 לפני החורף", "سيغلق المصنع في عام 2031 قبل الشتاء"])
@pytest.mark.parametrize("order", ["from the left", "from the right"])
def test_right_to_left_text_comes_in_reading_order(text, order):
    codes = dict(zip(sorted(set(filter(str.isalpha, text))), "abcdefghijklmnopqrstuvwxyz", strict=False))
    visual = list(enumerate(text[::-1].replace("1302", "2031").translate(str.maketrans(codes))))
    drawn = visual if order == "from the left" else visual[::-1]
    content = " ".join(f"1 0 0 1 {20 + 6.6 * place:.1f} 90 Tm ({code}) Tj" for place, code in drawn)
    assert words_of(one_page(content, {code: letter for letter, code in codes.items()})) == text


@needs_ocr
def test_a_font_that_misnames_its_letters_is_read_by_ocr():
    assert words_of(UNMAPPED) == WORDS


def test_without_ocr_such_a_font_gives_no_garbage(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(Unreadable, match="font without a Unicode map needs OCR"):
        read(UNMAPPED)


@needs_ocr
def test_a_picture_beside_text_is_read_and_the_text_only_once():
    text = words_of(with_picture(pdf(FOOTER), picture(WORDS, "#222", "#ddd")))
    assert WORDS in text
    assert text.count("front office") == 4


@needs_ocr
def test_without_ocr_a_picture_of_text_is_named_and_a_plain_one_is_not(monkeypatch):
    monkeypatch.setenv("PATH", "")
    (unread,) = read(with_picture(pdf(FOOTER), picture(WORDS))).skipped
    assert unread.startswith("page 1: a picture of text needs OCR")
    assert not read(with_picture(pdf(FOOTER), picture("", "navy").resize((800, 400)))).skipped


@needs_ocr
def test_a_small_picture_is_read_if_it_shows_a_paragraph(monkeypatch):
    thumbnail = with_picture(pdf(FOOTER), picture(f"{WORDS}. " * 2, (0, 0, 0, 0), mode="RGBA"), scale=0.1)
    assert WORDS in words_of(thumbnail)
    monkeypatch.setenv("PATH", "")
    assert read(thumbnail).skipped[0].startswith("page 1: a picture of text needs OCR")
    assert not read(with_picture(pdf(FOOTER), picture("Brindlow Ceramics, makers of fine tiles"), scale=0.1)).skipped


def test_a_right_to_left_line_on_an_english_page_keeps_its_order():
    codes = {"1": "א", "2": "ב", "3": "ג"}
    text = words_of(one_page(f"{lines(WORDS)} (.333 IBM 21) Tj", codes))
    assert text == f"{WORDS} אב IBM גגג."
