"""Reads terms from a CSV file or spreadsheet, in the layouts that people use. An ambiguous one is refused."""

import math
import re
import unicodedata
from collections.abc import Iterator

from crawler.formats import Unreadable, read_table
from crawler.formats.table import WORKBOOK_SIGNATURES
from monitor.errors import SeepageError
from monitor.processes.child import GIB, Failure, ResourceLimits
from monitor.processes.pool import ProcessPool
from monitor.profiles.catalogue import tidy
from monitor.profiles.term_input import NUMBER, TermInput, parse_aliases, parse_weight

Row = tuple[int, list[str]]  # with its number in the file
Record = dict[str, str]  # a row's filled cells, by column

_MAX_TITLE_ROWS = 30
_NAME_THE_COLUMNS = "Name the columns term, weight, aliases and never send, and remove any other."

# In English, German, Dutch, French, Spanish, Portuguese and Italian, as `_letters` spells them.
_HEADINGS = {
    "term": re.compile(
        r"(index|search|key)?(term|word|phrase)s?|(such|index)?begriffe?|(such|stich|schlag|schlussel)?wort(er)?"
        r"|(zoek)?termen|zoekterm|(tref)?woord(en)?|termes?|mots?(cles?)?|terminos?|palabras?(claves?)?"
        r"|termos?|palavras?(chaves?)?|termin[ei]|parol[ae](chiave)?"
    ),
    "weight": re.compile(r"(term)?weight.*|importance|relevance|score|gewicht.*|weging|poids|pondera.*|pes[oi]s?"),
    "aliases": re.compile(r"alias.*|s[iy]non[iy]m.*|synoniem.*"),
    "never_send": re.compile(
        r"(never|donot|dont|not?|nie|niemals|nicht|niet|nooit|nepas|nejamais|nunca|nao|non|mai)(to)?(be)?"
        r"((ver)?[sz]en[dt]|envoy|[ei]nvia).*|secreto?|geheim|segreto"
    ),
}
_YES = {*"yes y true 1 x ✓ ✔ ja j wahr waar oui vrai si sí sì verdadero vero sim verdadeiro".split()}  # noqa: SIM905
_NO = {*"no n false 0 - nein falsch nee onwaar non faux falso não nao".split()}  # noqa: SIM905
_SENDING = re.compile(r"(?<![a-z])sen(d|t|dable|ding)(?![a-z])", re.IGNORECASE)
_TOTAL = re.compile(r"(grand)?total|sum(me)?|gesamt|totaal|totale")


def read_terms(data: bytes, name: str = "The term list") -> list[TermInput]:
    """Reads a table with the columns term, weight, aliases and never send. Only the first is required."""
    rows = _rows_in_child(data) if data.startswith(WORKBOOK_SIGNATURES) else _filled_rows(data)
    if isinstance(rows, Failure):
        raise SeepageError(f"{name} cannot be read: {rows.reason}")
    columns, rows, advice = _layout(rows, name)
    records = list(_records(columns, rows))
    weights = [record.get("weight", "") for _, record in records]
    decimal_commas = any(re.search(r"^0?,|,(?!\d{3}$)", weight) for weight in weights)
    terms: dict[str, TermInput] = {}
    for number, record in records:
        try:
            term = _term(record, decimal_commas)
            if terms.setdefault(term.words.casefold(), term) != term:
                raise SeepageError(f"{term.words!r} is listed twice, and differently.")
        except SeepageError as error:
            raise SeepageError(f"{name}, row {number}: {error}{advice}") from None
    if not terms:
        raise SeepageError(f"{name} holds no terms.")
    *others, last = terms.values()
    return others if _is_total(last, others) else [*others, last]


def _rows_in_child(data: bytes) -> list[Row] | Failure:
    """Reads a workbook in a child process, since one distant cell can make a tiny file take gigabytes."""
    with ProcessPool(_filled_rows, size=1, limits=ResourceLimits(seconds=60, memory=GIB)) as pool:
        return next(pool.map([data]))[1]


