"""A profile's index terms and tripwires, and the measures of Skrop's paper over them.

`extraction` proposes terms from documents. `vectors` is the vector space with the cosine and Dice measures, on which
`hyperbolic`, its tuning by `categoricity`, and `i2r` build.
"""
