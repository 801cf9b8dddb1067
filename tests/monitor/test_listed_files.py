"""The lists that `compare` and `evaluate` take, as people save them."""

from unicodedata import normalize

import pytest

from tests.support.scene import FINANCING, MEMO


@pytest.mark.parametrize("layout", ['Page\tDocument\r\n"{0}"\t"{1}"\t\r\n', "\n{0}\t{1}"])
def test_pairs_may_come_from_a_spreadsheet(layout, seepage, tmp_path):
    (memo := tmp_path / "memo, final, v2.txt").write_text(MEMO)
    (tmp_path / "pairs").write_text(layout.format(memo, memo), encoding="utf-16")

    [record] = seepage("compare", "--pairs", tmp_path / "pairs", "--json").records

    assert (record["page"], record["verdict"]) == (str(memo), "copied")


def test_labels_find_names_with_decomposed_accents_and_a_bad_row_is_numbered(seepage, tmp_path):
    for name, text in {"confidential/mémo.txt": MEMO, "pages/é": FINANCING, "pages/clear": "Fine weather."}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / normalize("NFD", name)).write_text(text)
    truth = "page,kind,document\n\né,excerpt,mémo.txt\nclear,innocent\n"
    (tmp_path / "truth.csv").write_text(truth, encoding="utf-8")
    (tmp_path / "confidential/broken.pdf").write_bytes(b"%PDF-1.4\n")

    [result] = seepage("evaluate", tmp_path, "--json").records
    assert len(result["unreadable"]) == 1
    assert {each["kind"]: each["alarms"] for each in result["outcomes"]} == {"innocent": 0, "excerpt": 1}

    (tmp_path / "truth.csv").write_text(f"{truth}absent,innocent\n", encoding="utf-8")
    assert "row 5" in seepage("evaluate", tmp_path).err
