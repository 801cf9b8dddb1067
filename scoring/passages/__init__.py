"""Which passages of a page come from which document, copied or reworded.

When a profile is fitted:
    index       its texts, with their `postings` (filed under `keys`) and the `background` that says how rare words are

For each page, `matcher` runs:
    screen      one pass for all profiles, which nominates segments of documents
    inquiry     a close look for one profile, which tries in turn
        copies      runs of the same words
        records     rows of a table, in any order
        rewording/  the same content in other words, perhaps with the `encoder`
    leaks       what those three yield, gathered into one match for each document

All three compare an `excerpt` of the page with one of a document, which they take from the `shelf`. An excerpt knows
what each of its words is worth as evidence: nothing if it is public, and little if it is `stock` text.
"""
