"""Whether sentences of a page translate those of a document. Start at `verification`.

`alignment` pairs sentences of two `sides` by their `similarity`, and `evidence` weighs a chain of pairs. Nothing is
proved by wording that is public or `standard`.
"""
