"""Profiles fitted, packed and scored, as the service does it."""

import json
import subprocess
import sys
from dataclasses import asdict, replace
from datetime import UTC, datetime
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.detectors import DETECTOR_NAMES, DetectorInput, PassageDetector
from scoring.fitting import FittedProfile, StaleFitError, fit
from scoring.inputs import Document, Page, Profile, Term, Tripwire
from scoring.numeric.packing import pack
from scoring.results import Match, MatchKind, Verdict
from scoring.scorer import Scorer
from scoring.terms.extraction import propose_terms
from tests.scoring.matching.texts import CLAUSES

TERMS = [Term("Project Lantern", 3), Term("Tarnwick", 2, ("TWK Holdings",)), Term("acquisition"), Term("redundancy")]
ABOUT = "Project Lantern is the acquisition of Tarnwick, and redundancies will follow it."
FILLER = "The ferry leaves at nine and the crossing is usually calm. " * 20
MEMO = Document(
    7,
    "memo.txt",
    """Brindlow Ceramics will buy the Tarnwick kiln from its receivers in May, provided that the flue passes
inspection. The glazing line at Orlenda closes in the same week, and its forty decorators will be offered redundancy
or a transfer. Nobody outside the steering group may be told before the lenders have signed the waiver, because the
Tarnwick receivers would raise their price and the Brindlow unions would call a ballot.""",
)
RELEASE = "We are proud to announce Project Lantern, our acquisition of Tarnwick, with no redundancy at either firm."


def scorer(*profiles):
    return Scorer([FittedProfile.from_bytes(pack(fit(profile))) for profile in profiles])


@cache
def term_scorer():
    proposed = [replace(term, proposed=True) for term in TERMS]
    choices = TERMS, TERMS[1:2], TERMS[2:], TERMS[2:3], proposed, TERMS[:1] + proposed[1:]
    return scorer(*(Profile(1, "deal", terms, threshold=k) for terms in choices for k in (None, 0.3)))


def assess(text, *, first_seen=None, every_detector=False, **profile):
    page = Page(text, first_seen=first_seen)
    return scorer(Profile(1, "deal", **profile)).assess(page, every_detector=every_detector)


def verdict(text, **profile):
    return next((one.verdict for one in assess(text, **profile)), Verdict.CLEAR)


@pytest.mark.parametrize("text", [ABOUT, FILLER + ABOUT + FILLER, ABOUT.replace("Tarnwick", "TWK holdings").upper()])
def test_a_page_about_the_terms_is_suspected(text):
    [finding] = assess(text, terms=TERMS)

    assert finding.verdict == Verdict.SUSPECTED
    assert (
        finding.why
        == "The page is about the profile's terms: “Project Lantern”, “Tarnwick”, “redundancy” and “acquisition”."
    )
    assert list(finding.term_counts.values()) == [1, 1, 1, 1]


@pytest.mark.parametrize("every_detector", [False, True])
@pytest.mark.parametrize(
    "text",
    ["", FILLER, "Project Lantern shines. " * 50, FILLER.join(term.words + ". " for term in TERMS)],
    ids=["empty", "no term", "one term repeated", "every term somewhere"],
)
def test_pages_that_only_look_close_are_clear_and_have_no_distance(text, every_detector):
    for assessment in assess(text, terms=TERMS, every_detector=every_detector, threshold=0.01):
        assert (assessment.verdict, assessment.distance) == (Verdict.CLEAR, None)
        assert assessment.detectors["hyperbolic"].score == 0
    assert verdict(ABOUT, terms=TERMS, threshold=0.01) == Verdict.SUSPECTED


def test_a_page_on_the_same_subject_is_clear_but_keeps_its_distance_for_tuning():
    text = "Every acquisition brings talk of redundancy."
    [assessment] = assess(text, terms=TERMS)

    assert assessment.verdict == Verdict.CLEAR
    assert 0.9 < assessment.distance < 1.3
    assert verdict(text, terms=TERMS, threshold=0.2) == Verdict.SUSPECTED


@pytest.mark.parametrize("radius", [0.1, 1, 30])
def test_a_radius_alone_leaves_the_verdicts_sensible(radius):
    terms = [Term("Tarnwick"), Term("Brindlow"), Term("Orlenda"), Term("Velmora")]

    assert verdict("Tarnwick Brindlow Orlenda Velmora", terms=terms, radius=radius) == Verdict.SUSPECTED
    assert verdict("Tarnwick Brindlow", terms=terms, radius=radius) == Verdict.CLEAR


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["Tarnwick"], "We drove past Tarnwick.", Verdict.SUSPECTED),
        (["budget"], "We travel on a budget.", Verdict.CLEAR),
        (
            ["budget"],
            "The budget is late, the budget is cut, and next year's budget is smaller than this budget.",
            Verdict.SUSPECTED,
        ),
        (["Tarnwick", "budget"], "Tarnwick has a new budget.", Verdict.SUSPECTED),
        (["Tarnwick", "budget"], "Tarnwick, Tarnwick, Tarnwick.", Verdict.CLEAR),
        (["price", "market"], "The price at the market was fair.", Verdict.CLEAR),
        (["Tarnwick", "tarnwick", "+++"], "We drove past Tarnwick.", Verdict.SUSPECTED),
        (["收购", "陶瓷工厂"], "董事会决定收购那家陶瓷工厂。", Verdict.SUSPECTED),
    ],
)
def test_one_or_two_terms(terms, text, expected):
    assert verdict(f"{text} {FILLER}", terms=[Term(words) for words in terms]) == expected


