"""Text in, evidence out. `fitting` turns a profile into arrays, and `scorer` takes a page through three steps:

    retrieve    retrieval/          cheap indexes nominate a document and a place on the page
    verify      matching/           verifiers turn those candidates into matches
    decide      decision/           the verdict, from the matches and the `detectors`' scores

`inputs` and `results` are the plain data that go in and come out. `comparison` takes one pair of texts through the same
steps, and refines the boundaries with `alignment/`.

The papers' methods are in `terms/` (hyperbolic similarity, I²R, categoricity), `context/` (CoBAn, CBDLP, AGW) and
`labels/`. `queries/` proposes searches, `drill/` tests them on planted leaks, and `sealing/` makes profiles that hold
no text. All of them use `text/` and `numeric/`.
"""
