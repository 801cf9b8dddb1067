import pytest

from monitor.profiles import folders
from monitor.profiles.catalogue import create_profile
from monitor.store.tables.profiles import DocumentKind
from tests.monitor.web.client import Form, notice, soup, words
from tests.support.scene import CLOSURES, PRICE

PAGE = "/profiles/1/documents"


@pytest.fixture
def share(store, tmp_path):
    (share := tmp_path / "share").mkdir()
    for name, text in {"price.txt": PRICE, ".hidden": "Never read", "broken.pdf": "%PDF-1.4"}.items():
        (share / name).write_text(text)
    folders.add_paths(store, create_profile(store, "merger").id, [share], DocumentKind.CONFIDENTIAL)
    return share


def test_a_folder_is_mended_synced_and_forgotten(share, newcomer):
    def press(action, **fields):
        return Form(newcomer, PAGE, f"{PAGE}/folders/{action}").send(**fields)

    assert "broken.pdf: a damaged PDF" in newcomer.read(PAGE)
    assert "Give each pattern by itself" in notice(press("1/exclude", pattern="*.pdf, *.tmp"))
    assert "cannot be read" not in words(press("1/exclude", pattern="*.pdf"))
    synced = press("sync")
    assert (notice(synced), soup(synced).select(".notice.warning")) == ("Nothing is new.", [])

    (share / "price.txt").unlink()
    (share / "closures.txt").write_text(CLOSURES)
    assert notice(press("sync")) == "Synced. 1 file is gone, but still watched. Added 1 document."
    share.rename(share.with_name("moved"))
    assert notice(press("sync")) == f"{share} cannot be read: no such file or directory."

    stale = Form(newcomer, PAGE, f"{PAGE}/folders/1/forget")
    assert "closures.txt" in words(press("1/forget", _confirmed_on=PAGE))
    assert "no longer synced" in notice(stale.send(_confirmed_on=PAGE))
