"""The API against its own OpenAPI description."""

import os
from itertools import product

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import CHECKS, load_all_checks

from crawler import browser
from crawler.fetch import FetchResult, Outcome
from monitor.api.app import create_api
from monitor.findings import review
from monitor.outbound.watches import add_watch
from monitor.profiles.folders import add_paths
from monitor.profiles.queries.editing import strike_words
from monitor.reports.building import make_report
from monitor.scans.control import start_scan
from monitor.store.tables.profiles import DocumentKind
from tests.monitor.api.conftest import token_of
from tests.scoring.records.people import as_table, customers
from tests.support.scene import MEMO, PRICE, page

EXAMPLES = int(os.environ.get("SEEPAGE_TEST_API_EXAMPLES", "5"))  # for each endpoint
CONFORMANCE = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_schema_conformance",
)
RELEASED_SCHEMAS = """
    Approval Changes Check Checked Choice Contents DisclosedWord Disclosure Document Event EventKind Evidence
    Excerpt Fault File Format Intake Kind ListedQuery Match NewProfile NewTerm Opinion Order Overview Page_Document_
    Page_ListedQuery_ Page_Overview_ Page_Request_ Page_Row_ Page_Scan_ Page_UnreadablePage_ Passage Problem
    ProblemKind Profile ProfileChange ProfileCoverage ProfileDetails QueryMode Quote Refusal Registered ReportView
    Request Review Row Scan ScanState SealedCounts Severity SourceStanding Stage Standing State Strike Tally Term
    Tripwire Trouble UnreadablePage Verdict Withdrawn
"""

# What random input would seldom hit upon, so that each endpoint's successful reply is seen too.
GOOD_BODIES = {
    "register_profile": {"name": "other", "documents": [{"name": "a.txt", "content": "QSBzaG9ydCBub3Rl"}]},
    "approve_queries": {"up_to": 1},
    "strike_words": {"words": ["board"]},
    "restore_words": {"words": ["board"]},
    "remove_organisation_name": {"name": "Tarnwick"},
    "exclude_files": {"patterns": ["*.tmp"]},
    "add_watch": {"kind": "gists"},
    "estimate_watch": {"kind": "gists"},
    "test_source": {"name": "searxng"},
    "run_check": {"texts": [PRICE]},
    "review_finding": {"action": "confirm"},
    "review_findings": {"action": "note", "text": "Seen", "finding_ids": [1]},
}


@pytest.fixture
def call(harness, monkeypatch, tmp_path):
    """Sends a case to the API, checks the reply against the description, and gives its status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("monitor.scans.runner.in_background", lambda *_: None)
    shown = browser.Rendering(page=FetchResult(harness.site.url, harness.site.url, Outcome.OK), screenshot=b"PNG")
    monkeypatch.setattr(browser, "is_installed", lambda: True)
    monkeypatch.setattr(browser.Renderer, "render", lambda *_, **options: shown)
    load_all_checks()
    headers = {"Authorization": f"Bearer {token_of(harness.store, 'analyst', admin=True)}"}
    return lambda case: case.call_and_validate(headers=headers, checks=CHECKS.get_by_names(CONFORMANCE)).status_code


def described(api):
    schema = schemathesis.openapi.from_asgi("/openapi.json", api)
    return sorted((one.ok() for one in schema.get_all_operations()), key=_deletions_last)


def good_case(operation):
    name = operation.definition.raw["operationId"]
    parts = {"path_parameters": {one.name: 2 if name == "stop_scan" else 1 for one in operation.path_parameters}}
    parts |= {"body": GOOD_BODIES.get(name, {}), "media_type": "application/json"} if operation.body else {}
    return operation.Case(**parts, query={"discard_evidence": True} if name == "delete_profile" else {})


def fuzz(call, operation, mode):
    statuses = set()

    @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
    @given(operation.as_strategy(generation_mode=mode), st.booleans())
    def send(case, at_random):
        if not at_random:  # or hardly any call would get past a 404
            case.path_parameters = dict.fromkeys(case.path_parameters or (), 1)
        if isinstance(case.body, dict):
            case.body.pop("urls", None)  # nothing is fetched from a made-up address
            case.body.pop("target", None)
        statuses.add(call(case))

    if mode.is_positive or operation.body or operation.query or operation.path_parameters:
        send()
    return statuses


def test_every_endpoint_succeeds_and_refuses_as_described(harness, call, tmp_path):
    table = as_table(customers(1, 8))
    harness.profile(documents={"memo.txt": f"{MEMO}\n\n{table}"}, organisation=["Tarnwick"])
    (tmp_path / "papers").mkdir()
    add_paths(harness.store, 1, [tmp_path / "papers"], DocumentKind.CONFIDENTIAL)
    strike_words(harness.store, 1, ["board"])
    harness.site.page("/leak", page("Paste", PRICE, table))
    harness.scan()
    make_report(harness.store)
    add_watch(harness.store, "feed", harness.site.url)
    start_scan(harness.store)
    review.confirm(harness.store, [1], [1], "analyst")
    operations = described(create_api(harness.store))
    assert len(operations) == sum(map(len, create_api(None).openapi()["paths"].values()))
    statuses, deletions = set(), [one for one in operations if one.method == "delete"]
    for stage in ([one for one in operations if one.method != "delete"], *([one] for one in deletions)):
        assert [one.label for one in stage if call(good_case(one)) >= 300] == []
        for operation, mode in product(stage, schemathesis.GenerationMode):
            statuses |= fuzz(call, operation, mode)
    assert statuses >= {200, 201, 400, 404, 422}


def test_a_reply_that_differs_from_the_description_is_caught(harness, call):
    api = create_api(harness.store)
    api.openapi()["components"]["schemas"]["Changes"]["properties"]["more"]["type"] = "string"
    [changes] = [one for one in described(api) if one.path == "/changes"]
    with pytest.raises(BaseExceptionGroup, match="violates schema"):
        call(good_case(changes))


def test_the_released_schemas_keep_their_names():
    assert set(RELEASED_SCHEMAS.split()) <= set(create_api(None).openapi()["components"]["schemas"])


def _deletions_last(operation):
    return operation.method == "delete", -len(operation.path)
