import csv
import io
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from crawler.formats import Unreadable, read_table
from tests.support.files import docx, pdf, xlsx

ROWS = [["Begriff", "Gewicht"], ["Übernahme", "0,5"], ["Müller, Söhne", "2"], ['the "plan"; maybe', "1"]]


def written(rows, separator=",", line_end="\r\n"):
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=line_end).writerows(rows)
    return file.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_any_encoding_separator_and_line_end_gives_the_same_rows(encoding, line_end, separator):
    assert read_table(written(ROWS, separator, line_end).encode(encoding)) == ROWS


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("merger;0,5\nbid;1,5", [["merger", "0,5"], ["bid", "1,5"]]),
        ("Terms, March, draft\n\nmerger;2\nbid;1", [["Terms, March, draft"], [], ["merger", "2"], ["bid", "1"]]),
        ("Terms, March\nmerger;0,5\nbid;1,5", [["Terms, March"], ["merger", "0,5"], ["bid", "1,5"]]),
        ("merger,2,deal;tie-up\nbid,1,offer;tender", [["merger", "2", "deal;tie-up"], ["bid", "1", "offer;tender"]]),
        ("merger,2,deal|tie-up\nbid,1,offer|tender", [["merger", "2", "deal|tie-up"], ["bid", "1", "offer|tender"]]),
        ("sep=;\na,b;1", [["a,b", "1"]]),
        ('merger , "a, b"\n', [["merger", "a, b"]]),
        ("blue heron\nmerger\n\x1a", [["blue heron"], ["merger"]]),
        ("", []),
    ],
)
def test_titles_decimal_commas_and_lists_in_cells_do_not_mislead(text, rows):
    assert read_table(text.encode()) == rows


@given(
    st.lists(st.tuples(st.text('abé ,;"', max_size=9).map("a{}z".format), st.integers(0, 99).map(str))),
    st.sampled_from(",;\t"),
)
def test_what_a_csv_writer_writes_is_read_back(rows, separator):
    rows = [["term", "weight"], *map(list, rows)]
    assert read_table(written(rows, separator).encode()) == rows


@pytest.mark.parametrize("name", ["plan.xlsx", "plan.xls", "plan.ods"])
def test_a_workbook_gives_its_first_sheet(name):
    data = (Path(__file__).parent / "samples" / name).read_bytes()
    assert read_table(data) == [["Site", "Staff"], ["Leeds", "120"], ["Zürich", "0.5"]]


def test_a_sheet_s_rows_keep_their_numbers():
    assert read_table(xlsx({"Terms": [[], ["merger", 0.1 + 0.2]]})) == [["", ""], ["merger", "0.3"]]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (docx("merger"), "not a spreadsheet"),
        (pdf("merger"), "not a CSV file"),
        (b'term,weight\n"merger,2\nbid,1\n', "quotation mark"),
        (xlsx({"Terms": [*[[]] * 9_000, [None] * 300 + ["stray"]]}), "stray one"),
    ],
    ids=["docx", "pdf", "open quote", "far cell"],
)
def test_what_is_no_table_is_refused(data, reason):
    with pytest.raises(Unreadable, match=reason):
        read_table(data)
