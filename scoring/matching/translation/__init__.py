"""Whether sentences of a page translate those of a document. Start at `verification`.

`alignment` pairs sentences by their `similarity`. Nothing is proved by wording that is public or `standard`.
"""
