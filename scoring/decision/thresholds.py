"""Every threshold that decides a verdict. Other modules' constants shape a score or bound the work."""

# Any match.
ALARM = 0.5  # the confidence from which it is `copied` or `reworded`
VERBATIM = 0.8  # the share of a `copied` match's words that stand in the document's order

# Copies.
COPY_WORDS = 19  # twenty words as people count them, of which one may be a dash
COPY_DISTINCT_WORDS, NOTE_DISTINCT_WORDS = 6, 4  # content words; fewer are a refrain or a set phrase
# A run with less surprise than this, whose words are on average so much commoner in the profile than in the language,
# is a formula of the field. It is judged as a rewording is.
FORMULA_SURPRISE, FORMULA_JARGON = 75, 1.2  # nats
# A contract's own words come in short pieces between ones that some public text has too. But a run this long, with so
# many distinct words that are not public, is no standard clause.
LONG_RUN, LONG_RUN_PRIVATE_WORDS = 130, 40
COMPARED_COPY_WORDS = 15  # where two texts are compared

# Records.
MIN_RECORDS, MIN_TEXT_RECORDS = 5, 10  # fewer are people's own pages; the second where only names are found
FEW_STRANGERS = 300  # whose ids or names are ours too; for each tenfold of that, as many records again are needed
FALSE_RECORD_SHARE = 0.1  # that chance may account for, among the least sure of them
MAX_COLLEAGUES = 20  # at one customer's domain, on what may be that customer's own page

# File names. An ordinary one is worth 1; more are needed for each tenfold of pairs of a registered and a listed file.
FILE_NAMES, FILE_NAMES_A_DECADE, FILE_NAME_PAIRS = 4, 2, 1000

# Rewordings.
REWORDING_RARE_WORDS, STANDARD_RARE_WORDS = 2, 4  # the second amid boilerplate, which shares none however long it is
# A run of so many words, with no name or figure, is a set phrase unless it has more rare words, more shared words
# beside it, or more evidence in all.
SET_PHRASE_WORDS, SET_PHRASE_RARE_WORDS, BESIDE_SET_PHRASE = range(6, 14), 1, 2
SET_PHRASE_EVIDENCE = 60  # nats

# Facts.
AGREEING_FIGURES = 2
FACTS_EVIDENCE = 7  # nats, above what so many documents and so long a page give by chance

# Siblings, which share a template with a document. Either names and figures are replaced by others in the passages:
REPLACED_PARTICULARS, REPLACED_FOR_EACH_SAME = 3, 2
DRAFT_SHARE = 0.5  # of the document; a page with so much of it and other figures alone is another draft
# Or the page has the document's phrases around the passages too, and other parties:
SIBLING_PHRASE_SHARE = 0.1  # of the content words there
MISSING_NAME_SHARE = 0.25  # of the mentions of names that recur in the document
# But not if so many figures agree, or if one run of so many words is this share of all that the two have in common.
VOUCHING_FIGURES = 2
INTACT_WORDS, INTACT_SHARE = 170, 0.5
# Or this share of the passages' words are a framework's, and fewer than so many are rare and the document's own.
FRAMEWORK_SHARE, OWN_CODE_WORDS = 0.15, 2
SIBLING_CONFIDENCE = 0.3  # that it is a leak all the same

# Translations. Each pair of sentences gives evidence by how far its similarity is above this, or below.
TRANSLATED_SIMILARITY = 0.34
TRANSLATION_EVIDENCE = 0.13  # of pairs in a row
TRANSLATED_SENTENCES = 2  # anyone might write one

# Terms: the share of a profile's terms that a window must hold (the squared cosine), by the number of terms.
TERM_COUNTS = (3, 5, 10, 30)
TYPED_SHARES = (0.72, 0.66, 0.55, 0.4)
PROPOSED_SHARES = (0.9, 0.87, 0.8, 0.68)

# Confidentiality labels.
LABELLED = 0.6  # the chance that a page is marked confidential
SURE_CUE, CERTAIN_CUE = 0.6, 0.9  # a less sure cue has no vote, and a certain one cannot be outvoted
LABEL_REACH = 400  # words from the label to the terms that tie it to a profile
LABELLED_SHARE = 0.5  # of proposed terms, to do so
NAME_SURPRISE = 3.5  # a typed term this rare is a name, and does so alone

# The section classifier.
MAX_P_VALUE = 0.0175  # a cautious estimate: about half this share of innocent pages is suspected
MIN_LIKENESS = 0.4  # of the way from an empty page's score to a typical document's
MIN_PUBLIC_TEXTS = 100  # fewer cannot show that only one innocent page in a hundred scores so high
MIN_TOLD_APART = 0.5  # the share of held-out documents that outscore nearly all public texts
MIN_FIELD_SHARE = 0.7  # of the documents' characteristic words, that public text favours too

# Near misses: clear pages whose distance is kept and whose links are followed.
NEAR_SHARE, NEAR_CONFIDENCE, NEAR_P_VALUE = 0.3, 0.2, 0.05
