"""The multilingual embedding model, by which translations are found.

`conversion` turns the publisher's weights into the files that `model` runs: an int8 `graph` of the transformer, and a
`lexicon` that gives every word piece its nearest English words without running it.
"""
