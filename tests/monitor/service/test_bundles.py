import hashlib
import io
import json
import re
from zipfile import ZipFile

import pytest

from monitor.errors import NotFoundError, SeepageError
from monitor.findings import inbox, review
from monitor.findings.bundles import bundle, confirmed_bundle
from tests.support.scene import CLOSURES, PRICE, REWORDED, TRIPWIRE, page

BOTH = {1, 2}


def unzipped(data):
    with ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def finding_at(store, ending):
    return next(row.id for row in inbox.inbox(store, BOTH) if row.url.endswith(ending))


@pytest.mark.both_databases
def test_a_bundle_holds_every_version_as_fetched_with_its_hash(harness):
    harness.profile()
    bodies = [page("Paste", PRICE).encode(), page("Paste", PRICE, CLOSURES).encode("utf-16")]
    url = harness.site.page("/leak", bodies[0], headers={"X-Served-By": "cache-7"})
    harness.scan()
    harness.act(review.confirm, url)
    harness.site.page("/leak", bodies[1], indexed=PRICE)
    harness.scan()

    files = unzipped(bundle(harness.store, harness.visible, harness.view(url).row.id).data)
    manifest = json.loads(files["manifest.json"])
    assert [files[f"{version['folder']}/body.bin"] for version in manifest["versions"]] == bodies
    assert [version["sha256"] for version in manifest["versions"]] == [hashlib.sha256(b).hexdigest() for b in bodies]
    assert (manifest["url"], b"x-served-by: cache-7" in files["versions/1/headers.txt"]) == (url, True)
    passage = manifest["passages"][0]
    assert "41 euros a share" in files["versions/2/text.txt"].decode()[passage["start"] : passage["end"]]
    sums = dict(reversed(line.split()) for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}


def test_the_default_bundle_holds_nothing_of_ours(scanned_store):
    finding_id = finding_at(scanned_store, "/t/2")
    review.add_note(scanned_store, BOTH, [finding_id], "ingrid", "Suspect the adviser")
    ours = ("board-paper", "Halden merger", "ingrid", "the adviser", "we would close the depots")

    public = b"".join(unzipped(bundle(scanned_store, BOTH, finding_id).data).values()).decode()
    assert REWORDED in public
    assert [secret for secret in ours if secret in public] == []
    private = unzipped(bundle(scanned_store, BOTH, finding_id, include_documents=True).data)["summary.html"].decode()
    assert [secret for secret in ours if secret in private] == list(ours)


def test_the_default_bundle_does_not_point_to_a_tripwire(scanned_store):
    files = unzipped(bundle(scanned_store, BOTH, finding_at(scanned_store, "/24")).data)
    assert json.loads(files["manifest.json"])["passages"] == []
    assert not re.search(f"{TRIPWIRE}|ripwire", (files["summary.html"] + files["manifest.json"]).decode())


def test_only_those_who_may_see_a_profile_get_its_evidence(scanned_store):
    with pytest.raises(NotFoundError):
        bundle(scanned_store, {2}, finding_at(scanned_store, "/p/1"))
    with pytest.raises(NotFoundError):
        confirmed_bundle(scanned_store, {2}, 1)
    with pytest.raises(SeepageError, match="No finding"):
        confirmed_bundle(scanned_store, BOTH, 1)


def test_deleting_a_profile_offers_its_confirmed_findings_first(scanned_store, seepage, tmp_path):
    finding_id, saved = finding_at(scanned_store, "/p/1"), tmp_path / "kept.zip"
    review.confirm(scanned_store, BOTH, [finding_id], "analyst")
    assert seepage("bundle", finding_id, "-o", tmp_path).status == 0
    assert "summary.html" in unzipped((tmp_path / f"evidence-{finding_id}.zip").read_bytes())

    assert "1 confirmed finding" in seepage("profile", "delete", "Halden merger", answer="n\n").err
    assert (
        seepage("profile", "delete", "Halden merger", "--yes", "--export", tmp_path / "no" / "folder.zip").status == 2
    )
    assert seepage("profile", "delete", "Halden merger", "--yes", "--export", saved).status == 0
    assert {name.split("/")[0] for name in unzipped(saved.read_bytes())} == {f"finding-{finding_id}"}
