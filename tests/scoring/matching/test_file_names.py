from urllib.parse import quote

import pytest

from scoring.fitting import fit
from scoring.inputs import Document, Page, Profile
from scoring.results import MatchKind, Verdict
from scoring.scorer import Scorer
from tests.scoring.matching.texts import DEAL, GARDENING, RECALL

TELLING = "deals/Project Nightjar - term sheet v3.docx"
ORDINARY = ["budget.xlsx", "hr/salaries 2026.xlsx", "board minutes.docx", "customers.csv", "org chart.pptx"]
OPEN_SOURCE = """README.md setup.py index.html LICENSE.txt CHANGELOG.md CODE_OF_CONDUCT.md requirements.txt manage.py
    pyproject.toml conftest.py webpack.config.js package-lock.json 0001_initial.py jquery-3.6.0.min.js
    _speedups.cpython-311-x86_64-linux-gnu.so
    docs/architecture.md docs/deployment.md serializers.py create_password_resets_table.php"""
NUMBERED = [f"{word}-{number:04}.txt" for word in ("confidential", "scan", "invoice") for number in range(205)]
SERIES = [f"board minutes {year}-{month:02}.docx" for year in range(2020, 2026) for month in range(1, 13)]


def scorer(names, **more):
    documents = [Document(number, name, DEAL if name == TELLING else "") for number, name in enumerate(names)]
    return Scorer([fit(Profile(1, "profile", documents=documents, **more))])


@pytest.fixture(scope="module")
def estate():
    return scorer([TELLING, "report.pdf", *ORDINARY, *OPEN_SOURCE.split(), *NUMBERED, *SERIES])


def tree(names):
    return "\n".join(f"│   ├── {name.rpartition('/')[2]}    14 KB" for name in names)


def named(scorer, text):
    found = [one for one in scorer.assess(Page(f"{GARDENING}\n{text}")) if one.tripped]
    return [match.document for one in found for match in one.matches]


@pytest.mark.parametrize(
    "spelt", ["D:\\x\\PROJECT_NIGHTJAR_TERM_SHEET_V3.DOCX", f"https://host.example/{quote(TELLING)}"]
)
def test_a_telling_name_is_a_finding_by_itself(estate, spelt):
    [found] = estate.assess(Page(f"We hold {spelt} and more."))
    assert (found.verdict, found.tripped, found.matches[0].kind) == (Verdict.SUSPECTED, True, MatchKind.FILE_NAME)
    assert found.why == f"The page names a registered file: “{TELLING}”."


@pytest.mark.parametrize("names", [ORDINARY, SERIES])
def test_ordinary_names_are_a_finding_together(estate, names):
    assert named(estate, tree(["holiday.jpg", *names])) == names


@pytest.mark.parametrize(
    "text",
    [
        "report.pdf",
        tree(ORDINARY[:2] * 5),
        tree(OPEN_SOURCE.split()),
        tree(NUMBERED),
        tree(SERIES[:6]),
        tree(f"their-{name.rpartition('/')[2]}" for name in ORDINARY),
        "Project Nightjar term sheet v3, docx or not",
        tree([*ORDINARY, *(f"paper{number}.pdf" for number in range(3000))]),
    ],
    ids=range(8),
)
def test_names_that_anyone_has_are_no_finding(estate, text):
    assert not named(estate, text)


def test_a_name_that_is_public_is_no_finding():
    assert not named(scorer([TELLING], public=[Document(9, TELLING, RECALL)]), TELLING)
    assert not named(scorer([TELLING], exclusions=[Document(9, "", TELLING)]), TELLING)


def test_a_copy_that_also_names_its_file_is_a_copy(estate):
    [found] = estate.assess(Page(f"{TELLING}\n{DEAL}"))
    assert (found.verdict, [match.kind for match in found.matches]) == (Verdict.COPIED, [MatchKind.WORDING])
