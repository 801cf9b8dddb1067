"""Whether a passage says what a document says, in other words. Start at `verification`.

`likelihood` weighs each word, and the `candidate` is the passage that weighs most. The `classifier` turns its
`lexical_features`, and its `semantic_features` where there is an `encoder`, into a confidence.
"""
