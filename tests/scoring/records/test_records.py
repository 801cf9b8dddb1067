import base64
import json
import random
import re
from datetime import UTC, date, datetime
from urllib.parse import quote

import pytest

from scoring.decision import verdict
from scoring.inputs import Document, Page, Profile
from scoring.matching.matcher import IndexedDocuments, Matcher
from scoring.records import values
from scoring.records.appendix import in_parts, set_apart
from scoring.results import MatchKind, Verdict
from tests.scoring.matching.texts import DEAL, GARDENING, RECALL
from tests.scoring.records.people import Customer, as_csv, as_table, customers

OURS, STRANGERS = customers(1, 3000), customers(2, 3000)
TWENTY = random.Random(3).sample(OURS, 20)


def matcher(*texts, identifying=None, **more):
    documents = [
        Document(number, f"table-{number}", text, identifying=identifying or {}) for number, text in enumerate(texts)
    ]
    return Matcher([IndexedDocuments.build(Profile(1, "profile", documents=documents, **more))])


def alarms(matcher, text, **page):
    return verdict.alarms(matcher.match(Page(text, **page)).get(0, []))


def exposed(matcher, text):
    [match] = alarms(matcher, text)
    assert (match.verdict, match.kind) == (Verdict.COPIED, MatchKind.RECORDS)
    return match.records.count, " ".join(match.records.columns)


def lines(spell, rows=TWENTY):
    return "\n".join(map(spell, rows))


def day(iso, spelling):
    return date.fromisoformat(iso).strftime(spelling)


@pytest.fixture(scope="module")
def table():
    return matcher(as_table(OURS))


