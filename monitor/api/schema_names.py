"""The OpenAPI schemas whose published name is not their class's. Generated clients rely on the published ones."""

import json
import re
from typing import Any

_PUBLISHED_AS = {
    "CheckRequest": "Check",
    "CheckResponse": "Checked",
    "DetectorScore": "Opinion",
    "DocumentKind": "Kind",
    "ErrorResponse": "Refusal",
    "ExportFormat": "Format",
    "FindingChanges": "Changes",
    "FindingRow": "Row",
    "IngestResult": "Intake",
    "LedgerRequest": "Request",
    "ProfileContents": "Contents",
    "QuerySelection": "Choice",
    "QueryStatus": "Standing",
    "RegistrationResult": "Registered",
    "ReportCount": "Tally",
    "ReportOverview": "Overview",
    "ReportWarning": "Trouble",
    "ResultPage": "Page",
    "ReviewRequest": "Review",
    "ReviewState": "State",
    "ScanStage": "Stage",
    "SortOrder": "Order",
    "SourceQueryStatus": "SourceStanding",
    "StrikeRequest": "Strike",
    "WarningKind": "Fault",
    "WithdrawnCount": "Withdrawn",
}


def with_published_names(openapi: dict[str, Any]) -> dict[str, Any]:
    """Renames the schemas in an OpenAPI document, and every reference to them."""
    renamed = re.sub(r"[A-Za-z]+", lambda word: _PUBLISHED_AS.get(word[0], word[0]), json.dumps(openapi))
    return dict(json.loads(renamed))
