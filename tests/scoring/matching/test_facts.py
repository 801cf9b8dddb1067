"""Retellings that keep a document's figures, and siblings that keep its wording."""
# ruff: noqa: E501

from datetime import UTC, datetime

import pytest

from scoring.inputs import Document
from tests.scoring.matching.test_matcher import alarms, among_other_text, index, quoted
from tests.scoring.matching.texts import CLAUSES, CODE, GARDENING, MEMO

PLAN = """The board is asked to approve an offer of €142m for Tarnwick Ceramics, to be announced on 14 March. Completion
depends on the consent of the lenders and on a survey of the flue.

After completion we would close the Brindlow plant, with the loss of 340 jobs. Savings are put at €18.5m a year from the
second year. Marisol Quenby will brief the works council once the lenders have signed."""
STORY = """Hundreds of pottery workers face the sack, this newspaper has learnt. Some 340 jobs will go at Brindlow if a
takeover goes through. People close to the talks put the price for Tarnwick at 142 million euros."""
SUMMARY = """- target: Tarnwick\n- price EUR 142 mn\n- goes public March 14th\n- Brindlow shuts\n- 18,5 Mio. € saved"""
GERMAN = (
    "Für Tarnwick sollen 142 Millionen Euro fließen. Im Werk Brindlow fallen 340 Stellen weg, was 18,5 Mio. Euro spart."
)
RIVAL = """The board is asked to approve an offer of €96m for Halvorne Porcelain, to be announced on 2 June. Completion
depends on the consent of the lenders and on a survey of the roof.

After completion we would close the Keswold plant, with the loss of 215 jobs. Savings are put at €11.2m a year from the
second year. Dorrit Ulvane will brief the works council once the lenders have signed."""
FORM = """This supply agreement is made on {date} between {buyer} Limited and {seller} Limited. {seller} will deliver glazed
stoneware to the depot of {buyer} every fortnight, packed on returnable pallets and labelled by kiln batch. The price for
the first year is {price}, payable quarterly against a consolidated invoice. Chipped or crazed pieces are credited at cost
when {buyer} reports them before the next delivery. """
OURS = {"date": "14 March 2026", "buyer": "Orlenda", "seller": "Tarnwick", "price": "£48,500"}
THEIRS = {"date": "9 June 2025", "buyer": "Keswold", "seller": "Halvorne", "price": "£71,250"}


@pytest.mark.parametrize("retelling", [STORY, SUMMARY, GERMAN])
def test_a_retelling_is_found_by_its_figures(retelling):
    [match] = alarms(index(CLAUSES, PLAN, MEMO), among_other_text(retelling))
    assert (match.document, match.kind, match.verbatim) == ("document-1", "facts", 0)


def test_each_fact_is_shown_beside_the_sentence_that_it_comes_from():
    [match] = alarms(index(PLAN), STORY)
    pairs = quoted(match, STORY, PLAN)
    assert [("340" in mine, "340" in theirs, "142" in mine, "142" in theirs) for mine, theirs in pairs] == [
        (True, True, False, False),
        (False, False, True, True),
    ]


@pytest.mark.parametrize(
    "page",
    [
        STORY.replace("340", "275").replace("142", "96"),
        "Tarnwick Ceramics opened the Brindlow plant to visitors. Marisol Quenby said that it provides 340 jobs.",
        "The 340 bus leaves from stand 142, and a season ticket costs €18.50 a week.",
    ],
    ids=["other figures", "one figure", "the same digits by chance"],
)
def test_names_or_digits_alone_are_no_retelling(page):
    assert not alarms(index(PLAN), among_other_text(page))


def test_amounts_from_a_budget_are_found_in_prose_but_not_its_ids_in_another_table():
    sites = ["Brindlow", "Tarnwick", "Orlenda", "Keswold", "Halvorne", "Velmora"]
    budget = "id,site,savings\n" + "".join(
        f"{4711 + n},{site},{182_300 + 71_900 * n}\n" for n, site in enumerate(sites)
    )
    story = "The firm hopes for savings of £182,300 at Brindlow, we have learnt, and of £254,200 at its Tarnwick site."
    others = "id,site,staff\n" + "".join(f"{4711 + n},depot,{n}\n" for n in range(6))

    assert [match.kind for match in alarms(index(budget), story)] == ["facts"]
    assert not alarms(index(budget), others)


