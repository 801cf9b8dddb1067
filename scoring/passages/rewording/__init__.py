"""Whether a passage says what a document says, in other words.

`gains` weighs each word, and `resemblance` finds the passage that weighs most. `wording` measures that passage, and
so does `meaning` where there is an embedding model. `network` turns the measures into a confidence.
"""
