"""What queries never give away."""

import base64
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from wordfreq import available_languages

from scoring.inputs import Profile, Term, Tripwire
from scoring.queries.coverage import Coverage, coverage
from scoring.queries.disclosure import disclosure
from scoring.queries.forbidden import ForbiddenWords
from scoring.queries.numerals import is_numeral
from scoring.queries.proposals import QueryMode
from scoring.queries.wordlist import LANGUAGES, is_neutral, word_list
from tests.scoring.queries.asking import MODES, parts, proposed, sent, words, wordy
from tests.support.prose import PAPER, prose

PEOPLE = [("Ilse Vantongeren", "Zwolle"), ("Kofi Ampadu", "Kumasi"), ("Runa Eldjarn", "Akureyri")] * 2
CELLS = "ilse vantongeren zwolle kofi ampadu kumasi runa eldjarn akureyri overdue"
SENSITIVE = {
    "figures": ("They want 41,500 euros, or about £3bn.", "41 500 3bn"),
    "amounts": ("They want forty-one million, or twelve percent.", "forty million twelve percent"),
    "mail": ("Please write to zebedee.quill@mailbox.example about it.", "zebedee quill mailbox example"),
    "url": ("It is kept at https://vault.example/hidden-folder/minutes for now.", "https vault hidden folder minutes"),
    "path": (r"Look in \\fileserver\treasury\forecasts for the rest.", "fileserver treasury forecasts"),
    "street": ("She lives at 14 Juniper Hollow Road, Skelmersdale WN8 6QT, these days.", "juniper hollow skelmersdale"),
    "german street": ("Sie wohnt in der Zeisigstraße 4, 99423 Weimar.", "zeisigstraße weimar"),
    "password": ("The password is marzipan giraffe trombone for all of them.", "marzipan giraffe trombone"),
    "password first": ("Use marzipan as the password.", "marzipan"),
    "key": ("Set the API key: zanzibar and go.", "zanzibar"),
    "assignment": ("export DB_SECRET=rhubarb", "rhubarb"),
    "encoded": (base64.b64encode(b"the marzipan giraffe plays a trombone in Zanzibar").decode(), "marzipan giraffe"),
    "tabs": ("\n".join(f"{name}\t{town}\toverdue" for name, town in PEOPLE), CELLS),
    "csv": ("\n".join(f"{name},{town},overdue" for name, town in PEOPLE), CELLS),
    "csv with spaces": ("\n".join(f"{name}, {town}, overdue" for name, town in PEOPLE), CELLS),
    "pipes": ("\n".join(f"| {name} | {town} | overdue |" for name, town in PEOPLE), CELLS),
    "columns": ("\n".join(f"{name:20}{town:12}overdue since last spring" for name, town in PEOPLE), CELLS),
    "cell a line": ("\n".join(f"{name}\n{town}\noverdue" for name, town in PEOPLE), CELLS),
    "json": ("\n".join(f'{{"name": "{name}", "town": "{town}", "state": "overdue"}}' for name, town in PEOPLE), CELLS),
    "one row": ("Ilse Vantongeren\tZwolle\toverdue", CELLS),
}  # fmt: skip


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", SENSITIVE)
def test_figures_addresses_credentials_and_cells_are_left_out(kind, mode):
    insert, secrets = SENSITIVE[kind]
    queries = proposed(f"{wordy(90, 1)}\n\n{insert}\n\n{wordy(90, 2)}", mode, full_coverage=True)
    assert len(queries) >= 4
    assert not sent(queries) & set(secrets.split())


def test_a_spreadsheet_gives_no_query_however_wordy_its_cells():
    assert proposed(PAPER, QueryMode.THOROUGH, name="Customers.XLSX") == []


def test_numbered_clauses_are_not_taken_for_a_table():
    clauses = "\n".join(f"{number}.\t{wordy(40, number)}" for number in range(1, 7))
    assert len(proposed(clauses)) >= 6


@pytest.mark.parametrize(
    ("word", "language", "expected"),
    [
        ("Fifteen", "en", True),
        ("eighteen", "en", True),
        ("millions", "fr", True),
        ("dreihundertzwanzig", "de", True),
        ("пятьдесят", "ru", True),
        ("due", "it", True),
        ("due", "en", False),
        ("tend", "en", False),
        ("und", "de", False),
    ],
)
def test_numerals_are_known_in_their_language(word, language, expected):
    assert is_numeral(word, language) is expected


def test_discreet_queries_hold_no_name_and_no_rare_word_but_thorough_ones_do():
    telling = {"tarnwick", "orlenda", "brindlow", "marisol", "quenby", "kiln", "covenants", "underwrite"}
    assert not sent(proposed(PAPER, full_coverage=True)) & telling
    assert {"tarnwick", "brindlow"} <= sent(proposed(PAPER, QueryMode.THOROUGH))


@given(st.integers())
def test_discreet_queries_hold_only_listed_words_and_fit_any_engine(seed):
    queries = proposed(f"{wordy(150, seed)} {'and so it would not have been ' * 12}{PAPER}")
    assert queries
    assert sent(queries) <= word_list("en").words
    assert all(is_neutral(query.text, "en") and len(words(query.text)) <= 32 for query in queries)


