"""Evidence for a lawyer: a ZIP of a finding's page in every kept version, with hashes and a readable summary.

By default it is fit to send to the page's host. It then holds only what the web itself showed, and nothing of ours:
no name of a profile or document, no passage of a document, no tripwire, query or note.
"""

import hashlib
import io
import json
from collections.abc import Collection, Iterator
from dataclasses import asdict
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import undefer

from monitor import clock
from monitor.errors import NotFoundError, SeepageError
from monitor.findings.states import IS_CONFIRMED, SEEN_BY_SCANS
from monitor.findings.view import FindingView, VersionPassages, view
from monitor.output.downloads import Download
from monitor.output.formatting import render, static_text
from monitor.store.database import Store
from monitor.store.tables.findings import Finding, Screenshot
from monitor.store.tables.pages import PageBody, PageVersion

Files = Iterator[tuple[str, bytes]]


def bundle(store: Store, visible: Collection[int], finding_id: int, *, include_documents: bool = False) -> Download:
    """Returns a finding's ZIP. `include_documents` adds our side: names, the documents' passages and the review."""
    name = f"evidence-{finding_id}{'-confidential' if include_documents else ''}"
    return _zipped(name, _files(store, view(store, visible, finding_id), include_documents))


def confirmed_ids(store: Store, profile_id: int) -> list[int]:
    confirmed = select(Finding.id).filter_by(profile_id=profile_id).where(IS_CONFIRMED)
    with store.read() as session:
        return list(session.scalars(confirmed.order_by(Finding.id)))


def confirmed_bundle(store: Store, visible: Collection[int], profile_id: int) -> Download:
    """Returns a ZIP of a profile's confirmed findings, with our side, which deleting the profile would lose."""
    if profile_id not in visible:
        raise NotFoundError("There is no such profile.")
    if not (finding_ids := confirmed_ids(store, profile_id)):
        raise SeepageError("No finding of this profile is confirmed, so there is no evidence to export.")
    files = (
        (f"finding-{finding_id}/{name}", data)
        for finding_id in finding_ids
        for name, data in _files(store, view(store, visible, finding_id), include_documents=True)
    )
    return _zipped(f"evidence-profile-{profile_id}-confidential", files)


def _zipped(name: str, files: Files) -> Download:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w", ZIP_DEFLATED) as archive:
        for path, data in files:
            archive.writestr(path, data)
    return Download(f"{name}.zip", "application/zip", buffer.getvalue())


def _files(store: Store, finding: FindingView, include_documents: bool) -> Files:
    sums = []
    for name, data in _contents(store, finding, include_documents):
        sums.append(f"{hashlib.sha256(data).hexdigest()}  {name}\n")
        yield name, data
    yield "SHA256SUMS", "".join(sums).encode()


def _contents(store: Store, finding: FindingView, include_documents: bool) -> Files:
    versions: list[dict[str, Any]] = []
    passages: list[dict[str, Any]] = []
    for version in sorted(finding.versions, key=lambda version: (version.first_seen_at, version.id)):
        with store.read() as session:
            kept = session.get(PageBody, version.id, options=[undefer("*")])
        if kept is None:  # a clear version that was forgotten just now
            continue
        folder = f"versions/{len(versions) + 1}"
        cited = [one for one in (_current(finding), *finding.earlier) if one.version.id == version.id]
        passages += _passage_records(cited, folder, current=version.id == finding.version.id)
        # Under a name that no program opens by itself: a stranger made it.
        yield f"{folder}/body.bin", kept.data
        headers = "".join(f"{name}: {value}\n" for name, value in version.headers.items())
        yield f"{folder}/headers.txt", headers.encode(errors="replace")
        if cited and kept.text is not None:
            yield f"{folder}/text.txt", kept.text.encode(errors="replace")
        versions.append({"folder": folder, "sha256": kept.sha256, "cited": bool(cited)} | _version_record(version))
    passages.sort(key=lambda passage: not passage["current"])
    screenshots: list[dict[str, Any]] = []
    for number, screenshot in enumerate(finding.screenshots, 1):
        with store.read() as session:
            png = session.scalar(select(Screenshot.png).filter_by(id=screenshot.id))
        yield (name := f"screenshots/{number}.png"), png or b""
        screenshots.append({"file": name, "url": screenshot.url, "taken_at": screenshot.taken_at})
    ours = _our_side(finding) if include_documents else None
    manifest = _page_record(finding) | {"passages": passages, "versions": versions}
    manifest |= {"screenshots": screenshots, "ours": ours}
    yield "manifest.json", json.dumps(manifest, indent=2, default=lambda moment: moment.isoformat()).encode()
    summary = render("export/bundle.html", ZoneInfo("UTC"), css=static_text("seepage.css"), **manifest)
    yield "summary.html", summary.encode(errors="replace")


def _current(finding: FindingView) -> VersionPassages:
    return VersionPassages(finding.version, finding.row.verdict, finding.excerpts)


def _passage_records(cited: list[VersionPassages], folder: str, *, current: bool) -> list[dict[str, Any]]:
    """Returns where the confidential passages lie. The place of a tripwire would give it away."""
    return [
        {"start": excerpt.page.start, "end": excerpt.page.end, "where": excerpt.page.where}
        | {"version": folder, "verdict": passages.verdict, "current": current}
        for passages in cited
        for excerpt in passages.excerpts
        if excerpt.document_name and not excerpt.exclusion_id and not excerpt.is_phrase
    ]


def _version_record(version: PageVersion) -> dict[str, Any]:
    fields = ("origin", "final_url", "status", "size", "cut_off", "is_rendered", "first_seen_at", "last_seen_at")
    return {name: getattr(version, name) for name in fields} | {"content_type": version.headers.get("content-type")}


def _page_record(finding: FindingView) -> dict[str, Any]:
    row = finding.row
    return {
        "url": row.url,
        "found_on": row.found_on,
        "made_at": clock.now(),
        "verdict": row.verdict,
        "found_at": row.found_at,
        "last_seen_at": row.last_seen_at,
        "removed_at": row.removed_at,
        "all_public": not finding.earlier and all(excerpt.exclusion_id for excerpt in finding.excerpts),
        "sightings": [{"at": event.at, "kind": event.kind} for event in finding.history if event.kind in SEEN_BY_SCANS],
    }


def _our_side(finding: FindingView) -> dict[str, Any]:
    return {
        "finding": finding.row.id,
        "profile": finding.row.profile,
        "state": finding.row.state,
        "why": finding.row.why,
        "source": finding.source,
        "query": finding.query,
        "excerpts": list(map(asdict, finding.excerpts)),
        "earlier_excerpts": [asdict(excerpt) for passages in finding.earlier for excerpt in passages.excerpts],
        "review": [
            {"at": event.at, "kind": event.kind, "user": event.user, "text": event.text, "undone": event.undone}
            for event in finding.history
            if event.user
        ],
    }
