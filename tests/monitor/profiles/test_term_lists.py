import pytest
from hypothesis import given
from hypothesis import strategies as st

from monitor.errors import SeepageError
from monitor.profiles.term_input import TermInput, parse_term
from monitor.profiles.term_tables import read_terms
from monitor.profiles.terms import parse_tripwire
from scoring.inputs import Tripwire
from tests.support.files import xlsx

CLEAN = "term,weight,aliases,never send\nmerger,2.5,takeover|buyout,\nMüller Werft,1,,yes\n"
TERMS = [TermInput("merger", 2.5, ("takeover", "buyout")), TermInput("Müller Werft", 1, None, True)]
ROWS = [line.split(",") for line in CLEAN.splitlines()]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("cp1252"),
        CLEAN.replace(",", ";").replace("2.5", "2,5").encode("utf-8-sig"),
        CLEAN.replace("term,weight,aliases,never send", " TERM , Weight (1-10),Synonyms,Never_Send").encode(),
        f"Terms,,,\nas of March,,,\n,,,\n{CLEAN}\n,,,\n".encode(),
        (CLEAN + CLEAN).encode(),
        (CLEAN + "Total,3.5,,\n").encode(),
        CLEAN.partition("\n")[2].encode(),
        "\n".join(",".join(["note", *reversed(row)]) for row in ROWS).encode(),
        xlsx({"Terms": ROWS}),
    ],
    ids=[
        "clean",
        "utf-16",
        "windows",
        "german",
        "headings",
        "titles",
        "repeated",
        "total",
        "headless",
        "reordered",
        "workbook",
    ],
)
def test_a_list_gives_the_same_terms_however_it_was_saved(saved):
    assert read_terms(saved) == TERMS


@pytest.mark.parametrize(
    ("headings", "yes"),
    [
        ("Suchbegriff;Gewichtung;Synonyme;Nicht senden", "Ja"),
        ("Trefwoord;Gewicht;Synoniemen;Nooit verzenden", "WAAR"),
        ("Mot-clé;Pondération;Alias;Ne jamais envoyer", "oui"),
        ("Término;Peso;Sinónimos;No enviar", "Sí"),
        ("Termo;Peso;Sinônimos;Não enviar", "sim"),
        ("Termine;Peso;Sinonimi;Non inviare", "sì"),
    ],
)
def test_headings_in_other_languages_are_understood(headings, yes):
    assert read_terms(f"{headings}\nmerger;2,5;takeover|buyout;\nMüller Werft;1;;{yes}\n".encode()) == TERMS


def test_a_column_that_numbers_the_rows_is_passed_over():
    assert read_terms(b"Nr.;Begriff\n1;Fusion\n2;Werft\n") == [TermInput("Fusion"), TermInput("Werft")]


def test_a_plain_list_keeps_a_late_term_that_looks_like_a_heading():
    words = ["merger", "shipyard", "ferry", "lender", "keyword", "harbour"]
    assert [term.words for term in read_terms("\n".join(words).encode())] == words


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("term,weight\nmerger,heavy\n", "row 2: The weight 'heavy'"),
        ("term,weight\nmerger,0\n", "row 2: .* above 0"),
        ("term,weight\nferry,1\nyard,2\nmerger,2,5\n", "row 4: It has more cells"),
        ("ferry,1\nmerger,2,5\n", "row 2: .* decimal comma"),
        ("term;weight\nmerger;1,250\n", "could be 1.250 or 1250"),
        ("term,weight\nmerger,1\nMerger,2\n", "row 3: .* twice"),
        ("term,weight\n,3\n", "row 2: .* no word"),
        ("term,never send\nfalcon,perhaps\n", "row 2: .* yes or no"),
        ("term,weight\n", "holds no terms"),
        ("term;weight\nmerger;1.250\nferry;0,5\n", "could be 1,250 or 1250"),
        ("Hasło;Waga\nfuzja;2\n", "row 1: .* No headings were recognised"),
        ("Term;Waga\nfuzja;2\n", "'Waga' may hold weights"),
        ("Term,Do not ever send\nanode,\nFalcon,never\n", "'Do not ever send' may say which terms to hold back"),
        ("Term,Weight,May send?\nanode,2,yes\nFalcon,1,no\n", "'May send\\?' may say which terms to hold back"),
        ("Sperren;Begriff\nx;Falcon\n;Anode\n", "'Sperren' may say which terms to hold back"),
        ("anode,2,\nFalcon,1,yes\n", "third column may say which terms to hold back"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_row(table, complaint):
    with pytest.raises(SeepageError, match=complaint):
        read_terms(table.encode())


def test_other_weights_settle_what_a_comma_means():
    assert [term.weight for term in read_terms(b"term;weight\nmerger;1,250\nferry;0,5\n")] == [1.25, 0.5]


@pytest.mark.parametrize(
    ("written", "term"),
    [
        ("merger", TermInput("merger")),
        (" ferry  route = 0,5", TermInput("ferry route", 0.5)),
        ("merger|takeover=40%", TermInput("merger", 0.4, ("takeover",))),
    ],
)
def test_a_typed_term(written, term):
    assert parse_term(written) == term


@pytest.mark.parametrize("written", ["", "=2", "a=nan", "a=1e999", "a=-1", "one two three four", "a|"])
def test_a_bad_term_is_refused(written):
    with pytest.raises(SeepageError):
        parse_term(written)


def test_a_typed_tripwire():
    assert parse_tripwire("Project Falcon") == Tripwire(("Project Falcon",))
    assert parse_tripwire("C++ + port ~8") == Tripwire(("C++", "port"), 8)


@given(st.text('term weight,;"\n\t=|~+%.-e0159²', max_size=40))
def test_any_input_is_understood_or_refused_by_name(text):
    for parse in (parse_term, parse_tripwire, lambda text: read_terms(text.encode())):
        try:
            assert parse(text)
        except SeepageError as error:
            assert str(error)


def test_a_workbook_with_one_far_cell_is_refused_and_costs_no_more():
    with pytest.raises(SeepageError, match="cannot be read"):
        read_terms(xlsx({"Terms": [["merger"], *[[]] * 100_000, [None] * 700 + ["stray"]]}))
