import dataclasses
import hashlib
import json
import random
import tracemalloc
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from wordfreq import top_n_list

from scoring.fitting import fit
from scoring.inputs import Document, Page, Profile, Term, Tripwire
from scoring.numeric.arrays import MIXER, ngram_hashes
from scoring.numeric.packing import pack
from scoring.results import Verdict
from scoring.retrieval.fingerprints import BITS, RUN, fingerprints_at_each_word
from scoring.scorer import Scorer
from scoring.sealing.file import SealError, dump, load
from scoring.sealing.seal import SealedProfile
from scoring.terms.extraction import propose_terms
from scoring.text.tokens import tokenize
from tests.support.scene import CLOSURES, FINANCING, MEMO, PRICE, TERMS, TRIPWIRE

FILLER = "The weather was fine, and most of the town had gone to the beach for the afternoon. "


def profile_of(*texts, **more):
    documents = [Document(number, f"document {number}", text) for number, text in enumerate(texts, 1)]
    return Profile(1, "merger", **{"terms": propose_terms(documents), "documents": documents} | more)


def scorer_of(file):
    seal, bare = load(file), Profile(1, "merger")
    return Scorer([seal.fit(bare, {document.id: document.id for document in seal.documents})])


def sealed(profile):
    return scorer_of(dump(SealedProfile.of(profile, [])))


def findings(scorer, text):
    return [one for one in scorer.assess(Page(text)) if one.verdict is not Verdict.CLEAR]


@cache
def made_up_documents():
    """Enough of them, sharing enough words, for every graph to be learnt."""
    dice, words = random.Random(1), [word for word in top_n_list("en", 3000)[500:] if word.isalpha()]
    return [" ".join(dice.choices(words, k=300)) for _ in range(60)]


def numbers_in(value):
    if isinstance(value, np.ndarray):
        return set(value.ravel().tolist()) if value.dtype.kind in "iu" else set()
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    return set().union(*map(numbers_in, value)) if isinstance(value, list | tuple) else set()


def test_fifty_words_are_found_wherever_they_start():
    scorer, words = sealed(profile_of(FILLER.upper()[::-1] * 3, MEMO)), MEMO.split()
    for start in range(len(words) - 50):
        excerpt = " ".join(words[start : start + 50])
        [finding] = findings(scorer, page := FILLER + excerpt + " " + FILLER)
        [match] = finding.matches
        [passage] = match.passages

        assert (finding.verdict, match.document) == (Verdict.COPIED, "document 2")
        assert page[passage.page_start : passage.page_end] in excerpt
        assert abs(passage.document_start - MEMO.index(words[start], len(" ".join(words[:start])))) < 120
        assert 0.2 < match.exposure < 0.4


def test_public_text_raises_no_alarm_and_the_closest_version_is_named():
    scorer = sealed(profile_of(MEMO, CLOSURES, public=[Document(9, "release", PRICE)]))

    assert not findings(scorer, FILLER + PRICE)
    assert [match.document for match in findings(scorer, CLOSURES + FINANCING)[0].matches] == ["document 1"]


def test_hashed_terms_and_tripwires_make_a_page_suspected_and_are_named_from_it():
    terms = [term.partition("=")[0] for term in TERMS]
    file = dump(SealedProfile.of(Profile(1, "battery", list(map(Term, terms)), [Tripwire((TRIPWIRE,))]), []))
    [by_terms], [by_wire] = (findings(scorer_of(file), page) for page in (", ".join(terms).upper(), TRIPWIRE))

    assert not any(word.lower().encode() in file.lower() for word in (*terms, TRIPWIRE))
    assert (by_terms.verdict, by_wire.verdict) == (Verdict.SUSPECTED, Verdict.SUSPECTED)
    assert "SOLID ELECTROLYTE" in by_terms.why


def test_a_dictionary_recovers_words_but_not_which_follows_which():
    """The attacker knows the method and has the right dictionary. Graphs that are merely masked fail this test."""
    texts = made_up_documents()
    profile = profile_of(*texts[:30], terms=[], public=[Document(99, "", text) for text in texts[30:]])
    stems = tokenize(texts[0]).content().stems
    neighbours = ngram_hashes(stems, 2).tolist()
    backwards = ngram_hashes(stems[::-1], 2).tolist()

    def confirmed(numbers, guesses):
        return len(numbers & set(guesses)) / len(guesses)

    seal = load(dump(SealedProfile.of(profile, [])))
    in_file, merely_masked = numbers_in([seal.documents, seal.graphs()]), numbers_in(fit(profile).context.masked())

    assert confirmed(in_file, stems.tolist()) > 0.5
    assert confirmed(merely_masked, neighbours) > confirmed(merely_masked, backwards) + 0.05
    assert confirmed(in_file, neighbours) < 0.05
    assert confirmed(in_file, ngram_hashes(stems, 3).tolist()) < 0.02


def test_knowing_one_run_gives_no_start_on_the_next():
    [document] = load(dump(SealedProfile.of(profile_of(MEMO), []))).documents
    known = np.isin(fingerprints_at_each_word(tokenize(MEMO).stems), document.fingerprints)

    assert all(later - earlier == RUN for earlier, later in pairwise(np.flatnonzero(known)))


