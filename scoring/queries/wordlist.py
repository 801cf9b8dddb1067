"""The fixed lists of neutral words, which carry no subject: one file in `wordlists/` for each language.

People approve a list once for all that is made of it, so a word may be added only with a note in the changelog.
"""

import re
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files

_FOLDER = files("scoring.queries") / "wordlists"
LANGUAGES = tuple(sorted(file.name.removesuffix(".txt") for file in _FOLDER.iterdir()))

_UNSPACED = ("ja", "zh")
_ONLY_PHRASES = re.compile(r'"[^"]+"(?: "[^"]+")*')


@dataclass(frozen=True)
class WordList:
    language: str
    words: frozenset[str]

    @property
    def unspaced(self) -> bool:
        return self.language in _UNSPACED

    @cached_property
    def runs(self) -> re.Pattern[str]:
        """Matches listed words in a row, in a script that has no spaces."""
        return re.compile(f"(?:{'|'.join(sorted(self.words, key=len, reverse=True))})+")

    def holds(self, word: str) -> bool:
        """Whether a word in lower case is listed. An elision such as "qu'il" is, if both of its parts are."""
        if self.unspaced:
            return not self.runs.sub("", word)
        if word in self.words:
            return True
        elided, apostrophe, rest = word.replace("’", "'").rpartition("'")
        return elided + apostrophe + rest in self.words or {elided + apostrophe, rest} <= self.words


@cache
def word_list(language: str) -> WordList:
    """The language's list, which is empty if it has none."""
    listed = (_FOLDER / f"{language}.txt").read_text(encoding="utf-8") if language in LANGUAGES else ""
    return WordList(language, frozenset(listed.split()))


def is_neutral(query: str, language: str | None = None) -> bool:
    """Whether a query is only quoted phrases of one list's words: this language's, or by default any one's."""
    words = query.replace('"', " ").split()
    lists = map(word_list, [language] if language else LANGUAGES)
    return bool(words and _ONLY_PHRASES.fullmatch(query)) and any(all(map(each.holds, words)) for each in lists)
