"""How long each page of the dashboard takes with 100,000 findings stored. Exits with 1 if any takes over 200 ms.

usage: python -m benchmarks.pages [FOLDER]

The home is synthetic: five profiles, the first with 2,100 waiting queries; each finding has a page, its scores and a
ledger entry, and repeats the evidence of one real assessment. One leak has 5,000 copies, and the others two.
Given a FOLDER, the home is kept there for the next run.
Times are medians, through HTTP on loopback.
"""

import random
import sys
import time
from contextlib import closing
from datetime import timedelta
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import httpx
from sqlalchemy import insert
from wordfreq import top_n_list

from crawler.formats import ExtractedText
from monitor import clock
from monitor.accounts import links, users
from monitor.analysis.check import try_profile
from monitor.findings.excerpts import excerpts_of
from monitor.findings.serialisation import dump_assessment, dump_excerpts
from monitor.profiles import catalogue
from monitor.profiles.queries import approvals
from monitor.profiles.registration import ProfileAdditions, register
from monitor.profiles.stored_text import StoredText
from monitor.ranking.scores import METHODS, PageWords
from monitor.reports.building import make_report
from monitor.settings import Settings
from monitor.store.columns import TableBase
from monitor.store.database import Store
from monitor.store.tables.findings import Evidence, Finding, FindingEvent, LeakedSpan, ReviewState
from monitor.store.tables.pages import ContentOrigin, Page, PageBody, PageScores, PageVersion, ProfileRanking
from monitor.store.tables.scans import LedgerEntry, Scan, ScanStage, ScanState
from monitor.web.server import listen, web_server
from scoring.results import Verdict

FINDINGS = 100_000
DOCUMENTS = (70, 10, 10, 10, 10)  # of each profile
DAYS = 365
LIMIT_MS = 200
RUNS = 7

PATHS = """
    / /?page=1000 /?order=severity /?order=exposure /?order=newest /?state=confirmed /?leak=1 /?profile=1&document=1
    /?verdict=reworded&since=2020-01-01 /findings/50000 /findings/50000/step /findings/50000/versions/50000
    /profiles /profiles/new /profiles/1 /profiles/1/documents /profiles/1/terms /profiles/1/queries
    /profiles/1/queries?page=40 /profiles/1/queries?every_word=1 /profiles/1/tuning
    /profiles/1/tuning/preview?threshold=0.4 /profiles/1/ranking /profiles/1/ranking?by=coban&page=100
    /profiles/1/settings /profiles/1/delete
    /reports /reports/1 /scans /scans/1 /ledger /ledger?searches=1 /sources /schedule /alerts /users /audit /account
""".split()  # noqa: SIM905

dice = random.Random(1)


def register_profiles(store: Store) -> str:
    """Gives the first document's text."""
    words = top_n_list("en", 20_000)
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    texts = [[" ".join(dice.choices(words, weights, k=1000)) for _ in range(count)] for count in DOCUMENTS]
    for number, documents in enumerate(texts, 1):
        uploads = [(f"paper-{index}.txt", text.encode()) for index, text in enumerate(documents)]
        register(
            store, catalogue.create_profile(store, f"Profile {number}").id, ProfileAdditions(uploaded_documents=uploads)
        )
        if number > 1:
            approvals.approve(store, number)
    return texts[0][0]


def real_evidence(store: Store, document: str) -> dict[str, Any]:
    leak = document[1000:1600]
    [assessment] = try_profile(store, 1, leak).scored.findings
    with store.read() as session:
        excerpts = excerpts_of(assessment, ExtractedText(leak, "text"), partial(StoredText, session))
    stored = {"assessment": dump_assessment(assessment), "excerpts": dump_excerpts(excerpts)}
    return stored | {"why": assessment.why, "documents": ["paper-0.txt"], "source": "ddgs"}


