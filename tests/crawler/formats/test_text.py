import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.formats import Unreadable, read

WESTERN = "The board’s “plan” for Müller & Söhne costs £5m – or €6m, says José.\r\n"
RUSSIAN = "Совет директоров решил продать завод весной, но об этом пока никто не должен знать.\n"
JAPANESE = "取締役会は来年の春に工場を売却することを決めましたが、まだ公表されていません。\n"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "  Leading space,\r\nold line ends\rand a last one \n\n",
        "ACME <ACM> SAYS PROFIT ROSE\n  Acme Corp <ACM> said &lt;so>.",
        "<ACM> SAYS PROFIT ROSE",
        "<A> shares rose, if a < b",
        "name,city\nAda,Leeds\n",
        "To: Board\nFrom: Finance\nSubject: Budget\n\nIt is spent.",
        "Received: from the supplier, three boxes",
        "[1] See C:\\new\\table",
        '\n"Quoted," she said of C:\\new.',
        '["Not JSON," he said]',
        "BMW said so. PK Ltd and %PDF-1.4 did not.",
        "GIF89a is an old format",
        "\x1b[31mred\x1b[0m text in a log\x03",
        "\0 \x0e\x17 noise \x14\x06\x19 that is valid UTF-8",
        "def f():\n    return '<p>x</p>'\n",
    ],
)
def test_plain_text_comes_back_exactly(text):
    extracted = read(text.encode())
    assert (extracted.text, extracted.format) == (text, "text")


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"])))
def test_any_prose_comes_back_exactly(text):
    assert read(f"Note {text}".encode()).text == f"Note {text}"


@pytest.mark.parametrize(
    ("data", "hints", "format"),
    [
        (b"<p>a &amp; b</p>", {}, "html"),
        (b"a &amp; <b>b", {"name": "PAGE.HTM"}, "html"),
        (b"a &amp; <b>b", {"content_type": "text/html; charset=utf-8"}, "html"),
        (b"\n<!-- saved --><!DOCTYPE HTML><p>a &amp; b", {"name": "report.pdf"}, "html"),
        (b'<?xml version="1.0"?>\n<html xmlns="x"><p>a &amp; b</p></html>', {}, "html"),
        (b"a & b", {"name": "page.html"}, "text"),
        (b"<note>a &amp; b</note>", {}, "xml"),
        (b'["a \\u0026 b"]', {"content_type": "text/html"}, "json"),
    ],
)
def test_content_decides_the_format_and_names_only_break_ties(data, hints, format):
    extracted = read(data, **hints)
    assert (extracted.text, extracted.format) == ("a & b", format)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        *((RUSSIAN, name) for name in ("cp1251", "koi8-r", "cp866", "utf-16-le")),
        *((JAPANESE, name) for name in ("cp932", "euc-jp", "iso2022-jp")),
        ("Zoë,1\n", "cp1252"),
        ("Begriff;Gewicht\nÜbernahme;0,5\nMüller GmbH;2\n", "mac-roman"),
        ("plain words " * 30_000 + RUSSIAN * 3, "cp1251"),
    ],
    ids=lambda value: value[:10],
)
def test_undeclared_encodings_are_detected(text, encoding):
    assert read(text.encode(encoding)).text == text


def test_a_declared_encoding_is_taken_as_browsers_take_it():
    assert read("<html><meta charset=iso-8859-1>it’s".encode("cp1252")).text == "it’s"
    assert read("да".encode("koi8-r"), content_type="text/plain; charset=KOI8-R").text == "да"


@pytest.mark.parametrize("label", ["utf-8", "utf-16", "hex", "nonsense"])
def test_a_false_declaration_is_overruled(label):
    assert read(f"<html><meta charset={label}>{RUSSIAN}".encode("cp1251")).text == RUSSIAN.strip()


def test_a_stale_declaration_does_not_spoil_utf8():
    assert read(f"<html><meta charset=koi8-r>{RUSSIAN}".encode()).text == RUSSIAN.strip()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_server_s_default_charset_does_not_spoil_unicode(encoding):
    assert read(JAPANESE.encode(encoding), content_type="text/plain; charset=iso-8859-1").text == JAPANESE


def test_one_damaged_byte_costs_one_character():
    assert read(WESTERN.encode() + b"\xff" + WESTERN.encode()).text == f"{WESTERN}\ufffd{WESTERN}"


@pytest.mark.parametrize(
    ("data", "reason"),
    [(random.Random(1).randbytes(2_000), "binary data"), (b"\0" * 2_000, "binary data"), (b"Rar!\x1a\x07", "RAR")],
    ids=["random", "zeros", "rar"],
)
def test_other_binary_files_are_refused(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read(data)


def test_urls_in_text_are_links():
    extracted = read(b"See https://a.test/x.pdf, or (http://b.test/y).", links=True)
    assert extracted.links == ("https://a.test/x.pdf", "http://b.test/y")


@pytest.mark.parametrize("dump", [json.dumps, lambda records: "\n".join(map(json.dumps, records))])
def test_json_records_read_like_rows(dump):
    records = [{"name": "Zoë", "owes": 1.5}, {"name": "Ada", "owes": 20}]
    assert read(dump(records).encode()).text == "name\towes\nZoë\t1.5\nAda\t20"


def test_json_that_is_cut_off_or_too_deep_is_still_unescaped():
    assert "one\ntwo é" in read(b'{"a": "one\\ntwo \\u00e9').text
    assert "one\ntwo" in read(b"[" * 100_000 + b'"one\\ntwo"').text


def test_half_a_surrogate_pair_never_gets_out():
    assert read(b'["\\ud83d\\ude00 \\ud83d"]').text == "😀 \ufffd"


def test_xml_records_read_like_rows():
    source = '<?xml version="1.0"?><list><r><a>Zoë</a><b>1</b></r>\n<r name="Ada" owes="2"/><r><a>Bo</a></r></list>'
    assert read(source.encode()).text == "Zoë\t1\nAda\t2\nBo"


@pytest.mark.parametrize("fault", ["", "&nbsp; & <unclosed>", "\x02", "</rss>"])
@pytest.mark.parametrize("body", ["<![CDATA[<p>the <b>sec</b>ret plan</p>]]>", "the &lt;b>sec&lt;/b>ret plan"])
def test_a_feed_s_html_is_undone_even_after_a_fault(fault, body):
    feed = f'<?xml version="1.0"?><rss><item><guid>1{fault}</guid><description>{body}</description></item></rss>'
    assert "the secret plan" in read(feed.encode()).text


def test_xml_entities_open_no_file(tmp_path):
    (private := tmp_path / "private.txt").write_text("the password")
    source = f'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY e SYSTEM "{private.as_uri()}">]><r>before &e; after</r>'
    text = read(source.encode()).text
    assert "after" in text
    assert "password" not in text
