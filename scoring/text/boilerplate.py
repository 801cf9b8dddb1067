"""Boilerplate, which anyone might write: licence headers, mail disclaimers, standard clauses, programming idioms.

It is known by its vocabulary, so that it is recognised in any wording and without the owner's public text.
"""

import re
from functools import cache
from typing import NamedTuple

import numpy as np

from scoring.numeric.arrays import Flags, Floats, Hashes, Ints, interval_mask, lookup
from scoring.numeric.sequences import running_sums
from scoring.text.phrases import PhraseIndex, stems_of
from scoring.text.tokens import Tokens, tokenize

DENSITY_SPAN = 20  # content words on either side
DENSITIES = (0.3, 0.55)  # shares of its words: below the first a text is not boilerplate, above the second it is
SURPRISE = 5.0  # nats, of one of its words there
CUE_GAP = 90  # words; two cues this near each other are one notice
NOTICE_MARGIN = 22  # a notice ends soon after its last cue, and what follows it may be the secret

_LEGAL = """accordance acknowledge act action addition advisor affiliate agent agree agreement amend analyses applicable
    arising assign assurance attorney authorized available basis behalf benefit binding bound breach business care cause
    claim clause company compelled competent compilation comply concerning condition confidential conflict connection
    consent consequential consideration constitute construe consultant contain contemplated contract control copy
    copyright corporation cost counsel counterpart court covenant damage data date deem defined definitive delay deliver
    derived described destroy determine develop direct directly director disclaim disclose disclosure discussion
    document duty effect effective employ employee employment enforce enforceable enter entire entitled entity equitable
    equity evaluate evaluation event except exclusive execute exercise expense expiration express expressly extent
    failure fee following force foregoing form forth full furnish further generally give govern governmental grant
    hereafter hereby herein hereof hereto hereunder hold implied include indemnify independently indirect indirectly
    information injunction injunctive instrument intellectual intend interest invalid invention irreparable jurisdiction
    keep know knowledge law lawful legal legally liability liable license limit limitation loss made maintain make
    manner material matter mean modify mutual necessary need negotiation non nothing note notice notify notwithstanding
    obligation obtain officer operate oral order original otherwise paragraph part particular party patent perform
    period permit person portion possession possible potential preclude prior privilege proceeding product prohibit
    promptly property proprietary protect protective provide provision public purpose pursuant reasonable reasonably
    receipt receive receiving recipient regard regarding regulation relate relationship relief remain remedy
    representation representative request require respect respective responsible restriction result retain return right
    secret section seek service set severable sign sole solely solicit source specific state subject subsidiary
    successor supersede survive take technical term terminate termination thereafter thereof thereto third time trade
    transaction unauthorized understand unenforceable unless use valid violation waive waiver warranty whatsoever
    whereas whereof whole without witness witnesseth writing written year counterparty designee indemnification
    miscellaneous noncompetition nondisclosure nonsolicitation recital severability standstill subpoena"""
_CODE = """abstract append args argv array assert async attr await bool boolean break buf byte bytes call case catch
    char class cls collections config const context continue dataclass def default del dict div elif else encoding
    end enum err error except exception export extends false file final finally float fmt fn format func function
    future get id impl import include index init instance int interface io isinstance item items iter java join json
    key keys kwargs lambda len length let list log logger logging long main map message method module mut name new
    nil none null obj object open optional options org os override package param pass path print private property
    protected pub public raise range read repr require result return self set static std str string struct super
    switch sys text throw throws true try tuple type typeerror typing undefined utf util val value valueerror var
    void write yield 0 1 2"""
# What frameworks write into a new project, and the idioms of their tutorials.
_SCAFFOLD = """actioncontroller activerecord addclass addeventlistener admin ajax ajaxsetup appconfig
    applicationcontroller applicationrecord apps asgi auth authenticationmiddleware autoconfigure backends bigautofield
    bodyparser bootsnap bundler callable classname clickjacking closest commonmiddleware commonpasswordvalidator
    contenttypes contrib cookieparser createapp createroot createerror csrf csrftoken csrfviewmiddleware css dataset
    datatype db debug dir dirname django djangotemplates dom domcontentloaded env environ exc fadein fadeout gemfile
    getelementbyid hasclass href html i18n importerror innerhtml internationalization javascript jqxhr jquery js junit
    localhost messagemiddleware middleware minimumlengthvalidator numericpasswordvalidator onclick pathlib
    preventdefault py pythonpath queryselector queryselectorall reactdom removeclass reportwebvitals req res router
    scrolltop securitymiddleware serialize sessionmiddleware setdefault setrequestheader settimeout slidedown
    slidetoggle slideup springapplication springbootapplication springboottest springframework sqlite3 src startproject
    staticfiles stoppropagation strictmode subdir testcase textstatus toggleclass typeof tz urlconf urlencoded
    urlpatterns url userattributesimilarityvalidator usr utc validator unsuitable validation wsgi
    xframeoptionsmiddleware xhr"""