def rows_of_finding(store: Store, number: int, evidence: dict[str, Any]) -> dict[type[TableBase], dict[str, Any]]:
    leak = 1 if number % 20 == 0 else number - number % 3 + 1
    site, profile = f"site-{number % 5000}.example", (leak - 1) % len(DOCUMENTS) + 1
    url, at = f"https://{site}/{number}", clock.now() - timedelta(days=DAYS * (1 - number / FINDINGS))
    placed = {"page_id": number, "profile_id": profile}
    seen = {"id": number, "page_id": number, "first_seen_at": at, "last_seen_at": at}
    fetched = {"origin": ContentOrigin.FETCHED, "digest": store.digest(url), "size": 1, "final_url": url, "headers": {}}
    judged = {"verdict": dice.choice(list(Verdict)[:3]), "score": dice.random(), "exposure": dice.random()}
    filed = {"site_digest": store.digest(site), "leak_id": leak, "found_at": at, "change": number}
    ranked: dict[str, Any] = {name: dice.random() for name in (*METHODS, "fusion")}
    ranked["distance"] = dice.uniform(0.2, 1.4)
    ranked |= {"other_grounds": False, "term_counts": [], "words": vars(PageWords("A page", ["term"], {}))}
    state = ReviewState.OPEN if dice.random() < 0.8 else dice.choice(list(ReviewState))
    document = sum(DOCUMENTS[: profile - 1]) + dice.randint(1, DOCUMENTS[profile - 1])
    return {
        Page: {"id": number, "url": url, "digest": store.digest(url), "site_digest": store.digest(site)},
        PageVersion: seen | fetched,
        PageBody: {"version_id": number, "data": b"A page", "sha256": "", "text": "A page"},
        Finding: seen | placed | judged | filed | {"tripped": False, "state": state},
        Evidence: evidence | {"finding_id": number, "version_id": number, "title": f"Page {number}"},
        LeakedSpan: {"finding_id": number, "document_id": document, "start": 0, "end": 600},
        FindingEvent: {"finding_id": number, "kind": "NEW", "at": at, "state_before": ReviewState.OPEN},
        PageScores: placed | ranked | {"version_id": number, "verdict": judged["verdict"], "score": judged["score"]},
        LedgerEntry: {"at": at, "profile_id": profile, "source": "crawler", "purpose": "page", "url": url},
    }


def fill(store: Store) -> None:
    evidence = real_evidence(store, register_profiles(store))
    for start in range(1, FINDINGS, 5000):
        batch = [rows_of_finding(store, number, evidence) for number in range(start, start + 5000)]
        with store.write() as session:
            for table in batch[0]:
                session.execute(insert(table), [rows[table] for rows in batch])
    with store.write() as session:
        for at in (clock.now() - timedelta(days=days) for days in reversed(range(DAYS))):
            session.add(Scan(state=ScanState.COMPLETE, stage=ScanStage.DONE, started_at=at, finished_at=at))
        for profile in catalogue.list_profiles(store):
            session.add(ProfileRanking(profile_id=profile.id, made_at=at, revision=profile.revision, reach=2, path=[]))
    make_report(store)
    users.add(store, "analyst", admin=True)


def time_page(client: httpx.Client, path: str) -> tuple[float, float]:
    """Milliseconds by the clock, and of this process's CPU, which a busy machine does not inflate."""
    runs = []
    for _ in range(RUNS):
        clock_start, cpu_start = time.perf_counter(), time.process_time()
        reply = client.get(path)
        runs.append((time.perf_counter() - clock_start, time.process_time() - cpu_start))
        if reply.is_error or "/login" in reply.headers.get("Location", ""):
            sys.exit(f"{path} answered {reply.status_code}")
    elapsed, cpu = zip(*runs, strict=True)
    return 1000 * median(elapsed), 1000 * median(cpu)


def measure(store: Store) -> float:
    """Prints every page's time, and gives the worst."""
    server, worst = web_server(store), 0.0
    with listen(store.settings) as listener, httpx.Client(base_url=store.settings.link(""), trust_env=False) as client:
        Thread(target=server.run, args=([listener],), daemon=True).start()
        client.timeout = httpx.Timeout(60)
        client.get(links.sign_in_link(store, users.find_account(store, "analyst")))
        print("   ms    CPU  page")
        for path in PATHS:
            elapsed, cpu = time_page(client, path)
            worst = max(worst, elapsed)
            print(f"{elapsed:5.0f}  {cpu:5.0f}  {path}", flush=True)
    return worst


def main() -> None:
    with TemporaryDirectory() as scratch:
        settings = Settings(home=Path(sys.argv[1] if sys.argv[1:] else scratch), port=0, public_web=False)
        with closing(Store(settings)) as store:
            if not users.list_accounts(store):
                fill(store)
            sys.exit(measure(store) > LIMIT_MS)


if __name__ == "__main__":
    main()
