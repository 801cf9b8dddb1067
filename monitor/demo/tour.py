"""What the demo's scan found, and how, in lines for the terminal."""

from collections.abc import Iterator

from crawler.formats import ocr
from monitor.demo.company import ORGANISATION
from monitor.findings import inbox
from monitor.findings.view import FindingView, view
from monitor.profiles.catalogue import list_profiles
from monitor.store.database import Store


def describe_findings(store: Store) -> Iterator[str]:
    visible = [profile.id for profile in list_profiles(store)]
    for row in inbox.inbox(store, visible):
        yield f"- {row.why}{_how(view(store, visible, row.id))}"
    if not ocr.is_installed():
        yield "One more leak is a screenshot, which went unread: that needs the ocr extra and the tesseract program."


def _how(finding: FindingView) -> str:
    if finding.version.is_picture:
        return " It is a screenshot."
    return " A search for the company's name found it." if finding.query == f'"{ORGANISATION}"' else ""