_NOTICE_CUES = """apache license|license version 2|general public license|permission is hereby granted|spdx license
    |free software foundation|redistribution and use|redistributions of source|redistributions in binary
    |merchantability|fitness for a particular|without warranties or conditions|without any warranty|copyright notice
    |substantial portions of the software|copyright holders|mozilla public license|substitute goods or services
    |possibility of such damage|dealings in the software|contributor license agreements|intended recipient
    |notify the sender|email in error|mail in error|message in error|solely for the use of|forward looking statements
    |actual results|all rights reserved|differ materially|risks and uncertainties|securities litigation reform act
    |safe harbor|safe harbour|undertake no obligation|obligation to update|obligation to publicly update|undue reliance
    |risk factors|current expectations|guarantees of future performance|speak only as of|filings with the sec
    |non gaap financial measures|comparable gaap|zukunftsgerichtete aussagen|risiken und unsicherheiten
    |déclarations prospectives|risques et incertitudes|declaraciones prospectivas|riesgos e incertidumbres"""
_BANNER = re.compile(r"\s*(?:/\*!|/\*[^/]{0,200}@(?:license|preserve))(.{0,600}?)\*/", re.DOTALL)
_VERSION, _OPEN_LICENCE = re.compile(r"\d\.\d"), re.compile(r"\b(?:MIT|Apache|BSD|L?GPL|ISC|MPL)\b|\.\w+/licen[cs]e")


class BoilerplateWords(NamedTuple):
    words: Flags  # which are in the boilerplate vocabulary
    density: Floats  # their share among the words around each


def boilerplate_words(stems: Hashes) -> BoilerplateWords:
    """Of a text's content words, by the kind of boilerplate that it has most of."""
    words = max((lookup(listed, stems)[1] for listed in vocabularies()), key=np.count_nonzero)
    return BoilerplateWords(words, _moving_mean(words))


def boilerplate_probability(density: Floats) -> Floats:
    """From 0 to 1: that text with this share of boilerplate words is boilerplate."""
    return np.interp(density, DENSITIES, (0.0, 1.0))


def are_expected(tokens: Tokens, places: Ints) -> bool:
    """Whether these words tell nothing where they stand: they are stop words, or boilerplate amid boilerplate."""
    places = places[~tokens.stop[places]]
    if not len(places) or not any(lookup(listed, tokens.stems[places])[1].all() for listed in vocabularies()):
        return False
    words, density = boilerplate_words(tokens.content().stems)
    among_content = np.flatnonzero(~tokens.stop).searchsorted(places)
    return bool(words[among_content].all() and boilerplate_probability(density[among_content]).mean() > 0)


def notices(tokens: Tokens) -> Flags:
    """The words of licence headers and disclaimers: those near a cue that has another cue within reach."""
    cues = np.unique(_cues().find(tokens.stems).positions)
    linked = np.flatnonzero(np.diff(cues) <= CUE_GAP)
    return interval_mask(cues[linked] - NOTICE_MARGIN, cues[linked + 1] + NOTICE_MARGIN, len(tokens))


def programming_words(stems: Hashes) -> tuple[Flags, Flags]:
    """Those that a new project of a common framework has, and those that any program may have."""
    return lookup(_scaffold_stems(), stems)[1], lookup(vocabularies()[1], stems)[1]


def is_published_library(text: str) -> bool:
    """Whether it opens with the banner of a released open-source script, which has its version and its licence."""
    banner = _BANNER.match(text)
    return bool(banner and _VERSION.search(banner[1]) and _OPEN_LICENCE.search(banner[1]))


def _moving_mean(flags: Flags) -> Floats:
    sums, places = running_sums(flags), np.arange(len(flags))
    starts, ends = np.maximum(places - DENSITY_SPAN, 0), np.minimum(places + DENSITY_SPAN + 1, len(flags))
    mean: Floats = (sums[ends] - sums[starts]) / (ends - starts)
    return mean


@cache
def vocabularies() -> list[Hashes]:
    return [np.unique(tokenize(words).stems) for words in (_LEGAL, _CODE)]


@cache
def _scaffold_stems() -> Hashes:
    return np.unique(tokenize(_SCAFFOLD).stems)


@cache
def _cues() -> PhraseIndex:
    return PhraseIndex.of(enumerate(stems_of(_NOTICE_CUES.split("|"))))
