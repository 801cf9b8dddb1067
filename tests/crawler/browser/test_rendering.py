import io
import json
import re
import select
import socket
from pathlib import Path

import pytest
from PIL import Image

from crawler import browser
from crawler.browser import Renderer, renderer, requests
from crawler.formats import read
from tests.support.web import LOOPBACK, Reply

pytestmark = pytest.mark.skipif(not browser.is_installed(), reason="needs Chromium on the PATH")

SHOW = "const show = text => document.body.append(Object.assign(document.createElement('p'), {textContent: text}));"


def app(script, body=""):
    return f'<!doctype html><body><div id="root"></div>{body}<script>{SHOW}{script}</script>'


def shown(rendering):
    """The text, without that of the scripts."""
    assert rendering.failure is None
    return read(re.sub(rb"(?s)<script.*?</script>", b"", rendering.page.body)).text


@pytest.fixture(scope="module")
def chromium(fetcher):
    with Renderer(fetcher, LOOPBACK) as chromium:
        yield chromium


@pytest.fixture
def ledger():
    return []


@pytest.fixture
def render(chromium, ledger):
    return lambda url, **options: chromium.render(url, ledger.extend, lambda _: None, **options)


def test_whatever_scripts_put_on_the_page_is_read(site, render):
    site.route("/api", lambda request: Reply({"text": f"{request.method} {request.body.decode()}"}))
    site.redirect("/old.js", "/lib/new.js")
    site.page("/lib/new.js", "import('./part.js').then(part => show(part.text))", "text/javascript")
    site.page("/lib/part.js", "export const text = 'from a module'", "text/javascript")
    site.page("/worker.js", "fetch('/api').then(r => r.json()).then(a => postMessage('worker ' + a.text))")
    site.page("/frame", app("show('in a frame')"))
    script = """
        fetch('/api', {method: 'POST', body: 'a query'}).then(r => r.json()).then(answer => show(answer.text));
        new Worker('/worker.js').onmessage = event => show(event.data);
        root.attachShadow({mode: 'closed'}).innerHTML = '<p>in the shadow</p>';
        document.querySelector('textarea').value = 'typed in';
        document.querySelector('b').textContent = 'for a moment';
        setTimeout(() => { show('after a wait'); document.querySelector('b').remove() }, 8000);
        alert('which is dismissed');
    """
    body = (
        '<textarea></textarea><p><b></b></p><iframe src="/frame"></iframe><script type=module src="/old.js"></script>'
    )
    rendering = render(site.page("/", app(script, body)))
    expected = "POST a query|worker GET|from a module|in a frame|in the shadow|typed in|for a moment|after a wait"
    assert [words for words in expected.split("|") if words not in shown(rendering)] == []
    assert rendering.page.cut_off is None


def test_every_request_is_on_record_and_obeys_robots_txt(web, site, render, ledger):
    other = web.site()
    site.page("/robots.txt", "User-agent: *\nDisallow: /private")
    other.page("/frame", app("fetch('/from-frame')"))
    script = f"""
        document.cookie = 'session=1';
        fetch('/private/data'); fetch('/data'); fetch('/data', {{method: 'DELETE'}}); navigator.sendBeacon('/beacon');
        fetch('{other.url}/collect', {{method: 'POST', mode: 'no-cors', body: 'x'}});
        document.forms[0].submit(); open('{other.url}/popup');
        navigator.serviceWorker?.register('/service.js');
    """
    body = f"""<iframe src="{other.url}/frame"></iframe><iframe name=sink></iframe><img src=/a.png><video src=/a.mp4>
        </video><form method=post action=/login target=sink></form><link rel=prefetch href=/private/next>"""
    rendering = render(site.page("/", app(script, body)))
    log = site.log + other.log
    assert sorted(one.url for one in log) == sorted(one.url for one in ledger)
    assert set(site.paths) == {"/robots.txt", "/", "/data"}
    assert {"/frame", "/from-frame"} <= set(other.paths)
    assert {(one.method, one.headers["user-agent"]) for one in log} == {("GET", LOOPBACK.user_agent)}
    assert not any({"cookie", "referer", "sec-ch-ua"} & one.headers.keys() for one in log)
    assert "did not get all" in rendering.page.cut_off


def test_the_browser_has_no_network_of_its_own(site, render):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(address := tcp.getsockname())
        at = "{}:{}".format(*address)
        script = f"""
            new WebSocket('ws://{at}'); new WebSocket('ws://localhost:{address[1]}');
            new Worker(URL.createObjectURL(new Blob([
                "new WebSocket('ws://{at}'); new WebTransport('https://{at}').ready.catch(() => 0)"])));
            const Peer = window.RTCPeerConnection ?? frames[0].RTCPeerConnection;
            const peer = new Peer({{iceServers: [{{urls: 'stun:{at}'}}]}});
            peer.createDataChannel('x'); peer.setLocalDescription();
        """
        rendering = render(site.page("/", app(script, f'<link rel=preconnect href="http://{at}"><iframe></iframe>')))
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert "WebSocket" in rendering.page.cut_off


def test_a_page_cannot_read_another_site_even_by_a_redirect(web, site, render):
    other = web.site()
    other.page("/closed", "closed to others")
    other.page("/open", "open to all", headers={"Access-Control-Allow-Origin": "*"})
    urls = [f"{other.url}/closed", site.redirect("/detour", f"{other.url}/closed"), f"{other.url}/open"]
    script = f"for (const url of {json.dumps(urls)}) fetch(url).then(r => r.text()).then(show, () => 0)"
    assert shown(render(site.page("/", app(script)))) == "open to all"


def test_a_script_may_forward_or_frame_a_file_and_a_screenshot_has_the_styles(site, render):
    site.page("/look.css", "html {background: #f00}")
    target = site.page(
        "/next", app("show('arrived')", '<link rel=stylesheet href="/look.css"><iframe src=/memo.pdf></iframe>')
    )
    file = site.page("/memo.pdf", b"%PDF-1.7")
    rendering = render(site.page("/", app("location = '/next'")), screenshot=True)
    assert (shown(rendering), rendering.page.final_url) == ("arrived", target)
    assert f'<embed src="{file}">'.encode() in rendering.page.body
    assert Image.open(io.BytesIO(rendering.screenshot)).convert("RGB").getpixel((600, 600)) == (255, 0, 0)


def test_endless_scripts_are_cut_short_and_leave_nothing_behind(site, render, chromium, monkeypatch):
    monkeypatch.setattr(requests, "MAX_REQUESTS", 5)
    greedy = render(site.page("/greedy", app("localStorage.a = 'a secret'; for (let n = 20; n--;) fetch('/' + n)")))
    assert (len(site.log), greedy.page.cut_off.endswith("more than 5 requests")) == (6, True)
    folder = Path(chromium._process._folder)
    assert not any(b"a secret" in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    monkeypatch.setattr(renderer, "BROWSER_SECONDS", 0.5)
    assert "ran for more than" in render(site.page("/", app("for (;;);"))).failure
    assert not folder.exists()
