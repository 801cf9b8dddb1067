"""What to ask a search engine so that a leak is found and as little as possible is given away. Start at `proposals`.

Queries are made from `typed_terms`, and from a document's `words`: `discreet` ones by their `blandness`, `thorough`
ones by their rarity, both spread over it by `placing`. None may hold a word that is `sensitive` (such as `numerals`)
or `forbidden`. `coverage` and `disclosure` tell the owner what the queries watch, and what they give away.
"""
