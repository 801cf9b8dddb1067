import pytest

from monitor import clock
from monitor.profiles.catalogue import create_profile, get_profile
from monitor.profiles.registration import ProfileAdditions, register
from monitor.profiles.term_input import TermInput
from monitor.profiles.tuning import load_tuning
from monitor.store.tables.findings import Evidence, Finding, ReviewState
from monitor.store.tables.pages import Page, PageScores, PageVersion, ProfileRanking
from monitor.store.tables.profiles import Profile
from scoring.results import Verdict
from scoring.terms.hyperbolic import HyperbolicMeasure

PAGES = [  # distance, and the finding on it
    (0.1, Verdict.COPIED, ReviewState.DISMISSED),
    (0.2, Verdict.SUSPECTED, ReviewState.CONFIRMED),
    (0.4, Verdict.SUSPECTED, ReviewState.DISMISSED),
    (0.5, Verdict.SUSPECTED, ReviewState.OPEN),
    (0.9, None, None),
    (1.2, None, None),
]


@pytest.fixture
def scanned(store):
    profile_id = create_profile(store, "deal").id
    register(store, profile_id, ProfileAdditions(terms=[TermInput(word) for word in ("ferry", "shipyard", "merger")]))
    with store.write() as session:
        for distance, verdict, state in PAGES:
            session.add(page := Page(url=f"http://a.test/{distance}", digest=str(distance), site_digest="a"))
            session.flush()
            times = dict.fromkeys(["first_seen_at", "last_seen_at"], clock.now())
            fetched = {"origin": "FETCHED", "digest": page.digest, "size": 1, "final_url": page.url, "headers": {}}
            session.add(version := PageVersion(page_id=page.id, **times, **fetched))
            session.flush()
            place, judged = (
                {"page_id": page.id, "profile_id": profile_id},
                {"verdict": verdict or "CLEAR", "score": 0.5},
            )
            scores = {"distance": distance, "term_counts": [], "other_grounds": verdict is Verdict.COPIED}
            session.add(PageScores(**place, **judged, **scores, version_id=version.id))
            if verdict:
                facts = {"site_digest": "a", "leak_id": 1, "tripped": False, "exposure": 0, "found_at": clock.now()}
                session.add(finding := Finding(**place, **facts, **times, **judged, state=state))
                session.flush()
                texts = dict.fromkeys(["title", "why", "documents", "assessment", "excerpts", "dismissed"], "")
                session.add(Evidence(finding_id=finding.id, version_id=version.id, **texts))
        revision = session.get_one(Profile, profile_id).revision
        session.add(ProfileRanking(profile_id=profile_id, made_at=clock.now(), revision=revision, reach=2, path=[]))
    return profile_id


def tune(seepage, *options):
    return seepage("tune", "deal", *options, "--json").records[0]


def threshold_for(line):
    return HyperbolicMeasure.with_line(line, 1.5).threshold


def test_a_new_radius_leaves_the_alarm_line_where_it_was(seepage, store, scanned):
    shown = tune(seepage, "--radius", 3, "--save")
    assert shown["entering"] == shown["leaving"] == []
    measure = load_tuning(store, scanned).measure
    assert (measure.radius, measure.line) == (3, pytest.approx(shown["now"]["alarm_line"]))


def test_a_new_threshold_is_previewed_and_kept_only_on_request(seepage, store, scanned):
    assert [page["page"] for page in tune(seepage, "--threshold", threshold_for(1))["entering"]] == [
        "http://a.test/0.9"
    ]
    assert get_profile(store, scanned).threshold is None
    assert "1 page would enter" in seepage("tune", "deal", "--threshold", threshold_for(1), "--save").out
    assert load_tuning(store, scanned).measure.line == pytest.approx(1)
    tune(seepage, "--default", "--save")
    assert get_profile(store, scanned).threshold is None


def test_only_an_open_suspected_page_leaves(seepage, scanned):
    leaving = tune(seepage, "--threshold", threshold_for(0.05))["leaving"]
    assert [(page["distance"], page["review"]) for page in leaving] == [(0.5, "open")]


def test_the_suggestion_parts_confirmed_from_dismissed(seepage, scanned):
    assert 0.2 < tune(seepage, "--suggested")["new"]["alarm_line"] < 0.4


def test_the_radius_for_a_categoricity(seepage, scanned):
    assert tune(seepage, "--categoricity", 0.05)["new"]["categoricity"] == pytest.approx(0.05)


@pytest.mark.parametrize("options", [["--radius", 0.1], ["--threshold", 1], ["--categoricity", 0.99], ["--save"]])
def test_values_that_make_no_sense_are_refused(seepage, scanned, options):
    run = seepage("tune", "deal", *options)
    assert run.status == 2
    assert "a fault" not in run.err
