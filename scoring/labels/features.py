"""What the classifier sees of a cue: the paper's thirteen features, and a few more.

Word lists stand in for the part-of-speech tagger. The paper's features cannot tell a label from a mail disclaimer or
a contract's clause, neither of which it set out to, so the sentence's length and vocabulary are added.
"""

import re
from datetime import UTC, datetime

from scoring.inputs import Page
from scoring.labels.cues import CuePhrase

REACH = 300  # characters on each side
FULL_LINE = 45  # characters; a longer line may have been wrapped
EDGE = 0.1  # the share of a page that is its top, and its bottom
NEIGHBOURS = 3  # words on each side whose class is a feature
SENTENCE_LENGTHS = (3, 8, 16, 30)
NEGATION_BEFORE, NEGATION_AFTER = 5, 3  # words
OLD_YEARS = 25
LAST_EPOCH = 1980  # a file dated no later than this was never given a date

_CLASSES = {
    "this": "this these enclosed attached following herein",
    "determiner": "a an the any all such some each other its their his her our your my whose",
    "be": "is are be been being remain remains",
    "past": "was were had has have became remained",
    "modal": "must should shall will may can cannot would could might please",
    "negation": "no not never nor non longer t without",
    "preposition": "of in on at by for from with to as under into about within outside beyond than until",
    "conjunction": "and or but & und et y",
    "clause": "that which who if when because while unless whether what how why where except",
    "pronoun": "i we you he she it they them us",
    "keeping": "keep keeps kept keeping treat treated hold held marked labelled labeled stamped deemed considered",
    "adverb": "highly strictly very extremely commercially legally most so",
    "paper": """document draft memo memorandum report presentation deck slides paper file briefing minutes plan
        proposal spreadsheet workbook note copy version study contents""",
    "marking": """confidential proprietary privileged private personal internal restricted secret classified sensitive
        only classification sensitivity marking distribution page""",
    "matter": "information data material materials treatment matters nature basis records documents",
    "contract": "agreement agreements clause clauses provisions obligations covenants disclosure portions",
}
_CLASS_OF = {word: name for name, words in _CLASSES.items() for word in words.split()}
_VOCABULARIES = {
    "mail": "email mail message attachment attachments sender addressee transmission communication fax error delete",
    "law": """shall party parties agreement agrees agree hereunder hereof thereof recipient executive employee pursuant
        obligations section means including acknowledges""",
    "news": "said says told reported according was were had he she his her they",
    "advice": "you your we our how why what when learn tips",
    "self": "this these herein",
    "paper": _CLASSES["paper"],
}
_VOCABULARY_OF = {word: name for name, words in _VOCABULARIES.items() for word in words.split()}
_FORMATS = dict.fromkeys(("eml", "msg", "mbox", "mail"), "mail") | dict.fromkeys(("html", "xml", "json"), "web")
_WORD = re.compile(r"\w+|&")
# A line break after a full line, and before a small letter or another full line.
_WRAP = re.compile(rf"(?<=[^\n]{{{FULL_LINE}}})\r?\n(?=[ \t]*(?:[a-z]|[^\n]{{{FULL_LINE}}}))")
_SENTENCE_END = re.compile(r"(?<!\b[A-Z])(?<!\bInc)(?<!\bLtd)(?<!\bCorp)[.!?]['\"”’)]*(?=\s|$)|[\n\f\t]")
_QUOTES = tuple("\"'“”‘’«»")


def features(page: Page, cue: CuePhrase) -> set[str]:
    """The names of those that hold. The shipped weights know them by name: after a change, run `refit`."""
    start = max(0, cue.start - REACH)
    around = _WRAP.sub(lambda wrap: " " * len(wrap[0]), page.text[start : cue.end + REACH])
    before, after = around[: cue.start - start], around[cue.end - start :]
    opening, closing = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after, maxsplit=1)[0]
    left, right = _WORD.findall(opening)[::-1], _WORD.findall(closing)
    written, length = page.text[cue.start : cue.end], len(left) + len(right)
    place = cue.position / len(page.tokens)
    found = {
        "type:" + ("negative" if "not" in cue.phrase.split() else "phrase" if " " in cue.phrase else "word"),
        "case:" + ("upper" if written.isupper() else "lower" if written.islower() else "initial"),
        "place:" + ("top" if place < EDGE else "bottom" if place >= 1 - EDGE else "middle"),
        "format:" + _FORMATS.get(page.format, "file"),
        *(f"left{n}:{_word_class(left[n : n + 1])}" for n in range(NEIGHBOURS)),
        *(f"right{n}:{_word_class(right[n : n + 1])}" for n in range(NEIGHBOURS)),
        *(f"over:{words}" for words in SENTENCE_LENGTHS if length > words),
        *(f"sentence:{_VOCABULARY_OF[word]}" for word in map(str.lower, left + right) if word in _VOCABULARY_OF),
    }
    flags = {
        "opens": not left,
        "closes": not right,
        "negated": any(_word_class([word]) == "negation" for word in left[:NEGATION_BEFORE] + right[:NEGATION_AFTER]),
        "old": page.created is not None and LAST_EPOCH < page.created.year < datetime.now(UTC).year - OLD_YEARS,
        "quoted": opening.endswith(_QUOTES) or closing.lstrip(".,").startswith(_QUOTES),
        "set-off-left": bool(left) and opening.rstrip().endswith(tuple("-–—|:/[(·•*")),
        "runs-on": bool(re.match(r"[ -]\w", closing)),
        "question": after[len(closing) :].startswith("?"),
        "mail-nearby": sum(_VOCABULARY_OF.get(word) == "mail" for word in set(_WORD.findall(around.lower()))) > 1,
    }
    return found | {name for name, holds in flags.items() if holds}


def _word_class(word: list[str]) -> str:
    """Of one word, or of none where the sentence has ended."""
    if not word:
        return "edge"
    shape = "number" if word[0].isdigit() else "word" if word[0].islower() else "name"
    return _CLASS_OF.get(word[0].lower(), shape)