def test_a_listed_word_that_may_be_a_name_or_part_of_another_is_left_out():
    text = "It seemed that Will May would not have been told by US staff whether they won't or won a well-made cup."
    assert sent(proposed(text)) & {"will", "may", "us", "well", "made"} == set()
    assert "whether they won't or" in parts(proposed(text)[0])


@pytest.mark.parametrize(
    ("query", "neutral"),
    [
        ('"would have been" "if they"', True),
        ('"qu’il n’y a pas"', True),
        ('"因为我们"', True),
        ('"would have merged"', False),
        ('"the war"', False),  # a word from each of two lists
        ('"would Will"', False),
        ("would have", False),
        ('"would have" site:example.org', False),
        ('" "', False),
    ],
)
def test_only_quoted_phrases_from_one_list_are_neutral(query, neutral):
    assert is_neutral(query) is neutral


def test_every_language_that_can_be_detected_has_a_list_without_numerals():
    assert set(LANGUAGES) == set(available_languages("small"))
    for language in LANGUAGES:
        listed = word_list(language).words
        assert len(listed) > 80
        assert [word for word in listed if word != word.lower() or is_numeral(word, language)] == []


def test_everyday_phrases_hold_no_charged_word():
    text = prose(300).replace(" with ", " fraud ").replace(" from ", " secret ")
    phrases = [query for query in proposed(text, QueryMode.THOROUGH) if query.needs_quotes]
    assert phrases
    assert not sent(phrases) & {"fraud", "secret"}


@given(st.integers())
def test_no_thorough_query_is_long_or_quotes_four_words_in_a_row(seed):
    text = f"{prose(150, seed)} Abel Baker Charlie Delta Echo Foxtrot. {PAPER}"
    own = words(text)
    fours = {tuple(own[first : first + 4]) for first in range(len(own))}
    queries = proposed(text, QueryMode.THOROUGH)
    assert queries
    assert all(len(words(query.text)) <= 9 for query in queries)
    for asked in (words(part) for query in queries for part in query.text.split('"')):
        assert not fours & {tuple(asked[first : first + 4]) for first in range(len(asked) - 3)}


@given(st.integers())
def test_the_everyday_phrases_of_two_queries_never_overlap(seed):
    text = prose(300, seed)
    own = " ".join(words(text))
    quoted = [query for query in proposed(text, QueryMode.THOROUGH) if query.needs_quotes]
    phrases = [part for query in quoted for part in parts(query) if own.count(part) == 1]
    spans = sorted((own.index(phrase), own.index(phrase) + len(phrase)) for phrase in phrases)
    assert all(end <= start for (_, end), (start, _) in pairwise(spans))


@given(st.text(st.sampled_from("ab É\n\t,.-'\"@1的のก\u200b\u0301%"), max_size=200), st.sampled_from(MODES))
def test_odd_text_gives_well_formed_queries(noise, mode):
    for query in proposed(f"{noise} {PAPER[:300]}{noise}", mode) + proposed(noise, mode):
        assert query.text.count('"') % 2 == 0
        assert query.text.isprintable()
        assert not set(query.text) & set("@1%")


@pytest.mark.parametrize("mode", MODES)
def test_struck_and_secret_words_give_way_to_others(mode):
    struck = sorted(sent(proposed(PAPER, mode)))[::3]
    secrets = {"terms": [Term("Tarnwick", aliases=("kilns",), never_send=True)], "tripwires": [Tripwire(("Quenby",))]}
    queries = proposed(PAPER, mode, struck=struck, **secrets)
    assert len(queries) >= 5
    assert not sent(queries) & {*struck, "tarnwick", "kiln", "quenby"}


def test_forbidden_words_are_recognised_in_any_query():
    terms = [Term("Bank of Erewhon", never_send=True), Term("glaze")]
    forbidden = ForbiddenWords.of(Profile(1, "p", terms, [Tripwire(("Blue Falcon", "The Who"))]), ["closing"])
    assert forbidden.words_in('"closed BANKS" of glaze FalconProjekt Erewhön') == [
        "closed",
        "BANKS",
        "FalconProjekt",
        "Erewhön",
    ]
    assert forbidden.holds("who goes")
    assert not forbidden.holds('"end of term" glaze')
    assert not ForbiddenWords.of(Profile(1, "p")).holds("anything")


def test_disclosure_counts_queries_and_puts_the_most_telling_word_first():
    listed = disclosure(['"the kiln the" "the house"', "Tarnwick kiln", "house Kiln"])
    assert [(each.word, each.queries) for each in listed] == [("Tarnwick", 1), ("Kiln", 3), ("house", 2), ("the", 1)]
    assert disclosure([]) == []


def test_coverage_names_the_gaps_that_an_excerpt_could_fall_into():
    assert coverage(1000, [(500, 700), (10, 200), (205, 300)]) == Coverage(0.5, ((300, 500), (700, 1000)))
    assert coverage(50, []) == Coverage(0, ((0, 50),))
    assert coverage(0, []) == Coverage(0, ())
