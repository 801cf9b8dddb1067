"""Where sentences begin."""

import re

import numpy as np

from scoring.numeric.arrays import Flags
from scoring.text.tokens import Tokens

# A line break before a small letter only wraps a sentence.
_END = re.compile(r"[.!?][\"'”’)\]]*\s+(?![a-z])|[。！？]|\n\s*\n")
_END_OR_LINE = re.compile(_END.pattern + r"|\n(?![a-z])")


def sentence_openings(text: str, tokens: Tokens, *, lines: bool = False) -> Flags:
    """True at each word that opens a sentence (or with `lines`, a heading or list item too), and after the last."""
    opens = np.zeros(len(tokens) + 1, np.bool_)
    if len(tokens):
        ends = (_END_OR_LINE if lines else _END).finditer(text, tokens.starts[0], tokens.ends[-1])
        opens[tokens.starts.searchsorted([end.end() for end in ends])] = True
    opens[[0, -1]] = True
    return opens