@pytest.mark.parametrize(
    ("text", "tripped"),
    [
        ("Ask about BLUE  herons.", ["BLUE  herons"]),
        ("See #BlueHeron and blue_heron.pdf", ["BlueHeron", "blue_heron"]),
        ("A blue sky and a heron.", []),
        ("The ballot one two three four Orlenda", ["ballot", "Orlenda"]),
        ("Orlenda one two three four five ballot", []),
        (f"Orlenda. {FILLER} Orlenda ballot", ["Orlenda", "ballot"]),
    ],
)
def test_tripwires(text, tripped):
    wires = [Tripwire(("Blue Heron",)), Tripwire(("Orlenda", "ballot"), within=5), Tripwire(("?",))]
    [assessment] = assess(text, tripwires=wires, every_detector=True)

    assert [text[start:end] for start, end in assessment.tripwires] == tripped
    assert verdict(text, tripwires=wires) == (Verdict.SUSPECTED if tripped else Verdict.CLEAR)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"COMPANY CONFIDENTIAL\n\nThe Tarnwick figures. {FILLER}", Verdict.SUSPECTED),
        (f"COMPANY CONFIDENTIAL\n\n{FILLER}", Verdict.CLEAR),
        (f"COMPANY CONFIDENTIAL\n\nAn acquisition. {FILLER}", Verdict.CLEAR),
        (f"COMPANY CONFIDENTIAL\n\n{FILLER * 3} The Tarnwick figures.", Verdict.CLEAR),
        (f"Tarnwick said that the figures were confidential. {FILLER}", Verdict.CLEAR),
    ],
)
def test_a_label_counts_only_beside_the_terms(text, expected):
    assert verdict(text, terms=TERMS) == expected


def test_standard_wording_backs_a_label_only_where_it_is_not_to_be_expected():
    terms = [Term("Tarnwick", 9), Term("warranty"), Term("patent")]
    marked = "COMPANY CONFIDENTIAL\n\n"

    assert verdict(marked + CLAUSES, terms=terms) == Verdict.CLEAR
    assert verdict(f"{marked}Tarnwick agrees. {CLAUSES} {FILLER}", terms=[*terms, *TERMS]) == Verdict.SUSPECTED
    assert (
        verdict(f"{marked}The glaze has no warranty, and no patent either. {FILLER}", terms=terms) == Verdict.SUSPECTED
    )


def test_a_fields_own_vocabulary_does_not_suspect_its_standard_wording():
    terms = [Term("confidential information"), Term("disclosing party"), Term("injunctive relief")]

    assert verdict(CLAUSES, terms=terms) == Verdict.CLEAR
    assert verdict(f"Tarnwick agrees. {CLAUSES}", terms=[*terms, Term("Tarnwick")]) == Verdict.SUSPECTED


def test_idle_sentences_that_each_hold_a_term_are_no_rewording():
    idle = "Brindlow won on Saturday. My kiln is cold. Tarnwick has a nice pub. The flue smokes. Orlenda is far away."

    assert verdict(idle, documents=[MEMO]) == Verdict.CLEAR


@pytest.mark.parametrize("role", ["public", "exclusions"])
def test_public_text_is_no_evidence(role):
    profile = {"terms": TERMS, "tripwires": [Tripwire(("Project Lantern",))], role: [Document(1, "release", RELEASE)]}
    leaky = f"{RELEASE} Staff call it Project Lantern."

    assert verdict(f"From our inbox: {RELEASE} {FILLER}", **profile) == Verdict.CLEAR
    assert assess(leaky, **profile)[0].tripwires == ((leaky.rindex("Project"), len(leaky) - 1),)


def test_text_is_public_only_from_its_release():
    public = [Document(1, "release", RELEASE, datetime(2020, 6, 1, tzinfo=UTC))]

    assert (
        verdict(RELEASE, terms=TERMS, public=public, first_seen=datetime(2020, 5, 1, tzinfo=UTC)) == Verdict.SUSPECTED
    )
    assert verdict(RELEASE, terms=TERMS, public=public) == Verdict.CLEAR


