"""Words that no generated query may hold, whoever owns them: figures, addresses, credentials and records."""

import re
from itertools import repeat

import numpy as np

from scoring.numeric.arrays import Flags, interval_mask
from scoring.queries.numerals import is_numeral
from scoring.queries.words import WordGap, WordShape, WrittenWords
from scoring.text.tables import possible_records

_PASSWORDS = """password passwd pwd passcode passphrase credentials username login passwort kennwort passe contraseña
    senha wachtwoord hasło lösenord şifre пароль パスワード 密 비밀번호"""
_RECOVERY_PHRASES = "mnemonic passphrase"
_LABELS_OF_SECRETS = "key token secret pin code pass user bearer phrase"
_STREETS = """street st road rd avenue ave lane drive boulevard blvd square place court terrace crescent close way
    gardens highway suite box straße str weg platz allee gasse rue chemin calle avenida plaza via viale piazza rua
    straat laan ul ulica улица ул проспект 路 街 丁"""
_STREET_ENDINGS = ("straße", "strasse", "str", "weg", "platz", "allee", "gasse", "straat", "laan", "gatan", "vägen")

# Words before and after.
_OF_A_NUMBER = (4, 4)  # where its street may stand
_OF_A_NAME = (3, 0)  # where a word such as "rue" may stand
_OF_A_STREET = (4, 6)  # this and the rest: what is left out
_OF_A_PASSWORD = (5, 12)
_OF_A_RECOVERY_PHRASE = (0, 30)
_OF_A_LABEL = (0, 24)

_ANNOUNCEMENT = re.compile(r"[ \"']*(?:[:=]|is )")


def sensitive(name: str, words: WrittenWords) -> Flags:
    """True at each word of the named document that is, or may be part of, one of those things."""
    return _figures(words) | _codes(words) | _postal_addresses(words) | _credentials(words) | _cells(name, words)


def _figures(words: WrittenWords) -> Flags:
    spelt_out = np.fromiter(map(is_numeral, words.spellings, repeat(words.language)), np.bool_, len(words))
    figures: Flags = spelt_out | (words.shapes == WordShape.NUMERIC)
    return figures


def _codes(words: WrittenWords) -> Flags:
    """All of an unbroken string that holds a symbol, a digit or an odd word: a mail or web address, a path, a key."""
    gaps = words.gaps[:-1]
    strings = np.cumsum((gaps != WordGap.SYMBOL) & (gaps != WordGap.JOINER))  # the number of each word's string
    coded = np.zeros(len(words) + 1, np.bool_)
    coded[strings[(gaps == WordGap.SYMBOL) | (words.shapes >= WordShape.NUMERIC)]] = True
    # Between words of an unspaced script, a symbol is only punctuation.
    codes: Flags = coded[strings] & (words.shapes != WordShape.UNSPACED)
    return codes


def _postal_addresses(words: WrittenWords) -> Flags:
    """The surroundings of a word for a street that stands near a number."""
    numbered = _around(words.shapes == WordShape.NUMERIC, *_OF_A_NUMBER)
    named = numbered & (words.shapes != WordShape.LOWER)
    compounds = [place for place in np.flatnonzero(named).tolist() if words.spellings[place].endswith(_STREET_ENDINGS)]
    # "12 rue Lafayette" is an address, and "12 on the way" is not.
    beside_name = _around(words.shapes == WordShape.CAPITALISED, *_OF_A_NAME)
    streets = words.one_of(_STREETS) & (named | (numbered & beside_name))
    streets[compounds] = True
    return _around(streets, *_OF_A_STREET)


def _credentials(words: WrittenWords) -> Flags:
    """A password can be any word, so whatever stands near a word that announces one is left out."""
    labels = words.one_of(_LABELS_OF_SECRETS)
    labels[labels] = [bool(_ANNOUNCEMENT.match(words.text, end)) for end in words.tokens.ends[labels].tolist()]
    return (
        _around(words.one_of(_PASSWORDS), *_OF_A_PASSWORD)
        | _around(words.one_of(_RECOVERY_PHRASES), *_OF_A_RECOVERY_PHRASE)
        | _around(labels, *_OF_A_LABEL)
    )


def _cells(name: str, words: WrittenWords) -> Flags:
    cells = np.zeros(len(words), np.bool_)
    for span in possible_records(name, words.text):
        first, last = words.tokens.starts.searchsorted(span)
        cells[first:last] = True
    return cells


def _around(marked: Flags, before: int, after: int) -> Flags:
    places = np.flatnonzero(marked)
    return interval_mask(places - before, places + after + 1, len(marked))