def _filled_rows(data: bytes) -> list[Row] | Failure:
    try:
        return [(number, list(map(tidy, row))) for number, row in enumerate(read_table(data), 1) if any(row)]
    except Unreadable as error:
        return Failure(str(error))


def _layout(rows: list[Row], name: str) -> tuple[list[str], list[Row], str]:
    """Returns the columns, the rows that hold terms, and advice to append to any error about such a row."""
    start = _find_headings(rows)
    if start is None:
        if (third := _filled(rows, 2)) and third <= _YES | _NO:
            raise SeepageError(f"{name}: its third column may say which terms to hold back. {_NAME_THE_COLUMNS}")
        surplus = ["surplus"] * max((len(cells) for _, cells in rows), default=0)
        return [*_HEADINGS, *surplus], rows, f" No headings were recognised. {_NAME_THE_COLUMNS}"
    headings = rows[start][1]
    columns, body = list(map(_column, headings)), [row for row in rows[start + 1 :] if row[1] != headings]
    for place, heading in enumerate(headings):
        cells = _filled(body, place)
        if columns[place] == "other" and cells and (meaning := _possible_meaning(heading, cells, place, columns)):
            raise SeepageError(f"{name}: the column {heading!r} may {meaning}. {_NAME_THE_COLUMNS}")
    return [*columns, "surplus"], body, ""


def _filled(rows: list[Row], place: int) -> set[str]:
    return {cell.casefold() for _, cells in rows for cell in cells[place : place + 1] if cell}


def _possible_meaning(heading: str, cells: set[str], place: int, columns: list[str]) -> str | None:
    """Returns what a column with an unknown heading may mean. Ignoring it could send terms that it holds back."""
    if "never_send" not in columns and (cells <= _YES | _NO or _SENDING.search(heading)):
        return "say which terms to hold back"
    if "weight" not in columns and place > columns.index("term") and all(map(NUMBER.fullmatch, cells)):
        return "hold weights"
    return None


def _find_headings(rows: list[Row]) -> int | None:
    """Returns the index of the row that names the most columns. A title, or a term, can look like a heading too."""
    best, most = None, 0
    for place, (_, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        named = set(map(_column, cells)) - {"other"}
        is_heading = "term" in named and not any(map(NUMBER.fullmatch, cells)) and (len(named) > 1 or place < 4)
        if is_heading and len(named) > most:
            best, most = place, len(named)
    return best


def _column(heading: str) -> str:
    return next((column for column, spelling in _HEADINGS.items() if spelling.fullmatch(_letters(heading))), "other")


def _letters(words: str) -> str:
    """Returns the text in lower case, without accents, spaces or punctuation."""
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", words.casefold())))


def _records(columns: list[str], rows: list[Row]) -> Iterator[tuple[int, Record]]:
    for number, cells in rows:
        yield number, {column: cell for column, cell in zip(columns, cells, strict=False) if cell}


def _term(record: Record, decimal_commas: bool) -> TermInput:
    if re.fullmatch(r"\d+,\d\d?", f"{record.get('weight')},{record.get('aliases')}"):
        raise SeepageError("Its weight seems split at a decimal comma. Write it with a point.")
    if "surplus" in record:
        raise SeepageError("It has more cells than there are columns. Put quotation marks around a cell with a comma.")
    weight = parse_weight(record.get("weight", ""), decimal_commas=decimal_commas)
    words, _, beside = map(tidy, record.get("term", "").partition("|"))
    aliases = parse_aliases(f"{beside}|{record.get('aliases', '')}")
    never_send = record.get("never_send", "").casefold()
    if never_send and never_send not in _YES | _NO:
        raise SeepageError(f'Under "never send", write yes or no in place of {never_send!r}.')
    return TermInput(words, weight, aliases or None, never_send in _YES if never_send else None)


def _is_total(last: TermInput, others: list[TermInput]) -> bool:
    total = sum(term.weight or 0 for term in others)
    return bool(_TOTAL.fullmatch(_letters(last.words))) and math.isclose(last.weight or -1, total, rel_tol=0.01)