ALL = " ".join(Customer._fields)
LAYOUTS = {
    "passwords": (lines(lambda one: f"{one.email.upper()}:hunter{len(one.name)}!"), "email"),
    "addresses in a sentence": ("Write to " + ", ".join(one.email for one in TWENTY) + ".", "email"),
    "escaped addresses": (lines(lambda one: f"/unsubscribe?to={quote(one.email)}"), "email"),
    "names with accounts": (lines(lambda one: f"{one.name}, account {one.account}"), "account name"),
    "last names first": (
        lines(lambda one: f"{one.account} {', '.join(one.name.upper().split()[::-1])}"),
        "account name",
    ),
    "a field to a line": (lines(lambda one: f"Name: {one.name}\nAccount: {one.account}\n"), "account name"),
    "national telephone numbers": (
        lines(lambda one: f"(0{one.phone[4:8]}) {one.phone[9:12]}-{one.phone[12:]}"),
        "phone",
    ),
    "telephone numbers run together": (lines(lambda one: "00" + re.sub(r"\D", "", one.phone)), "phone"),
    "IBANs in fours": (lines(lambda one: " ".join(re.findall(".{1,4}", one.iban.lower()))), "iban"),
    "dates in words": (lines(lambda one: f"{one.name} ({day(one.born, '%B %d, %Y')})"), "name born"),
    "rounded amounts": (lines(lambda one: f"{one.account}: £{float(one.balance):,.0f}"), "account balance"),
    "accounts with thousands marks": (
        lines(lambda one: f'"{int(one.account):,}","{float(one.balance):,.0f}"'),
        "account balance",
    ),
    "JSON": (json.dumps([one._asdict() for one in TWENTY]), ALL),
    "SQL": (f"INSERT INTO c VALUES {','.join(map(str, map(tuple, TWENTY)))};", ALL),
    "columns reversed": (as_csv((one[::-1] for one in TWENTY), "\t"), ALL),
    "base64": (base64.encodebytes(as_csv(TWENTY).encode()).decode(), ALL),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_records_are_counted_with_their_columns_in_any_layout(table, layout):
    text, columns = LAYOUTS[layout]
    assert exposed(table, f"{GARDENING}\n\n{text}\n\n{GARDENING}") == (20, columns)


@pytest.mark.parametrize("spell", [lambda one: one.email, lambda one: f"{one.name};{one.phone}", ",".join])
def test_among_strangers_exactly_our_rows_are_named(table, spell):
    page = lines(spell, random.Random(4).sample(TWENTY + STRANGERS, 3020))
    [match] = alarms(table, page)
    text = as_table(OURS)
    assert {text[start : start + 6] for start in match.records.rows} == {one.account for one in TWENTY}


def test_a_passage_is_a_record_beside_its_row(table):
    page = lines(lambda one: f"{one.email}:secret")
    [match] = alarms(table, page)
    first = match.passages[0]
    assert page[first.page_start : first.page_end] == f"{TWENTY[0].email}:secret"
    assert as_table(OURS)[first.document_start : first.document_end] == ",".join(TWENTY[0])


def test_a_copy_word_for_word_has_its_records_counted(table):
    assert exposed(table, as_table(OURS[:900])) == (900, ALL)


def test_a_long_page_is_counted_across_its_stretches(table, monkeypatch):
    monkeypatch.setattr(values, "STRETCH", 1000)
    assert exposed(table, as_csv(one[::-1] for one in OURS[:400])) == (400, ALL)


INNOCENT = {
    "her own page": "Write to {0.name} at {0.email}, or call {0.phone}. Invoices to {0.iban}.".format(OURS[7]),
    "four customers": lines(lambda one: one.email, TWENTY[:4]),
    "common names": lines(lambda one: one.name, STRANGERS),
    "ids in a row": lines(lambda one: one.account, OURS),
    "ids by chance": lines(lambda one: f"Ticket {one.account} is closed."),
    "strangers with our ids and names": as_csv(STRANGERS),
    "other addresses of the same names": lines(lambda one: one.email.replace(".", "_", 1)),
}


@pytest.mark.parametrize("page", INNOCENT)
def test_chance_is_no_leak(table, page):
    assert not alarms(table, INNOCENT[page])


@pytest.mark.parametrize("seed", range(5))
def test_columns_that_go_together_are_not_several_witnesses(seed):
    def branches(rng):
        places = (rng.randrange(40) for _ in range(1500))
        return as_csv(
            [5000 + at, f"town{place}", 40_000 + 7 * place, f"region{place}"] for at, place in enumerate(places)
        )

    assert not alarms(matcher(branches(random.Random(seed))), branches(random.Random(seed + 10)))


@pytest.mark.parametrize("seed", range(5))
def test_a_shared_town_and_a_figure_that_fits_by_chance_are_no_record(seed):
    def sales(rng, rows):
        return as_csv([f"Port {rng.choice(words)}", rng.randrange(1000, 4000)] for _ in range(rows))

    words = sorted(set(re.findall("[a-z]{5,}", DEAL + RECALL + GARDENING)))
    assert not alarms(matcher(sales(random.Random(seed), 100)), sales(random.Random(seed + 10), 6000))


def test_one_customers_contact_page_is_no_leak_but_its_accounts_are():
    firm = [one._replace(email=f"{one.email.partition('@')[0]}@kiln.example") for one in OURS[:6]]
    contacts = matcher(as_table(firm + OURS[6:1000]))
    assert not alarms(contacts, lines(lambda one: f"{one.name}, {one.email}, {one.phone}", firm))
    assert exposed(contacts, lines(lambda one: f"{one.email} {one.iban}", firm)) == (6, "email iban")


def test_a_customer_with_many_orders_is_one_record_for_each_line():
    rng = random.Random(5)
    orders = [[rng.randrange(10**8, 10**9), one.email, one.town] for one in OURS[:30] for _ in range(40)]
    book = matcher(as_csv([["order", "email", "town"], *rng.sample(orders, 1200)]))
    assert exposed(book, as_csv(row[::-1] for row in orders[::30]))[0] == 40
    assert not alarms(book, f"{OURS[0].email}\n" * 10)


def test_public_values_are_no_evidence_until_a_private_one_stands_beside_them():
    release = datetime(2026, 3, 1, tzinfo=UTC)
    directory = Document(9, "directory", lines(lambda one: f"{one.name} <{one.email}>"), release)
    staff, addresses = matcher(as_table(OURS), public=[directory]), lines(lambda one: one.email)
    assert not alarms(staff, addresses)
    assert alarms(staff, addresses, first_seen=datetime(2026, 2, 1, tzinfo=UTC))
    assert exposed(staff, lines(lambda one: f"{one.email} {one.balance}")) == (20, "email balance")


def test_a_person_can_correct_the_identifying_columns():
    corrected = matcher(as_table(OURS[:500]), identifying={"phone": False, "balance": True})
    assert not alarms(corrected, lines(lambda one: one.phone, OURS[:20]))
    assert exposed(corrected, lines(lambda one: f"{one.balance} ({one.born})", OURS[:20])) == (20, "born balance")


def test_first_and_last_names_in_two_columns_identify_together():
    people = list({one.name: one for one in OURS}.values())[:100]
    staff = matcher(as_csv([["First name", "Surname", "Born"], *([*one.name.split(), one.born] for one in people)]))
    assert exposed(staff, lines(lambda one: f"{one.name}, {one.born}", people[:8])) == (8, "First name Surname Born")


class TestSheets:
    rng = random.Random(6)
    rows = tuple(
        (number, one.born, amount, round(amount % 0.4 + 0.1, 3))
        for number, one in zip(rng.sample(range(10**5, 10**6), 60), OURS, strict=False)
        for amount in [float(one.balance)]
    )
    raw = as_csv([("account", "renewal", "amount", "discount"), *rows])
    shown = "Sheet\naccount\trenewal\tamount\tdiscount\n" + lines(
        lambda row: "{}\t{}\t{:,.0f}\t{:.0%}".format(*row), rows
    )

    def test_a_sheet_matches_its_export_shown_or_raw(self):
        assert exposed(matcher(self.shown), self.raw) == (60, "account renewal amount discount")
        assert exposed(matcher(self.raw), self.shown) == (60, "account renewal amount discount")

    @pytest.mark.parametrize(
        "spelling",
        ["%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d-%b-%y", "%Y%m%d", "%A %d %B %Y", "%Y-%m-%dT00:00:00Z", None],
    )
    def test_dates_match_in_any_spelling(self, spelling):
        def spelt(iso):
            return day(iso, spelling) if spelling else (date.fromisoformat(iso) - date(1899, 12, 30)).days

        export = as_csv([("account", "renewal"), *((row[0], spelt(row[1])) for row in self.rows)])
        assert exposed(matcher(self.shown), export) == exposed(matcher(export), self.shown) == (60, "account renewal")

    @pytest.mark.parametrize("spelling", ["{}.0", "{},0", "{:,}", "{:.5E}"])
    def test_ids_that_were_saved_as_quantities_identify_all_the_same(self, spelling):
        saved = as_csv([("account", "renewal"), *((spelling.format(row[0]), row[1]) for row in self.rows)])
        assert exposed(matcher(saved), lines(lambda row: str(row[0]), self.rows[:12])) == (12, "account")

    def test_round_ids_are_found_on_a_page_that_gives_them_exponents(self):
        rows = [(row[0] * 100, row[1]) for row in self.rows]
        page = lines(lambda row: f"{row[0]:.5E},{row[1]}", rows[:12])
        assert exposed(matcher(as_csv([("account", "renewal"), *rows])), page) == (12, "account renewal")

    def test_ten_of_sixty_rows_expose_a_sixth(self):
        [match] = alarms(matcher(self.shown), as_csv(self.rows[::6]))
        assert round(match.exposure, 2) == 0.17

    def test_of_two_sheets_with_the_same_ids_the_one_that_leaked_is_named(self):
        staff = as_csv([("staff no", "joined"), *(row[:2] for row in self.rows)])
        both = matcher(staff, self.shown)
        assert [match.document for match in alarms(both, self.raw)] == ["table-1"]
        assert [match.document for match in alarms(both, as_csv(row[1::-1] for row in self.rows))] == ["table-0"]

    def test_a_ledger_without_ids_is_known_by_its_figures(self):
        ledger = matcher(as_csv([("day", "amount"), *(row[1:3] for row in self.rows)]))
        assert (
            exposed(ledger, lines(lambda row: f"{row[2]:,.0f} on {day(row[1], '%d/%m/%Y')}", self.rows[:12]))[0] == 12
        )


def test_a_paper_with_a_table_in_it_is_still_a_copy_of_its_wording():
    paper = f"{DEAL}\n\n{as_csv(one[:3] for one in OURS[:6])}\n{RECALL}\n\n{GARDENING}"
    [match] = alarms(matcher(paper), paper)
    assert (match.kind, match.records.count, len(match.passages)) == (MatchKind.WORDING, 6, 1)


def test_a_large_table_is_set_apart_and_its_long_cells_stay_prose():
    rows = [[*one[:3], RECALL if at == 10_500 else ""] for at, one in enumerate(customers(7, 11_000))]
    text = f"{DEAL}\n\n{as_csv([['account', 'name', 'email', 'notes'], *rows])}\n{GARDENING}"
    split = set_apart(in_parts(text), max_text=5000)
    document = Document(1, "book", split.text, appendix=tuple(split.appendix))
    [(start, end)] = split.relocate(text.index(rows[-1][2]), text.index(rows[-1][2]) + len(rows[-1][2]))
    assert "".join(document.parts())[start:end] == rows[-1][2]
    book = Matcher([IndexedDocuments.build(Profile(1, "profile", documents=[document]))])
    assert exposed(book, lines(lambda row: row[2], rows[-20:])) == (20, "email")
    assert all(alarms(book, prose) for prose in (DEAL, RECALL, GARDENING))


def test_each_profile_finds_its_own_records():
    profiles = [
        Profile(1, "", documents=[Document(1, "", as_table(rows))])
        for rows in (OURS[:50], STRANGERS[:400], OURS[50:99])
    ]
    several = Matcher(list(map(IndexedDocuments.build, profiles)))
    found = several.match(Page(lines(lambda one: one.email, OURS[40:70] + STRANGERS[:7])))
    assert {number: matches[0].records.count for number, matches in found.items()} == {0: 10, 1: 7, 2: 20}
