import base64
import struct
from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from crawler.formats import read
from tests.crawler.formats.compound import SECTOR, compound_file
from tests.support.files import pdf

BODY = "We sign on Friday in Zürich, unless the bank says no."


def mail(body=BODY, **options):
    message = EmailMessage()
    message["From"] = "Zoë <finance@acme.test>"
    message["Subject"] = "Übernahme"
    message["Date"] = "Tue, 03 Mar 2026 10:00:00 +0100"
    message["Received"] = "from relay.test"
    message.set_content(body, **options)
    return message


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-1", "utf-16"])
@pytest.mark.parametrize("cte", ["base64", "quoted-printable"])
def test_headers_and_body_are_decoded(charset, cte):
    message = mail("")
    message.set_content(BODY.encode(charset), "text", "plain", cte=cte, params={"charset": charset})
    extracted = read(message.as_bytes())
    assert BODY in extracted.text
    assert "From: Zoë <finance@acme.test>" in extracted.text
    assert "relay.test" not in extracted.text
    assert (extracted.title, extracted.created) == ("Übernahme", datetime(2026, 3, 3, 9, tzinfo=UTC))


def test_attachments_and_forwarded_mail_are_read_and_a_bad_one_is_named():
    message = mail()
    message.add_attachment(pdf("Cover", "The price"), "application", "octet-stream", filename="Verträge.pdf")
    message.add_attachment(b"%PDF-1.4 cut", "application", "pdf", filename="broken.pdf")
    message.add_attachment(mail("An earlier word"))
    extracted = read(message.as_bytes())
    assert extracted.where(extracted.text.index("The price")) == "Verträge.pdf › page 2"
    assert "An earlier word" in extracted.text
    assert extracted.skipped == ("broken.pdf: a damaged PDF",)


@pytest.mark.parametrize("html", [f"<p>{BODY}</p>", "<p>Nothing to see.</p>"])
def test_a_body_in_two_versions_counts_once_and_neither_hides_the_other(html):
    message = mail()
    message.add_alternative(html, subtype="html")
    assert read(message.as_bytes()).text.count(BODY) == 1


def test_a_mailbox_numbers_its_messages():
    start = b"From finance@acme.test Tue Mar  3 10:00:00 2026\n"
    extracted = read(start + mail("First").as_bytes() + b"\n" + start + mail("Second").as_bytes())
    assert extracted.where(extracted.text.index("Second")) == "message 2"


def test_an_encrypted_body_is_reported():
    message = mail()
    message.replace_header("Content-Type", "application/pkcs7-mime")
    assert "encrypted" in read(message.as_bytes()).skipped[0]


def test_an_outlook_message_gives_its_subject_and_body():
    strings = {0x0037: "Übernahme", 0x1000: BODY}
    streams = {
        f"__substg1.0_{key:04X}001F": text.ljust(SECTOR // 2).encode("utf-16-le") for key, text in strings.items()
    }
    index = bytes(32) + b"".join(struct.pack("<HHIQ", 0x1F, key, 6, SECTOR) for key in strings)
    extracted = read(compound_file({"__properties_version1.0": index, **streams}))
    assert (extracted.format, extracted.title) == ("msg", "Übernahme")
    assert BODY in extracted.text


def test_text_outside_the_parts_is_read_but_not_the_stock_notice():
    mail = "MIME-Version: 1.0\nContent-Type: multipart/mixed; boundary=b\n\nThis is MIME.\n--b\n\nHi\n--b--\n"
    assert read((mail + "café " * 40).encode()).text.split() == ["Hi", *["café"] * 40]


def test_a_forwarded_message_is_read_even_if_it_was_encoded():
    head = b"MIME-Version: 1.0\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert read(head + base64.encodebytes(b"MIME-Version: 1.0\nSubject: Offer\n\nThe price")).text.endswith("The price")


def test_a_note_about_a_header_is_no_mail():
    note = "Content-Type: text/html is all that the secret endpoint sends\n\nMore"
    assert read(note.encode()).text == note
