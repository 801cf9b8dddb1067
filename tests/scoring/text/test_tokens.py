import base64
import json
from urllib.parse import quote, quote_plus

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from scoring.text import language
from scoring.text.sentences import sentence_openings
from scoring.text.tokens import tokenize
from tests.scoring.matching import texts

PLAIN = "The final offer covers the café and all of its confidential supplier contracts"
ENCODED = base64.b64encode(PLAIN.encode()).decode()
DISGUISES = {
    "capitals": PLAIN.upper(),
    "accents": PLAIN.replace("é", "e").replace("o", "ö"),
    "combining accents": PLAIN.replace("é", "e\u0301"),
    "ligatures": PLAIN.replace("ff", "ﬀ").replace("fi", "ﬁ"),
    "full width": "".join(chr(ord(c) + 0xFEE0) if c.isascii() and c != " " else c for c in PLAIN),
    "mathematical bold": "".join(chr(ord(c) - ord("a") + 0x1D41A) if "a" <= c <= "z" else c for c in PLAIN),
    "hyphenation": PLAIN.replace("confidential", "confi-\n  dential"),
    "cyrillic look-alikes": PLAIN.translate(str.maketrans("aeopcxT", "аеорсхТ")),
    "greek look-alikes": PLAIN.translate(str.maketrans("oT", "οΤ")),
    "invisible characters": "\u200b".join(PLAIN).replace("a", "a\u00ad"),
    "odd separators": PLAIN.replace(" ", "_", 3).replace(" ", "+", 3).replace(" ", "·"),
    "digits for letters": PLAIN.translate(str.maketrans("ols", "015")),
    "spaced letters": "   ".join(" ".join(word) for word in PLAIN.split()),
    "percent-encoding": quote(PLAIN),
    "form encoding": quote_plus(PLAIN),
    "percent-encoding twice": quote(quote(PLAIN)),
    "json escapes": json.dumps(PLAIN.replace(" ", "\n")),
    "character references": "".join(f"&#{ord(c)};" for c in PLAIN),
    "base64": ENCODED,
    "base64 in lines": base64.encodebytes(PLAIN.encode()).decode(),
    "base64 twice": base64.b64encode(ENCODED.encode()).decode(),
    "base64 of percent-encoding": base64.b64encode(quote(PLAIN).encode()).decode(),
}


def spellings(text):
    tokens = tokenize(text)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


@pytest.mark.parametrize("disguise", DISGUISES)
def test_a_disguise_is_undone_and_offsets_stay_within_it(disguise):
    before, hidden = "Seen today: ", DISGUISES[disguise]
    tokens = tokenize(f"{before}{hidden} ... Reply")[2:-1]
    assert tokens.stems.tolist() == tokenize(PLAIN).stems.tolist()
    assert len(before) <= tokens.starts[0] <= len(before) + 3
    assert len(before + hidden) - 4 <= tokens.ends[-1] <= len(before + hidden)


def test_offsets_are_exact_after_an_edit():
    assert spellings("a%20b confi-\ndential &amp; x\\ny") == ["a", "b", "confi-\ndential", "x", "y"]


def test_base64_cut_off_at_its_start_is_still_read():
    assert tokenize(ENCODED[5:]).stems.tolist()[-8:] == tokenize(PLAIN).stems.tolist()[-8:]


def test_base64_of_bytes_that_are_no_text_stays_as_it_is():
    blob = base64.b64encode(bytes(range(128, 170))).decode().replace("+", "A").replace("/", "A")
    assert spellings(blob) == [blob]


def test_a_suspended_hyphen_joins_nothing():
    assert spellings("pre- and post-war") == ["pre", "and", "post", "war"]


def test_chinese_is_not_taken_for_spaced_out_letters():
    text = "董事会将于三月审议 收购方案并决定最终报价"

    assert spellings(text) == list(text.replace(" ", ""))


def test_inflections_share_a_stem_and_derived_forms_a_root():
    tokens = tokenize("closing closed завод заводами Regierung Regierungschef")
    assert tokens.stems[0] == tokens.stems[1] != tokens.stems[2] == tokens.stems[3]
    assert tokens.stems[4] != tokens.stems[5]
    assert tokens.roots[4] == tokens.roots[5]


def test_stop_words_are_flagged():
    assert tokenize("The merger und die Fusion").stop.tolist() == [True, False, True, True, False]


def test_hashes_are_the_same_in_every_release_of_this_version():
    assert tokenize("Mergers").stems.tolist() == [int.from_bytes(bytes.fromhex("eb519b70caadb190"))]


@pytest.mark.parametrize("text", [texts.CHINESE, texts.JAPANESE, texts.THAI])
def test_text_without_spaces_splits_alike_wherever_it_is_cut(text):
    tail = tokenize(text[17:]).stems[1:].tolist()
    assert len(tail) > 15
    assert tokenize(text).stems[-len(tail) :].tolist() == tail


def test_a_long_text_gives_the_tokens_of_its_parts():
    long = tokenize(f"{texts.MEMO} " * 300)
    assert long.stems.tolist() == tokenize(texts.MEMO).stems.tolist() * 300
    assert long.starts[-1] == 299 * (len(texts.MEMO) + 1) + tokenize(texts.MEMO).starts[-1]


FRAGMENTS = st.sampled_from(
    ["%41", "%e2%82", "\\ud83d", "\\n", "&#x1F600;", "&#9999999;", "-\n", ENCODED, "a b c d e "]
)


@given(st.lists(FRAGMENTS | st.text(st.characters(codec=None), max_size=30), max_size=12).map("".join))
def test_any_text_gives_ordered_offsets_within_it(text):
    tokens = tokenize(text)
    assert np.all((tokens.starts >= 0) & (tokens.starts < tokens.ends) & (tokens.ends <= len(text)))
    assert np.all(np.diff(tokens.starts) >= 0)


@pytest.mark.parametrize(
    ("text", "code"),
    [(texts.MEMO, "en"), (texts.GERMAN, "de"), (texts.RUSSIAN, "ru"), (texts.CHINESE, "zh"), ("", "en")],
)
def test_the_language_is_detected(text, code):
    assert language.detect(tokenize(text)) == code


def test_rarity_rises_from_stop_words_to_unknown_ones():
    the, budget, unknown = language.stem_rarities("en").of(tokenize("the budget Tarnwickian").stems)
    assert the < 2 < budget < 5 < unknown == language.UNKNOWN_RARITY


def test_sentences_open_after_a_full_stop_and_lines_only_on_request():
    text = "Heading\nOne e.g. two\nwrapped. Next"
    assert np.flatnonzero(sentence_openings(text, tokenize(text))).tolist() == [0, 6, 7]
    assert np.flatnonzero(sentence_openings(text, tokenize(text), lines=True)).tolist() == [0, 1, 6, 7]
