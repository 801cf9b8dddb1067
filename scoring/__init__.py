"""Text in, evidence out. Start at `fitting`, which turns a `profile` into arrays, and `scorer`, which judges a `page`.

The way of a page:
    text/           words as hashes, with disguises undone
    passages/       which passages come from which document
    screen          which profiles' terms, tripwires and graphs deserve to see the page
    study           runs `tripwires` and `detectors/` for one profile, without its `public` text
    verdict         decides, and returns the plain data of `evidence`

Work on a profile:
    proposed_terms  its index terms, if none are typed
    queries/        what to ask a search engine
    drill/          whether planted leaks would be found
    sealing/        a form of it that holds no text
    categoricity    tuning its alarm line
    packing         its fit as bytes

With no profile, `alignment/` compares two texts.

Shared by all: `arrays`, `groups` and `sequences` (operations on NumPy arrays), `phrases` (finding fixed phrases),
`windows` (sums over a sliding window), `tables` (telling records from prose) and `stock` (standard wording).
"""
