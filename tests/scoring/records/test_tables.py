import csv
import random

import pytest

from scoring.records.cells import Kind
from scoring.records.columns import describe_columns, sample_columns
from scoring.records.tables import find_rows, split_tables
from tests.scoring.matching import texts
from tests.scoring.records.people import Customer, as_csv, as_table, customers

ROWS = customers(1, 40)
CLEAN = as_table(ROWS)
PADDING = "," * (len(Customer._fields) - 1)

SAVED = {
    "commas": CLEAN,
    "semicolons": as_table(ROWS, separator=";", lineterminator="\r\n"),
    "tabs": as_table(ROWS, separator="\t", lineterminator="\r"),
    "all quoted": as_table(ROWS, quoting=csv.QUOTE_ALL),
    "spaces after commas": CLEAN.replace(",", ", "),
    "titles": f"Customers{PADDING}\nExported,2026-03-01{PADDING[1:]}\n{PADDING}\n{CLEAN}",
    "empty rows": CLEAN.replace("\n", "\n\n"),
    "repeated headings": as_table(ROWS[:20]) + as_table(ROWS[20:]),
    "a total": f"{CLEAN}Total{PADDING}1234567.89\n",
    "totals after a gap": f"{CLEAN}\n,Grand total:{PADDING[1:]}1234567.89\nAverage{PADDING}30864.20\n",
    "a total without a label": f"{CLEAN}{PADDING}1234567.89\n",
    "subtotals": f"{as_table(ROWS[:20])}Leeds Total{PADDING}617283.94\n{as_csv(ROWS[20:])}",
    "amid prose": f"{texts.DEAL}\n\n{CLEAN}\n{texts.RECALL}",
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_table_is_read_alike_however_it_is_saved(saved):
    [block] = find_rows([text := SAVED[saved]])
    assert block.table.headings == list(Customer._fields)
    assert [[cell.strip() for cell in row] for row in block.rows] == list(map(list, ROWS))
    assert block.table.layout.cells(text[block.starts[-1] : block.ends[-1]]) == block.rows[-1]


def test_a_quoted_cell_may_hold_line_breaks_and_lie_across_two_parts():
    rows = [[one.account, f'1 High St,\n"The Kiln"\n{one.town}', one.email] for one in ROWS]
    [block] = find_rows(as_csv(rows).splitlines(keepends=True))
    assert (block.table.headings, block.rows) == ([], rows)


@pytest.mark.parametrize("place", [1, 3])
def test_a_sheets_cell_may_hold_line_breaks(place):
    rows = [[one.account, one.email, one.born] for one in ROWS]
    for row in rows[:-1]:
        row.insert(place, "1 High St\nThe Kiln\nLeeds")
    [block] = find_rows(["\n".join(map("\t".join, [["id", "email", "born", "address"], *rows]))])
    assert block.rows == rows


def test_rows_that_lack_their_last_cells_stay_apart():
    rows = [[one.account, one.email, one.town][: 2 + (at % 9 == 0)] for at, one in enumerate(ROWS)]
    [block] = find_rows(["\n".join(map("\t".join, rows))])
    assert block.rows == rows


@pytest.mark.parametrize("between", [",", ",\n", ";\nINSERT INTO c VALUES "])
def test_the_rows_of_an_sql_dump_are_a_table(between):
    rows = (
        f"({one.account},'{one.name}',NULL,'{one.email}')".replace("O'N", "O''N").replace("o'n", "o\\'n")
        for one in ROWS
    )
    [block] = find_rows([f"INSERT INTO `c` (`id`, `name`, `fax`, `email`) VALUES {between.join(rows)};"])
    assert block.table.headings == ["id", "name", "fax", "email"]
    assert block.rows == [[one.account, one.name, "", one.email] for one in ROWS]


def test_addresses_on_one_line_are_a_list():
    [block] = find_rows([", ".join(one.email for one in ROWS)])
    assert block.rows == [[one.email] for one in ROWS]


def test_a_markdown_table_has_its_headings():
    [block] = find_rows(["\n".join(f"| {' | '.join(row)} |" for row in [Customer._fields, ["---"] * 9, *ROWS])])
    assert (block.table.headings[1:-1], len(block.rows)) == (list(Customer._fields), 40)


def test_each_sheet_is_a_table():
    text = f"Sheet\n{as_table(ROWS, separator=chr(9))}\nAddresses\nemail\n" + "\n".join(one.email for one in ROWS)
    assert [(block.table.headings[0], len(block.rows)) for block in find_rows([text])] == [
        ("account", 40),
        ("email", 40),
    ]


def test_values_with_only_spaces_between_them_are_cells():
    [block] = find_rows(["\n".join(f"{one.account} {one.name} {one.email} {one.born}" for one in ROWS)])
    assert block.rows == [[one.account, one.name, one.email, one.born] for one in ROWS]


@pytest.mark.parametrize("text", [texts.MEMO, texts.LICENCE + texts.CODE, texts.CLAUSES, texts.GERMAN, texts.CHINESE])
def test_prose_and_code_have_no_rows(text):
    assert not list(find_rows([text]))


@pytest.mark.parametrize("seed", range(30))
def test_no_character_is_lost_or_misplaced(seed):
    rng = random.Random(seed)
    pieces = [*CLEAN.splitlines(keepends=True), *'"\n\r\t|;:\x1d\0', "\n\n", "a b\n" * 9, "1\t2\n" * 6, CLEAN[:900]]
    text, done = "".join(rng.choices(pieces, k=80)), ""
    for piece in split_tables([text]):
        if not isinstance(piece, str):
            assert all(len(done) <= start < end for start, end in zip(piece.starts, piece.ends, strict=True))
        done += piece if isinstance(piece, str) else "".join(piece.lines)
    assert done == text


@pytest.mark.parametrize("headings", [Customer._fields, ()])
def test_identifying_columns_are_found_by_their_values(headings):
    columns = describe_columns(headings, sample_columns(headings, ROWS), ROWS, {})
    assert [(column.kinds[0], column.identifying) for column in columns] == [
        *((kind, True) for kind in (Kind.NUMBER, Kind.WORDS, Kind.EMAIL, Kind.PHONE, Kind.NUMBER)),
        *((kind, False) for kind in (Kind.DATE, Kind.WORDS, Kind.WORDS, Kind.AMOUNT)),
    ]


def test_a_customer_may_be_called_total():
    rows = [[one.name, one.account, one.balance] for one in ROWS]
    rows[20][0] = "Total"
    [block] = find_rows([as_csv([("name", "account", "balance"), *rows, ("Total", "4000780", "1234567.89")])])
    assert block.rows == rows


@pytest.mark.parametrize("spelling", ["{}", "{}.0", "{},0", "{:.2E}", "{:e}"])
def test_a_small_count_identifies_nothing_however_it_is_written(spelling):
    counts = [*range(7, 280, 7), 1200]
    rows = [[one.email, spelling.format(count)] for one, count in zip(ROWS, counts, strict=True)]
    [_, packs] = describe_columns(names := ["Email", "Packs"], sample_columns(names, rows), rows, {})
    assert (packs.kinds, packs.identifying) == ((Kind.NUMBER,), False)


@pytest.mark.parametrize(("heading", "identifying"), [("Joined", False), ("Renewal no", True), ("Member", True)])
def test_a_spreadsheets_day_numbers_identify_nothing(heading, identifying):
    rows = [[one.email, str(45_000 + 13 * at)] for at, one in enumerate(ROWS)]
    columns = describe_columns(names := ["Email", heading], sample_columns(names, rows), rows, {})
    assert columns[1].identifying == identifying
