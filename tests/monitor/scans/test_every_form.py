"""One site with a leak in each form that people post one in, watched and scanned from the command line."""

import base64
import json
import quopri

import pytest

from crawler import browser
from crawler.formats import sevenzip_rar
from crawler.formats.compressed import zstd
from tests.crawler.formats.test_dumps import needs_libarchive, rar5_of, sevenzip_of
from tests.crawler.formats.test_embedded import COVER, with_chunk
from tests.crawler.formats.test_pdf_layers import lines, one_page, with_picture
from tests.support.databases import only_sqlite
from tests.support.files import docx, needs_ocr, pdf, picture, png, xlsx
from tests.support.scene import FINANCING, page
from tests.support.web import Reply

pytestmark = [only_sqlite, needs_ocr, needs_libarchive]

LEAK = FINANCING[:204]
SHELL = page("Quickpaste", "Quickpaste keeps your notes for a week.", "It is run by volunteers, and shows no adverts.")
SHELL += '<div id="paste"></div><script src="/app.js"></script>'
APP = "fetch('/api/paste').then(reply => reply.json()).then(note => paste.textContent = note.text)"


def bucket(request):
    key, is_first = ("b/memo.txt", False) if "marker" in request.fields else ("a/lunch.txt", True)
    listed = f"<IsTruncated>{is_first}</IsTruncated><Contents><Key>{key}</Key></Contents>"
    return Reply(f"<ListBucketResult><Name>bucket</Name>{listed}</ListBucketResult>")


def publish(site):
    """Returns the addresses of the leaks that need no optional program, and of those that do."""
    unmapped = {letter: chr(0xE000 + ord(letter)) for letter in set(LEAK) - {" "}}
    inline = base64.b64encode(png(LEAK)).decode()
    plain = {
        "/state": page("A post", COVER) + f"<script>window.state = {json.dumps({'body': LEAK})}</script>",
        "/attribute": page("A post", COVER) + f'<div data-body="{LEAK}"></div>',
        "/comment": page("A post", COVER) + f"<!-- {LEAK} -->",
        "/quoted": f"<html><pre>{quopri.encodestring(LEAK.replace(' ', chr(0xA0)).encode()).decode()}</pre>",
        "/mojibake": page("A paste", LEAK.replace(" ", "\xa0").encode().decode("cp1252")),
        "/chunk.docx": with_chunk("a.html", page("", LEAK)),
        "/sheet.xlsx": xlsx({"Plan": [[LEAK]]}),
        "/dump.zst": zstd.compress(LEAK.encode()),
    }
    needy = {
        "/paste": SHELL,
        "/inline": page("A post", COVER) + f'<img src="data:image/png;base64,{inline}">',
        "/unmapped.pdf": one_page(lines(LEAK), unmapped),
        "/scan.pdf": with_picture(pdf(COVER), picture(LEAK)),
        "/pasted.docx": docx(COVER, members={"word/media/image1.png": png(LEAK)}),
        "/dump.7z": sevenzip_of({"memo.txt": LEAK.encode()}),
        "/dump.rar": rar5_of({"memo.txt": LEAK.encode()}),
    }
    leading = {
        "/thread": page("Seen on a train", COVER) + '<img src="/shot.png">',
        "/files/": '<html><title>Index of /files</title><a href="../">Up</a> <a href="old/">old/</a>',
    }
    for path, body in (plain | needy | leading).items():
        site.page(path, body)
    site.page("/", "".join(f'<a href="{path}">More</a> ' for path in [*plain, *needy, *leading, "/bucket/"]))
    site.page("/app.js", APP)
    site.route("/api/paste", Reply({"text": LEAK}))
    site.route("/bucket/", bucket)
    site.page("/bucket/a/lunch.txt", "Soup of the day.")
    site.page("/files/old/", '<html><title>Index of /files/old</title><a href="memo.txt">memo.txt</a>')
    listed = {site.page(path, LEAK) for path in ("/bucket/b/memo.txt", "/files/old/memo.txt")}
    shot = site.page("/shot.png", png(LEAK))
    return {site.url + path for path in plain} | listed, {site.url + path for path in needy} | {shot}


@pytest.mark.skipif(not browser.is_installed(), reason="needs Chromium on the PATH")
def test_each_form_is_found_or_else_named_as_unread(harness, seepage, monkeypatch, tmp_path):
    plain, needy = publish(site := harness.site)
    harness.profile(approved=False)
    harness.trust_sources()
    assert seepage("watch", "add", "site", site.url).status == 0

    with monkeypatch.context() as bare:
        bare.setenv("PATH", "")
        bare.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
        bare.setattr(sevenzip_rar, "is_installed", lambda: False)
        [scan] = seepage("scan", "--json").records
    unread = {one["url"]: one["reason"] for one in seepage("scans", "--unreadable", "--json").records}
    assert (set(harness.found()), unread.keys(), scan["state"]) == (plain, needy, "partial")
    assert all("is not installed" in reason for reason in unread.values())

    [scan] = seepage("scan", "--json").records
    found = {one["page"]: one for one in seepage("findings", "--json").records}
    assert (found.keys(), scan["state"], scan["unreadable"]) == (plain | needy, "complete", 0)
    assert found[f"{site.url}/shot.png"]["found_on"] == f"{site.url}/thread"
    assert {one.url for one in site.log} == {
        one["url"] for one in seepage("ledger", "--json").records if site.url in one["url"]
    }
