import pytest

from crawler.formats import Unreadable, read
from tests.support.files import pdf

LEAK = "the secret plan"
FALSE_STARTS = [b"%PDF-1.4\n", b"PK\x03\x04", b"7z\xbc\xaf", b"{\\rtf1{\\*\\x ", b"MIME-Version: 1.0\nX-Note: "]


@pytest.mark.parametrize("served_as", ["text/html", "text/plain; charset=utf-8"])
@pytest.mark.parametrize("start", FALSE_STARTS)
def test_a_false_signature_hides_nothing_that_a_browser_shows(start, served_as):
    assert LEAK in read(start + f"<p>{LEAK}</p>".encode(), content_type=served_as).text


def test_a_damaged_file_that_is_served_as_text_does_not_pass_for_wholly_read():
    assert "damaged" in read(b"%PDF-1.4\nthe rest is lost", content_type="text/html").skipped[0]
    with pytest.raises(Unreadable, match="7z"):
        read(b"7z\xbc\xaf" + bytes(range(256)) * 9, content_type="text/html")


def test_a_mail_that_is_served_as_text_counts_once():
    mail = f"From: a@site.example\nContent-Type: text/plain; charset=utf-8\n\n{LEAK}\n"
    extracted = read(mail.encode(), content_type="text/plain")
    assert (extracted.format, extracted.text.count(LEAK)) == ("eml", 1)


@pytest.mark.parametrize(("before", "after"), [(b"\xef\xbb\xbf", b""), (b"Warning: ", b"<!-- cached -->" * 20)])
def test_a_pdf_is_read_amid_what_a_careless_server_adds(before, after):
    assert read(before + pdf(LEAK) + after).text == LEAK


def test_a_text_that_only_quotes_the_marks_of_a_pdf_is_text():
    assert LEAK in read(f"A PDF runs from %PDF-1.4 to %%EOF, and holds {LEAK}.".encode()).text


@pytest.mark.parametrize("tail", [bytes(5000), b"<!--" + bytes(range(256)) * 50])
def test_a_page_that_ends_in_binary_is_read(tail):
    assert LEAK in read(f"<html><p>{LEAK}</p>".encode() + tail).text


@pytest.mark.parametrize("source", [f"<style>{LEAK}</style>", f"<p title='{LEAK}'>", f"<p class='{LEAK}'>"])
def test_the_source_of_a_page_is_read_where_a_browser_shows_it(source):
    assert LEAK in read(f"<html>{source}".encode(), content_type="text/plain").text
    assert LEAK not in read(f"<html>{source}".encode(), content_type="text/html").text