def test_a_letterhead_is_no_fact():
    letterhead = "Orlenda, 27 Kiln Lane. Telephone +44 1632 960 481. Company number 04417263."
    assert not alarms(index(f"{letterhead}\n\n{MEMO}"), "Ring Orlenda on 01632 960 481; it is company 04417263.")


def test_figures_count_only_until_they_are_public():
    release = "We are buying Tarnwick for €142 million. At Brindlow, 340 jobs are affected."
    public = [Document(9, "release", release, datetime(2026, 3, 14, tzinfo=UTC))]

    assert not alarms(index(PLAN, public=public), STORY)
    assert alarms(index(PLAN, public=public), STORY, first_seen=datetime(2026, 3, 1, tzinfo=UTC))


def test_a_story_about_a_rival_in_parallel_wording_is_no_leak():
    assert not alarms(index(PLAN), among_other_text(RIVAL))


@pytest.mark.parametrize("clauses", ["", CLAUSES])
def test_a_form_with_other_parties_dates_and_amounts_is_no_leak(clauses):
    ours = index(FORM.format(**OURS) + clauses)

    assert not alarms(ours, FORM.format(**THEIRS) + clauses)
    assert not alarms(ours, FORM.format(**THEIRS | {"buyer": "Orlenda"}) + clauses)


@pytest.mark.parametrize(
    "changes",
    [
        *(dict.fromkeys(OURS, mark) for mark in ("███████", "[REDACTED]", "XXXXXX", "")),
        {"buyer": "Company A", "seller": "Company B"},
        {"buyer": "Keswold", "seller": "Halvorne"},
        {"date": "9 June 2025", "price": "£71,250"},
    ],
    ids=str,
)
def test_a_copy_with_its_names_blacked_out_or_another_draft_is_a_leak(changes):
    page = (
        f"Leakboard. Posted by Vexmoor.\n\n{FORM.format(**OURS | changes)}{CLAUSES}\n\nMore from Vexmoor on Leakboard."
    )
    assert alarms(index(FORM.format(**OURS) + CLAUSES), page)


def test_a_quoted_sentence_is_found_in_a_long_page():
    sentence = "The fault comes from a worn mould on the second line, which the night"
    assert alarms(index(MEMO), f"{GARDENING * 60} He wrote: {sentence}. {GARDENING * 60}")


def test_a_safe_harbour_statement_is_no_leak():
    statement = """Remarks on this call about the outlook for the coming quarters rest on management's current expectations.
    They involve risks and uncertainties, such as shifting demand, weather, tariffs, strikes and the cost of fuel, so that
    outcomes could differ materially. We undertake no obligation to revise them."""
    assert not alarms(index(f"{statement}\n\n{MEMO}"), f"{statement}\n\n{GARDENING}")


@pytest.mark.parametrize(
    ("banner", "leaks"), [("/*! Pallet.js v2.1.0 | MIT licence */", False), ("/* Pricing */", True)]
)
def test_a_published_library_is_no_leak(banner, leaks):
    assert bool(alarms(index(banner + CODE), CODE)) == leaks


def test_scaffolding_is_a_leak_only_with_words_of_its_own():
    settings = """DEBUG = True  # leave this off wherever strangers can reach the site, and list the permitted hosts
    INSTALLED_APPS = ["django.contrib.admin", "django.contrib.auth", "django.contrib.sessions"]
    MIDDLEWARE = ["django.middleware.csrf.CsrfViewMiddleware", "django.middleware.common.CommonMiddleware"]
    ROOT_URLCONF = "{0}.urls"
    WSGI_APPLICATION = "{0}.wsgi.application"
    SECRET_KEY = "{1}"
    """
    ours = settings.format("tarnbook", "qz7vk1-mw9xrtp")

    assert not alarms(index(ours), settings.format("keswshop", "h4jd8s-ub2ncye"))
    assert alarms(index(ours), ours)
