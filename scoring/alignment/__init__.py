"""Text alignment, which finds the boundaries of what two texts share. Start at `aligning`.

Pairs of nearby words that both `texts` have are the `seeds`, and those that lie close in both form a cluster. A
cluster's densest part is one of the `spans`. `selection` joins and filters those, and then each is bounded: a copy to
the word, a rewording to the sentence.
"""