def test_a_fingerprint_does_not_single_out_its_words():
    """Even with seven of a run's ten words given, wrong endings from a dictionary of 500 fit as well as the true."""
    run = tokenize(MEMO).stems[:RUN]
    wanted = load(dump(SealedProfile.of(profile_of(MEMO), []))).documents[0].fingerprints[0]
    dictionary = np.setdiff1d(tokenize(" ".join(top_n_list("en", 600))).stems, run)[:500]
    # The hash is linear, so endings are tried as an attacker would: by adding up what each word contributes.
    opening = ngram_hashes(np.append(run[:7], np.zeros(3, np.uint64)), RUN)
    last_two = (dictionary[:, None] * MIXER + dictionary).ravel()
    fitting = sum(
        int((((opening + eighth + last_two) * MIXER) >> np.uint64(64 - BITS) == wanted).sum())
        for eighth in dictionary * MIXER * MIXER
    )

    assert fitting >= 2


def test_graphs_hold_no_figure_and_no_word_of_a_single_document():
    seal = SealedProfile.of(profile_of(f"{PRICE} 7391 zanzibar", f"{PRICE} 7391"), [])
    shared, figure, lone = tokenize("founders 7391 zanzibar").stems.tolist()

    assert numbers_in(seal.graphs()) & {shared, figure, lone} == {shared}


def test_a_damaged_or_foreign_file_is_refused_by_name():
    file = dump(SealedProfile.of(profile_of(MEMO), []))
    for data, complaint in [
        (b"", "not a sealed profile"),
        (file[:-1], "cut short"),
        (file[:-9] + bytes([file[-9] ^ 1]) + file[-8:], "damaged"),
        (file.replace(b"profile 1.", b"profile 7.", 1), "another release"),
    ]:
        with pytest.raises(SealError, match=complaint):
            load(data)


def test_graphs_of_another_release_are_left_out_and_copies_still_found():
    file = dump(dataclasses.replace(SealedProfile.of(profile_of(MEMO, PRICE), []), graphs_version="other"))

    assert findings(scorer_of(file), CLOSURES)[0].verdict is Verdict.COPIED


def refiled(packed):
    """With the right first line and checksum."""
    first_line, _, _ = dump(SealedProfile.of(Profile(1, "empty"), [])).partition(b"\n")
    return first_line + b"\n" + hashlib.sha256(packed).digest() + packed


def with_graph(seal, **changes):
    graphs = seal.graphs()
    coban = dataclasses.replace(graphs.models.coban, graph=dataclasses.replace(graphs.models.coban.graph, **changes))
    packed = pack(dataclasses.replace(graphs, models=dataclasses.replace(graphs.models, coban=coban)))
    return dataclasses.replace(seal, packed_graphs=np.frombuffer(packed, np.uint8))


def test_a_small_file_that_would_take_much_memory_is_refused():
    seal = SealedProfile.of(profile_of(MEMO, PRICE + CLOSURES), [])
    many_values = b"[" + b"0," * 9_000_000 + b"0]"
    for file, complaint in [
        (refiled(len(many_values).to_bytes(8) + many_values), "too many"),
        (dump(with_graph(seal, reach=10**6)), "do not fit"),
        (dump(with_graph(seal, terms=np.zeros(1000, np.uint64))), "do not fit"),
    ]:
        with pytest.raises(SealError, match=complaint):
            load(file)


def test_graphs_that_give_no_number_abstain_and_the_copy_is_still_found():
    seal = SealedProfile.of(profile_of(MEMO, PRICE + CLOSURES), [])
    endless = np.full_like(seal.graphs().models.coban.graph.scores, np.inf)
    with np.errstate(invalid="ignore"):
        [finding] = findings(scorer_of(dump(with_graph(seal, scores=endless))), MEMO)

    assert (finding.verdict, finding.detectors["coban"].score) == (Verdict.COPIED, None)


def forged(packed, dice):
    """With one value of its header changed, or some bytes of its arrays."""
    end = 8 + int.from_bytes(packed[:8])
    header, arrays = json.loads(packed[8:end]), bytearray(packed[end:])
    if dice.random() < 0.3:
        for _ in range(20):
            arrays[dice.randrange(len(arrays))] = dice.randrange(256)
    else:
        holder, place = header, dice.randrange(len(header))
        while isinstance(part := holder[place], list | dict) and part and dice.random() < 0.85:
            holder, place = part, dice.choice(list(part) if isinstance(part, dict) else range(len(part)))
        holder[place] = dice.choice([None, -1, 0, 1, 2**70, float("nan"), "<f8", "|O", "", [], [3], [1, 1], {}])
    text = json.dumps(header).encode()
    return len(text).to_bytes(8) + text + bytes(arrays)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_forged_file_is_refused_or_does_no_harm():
    seal = SealedProfile.of(profile_of(MEMO, PRICE + CLOSURES, tripwires=[Tripwire(("bridge loan", "bond"))]), [])
    dice, refused = random.Random(2), 0
    for trial in range(400):
        graphs = forged(seal.packed_graphs.tobytes(), dice) if trial % 2 else seal.packed_graphs.tobytes()
        packed = pack(dataclasses.replace(seal, packed_graphs=np.frombuffer(graphs, np.uint8)))
        try:
            scorer = scorer_of(refiled(packed if trial % 2 else forged(packed, dice)))
        except SealError:
            refused += 1
        else:
            [assessment] = scorer.assess(Page(MEMO), every_detector=True)
            json.dumps(dataclasses.asdict(assessment), allow_nan=False)

    assert 50 < refused < 350


def test_a_page_of_zeros_beside_a_sealed_sheet_of_them_hides_no_leak_and_needs_little_memory():
    scorer = sealed(profile_of(MEMO, "0 " * 3000))
    tracemalloc.start()
    [finding] = findings(scorer, "0 " * 10_000 + FINANCING)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert [match.document for match in finding.matches] == ["document 1"]
    assert peak < 100_000_000


def test_the_graphs_of_a_file_from_the_first_release_are_still_used():
    assert SealedProfile.of(profile_of(MEMO), []).graphs_version == "965563a9"
