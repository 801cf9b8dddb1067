"""Words that no generated query may hold, whoever owns them: figures, addresses, credentials and records."""

from itertools import repeat

import numpy as np

from scoring.arrays import Flags, Ints, spread
from scoring.queries.numerals import is_numeral
from scoring.queries.words import Gap, Shape, Words
from scoring.tables import possible_records

_PASSWORDS = """password passwd pwd passcode passphrase credentials username login passwort kennwort passe contraseña
    senha wachtwoord hasło lösenord şifre пароль パスワード 密 비밀번호"""
_RECOVERY_PHRASES = "mnemonic passphrase"
_LABELS_OF_SECRETS = "key token secret pin code pass user bearer phrase"
_STREETS = """street st road rd avenue ave lane drive boulevard blvd square place court terrace crescent close way
    gardens highway suite box straße str weg platz allee gasse rue chemin calle avenida plaza via viale piazza rua
    straat laan ul ulica улица ул проспект 路 街 丁"""
_STREET_ENDINGS = ("straße", "strasse", "str", "weg", "platz", "allee", "gasse", "straat", "laan", "gatan", "vägen")


def sensitive(name: str, words: Words) -> Flags:
    """True at each word of the named document that is, or may be part of, one of those things."""
    return _figures(words) | _codes(words) | _postal_addresses(words) | _credentials(words) | _cells(name, words)


def _figures(words: Words) -> Flags:
    spelt_out = np.fromiter(map(is_numeral, words.spellings, repeat(words.language)), np.bool_, len(words))
    figures: Flags = spelt_out | (words.shapes == Shape.NUMERIC)
    return figures


def _codes(words: Words) -> Flags:
    """All of an unbroken string that holds a symbol, a digit or an odd word: a mail or web address, a path, a key."""
    gaps = words.gaps[:-1]
    strings = np.cumsum((gaps != Gap.SYMBOL) & (gaps != Gap.JOINER))
    coded = np.zeros(len(words) + 1, np.bool_)
    coded[strings[(gaps == Gap.SYMBOL) | (words.shapes >= Shape.NUMERIC)]] = True
    # Between words of an unspaced script, a symbol is only punctuation.
    codes: Flags = coded[strings] & (words.shapes != Shape.UNSPACED)
    return codes


def _postal_addresses(words: Words) -> Flags:
    """The surroundings of a word for a street that stands near a number."""
    numbered = _around(np.flatnonzero(words.shapes == Shape.NUMERIC), 4, 4, len(words))
    named = numbered & (words.shapes != Shape.LOWER)
    compounds = [place for place in np.flatnonzero(named).tolist() if words.spellings[place].endswith(_STREET_ENDINGS)]
    # "12 rue Lafayette" is an address, and "12 on the way" is not.
    beside_name = _around(np.flatnonzero(words.shapes == Shape.CAPITALISED), 3, 0, len(words))
    streets = words.one_of(_STREETS) & (named | (numbered & beside_name))
    streets[compounds] = True
    return _around(np.flatnonzero(streets), 4, 6, len(words))


def _credentials(words: Words) -> Flags:
    """A password can be any word, so whatever stands near a word that announces one is left out."""
    labels = np.flatnonzero(words.one_of(_LABELS_OF_SECRETS))
    ends = words.tokens.ends[labels].tolist()
    announcing = labels[[words.text[end : end + 8].lstrip(" \"'").startswith((":", "=", "is ")) for end in ends]]
    return (
        _around(np.flatnonzero(words.one_of(_PASSWORDS)), 5, 12, len(words))
        | _around(np.flatnonzero(words.one_of(_RECOVERY_PHRASES)), 0, 30, len(words))
        | _around(announcing, 0, 24, len(words))
    )


def _cells(name: str, words: Words) -> Flags:
    cells = np.zeros(len(words), np.bool_)
    for span in possible_records(name, words.text):
        first, last = words.tokens.starts.searchsorted(span)
        cells[first:last] = True
    return cells


def _around(places: Ints, before: int, after: int, length: int) -> Flags:
    return spread(np.maximum(places - before, 0), np.minimum(places + after + 1, length), length)
