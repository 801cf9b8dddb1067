"""One module for each method of scoring a page against a profile.

Over its terms: `vectors` (cosine and Dice), `hyperbolic` and `i2r`.
Learnt from its texts, and run together by `graphs`: `coban`, `cbdlp`, `agw`, `linear` and `likeness`.
The same for every profile: `labels/`.
"""
