"""The learnt detectors together, on an invented field with a secret subject and public ones."""

import json
import random
from dataclasses import asdict, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.context import corpus
from scoring.context.models import NAMES, ContextDetectors
from scoring.decision.thresholds import MAX_P_VALUE
from scoring.fitting import fit
from scoring.inputs import Document, Page, Profile
from scoring.numeric.packing import pack, unpack
from scoring.results import Verdict
from scoring.scorer import Scorer
from scoring.sealing.file import dump, load
from scoring.sealing.seal import SealedProfile
from tests.support.prose import prose


def vocabulary(prefix, size):
    return [f"{prefix}{first}{second}k" for first in "bcdfghklmp" for second in ("ab", "od", "ug", "az", "ox")][:size]


FIELD = vocabulary("fo", 50) + vocabulary("fu", 50) + vocabulary("fa", 50)
SECRET, OPEN = vocabulary("zo", 15), vocabulary("vu", 15)


def story(subject, seed, field=FIELD):
    rng = random.Random(f"{subject[0]}{seed}")
    return " ".join(rng.choice(subject if rng.random() < 0.25 else field) for _ in range(80))


def documents(texts):
    return [Document(number, f"{number}.txt", text) for number, text in enumerate(texts)]


PROFILE = Profile(
    1,
    "secret",
    documents=documents(story(SECRET, seed) for seed in range(40)),
    public=documents(story(OPEN, seed) for seed in range(200)),
)
UNSEEN, INNOCENT = ([Page(story(subject, seed)) for seed in range(1000, 1020)] for subject in (SECRET, OPEN))


@pytest.fixture(scope="module")
def graphs():
    return ContextDetectors.fit(PROFILE)


def convicts(graphs, page):
    return any((result.p_value or 1) <= MAX_P_VALUE for result in graphs.score(page).values())


@pytest.mark.parametrize("name", NAMES)
def test_unseen_confidential_stories_outscore_innocent_ones(graphs, name):
    unseen, innocent = ([graphs.score(page)[name].score for page in pages] for pages in (UNSEEN, INNOCENT))
    assert min(unseen) > max(innocent)


def test_the_prefilter_lets_an_unseen_story_through_to_be_suspected():
    scorer = Scorer([fit(PROFILE)])

    def suspected(page):
        return any(assessment.verdict == Verdict.SUSPECTED for assessment in scorer.assess(page))

    assert sum(map(suspected, UNSEEN)) >= 18
    assert sum(map(suspected, INNOCENT)) <= 1


def test_sealed_graphs_still_suspect_an_unseen_story():
    """They learn from an unseeded shuffle, hence the wide margins."""
    bare = Profile(1, "sealed")
    scorer = Scorer([load(dump(SealedProfile.of(PROFILE, []))).fit(bare, {})])
    unseen, innocent = (
        sum(assessment.verdict == Verdict.SUSPECTED for page in pages for assessment in scorer.assess(page))
        for pages in (UNSEEN, INNOCENT)
    )
    assert unseen >= 10
    assert innocent <= 5


@pytest.mark.parametrize("name", NAMES)
def test_a_story_is_located_in_a_long_page(graphs, name):
    before, leak = prose(3_000, seed=1), UNSEEN[0].text
    start, end = graphs.score(Page(f"{before} {leak} {prose(3_000, seed=2)}"))[name].details.window
    assert start < len(before) + len(leak)
    assert end > len(before)


@pytest.mark.parametrize("name", ["coban", "cbdlp", "agw"])
def test_the_matched_graph_is_plain_data_in_the_pages_words(graphs, name):
    result = graphs.score(UNSEEN[0])[name]
    drawing = json.loads(json.dumps(asdict(result.details)))["graph"]
    assert all(node["term"] in UNSEEN[0].text for node in drawing["nodes"])
    assert drawing["edges"]
    assert all(drawing["nodes"][edge["source"]]["key"] for edge in drawing["edges"])
    assert any(word in result.reasons[0] for word in SECRET)


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"public": ()}, "It needs 10 documents"),
        ({"public": (), "background": PROFILE.public}, "takes public text"),
        ({"public": PROFILE.public[:50]}, "takes 100 public texts"),
        ({"public": documents(story(SECRET, seed) for seed in range(100, 300))}, "too like the public text"),
        ({"public": documents(prose(80, seed) for seed in range(200))}, "not from the documents' field"),
    ],
)
def test_without_fit_public_text_nothing_is_convicted(changes, reason):
    graphs = ContextDetectors.fit(replace(PROFILE, **changes))
    assert not any(convicts(graphs, page) for page in UNSEEN)
    assert reason in graphs.score(UNSEEN[0])["likeness"].reasons[-1]
    assert not len(graphs.prefilter_rule.keys)


