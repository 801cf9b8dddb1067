"""Whether a scan survives kills, and what a large one costs. Both run the real command against a loopback site.

usage: python -m benchmarks.scans kills [--kills 100]
       python -m benchmarks.scans size [--pages 100000] [--archive]

The pages are random words, and every hundredth (for `kills`, every fifth) holds a passage of the one document.
"""

import argparse
import json
import os
import random
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from wordfreq import top_n_list

from benchmarks.command import Seepage, usage
from monitor.findings.inbox import inbox
from monitor.scans.history import list_scans
from monitor.settings import Settings
from monitor.store.database import Store
from monitor.store.tables.findings import FindingEvent

WORDS = [word for word in top_n_list("en", 20_000) if word.isalpha()]
DOCUMENT = random.Random(0).choices(WORDS, k=3000)
LINKS_A_PAGE = 20


def page(number: int, pages: int, leak_every: int) -> bytes:
    """The pages form a tree, so that a crawl from page 0 reaches them all."""
    chance = random.Random(f"page {number}")
    start = chance.randrange(len(DOCUMENT) - 80)
    words = chance.choices(WORDS, k=400) + (DOCUMENT[start : start + 80] if number % leak_every == 1 else [])
    children = range(LINKS_A_PAGE * number + 1, min(pages, LINKS_A_PAGE * (number + 1) + 1))
    return f"<p>{' '.join(words)}</p>{''.join(f'<a href=/{child}>more</a>' for child in children)}".encode()


@contextmanager
def site(pages: int, leak_every: int) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            body = page(int(self.path[1:]), pages, leak_every) if self.path[1:].isdigit() else b""
            self.send_response(200 if body else 404)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def warc_record(url: str, body: bytes) -> bytes:
    return warc_head(url, len(body)) + body + b"\r\n\r\n"


def warc_head(url: str, body_length: int) -> bytes:
    """The headers of a record, and of the HTTP reply in it."""
    reply = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"
    head = f"WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\n"
    head += f"Content-Type: application/http; msgtype=response\r\nContent-Length: {len(reply) + body_length}\r\n\r\n"
    return (head + reply).encode()


def write_archive(path: Path, url: str, numbers: range, leak_every: int) -> None:
    with path.open("wb") as file:
        file.writelines(warc_record(f"{url}/{number}", page(number, 0, leak_every)) for number in numbers)


class Home(Seepage):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, site_budget=str(10**9))
        folder.mkdir()
        (folder / "memo.txt").write_text(" ".join(DOCUMENT), encoding="utf-8")
        self.run("profile", "add", "timed", "--documents", folder / "memo.txt", "--queries=none")
        self.store = Store(Settings(home=folder, database_url=None, key_file=None))

    def checked(self) -> int:
        return sum(scan.checked for scan in list_scans(self.store))

    def findings(self) -> list[str]:
        return sorted(row.url for row in inbox(self.store, {1}, limit=10_000))


def kills(folder: Path, wanted: int) -> dict[str, object]:
    """Each run is killed at a random moment after a few commits. Scans are repeated until enough were killed."""
    chance, done = random.Random(1), 0
    outcomes: list[bool] = []
    with site(300, 5) as url:
        write_archive(folder / "crawl.warc", url, range(300, 600), 5)
        expected = sorted(f"{url}/{number}" for number in range(1, 600, 5))
        while done < wanted:
            home = Home(folder / str(len(outcomes)))
            home.run("watch", "add", "site", f"{url}/0")
            home.run("watch", "add", "archive", str(folder / "crawl.warc"))
            while not any(scan.finished_at for scan in list_scans(home.store)):
                done += _run_and_kill(home, chance)
            [scan] = list_scans(home.store)
            with home.store.read() as session:
                events = session.query(FindingEvent).count()
            outcomes.append((scan.state, home.findings(), events) == ("complete", expected, len(expected)))
    return {"kills": done, "scans": len(outcomes), "with-the-same-findings": sum(outcomes)}


def _run_and_kill(home: Home, chance: random.Random) -> bool:
    """Counting commits, not seconds, spreads the kills over the whole scan on a machine of any speed."""
    with home.start("scan") as process:
        for _ in range(chance.randint(2, 5)):
            before = [scan.progressed_at for scan in list_scans(home.store)]
            while process.poll() is None and before == [scan.progressed_at for scan in list_scans(home.store)]:
                time.sleep(0.05)
        time.sleep(chance.uniform(0, 0.2))
        process.kill()
        return process.wait() < 0


def size(folder: Path, pages: int, archive: bool) -> dict[str, object]:
    """Memory is the proportional set size of the command and all its processes, on Linux."""
    home, peaks = Home(folder / "home"), [0] * 4
    with site(pages, 100) as url:
        if archive:
            write_archive(folder / "crawl.warc", url, range(pages), 100)
            home.run("watch", "add", "archive", str(folder / "crawl.warc"))
        else:
            home.run("watch", "add", "site", f"{url}/0", "--depth", "10")
        began, before = time.monotonic(), os.times().children_user + os.times().children_system
        with home.start("scan") as process:
            while process.poll() is None:
                quarter = min(3, 4 * home.checked() // pages)
                peaks[quarter] = max(peaks[quarter], round(usage(process.pid).mib))
                time.sleep(1)
    return {
        "pages": home.checked(),
        "findings": len(home.findings()),
        "seconds": round(time.monotonic() - began),
        "processor-seconds": round(os.times().children_user + os.times().children_system - before),
        "peak-mib-by-quarter": peaks,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("job", choices=["kills", "size"])
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--pages", type=int, default=100_000)
    parser.add_argument("--archive", action="store_true", help="read the pages from a WARC file, not a site")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.job == "kills":
            print(json.dumps(kills(Path(folder), options.kills)))
        else:
            print(json.dumps(size(Path(folder), options.pages, options.archive)))


if __name__ == "__main__":
    main()
