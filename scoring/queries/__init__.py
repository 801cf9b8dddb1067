"""What to ask a search engine so that a leak is found and as little as possible is given away. Start at `proposals`.

Queries are made from `typed_terms` and the `organisation`'s names, and from a document's `words`. `discreet` ones
hold only words of a `wordlist`. Thorough ones are `keywords`, and `everyday` phrases chosen by their `blandness`, both
spread over the document by `placing`. None may hold a word that is `sensitive` (such as `numerals`) or `forbidden`.
`packing` joins several into one search. `coverage` and `disclosure` tell the owner what they watch and give away.
"""
