import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.errors import SeepageError
from monitor.profiles.term_input import format_weight, parse_aliases, parse_term, parse_weight
from monitor.profiles.term_tables import read_terms
from monitor.profiles.terms import parse_tripwire


@given(st.decimals(min_value="0.00001", max_value=10**6, places=5))
def test_a_weight_is_shown_as_it_is_stored(weight):
    assert parse_weight(format_weight(float(weight))) == float(weight)


@pytest.mark.parametrize("aliases", ["buyout|1,250 shares", "buyout, 1,250 shares", " buyout ; 1,250 shares |"])
def test_aliases_are_separated_alike_wherever_they_are_written(aliases):
    tables = (f'term,aliases\nmerger,"{aliases}"', f'term,weight\n"merger|{aliases}",2')
    read = [parse_term(f"merger | {aliases}"), *(read_terms(table.encode())[0] for table in tables)]
    assert {(term.words, term.aliases) for term in read} == {("merger", parse_aliases(aliases))}
    assert parse_aliases(aliases) == ("buyout", "1,250 shares")


@pytest.mark.parametrize("written", ["merger, takeover", "merger;takeover = 2", "merger,takeover|buyout"])
def test_a_list_is_not_taken_for_one_term(written):
    with pytest.raises(SeepageError, match="could be one term"):
        parse_term(written)


@pytest.mark.parametrize(
    ("written", "phrases", "within"),
    [
        *((f"Falcon{plus}takeover", ("Falcon", "takeover"), 20) for plus in ("+", " +", "+ ", "  +\u00a0")),
        ("Falcon+takeover~30", ("Falcon", "takeover"), 30),
        ("Falcon + takeover ~ 30 words", ("Falcon", "takeover"), 30),
        ("C++ rewrite + Falcon", ("C++ rewrite", "Falcon"), 20),
        ("+47 555 0100", ("+47 555 0100",), 20),
    ],
)
def test_a_tripwires_phrases_are_found_however_the_plus_is_spaced(written, phrases, within):
    tripwire = parse_tripwire(written)
    assert (tripwire.phrases, tripwire.within) == (phrases, within)


@pytest.mark.parametrize(("written", "cause"), [("Falcon|Kestrel", "no aliases"), ("Falcon takeover ~30", "Join two")])
def test_a_tripwire_that_would_not_do_what_was_meant_is_refused(written, cause):
    with pytest.raises(SeepageError, match=cause):
        parse_tripwire(written)
