"""The passages that two texts share, copied, reworded or summarised. It needs no profile. Start at `comparison`.

`aligning` takes the two `sides` through three steps. Pairs of nearby words that both texts have are the `seeds`, and
those that lie close in both form a cluster. A cluster's densest part is one of the `stretches`. `selection` joins and
sifts those, and then each is bounded: a copy to the word, a rewording to the sentence.
"""
