"""How much a file's name says: whether strangers could well have a file of that name too."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from scoring.numeric.arrays import Floats, Hashes, lookup
from scoring.text.language import WordRarities
from scoring.text.tokens import Tokens, tokenize

# A name's information is in powers of ten of surprise.
ORDINARY_RARITY, MAX_WORD = 2.5, 4.5  # a word says as much as it is rarer than this, up to the limit
OFFICE_WORD, SMALL_NUMBER, LONG_NUMBER = 1.0, 0.5, 1.5
MAX_NUMBERS = 2.0
TELLING, TELLING_WORD = 5.1, 2.5  # of a whole name, and of its rarest word
DISTINCTIVE = 3.5

# What an ordinary name counts for in a listing.
PLAIN_WORTH, DISTINCTIVE_WORTH, MARKUP_WORTH, SOURCE_WORTH = 1.0, 2.0, 0.25, 0.05
SERIES_WORTH = 0.1  # of each further name that differs only in its numbers

_FILE_NAME = re.compile(r"(.*[^\W_].*)\.((?=\d?[A-Za-z])[A-Za-z0-9]{1,8})")
# Any other kind of file is taken for part of a program. Libraries give those to everybody, so no such name is telling.
_PAPERS = """pdf doc docx docm dot dotx odt rtf txt pages xls xlsx xlsm xlsb ods csv tsv numbers ppt pptx pptm odp key
    eml msg mbox pst one vsd vsdx mpp dwg dxf epub zip 7z rar sql bak mdb accdb kdbx jpg jpeg png tif tiff heic"""
_MARKUP = ("md", "rst", "html", "htm", "adoc")
# What projects, programs, cameras and scanners call their files.
_STOCK = """readme index license licence copying notice changelog changes history authors contributing contributors
    conduct code security setup install installation usage requirements dev test tests manifest todo faq robots sitemap
    main home about contact base layout login default config api docs doc document documents file files untitled new
    copy img image images dsc photo picture scan screenshot page sheet book data output export download example sample
    temp tmp text log report draft final version v confidential secret private internal attachment logo icon pull
    request issue bug feature template getting started"""
# What any office calls its files.
_OFFICE = """accounts agenda agreement analysis annual application appraisal assessment audit balance board brochure
    budget business cashflow certificate chart checklist clients company conditions contract curriculum customers cv
    deck disclosure employee employment expenses financial forecast form guide guidelines handbook inventory invoice
    letter list management manual marketing meeting memo minutes monthly nda newsletter non notes org overview paper
    passwords payroll payslip plan policy presentation price pricelist privacy procedure project proposal q1 q2 q3 q4
    quarterly questionnaire quote receipt resume review roadmap salaries salary sales schedule slides staff statement
    strategy summary suppliers terms timesheet training vitae whitepaper worksheet
    january february march april may june july august september october november december jan feb mar apr jun jul aug
    sep oct nov dec
    allgemeine angebot bericht datenschutzerklärung geschäftsbedingungen jahresabschluss jahresbericht lebenslauf
    preisliste protokoll rechnung sitzung vertrag compte contrat devis facture rapport rendu acta contrato factura
    informe presupuesto bilancio contratto fattura verbale"""


@dataclass(frozen=True)
class FileName:
    stems: Hashes  # of its words, the extension last
    series: Hashes  # the same without its numbers
    telling: bool  # it is a finding by itself
    worth: float
    series_worth: float  # where another of its series has been counted


def read_file_name(path: str, rarities: Sequence[WordRarities]) -> FileName | None:
    """None if it has no extension, or says nothing. A word is as common as it is in any of the languages."""
    if not (found := _FILE_NAME.fullmatch(name := re.split(r"[/\\]", path)[-1])) or len(tokens := tokenize(name)) < 2:
        return None
    spellings = [name[start:end] for start, end in zip(tokens.starts[:-1], tokens.ends[:-1], strict=True)]
    words = tokenize(" ; ".join(spellings).translate(str.maketrans("0123456789", " " * 10)))
    information = _information(words, rarities)
    numbers = sum(LONG_NUMBER if int(run[:9]) > 2100 else SMALL_NUMBER for run in re.findall("[0-9]+", found[1]))
    total, count = float(information.sum()) + min(numbers, MAX_NUMBERS), np.count_nonzero(information)
    series = np.append(words.stems, tokens.stems[-1])
    if (extension := found[2].lower()) not in (*_PAPERS.split(), *_MARKUP):
        return FileName(tokens.stems, series, False, SOURCE_WORTH, 0) if count > 1 else None
    if not count:
        return None
    worth = MARKUP_WORTH if extension in _MARKUP else PLAIN_WORTH
    worth *= DISTINCTIVE_WORTH if total >= DISTINCTIVE else 1
    telling = total >= TELLING + TELLING_WORD * (extension in _MARKUP) and information.max() >= TELLING_WORD
    is_own_series = count > 1 or total >= DISTINCTIVE
    return FileName(tokens.stems, series, bool(telling), worth, SERIES_WORTH * is_own_series)


def _information(words: Tokens, rarities: Sequence[WordRarities]) -> Floats:
    rarity = np.min([language.of(words.stems) for language in rarities], axis=0)
    information = np.where(lookup(_stems(_OFFICE), words.stems)[1], OFFICE_WORD, rarity - ORDINARY_RARITY)
    is_idle = words.stop | lookup(_stems(_STOCK), words.stems)[1] | (words.ends - words.starts < 2) & (rarity < 4)
    return np.where(is_idle, 0, information.clip(0, MAX_WORD))


@cache
def _stems(words: str) -> Hashes:
    return np.unique(tokenize(words).stems)