def test_proposed_terms_do_not_suspect_a_page_that_merely_names_the_parties():
    text = "Brindlow Ceramics and the Tarnwick kiln both opened their doors to visitors at the weekend."

    assert verdict(text, terms=propose_terms([MEMO]), documents=[MEMO]) == Verdict.CLEAR


def test_a_finding_carries_every_result_and_survives_json():
    [finding] = assess(FILLER + MEMO.text, terms=propose_terms([MEMO]), documents=[MEMO])

    assert (finding.verdict, [match.document for match in finding.matches]) == (Verdict.COPIED, ["memo.txt"])
    assert finding.detectors.keys() == set(DETECTOR_NAMES)
    assert all(result.reasons for result in finding.detectors.values())
    assert json.loads(json.dumps(asdict(finding), allow_nan=False))["verdict"] == "copied"


@pytest.mark.parametrize(
    ("kind", "verbatim", "relation"),
    [
        (MatchKind.WORDING, 0.004, "are put in other words"),
        (MatchKind.WORDING, 0.4, "are 40% word for word"),
        (MatchKind.WORDING, 1.0, "are word for word"),
        (MatchKind.FACTS, 0.0, "give a document's figures"),
        (MatchKind.RECORDS, 0.0, "hold a table's records"),
    ],
)
def test_the_reason_says_how_the_passages_stand_to_the_document(kind, verbatim, relation):
    match = Match(MEMO.id, MEMO.name, 0.9, verbatim, 0.5, (), kind=kind)
    results = PassageDetector().score(DetectorInput(fit(Profile(1, "profile")), Page(ABOUT), [match]))
    assert results["passages"].reasons == (f"The closest passages {relation}.",)


def test_profiles_are_assessed_gravest_first_and_only_if_nominated():
    several = scorer(
        Profile(1, "unrelated", terms=[Term("Velmora")]),
        Profile(2, "near", terms=[Term("kiln"), Term("flue"), Term("Velmora"), Term("Quenby")]),
        Profile(3, "wire", tripwires=[Tripwire(("Orlenda",))]),
        Profile(4, "memo", documents=[MEMO]),
    )
    assessments = several.assess(Page(MEMO.text))

    assert [(one.profile, one.verdict) for one in assessments] == [
        ("memo", "copied"),
        ("wire", "suspected"),
        ("near", "clear"),
    ]
    assert several.assess(Page(FILLER)) == []
    assert len(several.assess(Page(FILLER), every_detector=True)) == 4


@given(st.lists(st.sampled_from([*(term.words for term in TERMS), "\nCONFIDENTIAL\n", "calm sea " * 9]), max_size=9))
def test_neither_the_prefilter_nor_doing_without_near_misses_loses_a_finding(words):
    page = Page(" ".join(words))
    options = {"every_detector": True}, {}, {"near_misses": False}
    findings = [[one for one in term_scorer().assess(page, **option) if one.verdict != "clear"] for option in options]

    assert findings[0] == findings[1] == findings[2]


def test_an_empty_profile_abstains_and_no_profile_gives_nothing():
    [assessment] = assess(ABOUT, every_detector=True)

    assert [name for name, result in assessment.detectors.items() if result.score is not None] == ["label"]
    assert scorer().assess(Page(ABOUT)) == []


def test_a_fit_from_another_version_or_a_damaged_one_is_stale():
    fitted = fit(Profile(1, "deal", TERMS))

    for data in (pack(replace(fitted, version="0")), pack(fitted)[:100]):
        with pytest.raises(StaleFitError):
            FittedProfile.from_bytes(data)


def test_the_graphs_are_learnt_again_only_when_what_they_learn_from_has_changed():
    earlier = fit(profile := Profile(1, "deal", documents=[MEMO]))
    assert not earlier.has_texts_of(replace(profile, public=[MEMO]))

    assert fit(replace(profile, terms=TERMS, threshold=0.5), earlier=earlier).context is earlier.context
    for change in ({"graph_edits": {"board": 0}}, {"background": [Document(2, "page", ABOUT)]}):
        changed = replace(profile, **change)
        assert pack(fit(changed, earlier=earlier)) == pack(fit(changed)) != pack(earlier)


def test_checking_imports_no_heavy_library(tmp_path):
    (tmp_path / "fit").write_bytes(pack(fit(Profile(1, "deal", TERMS, documents=[MEMO]))))
    script = f"""
import pathlib, sys
from scoring.fitting import FittedProfile
from scoring.inputs import Page
from scoring.scorer import Scorer
profile = FittedProfile.from_bytes(pathlib.Path("fit").read_bytes())
[finding] = Scorer([profile]).assess(Page({"CONFIDENTIAL " + MEMO.text!r}))
print(finding.verdict, *{{"scipy", "sklearn"}} & set(sys.modules))
"""

    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "copied\n"
