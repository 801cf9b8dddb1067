import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.matching.particulars import shared_figures
from scoring.retrieval.figures import leading_digits
from scoring.text.figures import find_figures
from scoring.text.tokens import tokenize


def read(text):
    return [(pytest.approx(figure.value), figure.unit) for figure in find_figures(text, tokenize(text))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("£25m, or 25 million pounds", [(25e6, "£")] * 2),
        ("1.234,5 and then 1,234.5 or 1'234.5", [(1234.5, "")] * 3),
        ("EUR 142 Mio., 142 Millionen Euro, 142 millions d'euros, 1.42亿欧元", [(142e6, "€")] * 4),
        ("1 200 000 руб", [(1.2e6, "₽")]),
        ("$1.425 billion", [(1.425e9, "$")]),
        ("from $5 to $6 million, or 12.5-15 pct", [(5e6, "$"), (6e6, "$"), (12.5, "%"), (15, "%")]),
        ("three hundred and forty jobs, twenty-one lorries", [(340, ""), (21, "")]),
        ("50 cents; 40 basis points", [(0.5, "¤"), (0.4, "%")]),
        ("14 March; March 14th; 2027-03-14; 14. März; le 14 mars; 3月14日", [(314, "date")] * 6),
        ("in 2027", [(2027, "year")]),
        ("Call +44 20 7946 0123 at 10:30 about Q3, COVID-19, version 1.2.3 or order 9917263", []),
    ],
)
def test_figures_are_read_as_a_value_and_a_unit(text, expected):
    assert expected == read(text)


@pytest.mark.parametrize(
    ("one", "other", "agree"),
    [
        ("€142m", "about 140 million euros", True),
        ("€142m", "€142.3m", True),
        ("€142m", "€143m", False),
        ("€142m", "$142m", False),
        ("€142m", "€100m", False),
        ("1.234 Stellen", "1,234 jobs", True),
        ("3/4/2027", "March 4", True),
        ("3/4/2027", "3 April", True),
        ("12%", "$12", False),
    ],
)
def test_figures_agree_however_they_are_written(one, other, agree):
    assert bool(shared_figures(one, other)) == bool(shared_figures(other, one)) == agree


@given(st.integers(2100, 10**9), st.sampled_from([",", ".", " ", "\u202f", "'", ""]))
def test_the_leading_digits_do_not_depend_on_the_grouping(number, mark):
    text = f"some {number:,} tonnes".replace(",", mark)
    leading = int(str(number)[:3])
    assert leading_digits(text, tokenize(text))[1].tolist() == [leading] * (leading % 100 > 0)


@given(st.lists(st.sampled_from([*"0019.,%$-/ m", "million", " May ", "two", "hundred", "٣", "²", "ſix", "İ", "\n"])))
def test_any_text_is_read_without_failing(pieces):
    text = "".join(pieces)
    assert all(0 <= one.start < one.end <= len(text) for one in find_figures(text, tokenize(text)))
    assert (leading_digits(text, tokenize(text))[0] < len(tokenize(text))).all()
