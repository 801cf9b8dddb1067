import io
import pickle
from datetime import UTC, datetime
from pathlib import Path

import pypdfium2
import pytest

from crawler.formats import Unreadable, read
from tests.crawler.formats.compound import compound_file
from tests.support.files import docx, pdf, xlsx, zip_of

SAMPLES = Path(__file__).parent / "samples"


def place(extracted, words):
    return extracted.where(extracted.text.index(words))


@pytest.mark.parametrize("name", ["memo.docx", "memo.doc", "memo.odt", "memo.rtf.xz"])
def test_a_memo_gives_its_body_table_header_and_comment(name):
    extracted = read((SAMPLES / name).read_bytes())
    assert extracted.format == name.split(".")[1]
    assert "The board will buy Müller & Söhne before the spring." in extracted.text
    assert "Слияние состоится весной. 合併は春です。" in extracted.text
    assert "Site\tStaff\nLeeds\t120\n" in extracted.text
    assert "Strictly confidential" in extracted.text
    assert "Check the price with counsel" in extracted.text


@pytest.mark.parametrize("name", ["memo.docx", "memo.doc", "memo.odt"])
def test_a_memo_gives_its_title_and_date(name):
    extracted = read((SAMPLES / name).read_bytes())
    assert (extracted.title, extracted.created) == ("Board memo", datetime(2013, 12, 23, 23, 15, tzinfo=UTC))


@pytest.mark.parametrize("name", ["plan.xlsx", "plan.xls", "plan.ods"])
def test_a_workbook_gives_rows_comments_and_hidden_sheets(name):
    extracted = read((SAMPLES / name).read_bytes())
    assert extracted.format == name.split(".")[1]
    assert place(extracted, "Site\tStaff\nLeeds\t120\nZürich\t0.5\n") == "sheet Costs"
    assert place(extracted, "Closing in March") == "sheet Costs"
    assert place(extracted, "Our ceiling is nine million") == "sheet Bids"


@pytest.mark.parametrize("name", ["deck.pptx", "deck.ppt.xz", "deck.odp"])
def test_a_deck_gives_hidden_slides_and_notes_and_counts_empty_slides(name):
    extracted = read((SAMPLES / name).read_bytes())
    assert extracted.format == name.split(".")[1]
    assert place(extracted, "Opening remarks") == "slide 1"
    assert place(extracted, "Close the Leeds site") == place(extracted, "Do not mention the union") == "slide 3"


def test_word_gives_hidden_text_tracked_deletions_and_embedded_workbooks():
    body = (
        "<w:p><w:del><w:r><w:delText>first offer</w:delText></w:r></w:del></w:p>"
        "<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:t>real ceiling</w:t></w:r></w:p>"
    )
    extracted = read(docx("Shown", body=body, members={"word/embeddings/a.xlsx": xlsx({"Bids": [["nine million"]]})}))
    assert place(extracted, "first offer") == place(extracted, "real ceiling") == "hidden or deleted text"
    assert place(extracted, "nine million") == "word/embeddings/a.xlsx › sheet Bids"


def test_what_the_office_library_leaves_out_is_reported():
    tables = "<w:tbl><w:tr><w:tc>" * 2_000 + "</w:tc></w:tr></w:tbl>" * 2_000
    extracted = read(docx("Shown", body=tables))
    assert (extracted.text, extracted.skipped) == ("Shown", ("part of the file: damaged or over a limit",))


def test_rtf_keeps_the_text_between_links_and_honours_its_code_page():
    link = rb'{\field{\*\fldinst{HYPERLINK "http://a.test"}}{\fldrslt{ here}}}'
    source = rb"{\rtf1\ansi\ansicpg1251 " + link + " между ".encode("cp1251") + link + rb"{\footnote a note}}"
    assert read(source).text.split() == ["here", "между", "here", "a", "note"]


def test_each_rtf_font_has_its_own_character_set():
    fonts = rb"{\fonttbl{\f0 Arial;}{\f1\fbidi \fswiss\fcharset204\fprq2 Arial;}}"
    assert read(rb"{\rtf1\ansi" + fonts + rb"\f0 caf\'e9 \f1\'e4\'e0}").text == "café да"


def test_a_pdf_says_which_page():
    extracted = read(pdf("First page", "", "Café on the third"), name="wrong.txt", content_type="image/png")
    assert extracted.text == "First page\n\nCafé on the third"
    assert [extracted.where(offset) for offset in (0, 10, 12, 999)] == ["page 1", None, "page 3", None]
    assert pickle.loads(pickle.dumps(extracted)) == extracted


def test_a_pdf_gives_comments_form_values_and_links():
    annotations = (
        "/Annots[<</Subtype/Text/Rect[0 0 9 9]/Contents(a comment)>>"
        "<</Subtype/Widget/FT/Tx/Rect[0 0 9 9]/T(name)/V(a value)>>"
        "<</Subtype/Link/Rect[0 0 9 9]/A<</S/URI/URI(http://a.test/next)>>>>]"
    )
    extracted = read(pdf("Body", page_entries=annotations), links=True)
    assert extracted.text == "Body\na comment\na value"
    assert extracted.links == ("http://a.test/next",)


def test_a_pdf_is_found_after_a_preamble_and_gives_its_attachments():
    document, saved = pypdfium2.PdfDocument(pdf("Cover")), io.BytesIO()
    document.new_attachment("memo.docx").set_data(docx("Inside"))
    document.save(saved)
    document.close()
    assert place(read(b"Warning: a server's notice\n" + saved.getvalue()), "Inside") == "memo.docx"


def test_an_epub_is_read_in_the_order_of_its_spine():
    manifest = '<item id="1" href="z%20one.xhtml"/><item id="2" href="a.xhtml"/>'
    spine = '<itemref idref="1"/><itemref idref="2"/>'
    book = {
        "mimetype": "application/epub+zip",
        "META-INF/container.xml": "<container/>",
        "b/unlisted.xhtml": "<html><p>Third</p></html>",
        "b/a.xhtml": "<html><p>Second</p></html>",
        "b/z one.xhtml": "<html><p>First</p></html>",
        "b/book.opf": f"<package><title>Tale</title><manifest>{manifest}</manifest><spine>{spine}</spine></package>",
    }
    extracted = read(zip_of(book))
    assert (extracted.text.split(), extracted.title, extracted.format) == (["First", "Second", "Third"], "Tale", "epub")


@pytest.mark.parametrize(
    "data",
    [
        (SAMPLES / "locked.pdf").read_bytes(),
        compound_file({"EncryptionInfo": b"", "EncryptedPackage": b""}),
        zip_of({"content.xml": b"\x01\x02", "META-INF/manifest.xml": "<manifest:encryption-data/>"}),
    ],
    ids=["pdf", "office", "opendocument"],
)
def test_a_locked_file_is_refused_as_locked(data):
    with pytest.raises(Unreadable, match="locked with a password"):
        read(data)


@pytest.mark.parametrize("name", ["memo.docx", "memo.doc", "plan.ods", "locked.pdf"])
def test_a_cut_off_file_is_refused_as_damaged(name):
    with pytest.raises(Unreadable, match="damaged"):
        read((SAMPLES / name).read_bytes()[:2_000])
