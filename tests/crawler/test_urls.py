from contextlib import suppress
from email.utils import formatdate
from time import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.replies import retry_after
from crawler.sharelinks import raw_url
from crawler.urls import BadUrlError, canonical, host


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("HTTP://Example.COM", "http://example.com/"),
        (" https://example.com.:443/A#part ", "https://example.com/A"),
        ("http://example.com:443/", "http://example.com:443/"),
        ("http://me:secret@example.com/", "http://example.com/"),
        ("http://example.com/?b=2&utm_source=x&a=1&fbclid=y", "http://example.com/?a=1&b=2"),
        ("http://example.com/?t=2&t=1&flag", "http://example.com/?flag&t=2&t=1"),
        ("http://example.com/a/./b/../c//d/..", "http://example.com/a/c//"),
        ("http://example.com/%7euser/a%2fb/café 1%", "http://example.com/~user/a%2Fb/caf%C3%A9%201%25"),
        ("http://Straße.example/", "http://xn--strae-oqa.example/"),
        ("http://i❤.example/", "http://xn--i-7iq.example/"),
        ("http:\\\\%65xample.com\\a\n\\b", "http://example.com/a/b"),
        ("http://0x7f.1/", "http://127.0.0.1/"),
        ("http://[2001:DB8:0::1]:80/", "http://[2001:db8::1]/"),
    ],
)
def test_spellings_of_one_page_become_one(written, expected):
    assert canonical(written) == expected


@pytest.mark.parametrize(
    "url",
    [
        "",
        "secret.example/page",
        "file:///secret",
        "javascript:secret()",
        "http://",
        "http://secret.example:port/",
        "http://secret.example:99999/",
        "http://[secret/",
        "http://secret example/",
        "http://secret..example/",
        pytest.param("http://example.com/" + "secret" * 2000, id="too long"),
    ],
)
def test_a_bad_url_is_refused_without_being_quoted(url):
    with pytest.raises(BadUrlError) as refusal:
        canonical(url)
    assert "secret" not in str(refusal.value)


@given(st.lists(st.sampled_from([*"/.?&=#%:@[]\\ aZ2é\ud800\n", "%2e", "%25", "..", "utm_a", "h.example"])))
def test_any_text_is_refused_or_reaches_a_fixed_point(pieces):
    for start in ("http://", "http://example.com/"):
        url = "http://example.com/"
        with suppress(BadUrlError):
            url = canonical(start + "".join(pieces))
        assert canonical(url) == url
        assert url.isascii()


def test_a_host_has_no_port_or_capitals():
    assert host("https://me@WWW.Example.com:8443/x") == "www.example.com"


@pytest.mark.parametrize(
    ("link", "raw"),
    [
        ("https://pastebin.com/Ab12Cd34", "https://pastebin.com/raw/Ab12Cd34"),
        ("https://github.com/o/r/blob/main/a/b.md?plain=1#L3", "https://raw.githubusercontent.com/o/r/main/a/b.md"),
        ("https://gist.github.com/u/0a1b2c", "https://gist.github.com/u/0a1b2c/archive/HEAD.zip"),
        ("https://git.example/g/p/-/blob/main/a.txt?ref_type=heads", "https://git.example/g/p/-/raw/main/a.txt"),
        ("https://docs.google.com/document/d/I-d/edit", "https://docs.google.com/document/d/I-d/export?format=docx"),
        ("https://docs.google.com/spreadsheets/u/0/d/I", "https://docs.google.com/spreadsheets/d/I/export?format=xlsx"),
        ("https://docs.google.com/presentation/d/I/", "https://docs.google.com/presentation/d/I/export?format=pptx"),
        ("https://drive.google.com/file/d/I_d/view?usp=sharing", "https://drive.google.com/uc?id=I_d"),
        ("https://drive.google.com/open?id=I_d", "https://drive.google.com/uc?id=I_d"),
        ("https://www.dropbox.com/scl/fi/x/a?dl=0&rlkey=k", "https://www.dropbox.com/scl/fi/x/a?rlkey=k&dl=1"),
    ],
)
def test_a_share_link_leads_to_its_file(link, raw):
    assert raw_url(link) == raw
    assert raw_url(raw) == raw


@pytest.mark.parametrize(
    "url",
    [
        "https://pastebin.com/archive",
        "https://pastebin.com.example/Ab12Cd34",
        "https://github.com/o/r/issues/1",
        "https://docs.google.com/document/d/e/2PACX/pub",
    ],
)
def test_other_pages_of_those_sites_are_left_alone(url):
    assert raw_url(url) == url


def test_retry_after_is_seconds_or_a_date():
    assert retry_after(" 12 ") == 12
    assert retry_after(formatdate(time() + 100, usegmt=True)) == pytest.approx(100, abs=5)
    assert retry_after(formatdate(0, usegmt=True)) == 0
    assert retry_after("9" * 500) == 24 * 3600
    assert {retry_after(value) for value in (None, "", "-1", "soon", "²", "1 Jan 99999999999 00:00 GMT")} == {None}
