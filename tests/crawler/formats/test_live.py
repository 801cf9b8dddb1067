import pytest

from crawler.formats.extracted import SCRIPT_WALL, LiveOptions
from crawler.formats.live import NOTHING_SHOWN, read_live
from crawler.formats.rawfile import RawFile

SENTENCE = "<p>Quickpaste keeps your notes for a week, is run by volunteers, and shows no adverts to anyone.</p>"
MENU = f"<nav>{'<a href=/>News</a>' * 150}</nav>"
APP = '<script src="/app.js"></script>'


def live(body, **options):
    return read_live(RawFile(f"<html><body>{body}".encode(), url="http://a.test/t/1"), LiveOptions(**options))


@pytest.mark.parametrize(
    ("body", "wall"),
    [
        (SENTENCE * 2 + APP, SCRIPT_WALL),
        (SENTENCE * 20 + '<div id="root"></div>' + APP, SCRIPT_WALL),
        (SENTENCE * 20 + '<div class="post-body">Loading…</div>' + APP, SCRIPT_WALL),
        (SENTENCE * 8 + "<p id=x></p><script>document.getElementById('x').innerText = atob(y)</script>", SCRIPT_WALL),
        (MENU + SENTENCE + '<div id="x"></div>' + APP, SCRIPT_WALL),
        (MENU + SENTENCE + APP, None),
        (SENTENCE * 2, None),
        (SENTENCE * 2 + '<script src="/analytics.js"></script>', None),
        (SENTENCE * 20 + APP, None),
        (SENTENCE * 40 + '<div id="root"></div>' + APP, None),
    ],
    ids=[
        "little",
        "mount point",
        "placeholder",
        "written to",
        "gap",
        "brief",
        "no script",
        "analytics",
        "filled",
        "article",
    ],
)
def test_boilerplate_does_not_hide_a_shell(body, wall):
    assert live(body).wall == wall


def test_a_rendered_page_is_unread_only_if_it_stays_empty():
    assert live(f'<div id="root"></div>{APP}', is_rendered=True).wall == NOTHING_SHOWN
    blank_canvas = '<img src="data:image/png;base64,AAAA">'
    assert live(f'<div id="root"></div>{APP}{blank_canvas}', is_rendered=True).wall == NOTHING_SHOWN
    assert live(f'<div id="root">No such paste.</div>{APP}', is_rendered=True).wall is None


@pytest.mark.parametrize(
    ("body", "paths"),
    [
        ('<img src="a.jpg"><img src="/b.png"><img src="a.jpg">', ["/b.png", "/t/a.jpg"]),
        ('<img src="/grey.gif" data-src="/a.png"><img srcset="/s.png 300w, /l.png 900w">', ["/a.png", "/l.png"]),
        ('<a href="/full.jpg"><img src="/thumb.jpg" width=120></a>', ["/full.jpg"]),
        ('<img src="/logo.png"><img src="/a.png" height=16><nav><img src="/b.png"></nav><img src="/c-96x96.png">', []),
        ("".join(f'<a href="/story/{n}"><img src="/{n}.jpg"></a>' for n in range(4)), []),
    ],
    ids=["screenshots first", "lazy and largest", "thumbnail", "decoration", "teasers"],
)
def test_the_pictures_that_could_hold_text(body, paths):
    assert live(body).resources.pictures == tuple(f"http://a.test{path}" for path in paths)