def test_a_few_words_of_the_subject_do_not_convict(graphs):
    assert convicts(graphs, UNSEEN[0])
    assert not convicts(graphs, Page(f"{SECRET[0]} " * 50))
    assert not convicts(graphs, Page(f"{prose(300)} {SECRET[0]} {SECRET[1]}"))


@pytest.mark.parametrize("name", ["coban", "cbdlp", "agw"])
def test_one_document_is_enough_to_rank_its_excerpt_first(name):
    graphs = ContextDetectors.fit(Profile(1, "one", documents=PROFILE.documents[:1]))
    excerpt = " ".join(PROFILE.documents[0].text.split()[20:60])
    pages = [Page(f"{prose(200)} {text}") for text in (excerpt, INNOCENT[0].text)]
    leaking, innocent = (graphs.score(page)[name].score for page in pages)
    assert leaking > innocent


def test_a_masked_graph_holds_no_spelling_and_says_the_same(graphs):
    plain, masked = pack(graphs), pack(graphs.masked())
    assert SECRET[0].encode() in plain
    assert not any(word.encode() in masked for word in SECRET + FIELD)
    assert all(unpack(ContextDetectors, masked).score(page) == graphs.score(page) for page in UNSEEN[:3] + INNOCENT[:3])


def test_fitting_is_repeatable_whatever_the_order_of_the_documents(graphs):
    assert pack(ContextDetectors.fit(replace(PROFILE, documents=PROFILE.documents[::-1]))) == pack(graphs)


def test_edits_strike_out_and_reweight_terms_by_any_spelling(graphs):
    assert {key.term for key in graphs.view(10)} <= set(SECRET)
    struck, raised = SECRET[0], FIELD[0]
    edited = ContextDetectors.fit(replace(PROFILE, graph_edits={f"{struck.upper()}S": 0, raised: 900, "the": 5}))
    view = edited.view(10)
    assert [(key.term, key.score) for key in view if key.edited] == [(raised, 900), (f"{struck.upper()}S", 0)]
    assert struck not in {word for key in view for word in (key.term, *dict(key.context))}
    page = Page(next(document.text for document in PROFILE.documents if raised in document.text))
    assert edited.score(page)["coban"].details.graph.nodes[0].term == raised
    assert edited.score(Page(struck))["linear"].score == 0 < graphs.score(Page(struck))["linear"].score


def test_bare_numbers_count_but_are_not_shown_as_key_terms():
    subject = [*SECRET[:4], "0000", "4711"]
    graphs = ContextDetectors.fit(replace(PROFILE, documents=documents(story(subject, seed) for seed in range(40))))
    assert '["0000"' in graphs.legend
    result = graphs.score(Page(story(subject, 1000)))["coban"]
    shown = [key.term for key in graphs.view()]
    shown += [node.term for node in result.details.graph.nodes if node.key]
    assert {*shown} & {*subject} == {*SECRET[:4]}


def test_a_large_collection_is_sampled_from_many_documents(monkeypatch):
    monkeypatch.setattr(corpus, "CONFIDENTIAL_CHARACTERS", 30_000)
    texts = corpus.TrainingCorpus.of(documents(prose(2_000, seed) for seed in range(10)), []).texts
    assert [len(text) for text in texts] == [3_000] * 10


def test_without_documents_or_words_every_detector_abstains(graphs):
    for results in (ContextDetectors.fit(Profile(1, "terms only")).score(UNSEEN[0]), graphs.score(Page("… of the"))):
        assert [(result.score, len(result.reasons)) for result in results.values()] == [(None, 1)] * len(NAMES)


TEXTS = st.lists(st.sampled_from(["the", "new", "falcon", "merger", "7", "北京", "."]), max_size=12).map(" ".join)


@given(
    st.lists(TEXTS, max_size=14),
    st.lists(TEXTS, max_size=14),
    TEXTS,
    st.dictionaries(st.sampled_from(["falcon", "new", "falcon merger"]), st.sampled_from([0, 50])),
)
def test_any_small_profile_fits_and_scores(secret, public, page, edits):
    profile = Profile(1, "any", documents=documents(secret), public=documents(public), graph_edits=edits)
    results = unpack(ContextDetectors, pack(ContextDetectors.fit(profile))).score(Page(page))
    assert tuple(results) == NAMES
    json.dumps([result.score for result in results.values()], allow_nan=False)
